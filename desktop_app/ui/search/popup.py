"""The always-on-top quick search popup."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QCursor, QGuiApplication

from desktop_app.results import SearchResult
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import localize_message, tr
from desktop_app.ui.search import empty_state
from desktop_app.ui.search.base import SearchView
from desktop_app.ui.search.controller import SearchInput
from desktop_app.ui.session import WindowSession

WIDTH, MAX_VISIBLE_ROWS = 680, 5


class QuickSearchPopup(SearchView):
    def __init__(self, session: WindowSession) -> None:
        super().__init__(session, "popup", count=12, snippet_lines=1)
        flags = Qt.WindowType.Dialog | Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint
        w.set_variant(self, "floating").setWindowFlags(flags)
        self.setWindowTitle(tr("Quick search"))
        self._status_label = w.ElidedLabel(variant="small")
        shortcut_hint = w.create_label(
            tr("Enter opens · Ctrl+Enter shows in folder · Shift+Enter asks"), "small"
        )
        expand_button = w.create_icon_button(
            "open", tr("Continue in the main window (Ctrl+L)"), self._open_in_main_window
        )
        footer = w.create_row(
            self._status_label,
            shortcut_hint,
            expand_button,
            margins=(6, 0, 0, 0),
            stretch_item=self._status_label,
        )
        self.setLayout(w.create_column(self.query_input, self.list_view, footer, margins=(12, 12, 12, 6)))
        self.setFixedWidth(WIDTH)
        self.query_input.textChanged.connect(lambda text: self.search_controller.set_query(SearchInput(text)))
        self.query_input.escape_pressed.connect(self.hide)
        self.search_controller.failed.connect(
            lambda error: self.show_result(SearchResult(notices=[error]), True)
        )
        self.opened.connect(self.hide)
        session.notification_posted.connect(self._set_status_text)
        w.add_shortcut(self, "Ctrl+L", self._open_in_main_window)
        w.add_shortcut(self, "Esc", self.hide)
        self.show_result(SearchResult(), True)

    def show_at_cursor_screen(self) -> None:
        screen = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
        self.move(QPoint(screen.center().x() - WIDTH // 2, screen.top() + screen.height() // 6))
        self.show()
        self.raise_()
        self.activateWindow()
        self.query_input.focus_and_select_all()

    def show_result(self, result: SearchResult, is_new_query: bool) -> None:
        if not result.hits and not self.search_controller.is_final and not self.list_view.hits:
            return
        super().show_result(result, is_new_query)
        status_parts = [f"{chip.typed} → {chip.read_as}" for chip in result.reading.chips]
        status_parts += map(localize_message, result.notices)
        if not result.hits and self.search_controller.is_final:
            status_parts.append(
                empty_state.get_empty_state(self.session, not self.search_controller.query.is_empty, False)[1]
            )
        self._set_status_text(" · ".join(filter(None, [self.session.collection, *status_parts])))
        self.list_view.setVisible(bool(result.hits))
        self.list_view.setFixedHeight(
            min(len(result.hits), MAX_VISIBLE_ROWS) * max(self.list_view.sizeHintForRow(0), 0)
        )
        self.setFixedHeight(self.sizeHint().height())

    def ask_question(self) -> None:
        self.hide()
        super().ask_question()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and not self.isActiveWindow():
            self.hide()
        super().changeEvent(event)

    def _set_status_text(self, text: str) -> None:
        self._status_label.setText(text)
        self._status_label.setToolTip(w.escape_tooltip(text))

    def _open_in_main_window(self) -> None:
        self.hide()
        self.session.search_requested.emit(self.query_input.text())
