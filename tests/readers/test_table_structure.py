import pytest

from desktop_app.readers.table_labels import find_total_rows, find_unit
from tests.readers import file_builders
from tests.readers.test_tables import BUILDERS, build_csv

FORMATS = ["comma.csv", "a.xlsx", "a.xls", "a.ods", "a.odt", "a.docx", "html.xls"]
SHEET_FORMATS = FORMATS[:4]


def parse_rows(text):
    return [line.split(",") for line in text.split("\n")]


@pytest.fixture(params=FORMATS)
def read_table(request, parts):
    """A function that saves comma-separated rows in each format, and returns the part read from it."""
    return lambda text: parts(request.param, BUILDERS[request.param](parse_rows(text)))[0]


def get_headers(part):
    return [table.headers for table in part.structure.tables]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Buyer,Ann Lee\nSeller,Tom Ray\nPrice,900", ["Buyer: Ann Lee", "Seller: Tom Ray", "Price: 900"]),
        (
            "申请人,李雷,年龄,31\n岗位,司机,手机,13900000000",
            ["申请人: 李雷", "岗位: 司机", "手机: 13900000000"],
        ),
        ("Hull:,Oak\nMast:,Pine", ["Hull: Oak", "Mast: Pine"]),
    ],
)
def test_form_is_labeled_text(read_table, table, expected):
    part = read_table(table)
    assert get_headers(part) == [] and set(expected) <= set(part.text.split("\n"))


@pytest.mark.parametrize(
    "table",
    [
        "Bird,Habitat\nHeron,Marsh\nLark,Meadow",
        "Field,Value\nName,Ann\nAge,31",
        "Expense,March\nRent,900\nDeposit,1800\nFee,20",
        "Crop,2022,2023\nOats,2000,1950\nRye,310,280",
        "Nurse,1,2,3,4\nAnn,8,8,0,6\nTom,0,8,8,8",
        "Nurse,2024-03-01,2024-03-02\nAnn,Early,Late\nTom,Late,Off",
        "Name,Ann,Tom\nAge,31,45\nWeight,60,80",
    ],
)
def test_first_row_is_header(read_table, table):
    assert get_headers(read_table(table)) == [tuple(parse_rows(table)[0])]


@pytest.mark.parametrize(
    "table",
    [
        "Ann,Bath,ann@example.com\nTom,Ely,tom@example.com\nSue,Rye,sue@example.com",
        "PO-17,Bolts\nPO-18,Nuts\nPO-19,Pins",
        "Ann,Sales,Bath\nTom,Legal,Ely\nSue,Sales,Rye",
        "Ann,absent,5\nTom,3,6\nSue,4,7",
    ],
)
def test_data_row_is_not_header(read_table, table):
    assert not any(block.headers for block in read_table(table).blocks)


@pytest.mark.parametrize("separator", ["\n", "\n,,\n"])
def test_fields_above_grid_are_not_its_header(read_table, separator):
    part = read_table(
        f"Vessel,Petrel\nSkipper,Ann Lee{separator}Port,Cargo,Tons\nHull,Salt,40\nLeith,Coal,75"
    )
    assert get_headers(part) == [("Port", "Cargo", "Tons")]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Shop,2023,,2024,\n,Cost,Sales,Cost,Sales", "2024 Cost"),
        ("Shop,H1,H1,H2,H2\n,Cost,Sales,Cost,Sales", "H2 Cost"),
        (",上半年,,下半年,\n门店,成本,收入,成本,收入", "下半年 成本"),
        ("Shop,Width,Depth,Height,Mass\n,(m),(m),(m),(kg)", "Height (m)"),
        ("Shop,Width,Depth,Rent,Mass\n,m,m,£,kg", "Rent (£)"),
    ],
)
def test_header_rows_are_joined(read_table, header, expected):
    (table,) = read_table(f"{header}\nBath,1,2,3,4\nEly,5,6,7,8").structure.tables
    assert (table.headers[3], table.row_count) == (expected, 2)


@pytest.mark.parametrize(
    ("title", "caption", "unit"),
    [
        ("Sales by shop\n(in millions)", "Sales by shop", "in millions"),
        ("门店收入表\n填表人：李雷\n单位：万元", "门店收入表", "单位：万元"),
    ],
)
def test_title_rows_give_caption_unit_and_total(read_table, title, caption, unit):
    part = read_table(f"{title}\nShop,Sales\nBath,5\nEly,6\nTotal,11")
    (table,) = part.structure.tables
    assert (table.caption, table.unit, table.row_count, table.has_row_headers) == (caption, unit, 3, True)
    rows = [block for block in part.blocks if block.headers and table.start <= block.start < table.end]
    assert [row.role for row in rows] == ["body", "body", "total_row"]


def test_paragraph_above_is_caption(parts):
    table = "<table><tr><td>Shop<td>Sales<tr><td>Bath<td>5</table>"
    (part,) = parts("a.html", f"<p>Table 4. Spring sales</p>{table}<p>Sales then fell.</p>{table}")
    assert [table.caption for table in part.structure.tables] == ["Table 4. Spring sales", ""]


@pytest.mark.parametrize("name", SHEET_FORMATS)
def test_stacked_tables_have_own_caption_and_header(parts, name):
    rows = parse_rows(
        "Stock\nCrop,Tons\nOats,5\nRye,6\n\nBirds\nBird,Habitat\nLark,Meadow\nTern,Coast\n\nDraft"
    )
    tables = parts(name, BUILDERS[name](rows))[0].structure.tables
    assert [(table.caption, table.headers, table.row_count) for table in tables] == [
        ("Stock", ("Crop", "Tons"), 2),
        ("Birds", ("Bird", "Habitat"), 2),
    ]


def test_merged_text_fills_its_columns_but_a_number_does_not(rows):
    table = [["Nurse", "Sat", "Sun"], ["Ann", "Away", ""], ["Tom", 16, ""], ["Sue", 8, 8]]
    merges = '<mergeCells><mergeCell ref="B2:C2"/><mergeCell ref="B3:C3"/></mergeCells>'
    assert rows("a.xlsx", file_builders.build_xlsx({"S": table}, merges))[:2] == [
        "Nurse: Ann; Sat: Away; Sun: Away",
        "Nurse: Tom; Sat: 16",
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Cash,5\nStock,7\nTotal current assets,12\nLand,30\nTotal assets,42", {2, 4}),
        ("Tea,5\nRice,7\nTotal Wine,30", set()),
        ("甲,5\n乙,7\n小计,12\n丙,1\n合 计,13", {2, 4}),
        ("Tea,5\nRice,7\n,12", {2}),
        ("Tea,5\nRice,7\n,13", set()),
    ],
)
def test_total_rows_are_found(table, expected):
    assert find_total_rows(parse_rows(table)) == expected


@pytest.mark.parametrize(
    "text", ["编制单位：北方公司", "单位：人力资源部", "Business unit: Retail", "It cost $5."]
)
def test_other_text_is_not_a_unit(text):
    assert find_unit(text) == ""


@pytest.mark.parametrize("cell", ['"', '"Big', '"Big" one'])
def test_stray_quote_affects_only_its_line(rows, cell):
    content = f'Item,Size,Price\nNail,{cell},1\nBolt,{cell},2\n"Nut, hex",M4,3\n'
    assert rows("a.csv", content) == [
        f"Item: Nail; Size: {cell}; Price: 1",
        f"Item: Bolt; Size: {cell}; Price: 2",
        "Item: Nut, hex; Size: M4; Price: 3",
    ]


def test_code_fence_is_not_a_row(rows):
    assert rows("a.csv", "```csv\nItem,Price\nTea,5\n```\n") == ["Item: Tea; Price: 5"]


def test_quoted_line_break_stays_in_its_cell(rows):
    content = build_csv([["Name", "Address"], ["Ann", "1 High St\nBath, UK"]])
    assert rows("a.csv", content) == ["Name: Ann; Address: 1 High St Bath, UK"]
