import datetime
import io
import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.readers.office.format_codes import parse_format_code
from tests.readers import file_builders

TABLE = [["Item", "Price"], ["Tea", 1234.567], ["Rice", 20]]
ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("code", "value", "expected"),
    [
        ("[$€-407]#,##0.00", 2500.0, ("€2,500.00", "")),
        ("0.00", 2.675, ("2.68", "2.675")),
        ("0.0#", -2.5, ("-2.5", "")),
        ("0%", 0.125, ("13%", "0.125")),
        ("0%", 0.07, ("7%", "")),
        ("0;[Red]0", -4.0, ("-4", "")),
        (ACCOUNTING, -1200.0, ("$(1,200.00)", "")),
        (ACCOUNTING, 0.0, ("$-", "0")),
        ('0.0,,"M"', 2_540_000.0, ("2.5M", "2540000")),
        ('0"."0,"万"', 456_000.0, ("45.6万", "456000")),
        ('General" km"', 7.25, ("7.25 km", "")),
        ('"PO-"0000', 7.0, ("PO-0007", "")),
        ("[<=9999999]###-####;(###) ###-####", 2025550123.0, ("(202) 555-0123", "")),
        ("# ?/?", 2.25, ("2 1/4", "2.25")),
        ("[h]:mm", datetime.timedelta(hours=41, minutes=5), ("41:05", "")),
        ("h:mm AM/PM", datetime.time(15, 4), ("3:04 PM", "")),
        ("dd/mm/yy", datetime.date(2025, 2, 3), ("03/02/25 (2025-02-03)", "")),
        ("mmm yyyy", datetime.date(2025, 2, 3), ("Feb 2025 (2025-02)", "2025-02-03")),
        ("0.00", "text", None),
    ],
)
def test_value_is_displayed_with_its_format(code, value, expected):
    assert parse_format_code(code)(value) == expected


@given(
    st.lists(
        st.sampled_from([*'0#?.,;%/"\\_*-hmdys@8 ', "[h]", "[>5]", "[$£]", "E+", "General"]), max_size=9
    ),
    st.floats() | st.dates() | st.times(),
)
def test_any_format_code_is_accepted(tokens, value):
    number_format = parse_format_code("".join(tokens))
    display = number_format and number_format(value)
    assert (
        display is None
        or not display[1]
        or not isinstance(value, float)
        or (float(display[1]) == pytest.approx(value, nan_ok=True))
    )


def build_edited_xlsx(*replacements):
    book = zipfile.ZipFile(io.BytesIO(file_builders.build_xlsx({"S": TABLE})))
    entries = {name: book.read(name).decode() for name in book.namelist()}
    for old, new in replacements:
        entries["xl/worksheets/sheet1.xml"] = entries["xl/worksheets/sheet1.xml"].replace(old, new)
    entries["xl/styles.xml"] = file_builders.build_xml(
        "styleSheet", '<cellXfs><xf numFmtId="0"/><xf numFmtId="4"/></cellXfs>'
    )
    return file_builders.build_zip(entries)


def test_rounded_cell_keeps_exact_value_and_hidden_row_is_marked(passages):
    book = build_edited_xlsx(('r="B2"', 'r="B2" s="1"'), ('<row r="3"', '<row r="3" hidden="1"'))
    assert [(row.shown, row.values, row.role) for row in passages("a.xlsx", book)[-2:]] == [
        ("Item: Tea; Price: 1,234.57", ("", "1234.567"), "body"),
        ("Item: Rice; Price: 20", (), "hidden_row"),
    ]


def test_xls_hidden_row_is_marked(passages):
    record = file_builders.build_biff_record(0x208, struct.pack("<6HI", 1, 0, 2, 255, 0, 0, 0x120))
    result = passages("a.xls", file_builders.build_xls("S", [TABLE[0], ["Tea", "5"], ["Rice", "6"]], record))
    assert [row.role for row in result[-2:]] == ["hidden_row", "body"]


def test_formula_without_saved_value_is_shown_and_reported(parts):
    row = '<row r="4"><c r="B4"><f>SUM(B2:B3)</f><v/></c><c r="C4" t="str"><f>""</f><v></v></c></row>'
    (part,) = parts("a.xlsx", build_edited_xlsx(("</sheetData>", f"{row}</sheetData>")))
    assert "\t=SUM(B2:B3)\n" in part.text and "no saved result: 1." in part.problem


def test_ods_displayed_text_and_filtered_row_are_read(passages):
    row = (
        '<table:table-row table:visibility="filter"><table:table-cell office:value-type="currency" '
        'office:value="7.125"><text:p>£7.13</text:p></table:table-cell><table:table-cell '
        'office:value-type="percentage" office:value="0.2"><text:p>20%</text:p></table:table-cell>'
        "</table:table-row></table:table>"
    )
    table = file_builders.build_opendocument_table("S", [["Price", "Tax"]]).replace("</table:table>", row)
    last = passages("a.ods", file_builders.build_opendocument("spreadsheet", table))[-1]
    assert (last.shown, last.values, last.role) == ("Price: £7.13; Tax: 20%", ("7.125", ""), "hidden_row")
