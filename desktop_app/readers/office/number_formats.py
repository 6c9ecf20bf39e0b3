"""Reads what calamine omits about cells: number formats, hidden rows and formulas with no saved value."""

import html
import re
import struct
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, partial
from xml.etree.ElementTree import Element

from desktop_app.readers.office import workbook
from desktop_app.readers.office.format_codes import Display, NumberFormat, format_general, parse_format_code
from desktop_app.readers.office.zip_package import ZipPackage
from desktop_app.text.cells import Number, parse_cell

# ECMA-376 18.8.30. The formats that follow the computer's locale are omitted, so they stay in ISO form.
_BUILT_IN_FORMAT_CODES = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 12: "# ?/?", 13: "# ??/??"},
    **{15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm"},
    **{21: "h:mm:ss", 46: "[h]:mm:ss", 31: "yyyy年m月d日", 57: "yyyy年m月", 58: "m月d日"},
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
}
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^<>]*\shidden="(?:1|true)")[^<>]*\sr="(\d{1,7})"')
_FORMULA_END = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_FORMULA_CELL = re.compile(rb'<c (?![^<>]*t="str")[^<>]*?r="([A-Z]{1,3})(\d{1,7})"[^<>]*><f[^<>]*>([^<]+)')
_FORMAT_RECORD, _XF_RECORD, _MULRK_RECORD, _ROW_RECORD = 0x41E, 0xE0, 0xBD, 0x208  # [MS-XLS] 2.3
_NUMBER_RECORDS = (0x203, 0x27E, 0x6)  # a double, a short number, a formula's result
_ZERO_HEIGHT_FLAG = 0x20


@dataclass
class SheetFormats:
    """Rows and columns are indexed from 0."""

    numbers: list[tuple[int, int, NumberFormat]] = field(default_factory=list)  # row, column, format
    hidden_rows: set[int] = field(default_factory=set)
    unsaved_formulas: list[tuple[int, int, str]] = field(default_factory=list)  # row, column, formula


def read_xlsx_formats(package: ZipPackage) -> dict[int, SheetFormats]:
    styles = _read_xlsx_styles(package)
    # Parsing the sheet as XML would take several times as long as calamine takes to read it.
    style_ids = b"|".join(styles)
    sheets = {}
    for index, name in workbook.iter_xlsx_sheets(package):
        content = package.read_entry(name)
        sheets[index] = sheet = SheetFormats(unsaved_formulas=_find_unsaved_formulas(content))
        if b'hidden="1"' in content or b'hidden="true"' in content:
            sheet.hidden_rows = {int(number) - 1 for number in _HIDDEN_ROW.findall(content)}
        if styles:
            cells = re.findall(
                rb' r="([A-Z]{1,3})(\d{1,7})"(?: t="\w+")? s="(%b)"(?! ?/)' % style_ids, content
            )
            sheet.numbers = [
                (int(row) - 1, _parse_column(column), styles[style]) for column, row, style in cells
            ]
            sheet.numbers += [
                (int(row) - 1, _parse_column(column), styles[style])
                for style, column, row in re.findall(
                    rb' s="(%b)"(?: t="\w+")? r="([A-Z]{1,3})(\d{1,7})"' % style_ids,
                    b"" if cells else content,
                )
            ]
    return sheets


def _read_xlsx_styles(package: ZipPackage) -> dict[bytes, NumberFormat]:
    relationships = package.get_relationships(workbook.WORKBOOK_PART).values()
    part = next((name for type_id, name in relationships if type_id == "styles"), "xl/styles.xml")
    if part not in package:
        return {}
    root = package.read_xml(part)
    codes = {str(number): code for number, code in _BUILT_IN_FORMAT_CODES.items()}
    codes |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in root.iterfind("numFmts/*")}
    return {
        b"%d" % number: number_format
        for number, style in enumerate(root.iterfind("cellXfs/xf"))
        if (number_format := parse_format_code(codes.get(style.get("numFmtId", "0"), "")))
    }


def _find_unsaved_formulas(content: bytes) -> list[tuple[int, int, str]]:
    formulas, start = [], 0
    for end in _FORMULA_END.finditer(content):
        if cell := _FORMULA_CELL.match(content, max(start, content.rfind(b"<c ", start, end.start()))):
            formula = html.unescape(cell[3].decode(errors="replace"))
            formulas.append((int(cell[2]) - 1, _parse_column(cell[1]), f"={formula}"))
        start = end.end()
    return formulas


def read_xls_formats(stream: bytes) -> dict[int, SheetFormats]:
    codes = dict(_BUILT_IN_FORMAT_CODES)
    styles: list[NumberFormat | None] = []
    sheets: dict[int, SheetFormats] = defaultdict(SheetFormats)
    for sheet, type_id, body in workbook.iter_xls_records(stream):
        if type_id == _FORMAT_RECORD:
            codes[int.from_bytes(body[:2], "little")] = workbook.decode_xls_string(body[4:])
        elif type_id == _XF_RECORD:
            styles.append(parse_format_code(codes.get(int.from_bytes(body[2:4], "little"), "")))
        elif type_id == _ROW_RECORD and len(body) > 12 and body[12] & _ZERO_HEIGHT_FLAG:
            sheets[sheet].hidden_rows.add(int.from_bytes(body[:2], "little"))
        elif (type_id in _NUMBER_RECORDS or type_id == _MULRK_RECORD) and len(body) >= 10:
            row, first_column = struct.unpack_from("<HH", body)
            offsets = range(4, len(body) - 2, 6) if type_id == _MULRK_RECORD else [4]
            for column, offset in enumerate(offsets, first_column):
                style = int.from_bytes(body[offset : offset + 2], "little")
                if style < len(styles) and (number_format := styles[style]):
                    sheets[sheet].numbers.append((row, column, number_format))
    return sheets


def read_ods_formats(content: Element) -> dict[int, SheetFormats]:
    """Return the cells by sheet index. A format is the displayed text that the cell stores."""
    sheets: dict[int, SheetFormats] = defaultdict(SheetFormats)
    for index, table in enumerate(content.iterfind("body/spreadsheet/table")):
        top = 0
        for row in table.iter("table-row"):
            rows, left = range(top, top := top + int(row.get("number-rows-repeated", 1))), 0
            if row.get("visibility") in ("collapse", "filter") and row.find("*/p") is not None:
                sheets[index].hidden_rows.update(rows)
            for cell in row:
                columns = range(left, left := left + int(cell.get("number-columns-repeated", 1)))
                text = " ".join("".join(text for p in cell.iterfind("p") for text in p.itertext()).split())
                if "value" in cell.attrib and text not in ("", cell.get("value")) and "#" not in text:
                    number_format = partial(_format_with_stored_text, text)
                    sheets[index].numbers += [(y, x, number_format) for y in rows for x in columns]
                elif "formula" in cell.attrib and not text and "value-type" not in cell.attrib:
                    formula = "=" + cell.attrib["formula"].partition("=")[2]
                    sheets[index].unsaved_formulas.append((rows.start, columns.start, formula))
    return sheets


def _format_with_stored_text(text: str, value: object) -> Display | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if is_percentage := text.endswith("%"):
        text = re.sub(r",(?=\d{1,2} ?%)", ".", text).replace(" ", "")
    exact, shown = format_general(float(value)), parse_cell(text)
    is_rounded = isinstance(shown, Number) and shown.value != Decimal(exact) * (100 if is_percentage else 1)
    return text, exact if is_rounded else ""


@cache
def _parse_column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1
