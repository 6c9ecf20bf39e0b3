from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.text.cells import DURATION_UNIT, Date, Number, detect_conventions, parse_cell, parse_column


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("£1,073.02", "1073.02", "£"),
        ("-$5", "-5", "$"),
        ("(1,200)", "-1200", ""),
        ("12.50-", "-12.5", ""),
        ("−3", "-3", ""),
        ("USD 40", "40", "$"),
        ("1 200 EUR", "1200", "€"),
        ("￥３００", "300", "¥"),
        ("3.5万元", "35000", "¥"),
        ("$2.5m", "2500000", "$"),
        ("12 m", "12", "m"),
        ("5 kg", "5", "kg"),
        ("12.5%", "12.5", "%"),
        ("1.5E+3", "1500", ""),
        ("40 (estimate)", "40", ""),
        ("3rd", "3", ""),
        ("7:30", "27000", DURATION_UNIT),
        ("2:03.5", "123.5", DURATION_UNIT),
        ("3m 37s", "217", DURATION_UNIT),
        ("1小时30分钟", "5400", DURATION_UNIT),
    ],
)
def test_number_spellings(text, value, unit):
    assert parse_cell(text) == Number(Decimal(value), unit)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-05",
        "2026/3/5",
        "05.03.26",
        "5th March 2026",
        "Thu, Mar 5, 2026",
        "05-Mar-26",
        "2026年3月5日",
        "03/05/2026 (2026-03-05)",
    ],
)
def test_date_spellings(text):
    assert parse_cell(text) == Date(2026, 3, 5)


def test_partial_dates_and_times():
    assert [parse_cell(text).format_iso() for text in ("March", "三月", "Mar-26", "August 3", "2026年")] == [
        "--03",
        "--03",
        "2026-03",
        "--08-03",
        "2026",
    ]
    assert parse_cell("2026-03-05 1:30 PM") == Date(2026, 3, 5, 48600)


@pytest.mark.parametrize(
    "text", ["SO-R3A7", "007", "2B", "31/02/2026", "1,2,3", "#DIV/0!", "4-6", "Market", "1.2.3"]
)
def test_other_cells_stay_text(text):
    assert parse_cell(text) == text


def test_placeholders_are_blank():
    assert parse_column(["", " ", "–", "N/A"]) == [None] * 4


def test_column_settles_date_order_and_decimal_mark():
    assert parse_column(["03/04/2026", "03/25/2026"])[0] == Date(2026, 3, 4)
    assert parse_column(["03/04/2026", "25/03/2026"])[0] == Date(2026, 4, 3)
    assert detect_conventions(["03/04/2026"]).is_date_order_ambiguous
    assert [cell.value for cell in parse_column(["1.200", "3,50 €"])] == [1200, Decimal("3.5")]


@settings(derandomize=True, deadline=None)
@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["{:,}", "£{}", "{:,} kg"]))
def test_formatted_number_round_trips(value, template):
    assert parse_cell(template.format(value)).value == value


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789.,:/-() e'%£年月mar万", max_size=14) | st.text(max_size=20))
def test_any_text_parses(text):
    assert isinstance(parse_column([text])[0], Number | Date | str | None)
