"""Text inputs and controls that are bound to settings."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QStyledItemDelegate

from desktop_app.ui import theme
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import set_accessible_name, set_variant

_KEY_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -5, Qt.Key.Key_PageDown: 5}


class QueryLineEdit(QLineEdit):
    """A line edit that leaves Enter, Esc and the arrow keys to the input method during composition."""

    submitted = Signal(object)  # the keyboard modifiers
    step_requested = Signal(int)
    escape_pressed = Signal()

    def __init__(self, name: str, placeholder: str, variant: str = "query") -> None:
        super().__init__()
        set_accessible_name(set_variant(self, variant), name).setPlaceholderText(placeholder)
        self._composing = False
        if variant == "query":
            self._search_action = self.addAction(
                theme.get_icon("search"), QLineEdit.ActionPosition.LeadingPosition
            )

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._composing:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape, *_KEY_STEPS):
            super().keyPressEvent(event)
        elif self._composing:
            return
        elif key in _KEY_STEPS:
            self.step_requested.emit(_KEY_STEPS[key])
        elif key == Qt.Key.Key_Escape:
            self.escape_pressed.emit()
        else:
            self.submitted.emit(event.modifiers())

    def focus_and_select_all(self) -> None:
        self.setFocus()
        self.selectAll()


class ValueComboBox(QComboBox):
    """A combo box of arbitrary values. `on_selected` is called only for a selection by the user."""

    def __init__(self, name: str, options: dict[Any, str], on_selected: Callable[[Any], object]) -> None:
        super().__init__()
        set_accessible_name(self, name).setItemDelegate(QStyledItemDelegate(self))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._values: list[Any] = []
        self.set_options(options)
        self.activated.connect(lambda index: on_selected(self._values[index]))

    def set_options(self, options: dict[Any, str]) -> None:
        if list(options) != self._values:
            self._values = list(options)
            self.clear()
            self.addItems(list(options.values()))

    def select_value(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def wheelEvent(self, event: QEvent) -> None:
        event.ignore()  # scrolling a page must not change a setting


class ListSettingEditor(QPlainTextEdit):
    """Edits a list setting, one item per line. It saves when it loses focus or is hidden."""

    def __init__(self, session: WindowSession, setting: str, name: str, placeholder: str) -> None:
        super().__init__()
        self._session, self._setting = session, setting
        set_accessible_name(self, name).setPlaceholderText(placeholder)
        self.setTabChangesFocus(True)
        self.setFixedHeight(96)
        session.settings_changed.connect(self._load_setting)
        self._load_setting()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.save_setting()

    def hideEvent(self, event: QHideEvent) -> None:
        self.save_setting()

    def save_setting(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            lines = (line.strip() for line in self.toPlainText().splitlines())
            self._session.update_settings(**{self._setting: tuple(dict.fromkeys(filter(None, lines)))})

    def _load_setting(self) -> None:
        text = "\n".join(getattr(self._session.settings, self._setting))
        if not self.document().isModified() and text != self.toPlainText():
            self.setPlainText(text)


class SettingCheckBox(QCheckBox):
    """Edits a boolean setting."""

    def __init__(self, session: WindowSession, setting: str) -> None:
        super().__init__()
        self._session, self._setting = session, setting
        self.clicked.connect(lambda checked: session.update_settings(**{setting: checked}))
        session.settings_changed.connect(self._load_setting)
        self._load_setting()

    def _load_setting(self) -> None:
        self.setChecked(getattr(self._session.settings, self._setting))


class SettingComboBox(ValueComboBox):
    """Edits a setting whose values are the keys of `options`."""

    def __init__(self, session: WindowSession, setting: str, options: dict[str, str]) -> None:
        super().__init__("", options, lambda value: session.update_settings(**{setting: value}))
        self._session, self._setting = session, setting
        self.setFixedWidth(220)
        session.settings_changed.connect(self._load_setting)
        self._load_setting()

    def _load_setting(self) -> None:
        self.select_value(getattr(self._session.settings, self._setting))
