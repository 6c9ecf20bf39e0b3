"""Detects tables that have no grid of rules, from the alignment of their cells."""

import re
from collections.abc import Iterator, Sequence

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.layout import TextFragment, group_lines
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
from desktop_app.readers.pages.table_header_lines import find_header_lines, is_marked_header
from desktop_app.readers.pages.table_headers import build_header_names, find_header_unit, is_in_label_column
from desktop_app.readers.pages.table_rows import build_rows, is_wrapped_line
from desktop_app.readers.pages.text_tables import iter_text_tables

_MIN_SENTENCE_LENGTH = 50
_NAME = re.compile(r"[\w%$£€¥#]")
_MAX_NAME_LENGTH = 130
_MAX_LABEL_LINES = 5  # between two data lines


def find_aligned_tables(fragments: Sequence[TextFragment], rules: list[Rule]) -> Iterator[PageTable]:
    """Yield the tables among `fragments`, which are one column of a page, with the horizontal `rules`."""
    groups = group_lines(fragments)
    if all(
        len(group) == 1 or (len(group) == 2 and patterns.is_list_marker(group[0].text)) for group in groups
    ):
        return
    lines = [PageLine(group) for group in groups]
    min_index = index = 0  # lines before `min_index` belong to an earlier table
    while index < len(lines):
        if not _is_data_line(lines[index]):
            index += 1
            continue
        end = _find_body_end(lines, index)
        if result := _build_numeric_table(lines, min_index, index, end, rules):
            table, start, end = result
            yield from iter_text_tables(lines[min_index:start], rules)
            yield table
            min_index = end
        index = end
    yield from iter_text_tables(lines[min_index:], rules)


def _is_data_line(line: PageLine) -> bool:
    return line.has_values and len(line.cells) <= MAX_COLUMNS and not line.is_list_item


def _find_body_end(lines: Sequence[PageLine], start: int) -> int:
    """Return the index after the last data line of the table whose first data line is `start`."""
    values = [cell for cell in lines[start].cells[1:] if cell.is_value]
    value_left, end = values[0].left, start + 1
    for index in range(start + 1, len(lines)):
        line, first = lines[index], lines[index].cells[0]
        if line.top - lines[index - 1].bottom > 3.5 * line.height or index - end > _MAX_LABEL_LINES:
            break
        is_unlabeled_value = len(line.cells) == 1 and first.is_value and first.right > value_left
        if _is_data_line(line) or (is_unlabeled_value and line.top - lines[index - 1].bottom < line.height):
            own_values = [cell for cell in line.cells[1:] if cell.is_value] or [first]
            if len(own_values) >= len(values):
                values = own_values
            value_left, end = min(value_left, own_values[0].left), index + 1
        elif _is_table_break(line):
            break
        elif any(measure_overlap(cell, value) > 0 for cell in line.cells for value in values) or (
            first.left > value_left
        ):
            is_long_label = len(line.cells) == 1 and first.left < lines[start].cells[0].left + line.height
            is_text_row = (
                len(line.cells) == len(lines[end - 1].cells)
                and index == end
                and line.is_bold == lines[start].is_bold
                and line.top - lines[index - 1].bottom < line.height
                and not any(patterns.PERIOD.search(cell.text) for cell in line.cells[1:])
            )
            if is_text_row:
                end = index + 1
            elif not is_long_label or index > end or patterns.SENTENCE_END.search(first.text[-8:]):
                break
    return end


def _is_table_break(line: PageLine) -> bool:
    """Return whether `line`, which has no data, is a sentence or the header of another table."""
    if len(line.cells) == 1:
        return len(line.cells[0].text) > _MIN_SENTENCE_LENGTH and line.cells[0].text.endswith((".", "。"))
    return len(line.cells) > 2 and all(patterns.PERIOD.search(cell.text) for cell in line.cells[1:])


def _build_numeric_table(
    lines: Sequence[PageLine], min_index: int, start: int, end: int, rules: list[Rule]
) -> tuple[PageTable, int, int] | None:
    """Return the table whose data lines are in `start:end`, and the range of all its lines."""
    anchors = {line for line in lines[start:end] if line.has_values or line.cells[-1].is_value}
    columns = _infer_body_columns([line for line in lines[start:end] if line in anchors])
    if not 2 <= len(columns) <= MAX_COLUMNS:
        return None
    anchors.update(
        line
        for line in lines[start:end]
        if len(line.cells) == len(columns) and line.cells[-1].text[:1].isalpha()
    )
    body_start, header_start = find_header_lines(lines, min_index, start, columns, rules)
    while end < len(lines) and is_wrapped_line(lines[end - 1], lines[end], columns):
        end += 1
    header_lines, body = lines[header_start:body_start], lines[body_start:end]
    if header_lines:
        columns = _add_empty_columns(_merge_unnamed_columns(columns, header_lines, body), header_lines[-1])
    elif len(anchors) < 2 and min_index + start:
        return None
    if header_lines and not is_marked_header(header_lines[-1], body, rules):
        value_count = sum(cell.is_value for line in anchors for cell in line.cells[1:])
        labels = [line.cells[0] for line in header_lines if is_in_label_column(line.cells[0], columns)]
        if value_count < 2 or len(labels) > 1:  # the first lines of a form
            return None
    rows = build_rows(body, anchors, columns, rules)
    names = build_header_names(header_lines, columns, rules) if header_lines else []
    if not _is_reliable(names, body, anchors, columns):
        if len(anchors) < 2 and header_lines:
            return None
        names, header_start = [], body_start
    table = create_table(names, rows, columns, lines[header_start:end])
    is_plain = len(header_lines) == 1 and len(header_lines[0].cells) == len(columns)
    if names and is_plain and not is_marked_header(header_lines[0], body, rules):
        table.header_row_count = None  # it may be the first line of a form
    table.unit = find_header_unit(header_lines)
    return table, header_start, end


def _infer_body_columns(lines: Sequence[PageLine]) -> list[PageColumn]:
    columns = infer_columns(line.cells for line in lines)
    # Markers such as "A." before some row labels are part of them.
    markers = [line.cells[0].text for line in lines if not find_column(line.cells[0], columns)]
    if len(columns) > 2 and 4 * len(markers) < len(lines) and all(map(patterns.is_list_marker, markers)):
        columns[:2] = [PageColumn(columns[0].left, columns[1].right)]
    # Row labels with different indents need not overlap each other.
    while (
        len(columns) > 2
        and not any(len(line.cells) > 1 and find_column(line.cells[1], columns) == 1 for line in lines)
        and not any(line.cells[0].is_value and find_column(line.cells[0], columns) == 1 for line in lines)
    ):
        columns[:2] = [PageColumn(columns[0].left, columns[1].right)]
    return columns


def _merge_unnamed_columns(
    columns: list[PageColumn], header: Sequence[PageLine], body: Sequence[PageLine]
) -> list[PageColumn]:
    """Merge adjacent columns that share a name and are never both filled, as with centered dashes."""
    names = max(reversed(header), key=lambda line: len(line.cells)).cells
    if not 0.7 * (len(columns) - 1) <= len(names) <= len(columns):
        return columns
    merged = columns[:2]
    for column in columns[2:]:
        pair = merged[-1], column
        nearest = {max(names, key=lambda name: measure_overlap(name, other)) for other in pair}
        if len(nearest) == 1 and not any(
            all(any(measure_overlap(cell, other) > 0 for cell in line.cells) for other in pair)
            for line in body
            if len(line.cells) > 2
        ):
            merged[-1] = PageColumn(pair[0].left, column.right)
        else:
            merged.append(column)
    return merged


def _add_empty_columns(columns: list[PageColumn], header: PageLine) -> list[PageColumn]:
    """Return `columns` with one more for each cell of `header` that has no data under it."""
    if len(header.cells) <= len(columns) - 1:
        return columns
    nearest = {max(header.cells, key=lambda cell: measure_overlap(cell, column)) for column in columns}
    empty = [
        PageColumn(cell.left, cell.right)
        for cell in header.cells[1:]
        if cell not in nearest and all(measure_overlap(cell, column) < 0 for column in columns)
    ]
    return sorted(columns + empty)


def _is_reliable(
    names: list[str], body: Sequence[PageLine], anchors: set[PageLine], columns: list[PageColumn]
) -> bool:
    """Return whether `names` labels most columns, and no line has two numbers in one column."""
    if 2 * sum(map(bool, names[1:])) < len(columns) - 1 or not any(names[1:]):
        return False
    if any(len(name) > _MAX_NAME_LENGTH or (name and not _NAME.search(name)) for name in names[1:]):
        return False
    # An OCR layer, which has no font sizes, has inexact positions that split columns.
    is_ocr_layer = not any(fragment.size for line in body for fragment in line.fragments)
    has_labels = any(not line.cells[0].is_value for line in body)
    if is_ocr_layer and has_labels and len(set(names[1:]) - {""}) < len(columns) - 1:
        return False
    for line in anchors:
        indexes = [find_column(cell, columns) for cell in line.cells if cell.is_value]
        if len(set(indexes)) < len(indexes):
            return False
    return not any(cell.text.endswith((":", "：")) for line in body for cell in line.cells[1:])
