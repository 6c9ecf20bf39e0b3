"""The main window: a sidebar, and pages that are built when first shown."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QStackedWidget, QWidget

from desktop_app.ui import widgets as w
from desktop_app.ui.chat.page import ChatPage
from desktop_app.ui.folders.page import LibraryPage
from desktop_app.ui.formatting import sanitize_text
from desktop_app.ui.i18n import tr
from desktop_app.ui.insights.page import InsightsPage
from desktop_app.ui.search.page import SearchPage
from desktop_app.ui.session import WindowSession
from desktop_app.ui.settings.page import SettingsPage
from desktop_app.ui.sidebar import Sidebar
from desktop_app.ui.welcome.page import WelcomePage

PAGES: dict[str, Callable[[WindowSession], QWidget]] = {
    "search": SearchPage,
    "chat": ChatPage,
    "library": LibraryPage,
    "insights": InsightsPage,
    "settings": SettingsPage,
    "welcome": WelcomePage,
}


class Toast(QFrame):
    """A transient notification at the bottom of the window. Errors are displayed for longer."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.message_label, self._status_icon = w.create_label(wrap=True), w.IconWidget("check")
        close_button = w.create_icon_button("close", tr("Close"), self.hide)
        w.set_variant(self, "toast").setLayout(
            w.create_row(
                self._status_icon,
                self.message_label,
                close_button,
                margins=(14, 8, 8, 8),
                stretch_item=self.message_label,
            )
        )
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def show_notification(self, text: str, error: bool) -> None:
        self.message_label.setText(sanitize_text(text))
        self._status_icon.set_icon_name(*(("warning", "danger") if error else ("check", "accent")))
        width = min(self.message_label.fontMetrics().horizontalAdvance(text) + 100, 620)
        self.resize(width, self.heightForWidth(width))
        self.update_position()
        self.show()
        self.raise_()
        self._timer.start(15_000 if error else 2000 + 40 * len(text))

    def update_position(self) -> None:
        window_rect = self.window().rect()
        self.move(window_rect.center().x() - self.width() // 2, window_rect.bottom() - self.height() - 84)


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.session = session
        self.pages: dict[str, Any] = {}
        self.current_page = ""
        self.sidebar, self._stack = Sidebar(session), QStackedWidget()
        self.setCentralWidget(w.create_frame(w.create_row(self.sidebar, self._stack, spacing=0)))
        self.toast = Toast(self)
        self.setWindowTitle("Leafmark")
        self.setMinimumSize(960, 600)
        self.resize(1280, 720)
        self.setAcceptDrops(True)
        session.notification_posted.connect(self.toast.show_notification)
        session.page_requested.connect(self.show_page)
        session.search_requested.connect(self._show_search)
        session.answer_requested.connect(self._start_conversation)
        session.status_changed.connect(self._leave_welcome)
        for page_number, name in enumerate(self.sidebar.buttons, 1):
            w.add_shortcut(self, f"Ctrl+{page_number}", partial(self.show_page, name))
        for keys in ("Ctrl+L", "Ctrl+F"):
            w.add_shortcut(self, keys, self._show_search)
        w.add_shortcut(self, "Ctrl+,", partial(self.show_page, "settings"))
        w.add_shortcut(self, "Ctrl+W", self.close)
        self.show_page("search")

    def show_page(self, name: str) -> None:
        if name == "search" and not self.session.status.folders:
            name = "welcome"
        if name not in self.pages:
            self.pages[name] = PAGES[name](self.session)
            self._stack.addWidget(self.pages[name])
        self.current_page = name
        self.sidebar.setVisible(name != "welcome")
        if name in self.sidebar.buttons:
            self.sidebar.buttons[name].setChecked(True)
        self._stack.setCurrentWidget(self.pages[name])
        self.pages[name].setFocus()

    def showEvent(self, event: QEvent) -> None:
        self.session.client.set_window_visible(True)

    def hideEvent(self, event: QEvent) -> None:
        self.session.client.set_window_visible(False)

    def resizeEvent(self, event: QEvent) -> None:
        self.toast.update_position()

    def closeEvent(self, event: QEvent) -> None:
        self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and _get_dropped_directories(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the source
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.add_folders(_get_dropped_directories(event.mimeData()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if self.current_page != "welcome":
            self.show_page("library")

    def _leave_welcome(self) -> None:
        if self.current_page == "welcome" and self.session.status.folders:
            self.show_page("search")

    def _show_search(self, text: str | None = None) -> None:
        self.show_page("search")
        if self.current_page == "search":
            if text is not None:
                self.pages["search"].query_input.setText(text)
            self.pages["search"].query_input.focus_and_select_all()

    def _start_conversation(self, question: str, within: tuple[str, ...]) -> None:
        self.show_page("chat")
        self.pages["chat"].start_scoped_conversation(question, tuple(within))


def _get_dropped_directories(data: QMimeData) -> list[str]:
    paths = (os.path.normpath(url.toLocalFile()) for url in data.urls() if url.isLocalFile())
    return [path for path in paths if os.path.isdir(path)]
