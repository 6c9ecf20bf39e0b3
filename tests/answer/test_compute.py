"""Computed answers through `Library.ask`."""

import json

import pytest

from desktop_app.answer.operations.compute_tables import LruCache
from desktop_app.errors import LeafmarkError

FILES = {
    "spending.csv": """Date,Category,Payee,Amount
2026-03-02,Fuel,Arden Garage,£40.10
2026-03-09,Meals,Corner Cafe,£12.00
2026-03-20,Fuel,Arden Garage,£60.20
2026-04-03,Fuel,Motorway Services,£55.00
2026-04-11,Postage,Parcel Point,£8.50
""",
    "销售明细.csv": """日期,区域,业务员,销售额（元）
2026-01-05,华东,罗一鸣,1200
2026-01-18,华南,沈佳,800
2026-02-07,华东,沈佳,500
""",
    "fares.md": """# Ferry fares

Tickets are sold on the quay. The minimum amount for fuel on a company card is £5.

| Ticket | Summer | Winter |
|---|---|---|
| Adult | £24 | £17 |
| Child | £12 | £9 |
| Bicycle | £6 | £4 |

Dogs travel free. The office opens at nine.
""",
}


@pytest.fixture
def ask(library, index_files):
    index_files(FILES, vectors=False)
    return library.ask


def test_sum_states_its_reading_and_cites_its_cells(ask):
    answer = ask("How much did we spend on fuel?")
    assert (answer.kind, answer.values) == ("computed", ["155.3"])
    assert answer.text.startswith("£155.30")
    assert "Sum of Amount where Category is Fuel: 3 of 5 rows (spending.csv)" in answer.text
    assert [(citation.quote.split("\t")[citation.column], citation.row) for citation in answer.citations] == [
        ("£40.10", 2),
        ("£60.20", 4),
        ("£55.00", 5),
    ]


def test_groups_form_a_table_in_the_language_of_the_question(ask):
    answer = ask("各区域的销售额是多少？")
    assert answer.table.rows == [["华东", "1,700"], ["华南", "800"]]
    assert "3行中的3行" in answer.text


def test_lookup_in_a_document_shows_one_row(ask):
    answer = ask("What is the winter fare for a child?")
    assert answer.values == ["9"]
    assert "Ticket: Child" in answer.text
    assert "£17" not in answer.text


def test_follow_ups_keep_the_query(ask):
    history = []
    for question, expected in (
        ("How much did we spend on fuel in March?", "100.3"),
        ("And in April?", "55"),
        ("What about postage?", "8.5"),
        ("沈佳的销售额是多少？", "1,300"),
        ("那罗一鸣呢？", "1,200"),
    ):
        answer = ask(question, history=history)
        assert answer.values == [expected], question
        history.append((question, answer.text))


def test_absent_period_is_not_found(ask):
    answer = ask("How much did we spend on fuel in August?")
    assert (answer.found, answer.values) == (False, None)
    assert "no row where Date is in August" in answer.text


@pytest.mark.parametrize(
    "question",
    ["How much did we spend on fuel for the blue van?", "What is the average fuel amount at weekends?"],
)
def test_uncomputable_aggregate_quotes_no_rows(ask, question):
    answer = ask(question)
    assert not answer.values
    assert not any(citation.headers for citation in answer.citations)


def test_rule_in_prose_is_preferred_to_a_computation(ask):
    answer = ask("What is the minimum amount for fuel?")
    assert answer.kind == "quote"
    assert "£5." in answer.quote


def test_chosen_reading_is_answered(ask):
    question = "How much did we spend on fuel?"
    keys = {option.label: option.key for choice in ask(question).choices for option in choice.options}
    assert ask(question, reading=keys["Category is Meals"]).values == ["12"]
    assert ask(question, reading=keys["Count of rows"]).values == ["3"]


def test_reading_key_is_validated(library, ask):
    question = "How much did we spend on fuel?"
    key = ask(question).choices[0].options[0].key
    document_id, table_index, query = json.loads(key)
    for invalid in (
        "fuel",
        json.dumps([2**80, table_index, query]),
        json.dumps([document_id, -1, query]),
        json.dumps([document_id, table_index, query | {"operation": "sum", "column": 40}]),
        json.dumps([document_id, table_index, query | {"operation": "comparison"}]),
    ):
        with pytest.raises(LeafmarkError, match="does not fit"):
            ask(question, reading=invalid)
    with pytest.raises(LeafmarkError, match="does not fit"):
        ask(f"name:fares.md {question}", reading=key)
    library.configure(sensitive_terms=["Parcel Point"])
    with pytest.raises(LeafmarkError, match="does not fit"):
        ask(question, reading=key)
    assert not ask(question).values


def test_citations_are_capped_and_an_edit_is_seen(library, index_files):
    for row_count in (80, 90):
        rows = "".join(f"R{number},Fuel,2\n" for number in range(row_count))
        index_files({"costs.csv": "Receipt,Category,Amount\n" + rows}, vectors=False)
        answer = library.ask("What is the total amount for fuel?")
        assert (answer.values, len(answer.citations)) == ([str(2 * row_count)], 50)
        assert f"first 50 of these {row_count} rows" in answer.text


def test_cache_evicts_the_least_recently_used_value():
    cache = LruCache(10)
    for key in "abac":
        cache.get_value(key, key.upper, 4)
    assert [cache.get_value(key, lambda: "new", 4) for key in "acb"] == ["A", "C", "new"]
