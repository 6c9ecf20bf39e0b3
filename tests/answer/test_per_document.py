import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app import Library
from desktop_app.answer.across.cell_values import extract_value, find_values
from desktop_app.answer.across.columns import parse_columns
from desktop_app.answer.across.lexicon import get_pattern
from desktop_app.answer.operations import per_document
from desktop_app.text.lexicon import load_lexicon
from tests.answer.sample_contracts import CONTRACTS

FEES = ["$1,200 per month", "$4,850 per month", "$990 per month"]
LAWS = ["New York", "Delaware", "California"]


@pytest.fixture(scope="module")
def files_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("files")
    for name, text in {**CONTRACTS, "notes/keys.md": "The spare keys are in the top drawer."}.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_bytes(text.encode())
    return directory


@pytest.fixture(scope="module")
def contracts(tmp_path_factory, model_store, files_directory):
    with Library(tmp_path_factory.mktemp("home"), model_store) as library:
        library.index(files_directory)
        yield library


def get_column(answer, index=1):
    assert answer.kind == "table", answer.text
    return [row[index] for row in answer.table.rows]


@pytest.mark.parametrize("key", load_lexicon("operations")["patterns"])
def test_pattern_agrees_with_its_examples(key):
    entry = load_lexicon("operations")["patterns"][key]
    assert list(filter(get_pattern(key).search, entry["matches"] + entry["non_matches"])) == entry["matches"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the monthly fee in each of our supplier contracts?", FEES),
        ("Compare the fees across the maintenance agreements", FEES),
        ("How much do we pay each supplier?", FEES),
        ("Which law governs each of the Alder, Birch and Cedar agreements?", LAWS),
        ("What is the notice period for Cedar and Alder?", ["ninety (90) days", "thirty (30) days"]),
        ("in:legal What is the governing law of each?", LAWS),
        ("三份采购合同的预付款比例分别是多少？", ["35%", "50%", "20%"]),
        ("青松、红杉两家的合同预付款比例各是多少？", ["20%", "50%"]),
        ("Give me the payment terms for all our suppliers in:legal", ["14 days"] * 3),
        ("每份采购合同的质保期是多久？", ["18个月", "三年", "12个月"]),
    ],
)
def test_table_has_the_value_of_each_document(contracts, question, expected):
    answer = contracts.ask(question)
    assert get_column(answer) == expected
    for row, numbers in zip(answer.table.rows, answer.table.citations, strict=True):
        citation = next(citation for citation in answer.citations if citation.n == numbers[1])
        assert Path(citation.path).name == row[0]
        assert row[1] in citation.quote
        assert f"{row[1]} [{citation.n}]" in answer.text


def test_each_question_gets_a_column_and_absent_values_are_not_found(contracts, files_directory):
    answer = contracts.ask(
        "What are the fee, deposit and governing law of each?", within=[str(files_directory / "legal")]
    )
    assert answer.table.columns == ["File", "Fee", "Deposit", "Governing law"]
    assert [get_column(answer, index) for index in (1, 2, 3)] == [FEES, ["not found"] * 3, LAWS]
    assert [numbers[2] for numbers in answer.table.citations] == [None] * 3


def test_cell_reports_other_values(contracts):
    assert all("另有其他" in cell for cell in get_column(contracts.ask("各份采购合同的违约金是多少？")))


def test_extend_adds_a_column_to_a_table_without_values(contracts):
    first = contracts.ask("What is the deposit in each of our supplier contracts?")
    assert not first.found
    second = contracts.ask("governing law", extend=first)
    assert (get_column(second, 1), get_column(second, 2)) == (["not found"] * 3, LAWS)
    assert second.citations[: len(first.citations)] == first.citations
    assert len(first.table.columns) == 2


def test_follow_up_keeps_the_documents(contracts):
    history = [("What is the fee in each of our supplier contracts?", "")]
    assert get_column(contracts.ask("And the governing law?", history=history)) == LAWS


def test_rows_stream_and_cancellation_is_stated(contracts):
    cancel = threading.Event()
    events = contracts.ask_stream("What is the fee in each of our supplier contracts?", cancel=cancel)
    assert get_column(next(event for event in events if event.phase == "partial").answer) == FEES[:1]
    cancel.set()
    *_, final_event = events
    assert get_column(final_event.answer) == FEES[:1]
    assert "Stopped after 1 of 3 files" in final_event.answer.text


def test_row_limit_is_stated(contracts, monkeypatch):
    monkeypatch.setattr(per_document, "MAX_ROWS", 2)
    answer = contracts.ask("What is the fee in each of our supplier contracts?")
    assert get_column(answer) == FEES[:2]
    assert "first 2 of 3 files" in answer.text


@pytest.mark.parametrize(
    "question",
    [
        "What must each party keep secret under the Alder agreement?",
        "What is the fee in the agreement between Orchard and Birch?",
        "How long must we keep our contracts?",
        "青松合同的甲方和乙方分别是谁？",
    ],
)
def test_ordinary_question_gets_no_table(contracts, question):
    assert contracts.ask(question).table is None


@pytest.mark.parametrize(
    ("text", "value_type", "expected"),
    [
        ("7.1 The deposit is US$5,000 and the rent is US$900 a month.", "amount", "US$900 a month"),
        ("The cap is $5,000 or $9,000.", "amount", None),
        ("2.1 It ends on 4 May 2027.", "date", "4 May 2027"),
        ("按日万分之五计息。", "percent", "万分之五"),
        ("It is subject to English law.", "law", "English law"),
    ],
)
def test_extract_value(text, value_type, expected):
    assert extract_value(text, value_type, lambda clause: "rent" in clause) == expected


@given(st.text("0123456789$%(). ,days年月万分之each和、?", max_size=40))
def test_parsers_accept_any_text(text):
    assert all(0 <= value.start < value.end <= len(text) for value in find_values(text, "number"))
    assert all(column.label and column.question for column in parse_columns(text))
