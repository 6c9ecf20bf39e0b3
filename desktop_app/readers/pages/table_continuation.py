"""Connects a table with its continuation, on the next page or after a subheading."""

from collections.abc import Sequence

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.page import Page
from desktop_app.readers.pages.paragraphs import Element, Paragraph
from desktop_app.readers.pages.table_cells import PageTable, measure_overlap
from desktop_app.readers.tables import detect_headers

_MAX_HEADER_ROWS = 4
_MAX_SUBHEADING_LENGTH = 120


def join_tables(pages: Sequence[Page], elements: list[list[Element]]) -> set[int]:
    """Merge continued tables in the `elements` of `pages`. Return the indexes of pages with one."""
    continued_pages = set()
    table: PageTable | None = None
    has_subheading = False
    for index, page in enumerate(pages):
        kept: list[Element] = []
        for element in elements[index]:
            if isinstance(element, Paragraph):
                if has_subheading or not _is_subheading(element, is_page_start=not kept):
                    table = None
                has_subheading = True
            elif table and not has_subheading and _append_table(table, element, page.number):
                if not kept:
                    continued_pages.add(index)
                continue
            else:
                if table and has_subheading:
                    _copy_header(table, element)
                table, has_subheading = element, False
            kept.append(element)
        elements[index] = kept
    return continued_pages


def _is_subheading(paragraph: Paragraph, is_page_start: bool) -> bool:
    if is_page_start:
        return bool(patterns.CONTINUED.search(paragraph.text[-20:]))
    return len(paragraph.text) <= _MAX_SUBHEADING_LENGTH and not (
        patterns.SENTENCE_END.search(paragraph.text) or patterns.TABLE_CAPTION.match(paragraph.text)
    )


def _copy_header(table: PageTable, continuation: PageTable) -> None:
    has_numbers = any(cell[-1:].isdigit() for cell in continuation.rows[0].cells[1:])
    is_headerless = continuation.header_row_count == 0 and has_numbers
    if (
        table.header_row_count == 1
        and is_headerless
        and len(table.columns) > 2
        and _is_aligned(table, continuation)
    ):
        continuation.rows.insert(0, table.rows[0]._replace(number=0, page=None))
        continuation.header_row_count, continuation.unit = 1, table.unit


def _is_aligned(first: PageTable, second: PageTable) -> bool:
    return len(first.columns) == len(second.columns) and all(
        measure_overlap(*pair) > 0 for pair in zip(first.columns, second.columns, strict=True)
    )


def _append_table(table: PageTable, continuation: PageTable, page_number: int) -> bool:
    """Append the rows of `continuation` to `table` if it has the same columns and no different header."""
    repeated_count = 0
    for row, other in zip(continuation.rows[:_MAX_HEADER_ROWS], table.rows, strict=False):
        if row.cells != other.cells:
            break
        repeated_count += 1
    if not repeated_count and (not _is_aligned(table, continuation) or _has_header(continuation)):
        return False
    last_number = table.rows[-1].number
    table.rows += [
        row._replace(number=last_number + offset, page=page_number)
        for offset, row in enumerate(continuation.rows[repeated_count:], 1)
    ]
    return True


def _has_header(table: PageTable) -> bool:
    if table.header_row_count is not None:
        return table.header_row_count > 0
    _, index = detect_headers(table.rows)
    if not 0 < index < len(table.rows):
        return False
    return any(
        name and value[:1].isdigit() and (patterns.PERIOD.search(name) or not name[0].isdigit())
        for name, value in zip(table.rows[index - 1].cells, table.rows[index].cells, strict=False)
    )
