"""Factories of layouts and containers."""

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QScrollArea,
    QTreeView,
    QVBoxLayout,
    QWidget,
)

from desktop_app.ui import theme
from desktop_app.ui.widgets.controls import (
    ALIGN_CENTER,
    IconWidget,
    create_label,
    set_accessible_name,
    set_variant,
)

# An int is spacing in pixels, and None is a stretch.
type LayoutItem = QWidget | QLayout | int | None
type Margins = int | tuple[int, int, int, int]


def _fill_layout(
    layout: QBoxLayout,
    items: tuple[LayoutItem, ...],
    spacing: int,
    margins: Margins,
    stretch_item: LayoutItem,
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item, item is stretch_item)
        else:
            layout.addWidget(item, item is stretch_item)
    return layout


def create_row(
    *items: LayoutItem, spacing: int = 8, margins: Margins = 0, stretch_item: LayoutItem = None
) -> QBoxLayout:
    return _fill_layout(QHBoxLayout(), items, spacing, margins, stretch_item)


def create_column(
    *items: LayoutItem, spacing: int = 8, margins: Margins = 0, stretch_item: LayoutItem = None
) -> QBoxLayout:
    return _fill_layout(QVBoxLayout(), items, spacing, margins, stretch_item)


def create_frame(layout: QLayout, variant: str = "") -> QFrame:
    widget = set_variant(QFrame(), variant)
    widget.setLayout(layout)
    return widget


def create_card(*items: LayoutItem, spacing: int = 10) -> QFrame:
    return create_frame(create_column(*items, spacing=spacing, margins=16), "card")


def create_separator() -> QFrame:
    return set_variant(QFrame(), "rule")


def create_notice(
    text: str, *buttons: QWidget, variant: str = "notice", icon_name: str = "warning"
) -> QFrame:
    description = create_label(text, wrap=True)
    description.setFont(theme.create_font(13))
    icon = IconWidget(icon_name, "warning" if variant == "notice" else "accent")
    return create_frame(
        create_row(icon, description, *buttons, margins=(12, 6, 8, 6), stretch_item=description), variant
    )


def create_form_row(title: str, detail: str, *controls: QWidget) -> QBoxLayout:
    """Return a form row with `title` and `detail` on the left and `controls` on the right."""
    description = create_column(create_label(title, wrap=True), spacing=2)
    if detail:
        description.addWidget(create_label(detail, "small", wrap=True))
    for control in controls:
        control.setAccessibleName(control.accessibleName() or title)
    return create_row(description, 16, *controls, stretch_item=description)


def create_progress_bar(name: str) -> QProgressBar:
    bar = set_accessible_name(QProgressBar(), name)
    bar.setTextVisible(False)
    bar.setRange(0, 1000)
    return bar


def set_progress(bar: QProgressBar, done: int, total: int) -> None:
    bar.setValue(min(done * 1000 // total, 1000) if total else 0)


def create_scroll_area(content: QLayout, width: int = 860) -> QScrollArea:
    """Return a scroll area that centers `content` in a column of at most `width` pixels."""
    inner = create_frame(content)
    inner.setMaximumWidth(width)
    centered = create_row(None, inner, None, spacing=0, margins=(24, 0, 24, 0))
    centered.setStretch(1, 1000)
    area, body = QScrollArea(), create_frame(centered)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(body)
    body.setAutoFillBackground(False)
    return area


class DynamicPanel(QFrame):
    """A container whose child widgets are replaced together. It is hidden while it is empty."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self._layout = create_column(spacing=6) if layout is None else layout
        self.setLayout(self._layout)
        self.hide()

    def set_widgets(self, *widgets: QWidget) -> None:
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            self._layout.removeWidget(child)
            child.hide()
            child.deleteLater()
        for widget in widgets:
            self._layout.addWidget(widget)
        self.setVisible(bool(widgets))


def create_empty_state(icon_name: str, title: str, detail: str, *extras: QWidget) -> QFrame:
    """Return a centered placeholder with an icon, `title`, `detail` and the `extras` widgets."""
    heading, description = create_label(title, "heading", wrap=True), create_label(detail, "muted", wrap=True)
    heading.setAlignment(ALIGN_CENTER)
    description.setAlignment(ALIGN_CENTER)
    icon = create_row(None, IconWidget(icon_name, "accent", 40), None)
    extra_rows = [create_row(None, extra, None) for extra in extras]
    return create_frame(
        create_column(None, icon, 4, heading, description, 8, *extra_rows, None, margins=(32, 16, 32, 40))
    )


def create_logo(size: int) -> QLabel:
    widget = QLabel()
    widget.setPixmap(QGuiApplication.windowIcon().pixmap(size, size))
    return widget


def create_page_layout(title: str, *items: LayoutItem, tools: tuple[LayoutItem, ...] = ()) -> QBoxLayout:
    """Return a scrolling layout of `items`, under a header with `title` and right-aligned `tools`."""
    header = create_row(create_label(title, "title"), None, *tools)
    return create_column(
        create_scroll_area(create_column(header, *items, None, spacing=14, margins=(0, 20, 0, 24)), 920)
    )


def create_table(name: str, model: QAbstractItemModel) -> QTreeView:
    view = set_accessible_name(QTreeView(), name)
    view.setModel(model)
    view.setRootIsDecorated(False)
    view.setUniformRowHeights(True)
    view.setColumnWidth(0, 280)
    return view
