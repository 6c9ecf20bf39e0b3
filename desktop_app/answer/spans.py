"""Verbatim spans of a document: sentences, table rows and runs of consecutive passages."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from desktop_app.citations import cite_passage
from desktop_app.results import Citation, Document
from desktop_app.store.index import IndexStore
from desktop_app.text.blocks import format_labeled_row
from desktop_app.text.passages import Passage, format_topic
from desktop_app.text.sentences import find_sentence_spans

_MAX_SENTENCE_CHARACTERS = 900  # longer sentences are split at passage boundaries


@dataclass(frozen=True)
class SentenceSpan:
    document: Document
    passage: Passage  # the passage that contains `start`
    start: int  # offset in the document's text
    text: str
    line: int | None
    column: int | None = None  # of a row, the index of the cell that answers

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def display_text(self) -> str:
        """The text, with column headers if the span is a table row."""
        return format_labeled_row(self.text, self.passage.headers) if self.passage.headers else self.text

    @property
    def single_line_text(self) -> str:
        return " ".join(self.display_text.split())

    @property
    def topic(self) -> str:
        """The title or file name, followed by the nearest heading."""
        topic = (
            format_topic(self.passage.heading) or self.document.name.rpartition(".")[0] or self.document.name
        )
        return " ".join(topic.split())[:80].encode(errors="replace").decode()

    @property
    def context(self) -> str:
        """The file name, title, heading path and sheet name."""
        return " ".join(
            [
                self.document.name.rpartition(".")[0],
                self.document.title,
                self.passage.heading,
                self.passage.sheet or "",
            ]
        )

    def contains(self, other: SentenceSpan) -> bool:
        return self.document.id == other.document.id and self.start <= other.start < self.end

    def split_sentences(self) -> list[SentenceSpan]:
        if self.passage.headers:
            return [self]
        return [
            replace(
                self,
                start=self.start + start,
                text=self.text[start:end],
                line=self.line and self.line + self.text.count("\n", 0, start),
            )
            for start, end in find_sentence_spans(self.text)
        ]

    def to_citation(self, n: int) -> Citation:
        citation = cite_passage(self.document, self.passage)
        return replace(citation, n=n, quote=self.text, start=self.start, line=self.line, column=self.column)


class PassageSpan:
    """Consecutive passages of one document. Offsets are relative to the document's text."""

    def __init__(self, document: Document, passages: Sequence[Passage]) -> None:
        self.document = document
        self.passages = passages
        self.text = "".join(passage.text for passage in passages)
        self.start = passages[0].start
        self.end = self.start + len(self.text)
        self._starts = [passage.start for passage in passages]

    def get_span(self, start: int, end: int) -> SentenceSpan:
        text = self.text[start - self.start : end - self.start]
        # A row's leading tabs are empty cells, which keep the other cells aligned with their headers.
        is_row = self._get_passage_at(start).headers
        start += len(text) - len(text.lstrip("\r\n" if is_row else None))
        passage = self._get_passage_at(start)
        line = passage.line and passage.line + passage.text.count("\n", 0, start - passage.start)
        return SentenceSpan(
            self.document, passage, start, self.text[start - self.start : end - self.start].rstrip(), line
        )

    def split_span(self, start: int, end: int) -> list[SentenceSpan]:
        """Return the range `start` to `end`, split so that each span lies in one page or row."""
        boundaries = [
            following.start
            for previous, following in pairwise(self.passages)
            if start < following.start < end
            and (
                previous.page != following.page
                or previous.role != following.role
                or previous.headers
                or following.headers
            )
        ]
        return [
            sentence_span
            for span in pairwise([start, *boundaries, end])
            if (sentence_span := self.get_span(*span)).text
        ]

    @cached_property
    def runs(self) -> list[list[SentenceSpan]]:
        """The sentences, without headings, in runs that can be quoted together. Each row is its own run."""
        return [run for passages in self._group_passages() if (run := list(self._iter_sentences(passages)))]

    def _get_passage_at(self, offset: int) -> Passage:
        return self.passages[bisect_right(self._starts, offset) - 1]

    def _group_passages(self) -> Iterable[list[Passage]]:
        groups: list[list[Passage]] = []
        for previous, passage in pairwise([None, *self.passages]):
            assert passage
            if (
                not previous
                or passage.marks
                or passage.headers
                or previous.headers
                or previous.page != passage.page
            ):
                groups.append([])
            groups[-1].append(passage)
        return groups

    def _iter_sentences(self, passages: list[Passage]) -> Iterator[SentenceSpan]:
        first, last = passages[0], passages[-1]
        start, end = first.start + len(first.text) - len(first.body), last.start + len(last.text)
        body = self.text[start - self.start : end - self.start]
        spans = [(0, len(body))] if first.headers else find_sentence_spans(body)
        for sentence_start, sentence_end in ((start + a, start + b) for a, b in spans):
            is_too_long = sentence_end - sentence_start > _MAX_SENTENCE_CHARACTERS and not first.headers
            inner_boundaries = self._starts[
                bisect_right(self._starts, sentence_start) : bisect_right(self._starts, sentence_end - 1)
            ]
            for span in pairwise([sentence_start, *(inner_boundaries if is_too_long else ()), sentence_end]):
                sentence_span = self.get_span(*span)
                if any(character.isalnum() for character in sentence_span.text):
                    yield sentence_span


def load_spans(index: IndexStore, document: Document, start: int, end: int) -> list[SentenceSpan]:
    """Return `start:end` of `document` as one span for each page or row, without running headers."""
    passages = index.get_passages_between(document.id, start, end)
    spans = PassageSpan(document, passages).split_span(start, end) if passages else []
    return [span for span in spans if span.passage.role != "running"]
