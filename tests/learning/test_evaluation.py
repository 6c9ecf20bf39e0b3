import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app import LeafmarkError
from desktop_app.learning import Configuration
from desktop_app.learning.evaluation import compute_ndcg

KEYWORD_CONFIGURATION = Configuration("keyword")


@pytest.fixture
def evaluate_file(library, write_document, documents_directory, tmp_path):
    write_document("a/Lease.md", "The deposit is returned in fifteen days.")
    write_document("a/差旅.md", "差旅费须在十日内报销。")
    write_document("a/same.md", "One.")
    write_document("b/same.md", "Two.")
    library.index(documents_directory, vectors=False)

    def write_and_evaluate(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return library.learning.evaluate(tmp_path / name, KEYWORD_CONFIGURATION)

    return write_and_evaluate


def test_ndcg_matches_hand_computed_values():
    assert compute_ndcg(["x", "a", "a"], {"a": 1}) == pytest.approx(1 / math.log2(3))
    assert compute_ndcg(["a", "b"], {"a": 1, "b": 2}) == pytest.approx(
        (1 + 2 / math.log2(3)) / (2 + 1 / math.log2(3))
    )
    assert compute_ndcg([*"0123456789", "a"], {"a": 1}) == 0


@given(
    st.lists(st.text("ab", max_size=4)),
    st.dictionaries(st.text("ab", max_size=4), st.integers(1, 3), min_size=1),
)
def test_ideal_ranking_maximizes_ndcg(ranking, relevant):
    assert (
        0
        <= compute_ndcg(ranking, relevant)
        <= compute_ndcg(sorted(relevant, key=relevant.get, reverse=True), relevant)
        == 1
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "q.jsonl",
            '{"question": "deposit", "document": "lease.md"}\n\n'
            '{"text": "差旅费如何报销", "relevant": {"差旅": 2, "b/same.md": 0}}',
        ),
        (
            "q.JSONL",
            '{"Query": "deposit", "path": ["files/a/Lease.md"]}\r\n'
            '{"query": "差旅费如何报销", "file": "a/差旅.md"}'.encode("utf-16"),
        ),
        ("q.csv", "question,document\ndeposit,Lease.md\n差旅费如何报销,差旅.md\n"),
        (
            "q.csv",
            "My questions\n\nQuestion;Document\ndeposit;Lease.md\n;\n差旅费如何报销;差旅.md\n".encode(
                "utf-8-sig"
            ),
        ),
        ("q.csv", "问题,文件\r\ndeposit,Lease.md\r\n差旅费如何报销,差旅.md\r\n".encode("gbk")),
    ],
)
def test_question_file_formats_and_encodings_are_equivalent(evaluate_file, name, content):
    result = evaluate_file(name, content)
    assert (result.questions, result.scores[0].ndcg, result.notices) == (2, 1, [])


def test_misses_and_unknown_documents_are_reported(evaluate_file):
    result = evaluate_file("q.csv", "question,document\ndeposit,Lease.md\nunicorn,Lease.md\nrent,gone.md\n")
    [score] = result.scores
    assert (score.ndcg, score.first, score.top_ten, score.missed) == (0.5, 0.5, 0.5, ["unicorn"])
    assert "gone.md" in result.notices[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.jsonl", '{"question": "a", "document": "same.md"}', "could be"),
        ("q.jsonl", '\n{"question": "a"', "Line 2 .* not JSON"),
        ("q.jsonl", '{"question": 1, "document": "Lease.md"}', "Line 1 .* needs"),
        (
            "q.jsonl",
            '{"question": "a", "document": "Lease.md", "history": [{"question": []}]}',
            "Line 1 .* needs",
        ),
        ("q.jsonl", '{"question": "a", "document": "a\\u0000b"}', "0 questions"),
        ("q.csv", "one,two\ndeposit,Lease.md\n", '"question"'),
        ("q.txt", "deposit\n", '"question"'),
    ],
)
def test_invalid_question_file_reports_cause(evaluate_file, name, content, cause):
    with pytest.raises(LeafmarkError, match=cause):
        evaluate_file(name, content)


def test_evaluation_disables_feedback_boost(library, write_document, documents_directory):
    write_document("strong.md", "Budget budget budget.")
    weak = write_document("weak.md", "The budget is one of many things that the meeting talked about.")
    library.index(documents_directory, vectors=False)
    for _ in range(3):
        library.learning.record_choice("open", "budget", str(weak), rank=2)
    assert library.search("budget", mode="keyword").hits[0].path == str(weak)
    assert library.learning.evaluate(configuration=KEYWORD_CONFIGURATION).scores[0].first == 0


def test_embedder_without_vectors_is_rejected(library, write_document, documents_directory):
    note = write_document("a.md", "The deposit.")
    library.index(documents_directory, vectors=False)
    library.learning.record_choice("open", "deposit", str(note), rank=1)
    alternative = Configuration("fast", {"embedder": library.models.get_active_models()["embedder"]})
    with pytest.raises(LeafmarkError, match="not embedded"):
        library.learning.evaluate(against=alternative)
