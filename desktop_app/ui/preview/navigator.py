"""Loads the previewed part of a document, and tracks the position and the matches in it."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from desktop_app.results import Citation, Hit, Preview, Span
from desktop_app.text.passages import Passage
from desktop_app.ui.i18n import tr
from desktop_app.ui.preview.excerpts import (
    DocumentMatches,
    find_cell_spans,
    find_passage_index,
    select_spans,
)
from desktop_app.ui.rpc.client import RpcCall
from desktop_app.ui.rpc.stubs import CANCEL_EVENT, remote_procedures
from desktop_app.ui.session import WindowSession

_LOAD_MARGIN = 2000  # characters; a position this near an end of the loaded text loads more


class PreviewNavigator(QObject):
    loaded = Signal()  # `preview` has new passages
    moved = Signal()
    counted = Signal()
    warned = Signal(str)
    failed = Signal(object)  # Signal(str) would convert a Message to a plain string

    def __init__(self, parent: QObject, session: WindowSession, queue_name: str) -> None:
        super().__init__(parent)
        self._session, self._queue_name = session, queue_name
        self._count_call: RpcCall[DocumentMatches] | None = None
        self.can_render_pages = False
        self.reset_target("", None, "")

    def reset_target(self, path: str, member: str | None, query: str) -> None:
        client = self._session.client
        client.discard_latest(self._queue_name)
        client.discard_latest(self._queue_name + "-count")
        if self._count_call:
            client.cancel_call(self._count_call)
        self._count_call = None
        self.target, self._query = (path, member), query
        self.preview: Preview | None = None
        self.offset = 0
        self.focus: Span | None = None
        self.evidence: Span | None = None  # the cited text or table row around `focus`
        self.match_starts: Sequence[int] | None = None  # in the whole document; None until they are counted
        self._cited_spans: dict[Span, Span] = {}  # the focus of each cited span
        self._last_passage_start = -1  # once it is known
        self._pending_steps = 0  # requested before the matches were counted

    @property
    def passage(self) -> Passage:
        passages = self.preview.passages if self.preview else []
        return passages[find_passage_index(passages, self.offset)] if passages else Passage(0, "")

    @property
    def has_citations(self) -> bool:
        return bool(self._cited_spans)

    @property
    def match_number(self) -> int | None:
        """The number of the focused match, from 1."""
        starts = self.match_starts or ()
        index = bisect_left(starts, self.offset)
        return index + 1 if self.focus and index < len(starts) and starts[index] == self.offset else None

    def open_hit(self, hit: Hit) -> None:
        self.move_to_range(hit.passage.start, hit.passage.start + len(hit.passage.text))

    def open_citation(self, citation: Citation, related: Sequence[Citation]) -> None:
        """Focus `citation`. The `related` citations of the same document are highlighted as matches."""

        def handle_loaded(preview: Preview) -> None:
            if preview.document.digest == citation.digest:
                self._set_citations([*related, citation])
                self._focus_match(citation.start, citation.start + 1)
            elif (index := "".join(passage.text for passage in preview.passages).find(citation.quote)) >= 0:
                self.warned.emit(
                    tr("This file has changed since it was cited. The cited words are still in it.")
                )
                start = preview.passages[0].start + index
                self._set_citations([replace(citation, start=start)])
                self._focus_match(start, start + 1)
            else:
                self.warned.emit(tr("This file has changed, and the cited words were not found in it."))
                self._focus_match(citation.start, citation.start)

        self.offset = citation.start
        self._load_preview(citation.start, handle_loaded)

    def move_to_range(self, start: int, end: int, is_highlighted: bool = False) -> None:
        """Focus the first match in `start:end`. With none, `is_highlighted` focuses the range itself."""
        self.offset = start
        if self._is_loaded(start):
            self._session.client.discard_latest(self._queue_name)
            self._focus_match(start, end, is_highlighted)
        else:
            self._load_preview(start, lambda _: self._focus_match(start, end, is_highlighted))

    def step_to_match(self, steps: int) -> None:
        """Move `steps` matches forward, or back if it is negative. The ends of the document wrap."""
        if self.match_starts is None:
            self._pending_steps += steps
        elif starts := self.match_starts:
            index = bisect_left(starts, self.offset) + steps - (steps > 0 and self.match_number is None)
            start = starts[index % len(starts)]
            self.move_to_range(start, start + 1)

    def load_adjacent_passages(self, boundary_offset: int, on_loaded: Callable[[], object]) -> None:
        if self.preview and boundary_offset not in (0, self._last_passage_start):
            self._load_preview(boundary_offset, lambda _: on_loaded())

    def _is_loaded(self, offset: int) -> bool:
        if not self.preview or not (passages := self.preview.passages):
            return False
        first, last = passages[0].start, passages[-1].start
        return (first == 0 or offset >= first + _LOAD_MARGIN) and (
            last == self._last_passage_start or offset <= last - _LOAD_MARGIN
        )

    def _set_citations(self, citations: Sequence[Citation]) -> None:
        assert self.preview
        for citation in citations:
            span = focus = citation.start, citation.start + len(citation.quote)
            cells = find_cell_spans(citation.quote, len(citation.headers)) if citation.headers else []
            if citation.column is not None and citation.column < len(cells):
                focus = span[0] + cells[citation.column][0], span[0] + cells[citation.column][1]
            self._cited_spans[span] = focus
        self.match_starts = sorted({start for start, _ in self._cited_spans})
        self.preview = replace(self.preview, highlights=sorted(self._cited_spans))
        self.loaded.emit()

    def _focus_match(self, start: int, end: int, is_highlighted: bool = False) -> None:
        assert self.preview
        spans = select_spans(self.preview.highlights, start, end)
        self.offset = spans[0][0] if spans else start
        self.focus = spans[0] if spans else (start, end) if is_highlighted else None
        if self.focus in self._cited_spans:
            self.evidence, self.focus = self.focus, self._cited_spans[self.focus]
        elif (row := self.passage).headers:
            self.evidence = row.start, row.start + len(row.text)
        else:
            self.evidence = None
        self.moved.emit()

    def _load_preview(self, offset: int, on_loaded: Callable[[Preview], object]) -> None:
        def handle_result(reply: tuple[Preview, bool]) -> None:
            preview, self.can_render_pages = reply
            is_complete = len(preview.passages) == preview.document.passages
            if preview.passages and (is_complete or preview.passages[-1].start == offset):
                self._last_passage_start = preview.passages[-1].start
            if self._cited_spans:
                preview = replace(preview, highlights=sorted(self._cited_spans))
            self.preview = preview
            self.loaded.emit()
            on_loaded(preview)
            if self.match_starts is None and not self._count_call:
                if is_complete or not self._query.strip():
                    self._set_match_starts([start for start, _ in preview.highlights])
                else:
                    self._count_matches(preview)

        self._session.client.call_latest(
            self._queue_name,
            remote_procedures.load_preview,
            *self.target,
            offset,
            self._query,
            self._session.collection,
        ).add_callbacks(self, handle_result, self.failed.emit)

    def _count_matches(self, preview: Preview) -> None:
        self._count_call = self._session.client.call_latest(
            self._queue_name + "-count",
            remote_procedures.find_matches,
            preview.document,
            self._query,
            cancel=CANCEL_EVENT,
        ).add_callbacks(self, lambda matches: self._set_match_starts(matches.starts), self.failed.emit)

    def _set_match_starts(self, starts: Sequence[int]) -> None:
        self.match_starts, self._count_call = starts, None
        self.counted.emit()
        if steps := self._pending_steps:
            self._pending_steps = 0
            self.step_to_match(steps)
