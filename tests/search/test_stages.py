"""Search while a stage is unavailable, fails or times out, and while the index changes."""

import threading
from pathlib import Path

import pytest

from desktop_app import Library
from desktop_app.errors import IndexCorruptionError
from desktop_app.search.ranking import ranker


def test_phrase_matches_across_passage_boundary(library, documents_directory, write_document):
    write_document("zh.txt", "".join(chr(0x4E00 + 7 * n) for n in range(400)))
    write_document("en.txt", " ".join(f"w{n}x" for n in range(400)))
    library.index(documents_directory, vectors=False)
    for name in ("zh.txt", "en.txt"):
        first, second, *_ = library.preview(library.document(documents_directory / name)).passages
        phrase = (
            " ".join([first.text.split()[-1], second.text.split()[0]])
            if name == "en.txt"
            else first.text[-1] + second.text[0]
        )
        (hit,) = library.search(f'"{phrase}"', mode="keyword").hits
        assert (Path(hit.path).name, [hit.text[a:b] for a, b in hit.highlights]) == (name, [phrase])


def test_phrase_match_is_not_limited_by_retrieval_depth(library, documents_directory, write_document):
    for n in range(300):
        write_document(f"{n}.txt", f"fee late fee, fee number {n}"[4:].replace("late fee", "late, a fee"))
    write_document("last.txt", "There is a late fee. " + "Nothing else is said here. " * 30)
    library.index(documents_directory, vectors=False)
    assert [Path(hit.path).name for hit in library.search('"late fee"', mode="keyword").hits] == ["last.txt"]


def test_keyword_search_works_without_models(data_directory, tmp_path, documents_directory, write_document):
    write_document("a.txt", "The deposit is returned in ten days.")
    with Library(data_directory, tmp_path / "no models") as library:
        library.index(documents_directory, vectors=False)
        result = library.search("deposit")
    assert len(result.hits) == 1
    assert "Only keywords" in result.notices[0]


def test_retriever_timeout_adds_notice(library, documents_directory, write_document, monkeypatch):
    write_document("a.txt", "The deposit is returned in ten days.")
    library.index(documents_directory)
    library.search("deposit")
    release = threading.Event()
    monkeypatch.setattr(ranker, "retrieve_by_keywords", lambda *_: release.wait(60))
    monkeypatch.setattr(ranker, "RETRIEVER_TIMEOUT_SECONDS", 1.0)
    result = library.search("When is the deposit returned?", mode="fast")
    release.set()
    assert [hit.ranks for hit in result.hits] == [{"vector": 1}]
    assert [notice.code for notice in result.notices] == ["search.keyword_timeout"]


@pytest.mark.parametrize(
    ("stage", "error", "code"),
    [
        ("retrieve_by_keywords", IndexCorruptionError(), "search.keyword_index_corrupt"),
        ("retrieve_by_keywords", KeyError(), "search.keyword_failed"),
        ("VectorRetriever.retrieve_passages", IndexCorruptionError(), "search.vector_index_corrupt"),
        ("VectorRetriever.retrieve_passages", KeyError(), "search.vector_failed"),
        ("rerank_candidates", KeyError(), "search.rerank_failed"),
        ("expand_multi_hop", KeyError(), "search.multi_hop_failed"),
    ],
)
def test_failed_stage_is_skipped_with_notice(
    library, documents_directory, write_document, monkeypatch, caplog, stage, error, code
):
    def raise_error(*_):
        raise error

    write_document("a.txt", "The deposit is returned in ten days.")
    library.index(documents_directory)
    monkeypatch.setattr(f"{ranker.__name__}.{stage}", raise_error)
    result = library.search("When is the deposit returned?")
    assert (len(result.hits), [notice.code for notice in result.notices]) == (1, [code])
    assert ("KeyError" in caplog.text) == isinstance(error, KeyError)


def test_deleted_word_is_not_suggested(library, documents_directory, write_document):
    for n in range(8):
        write_document(f"{n}.txt", f"Filler {n}")
    note = write_document("a.txt", "The zeppelin is late.")
    library.index(documents_directory, vectors=False)
    assert library.search("zepelin", mode="keyword").reading.chips
    note.unlink()
    library.index(vectors=False)
    assert not library.search("zepelin", mode="keyword").reading.chips
    assert not library.search("zepp", mode="keyword", typing=True).reading.terms.get("zeppelin")


def test_ties_break_by_path(library, documents_directory, write_document):
    for n in reversed(range(100, 180)):
        write_document(f"{n}.txt", f"walrus {n}")
    library.index(documents_directory, vectors=False)
    assert [Path(hit.path).stem for hit in library.search("walrus", 3, "keyword").hits] == [
        "100",
        "101",
        "102",
    ]


def test_frequent_terms_are_pruned_above_postings_limit(
    library, documents_directory, write_document, monkeypatch
):
    for number in range(8):
        write_document(f"{number}.txt", f"The report {number} is about the office.")
    write_document("expected.txt", "The walrus report covers tusks, whiskers and blubber.")
    library.index(documents_directory, vectors=False)
    monkeypatch.setattr("desktop_app.search.retrieval.keyword_retriever.MAX_POSTINGS", 6)
    query = "the report on walrus tusks whiskers blubber"
    assert [hit.document.name for hit in library.search(query, mode="keyword").hits] == ["expected.txt"]
    assert len(library.search("the report", mode="keyword").hits) == 9
    assert library.list_matches("walrus OR tusks OR whiskers OR blubber OR office").total == 9
