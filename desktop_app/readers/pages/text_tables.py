"""Detects unruled tables without numbers. Only bold type or a rule tells their header from a row."""

from collections.abc import Iterator, Sequence

from desktop_app.readers.pages.rules import Rule
from desktop_app.readers.pages.table_cells import (
    MAX_COLUMNS,
    PageColumn,
    PageLine,
    PageTable,
    create_table,
    find_column,
    infer_columns,
    measure_overlap,
)
from desktop_app.readers.pages.table_header_lines import is_marked_header
from desktop_app.readers.pages.table_rows import build_rows, is_wrapped_line

_MAX_NAME_LENGTH = 40


def iter_text_tables(lines: Sequence[PageLine], rules: list[Rule]) -> Iterator[PageTable]:
    index = 0
    while index + 2 < len(lines):
        header, end = lines[index], index + 1
        if _has_column_names(header):
            columns = [PageColumn(cell.left, cell.right) for cell in header.cells]
            while end < len(lines) and _fits_columns(lines[end], lines[end - 1], columns):
                end += 1
            if table := _build_table(header, list(lines[index + 1 : end]), columns, rules):
                yield table
        index = end


def _has_column_names(line: PageLine) -> bool:
    return (
        2 <= len(line.cells) <= MAX_COLUMNS
        and not line.is_list_item
        and not any(
            len(cell.text) > _MAX_NAME_LENGTH or cell.is_value or ":" in cell.text or "：" in cell.text
            for cell in line.cells
        )
    )


def _build_table(
    header: PageLine, body: list[PageLine], columns: list[PageColumn], rules: list[Rule]
) -> PageTable | None:
    anchors = {
        line
        for line in body
        if len(line.cells) > 1
        and find_column(line.cells[0], columns) == 0
        and not line.cells[0].text.islower()
    } or {line for line in body if len(line.cells) == len(columns)}
    if len(anchors) < 2 or not is_marked_header(header, body, rules):
        return None
    # The text after the table may also fit in the first column.
    while len(body[-1].cells) == 1 and find_column(body[-1].cells[0], columns) == 0:
        if is_wrapped_line(body[-2], body[-1], columns):
            break
        body.pop()
    if len(inferred := infer_columns(line.cells for line in (header, *body))) == len(columns):
        columns = inferred
    names = [cell.text for cell in header.cells]
    return create_table(names, build_rows(body, anchors, columns, rules), columns, [header, *body])


def _fits_columns(line: PageLine, above: PageLine, columns: list[PageColumn]) -> bool:
    indexes = [find_column(cell, columns) for cell in line.cells]
    return (
        line.top - above.bottom < 2 * line.height
        and len(set(indexes)) == len(indexes)
        and not (line.is_bold and len(indexes) > 1)
        and all(sum(measure_overlap(cell, column) > 0 for column in columns) <= 1 for cell in line.cells)
    )
