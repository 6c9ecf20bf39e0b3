"""`Library.learning`: records feedback, and runs statistics, evaluation and tuning."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.learning import evaluation, tuning
from desktop_app.learning.evaluation import Configuration, Evaluation
from desktop_app.learning.examples import load_examples
from desktop_app.learning.stats import Stats, read_stats
from desktop_app.learning.tuning import Tuning
from desktop_app.results import Answer, OnProgress, SearchResult
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.feedback import ChoiceKind, FeedbackQuery, FeedbackStore

if TYPE_CHECKING:
    from desktop_app.search.searcher import Searcher

MAX_QUERY_LENGTH = 500  # characters stored
TYPING_SECONDS = 5


class Learning:
    """The `record_` methods do nothing while the `feedback` setting is off."""

    def __init__(self, data_directory: DataDirectory, get_searcher: Callable[[], Searcher]) -> None:
        self._data_directory = data_directory
        self._store = FeedbackStore(data_directory.user)
        self._get_searcher = get_searcher
        self._last_search = ("", -float("inf"), 0)  # query, monotonic time, event id

    def record_choice(
        self,
        kind: ChoiceKind,
        query: str,
        path: str | None,
        member: str | None = None,
        rank: int | None = None,
        collection: str | None = None,
    ) -> None:
        """Record an opened result (`rank` is 1-based), a clicked citation, or a vote on `path`."""
        from desktop_app.text.terms import make_query_key

        if self._is_recording() and (key := make_query_key(query)):
            stored_query = FeedbackQuery(_replace_surrogates(query[:MAX_QUERY_LENGTH]), key, collection)
            self._store.add_choice(
                kind, stored_query, path, _replace_surrogates(member) if member else None, rank
            )

    def record_search(self, query: str, result: SearchResult, collection: str | None = None) -> None:
        """Record a search. Consecutive searches made while one query is typed count as one."""
        if not query.strip() or not self._is_recording():
            return
        last_query, last_time, last_event_id = self._last_search
        is_typing = time.monotonic() - last_time < TYPING_SECONDS and (
            query.startswith(last_query) or last_query.startswith(query)
        )
        found = bool(result.hits) or result.reading.intent == "smalltalk"
        data = _build_event_data(query, found, ms=result.timings_ms)
        event_id = self._store.add_event("search", data, last_event_id if is_typing else None)
        self._last_search = (query, time.monotonic(), event_id)

    def record_answer(self, question: str, answer: Answer, collection: str | None = None) -> None:
        if not self._is_recording():
            return
        if not answer.found and not answer.nearest and self._is_small_talk(question):
            return
        data = _build_event_data(
            question,
            answer.found or answer.action is not None,
            ms=answer.timings_ms,
            cached=answer.source == "cache",
            # Also true if the generated text failed verification and the quote was shown instead.
            written=answer.source != "cache" and answer.tokens[1] > 0,
            tokens=answer.tokens,
            failed=bool(answer.unsupported),
        )
        self._store.add_event("answer", data)

    def stats(self, days: int = 30) -> Stats:
        return read_stats(self._store, days)

    def clear(self) -> None:
        """Delete all feedback and usage statistics."""
        self._store.delete_all()

    def evaluate(
        self,
        file: str | os.PathLike[str] | None = None,
        configuration: Configuration | None = None,
        against: Configuration | None = None,
        *,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> Evaluation:
        """Score the current settings, or `configuration`, on a file of questions or on the feedback."""
        examples, notices = load_examples(self._data_directory, Path(file) if file else None)
        configurations = [configuration or Configuration(), *([against] if against else [])]
        return evaluation.compare_configurations(
            self._data_directory,
            examples,
            configurations,
            notices,
            progress or _ignore_progress,
            cancel or threading.Event(),
        )

    def tune(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> Tuning:
        """Fine-tune the embedder in a low-priority process, and wait for it. No setting is changed."""
        examples, notices = load_examples(
            self._data_directory, Path(file) if file else None, tuning.MIN_QUESTIONS
        )
        return tuning.tune_embedder(
            self._data_directory,
            self._get_searcher(),
            examples,
            notices,
            progress or _ignore_progress,
            cancel or threading.Event(),
        )

    def _is_small_talk(self, question: str) -> bool:
        return self._get_searcher().search(question, 1, "keyword").reading.intent == "smalltalk"

    def _is_recording(self) -> bool:
        return self._data_directory.user.get_settings().feedback


def _build_event_data(query: str, found: bool, **data: object) -> dict[str, object]:
    # The query text is stored only when `Stats.found_nothing` needs it.
    if not found:
        data["unanswered"] = _replace_surrogates(query.strip()[:MAX_QUERY_LENGTH])
    return data


def _replace_surrogates(text: str) -> str:
    """Replace lone surrogates in `text`, which SQLite rejects."""
    return text.encode(errors="replace").decode()


def _ignore_progress(_: object) -> None:
    pass
