"""Helpers for lists and charts that paint their own rows."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyleOptionViewItem

from desktop_app.ui import formatting, theme


def configure_row_list(view: QListView) -> None:
    """Configure `view` for tall rows of one size that fill its width."""
    view.setUniformItemSizes(True)
    view.setMouseTracking(True)
    view.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.verticalScrollBar().setSingleStep(24)


def draw_row_background(painter: QPainter, option: QStyleOptionViewItem) -> QRectF:
    """Draw the selection or hover background of a row, and return its area."""
    area = QRectF(option.rect).adjusted(0, 1, -2, -1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    selected = option.state & QStyle.StateFlag.State_Selected
    if selected or option.state & QStyle.StateFlag.State_MouseOver:
        painter.setBrush(theme.get_color("soft" if selected else "hover"))
        painter.drawRoundedRect(area, 9, 9)
    return area


def draw_line(
    painter: QPainter,
    line: QRectF,
    text: str,
    pixel_size: int,
    color: str,
    alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> int:
    """Draw `text` elided to `line`, and return its width."""
    painter.setFont(font := theme.create_font(pixel_size, bold=color == "text"))
    painter.setPen(theme.get_color(color))
    metrics = QFontMetrics(font)
    text = metrics.elidedText(
        formatting.format_single_line(text), Qt.TextElideMode.ElideMiddle, int(line.width())
    )
    painter.drawText(line, alignment | Qt.AlignmentFlag.AlignVCenter, text)
    return metrics.horizontalAdvance(text)
