"""The base class of the search page and the popup: query input, controller and result list."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame

from desktop_app.results import SearchResult
from desktop_app.ui import file_actions
from desktop_app.ui.i18n import tr
from desktop_app.ui.search.controller import SearchController
from desktop_app.ui.search.results import HitList
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets.inputs import QueryLineEdit


class SearchView(QFrame):
    opened = Signal()

    def __init__(self, session: WindowSession, queue_name: str, count: int, snippet_lines: int) -> None:
        super().__init__()
        self.session = session
        self.query_input = QueryLineEdit(tr("Search"), tr("Search your files"))
        self.list_view = HitList(snippet_lines)
        self.search_controller = SearchController(self, session, queue_name, count)
        self._pending_enter: Qt.KeyboardModifier | None = None  # Enter pressed before results arrived
        self.query_input.step_requested.connect(self.move_selection)
        self.query_input.submitted.connect(self._handle_submit)
        self.query_input.textChanged.connect(self._clear_pending_enter)
        self.list_view.submitted.connect(self._handle_submit)
        self.search_controller.result_ready.connect(self._handle_result)
        session.index_changed.connect(self._handle_index_change)

    def show_result(self, result: SearchResult, is_new_query: bool) -> None:
        self.list_view.show_hits(result.hits, is_new_query)

    def move_selection(self, rows: int) -> None:
        self.list_view.move_selection(rows)

    def ask_question(self) -> None:
        self.session.answer_requested.emit(
            self.query_input.text().strip(), self.search_controller.query.within
        )

    def open_current_hit(self, reveal: bool = False) -> None:
        if (hit := self.list_view.current_hit) and file_actions.open_file(self.session, hit.path, reveal):
            self.search_controller.record_choice("open", hit, self.list_view.currentIndex().row() + 1)
            self.opened.emit()

    def showEvent(self, event: QEvent) -> None:
        self.search_controller.refresh_results(now=True)

    def _handle_index_change(self) -> None:
        if self.isVisible():
            self.search_controller.refresh_results(now=not self.session.status.activity)

    def _handle_result(self, result: SearchResult, is_new_query: bool) -> None:
        self.show_result(result, is_new_query)
        if (modifiers := self._pending_enter) is not None:
            self._clear_pending_enter()
            self._handle_submit(modifiers)

    def _clear_pending_enter(self) -> None:
        self._pending_enter = None

    def _handle_submit(self, modifiers: Qt.KeyboardModifier) -> None:
        if modifiers & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.AltModifier):
            self.ask_question()
        elif self.search_controller.is_pending:
            self._pending_enter = modifiers
        else:
            control_pressed = bool(modifiers & Qt.KeyboardModifier.ControlModifier)
            self.open_current_hit(
                reveal=control_pressed or self.search_controller.result.reading.action == "reveal"
            )
