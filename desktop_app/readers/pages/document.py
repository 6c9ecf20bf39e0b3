"""Writes the pages of a PDF or OFD document as headings, paragraphs and tables."""

import re
from collections.abc import Callable, Sequence

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.headings import find_title, mark_headings, measure_body_font
from desktop_app.readers.pages.page import Page
from desktop_app.readers.pages.paragraphs import Element, Paragraph, has_size_change, split_page
from desktop_app.readers.pages.running_lines import extract_running_lines
from desktop_app.readers.pages.scans import write_ocr_lines
from desktop_app.readers.pages.table_cells import PageTable, join_wrapped_text
from desktop_app.readers.pages.table_continuation import join_tables
from desktop_app.readers.part_writer import PartWriter
from desktop_app.readers.table_labels import find_unit
from desktop_app.readers.tables import write_table

_MAX_CAPTION_LENGTH = 200
_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d)”]{2}[.!?]) (?=[A-Z])|(?<=[。！？])")


class DocumentWriter(PartWriter):
    """A `PartWriter` for pages, whose paragraphs and tables may continue on the next page."""

    def write_pages(
        self, pages: Sequence[Page], on_progress: Callable[[], None], metadata_title: str = ""
    ) -> str:
        """Write `pages`, and return the document's title."""
        body_font = measure_body_font(pages)
        extract_running_lines(pages, body_font[0])
        elements = []
        for page in pages:
            on_progress()
            elements.append(split_page(page))
        mark_headings(pages, elements, body_font)
        title = find_title(elements[0], metadata_title) if pages else ""
        continued_pages = join_tables(pages, elements)
        above: list[Paragraph] = []  # the paragraphs since the last table
        pending: list[Page] = []  # pages whose running lines and annotations await a paragraph boundary
        heading = ""
        for index, (page, page_elements) in enumerate(zip(pages, elements, strict=True)):
            pending.append(page)
            next_elements = elements[index + 1] if index + 1 < len(pages) and not page.ocr_lines else []
            runs_on = _is_split_paragraph(page_elements, next_elements)
            for element in page_elements:
                self.page = page.number
                is_last = element is page_elements[-1]
                if is_last and (runs_on or index + 1 in continued_pages) and self._is_at_boundary():
                    self._write_margins(pending)
                if isinstance(element, PageTable):
                    self._write_page_table(element, above, heading)
                    above = []
                    continue
                above.append(element)
                if element.heading_level:
                    heading = element.text
                    self.write_heading(element.text, element.heading_level)
                else:
                    self.write_text(element.text, role=element.role)
            if runs_on and self._chunks:
                self._chunks[-1], self._length = "\n", self._length - len(self._chunks[-1]) + 1
            elif index + 1 not in continued_pages:
                self.page = page.number
                self._write_margins(pending)
        return title

    def _is_at_boundary(self) -> bool:
        """Return whether text written now would not separate a heading or half a paragraph from the rest."""
        return not self._blocks or (self._blocks[-1].kind != "heading" and self._chunks[-1] != "\n")

    def _write_margins(self, pages: list[Page]) -> None:
        """Write the running lines, annotations and OCR text of `pages`, and clear the list."""
        for page in pages:
            self.page = page.number
            for line in page.running_lines:
                self.write_text(line, role="running")
            write_ocr_lines(self, page.ocr_lines)
            for annotation in page.annotations:
                self.write_text(annotation)
        pages.clear()

    def _write_page_table(self, table: PageTable, above: list[Paragraph], heading: str) -> None:
        texts = [join_wrapped_text(paragraph.text.split("\n")) for paragraph in above[-3:]]
        unit = table.unit or next(filter(None, (find_unit(text[-200:]) for text in reversed(texts))), "")
        caption = _find_caption(texts) or heading
        if not above and self.tables:
            previous = self.tables[-1]
            is_sibling = len(previous.headers) == len(table.columns)  # one introduction covers both tables
            caption, unit = (previous.caption, unit or previous.unit) if is_sibling else ("", unit)
        write_table(self, table.rows, caption=caption, unit=unit, header_row_count=table.header_row_count)


def _find_caption(texts: list[str]) -> str:
    """Return the title, or the introductory sentence, among the paragraphs `texts` above a table."""
    for text in reversed(texts):
        if (
            "\t" in text
            or text[0] in "(（□☐☑☒√"
            or (len(text) < 80 and 0 <= text.find(find_unit(text) or "\0") < 20)
        ):
            continue  # a note such as "(Unaudited)", check boxes or "$ in millions"
        if text.endswith((":", "：")):
            return _SENTENCE_BREAK.split(text)[-1].rstrip(":： ")[:_MAX_CAPTION_LENGTH]
        if text.count(": ") + text.count("：") > 1:
            return ""  # the fields of a form, such as an invoice's addressee and dates
        is_title = patterns.TABLE_CAPTION.match(text) or not patterns.SENTENCE_END.search(text[-8:])
        return text[:_MAX_CAPTION_LENGTH] if is_title else ""
    return ""


def _is_split_paragraph(elements: list[Element], next_elements: list[Element]) -> bool:
    """Return whether the last paragraph in `elements` continues in the first of `next_elements`."""
    if not elements or not next_elements:
        return False
    last, first = elements[-1], next_elements[0]
    if not isinstance(last, Paragraph) or not isinstance(first, Paragraph):
        return False
    if last.heading_level or first.heading_level or last.role != "body" or first.role != "body":
        return False
    end, start = last.fragments[-1], first.fragments[0]
    if patterns.SENTENCE_END.search(end.text[-8:]) or has_size_change(end, start):
        return False
    if patterns.BULLET.match(start.text) or patterns.LIST_NUMBER.match(start.text):
        return False
    width = max(part.right - part.left for element in elements for part in element.fragments)
    is_full_line = len(end.text.encode()) > 45 and end.right - end.left > 0.85 * width
    return is_full_line or (len(end.text) > 20 and start.text[0].islower())
