"""The empty states of the search page."""

from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout, QWidget

from desktop_app.ui.i18n import tr, tr_plural
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import (
    ActionCallback,
    create_button,
    create_empty_state,
    create_frame,
    create_label,
)

EmptyState = tuple[str, str, str, str]  # icon name, title, detail, action key


def get_empty_state(session: WindowSession, has_query: bool, filtered: bool) -> EmptyState:
    folders = [folder for folder in session.status.folders if session.collection in (None, folder.collection)]
    if not folders:
        return "folder", tr("No folders yet"), tr("Add a folder, and its files can be found here."), "library"
    if not has_query:
        searchable_count = sum(folder.files - folder.pending for folder in folders)
        title = (
            tr_plural(searchable_count, "Search 1 file", "Search {n} files")
            if searchable_count
            else tr("Looking for files")
        )
        return "search", title, tr("Type words, a name or a whole question, in English or Chinese."), "tips"
    if filtered:
        return (
            "search",
            tr("Nothing matches with these filters"),
            tr("There may be more without them."),
            "clear",
        )
    coverage_notes = []
    if pending := sum(folder.pending + folder.awaiting_ocr for folder in folders):
        coverage_notes.append(
            tr_plural(pending, "1 file has not been read yet.", "{n} files have not been read yet.")
        )
    if any(folder.embedded < folder.passages for folder in folders):
        coverage_notes.append(tr("Search by meaning is not complete yet, so try the document's own words."))
    if unread := sum(folder.unread for folder in folders):
        coverage_notes.append(
            tr_plural(unread, "1 file is known by name only.", "{n} files are known by name only.")
        )
    detail = "\n".join([tr("Try fewer or different words."), *coverage_notes])
    title = tr("No matches yet") if pending else tr("No matches")
    return "search", title, detail, "library" if coverage_notes else ""


def create_state_widget(state: EmptyState, session: WindowSession, clear_filters: ActionCallback) -> QWidget:
    action_factories: dict[str, Callable[[], QWidget]] = {
        "library": lambda: create_button(
            tr("Open the Library"), lambda: session.page_requested.emit("library")
        ),
        "clear": lambda: create_button(tr("Clear filters"), clear_filters),
        "tips": _create_syntax_tips,
    }
    icon_name, title, detail, action = state
    return create_empty_state(icon_name, title, detail, *([action_factories[action]()] if action else []))


def _create_syntax_tips() -> QWidget:
    tips = {
        tr('"notice period"'): tr("This exact phrase"),
        tr("budget -draft"): tr("Leave a word out"),
        tr("name:lease type:pdf"): tr("By file name and type"),
        tr("invoices from last month"): tr("Dates become a filter"),
    }
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(8)
    for row_index, (example, meaning) in enumerate(tips.items()):
        grid.addWidget(create_label(example, "code"), row_index, 0)
        grid.addWidget(create_label(meaning, "muted"), row_index, 1)
    return create_frame(grid)
