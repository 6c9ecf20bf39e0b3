"""PDF: each page's text, annotations and form values, OCR of its scans, and attached files."""

import contextlib
import re

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.members import MemberReader
from desktop_app.readers.pages.document import DocumentWriter
from desktop_app.readers.pages.page import Page
from desktop_app.readers.pages.pdf_annotations import iter_annotation_text
from desktop_app.readers.pages.pdf_text import PageText, open_pdf
from desktop_app.readers.pages.pdfium_calls import read_string
from desktop_app.readers.pages.scans import ScanReader
from desktop_app.readers.part_writer import remove_whitespace
from desktop_app.readers.source import SourceFile, make_damaged_error
from desktop_app.text.blocks import Part

# The characters that a font without a Unicode mapping produces.
_UNMAPPED_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_OCR_PIXELS_PER_POINT = 200 / 72
_MAX_OCR_PIXELS = 5_000_000


def read_parts(source: SourceFile) -> list[Part]:
    source.check_size(limits.MAX_CONTAINER_BYTES)  # PDFium loads one page at a time
    writer, members = DocumentWriter(), MemberReader(source)
    pages: dict[int, Page] = {}  # by index
    scans = ScanReader(source.context, writer)
    with open_pdf(source) as document:
        page_count = len(document)
        if page_count > limits.MAX_PAGES:
            raise LeafmarkError(Message("readers.page_limit", pages=limits.MAX_PAGES))
        for index in range(page_count):
            source.context.on_progress()
            with contextlib.suppress(pdfium.PdfiumError):  # reported below as an unreadable page
                page = document[index]
                pages[index] = _read_page(page, index + 1, scans)
                page.close()
        for bookmark in document.get_toc():
            if (destination := bookmark.get_dest()) and (index := destination.get_index()) in pages:
                title = read_string(raw.FPDFBookmark_GetTitle, bookmark.raw)
                pages[index].bookmarks.append((title, bookmark.level + 1))
        metadata_title = read_string(raw.FPDF_GetMetaText, document.raw, b"Title")
        for index in range(document.count_attachments()):
            with contextlib.suppress(pdfium.PdfiumError):  # a link without embedded data
                attachment = document.get_attachment(index)
                members.add_bytes(attachment.get_name(), bytes(attachment.get_data()))
    if not pages:
        raise make_damaged_error()
    document_part = scans.build_part(
        writer.write_pages(list(pages.values()), source.context.on_progress, metadata_title)
    )
    if failed_page_count := page_count - len(pages):
        document_part.problem = Message(
            "readers.unreadable_pages", unread=failed_page_count, pages=page_count
        )
    return members.build_parts(document_part)


def _read_page(page: pdfium.PdfPage, number: int, scans: ScanReader) -> Page:
    text = PageText(page)
    characters = remove_whitespace("".join(fragment.text for fragment in text.fragments))
    is_garbled = len(_UNMAPPED_CHARACTER.findall(characters)) > 0.25 * len(characters)
    result = Page(
        number,
        text.characters.page_box[3],
        [] if is_garbled and scans.context.ocr else text.fragments,
        text.horizontal_rules,
        text.vertical_rules,
        list(dict.fromkeys(iter_annotation_text(page))),
        is_garbled=is_garbled,
    )
    if (is_garbled or _is_scan(page, len(characters))) and scans.request_ocr():
        width, height = page.get_size()
        scale = min(
            _OCR_PIXELS_PER_POINT * max(1, 800 / max(width, height)),
            (_MAX_OCR_PIXELS / (width * height)) ** 0.5,
        )
        result.ocr_lines = scans.recognize_image(
            page.render(scale, may_draw_forms=False).to_pil(), existing_text="" if is_garbled else characters
        )
    return result


def _is_scan(page: pdfium.PdfPage, character_count: int) -> bool:
    """Return whether `page` needs OCR. A scan may have a little text, such as a page number or a stamp."""
    if character_count >= 400:
        return False
    image_area, segment_count = 0.0, 0
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            image_area += _compute_area(item)
        elif item.type == raw.FPDF_PAGEOBJ_PATH:
            segment_count += raw.FPDFPath_CountSegments(item.raw)
    image_fraction = image_area / max(1.0, page.get_width() * page.get_height())
    # Text that was turned into outlines is thousands of curves.
    return image_fraction > (0.5 if character_count >= 60 else 0.01) or (
        character_count < 60 and segment_count > 500
    )


def _compute_area(item: pdfium.PdfObject) -> float:
    """Return the area of `item`: a unit square transformed by its own and its containers' matrices."""
    a, b, c, d, _, _ = item.get_matrix().get()
    return float(abs(a * d - b * c)) * (_compute_area(item.container) if item.container else 1)
