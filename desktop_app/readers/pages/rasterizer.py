"""Rasterizes a page of a PDF or image file, and locates marked text on it."""

from collections.abc import Iterator
from itertools import accumulate

from PIL import Image

from desktop_app.readers.format_detection import detect_reader_name
from desktop_app.readers.pages import images
from desktop_app.readers.pages.mark_locator import MarkLocator, slice_text
from desktop_app.readers.pages.pdf_text import open_pdf
from desktop_app.readers.pages.protocol import PageImage, Rectangle, RenderRequest
from desktop_app.readers.source import open_source
from desktop_app.text.blocks import Box
from desktop_app.text.passages import Passage

_CharacterSpan = tuple[int, int]
_MAX_PIXELS = 20_000_000


def rasterize_page(request: RenderRequest) -> PageImage:
    path, page_number, marks, width = request.path, request.page_number, request.marks, request.width
    passages = sorted(passage for passage in request.passages if (passage.page or 1) == page_number)
    boxes = [box for box in request.boxes if (box.page or 1) == page_number]
    mark_rectangles = [list(_locate_ocr_mark(mark, boxes, passages)) for mark in marks]
    with open_source(path) as source:
        if detect_reader_name(source, "pdf" if path.lower().endswith(".pdf") else "image") == "pdf":
            with open_pdf(source) as document:
                page_count = len(document)
                page = document[min(max(page_number, 1), page_count) - 1]
                size = page.get_size()
                image = page.render(_fit_size(size, width)[0] / size[0]).to_pil().convert("RGB")
                if not all(mark_rectangles):
                    locator = MarkLocator(page)
                    mark_rectangles = [
                        rectangles or locator.locate_mark(mark, passages)
                        for rectangles, mark in zip(mark_rectangles, marks, strict=True)
                    ]
        else:
            source_image = images.open_image(source)
            page_count = images.get_page_count(source_image)
            image = images.load_frame(
                source_image, min(max(page_number, 1), page_count) - 1, 2 * max(width, 1)
            )
            image = image.resize(_fit_size(image.size, width), Image.Resampling.LANCZOS)
    return PageImage(image.width, image.height, image.tobytes(), page_count, mark_rectangles)


def _fit_size(size: tuple[float, float], width: int) -> tuple[int, int]:
    scale = min(width / size[0], (_MAX_PIXELS / (size[0] * size[1])) ** 0.5)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _locate_ocr_mark(mark: _CharacterSpan, boxes: list[Box], passages: list[Passage]) -> Iterator[Rectangle]:
    """Yield the rectangles of `mark`, interpolated by character width within the OCR line `boxes`."""
    for box in boxes:
        start, end = max(mark[0], box.start), min(mark[1], box.end)
        if start >= end:
            continue
        if box.bottom - box.top > box.right - box.left:  # vertical text, whose direction is not stored
            yield box.left, box.top, box.right, box.bottom
            continue
        line = slice_text(passages, box.start, box.end).ljust(box.end - box.start)
        edges = [0, *accumulate(2 if character > "\u2e7f" else 1 for character in line)]
        unit_width = (box.right - box.left) / edges[-1]
        yield (
            box.left + unit_width * edges[start - box.start],
            box.top,
            box.left + unit_width * edges[end - box.start],
            box.bottom,
        )
