"""Displays a rendered PDF page or an image, with highlight rectangles."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from desktop_app.ui import theme
from desktop_app.ui.i18n import tr
from desktop_app.ui.widgets import ALIGN_CENTER, set_accessible_name, set_variant

if TYPE_CHECKING:
    from desktop_app.readers.pages.protocol import PageImage, Rectangle

MARGIN = 16
PAGE_TURN_WHEEL_DELTA = 360  # overscroll that turns the page, in eighths of a degree
MAX_ZOOM = 3
MIN_LINE_HEIGHT = 12  # in pixels; the height of a legible line of text


class _PageCanvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.marks: list[tuple[Rectangle, str]] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.width(), self.height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(self.rect()), self.image)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
            for (left, top, right, bottom), color in self.marks:
                area = QRectF(left * width, top * height, (right - left) * width, (bottom - top) * height)
                painter.fillRect(area.adjusted(-1, -1, 1, 1), QColor(color))


class PageImageView(QScrollArea):
    page_turn_requested = Signal(int)
    resized = Signal()  # the page must be rendered again at the new width

    def __init__(self) -> None:
        super().__init__()
        set_accessible_name(set_variant(self, "page_view"), tr("Page")).setAlignment(ALIGN_CENTER)
        self._canvas = _PageCanvas()
        self.setWidget(self._canvas)
        self._canvas.resize(0, 0)
        self.zoom = self._user_zoom = 1.0
        self._lines_extent = 0.0, 1.0  # left and right of the lines last zoomed to, in page widths
        self._overshoot = 0
        self.focus_rectangles: list[Rectangle] = []

    def get_render_width(self, available_width: int) -> int:
        return min(round(max(available_width - 2 * MARGIN, 200) * self.zoom * self.devicePixelRatioF()), 3000)

    def show_page(self, page: PageImage, focused: bool) -> None:
        """Display `page`. If `focused` is true, its last mark is the focused match."""
        image = QImage(page.pixels, page.width, page.height, 3 * page.width, QImage.Format.Format_RGB888)
        self._canvas.image = image.convertToFormat(QImage.Format.Format_RGB32)
        self.focus_rectangles = page.marks[-1] if focused else []
        other_marks = page.marks[:-1] if focused else page.marks
        # Pages are white in both themes, so the highlight colors are fixed.
        areas = {area for mark in other_marks for area in mark} - set(self.focus_rectangles)
        self._canvas.marks = [(area, "#fdeeb0") for area in areas]
        self._canvas.marks += [(area, "#fbd675") for area in self.focus_rectangles]
        self._fit_to_width()
        self._canvas.update()

    def scroll_to(self, fraction: float) -> None:
        self.verticalScrollBar().setValue(round(fraction * self._canvas.height() - self.height() / 3))

    def clear_content(self) -> None:
        self._canvas.image, self.focus_rectangles = QImage(), []
        self._canvas.resize(0, 0)

    def change_zoom(self, steps: int) -> None:
        self._user_zoom = min(max(self.zoom * 1.25**steps, 0.5), MAX_ZOOM)
        self._set_zoom(self._user_zoom)

    def zoom_to_lines(self, lines: Sequence[Rectangle]) -> None:
        """Zoom in until `lines` are legible. With no lines, return to the user's zoom."""
        zoom = self._user_zoom
        left, right = min((line[0] for line in lines), default=0), max((line[2] for line in lines), default=1)
        self._lines_extent = left, right
        if line_height := max((bottom - top for _, top, _, bottom in lines), default=0):
            legible_zoom = MIN_LINE_HEIGHT / (line_height * self._canvas.height() / self.zoom)
            fitting_zoom = 0.98 / max(right - left, 0.01)
            # Lines that fill the view's width are preferred to lines that need scrolling, if nearly legible.
            is_fitting_legible = fitting_zoom >= 0.75 * legible_zoom
            zoom = max(zoom, min(legible_zoom, fitting_zoom if is_fitting_legible else MAX_ZOOM, MAX_ZOOM))
        self._set_zoom(zoom)

    def scroll_to_rectangles(self, rectangles: Sequence[Rectangle]) -> None:
        """Show the first of `rectangles`. The zoomed lines are centered if they fit."""
        left, top, right, _ = rectangles[0]
        width, view_width = self._canvas.width(), self.viewport().width()
        lines_left, lines_right = (edge * width for edge in self._lines_extent)
        position = min(lines_left - 8, (lines_left + lines_right - view_width) / 2)
        position = max(position, right * width + 8 - view_width)
        self.horizontalScrollBar().setValue(round(min(position, left * width - 8)))
        self.scroll_to(top)

    def _set_zoom(self, zoom: float) -> None:
        if abs(zoom - self.zoom) > 0.02:
            self.zoom = zoom
            self._fit_to_width()
            self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._canvas.image.isNull():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.get_color("muted"))
                painter.drawText(self.viewport().rect(), ALIGN_CENTER, tr("Loading the page…"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fit_to_width():
            self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        wheel_delta, bar = event.angleDelta().y(), self.verticalScrollBar()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.change_zoom(1 if wheel_delta > 0 else -1)
            return
        at_end = bar.value() == (bar.minimum() if wheel_delta > 0 else bar.maximum())
        self._overshoot = self._overshoot + wheel_delta if at_end else 0
        if abs(self._overshoot) >= PAGE_TURN_WHEEL_DELTA:
            self._overshoot = 0
            self.page_turn_requested.emit(-1 if wheel_delta > 0 else 1)
        super().wheelEvent(event)

    def _fit_to_width(self) -> bool:
        image, previous_width = self._canvas.image, self._canvas.width()
        if not image.isNull():
            width = round((self.width() - 2 * MARGIN) * self.zoom)
            self._canvas.resize(width, width * image.height() // image.width())
        return self._canvas.width() != previous_width
