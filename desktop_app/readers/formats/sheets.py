"""Excel and WPS Spreadsheets. Each worksheet is a page."""

import datetime
from collections.abc import Mapping

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from desktop_app.messages import Message
from desktop_app.readers.dates import add_iso_dates
from desktop_app.readers.format_detection import ZIP_SIGNATURE
from desktop_app.readers.office import sheet_notes
from desktop_app.readers.office.format_codes import format_general
from desktop_app.readers.office.number_formats import SheetFormats, read_xls_formats, read_xlsx_formats
from desktop_app.readers.office.workbook import read_xls_stream
from desktop_app.readers.office.zip_package import ZipPackage
from desktop_app.readers.part_writer import PartWriter, make_single_line
from desktop_app.readers.source import SourceFile, make_password_error
from desktop_app.readers.tables import TableRow, get_repeatable_text, write_table
from desktop_app.text.blocks import Part


def read_parts(source: SourceFile) -> list[Part]:
    if source.read_head(4) != ZIP_SIGNATURE:
        stream = read_xls_stream(source)
        return [read_workbook(source, sheet_notes.read_xls_notes(stream), read_xls_formats(stream))]
    package = ZipPackage(source)
    for name in package.entries:
        package.check_entry(name)
    return [read_workbook(source, sheet_notes.read_xlsx_notes(package), read_xlsx_formats(package))]


def read_workbook(
    source: SourceFile,
    notes: Mapping[int, list[sheet_notes.SheetNote]],
    formats: Mapping[int, SheetFormats],
    load_merges: bool = True,
) -> Part:
    """Return the text of the workbook `source`. `notes` and `formats` are keyed by sheet index."""
    source.file.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(source.file)
    except PasswordError as error:
        raise make_password_error() from error
    writer = PartWriter()
    worksheet_count = 0
    for index, metadata in enumerate(workbook.sheets_metadata):
        source.context.on_progress()
        writer.page, writer.sheet, rows = None, make_single_line(metadata.name), []
        if metadata.typ == SheetTypeEnum.WorkSheet:  # a chart's tab has only its name
            writer.page = worksheet_count = worksheet_count + 1
            sheet = workbook.get_sheet_by_index(index, load_merged_cells=load_merges)
            rows = _read_rows(sheet, formats.get(index, SheetFormats()), load_merges)
        if rows or notes.get(index):
            writer.write_heading(metadata.name, 1)
        add_iso_dates(rows)
        write_table(writer, rows, numbered=True)
        for note in notes.get(index, ()):
            writer.write_text(note.text, note.row)
    part = writer.build_part()
    if formula_count := sum(len(item.unsaved_formulas) for item in formats.values()):
        part.problem = Message("sheets.unsaved_formulas", count=formula_count)
    return part


def _read_rows(sheet: CalamineSheet, formats: SheetFormats, load_merges: bool) -> list[TableRow]:
    top, left = sheet.start or (0, 0)
    table = sheet.to_python() if sheet.start else []
    exact_values: dict[int, list[str]] = {}  # by row index
    height, width = len(table), len(table[0]) if table else 0
    for row_index, column_index, number_format in formats.numbers:
        y, x = row_index - top, column_index - left
        if 0 <= y < height and 0 <= x < width and (display := number_format(table[y][x])):
            table[y][x], exact = display
            if exact:
                exact_values.setdefault(row_index, [""] * width)[x] = exact
    rows = {
        row_index + 1: TableRow(
            row_index + 1,
            [_format_cell_value(value) if value != "" else "" for value in values],
            is_hidden=row_index in formats.hidden_rows,
            values=tuple(exact_values.get(row_index, ())),
        )
        for row_index, values in enumerate(table, top)
        if values.count("") < width
    }
    for row_index, column_index, formula in formats.unsaved_formulas:
        texts = rows.setdefault(row_index + 1, TableRow(row_index + 1, [""] * width)).cells
        if column_index >= left:
            texts += [""] * (column_index - left + 1 - len(texts))
            texts[column_index - left] = make_single_line(formula)
    for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges if load_merges else ():
        origin, column = rows.get(first_row + 1), first_column - left
        if origin is None or not 0 <= column < len(origin.cells):
            continue
        spanned = range(column + 1, min(last_column - left + 1, len(origin.cells)))
        rows[first_row + 1] = origin._replace(spanned_columns=origin.spanned_columns.union(spanned))
        for row_number in range(first_row + 2, min(last_row, top + sheet.height) + 2):
            if (row := rows.get(row_number)) and not row.cells[column]:
                row.cells[column] = get_repeatable_text(origin.cells[column])
                rows[row_number] = row._replace(repeated_columns=row.repeated_columns | {column})
    return [rows[number] for number in sorted(rows)]


def _format_cell_value(value: object) -> str:
    if isinstance(value, str):
        return " ".join(value.split()) if value.isprintable() else make_single_line(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return format_general(value)
    if isinstance(value, datetime.datetime):
        rounded = (value + datetime.timedelta(milliseconds=500)).replace(microsecond=0)
        return rounded.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
