"""Generated questions on generated tables, against a calculation in plain Python."""

import calendar
import random
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.tables.lexicon import load_entries

DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y年%m月%d日"]
AMOUNT_FORMATS = [
    "{:f}".format,
    "£{:,}".format,
    "{:,} USD".format,
    lambda amount: f"({-amount:,})" if amount < 0 else f"{amount:,}",
    lambda amount: f"{amount:,} €".translate(str.maketrans(",.", ".,")),
]
LANGUAGES = {
    "en": {
        "headers": "Date | Category | Amount",
        "categories": ["Fuel", "Paper", "Cleaning"],
        "total": "Total",
        "sum": "What is the total amount {}?",
        "count": "How many rows are there {}?",
        "average": "What was the average amount {}?",
        "maximum": "What is the highest amount {}?",
        "minimum": "Lowest amount {}",
        "is": "for {}",
        "is_not": "excluding {}",
        "month": lambda month: f"in {calendar.month_name[month]}",
        "over": "over {}",
    },
    "zh": {
        "headers": "日期 | 类别 | 金额",
        "categories": ["燃油", "纸张", "保洁"],
        "total": "合计",
        "sum": "{}的金额一共是多少？",
        "count": "{}的有多少笔？",
        "average": "{}的平均金额是多少",
        "maximum": "{}的最高金额是多少？",
        "minimum": "{}的金额最小值",
        "is": "{}",
        "is_not": "除{}以外",
        "month": "{}月".format,
        "over": "超过{}",
    },
}
CALCULATIONS = {
    "sum": sum,
    "count": len,
    "average": lambda v: sum(v) / len(v),
    "maximum": max,
    "minimum": min,
}


@pytest.mark.parametrize("seed", range(40))
def test_answers_equal_an_independent_calculation(create_table, ask_tables, seed):
    generator = random.Random(seed)
    words = LANGUAGES[generator.choice(["en", "zh"])]
    date_format, format_amount = generator.choice(DATE_FORMATS), generator.choice(AMOUNT_FORMATS)
    rows = [
        (
            date(2026, 1, 1) + timedelta(generator.randrange(110)),
            generator.choice(words["categories"]),
            Decimal(generator.randrange(-9999, 500_000)).scaleb(-2) if generator.random() > 0.1 else None,
        )
        for _ in range(generator.randrange(30, 200))
    ]
    lines = [
        f"{day:{date_format}} | {name} | {'' if a is None else format_amount(a)}" for day, name, a in rows
    ]
    if generator.random() < 0.5:
        lines.append(f"{words['total']} | | {format_amount(sum(amount or 0 for *_, amount in rows))}")
    data = create_table("ledger.csv", "\n".join([words["headers"], *lines]))
    for operation, calculate in CALCULATIONS.items():
        category, month, floor = (
            generator.choice(words["categories"]),
            generator.randint(1, 4),
            generator.randrange(100, 999),
        )
        operator = generator.choice(["is", "is_not"])
        phrases = [words[operator].format(category)]
        selected = [row for row in rows if (row[1] == category) == (operator == "is")]
        if generator.random() < 0.5:
            phrases.append(words["month"](month))
            selected = [row for row in selected if row[0].month == month]
        if generator.random() < 0.5:
            phrases.append(words["over"].format(floor))
            selected = [row for row in selected if row[2] is not None and row[2] > floor]
        question = words[operation].format(" ".join(phrases))
        values = selected if operation == "count" else [Fraction(a) for *_, a in selected if a is not None]
        decision = ask_tables(question, data)
        if not values and operation != "count":
            assert decision.kind == "not_found", question
            continue
        assert decision.kind == "answered", question
        (actual,) = decision.result.values
        error = abs(Fraction(actual.replace(",", "")) - calculate(values))
        assert error <= (Fraction(1, 200) if operation == "average" else 0), question


CELLS = [
    "",
    "Fuel",
    "Total",
    "12",
    "£3.50",
    "€4",
    "2026-03-01",
    "March",
    "1999",
    "Yes",
    "1:30",
    "燃油",
    "\\E(",
    "5%",
]
HEADERS = ["", "Date", "Amount", "Name", "Year", "Rank", "Jan", "Feb", "Currency", "金额（万元）"]
PHRASES = sorted(
    {entries[0] for entries in load_entries("cues").values() if entries} | {*CELLS, *HEADERS, "3", "多少"}
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(HEADERS), min_size=3, max_size=3),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=5),
    st.lists(st.sampled_from(PHRASES), max_size=7),
)
def test_any_question_on_any_table_gives_a_decision(create_table, ask_tables, headers, rows, phrases):
    data = create_table("table.csv", "\n".join(map("|".join, [headers, *rows])))
    decision = ask_tables(" ".join(phrases), data, is_selected=True)
    assert (decision.kind == "answered") == bool(decision.result and decision.result.values)
