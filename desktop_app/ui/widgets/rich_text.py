"""A read-only rich text view. It is filled through a QTextCursor, so no markup is parsed."""

import itertools
from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextLength,
    QTextTable,
    QTextTableCellFormat,
    QTextTableFormat,
)
from PySide6.QtWidgets import QTextBrowser

from desktop_app.ui import theme


def create_char_format(
    color: str = "text", pixel_size: int = 14, bold: bool = False, background: str = ""
) -> QTextCharFormat:
    text_format = QTextCharFormat()
    text_format.setFont(theme.create_font(pixel_size, bold))
    text_format.setForeground(theme.get_color(color))
    if background:
        text_format.setBackground(theme.get_color(background))
    return text_format


def create_block_format(line_height: int, top_margin: int = 0) -> QTextBlockFormat:
    """Return a block format with a fixed `line_height` in pixels, for Latin and Han text alike."""
    text_format = QTextBlockFormat()
    text_format.setLineHeight(line_height, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
    text_format.setTopMargin(top_margin)
    return text_format


def estimate_column_widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """Return the approximate width in pixels of each column of `rows`."""
    return [
        min(max(len(cell.encode(errors="replace")) + len(cell) for cell in column) * 4 + 20, 340)
        for column in itertools.zip_longest(*rows, fillvalue="")
    ]


def insert_grid(cursor: QTextCursor, rows: Sequence[Sequence[str]], available_width: int) -> QTextTable:
    """Insert an empty table with the shape of `rows`, and a rule under each row."""
    table_format = QTextTableFormat()
    table_format.setBorderCollapse(True)
    table_format.setBorder(0)
    table_format.setCellPadding(5)
    table_format.setTopMargin(8)
    column_widths = estimate_column_widths(rows)
    if sum(column_widths) > available_width * 1.3:  # scroll horizontally instead
        table_format.setColumnWidthConstraints(
            [QTextLength(QTextLength.Type.FixedLength, width) for width in column_widths]
        )
    cell_format = QTextTableCellFormat()
    cell_format.setBottomBorder(1)
    cell_format.setBottomBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
    cell_format.setBottomBorderBrush(theme.get_color("line"))
    table = cursor.insertTable(len(rows), len(column_widths), table_format)
    for row, column in itertools.product(range(table.rows()), range(table.columns())):
        table.cellAt(row, column).setFormat(cell_format)
    return table


class RichTextView(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setUndoRedoEnabled(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._rendered_text_color = theme.colors["text"]

    def render_document(self) -> None:
        raise NotImplementedError

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        return QImage(1, 1, QImage.Format.Format_Mono)  # None would make Qt load the resource

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._rendered_text_color != theme.colors["text"]:
            self._rendered_text_color = theme.colors["text"]
            self.render_document()
