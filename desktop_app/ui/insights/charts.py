"""Bar charts of daily activity and of latency by stage."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop_app.ui import theme
from desktop_app.ui.i18n import tr
from desktop_app.ui.widgets import set_accessible_name

if TYPE_CHECKING:
    from desktop_app.learning import Day, Latency

_ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ROW_HEIGHT = 26


def format_milliseconds(duration_ms: float) -> str:
    return (
        f"{duration_ms / 1000:.1f} s"
        if duration_ms >= 1000
        else f"{duration_ms:.{int(duration_ms < 10)}f} ms"
    )


class _Chart(QWidget):
    """Base class of charts with a legend and two series, the first in the accent color."""

    def __init__(self, name: str, legend: tuple[str, str], height: int, description: str) -> None:
        super().__init__()
        self._legend = legend
        set_accessible_name(self, name).setAccessibleDescription(description)
        self.setFixedHeight(height + _ROW_HEIGHT)

    def draw_series(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.create_font(12))
            painter.setPen(theme.get_color("muted"))
            left = 0
            for name, color in zip(self._legend, ("accent", "current_mark"), strict=True):
                painter.fillRect(left, 4, 10, 10, theme.get_color(color))
                painter.drawText(QRectF(left + 16, 0, 300, 18), _ALIGN_LEFT, name)
                left += 34 + painter.fontMetrics().horizontalAdvance(name)
            self.draw_series(painter, QRectF(self.rect()).adjusted(0, _ROW_HEIGHT, 0, 0))


class ActivityChart(_Chart):
    def __init__(self, days: Sequence[Day]) -> None:
        description = "; ".join(f"{day.day}: {day.searches}, {day.answers}" for day in days if any(day[1:]))
        super().__init__(tr("Activity"), (tr("Searches"), tr("Questions")), 130, description)
        self._days = days

    def draw_series(self, painter: QPainter, area: QRectF) -> None:
        plot = area.adjusted(34, 8, 0, -22)
        axis_maximum = max(2, *(day.searches + day.answers for day in self._days))
        axis_maximum += axis_maximum % 2
        for fraction in (0, 0.5, 1):
            y = plot.bottom() - fraction * plot.height()
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), theme.get_color("line"))
            painter.drawText(QRectF(0, y - 9, 28, 18), _ALIGN_RIGHT, str(round(axis_maximum * fraction)))
        slot_width, scale = plot.width() / len(self._days), plot.height() / axis_maximum
        for index, day in enumerate(self._days):
            left, bottom = plot.left() + (index + 0.18) * slot_width, plot.bottom()
            for count, color in ((day.searches, "accent"), (day.answers, "current_mark")):
                bottom -= count * scale
                painter.fillRect(
                    QRectF(left, bottom, slot_width * 0.64, count * scale), theme.get_color(color)
                )
        label_area = QRectF(plot.left(), plot.bottom() + 4, plot.width(), 18)
        painter.drawText(label_area, _ALIGN_LEFT, str(self._days[0].day))
        painter.drawText(label_area, _ALIGN_RIGHT, tr("Today"))


class LatencyChart(_Chart):
    def __init__(self, name: str, stages: Mapping[str, Latency]) -> None:
        self._latency_labels = {
            s: f"{format_milliseconds(t.p50)} / {format_milliseconds(t.p95)}" for s, t in stages.items()
        }
        description = "; ".join(f"{stage}: {label}" for stage, label in self._latency_labels.items())
        super().__init__(name, (tr("Median"), tr("95th percentile")), _ROW_HEIGHT * len(stages), description)
        self._stages = stages

    def draw_series(self, painter: QPainter, area: QRectF) -> None:
        plot_width = area.width() - 100 - 116
        scale = plot_width / (max(latency.p95 for latency in self._stages.values()) or 1)
        for index, (stage, latency) in enumerate(self._stages.items()):
            line = QRectF(0, area.top() + index * _ROW_HEIGHT, area.width(), _ROW_HEIGHT)
            painter.drawText(line, _ALIGN_LEFT, stage)
            painter.drawText(line, _ALIGN_RIGHT, self._latency_labels[stage])
            for duration_ms, color, thickness in (
                (latency.p95, "current_mark", 4),
                (latency.p50, "accent", 10),
            ):
                bar = QRectF(100, line.center().y() - thickness / 2, max(duration_ms * scale, 2), thickness)
                painter.fillRect(bar, theme.get_color(color))
