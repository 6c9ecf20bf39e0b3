"""What an answer operation receives and returns."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from desktop_app.answer.evidence import EvidenceSet, collect_evidence
from desktop_app.answer.spans import SentenceSpan
from desktop_app.results import Answer
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.store.data_directory import DataDirectory


@dataclass
class AnswerRequest:
    data_directory: DataDirectory
    search: QuestionSearch  # `search.request` has the question as typed, its history, collection and paths
    plan: QuestionPlan
    cancel: threading.Event
    extend: Answer | None = None  # a per-document table to which the question adds a column
    reading: str | None = None  # the key of the `ReadingOption` that the user chose

    @cached_property
    def evidence(self) -> EvidenceSet:
        """The best excerpts for `plan`. Reading it runs the reranker, the slowest stage."""
        return collect_evidence(self.search, self.search.rank_passages(self.plan))


@dataclass(frozen=True)
class OperationResult:
    answer: Answer
    quote: Sequence[SentenceSpan] = ()
    # For the chat model, best first. Empty if the answer must keep the sources' own words.
    evidence: Sequence[SentenceSpan] = ()
    # Returns the remarks that a written answer needs, given the evidence that the model read.
    describe_evidence: Callable[[Sequence[SentenceSpan]], list[str]] = lambda _: []
    is_partial: bool = False  # another result follows


type Operation = Callable[[AnswerRequest], Iterator[OperationResult]]
"""Yields nothing if the question is not of its kind. Otherwise its last result is the answer."""
