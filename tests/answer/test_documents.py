"""Questions about whole documents: scope, clauses, follow-ups and the decision to answer."""

from pathlib import Path

import pytest

from desktop_app import Library


def build_contract(supplier, fee, notice_days, law):
    return f"""Maintenance Agreement

This agreement is made between Orchard Dental Ltd (the "Customer") and {supplier} Ltd (the "Supplier").

1. Services

1.1 The Supplier shall service the equipment twice a year.

2. Charges

2.1 The Customer shall pay a fee of ${fee} per month.

2.2 Invoices are payable within 30 days. Clause 3.2 applies to unpaid invoices.

3. Termination

3.1 Either party may terminate on {notice_days} days written notice.

3.2 The Supplier may suspend the services if:

(a) an invoice is overdue; or

(b) the premises are unsafe.

4. Governing law

4.1 This agreement is governed by the law of {law}.
"""


def build_lease(mark, rent):
    return f"# Canal Street lease\n\n{mark}\n\n## 1. Rent\n\nThe monthly rent is ${rent}.\n"


FILES = {
    "contracts/a1.txt": build_contract("Velmont Lifts", 820, 45, "Ontario"),
    "contracts/a2.txt": build_contract("Harkaway Boilers", 460, 75, "Vermont"),
    "Tessaly/agreement.txt": build_contract("Grey Owl", 195, 20, "Oregon"),
    "Canal Street lease draft.md": build_lease("For discussion.", "2,900"),
    "Canal Street lease signed.md": build_lease("Between the owner and the practice.", "2,650"),
    "Q3 2025 report.md": "# Q3 2025 report\n\nPatient visits numbered 4,180.\n\nRevenue was $612,000.\n",
    "handbook.md": "# Staff handbook\n\n## Officers\n\nIna Brook is Chief Operating Officer.\n\n"
    "## Annual leave\n\nEmployees are entitled to 24 days of annual leave.\n",
    "停车场管理条例.md": "# 停车场管理条例\n\n第一条 为规范停车秩序，制定本条例。\n\n"
    "第二条 经营者应当公示收费标准。\n\n收费标准变更的，应当提前十日公告。\n\n"
    "第三条 违反本条例第二条规定的，处五百元罚款。\n",
    "仓库租赁合同.md": "# 青石仓库租赁合同\n\n第一条 每月租金为8600元。\n\n第二条 押金为17200元。\n\n"
    "第三条 租期为三年。\n",
}


@pytest.fixture(scope="module")
def office(tmp_path_factory, model_store):
    directory = tmp_path_factory.mktemp("office")
    for name, text in FILES.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text, "utf-8")
    with Library(tmp_path_factory.mktemp("library"), model_store) as library:
        library.index(directory)
        yield library


def get_cited_names(answer):
    return {Path(citation.path).name for citation in answer.citations}


@pytest.mark.parametrize(
    ("question", "expected", "file_name"),
    [
        ("What is the governing law of the Velmont agreement?", "Ontario", "a1.txt"),
        (
            "Take the agreement between Orchard Dental and Harkaway Boilers: which law applies?",
            "Vermont",
            "a2.txt",
        ),
        ("how much do we pay harkaway a month", "$460", "a2.txt"),
        ("What is the fee in the Tessaly agreement?", "$195", "agreement.txt"),
        ("What is the rent under the signed Canal Street lease?", "$2,650", "Canal Street lease signed.md"),
        ("What was the rent in the draft lease?", "$2,900", "Canal Street lease draft.md"),
        ("Who is the COO?", "Ina Brook", "handbook.md"),
        ("How much holiday do staff get?", "24 days", "handbook.md"),
        ("青石仓库的房租是多少？", "8600", "仓库租赁合同.md"),
        ("Velmont 合同适用哪里的法律？", "Ontario", "a1.txt"),
    ],
)
def test_answer_comes_from_the_named_document(office, question, expected, file_name):
    answer = office.ask(question)
    assert expected in answer.citations[0].quote
    assert get_cited_names(answer) == {file_name}


def test_scope_is_a_chip_that_can_be_removed(office):
    question = "What is the governing law of the Velmont agreement?"
    (chip,) = office.ask(question).chips
    assert (chip.kind, chip.typed, chip.read_as) == ("scope", "Velmont agreement", "a1.txt")
    assert not office.ask(question, without=[chip.key]).chips


@pytest.mark.parametrize(
    ("question", "included", "excluded"),
    [
        ("What does clause 3.2 of the Velmont agreement say?", ["suspend", "premises are unsafe"], "payable"),
        ("Section 3 of the Harkaway agreement", ["75 days", "premises are unsafe"], "Vermont"),
        ("clause 3.2(b) of the Velmont agreement", ["premises are unsafe"], "overdue"),
        ("停车场管理条例第2条", ["公示收费标准", "提前十日"], "五百元"),
    ],
)
def test_section_number_gives_that_whole_section(office, question, included, excluded):
    text = office.ask(question).text
    assert all(expected in text for expected in included)
    assert excluded not in text


def test_follow_up_keeps_the_scope_or_the_question(office):
    history = [("What is the governing law of the Velmont agreement?", "Ontario")]
    assert "45 days" in office.ask("How much notice is needed to end it?", history=history).quote
    answer = office.ask("And for Harkaway?", history=history)
    assert "Vermont" in answer.quote and get_cited_names(answer) == {"a2.txt"}


@pytest.mark.parametrize(
    "question",
    [
        "What was revenue in Q4 2025?",
        "What is the governing law of the Brackwater agreement?",
        "What does clause 9 of the Velmont agreement say?",
        "What is Velmont's registration number?",
        "跟白鹭物流签的合同租金是多少？",
    ],
)
def test_absent_party_period_section_or_value_is_not_found(office, question):
    answer = office.ask(question)
    assert (answer.found, answer.kind, answer.citations) == (False, "none", [])


def test_refusal_shows_close_passages_only_if_there_are_some(office):
    close = office.ask("What is the account number for invoices under the Velmont agreement?")
    assert not close.found and close.nearest and "closest passages" in close.text
    unrelated = office.ask("What is the boiling point of mercury?")
    assert not unrelated.found and not unrelated.nearest


@pytest.mark.parametrize("mode", ["keyword", "fast", "best"])
def test_passage_search_gives_several_clauses_of_one_file(office, mode):
    hits = office.search("invoices in the Velmont agreement", 2, mode, passages=True).hits
    assert [hit.document.name for hit in hits] == ["a1.txt", "a1.txt"]
    assert sorted(hit.text[:3] for hit in hits) == ["2.2", "3.2"]
    assert all(
        hit.text[start:end].lower().startswith("invoice") for hit in hits for start, end in hit.highlights
    )


def test_scope_never_reaches_a_withheld_document(library, documents_directory, write_document):
    write_document("a1.txt", FILES["contracts/a1.txt"])
    library.index(documents_directory, vectors=False)
    library.configure(sensitive_terms=["Ontario"])
    for question in (
        "What is the fee in the Velmont agreement?",
        "clause 2.1 of a1.txt",
        "Summarize the agreement",
    ):
        answer = library.ask(question)
        assert not (answer.found or answer.nearest or any(chip.read_as for chip in answer.chips))
