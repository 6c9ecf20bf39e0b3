"""Runs OCR on the images of one document if it was requested, and otherwise records that it is needed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.pages import layout
from desktop_app.readers.part_writer import PartWriter, remove_whitespace
from desktop_app.readers.source import ReadContext
from desktop_app.text.blocks import Box, Part

if TYPE_CHECKING:
    from PIL.Image import Image

    from desktop_app.readers.pages.ocr import OcrLine


def write_ocr_lines(writer: PartWriter, lines: Sequence[OcrLine]) -> None:
    text, starts = layout.join_fragments([line.fragment for line in lines])
    offset = writer.length
    for start, line in zip(starts, lines, strict=True):
        writer.boxes.append(
            Box(offset + start, offset + start + len(line.fragment.text), writer.page, *line.box)
        )
    writer.write_text(text)


class ScanReader:
    def __init__(self, context: ReadContext, writer: PartWriter) -> None:
        self.context, self._writer = context, writer
        self._has_unread_images = False

    def request_ocr(self) -> bool:
        """Return whether the next image should be passed to `read_image`. If not, record it as unread."""
        is_allowed = self.context.ocr and self.context.ocr_page_count < limits.MAX_OCR_PAGES
        self._has_unread_images |= not is_allowed
        return is_allowed

    def read_image(self, image: Image) -> None:
        write_ocr_lines(self._writer, self.recognize_image(image))

    def recognize_image(self, image: Image, existing_text: str = "") -> list[OcrLine]:
        """Return the lines of `image`, except those in `existing_text`, which has no whitespace."""
        from desktop_app.readers.pages import ocr

        self.context.ocr_page_count += 1
        return [
            line
            for line in ocr.recognize_lines(image, self.context.on_progress)
            if remove_whitespace(line.fragment.text) not in existing_text
        ]

    def build_part(self, title: str = "") -> Part:
        part = self._writer.build_part(title)
        part.needs_ocr = self._has_unread_images and not self.context.ocr
        if self._has_unread_images and self.context.ocr:
            part.problem = Message("readers.ocr_page_limit", pages=limits.MAX_OCR_PAGES)
        return part
