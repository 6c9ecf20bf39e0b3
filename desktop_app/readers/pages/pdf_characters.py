"""The characters of a PDF page, with their positions and fonts."""

import ctypes
import math
import re
import statistics
from collections import deque
from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from desktop_app.readers.pages import pdfium_calls as calls
from desktop_app.readers.pages.protocol import Rectangle

type Array = NDArray[Any]

_BOLD_FONT_NAME = re.compile(r"bold|black|heavy|demi|-medi$|simhei|heiti|cmbx", re.IGNORECASE)
_ITALIC_FONT_NAME = re.compile(r"ital|oblique|-it$", re.IGNORECASE)


class Font(NamedTuple):
    name: str
    is_bold: bool
    is_italic: bool


class PageCharacters:
    """Offset i of `text` is PDFium's character index i. Boxes are in coordinates where text is upright."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._handle = calls.get_address(self._text_page.raw)
        self._crop_box = page.get_bbox()
        self._fonts: dict[int, Font] = {}
        self._matrix = calls.FloatBuffer(6)
        self.text = self._read_text()
        self.rotation = self._detect_text_rotation()
        self.page_box: Rectangle = tuple(self.convert_boxes([self._crop_box])[0].tolist())

    def get_boxes(self, indexes: Sequence[int], rotation: int | None = None) -> Array:
        """Return the (left, top, right, bottom) of each of `indexes`, from the top left corner."""
        boxes = np.zeros((len(indexes), 4), np.float32)
        addresses = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, 16)
        deque(map(calls.get_character_box, repeat(self._handle), indexes, addresses), 0)
        return self.convert_boxes(boxes[:, [0, 3, 2, 1]], rotation)

    def convert_boxes(self, boxes: Array | Sequence[Rectangle], rotation: int | None = None) -> Array:
        """Convert `boxes` from PDF page space. `rotation` defaults to the one that makes text upright."""
        left, bottom, right, top = self._crop_box
        array = np.asarray(boxes, float).reshape(-1, 4)
        x0, y1, x1, y0 = np.where(np.isfinite(array), array, 0).T
        x0, x1, y0, y1, width, height = x0 - left, x1 - left, top - y0, top - y1, right - left, top - bottom
        for _ in range((self.rotation if rotation is None else rotation) // 90):
            x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
        return np.array([x0, y0, x1, y1]).T

    def get_baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._text_page.raw, index, x, y)
        left, bottom, right, top = self._crop_box
        return (top - y.value, x.value - left, y.value - bottom, right - x.value)[self.rotation // 90]

    def get_object(self, index: int) -> int:
        """Return the address of the text object that draws character `index`, or 0."""
        return calls.get_character_object(self._handle, index) or 0

    def get_font(self, text_object: int) -> Font:
        handle = calls.get_font(text_object)
        if handle not in self._fonts:
            buffer = ctypes.create_string_buffer(256)
            calls.get_font_name(handle, buffer, len(buffer))
            name = buffer.value.decode("latin-1").rpartition("+")[2]
            is_bold = bool(_BOLD_FONT_NAME.search(name)) or 700 <= calls.get_font_weight(handle) <= 900
            self._fonts[handle] = Font(name, is_bold, bool(_ITALIC_FONT_NAME.search(name)))
        return self._fonts[handle]

    def get_font_size(self, index: int) -> float:
        calls.get_character_matrix(self._handle, index, self._matrix.addresses[0])
        scale = math.hypot(*self._matrix.values[2:4])
        return abs(float(calls.get_font_size(self._handle, index))) * scale

    def is_bold(self, text_object: int) -> bool:
        return (
            self.get_font(text_object).is_bold
            or calls.get_render_mode(text_object) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        )

    def is_white(self, text_object: int) -> bool:
        """Return whether `text_object` has no outline and a white or fully transparent fill."""
        *channels, alpha = calls.read_fill_color(text_object)
        return (alpha == 0 or min(channels) > 250) and calls.get_render_mode(
            text_object
        ) == raw.FPDF_TEXTRENDERMODE_FILL

    def _detect_text_rotation(self) -> int:
        count = len(self.text)
        sample = [index for index in range(0, count, count // 15 + 1) if not self.text[index].isspace()]
        angles = (max(0, raw.FPDFText_GetCharAngle(self._text_page.raw, index)) for index in sample)
        return statistics.mode([-round(math.degrees(angle) / 90) % 4 * 90 for angle in angles] or [0])

    def _read_text(self) -> str:
        count = self._text_page.count_chars()
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        code_unit_count = raw.FPDFText_GetText(self._text_page.raw, 0, count, buffer) - 1 if count else 0
        text = bytes(buffer)[: 2 * max(code_unit_count, 0)].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text
        # The text leaves out characters that have no Unicode value, which would shift every index after them.
        return "".join(
            chr(min(raw.FPDFText_GetUnicode(self._text_page.raw, index), 0x10FFFF)) for index in range(count)
        )
