"""The filter and sort menus under the search input."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QDateEdit, QMenu, QWidget

from desktop_app.ui import formatting
from desktop_app.ui.i18n import tr
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import (
    add_action,
    attach_menu,
    create_button,
    create_label,
    create_row,
    dialogs,
    escape_mnemonics,
    set_accessible_name,
)


class FilterButton(QWidget):
    """A button with a menu of filter values. `value` is "" while the filter is inactive."""

    changed = Signal()

    def __init__(self, name: str, title: str, options: Callable[[], dict[str, str]]) -> None:
        super().__init__()
        self.value = ""
        self._title, self._options = title, options
        self.custom_action: tuple[str, Callable[[], None]] | None = None
        self.menu_button = attach_menu(
            set_accessible_name(create_button(title, variant="filter"), name), self._fill_menu
        )
        self.setLayout(create_row(self.menu_button))

    def select_value(self, value: str, title: str = "") -> None:
        self.value = value
        title = (title or self._options()[value]) if value else self._title
        self.menu_button.setText(escape_mnemonics(title if len(title) <= 26 else title[:25] + "…"))
        self.menu_button.setProperty("active", bool(value))
        self.menu_button.style().polish(self.menu_button)
        self.changed.emit()

    def _fill_menu(self, menu: QMenu) -> None:
        for value, title in {"": self._title, **self._options()}.items():
            add_action(menu, title, partial(self.select_value, value), "check" if value == self.value else "")
        if self.custom_action:
            menu.addSeparator()
            add_action(menu, *self.custom_action)


def create_type_filter() -> FilterButton:
    kinds = {
        "type:pdf": tr("PDF"),
        "type:word": tr("Documents"),
        "type:sheet": tr("Spreadsheets"),
        "type:slides": tr("Slides"),
        "type:mail": tr("Mail"),
        "type:image": tr("Pictures"),
        "type:text": tr("Notes and text"),
        "type:web": tr("Web pages"),
    }
    return FilterButton(tr("Type"), tr("Any type"), lambda: kinds)


def create_date_filter() -> FilterButton:
    def get_periods() -> dict[str, str]:
        titles = {7: tr("Past week"), 31: tr("Past month"), 365: tr("Past year")}
        since = {f"after:{date.today() - timedelta(days)}": title for days, title in titles.items()}
        return {**since, f"before:{date.today() - timedelta(365)}": tr("Over a year ago")}

    def prompt_date_range() -> None:
        today = QDate.currentDate()
        first, last = (QDateEdit(day) for day in (today.addMonths(-1), today))
        for edit, name in ((first, tr("From")), (last, tr("To"))):
            set_accessible_name(edit, name).setDisplayFormat("yyyy-MM-dd")
            edit.setCalendarPopup(True)
        fields = create_row(first, create_label("–"), last, None)
        if dialogs.ask_confirmation(
            filter_button, tr("Choose dates"), tr("Both days are included."), tr("Apply"), fields
        ):
            start, end = sorted(date(d.year(), d.month(), d.day()) for d in (first.date(), last.date()))
            filter_button.select_value(f"after:{start} before:{end + timedelta(1)}", f"{start} – {end}")

    filter_button = FilterButton(tr("Date"), tr("Any time"), get_periods)
    filter_button.custom_action = (tr("Choose dates…"), prompt_date_range)
    return filter_button


def create_folder_filter(session: WindowSession) -> FilterButton:
    def get_folders() -> dict[str, str]:
        visible_folders = (
            folder for folder in session.status.folders if session.collection in (None, folder.collection)
        )
        return {folder.path: formatting.abbreviate_path(folder.path) for folder in visible_folders}

    def prompt_directory() -> None:
        if path := dialogs.select_directory(
            filter_button, tr("Search in a folder"), filter_button.value or next(iter(get_folders()), "")
        ):
            filter_button.select_value(path, formatting.format_file_name(path))

    filter_button = FilterButton(tr("Folder"), tr("All folders"), get_folders)
    filter_button.custom_action = (tr("Choose a subfolder…"), prompt_directory)
    return filter_button


def create_sort_selector() -> FilterButton:
    return FilterButton(tr("Order"), tr("Best match"), lambda: {"date": tr("Newest first")})
