"""Factories of labels, buttons and menus. Their text is never interpreted as markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from desktop_app.ui import theme
from desktop_app.ui.formatting import sanitize_text

type ActionCallback = Callable[[], object]
ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter


def set_variant[W: QWidget](widget: W, variant: str) -> W:
    widget.setProperty("variant", variant)
    return widget


def set_accessible_name[W: QWidget](widget: W, name: str) -> W:
    widget.setAccessibleName(name)
    return widget


def escape_tooltip(text: str) -> str:
    """Return `text` as escaped HTML, because Qt auto-detects HTML in tooltips."""
    return f'<p style="white-space: pre-wrap">{html.escape(sanitize_text(text))}</p>' if text else ""


def escape_mnemonics(text: str) -> str:
    """Return `text` with "&" doubled, so that a button or menu does not treat it as a mnemonic."""
    return sanitize_text(text).replace("&", "&&")


def create_label(text: str = "", variant: str = "", wrap: bool = False) -> QLabel:
    widget = set_variant(QLabel(sanitize_text(text)), variant)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    if wrap:
        widget.setWordWrap(True)
        widget.setMinimumWidth(40)  # prevents a long path from widening the window
    return widget


class ElidedLabel(QLabel):
    """A single-line label that elides the middle of text that does not fit."""

    def __init__(self, text: str = "", variant: str = "") -> None:
        super().__init__(sanitize_text(text))
        set_variant(self, variant).setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class IconWidget(QWidget):
    def __init__(self, icon_name: str, color_name: str = "muted", size: int = 18) -> None:
        super().__init__()
        self.icon_name, self.color_name = icon_name, color_name
        self.setFixedSize(size, size)

    def set_icon_name(self, icon_name: str, color_name: str = "muted") -> None:
        self.icon_name, self.color_name = icon_name, color_name
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.draw_icon(painter, QRectF(self.rect()), self.icon_name, self.color_name)


def create_button(
    text: str, action: ActionCallback | None = None, variant: str = "", icon_name: str = ""
) -> QPushButton:
    widget = set_accessible_name(
        set_variant(QPushButton(escape_mnemonics((" " if icon_name and text else "") + text)), variant),
        sanitize_text(text),
    )
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click does not take the keyboard focus
    widget.setAutoDefault(True)  # Enter activates the focused button
    if icon_name:
        widget.setIconSize(QSize(18, 18))
        theme.set_icon(widget, icon_name, {"primary": "on_accent", "chip": "accent"}.get(variant, "muted"))
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def create_icon_button(
    icon_name: str, name: str, action: ActionCallback | None = None, variant: str = "icon"
) -> QPushButton:
    widget = set_accessible_name(create_button("", action, variant, icon_name), name)
    widget.setToolTip(escape_tooltip(name))
    return widget


def create_chip(text: str, hint: str, remove: ActionCallback) -> QPushButton:
    """Return a rounded button that shows `text` and calls `remove` when clicked."""
    widget = create_button("", remove, "chip")
    widget.setText(
        escape_mnemonics(widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 420)) + "   ×"
    )
    widget.setToolTip(escape_tooltip(hint))
    return set_accessible_name(widget, f"{sanitize_text(text)}. {hint}")


def add_action(menu: QMenu, text: str, action: ActionCallback, icon_name: str = "", keys: str = "") -> None:
    """Append an item to `menu`. `keys` is only displayed; the page registers the shortcut."""
    shortcut_suffix = (
        "\t" + QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText) if keys else ""
    )
    item = menu.addAction(escape_mnemonics(text) + shortcut_suffix)
    item.triggered.connect(lambda: action())
    if icon_name:
        item.setIcon(theme.get_icon(icon_name))


def attach_menu(owner: QPushButton, fill: Callable[[QMenu], object]) -> QPushButton:
    """Attach a menu to `owner`, which `fill` populates each time it opens."""
    menu = QMenu(owner)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    owner.setMenu(menu)
    if owner.property("variant") == "icon":  # icon buttons are right-aligned; open leftwards
        owner.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        menu.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    return owner


def add_shortcut(owner: QWidget, keys: str, action: ActionCallback) -> None:
    QShortcut(QKeySequence(keys), owner).activated.connect(action)
