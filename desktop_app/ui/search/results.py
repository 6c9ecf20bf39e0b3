"""The list of hits."""

import os
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import (
    QAbstractListModel,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    QTimer,
    QUrl,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from desktop_app.results import Hit
from desktop_app.ui import formatting, theme
from desktop_app.ui.i18n import tr, tr_plural
from desktop_app.ui.search.snippet import LINE_HEIGHT, draw_snippet
from desktop_app.ui.widgets import ALIGN_CENTER, escape_tooltip, set_accessible_name
from desktop_app.ui.widgets.painting import configure_row_list, draw_line, draw_row_background

ModelIndex = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()
_EXTENSIONS_BY_COLOR = {
    "#c2503f": "pdf ofd",
    "#3b6fc0": "doc docx wps odt rtf",
    "#2f8a57": "xls xlsx et ods csv tsv",
    "#c4702a": "ppt pptx dps odp",
    "#7d5bb5": "eml msg mbox",
    "#23868f": "png jpg jpeg gif bmp tif tiff webp",
}
_COLOR_BY_EXTENSION = {kind: color for color, kinds in _EXTENSIONS_BY_COLOR.items() for kind in kinds.split()}
_EXPANDER_WIDTH = 96
_ROW_FONTS = (10, True), (12, False), (13, False), (14, True)  # pixel size, and whether it is bold


def _load_font(pixel_size: int, bold: bool) -> None:
    QFontMetrics(theme.create_font(pixel_size, bold)).horizontalAdvance("Aa·›…文")


def get_hit_key(hit: Hit) -> tuple[str, str | None]:
    return hit.path, hit.document.member


def format_hit_details(hit: Hit) -> str:
    container = hit.path if hit.document.member else os.path.dirname(hit.path)
    copies = tr_plural(len(hit.copies), "1 more copy", "{n} more copies") if hit.copies else ""
    return formatting.join_with_dots(
        formatting.format_hit_location(hit),
        copies,
        formatting.abbreviate_path(container),
    )


class HitModel(QAbstractListModel):
    hits: Sequence[Hit] = ()

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return len(self.hits)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        hit = self.hits[index.row()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return formatting.join_with_dots(
                formatting.format_single_line(hit.document.name), format_hit_details(hit)
            )
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return formatting.format_single_line(hit.text)
        if role == Qt.ItemDataRole.ToolTipRole:
            return escape_tooltip("\n".join([hit.path, *hit.copies[:10]]))
        return None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled

    def supportedDragActions(self) -> Qt.DropAction:
        return Qt.DropAction.CopyAction  # a move would change the user's folder

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(self.hits[index.row()].path) for index in indexes])
        return data


class HitDelegate(QStyledItemDelegate):
    def __init__(self, view: HitList, snippet_lines: int) -> None:
        super().__init__(view)
        self._view, self._snippet_lines = view, snippet_lines
        self._size = QSize(200, 60 + LINE_HEIGHT * snippet_lines)

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return self._size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        hit, align_right = self._view.hits[index.row()], Qt.AlignmentFlag.AlignRight
        painter.save()
        area = draw_row_background(painter, option)
        badge = QRectF(area.left() + 10, area.top() + 11, 36, 34)
        painter.setBrush(QColor(_COLOR_BY_EXTENSION.get(hit.document.kind, "#6c7a72")))
        painter.drawRoundedRect(badge, 7, 7)
        painter.setPen(QColor("white"))
        painter.setFont(theme.create_font(10, bold=True))
        painter.drawText(badge, ALIGN_CENTER, formatting.sanitize_text(hit.document.kind[:4].upper()) or "?")

        line = QRectF(badge.right() + 12, area.top() + 8, area.right() - badge.right() - 24, LINE_HEIGHT)
        date_width = draw_line(
            painter, line, formatting.format_date(hit.document.modified), 12, "muted", align_right
        )
        draw_line(painter, line.adjusted(0, 0, -date_width - 10, 0), hit.document.name, 14, "text")
        details = line.translated(0, 19)
        if self._view.is_expandable(hit):
            expander_width = draw_line(painter, details, tr("Passages") + " ›", 12, "accent", align_right)
            details.adjust(0, 0, -expander_width - 10, 0)
        draw_line(painter, details, format_hit_details(hit), 12, "muted")
        has_heading = bool(hit.passage.marks) and not hit.passage.headers
        if hit.text.strip():
            draw_snippet(
                painter, line.translated(0, 41), self._snippet_lines, hit.text, hit.highlights, has_heading
            )
        else:
            draw_line(painter, line.translated(0, 41), tr("Found by its name"), 13, "muted")
        painter.restore()


class HitList(QListView):
    current_changed = Signal()
    submitted = Signal(object)  # the keyboard modifiers
    expand_requested = Signal()

    def __init__(self, snippet_lines: int) -> None:
        super().__init__()
        self._model = HitModel(self)
        self._user_selected = False  # since the query last changed
        self._is_updating = False
        self.allows_expansion = False
        set_accessible_name(self, tr("Results")).setModel(self._model)
        self.setItemDelegate(HitDelegate(self, snippet_lines))
        configure_row_list(self)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setDragDropMode(QListView.DragDropMode.DragOnly)
        # Loading every font at the first result would stall typing, so each is loaded earlier on its own.
        for index, (pixel_size, bold) in enumerate(_ROW_FONTS, 1):
            QTimer.singleShot(30 * index, self, partial(_load_font, pixel_size, bold))
        self.pressed.connect(self.pin_selection)
        self.doubleClicked.connect(lambda: self.submitted.emit(Qt.KeyboardModifier.NoModifier))

    @property
    def hits(self) -> Sequence[Hit]:
        return self._model.hits

    @property
    def current_hit(self) -> Hit | None:
        index = self.currentIndex()
        return self.hits[index.row()] if index.isValid() else None

    def is_expandable(self, hit: Hit) -> bool:
        return self.allows_expansion and hit.document.passages > 1

    def show_hits(self, hits: Sequence[Hit], is_new_query: bool) -> None:
        """Display `hits`. Unless `is_new_query`, keep the selected row and a user-selected hit in it."""
        hits, row, scroll_value = list(hits), 0, 0
        if is_new_query:
            self._user_selected = False
        elif current := self.current_hit:
            row, scroll_value = self.currentIndex().row(), self.verticalScrollBar().value()
            if self._user_selected and (
                matching_hits := [hit for hit in hits if get_hit_key(hit) == get_hit_key(current)]
            ):
                hits.remove(matching_hits[0])
                hits.insert(row, matching_hits[0])
        self._is_updating = True
        if len(hits) == len(self.hits):
            self._model.hits = hits
            self._model.dataChanged.emit(self._model.index(0), self._model.index(len(hits) - 1))
        else:
            self._model.beginResetModel()
            self._model.hits = hits
            self._model.endResetModel()
        self.setCurrentIndex(self._model.index(min(row, len(hits) - 1)))
        self.verticalScrollBar().setValue(scroll_value)
        self._is_updating = False
        self.current_changed.emit()

    def move_selection(self, rows: int) -> None:
        row = min(max(self.currentIndex().row() + rows, 0), len(self.hits) - 1)
        self.setCurrentIndex(self._model.index(row))

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        super().currentChanged(current, previous)
        if not self._is_updating:
            self.pin_selection()
            self.current_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.submitted.emit(event.modifiers())
        elif event.key() == Qt.Key.Key_Right:
            self.expand_requested.emit()
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        row = QRectF(self.visualRect(self.currentIndex()))
        expander = QRectF(row.right() - _EXPANDER_WIDTH, row.top() + 24, _EXPANDER_WIDTH, 26)
        if event.button() == Qt.MouseButton.LeftButton and expander.contains(event.position()):
            self.expand_requested.emit()

    def pin_selection(self) -> None:
        """Keep the selected hit in its row when the results are refined."""
        self._user_selected = True
