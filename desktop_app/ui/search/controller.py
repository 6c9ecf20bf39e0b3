"""Schedules searches: "keyword" mode at each keystroke, then "best" mode when typing pauses."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from desktop_app.results import Hit, Mode, SearchResult
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import FeedbackKind, WindowSession

REFINE_MS = 250
RECORD_DELAY_MS = 1500  # a query unchanged for this long is recorded for Insights
REFRESH_MS = 1500  # minimum interval between refreshes during indexing


@dataclass(frozen=True)
class SearchInput:
    text: str = ""
    filters: str = ""  # in query syntax
    within: tuple[str, ...] = ()
    without: frozenset[str] = frozenset()  # chips that the user removed
    listing: bool = False
    similar_to: Hit | None = None

    @property
    def full_text(self) -> str:
        # Filters go first: the last word may be unfinished, or inside an open quote.
        return f"{self.filters} {self.text}".lstrip()

    @property
    def is_empty(self) -> bool:
        return not (self.full_text.strip() or self.similar_to)


class SearchController(QObject):
    result_ready = Signal(object, bool)  # a SearchResult, and whether it is the first for its query
    failed = Signal(object)  # Signal(str) would convert a Message to a plain string

    def __init__(self, parent: QObject, session: WindowSession, queue_name: str, count: int) -> None:
        super().__init__(parent)
        self._session, self._queue_name, self._count = session, queue_name, count
        self.query = SearchInput()
        self.result = SearchResult()
        self.is_pending = False  # `result` is still that of an earlier query
        self.is_final = True  # no refined result is pending
        self._refine_timer = QTimer(self, singleShot=True, interval=REFINE_MS)
        self._refine_timer.timeout.connect(self._search_best)
        self._record_timer = QTimer(self, singleShot=True, interval=RECORD_DELAY_MS)
        self._record_timer.timeout.connect(self._record_search)
        self._refresh_timer = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._refresh_timer.timeout.connect(self._search_best)
        self._recorded_text = ""
        self._stale = False
        session.collection_changed.connect(self._restart_search)

    def set_query(self, query: SearchInput) -> None:
        self.query, self.is_pending, self.is_final = query, True, False
        client = self._session.client
        client.discard_latest(self._queue_name)
        client.discard_latest(self._queue_name + "-best")
        for timer in (self._refine_timer, self._record_timer, self._refresh_timer):
            timer.stop()
        if query.is_empty:
            self._publish_result(SearchResult(), True)
        elif query.similar_to or query.listing or not query.text.strip():
            self._search_best()
        else:
            self._search_incrementally("keyword")

    def refresh_results(self, now: bool = False) -> None:
        """Schedule the current search again after an index change, with no delay if `now` is true."""
        self._stale = not self.is_final  # a pending search may predate the change
        if self.is_final and not self.query.is_empty and (now or not self._refresh_timer.isActive()):
            # A long listing is repeated less often.
            delay_ms = max(REFRESH_MS, round(20 * self.result.timings_ms.get("total", 0)))
            self._refresh_timer.start(0 if now or not self.result.hits else delay_ms)

    def record_choice(self, kind: FeedbackKind, hit: Hit, rank: int) -> None:
        self._record_search()
        if not self.query.similar_to:
            self._session.record_choice(kind, self.query.text, hit.path, hit.document.member, rank)

    def _restart_search(self) -> None:
        self.set_query(self.query)

    def _search_incrementally(self, mode: Mode) -> None:
        def handle_result(result: SearchResult) -> None:
            if result.hits or mode == "fast":
                self._publish_result(result, False)
            else:  # the document may be in the other language
                self._search_incrementally("fast")

        call = self._session.client.call_latest(
            self._queue_name,
            remote_library.search,
            self.query.full_text,
            self._count,
            mode,
            typing=True,
            collection=self._session.collection,
            within=self.query.within,
            without=self.query.without,
        )
        call.add_callbacks(self, handle_result, self._handle_error)

    def _search_best(self) -> None:
        self.is_final = self._stale = False
        query, client, queue_name = self.query, self._session.client, self._queue_name + "-best"
        collection = self._session.collection
        if query.similar_to:
            call = client.call_latest(
                queue_name, remote_library.similar, query.similar_to, self._count, collection=collection
            )
        elif query.listing or not query.text.strip():
            call = client.call_latest(
                queue_name,
                remote_library.list_matches,
                query.full_text,
                collection=collection,
                within=query.within,
                without=query.without,
            )
        else:
            # `typing` stays true, so that a pause inside a word keeps the prefix matches.
            call = client.call_latest(
                queue_name,
                remote_library.search,
                query.full_text,
                self._count,
                "best",
                typing=True,
                collection=collection,
                within=query.within,
                without=query.without,
            )
        call.add_callbacks(self, lambda result: self._publish_result(result, True), self._handle_error)

    def _publish_result(self, result: SearchResult, is_final: bool) -> None:
        is_new_query, self.is_pending, self.is_final, self.result = self.is_pending, False, is_final, result
        (self._record_timer if is_final else self._refine_timer).start()
        self.result_ready.emit(result, is_new_query)
        if is_final and self._stale:
            self.refresh_results()

    def _handle_error(self, error: str) -> None:
        self.is_pending, self.is_final, self.result = False, True, SearchResult()
        self.failed.emit(error)

    def _record_search(self) -> None:
        text = self.query.text.strip()
        if text and text != self._recorded_text and not self.is_pending:
            self._recorded_text = text
            self._session.record_search(text, self.result)
