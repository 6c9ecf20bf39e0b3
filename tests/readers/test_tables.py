import csv
import datetime
import io
import struct
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.readers import file_builders

TABLE = [["订单", "客户", "金额"], ["A-1", "张伟, 北京", "1500"], ["A-2", "Lee; Ann", "80"]]
ROWS = ["订单: A-1; 客户: 张伟, 北京; 金额: 1500", "订单: A-2; 客户: Lee; Ann; 金额: 80"]
PREAMBLES = [
    [],
    [[], []],
    [["2024 年订单"]],
    [["2024 年订单", "", ""], ["", "", ""]],
    [["Orders"], ["Prepared by", "Finance"], []],
    [["Prepared by", "Finance"]],
    [["Exported", "2024-01-05"]],
    [["单位：元", "", "日期：三月"]],
]


def build_csv(table, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(table)
    return buffer.getvalue()


def build_html_table(table):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in table) + "</table>"


BUILDERS = {
    "comma.csv": build_csv,
    "semicolon.csv": lambda table: build_csv(table, ";").encode("gbk"),
    "hint.csv": lambda table: "sep=;\r\n" + build_csv(table, ";"),
    "a.tsv": lambda table: build_csv(table, "\t").encode("utf-16"),
    "a.xlsx": lambda table: file_builders.build_xlsx({"表": table}),
    "a.xls": lambda table: file_builders.build_xls("表", table),
    "wps.et": lambda table: file_builders.build_xls("表", table),
    "a.ods": lambda table: file_builders.build_opendocument(
        "spreadsheet", file_builders.build_opendocument_table("表", table)
    ),
    "a.odt": lambda table: file_builders.build_opendocument(
        "text", file_builders.build_opendocument_table("表", table)
    ),
    "a.docx": lambda table: file_builders.build_docx(file_builders.build_word_table(table)),
    "html.xls": build_html_table,
    "tabs.xls": lambda table: build_csv(table, "\t"),
    "workbook.csv": lambda table: file_builders.build_xlsx({"表": table}),
}


@pytest.mark.parametrize("name", BUILDERS)
def test_table_rows_are_independent_of_format(rows, name):
    for preamble in PREAMBLES:
        assert rows(name, BUILDERS[name](preamble + TABLE)) == ROWS, preamble
    assert rows(name, BUILDERS[name]([TABLE[0], [], TABLE[1], [], TABLE[2]])) == ROWS


def test_commas_in_title_do_not_change_separator(rows):
    assert rows("a.csv", "Orders, March, all\nItem;Price\nTea;1,5\n") == ["Item: Tea; Price: 1,5"]


def test_rows_have_location_and_display_values(passages):
    second = [[], ["Due", "Amount", "Phone"], [datetime.date(2024, 3, 5), 0.1 + 0.2, 13800138000.0]]
    row = passages("a.xlsx", file_builders.build_xlsx({"First": TABLE, "Second": second}))[-1]
    assert (row.page, row.sheet, row.row) == (2, "Second", 3)
    assert row.shown == "Due: 2024-03-05; Amount: 0.3; Phone: 13800138000"


FORMATTED = [["Item", "Rate", "Share", "Code", "Plain"], ["Tea"]]
EXPECTED_FORMATTED_ROWS = ["Item: Tea; Rate: 15%; Share: 12.4%; Code: 00420; Plain: 0.5%"]
CODES = {164: "0.0%;[Red]\\-0.0%", 165: "00000", 166: '0.0"%"'}
VALUES = [0.15, 0.1235, 420, 0.5]


def test_xlsx_number_formats_are_applied(rows):
    book = zipfile.ZipFile(io.BytesIO(file_builders.build_xlsx({"S": [[], FORMATTED[0], ["Tea", *VALUES]]})))
    entries = {name: book.read(name).decode() for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    for style, column in enumerate("BCDE", 1):
        entries[sheet] = entries[sheet].replace(f'r="{column}3"', f'r="{column}3" s="{style}"')
    codes = "".join(f"<numFmt numFmtId=\"{n}\" formatCode='{code}'/>" for n, code in CODES.items())
    styles = "".join(f'<xf numFmtId="{n}"/>' for n in (0, 9, *CODES))
    entries["xl/styles.xml"] = file_builders.build_xml(
        "styleSheet", f"<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>"
    )
    assert rows("a.xlsx", file_builders.build_zip(entries)) == EXPECTED_FORMATTED_ROWS


def test_xls_number_formats_are_applied(rows):
    styles = [
        file_builders.build_biff_record(0x41E, struct.pack("<HHB", n, len(c), 0) + c.encode())
        for n, c in CODES.items()
    ]
    styles += [file_builders.build_biff_record(0xE0, struct.pack("<HH16x", 0, n)) for n in (0, 9, *CODES)]
    cells = [
        file_builders.build_biff_record(0x203, struct.pack("<3Hd", 1, n, n, VALUES[n - 1])) for n in (1, 2)
    ]
    cells.append(
        file_builders.build_biff_record(
            0xBD, struct.pack("<HHHIHIH", 1, 3, 3, 420 << 2 | 2, 4, 50 << 2 | 3, 4)
        )
    )
    assert (
        rows("a.xls", file_builders.build_xls("S", FORMATTED, b"".join(cells), b"".join(styles)))
        == EXPECTED_FORMATTED_ROWS
    )


def test_ods_number_formats_are_applied(rows):
    kinds, display_texts = ["percentage"] * 2 + ["float"] * 2, ["15%", "12,4 %", "00420", "0.5%"]
    cells = "".join(
        f'<table:table-cell office:value-type="{kind}" office:value="{value}"><text:p>{text}</text:p>'
        "</table:table-cell>"
        for kind, value, text in zip(kinds, VALUES, display_texts, strict=True)
    )
    table = f"{cells}</table:table-row>".join(
        file_builders.build_opendocument_table("S", FORMATTED).rsplit("</table:table-row>", 1)
    )
    assert rows("a.ods", file_builders.build_opendocument("spreadsheet", table)) == EXPECTED_FORMATTED_ROWS


def test_headerless_table_has_no_headers(passages):
    result = passages("a.csv", "Tea,15\nRice,20\n")
    assert [(p.shown, p.row, p.headers) for p in result] == [("Tea\t15", 1, ()), ("Rice\t20", 2, ())]


def test_years_can_be_headers(rows):
    assert rows("a.csv", ",2023,2024\nSales,5,6\n") == ["Sales; 2023: 5; 2024: 6"]
    assert rows("a.csv", "Id,Name,Code,2024\n1,Tea,T,5\n") == ["Id: 1; Name: Tea; Code: T; 2024: 5"]
    assert rows("a.csv", "Tea,2023\nRice,2024\n") == []


def test_row_without_numbers_is_not_a_header(rows):
    table = "Item,Due,Paid\nTea,1,2\nRice,3,4\n\nSalt,-,N/A\nOil,5,6\n"
    assert rows("a.csv", table)[-1] == "Item: Oil; Due: 5; Paid: 6"


def test_stacked_tables_have_separate_headers(rows):
    table = "Item,Price\nTea,5\nRice,6\n\nCity,Days\nParis,3\n"
    assert rows("a.csv", table)[-2:] == ["Item: Rice; Price: 6", "City: Paris; Days: 3"]


def test_merged_headers_and_cells_are_expanded(rows):
    table = [["Report"], ["Region", "Sales", ""], ["", "Home", "Abroad"], ["North", 1, 2], ["", 3, 4]]
    merges = "".join(f'<mergeCell ref="{ref}"/>' for ref in ("A1:C1", "A2:A3", "B2:C2", "A4:A5"))
    assert rows("a.xlsx", file_builders.build_xlsx({"S": table}, f"<mergeCells>{merges}</mergeCells>")) == [
        "Region: North; Sales Home: 1; Sales Abroad: 2",
        "Region: North; Sales Home: 3; Sales Abroad: 4",
    ]


@pytest.mark.parametrize("date", ["2024/3/25", "2024年3月25日", "25.03.2024", "3/25/2024", "Mar 25, 2024"])
def test_dates_in_text_also_get_their_iso_form(rows, date):
    assert rows("a.csv", f"Item;Due\nTea;{date}\n") == [f"Item: Tea; Due: {date} (2024-03-25)"]


def test_ambiguous_date_is_not_guessed(rows):
    assert rows("a.csv", "Item,Due\nTea,01/02/2024\n") == ["Item: Tea; Due: 01/02/2024"]
    assert "(2024-02-01)" in rows("a.csv", "Item,Due\nTea,01/02/2024\nRice,13/02/2024\n")[0]


def test_xlsx_comments_drawings_and_headers_are_extracted(passages):
    comment = '<commentList><comment ref="B3"><text><t>ask first</t></text></comment></commentList>'
    book = file_builders.build_xlsx(
        {"S": TABLE},
        "<headerFooter><oddHeader>&amp;C&amp;12Draft only</oddHeader></headerFooter>",
        [
            ("comments", "comments1.xml", file_builders.build_xml("comments", comment)),
            (
                "drawing",
                "drawings/d.xml",
                file_builders.build_xml("wsDr", file_builders.build_drawing_paragraph("in a box")),
            ),
        ],
    )
    result = [(passage.row, passage.shown) for passage in passages("a.xlsx", book)[-2:]]
    assert result == [(3, "ask first"), (None, "in a box\n\nDraft only")]


def test_xls_comment_is_extracted(passages):
    records = (
        file_builders.build_biff_record(0x5D, struct.pack("<4H", 0x15, 18, 0x19, 7))
        + file_builders.build_biff_record(0x1B6, struct.pack("<10xH6x", 3))
        + file_builders.build_biff_record(0x3C, b"\1" + "请核对".encode("utf-16-le"))
        + file_builders.build_biff_record(0x3C, bytes(16))
        + file_builders.build_biff_record(0x1C, struct.pack("<4H", 1, 0, 0, 7))
    )
    last = passages("a.xls", file_builders.build_xls("S", TABLE, records))[-1]
    assert (last.row, last.shown) == (2, "请核对")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(["", "name", "名称", "12", "a b", "2024"]), max_size=4), max_size=8))
def test_no_cell_is_lost(text, table):
    assert (
        text("a.tsv", build_csv(table, "\t")).replace(":", "").split()
        == " ".join(map(" ".join, table)).split()
    )
