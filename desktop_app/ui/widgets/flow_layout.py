"""A layout that wraps its items onto further rows, like words in a paragraph."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem

_SPACING = 6


class FlowLayout(QLayout):
    def __init__(self) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((area.bottom() + 1 for area in self._compute_geometries(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(0, max((item.sizeHint().height() for item in self._items), default=0))

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, area in zip(self._items, self._compute_geometries(rect.width()), strict=True):
            item.setGeometry(area.translated(rect.topLeft()))

    def _compute_geometries(self, width: int) -> list[QRect]:
        geometries, left, top, row_height = [], 0, 0, self.sizeHint().height()
        for item in self._items:
            item_width = min(item.sizeHint().width(), width)
            if left + item_width > width:
                left, top = 0, top + row_height + _SPACING
            geometries.append(QRect(left, top, item_width, row_height))
            left += item_width + _SPACING
        return geometries
