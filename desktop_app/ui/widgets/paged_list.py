"""A column whose widgets are created a page at a time, so that a long list does not block the GUI thread."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from desktop_app.ui.widgets import create_button, create_column, create_row, escape_mnemonics


def list_tab_stops(parent: QWidget) -> list[QWidget]:
    """Return the widgets of `parent` that take keyboard focus, in layout order."""
    stops = [parent] if parent.focusPolicy().value & Qt.FocusPolicy.TabFocus.value else []
    items = [] if stops or not (layout := parent.layout()) else [layout]
    while items:
        item = items.pop()
        if nested := item.layout():
            items += [nested.itemAt(index) for index in reversed(range(nested.count()))]  # type: ignore[misc]
        elif widget := item.widget():
            stops += list_tab_stops(widget)
    return stops


class PagedList[T](QFrame):
    def __init__(
        self,
        items: Sequence[T],
        create_widgets: Callable[[Sequence[T]], Sequence[QWidget]],
        format_remainder: Callable[[int], str],
        page_size: int,
        is_collapsed: bool = False,
    ) -> None:
        """`format_remainder` labels the button for the items not yet shown. `is_collapsed` shows none."""
        super().__init__()
        self._items, self._create_widgets, self._format_remainder = items, create_widgets, format_remainder
        self._page_size, self._shown_count = page_size, 0
        self._column = create_column(spacing=0)
        self._more_button = create_button("", self._show_next_page, "quiet", "down")
        self.setLayout(create_column(self._column, create_row(self._more_button, None), spacing=0))
        if is_collapsed:
            self._update_button()
        else:
            self._show_next_page()

    def _show_next_page(self) -> None:
        page = self._items[self._shown_count : self._shown_count + self._page_size]
        self._shown_count += len(page)
        stops = [self._more_button.previousInFocusChain() or self]
        for widget in self._create_widgets(page):
            self._column.addWidget(widget)
            stops += list_tab_stops(widget)
        if self.isVisible():
            for first, second in pairwise(stops):
                self.setTabOrder(first, second)
        self._update_button()

    def _update_button(self) -> None:
        remainder = len(self._items) - self._shown_count
        text = self._format_remainder(remainder)
        self._more_button.setText(" " + escape_mnemonics(text))
        self._more_button.setAccessibleName(text)
        self._more_button.setVisible(remainder > 0)
