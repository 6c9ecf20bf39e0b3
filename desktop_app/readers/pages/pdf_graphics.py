"""Extracts the ruling lines and backgrounds of a PDF page."""

import ctypes
from collections.abc import Iterator
from itertools import compress, repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from desktop_app.readers.pages import pdfium_calls as calls
from desktop_app.readers.pages.protocol import Rectangle

_MAX_RULE_THICKNESS = 3.2  # points
_MAX_LIGHT_RULE_THICKNESS = 1.1
_MIN_LIGHT_LEVEL = 170  # of 255, in each color channel
_MAX_PATH_SEGMENTS = 2000  # a longer path is a drawing
_IDENTITY = pdfium.PdfMatrix()


class PageGraphics:
    """Rectangles are (left, bottom, right, top) in PDF page space."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.rules: list[Rectangle] = []
        self.shapes: list[Rectangle] = []  # everything that can be a background, except images
        self.images: list[Rectangle] = []
        self.invisible_objects: set[int] = set()  # the addresses of text objects that paint nothing
        self._floats = calls.FloatBuffer(6)
        indexes = range(raw.FPDFPage_CountObjects(page.raw))
        handle = calls.get_address(page.raw)
        self._add_objects(list(map(calls.get_page_object, repeat(handle), indexes)), _IDENTITY)

    def _add_objects(self, objects: list[int], matrix: pdfium.PdfMatrix) -> None:
        types = list(map(calls.get_object_type, objects))
        texts = list(compress(objects, map(raw.FPDF_PAGEOBJ_TEXT.__eq__, types)))
        is_invisible = map(raw.FPDF_TEXTRENDERMODE_INVISIBLE.__eq__, map(calls.get_render_mode, texts))
        self.invisible_objects.update(compress(texts, is_invisible))
        bounds_addresses = self._floats.addresses[:4]
        for item, kind in compress(
            zip(objects, types, strict=True), map(raw.FPDF_PAGEOBJ_TEXT.__ne__, types)
        ):
            if kind == raw.FPDF_PAGEOBJ_FORM:
                children = map(calls.get_form_object, repeat(item), range(calls.count_form_objects(item)))
                self._add_objects(list(children), self._get_matrix(item).multiply(matrix))
                continue
            calls.get_object_bounds(item, *bounds_addresses)
            left, bottom, right, top = self._floats.values[:4]
            box = (
                (left, bottom, right, top)
                if matrix is _IDENTITY
                else matrix.on_rect(left, bottom, right, top)
            )
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.images.append(box)
            elif _is_thin(box) and not self._is_shading(item, box):
                self.rules.append(box)
            else:
                self.shapes.append(box)
                if kind == raw.FPDF_PAGEOBJ_PATH and not _is_thin(box):
                    self.rules += filter(_is_thin, self._iter_path_boxes(item, matrix))

    def _is_shading(self, path: int, box: Rectangle) -> bool:
        """Return whether the thin `path` is the background of a narrow cell, and not a rule."""
        if min(box[2] - box[0], box[3] - box[1]) < _MAX_LIGHT_RULE_THICKNESS:
            return False
        return not self._is_stroked(path) and min(calls.read_fill_color(path)[:3]) > _MIN_LIGHT_LEVEL

    def _is_stroked(self, path: int) -> bool:
        fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
        calls.get_draw_mode(path, ctypes.addressof(fill_mode), ctypes.addressof(is_stroked))
        return bool(is_stroked)

    def _get_matrix(self, item: int) -> pdfium.PdfMatrix:
        calls.get_object_matrix(item, self._floats.addresses[0])
        return pdfium.PdfMatrix(*self._floats.values)

    def _iter_path_boxes(self, path: int, parent_matrix: pdfium.PdfMatrix) -> Iterator[Rectangle]:
        """Yield the box of each line of a stroked `path`, or of each subpath of a filled one."""
        count, is_stroked = calls.count_segments(path), self._is_stroked(path)
        if count > _MAX_PATH_SEGMENTS or (count <= 5 and not is_stroked):
            return
        matrix = self._get_matrix(path).multiply(parent_matrix)
        subpaths: list[list[tuple[float, float]]] = [[]]
        for segment in map(calls.get_segment, repeat(path), range(count)):
            calls.get_segment_point(segment, *self._floats.addresses[:2])
            point, kind = matrix.on_point(*self._floats.values[:2]), calls.get_segment_type(segment)
            if kind != raw.FPDF_SEGMENT_LINETO:
                if kind == raw.FPDF_SEGMENT_BEZIERTO and not is_stroked:
                    return
                subpaths.append([])
            elif is_stroked:
                subpaths.append(subpaths[-1][-1:])
            subpaths[-1].append(point)
        for points in subpaths:
            if len(points) > 1:
                xs, ys = zip(*points, strict=True)
                yield min(xs), min(ys), max(xs), max(ys)


def _is_thin(box: Rectangle) -> bool:
    return box[2] - box[0] <= _MAX_RULE_THICKNESS or box[3] - box[1] <= _MAX_RULE_THICKNESS
