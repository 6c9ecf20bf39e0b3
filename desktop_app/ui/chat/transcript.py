"""Keeps the reader's position in the transcript while answers grow and the pane is resized."""

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtWidgets import QScrollArea, QWidget


class ScrollAnchor(QObject):
    """Pins a point of one turn to the top of the viewport, as far as the scroll range allows."""

    def __init__(self, area: QScrollArea) -> None:
        super().__init__(area)
        self._area = area
        self._turns: list[QWidget] = []
        self._turn: QWidget | None = None
        self._fraction = 0.0  # of the turn's height
        self._is_restoring = False
        area.verticalScrollBar().rangeChanged.connect(self._restore_position)
        area.verticalScrollBar().valueChanged.connect(self._record_position)

    def add_turn(self, turn: QWidget) -> None:
        """Track `turn`, and show it from its start."""
        self._turns.append(turn)
        self._turn, self._fraction = turn, 0.0
        turn.installEventFilter(self)

    def clear_turns(self) -> None:
        self._turns, self._turn = [], None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._turn and event.type() == QEvent.Type.Move:
            self._restore_position()
        return False

    def _get_top(self, turn: QWidget) -> int:
        content = self._area.widget()
        assert content
        return turn.mapTo(content, QPoint()).y()

    def _record_position(self, position: int) -> None:
        if self._is_restoring:
            return
        self._turn = next(
            (turn for turn in self._turns if self._get_top(turn) + turn.height() > position), None
        )
        if self._turn:
            self._fraction = (position - self._get_top(self._turn)) / max(self._turn.height(), 1)

    def _restore_position(self) -> None:
        if turn := self._turn:
            self._is_restoring = True
            self._area.verticalScrollBar().setValue(
                round(self._get_top(turn) + self._fraction * turn.height())
            )
            self._is_restoring = False
