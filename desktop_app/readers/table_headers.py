"""Detects the header rows of a grid, and of the grids stacked below it."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from desktop_app.readers.table_labels import find_unit, load_grid_pattern
from desktop_app.readers.table_rows import TableRow, classify_cell, is_known_label

_HEADER_SEARCH_ROWS = 30
_SAMPLE_ROWS = 20
_MAX_HEADER_ROWS = 3
_MAX_HEADER_LENGTH = 120
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)[-+]?[$¥€£]?\d[\d.,]*%?")
_PARENTHESIZED = re.compile(r"[(（\[].*[)）\]]")

# "possible" is a row of words above more words: a header only where one is expected.
type RowClass = Literal["data", "possible", "header"]


class Header(NamedTuple):
    start: int  # row index
    end: int
    names: tuple[str, ...]  # empty for a stacked table that has no header


def find_headers(rows: Sequence[TableRow]) -> Iterator[Header]:
    """Yield the header of each table in `rows`, which are not empty."""
    header = _find_first_header(rows)
    if header:
        yield header
    for index in range(header.end + 1 if header else 1, len(rows) - 1):
        above, row = rows[index - 1], rows[index]
        if row.number == above.number + 1 and above.cells.count("") + 1 < len(above.cells):
            continue
        if stacked := _find_stacked_header(rows, index, header):
            yield (header := stacked)


def merge_header_names(rows: Sequence[TableRow]) -> tuple[str, ...]:
    """Return the name of each column under the header `rows`, joined from the top down."""
    columns: list[list[str]] = [[] for _ in range(max(len(row.cells) for row in rows))]
    for row in rows:
        name = ""
        for column, cell in enumerate(row.cells):
            name = name if column in row.spanned_columns else cell
            if name and name not in columns[column]:
                columns[column].append(name)
    names = [" ".join(column) for column in columns]
    return tuple(names[: TableRow(0, names).used_width])


def _find_first_header(rows: Sequence[TableRow]) -> Header | None:
    counts = [row.filled_count for row in rows[: 2 * _HEADER_SEARCH_ROWS] if row.filled_count > 1]
    if len(counts) < 2 and not (counts and rows[-1].filled_count == 1):
        return None
    median_width = statistics.median_high(counts)
    for index, (row, below) in enumerate(pairwise(rows[:_HEADER_SEARCH_ROWS])):
        header = _read_header(rows, index)
        if header.end > index + 1:
            return header
        row_class = _classify_row(rows, index)
        if row_class == "data":
            is_full = row.filled_count >= median_width and below.number == row.number + 1
            if is_full and _classify_row(rows, index + 1) != "header":
                return None
        elif row.filled_count >= median_width or (
            row.filled_count >= 0.6 * median_width and not _is_above_wider_header(rows, index)
        ):
            return header
    return None


def _is_above_wider_header(rows: Sequence[TableRow], index: int) -> bool:
    """Return whether `rows[index]` is a line such as "Prepared by, Finance" above the real header."""
    for lower in range(index + 1, min(index + _SAMPLE_ROWS, len(rows) - 1)):
        if rows[lower].filled_count > rows[index].filled_count:
            row_class = _classify_row(rows, lower)
            is_wider = rows[lower].used_width > rows[index].used_width
            if lower > index + 1 and rows[lower].number > rows[lower - 1].number + 1:
                # Two stacked tables, unless nothing marks the upper row as a header.
                return is_wider and row_class == "header" and _classify_row(rows, index) == "possible"
            if row_class == "possible":
                return is_wider and not all(map(is_known_label, filter(None, rows[index].cells)))
            return row_class == "header"
    return False


def _find_stacked_header(rows: Sequence[TableRow], index: int, previous: Header | None) -> Header | None:
    """Return the header of a table that starts at `index`, after an empty row or a title."""
    row = rows[index]
    if row.filled_count < 2 or rows[index + 1].number > row.number + 1:
        return None
    is_separated = row.number > rows[index - 1].number + 1 or any(
        rows[title].number > rows[title - 1].number + 1
        and all(other.filled_count == 1 for other in rows[title:index])
        for title in range(max(1, index - 3), index)
    )
    has_numbers = any(map(_NUMBER.fullmatch, row.cells))
    is_wider = previous is not None and row.used_width > max(
        len(previous.names), rows[previous.end].used_width
    )
    if has_numbers and not (is_wider and is_separated):
        return None
    if not is_separated:  # a title with no empty row above it, or the label of a group of rows
        is_named = all(map(is_known_label, filter(None, row.cells)))
        return _read_header(rows, index) if is_named and _classify_row(rows, index) == "header" else None
    header, row_class = _read_header(rows, index), _classify_row(rows, index)
    if header.end > index + 1 or (
        row_class == "header" and row.filled_count >= rows[index + 1].filled_count - 1
    ):
        return header
    if previous and previous.names and (is_wider or _has_other_types(rows, index, previous)):
        return header if row_class == "possible" else Header(index, index, ())
    return None


def _has_other_types(rows: Sequence[TableRow], index: int, previous: Header) -> bool:
    """Return whether the rows from `index` have words in most columns where `previous` has values."""
    upper, lower = rows[previous.end : min(index, previous.end + _SAMPLE_ROWS)], _sample_rows(rows, index - 1)
    conflicts = [
        _get_column_type(lower, column) == "text"
        for column in range(len(previous.names))
        if _get_column_type(upper, column) in ("number", "date")
    ]
    return sum(conflicts) * 2 > len(conflicts)


def _sample_rows(rows: Sequence[TableRow], index: int) -> Sequence[TableRow]:
    """Return the first rows below `index`. From the third on, an empty row ends the sample."""
    sample = rows[index + 1 : index + 1 + _SAMPLE_ROWS]
    gaps = (end for end in range(2, len(sample)) if sample[end].number > sample[end - 1].number + 1)
    return sample[: next(gaps, None)]


def _get_column_type(rows: Sequence[TableRow], column: int) -> str:
    """Return the type of most cells in `column`: "text" if they vary, and "" if they are blank."""
    types = Counter(filter(None, (classify_cell(row.get_cell(column)) for row in rows)))
    if not types:
        return ""
    cell_type, count = types.most_common(1)[0]
    return cell_type if count * 2 > types.total() else "text"


def _classify_row(rows: Sequence[TableRow], index: int) -> RowClass:
    """Compare each cell of `rows[index]` with its column: a header differs in type, and data does not."""
    row = rows[index]
    names = [cell for cell in row.cells if cell]
    if len(names) < 2 or sum(len(name) > _MAX_HEADER_LENGTH for name in names) * 4 > len(names):
        return "data"
    if sum("：" in name or name.endswith(":") for name in names) * 2 >= len(names):
        return "data"  # a form's labels
    sample = [other for other in _sample_rows(rows, index) if other.cells != row.cells]
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 5]
    steps = {right - left for left, right in pairwise(numbers)}
    is_series = len(numbers) >= 4 and steps == {1}  # days of the month, or numbered questions
    differing_count = matching_count = number_count = repeated_count = 0
    for column, cell in enumerate(row.cells):
        if not (cell_type := classify_cell(cell)):
            continue
        column_type = _get_column_type(sample, column)
        below = [other.get_cell(column) for other in sample if other.get_cell(column)]
        if cell_type == "text":
            differing_count += column_type not in ("", "text")
            repeated_count += cell in below
        elif _YEAR.fullmatch(cell) or (is_series and cell.isdecimal()):
            is_data = all(map(_YEAR.fullmatch, below)) if len(cell) == 4 else set(below) == {cell}
            matching_count += bool(below) and is_data
            differing_count += column_type == "number" and not is_data
        elif cell_type in (column_type, "address"):
            matching_count += 1
        elif cell_type == "number":
            number_count += 1
        else:
            differing_count += column_type in ("number", "date")
    if matching_count * 3 > differing_count + number_count or (number_count and not differing_count):
        return "data"
    known_count = sum(map(is_known_label, names))
    if differing_count > repeated_count or (known_count > 1 and known_count * 2 >= len(names)):
        return "header"
    return "data" if repeated_count > known_count + differing_count else "possible"


def _read_header(rows: Sequence[TableRow], start: int) -> Header:
    """Return the header at `start`, with the rows of subcolumn names or units below it."""
    header_rows = [rows[start]]
    for index in range(start + 1, min(start + _MAX_HEADER_ROWS, len(rows) - 1)):
        above, row = header_rows[-1], rows[index]
        names = [cell for cell in above.cells if cell]
        if row.number > above.number + 1 or any(map(_NUMBER.fullmatch, names)):
            break
        if len(names) < 2 and (above.cells[0] or find_unit(names[0])):
            break  # a title
        if len(names) > 1 and _is_unit_row(rows, index):
            units = [
                cell if not cell or _PARENTHESIZED.fullmatch(cell) else f"({cell})" for cell in row.cells
            ]
            row = row._replace(cells=units)
        else:
            grouped = above if above.spanned_columns else _infer_spans(above, row)
            row_class = _classify_row(rows, index) if _has_subcolumns(grouped, row) else "data"
            if row_class == "data" or (row_class == "possible" and not above.spanned_columns):
                break
            header_rows[-1] = grouped
        header_rows.append(row)
    return Header(start, start + len(header_rows), merge_header_names(header_rows))


def _is_unit_row(rows: Sequence[TableRow], index: int) -> bool:
    """Return whether `rows[index]` has only units: in parentheses, or bare and above numbers."""
    row, sample = rows[index], _sample_rows(rows, index)
    if row.filled_count == 1 and row.cells[0] and not find_unit(row.cells[0]):
        return False  # the label of a group of rows
    return all(
        classify_cell(cell) != "number"
        if _PARENTHESIZED.fullmatch(cell)
        else load_grid_pattern("bare_unit").fullmatch(cell) and _get_column_type(sample, column) == "number"
        for column, cell in enumerate(row.cells)
        if cell
    )


def _infer_spans(above: TableRow, row: TableRow) -> TableRow:
    """Return `above` with the merges that a CSV export drops: a name spans the blanks or copies after it."""
    names = [cell for cell in row.cells if cell]
    has_blank_below = any(cell and not row.get_cell(column) for column, cell in enumerate(above.cells))
    if above.filled_count < 2 or (len(set(names)) == len(names) and not has_blank_below):
        return above
    cells = above.cells + [""] * (len(row.cells) - len(above.cells))
    spanned, group = set(), ""
    for column, cell in enumerate(cells):
        if group and cell in ("", group) and row.get_cell(column):
            spanned.add(column)
        else:
            group = cell if row.get_cell(column) else ""
    return above._replace(cells=cells, spanned_columns=frozenset(spanned))


def _has_subcolumns(above: TableRow, row: TableRow) -> bool:
    """Return whether `row` divides the merged cells of `above`. A data row would fill the other columns."""
    spanned = above.spanned_columns
    return any(map(row.get_cell, spanned - row.spanned_columns)) and all(
        not cell or above.get_cell(column) in ("", cell)
        for column, cell in enumerate(row.cells)
        if column not in spanned and column + 1 not in spanned
    )
