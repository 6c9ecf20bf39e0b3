import json

import numpy as np
import pytest
from pydantic import TypeAdapter

from desktop_app.errors import LeafmarkError
from desktop_app.tables.editing import list_query_parts
from desktop_app.tables.execution import execute_query
from desktop_app.tables.query import Condition, Query, encode_query
from desktop_app.tables.question import is_table_question

SPENDING = """
Date | Category | Amount
2026-01-05 | Fuel | 0.10
2026-02-05 | fuel | 0.20
2026-02-06 | Fuel |
2026-02-07 | Fuel | ask Sam
2026-03-01 | Meals | 1,000
2026-03-02 | Meals | (50)"""


def test_result_states_its_reading_and_omissions(create_table, ask_tables):
    data = create_table("spending.csv", SPENDING, roles=["body", "hidden_row", *["body"] * 4])
    result = ask_tables("How much did we spend on fuel?", data).result
    assert (result.values, result.row_ids) == (("0.3",), (0, 1))
    assert (result.blank_count, result.unreadable_count, result.hidden_count) == (1, 1, 1)
    assert result.reading.startswith("Sum of Amount where Category is Fuel")
    assert result.reading.endswith(": 4 of 6 rows")
    assert "6行中的4行" in result.reading.localize("zh")


def test_subtotals_are_not_counted_twice(create_table, ask_tables):
    rows = "Item | Cost\nTotal Fitness | 30\nPaper | 5\nOffice total | 35\n"
    rows += "Ink | 7\nPens | 1\nSubtotal | 8\nGrand Total | 43"
    assert ask_tables("What is the total cost?", create_table("a.csv", rows)).result.values == ("43",)


def test_unlabelled_total_row_is_left_out(create_table, ask_tables):
    data = create_table("a.csv", "Item | Cost\nInk | 7\nPens | 1\nPaper | 5\n | 13")
    assert ask_tables("What is the total cost?", data).result.values == ("13",)


def test_supplier_named_total_is_data(create_table, ask_tables):
    rows = "Date | Supplier | Amount\n2026-01-01 | Total | 30\n2026-01-02 | Shell | 5\n2026-01-03 | Total | 2"
    assert ask_tables("sum of amount", create_table("a.csv", rows)).result.values == ("37",)


@pytest.mark.parametrize(
    "rows",
    [
        "Hotel | Cost\nAlba | €400\nBirk | £265\nCove | €20.50",
        "Hotel | Cost | Currency\nAlba | 400 | EUR\nBirk | 265 | GBP\nCove | 20.50 | EUR",
    ],
)
def test_currencies_are_never_mixed(create_table, ask_tables, rows):
    data = create_table("trips.csv", rows)
    assert set(ask_tables("What is the total cost?", data).result.statement.split(", ")) == {
        "€420.50",
        "£265",
    }
    assert ask_tables("What is the total cost in euros?", data).result.values == ("420.5",)
    assert ask_tables("What is the difference in cost between Alba and Birk?", data).kind == "not_found"


def test_exact_values_replace_rounded_cells(create_table):
    rows = "Item | Cost | Rate\nA | £1 | 13%\nB | £1 | 10%"
    data = create_table("a.xlsx", rows, exact_values=[("", "1.4", "0.125"), ()])
    assert execute_query(data, Query("sum", 1)).values == ("2.4",)
    assert execute_query(data, Query("maximum", 2)).statement == "12.5%"


def test_large_sums_keep_every_digit(create_table):
    data = create_table("a.csv", "Item | Cost\nA | 99999999999999999999.99\nB | 0.02\nC | 1e25")
    assert execute_query(data, Query("sum", 1)).values == ("10,000,100,000,000,000,000,000,000.01",)


def test_durations_add_up(create_table, ask_tables):
    data = create_table("calls.csv", "Caller | Duration\nAnn | 0:45:30\nBo | 1:20:00\nAnn | 0:20:00")
    assert ask_tables("Total duration for Ann", data).result.values == ("1:05:30",)


def test_month_of_several_years_is_ambiguous(create_table, ask_tables):
    data = create_table("sales.csv", "Date | Amount\n2025-03-01 | 5\n2026-03-01 | 7\n2026-04-01 | 1")
    assert ask_tables("Total amount in March", data).kind == "ambiguous"
    assert ask_tables("Total amount in March last year", data).result.values == ("5",)


def test_long_list_says_how_many_rows_match(create_table, ask_tables):
    data = create_table("parts.csv", "Part | Colour\n" + "\n".join(f"P{i} | Red" for i in range(4000)))
    result = ask_tables("Which parts are red?", data).result
    assert (len(result.table.rows), result.matched_count) == (200, 4000)
    assert "4,000" in result.statement
    assert ask_tables("What colour is P3999?", data).result.row_ids == (3999,)


def test_unknown_noun_names_the_rows_only_of_a_selected_table_without_a_name(create_table, ask_tables):
    question = "How many slips are for meals?"
    result = ask_tables(question, create_table("export3.csv", SPENDING), is_selected=True).result
    assert result.values == ("2",)
    assert "slips" in result.notices[-1]
    assert ask_tables(question, create_table("export3.csv", SPENDING)).kind == "incomplete"
    assert ask_tables(question, create_table("spending.csv", SPENDING), is_selected=True).kind == "incomplete"


def test_embedding_matches_a_value_only_if_it_is_clearly_closest(create_table, ask_tables):
    vectors = dict(zip(["fuel", "meals", "date", "category", "amount"], np.eye(6), strict=False))
    vectors |= {"kerosene": vectors["fuel"], "snacks": (vectors["fuel"] + vectors["meals"]) / 2**0.5}
    data = create_table("spending.csv", SPENDING.replace("fuel", "Fuel"))

    def embed(texts):
        return np.array([vectors.get(text, np.eye(6)[5]) for text in texts])

    assert ask_tables("How much did we spend on kerosene?", data, embed=embed).result.values == ("0.3",)
    assert ask_tables("How much did we spend on snacks?", data, embed=embed).kind == "incomplete"


@pytest.mark.parametrize(
    "question", ["Total for meals in March", "Amount by month", "What was the latest category?"]
)
def test_every_alternative_survives_json_and_executes(create_table, ask_tables, question):
    data = create_table("spending.csv", SPENDING)
    parts = list_query_parts(data, ask_tables(question, data).candidates[0].query)
    queries = [query for part in parts for _, query in part.alternatives]
    assert queries
    for query in queries:
        assert TypeAdapter(Query).validate_json(json.dumps(encode_query(query))) == query
        assert execute_query(data, query).statement


@pytest.mark.parametrize(
    "query",
    [Query("sum", 9), Query("sum", 1), Query("count", None, (Condition(0, ">", ("soon",)),)), Query("share")],
)
def test_query_that_does_not_fit_is_a_clear_error(create_table, query):
    with pytest.raises(LeafmarkError, match="does not fit"):
        execute_query(create_table("spending.csv", SPENDING), query)


def test_keywords_are_not_a_table_question():
    assert is_table_question("total fuel in March") and is_table_question("那5月呢")
    assert not is_table_question("lease termination clause")


def test_heading_and_note_rows_are_not_counted(create_table, ask_tables):
    header = "Order | Date | Region | Amount"
    orders = [f"A{i} | 2026-01-0{i} | North | {i}" for i in range(1, 6)]
    data = create_table(
        "orders.csv", "\n".join([header, *orders[:2], header, *orders[2:], "Prepared by Sam"])
    )
    assert ask_tables("How many orders are there?", data).result.values == ("5",)


def test_counted_noun_that_the_table_lacks_is_not_ignored(create_table, ask_tables):
    data = create_table("spending.csv", SPENDING)
    assert ask_tables("How many visits were for fuel?", data).kind == "incomplete"
