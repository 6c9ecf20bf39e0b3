"""The index state, settings, notices and timings of one search."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter

from desktop_app.search.retrieval.selection import DocumentSelector
from desktop_app.settings import Settings
from desktop_app.store.index import IndexStore
from desktop_app.store.keyword.reader import KeywordSnapshot


@dataclass
class SearchContext:
    index: IndexStore
    snapshot: KeywordSnapshot
    selector: DocumentSelector
    settings: Settings
    is_word: Callable[[str], bool]  # tests the embedder's vocabulary, not the index
    notices: list[str] = field(default_factory=list)
    timings_ms: dict[str, float] = field(default_factory=dict)

    def record_timing(self, stage: str, start_time: float) -> None:
        """Add the milliseconds since `start_time`, a `perf_counter` value, to the timing of `stage`."""
        self.timings_ms[stage] = round(
            self.timings_ms.get(stage, 0) + (perf_counter() - start_time) * 1000, 2
        )
