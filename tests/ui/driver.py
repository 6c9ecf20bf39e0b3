"""Drives the real window and RPC server with simulated user input."""

import time

from PySide6.QtCore import QMarginsF, QSizeF, Qt, QTimer
from PySide6.QtGui import QFont, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QDialogButtonBox, QLabel, QLineEdit, QPushButton

from desktop_app.ui.app import create_controller, get_application
from desktop_app.ui.rpc.client import RpcClient

TIMEOUT_SECONDS = 60  # reached only by a failing test


class WindowDriver:
    def __init__(self, data_directory):
        self.client = RpcClient(data_directory)
        self.controller = create_controller(get_application(), self.client)
        self.session = self.controller.session
        self.notifications = []
        self.session.notification_posted.connect(lambda text, _: self.notifications.append(text))
        self.controller.handle_launch_request("window")

    @property
    def window(self):
        return self.controller.window

    def close(self):
        self.controller.shut_down()
        self.client.stop_server()
        self.window.deleteLater()
        self.controller.deleteLater()

    def open_page(self, name):
        QTest.mouseClick(self.window.sidebar.buttons[name], Qt.LeftButton)
        return self.window.pages[name]

    def call_and_wait(self, method, *args, queue_name="main", **kwargs):
        """Return the result of `method`, which runs after the pending calls in `queue_name`."""
        replies = []
        self.client.call_in_queue(queue_name, method, *args, **kwargs).add_callbacks(
            self.session, replies.append
        )
        wait_until(lambda: replies)
        return replies[0]

    def wait_until_indexed(self, file_count, timeout_seconds=TIMEOUT_SECONDS):
        def is_indexed():
            folders = self.session.status.folders
            return sum(folder.files - folder.pending for folder in folders) == file_count and all(
                folder.embedded == folder.passages for folder in folders
            )

        wait_until(is_indexed, timeout_seconds)

    def run_search(self, text):
        page = self.open_page("search")
        page.query_input.clear()
        type_into(page.query_input, text)
        return self.wait_for_final_result(page)

    def wait_for_final_result(self, view):
        wait_until(lambda: view.search_controller.is_final)
        return view

    def ask_question(self, question):
        chat = self.open_page("chat")
        type_into(chat.query_input, question)
        QTest.keyClick(chat.query_input, Qt.Key_Return)
        wait_until(lambda: not chat.active_call)
        return chat.turns[-1]


def wait_until(condition, timeout_seconds=TIMEOUT_SECONDS):
    for _ in range(timeout_seconds * 100):
        if condition():
            return
        QTest.qWait(1)
        time.sleep(0.009)  # qWait holds the GIL, which the RPC listener thread needs
    raise AssertionError(f"The condition was not met within {timeout_seconds} seconds.")


def wait_for_clipboard():
    """Return the clipboard's text once it has any, and clear it."""
    clipboard = QApplication.clipboard()
    wait_until(clipboard.text)
    text = clipboard.text()
    clipboard.clear()
    return text


def type_into(box, text):
    if text.isascii():
        QTest.keyClicks(box, text)
    else:
        box.insert(text)


def get_answer_view(turn):
    """Return the view with the sentences of an answer, whether it was quoted or computed."""
    return turn.body.text if turn.answer.kind == "computed" else turn.body.quote


def get_hit_names(view):
    return [hit.document.name for hit in view.list_view.hits]


def get_visible_text(widget):
    """Return the text of the visible labels in `widget`, one per line."""
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def click_button(widget, name):
    def find_buttons():
        return [b for b in widget.findChildren(QPushButton) if b.isVisible() and name in b.accessibleName()]

    wait_until(find_buttons)
    QTest.mouseClick(find_buttons()[0], Qt.LeftButton)


def trigger_menu_action(button, title):
    """Trigger the action in the menu of `button` whose text starts with `title`."""
    menu = button.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(title)).trigger()


def accept_next_dialog(text="", check_checkbox=False):
    """Accept the next modal dialog, and append its text to the returned list."""
    observed = []

    def accept_dialog():
        if not (dialog := QApplication.activeModalWidget()):
            QTimer.singleShot(10, accept_dialog)
            return
        observed.append(get_visible_text(dialog))
        if text:
            dialog.findChild(QLineEdit).setText(text)
        if check_checkbox:
            dialog.findChild(QCheckBox).click()
        dialog.findChild(QDialogButtonBox).accepted.emit()

    QTimer.singleShot(0, accept_dialog)
    return observed


def write_pdf(path, pages):
    writer = QPdfWriter(str(path))
    writer.setPageSize(QPageSize(QPageSize.A5))
    writer.setPageMargins(QMarginsF(15, 15, 15, 15))
    writer.setResolution(96)
    document = QTextDocument()
    document.setDefaultFont(QFont("DejaVu Sans", 10))
    document.setHtml('<p style="page-break-before: always">'.join(pages))
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
