"""Displays a document's indexed text with its headings and tables.

Laying out a long document would block the GUI thread, so only a range of passages is rendered.
The range moves when the viewport nears either end of it.
"""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from desktop_app.results import Span
from desktop_app.text.blocks import split_cells
from desktop_app.text.passages import Passage
from desktop_app.ui import theme
from desktop_app.ui.formatting import get_utf16_length, sanitize_text
from desktop_app.ui.i18n import tr
from desktop_app.ui.preview.excerpts import find_cell_spans, find_passage_index, select_spans
from desktop_app.ui.widgets.rich_text import (
    RichTextView,
    create_block_format,
    create_char_format,
    insert_grid,
)

SCREENS_BEFORE, SCREENS_AFTER = 1, 2.2  # viewport heights rendered around the current offset
_LINE = re.compile(r"[^\r\n\f\v]+")
_TABLE_RULE = re.compile(r"(?=.*-)(?=.*\|)[\s|:-]+")


def _is_header(values: list[str], headers: tuple[str, ...]) -> bool:
    return tuple(values[: len(headers)]) == headers


def _split_header_rows(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Yield `passages`, with a table header that ends a text passage split off as the table's first row."""
    for passage, following in itertools.zip_longest(passages, passages[1:]):
        if following and following.headers and not passage.headers:
            line_items = [line for line in _LINE.finditer(passage.text) if not _TABLE_RULE.fullmatch(line[0])]
            if line_items and _is_header(
                split_cells(line_items[-1][0], len(following.headers)), following.headers
            ):
                yield passage._replace(text=passage.text[: line_items[-1].start()])
                yield following._replace(
                    start=passage.start + line_items[-1].start(), text=line_items[-1][0], marks=()
                )
                continue
        yield passage


class DocumentTextView(RichTextView):
    boundary_reached = Signal(int)  # offset of the first or last loaded passage, once visible

    def __init__(self) -> None:
        super().__init__(tr("Document text"))
        self.document().setDocumentMargin(18)
        self.setTabStopDistance(24)
        self._passages: Sequence[Passage] = ()
        self._highlights: Sequence[Span] = ()
        self._focus: Span | None = None
        self._rendered_range = range(0)  # indexes into `_passages`
        self._runs: list[tuple[int, int, str]] = []  # document offset, cursor position, text
        self._is_updating = False
        self.verticalScrollBar().valueChanged.connect(self._handle_scroll)
        self.verticalScrollBar().sliderReleased.connect(self._handle_scroll)

    def set_passages(self, passages: Sequence[Passage], highlights: Sequence[Span]) -> None:
        self._passages, self._highlights, self._rendered_range = passages, highlights, range(0)

    def clear_content(self) -> None:
        self.set_passages((), ())
        self._runs = []
        self.clear()

    def scroll_to_span(self, focus: Span | None, offset: int) -> None:
        """Scroll `offset` into the upper third of the viewport, and highlight `focus`."""
        self._focus = focus
        index = find_passage_index(self._passages, offset)
        if not {max(index - 1, 0), min(index + 1, len(self._passages) - 1)} <= set(self._rendered_range):
            self._render_around(offset)
        self._apply_highlights()
        self._scroll_to_offset(offset, self.viewport().height() // 3)
        if self._runs:
            bar, width = self.horizontalScrollBar(), self.viewport().width()
            start = focus[0] if focus else offset
            left = bar.value() + self.cursorRect(self._select_span((start, start))).left()
            bar.setValue(left - width // 2 if left > width - 60 else 0)

    def render_document(self) -> None:
        """Render the passages around the viewport, and preserve the scroll position."""
        if not self._runs or not self._passages:
            return
        cursor = self.cursorForPosition(QPoint(20, 20))
        run = self._runs[max(bisect.bisect_right(self._runs, cursor.position(), key=lambda r: r[1]) - 1, 0)]
        cursor.setPosition(run[1])
        top = self.cursorRect(cursor).top()
        self._render_around(run[0])
        self._apply_highlights()
        self._scroll_to_offset(run[0], top)

    @property
    def focused_text(self) -> str:
        """The text of the focused span, or "" if there is none."""
        return self._select_span(self._focus).selectedText() if self._focus and self._runs else ""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (
            not self._is_updating
            and self._rendered_range.stop < len(self._passages)
            and not self.verticalScrollBar().maximum()
        ):
            self.render_document()  # without a scroll range, later passages are unreachable

    def _handle_scroll(self) -> None:
        bar = self.verticalScrollBar()
        if self._is_updating or bar.isSliderDown() or not self._rendered_range:
            return
        near_top, near_bottom = bar.value() < 40, bar.value() > bar.maximum() - 40
        if (near_top and self._rendered_range.start) or (
            near_bottom and self._rendered_range.stop < len(self._passages)
        ):
            self.render_document()
        elif near_top or near_bottom:
            self.boundary_reached.emit(self._passages[0 if near_top else -1].start)

    def _scroll_to_offset(self, offset: int, top: int) -> None:
        if self._runs:
            self._is_updating = True
            self.document().size()  # finishes the layout, which sets the scroll bar's range
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + self.cursorRect(self._select_span((offset, offset))).top() - top)
            self._is_updating = False

    def _count_passages_to_fill(self, passages: Sequence[Passage], screens: float) -> int:
        """Return how many leading `passages` are needed to fill `screens` viewport heights."""
        view = self.viewport()

        def estimate_line_count(passage: Passage) -> float:
            if passage.headers:
                return 1
            return sum(
                max(1, len(line) * 6 / view.width()) for line in passage.text.splitlines() if line.strip()
            )

        limit, line_totals = (
            screens * view.height() / 23,
            itertools.accumulate(map(estimate_line_count, passages)),
        )
        return min(sum(1 for _ in itertools.takewhile(lambda n: n < limit, line_totals)) + 2, len(passages))

    def _render_around(self, offset: int) -> None:
        index, passages = find_passage_index(self._passages, offset), self._passages
        before = self._count_passages_to_fill(passages[:index][::-1], SCREENS_BEFORE)
        self._rendered_range = range(
            index - before, index + 1 + self._count_passages_to_fill(passages[index + 1 :], SCREENS_AFTER)
        )
        self._is_updating, self._runs = True, []
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        visible_passages = list(
            _split_header_rows(passages[self._rendered_range.start : self._rendered_range.stop])
        )
        page = passages[self._rendered_range.start - 1].page if self._rendered_range.start else 1
        # A short row has only the first of its table's headers.
        for _, group in itertools.groupby(
            visible_passages, lambda passage: (passage.headers[:1], passage.page)
        ):
            run = list(group)
            if run[0].page not in (None, page) and not run[0].sheet:
                self._begin_block(cursor, 22, 20)
                cursor.insertText(f"—  {run[0].page}  —", create_char_format("muted", 12))
            page = run[0].page
            (self._insert_table if run[0].headers else self._insert_text)(cursor, run)
        cursor.endEditBlock()
        self._is_updating = False

    def _begin_block(self, cursor: QTextCursor, line: int, top_margin: int, indent: int = 0) -> None:
        text_format = create_block_format(line, top_margin if cursor.position() else 0)
        text_format.setLeftMargin(min(indent, 200))
        (cursor.setBlockFormat if cursor.atBlockStart() else cursor.insertBlock)(text_format)

    def _insert_run(self, cursor: QTextCursor, offset: int, text: str, text_format: QTextCharFormat) -> None:
        self._runs.append((offset, cursor.position(), text))
        cursor.insertText(sanitize_text(text), text_format)

    def _insert_text(self, cursor: QTextCursor, passages: list[Passage]) -> None:
        first, text = passages[0], "".join(passage.text for passage in passages)
        headings = [
            (passage.start + mark_start, passage.start + mark_end, level)
            for passage in passages
            for mark_start, mark_end, level in passage.marks
        ]
        plain_format, previous_line_end = create_char_format(), 0
        for line in _LINE.finditer(text):
            offset, line_text = first.start + line.start(), line[0]
            if not line_text.strip() or _TABLE_RULE.fullmatch(line_text):
                continue
            if level := next(
                (
                    level
                    for mark_start, mark_end, level in headings
                    if mark_start < offset + len(line_text) and offset < mark_end
                ),
                0,
            ):
                title = line_text.lstrip("# ")
                if title.strip("=-~^* "):
                    self._begin_block(cursor, 29, 16)
                    text_format = create_char_format(pixel_size=max(22 - 2 * level, 15), bold=True)
                    self._insert_run(cursor, offset + len(line_text) - len(title), title, text_format)
            else:
                # In a PDF or a plain file, a single line end is only a wrapped line.
                wrapped = (
                    (first.line or first.page)
                    and previous_line_end
                    and text.count("\n", previous_line_end, line.start()) < 2
                )
                indent = len(line_text) - len(line_text.lstrip(" \t"))
                self._begin_block(cursor, 23, 0 if wrapped else 8, 6 * len(line_text[:indent].expandtabs(4)))
                self._insert_run(cursor, offset + indent, line_text[indent:], plain_format)
            previous_line_end = line.end()

    def _insert_table(self, cursor: QTextCursor, rows: list[Passage]) -> None:
        first, headers = rows[0], max((row.headers for row in rows), key=len)
        if first.marks:
            self._insert_text(cursor, [first._replace(text=first.text[: first.marks[-1][1]])])
        values = [split_cells(row.body, len(row.headers)) for row in rows]
        needs_header_row = any(headers) and not _is_header(values[0], first.headers)
        table = insert_grid(
            cursor, [headers, *values] if needs_header_row else values, self.viewport().width()
        )
        plain_format, bold_format = (
            create_char_format(pixel_size=13),
            create_char_format(pixel_size=13, bold=True),
        )
        for column_index, name in enumerate(headers if needs_header_row else ()):
            table.cellAt(0, column_index).firstCursorPosition().insertText(sanitize_text(name), bold_format)
        for line, row in enumerate(rows, needs_header_row):
            body, body_start = row.body, row.start + len(row.text) - len(row.body)
            for column_index, (start, end) in enumerate(find_cell_spans(body, len(row.headers))):
                cell = table.cellAt(line, column_index).firstCursorPosition()
                text = body[start:end].replace("\r", " ")
                self._insert_run(cell, body_start + start, text, plain_format if line else bold_format)
        cursor.movePosition(QTextCursor.MoveOperation.End)

    def _select_span(self, span: Span) -> QTextCursor:
        cursor = QTextCursor(self.document())
        for offset, mode in zip(span, (cursor.MoveMode.MoveAnchor, cursor.MoveMode.KeepAnchor), strict=True):
            start, position, text = self._runs[max(bisect.bisect_right(self._runs, (offset, 1 << 31)) - 1, 0)]
            cursor.setPosition(position + get_utf16_length(text[: max(offset - start, 0)]), mode)
        return cursor

    def _apply_highlights(self) -> None:
        selections = []
        if self._runs:
            start, end = self._runs[0][0], self._runs[-1][0] + len(self._runs[-1][2])
            spans = [(span, "mark") for span in select_spans(self._highlights, start, end)]
            if focus := self._focus:  # a long passage is tiring to read on the strong color
                spans.append((focus, "current_mark" if focus[1] - focus[0] < 200 else "mark"))
            for span, color in spans:
                selection = QTextEdit.ExtraSelection()
                selection.cursor = self._select_span(span)
                selection.format.setBackground(theme.get_color(color))
                selections.append(selection)
        self.setExtraSelections(selections)
