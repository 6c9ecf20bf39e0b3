"""Writes tables: each data row of a grid with its headers, and a form as labeled text."""

from collections.abc import Iterable, Sequence, Sized
from typing import NamedTuple

from desktop_app.readers.part_writer import PartWriter, make_single_line
from desktop_app.readers.table_forms import format_fields, is_form
from desktop_app.readers.table_headers import Header, find_headers, merge_header_names
from desktop_app.readers.table_labels import find_caption, find_total_rows, find_unit
from desktop_app.readers.table_rows import TableRow as TableRow
from desktop_app.readers.table_rows import classify_cell
from desktop_app.text.structure import Table, TextRole

_MAX_COLUMN_SPAN = 256
_MAX_REPEATED_LENGTH = 500  # of a merged cell's text, in each row that it covers
_CAPTION_LINES = 4
_ROW_HEADER_SAMPLE = 50


class TableCell(NamedTuple):
    text: str
    column_span: int = 1
    row_span: int = 1


def expand_merged_cells(rows: Iterable[Iterable[TableCell]]) -> list[TableRow]:
    """Return `rows` as a full grid. As in HTML, the input omits the positions that a merged cell covers."""
    expanded_rows: list[TableRow] = []
    row_spans: dict[int, tuple[int, str]] = {}  # by column: the last row number of the span, and its text
    for number, row in enumerate(rows, 1):
        row_spans = {column: span for column, span in row_spans.items() if span[0] >= number}
        text_by_column = {column: text for column, (_, text) in row_spans.items()}
        repeated, spanned, column = frozenset(text_by_column), set(), 0
        for cell in row:
            while column in text_by_column:
                column += 1
            for offset in range(min(max(cell.column_span, 1), _MAX_COLUMN_SPAN)):
                text_by_column[column] = "" if offset else make_single_line(cell.text)
                if offset:
                    spanned.add(column)
                if cell.row_span > 1:
                    row_spans[column] = (
                        number + cell.row_span - 1,
                        get_repeatable_text(text_by_column[column]),
                    )
                column += 1
        cells = [text_by_column.get(column, "") for column in range(max(text_by_column, default=-1) + 1)]
        expanded_rows.append(TableRow(number, cells, frozenset(spanned), repeated))
    return expanded_rows


def is_layout_table(rows: Sequence[Sized]) -> bool:
    """Return whether `rows` has only one row or one column, and so holds ordinary text."""
    return len(rows) < 2 or all(len(cells) < 2 for cells in rows)


def get_repeatable_text(text: str) -> str:
    """Return `text` if it is short enough to repeat in each row of a merged cell, and otherwise ""."""
    return text if len(text) <= _MAX_REPEATED_LENGTH else ""


def write_table(
    writer: PartWriter,
    table: Iterable[TableRow],
    *,
    numbered: bool = False,
    caption: str = "",
    unit: str = "",
    header_row_count: int | None = None,
) -> None:
    """Write the title and header rows of `table` as text, then each data row with its headers.

    With `numbered`, as for a spreadsheet, each block records its row number. `header_row_count` is the
    number of leading rows that the format marks as headers: 0 for none, None to detect them. `caption`
    and `unit` are recorded but not written; by default they come from the text above the header.
    """
    all_rows = list(table)
    rows = [row for row in all_rows if any(row.cells)]
    if header_row_count is None:
        headers = list(find_headers(rows))
    else:
        headers = _get_marked_headers([row for row in all_rows[:header_row_count] if any(row.cells)])
    position = 0
    for index, header in enumerate(headers):
        _write_unlabeled_rows(writer, rows[position : header.start], numbered, is_data=False)
        limit = headers[index + 1].start if index + 1 < len(headers) else len(rows)
        position = _find_body_end(rows, header.end, limit)
        section = rows[header.start : position]
        is_above_wider_table = limit < len(rows) and rows[limit].used_width > len(header.names)
        is_grid_likely = numbered and not is_above_wider_table
        if not header.names or (header_row_count is None and is_form(section, is_grid_likely=is_grid_likely)):
            _write_unlabeled_rows(writer, section, numbered, is_data=True, is_grid_likely=is_grid_likely)
        else:
            _write_grid(writer, section, header, numbered, caption, unit)
    _write_unlabeled_rows(writer, rows[position:], numbered, is_data=not headers, is_grid_likely=numbered)


def detect_headers(rows: Sequence[TableRow]) -> tuple[tuple[str, ...], int]:
    """Return the column names of `rows` and the index of its first data row, or `((), 0)`."""
    header = next(find_headers(rows), None)
    return (header.names, header.end) if header and not is_form(rows, is_grid_likely=False) else ((), 0)


def has_row_headers(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the first column of the data `rows` names them: it is text, and mostly distinct."""
    labels = [cells[0] for cells in rows[:_ROW_HEADER_SAMPLE] if cells]
    names = {label for label in labels if classify_cell(label) not in ("", "number", "date")}
    return len(names) * 4 >= len(labels) * 3 > 0


def _get_marked_headers(rows: Sequence[TableRow]) -> list[Header]:
    """Return the header in `rows`, which the format marks as header rows. They may start with a title."""
    start = 0
    while start + 1 < len(rows) and rows[start].filled_count == 1 and rows[start].cells[0]:
        start += 1
    return [Header(start, len(rows), merge_header_names(rows[start:]))] if rows else []


def _find_body_end(rows: Sequence[TableRow], start: int, limit: int) -> int:
    """Return the end of the data in `rows[start:limit]`, before any notes and the next table's title."""
    end = limit
    for index in range(limit - 1, start, -1):
        if rows[index].filled_count > 1:
            break
        if rows[index].number > rows[index - 1].number + 1 or limit < len(rows):
            end = index
    return end


def _write_grid(
    writer: PartWriter, rows: Sequence[TableRow], header: Header, numbered: bool, caption: str, unit: str
) -> None:
    """Write `rows`, which start with the rows of `header`, and record the table."""
    header_rows, body = rows[: header.end - header.start], rows[header.end - header.start :]
    lines_above, start = writer.get_trailing_lines(_CAPTION_LINES), writer.length
    for row in header_rows:
        _write_text_row(writer, row, numbered)
    row_count = _write_data_rows(writer, body, header.names, numbered, [row.cells for row in header_rows])
    # A unit in the corner cell applies to all columns, unless that cell heads a column of numbers itself.
    is_labeled = has_row_headers([row.cells for row in body[:_ROW_HEADER_SAMPLE]])
    unit_sources = [caption, *header.names[:is_labeled], *reversed(lines_above)]
    if row_count:
        writer.tables.append(
            Table(
                start,
                writer.length,
                header.names,
                row_count,
                caption
                or (_join_titles(lines_above, writer.sheet) if numbered else find_caption(lines_above)),
                unit or find_unit("\n".join(unit_sources)),
                writer.sheet,
                is_labeled,
            )
        )


def _join_titles(lines: Sequence[str], sheet: str | None) -> str:
    """Return the caption in the title `lines` of `sheet`, without its name or any "label: value" row."""
    start = lines.index(sheet) + 1 if sheet in lines else 0
    return " ".join(filter(None, (find_caption([line]) for line in lines[start:] if "\t" not in line)))


def _write_data_rows(
    writer: PartWriter,
    rows: Sequence[TableRow],
    names: tuple[str, ...],
    numbered: bool,
    header_cells: Sequence[list[str]] = (),
) -> int:
    """Write `rows` under the column `names`, and return their count without repeats of `header_cells`."""
    totals = find_total_rows([row.cells for row in rows])
    row_count = 0
    for index, row in enumerate(rows):
        if row.cells in header_cells:
            _write_text_row(writer, row, numbered)
            continue
        cells = _fill_spanned_cells(row) if row.spanned_columns else row.cells
        if not cells[-1]:
            cells = cells[: TableRow(0, cells).used_width]
        role: TextRole = "total_row" if index in totals else "hidden_row" if row.is_hidden else "body"
        writer.page = row.page or writer.page
        # Only as many headers as cells, or a wide and sparse sheet would cost its whole area.
        width, number = len(cells), row.number if numbered else None
        writer.write_row(cells, names[:width], number, role=role, values=row.values[:width])
        row_count += 1
    return row_count


def _fill_spanned_cells(row: TableRow) -> list[str]:
    """Return the cells of `row` with merged text in each column that it covers.

    A row's label is not repeated, and neither is a number, which would be counted twice.
    """
    cells = list(row.cells)
    for column in sorted(row.spanned_columns):
        if 1 < column < len(cells) and not classify_cell(cells[column - 1]).startswith("number"):
            cells[column] = get_repeatable_text(cells[column - 1])
    return cells


def _write_unlabeled_rows(
    writer: PartWriter,
    rows: Sequence[TableRow],
    numbered: bool,
    *,
    is_data: bool,
    is_grid_likely: bool = False,
) -> None:
    """Write `rows`, which have no header: a form, title rows and notes, or with `is_data` a bare grid."""
    if is_form(rows, is_grid_likely=is_grid_likely):
        for row in rows:
            writer.page = row.page or writer.page
            writer.write_text(format_fields(row), row.number if numbered else None)
    elif is_data and numbered:
        _write_data_rows(writer, rows, (), numbered)
    else:
        for row in rows:
            _write_text_row(writer, row, numbered)


def _write_text_row(writer: PartWriter, row: TableRow, numbered: bool) -> None:
    writer.page = row.page or writer.page
    cells = (cell for column, cell in enumerate(row.cells) if column not in row.repeated_columns)
    writer.write_text("\t".join(cells), row.number if numbered else None)
