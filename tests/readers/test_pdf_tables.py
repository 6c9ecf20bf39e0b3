"""Tests of table detection in PDFs."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from desktop_app.readers.pages.protocol import RenderRequest
from desktop_app.readers.pages.rasterizer import rasterize_page
from tests.readers.pdf_builder import build_pdf, draw_grid, draw_lines, draw_rows, draw_rule, draw_text

HEADER = ("Route", "Trips", "Delays")
ROUTES = [("Harbour", "120", "4"), ("Airport", "75", "9"), ("Market", "60", "4"), ("Campus", "48", "2")]
ROUTE_ROWS = [f"Route: {route}; Trips: {trips}; Delays: {delays}" for route, trips, delays in ROUTES]
PROPERTY_SETTINGS = settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def test_financial_statement(parts, passages):
    page = (
        draw_text(50, 740, "Prices rose. Sales by region were as follows (in millions):")
        + draw_text(405, 714, "Year Ended December 31,", "bold", align="center")
        + draw_rows(700, [("", "2021", "2022", "2023")], font="bold")
        + draw_rows(686, [("Net sales:",), ("  North", "10", "20", "30"), ("  South", "(4", "", "5")])
        + draw_text(333, 658, ")")
        + "".join(draw_text(x, 672, "$") for x in (275, 375, 475))
        + draw_rows(644, [("Total", "6", "20", "35")])
    )
    content = build_pdf(page)
    (table,) = parts("a.pdf", content)[0].structure.tables
    assert table.headers == ("", *(f"Year Ended December 31, {year}" for year in (2021, 2022, 2023)))
    assert (table.caption, table.unit) == ("Sales by region were as follows (in millions)", "in millions")
    assert [
        (passage.body.strip(), passage.role) for passage in passages("a.pdf", content) if passage.headers
    ] == [
        ("North (Net sales)\t$10\t$20\t$30", "body"),
        ("South (Net sales)\t(4)\t\t5", "body"),
        ("Total (Net sales)\t6\t20\t35", "total_row"),
    ]


@pytest.mark.parametrize("rules", ["", draw_rule(270, 711, 392, 711) + draw_rule(410, 711, 532, 711)])
def test_spanning_headers_cover_own_columns(rows, rules):
    edges = (320, 390, 460, 530)
    page = (
        draw_text(337, 714, "Coast", "bold", align="center")
        + draw_text(477, 714, "Inland", "bold", align="center")
        + draw_rows(700, [("", "Plan", "Actual", "Plan", "Actual")], edges, font="bold")
        + draw_rows(686, [("Vans", "1", "2", "3", "4"), ("Cars", "5", "6", "7", "8")], edges)
    )
    assert rows("a.pdf", build_pdf(page + rules))[0] == (
        "Vans; Coast Plan: 1; Coast Actual: 2; Inland Plan: 3; Inland Actual: 4"
    )


def test_wrapped_header_stays_in_own_column(rows):
    page = draw_rows(714, [("", "", "Rigid"), ("", "Films", "Trays", "Total")], font="bold")
    page += draw_rows(686, [("Sales", "1", "2", "3"), ("Costs", "4", "5", "9")])
    assert rows("a.pdf", build_pdf(page))[0] == "Sales; Films: 1; Rigid Trays: 2; Total: 3"


@pytest.mark.parametrize("value_line", [0, 1])
def test_wrapped_row_label_is_joined(rows, value_line):
    label = [["Harbour and"], ["old town"]]
    label[value_line] += ["120", "4"]
    page = draw_rows(700, [HEADER], font="bold") + draw_rows(686, [*label, *ROUTES[1:]])
    assert rows("a.pdf", build_pdf(page)) == [
        "Route: Harbour and old town; Trips: 120; Delays: 4",
        *ROUTE_ROWS[1:],
    ]


@pytest.mark.parametrize("draw_table", [draw_rows, draw_grid])
@pytest.mark.parametrize("repeated", [[], [HEADER]])
def test_table_continues_on_next_page(parts, passages, draw_table, repeated):
    content = build_pdf(
        draw_table(200, [HEADER, *ROUTES[:2]]) + draw_text(300, 30, "1"),
        draw_table(740, [*repeated, *ROUTES[2:]]) + draw_text(300, 30, "2"),
    )
    result = [(passage.page, passage.shown) for passage in passages("a.pdf", content) if passage.headers]
    assert result == list(zip((1, 1, 2, 2), ROUTE_ROWS, strict=True))
    assert len(parts("a.pdf", content)[0].structure.tables) == 1


@pytest.mark.parametrize("draw_table", [draw_rows, draw_grid])
def test_table_on_next_page_keeps_own_header(rows, draw_table):
    content = build_pdf(
        draw_table(200, [HEADER, *ROUTES]), draw_table(740, [("Route", "Cost", "Price"), *ROUTES])
    )
    assert rows("a.pdf", content)[4] == "Route: Harbour; Cost: 120; Price: 4"


def test_ruled_table_with_merged_wrapped_and_empty_cells(rows):
    grid = [
        ("", "金额", None),
        ("项目", "本期", "上期"),
        ("销售商品\n收到的现金", "", "1,200"),
        ("利息", "30", "40"),
    ]
    assert rows("a.pdf", build_pdf(draw_grid(700, grid))) == [
        "项目: 销售商品收到的现金; 金额 上期: 1,200",
        "项目: 利息; 金额 本期: 30; 金额 上期: 40",
    ]


def test_unruled_text_table_needs_marked_header(rows):
    edges, cells = (50, 250), [("Ann Ng", "Treasurer"), ("Bo Li", "Secretary")]
    body = "".join(
        draw_lines(686, column, x) for x, column in zip(edges, zip(*cells, strict=True), strict=True)
    )
    header = draw_text(50, 700, "Member", "bold") + draw_text(250, 700, "Post", "bold")
    assert rows("a.pdf", build_pdf(header + body)) == [
        "Member: Ann Ng; Post: Treasurer",
        "Member: Bo Li; Post: Secretary",
    ]
    assert rows("b.pdf", build_pdf(draw_text(50, 700, "Cy Wu") + draw_text(250, 700, "Chair") + body)) == []


@pytest.mark.parametrize("draw_table", [draw_rows, draw_grid])
def test_form_gets_no_column_headers(passages, draw_table):
    form = [("Tenant", "Alice Brown"), ("Landlord", "Bob Stone"), ("Rent", "950"), ("Deposit", "1,400")]
    result = passages("a.pdf", build_pdf(draw_table(700, form)))
    assert not any(p.headers for p in result) and "950" in "".join(p.text for p in result)


def test_mark_in_row_is_located_on_own_line(passages, documents_directory):
    lines = [("Buses:",), *ROUTES[:2], ("Market and", "60", "4"), ("old town",), ROUTES[3]]
    result = passages("a.pdf", build_pdf(draw_rows(700, [HEADER], font="bold") + draw_rows(686, lines)))
    (row,) = (p for p in result if "Market" in p.text)
    start = row.start + row.text.rindex("4")
    marks = [(start, start + 1), (row.start, row.start + len(row.text))]
    cell, whole_row = rasterize_page(
        RenderRequest(str(documents_directory / "a.pdf"), 1, result, [], marks, 200)
    ).marks
    assert cell == [pytest.approx((424 / 612, 140 / 792, 430 / 612, 150 / 792), abs=0.005)]
    assert len(whole_row) >= 4


@PROPERTY_SETTINGS
@given(st.lists(st.lists(st.none() | st.integers(-99_999, 99_999), min_size=3, max_size=3), max_size=6))
def test_each_number_is_under_own_header(rows, numbers):
    names = ("North", "South", "West")
    table = [
        (f"Item {'ABCDEFGH'[index]}", *("" if number is None else f"{number:,}" for number in row))
        for index, row in enumerate(row for row in [[1, 2, 3], *numbers, [4, 5, 6]] if row != [None] * 3)
    ]
    content = build_pdf(draw_rows(700, [("", *names)], font="bold") + draw_rows(686, table))
    assert rows("a.pdf", content) == [
        "; ".join([label, *(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell)])
        for label, *cells in table
    ]


@PROPERTY_SETTINGS
@given(
    st.lists(
        st.tuples(
            st.integers(0, 4),
            st.integers(0, 9),
            st.sampled_from(["12", "(3)", "$", "2021", "Rate", "", "-"]),
            st.booleans(),
        ),
        max_size=30,
        unique_by=lambda cell: cell[:2],
    )
)
def test_arbitrary_layout_loses_no_number(text, cells):
    page = "".join(
        draw_text(50 + 90 * column, 500 - 14 * row, value, "bold" if is_bold else "regular")
        for column, row, value, is_bold in cells
    )
    assert text("a.pdf", build_pdf(page)).count("12") >= sum(cell[2] == "12" for cell in cells)


def test_plain_title_is_nearest_heading_of_rows(passages):
    page = draw_text(50, 740, "Winter timetable") + draw_grid(720, [HEADER, *ROUTES])
    page += draw_text(50, 540, "Summer timetable") + draw_grid(520, [HEADER, *ROUTES])
    headings = [
        passage.heading.rpartition(" › ")[2]
        for passage in passages("a.pdf", build_pdf(page))
        if passage.headers
    ]
    assert headings == ["Winter timetable"] * 4 + ["Summer timetable"] * 4


def test_ruled_row_with_several_data_lines_is_split(rows):
    stacked = tuple("\n".join(cells) for cells in zip(*ROUTES[:2], strict=True))
    assert rows("a.pdf", build_pdf(draw_grid(700, [HEADER, stacked, *ROUTES[2:]]))) == ROUTE_ROWS


def test_group_label_ends_at_outdented_row(passages):
    lines = [
        ("  Buses:",),
        ("  Harbour", "1", "2"),
        ("Depot", "3", "4"),
        ("Trams:",),
        ("Total of all lines", "4", "6"),
    ]
    result = passages("a.pdf", build_pdf(draw_rows(700, [HEADER], font="bold") + draw_rows(686, lines)))
    labels = [p.text.split("\t")[0].strip() for p in result if p.headers]
    assert labels == ["Harbour (Buses)", "Depot", "Trams:", "Total of all lines"]
