from datetime import date

from desktop_app.results import Answer, SearchResult
from desktop_app.store import feedback


def test_opened_result_ranks_higher_for_same_query(library, write_document, documents_directory):
    for number in range(5):
        write_document(f"{number}.md", f"Budget {'budget ' * number}notes for team {number}.")
    library.index(documents_directory)

    for mode in ("keyword", "fast", "best"):

        def get_ranking(query="budget", mode=mode):
            return [hit.path for hit in library.search(query, mode=mode).hits]

        before = get_ranking()
        library.learning.record_choice("open", "Budget ", before[3], rank=4)
        assert get_ranking().index(before[3]) < 3
        library.learning.record_choice("down", "budget", before[0])
        assert get_ranking()[0] != before[0]
        library.configure(feedback=False)
        assert get_ranking() == before
        library.configure(feedback=True)
        library.learning.clear()
        assert get_ranking() == before


def test_stats_aggregate_recorded_events(library):
    learning = library.learning
    for number, query in enumerate(["lease", "unicorn", "rent", "unicorn"], 1):
        hits = [] if query == "unicorn" else [object()]
        learning.record_search(query, SearchResult(hits, timings_ms={"total": number * 10.0}))
    for rank in (1, 1, 1, 4):
        learning.record_choice("open", "lease", "/a", rank=rank)
    learning.record_choice("down", "why?", None)
    timings_ms = {"quote": 5.0, "first_token": None}
    for answer in (
        Answer(True, "q", "t", timings_ms=timings_ms, source="model", tokens=(100, 10)),
        Answer(True, "q", "q", unsupported=["x"], tokens=(50, 5)),
        Answer(True, "q", "t", source="cache", tokens=(100, 10)),
        Answer(False, None, "no", source="none"),
    ):
        learning.record_answer("how?", answer)
    learning.record_answer("hello", library.ask("hello"))
    stats = learning.stats(7)
    assert (stats.searches, stats.answers, stats.opened, stats.thumbs_down) == (4, 4, 4, 1)
    assert (stats.search_latency, stats.answer_latency) == ({"total": (20, 40, 4)}, {"quote": (5, 5, 1)})
    assert (stats.first_opened_rate, stats.refused_rate, stats.failed_check_rate) == (0.75, 0.25, 0.5)
    assert (stats.cache_hits, stats.cache_hit_rate, stats.tokens_read, stats.tokens_written) == (
        1,
        1 / 3,
        150,
        15,
    )
    assert stats.found_nothing == [("unicorn", 2), ("how?", 1)]
    assert len(stats.activity) == 7 and stats.activity[-1] == (date.today(), 4, 4)


def test_incremental_queries_count_as_one_search(library):
    for query in ("u", "uni", "unicorns", "unicorn"):
        library.learning.record_search(query, SearchResult())
    assert library.learning.stats().found_nothing == [("unicorn", 1)]


def test_no_query_is_stored_when_disabled_or_cleared(library, data_directory):
    def record_usage():
        library.learning.record_choice("open", "kumquat \udcff", "/a", rank=1)
        library.learning.record_search("kumquat \udcff", SearchResult())
        library.learning.record_answer("kumquat?", Answer(False, None, ""))

    def is_query_on_disk():
        return any(b"kumquat" in file.read_bytes() for file in data_directory.rglob("*") if file.is_file())

    record_usage()
    assert is_query_on_disk()
    library.learning.clear()
    assert not is_query_on_disk()
    library.configure(feedback=False)
    record_usage()
    assert not is_query_on_disk() and library.learning.stats().first_opened_rate is None


def test_oldest_rows_are_deleted_beyond_max_rows(library, monkeypatch):
    monkeypatch.setattr(feedback, "MAX_ROWS", 3)
    for query in "abcde":
        library.learning.record_search(query, SearchResult())
        library.learning.record_choice("open", query, "/a", rank=1)
    stats = library.learning.stats()
    assert stats.opened == 3 and {query for query, _ in stats.found_nothing} == set("cde")
