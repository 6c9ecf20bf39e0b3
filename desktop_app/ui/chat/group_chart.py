"""A bar chart of a computed answer's groups."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop_app.results import AnswerTable
from desktop_app.ui import theme
from desktop_app.ui.i18n import localize_message, tr
from desktop_app.ui.widgets import set_accessible_name
from desktop_app.ui.widgets.painting import draw_line

_MAX_GROUPS = 24
_ROW_HEIGHT = 20
_NUMBER = re.compile(r"(-?)([^\w\s-]{0,2}|[A-Z]{3} )(-?\d[\d,]*(?:\.\d+)?) ?(\D{0,8})")


def parse_number(text: str) -> tuple[float, str] | None:
    """Return the value and unit of a cell such as "£1,250.5", or None if `text` is not one number."""
    match = _NUMBER.fullmatch(text)
    return (
        (float(match[3].replace(",", "")) * (-1 if match[1] else 1), match[2] + match[4]) if match else None
    )


def create_group_chart(table: AnswerTable) -> GroupChart | None:
    """Return a chart if each row of `table` is a label and a number, all in one unit."""
    if len(table.columns) != 2 or not 2 <= len(table.rows) <= _MAX_GROUPS:
        return None
    numbers = [number for row in table.rows if (number := parse_number(row[-1]))]
    if len(numbers) < len(table.rows) or len({unit for _, unit in numbers}) > 1:
        return None
    return GroupChart(table.rows, [value for value, _ in numbers])


class GroupChart(QWidget):
    def __init__(self, rows: Sequence[Sequence[str]], values: Sequence[float]) -> None:
        super().__init__()
        self._rows, self.values = [[localize_message(cell) for cell in row] for row in rows], values
        description = "; ".join(": ".join(row) for row in self._rows)
        set_accessible_name(self, tr("Chart of the groups")).setAccessibleDescription(description)
        self.setFixedHeight(_ROW_HEIGHT * len(rows))

    def paintEvent(self, event: QPaintEvent) -> None:
        label_width, value_width = min(self.width() // 4, 150), 96
        low, high = min(0, *self.values), max(0, *self.values)
        scale = (self.width() - label_width - value_width - 16) / ((high - low) or 1)
        with QPainter(self) as painter:
            for index, ((label, text), value) in enumerate(zip(self._rows, self.values, strict=True)):
                top = index * _ROW_HEIGHT
                label_area = QRectF(0, top, label_width, _ROW_HEIGHT)
                draw_line(painter, label_area, label, 12, "muted", Qt.AlignmentFlag.AlignRight)
                left = label_width + 8 + (min(value, 0) - low) * scale
                bar = QRectF(left, top + 4, max(abs(value) * scale, 1), _ROW_HEIGHT - 8)
                painter.fillRect(bar, theme.get_color("accent" if value >= 0 else "danger"))
                draw_line(painter, QRectF(bar.right() + 6, top, value_width, _ROW_HEIGHT), text, 12, "muted")
