"""File and clipboard actions that several pages use."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from desktop_app.errors import LeafmarkError
from desktop_app.results import Citation, Document
from desktop_app.ui import formatting
from desktop_app.ui.i18n import get_language, tr
from desktop_app.ui.platform import desktop
from desktop_app.ui.rpc.stubs import remote_procedures
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import create_button, create_notice


def open_file(session: WindowSession, path: str, reveal: bool = False) -> bool:
    """Open or reveal `path`, and return whether that succeeded. Errors are shown in `session`."""
    try:
        if reveal:
            desktop.reveal_file(path)
        elif not desktop.open_file(path):
            session.show_notice(
                tr("This kind of file could run as a program, so its folder was opened instead.")
            )
    except LeafmarkError as error:
        session.show_error(error.message)
    except OSError as error:
        session.show_error(tr("The file could not be opened: {cause}", cause=error))
    else:
        return True
    return False


def copy_text(session: WindowSession, text: str) -> None:
    QGuiApplication.clipboard().setText(formatting.sanitize_text(text.replace("\r\n", "\n")))
    session.show_notice(tr("Copied"))


def copy_excerpt(session: WindowSession, document: Document, offset: int) -> None:
    """Copy the clause, row or passage at `offset` with its citation, or the path of a file without text."""

    def handle_result(citation: Citation | None) -> None:
        copy_text(session, formatting.format_cited_quote(citation) if citation else document.path)

    session.client.call_in_queue(
        "clipboard", remote_procedures.cite_offset, document, offset, get_language()
    ).add_callbacks(session, handle_result)


def create_action_notice(session: WindowSession, action: str, path: str) -> QWidget:
    """Return a notice with a button for `action` on `path`. A typed command never runs without a click."""
    button_text = tr("Open") if action == "open" else tr("Show in folder")
    action_button = create_button(
        button_text, lambda: open_file(session, path, action == "reveal"), "primary"
    )
    return create_notice(formatting.format_file_name(path), action_button, variant="offer", icon_name="open")
