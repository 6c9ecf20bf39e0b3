"""The list of a document's sections."""

from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListView

from desktop_app.text.structure import Section
from desktop_app.ui.formatting import format_single_line
from desktop_app.ui.i18n import tr
from desktop_app.ui.widgets import set_accessible_name, set_variant

_INDENT = "\u2003"


class OutlineList(QListView):
    section_selected = Signal(object)  # a Section

    def __init__(self) -> None:
        super().__init__()
        self._model = QStringListModel(self)
        self._sections: list[Section] = []
        set_accessible_name(set_variant(self, "outline"), tr("Outline")).setModel(self._model)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._select_section)

    def show_sections(self, sections: Sequence[Section], offset: int) -> None:
        """List `sections` without their list items, and select the one at `offset`."""
        depths: list[int] = []
        self._sections, lines = [], []
        for section in sections:
            depths.append(0 if section.parent is None else depths[section.parent] + 1)
            if section.kind != "item":
                self._sections.append(section)
                lines.append(_INDENT * depths[-1] + format_single_line(f"{section.label} {section.title}"))
        self._model.setStringList(lines)
        row = bisect_right(self._sections, offset, key=lambda section: section.start) - 1
        self.setCurrentIndex(self._model.index(max(row, 0)))
        self.scrollTo(self.currentIndex(), QListView.ScrollHint.PositionAtCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._select_section(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _select_section(self, index: QModelIndex) -> None:
        if index.isValid():
            self.section_selected.emit(self._sections[index.row()])
