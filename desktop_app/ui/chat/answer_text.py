"""Displays an answer's sentences and quoted table rows, with their citations."""

import itertools
import re
from collections.abc import Mapping, Sequence

from PySide6.QtGui import QTextCursor

from desktop_app.results import Answer, Citation, Sentence
from desktop_app.text.blocks import format_labeled_row, split_cells
from desktop_app.ui import theme
from desktop_app.ui.chat.cited_text import FONT_SIZE, LINE_HEIGHT, CitedTextView
from desktop_app.ui.chat.hover_card import CitationHoverCard
from desktop_app.ui.formatting import (
    format_single_line,
    get_utf16_length,
    has_wide_characters,
    sanitize_text,
    unwrap_lines,
)
from desktop_app.ui.i18n import localize_message
from desktop_app.ui.widgets import escape_tooltip
from desktop_app.ui.widgets.rich_text import create_block_format, create_char_format, insert_grid

_MAX_SINGLE_ROW_COLUMNS = 6  # a single row with more is drawn as a column of headers and values
_LIST_NUMBER = re.compile(r"^\d+\. ")
_RESULT_FONT_SIZE = 20
_MAX_RESULT_LENGTH = 40  # a longer computed result is shown as ordinary text
_MAX_MARKERS = 6  # after one sentence; the source list has the others


def _format_lines(text: str) -> str:
    """Return `text` unwrapped, without indentation or empty lines."""
    return "\n".join(filter(None, map(str.strip, unwrap_lines(text).split("\n"))))


class AnswerText(CitedTextView):
    def __init__(self, name: str, card: CitationHoverCard) -> None:
        super().__init__(name, card)
        self._text = ""
        self._sentences: Sequence[Sentence] | None = None  # None while `_text` is a draft
        self._key_lines: list[str] = []  # of the quote, which are emphasized inside a longer clause
        self._has_single_result = False
        self._units: Mapping[int, str] = {}

    def show_sentences(self, answer: Answer, sentences: Sequence[Sentence]) -> None:
        self.set_citations(answer)
        self._text, self._sentences = answer.text, sentences
        self._key_lines = _format_lines(answer.quote or "").split("\n") if answer.kind == "quote" else []
        self._has_single_result = answer.kind == "computed" and not answer.table
        self.render_document()

    def show_draft(self, text: str) -> None:
        """Display the partially generated `text` in a muted color, because it is not yet verified."""
        self._text, self._sentences = text, None
        self.render_document()

    def show_units(self, units: Mapping[int, str]) -> None:
        """Display the unit of each quoted table. `units` is keyed by citation number."""
        if units != self._units:
            self._units = units
            self.render_document()

    def render_document(self) -> None:
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.setBlockFormat(create_block_format(LINE_HEIGHT))
        if self._sentences is None:
            cursor.insertText(sanitize_text(self._text), create_char_format("muted", FONT_SIZE))
        offset = 0
        for table_key, group in itertools.groupby(self._sentences or (), self._get_table_key):
            if table_key:
                self._insert_rows(cursor, [self._citations[sentence.citations[0]] for sentence in group])
                continue
            for sentence in group:
                sentence_start = max(self._text.find(sentence.text, offset), offset)
                if cursor.atBlockStart():
                    cursor.setBlockFormat(create_block_format(LINE_HEIGHT, 6 * bool(cursor.position())))
                elif "\n" in self._text[offset:sentence_start]:
                    cursor.insertBlock(create_block_format(LINE_HEIGHT, 6))
                elif not has_wide_characters(sentence.text[:1]):
                    cursor.insertText(" ", create_char_format(pixel_size=FONT_SIZE))
                self._insert_sentence(cursor, sentence)
                offset = sentence_start + len(sentence.text)
        cursor.endEditBlock()

    def _get_table_key(self, sentence: Sentence) -> tuple[object, ...]:
        """Return a key that is equal for quoted rows of one table, and empty for other sentences."""
        citation = self._citations.get(sentence.citations[0]) if len(sentence.citations) == 1 else None
        if sentence.state != "quoted" or not citation or not citation.headers:
            return ()
        row = format_labeled_row(citation.quote, citation.headers)
        if _LIST_NUMBER.sub("", sentence.text).split() != _LIST_NUMBER.sub("", row).split():
            return ()  # a statement about the row, such as a computed result
        return citation.path, citation.member, citation.sheet, citation.headers

    def _insert_sentence(self, cursor: QTextCursor, sentence: Sentence) -> None:
        # Beside cited text, Leafmark's own remarks are set apart from it.
        is_aside = sentence.state == "remark" and bool(self._citations)
        text_format = create_char_format("muted", 13) if is_aside else create_char_format("text", FONT_SIZE)
        if (
            self._has_single_result
            and sentence.state == "checked"
            and len(sentence.text) <= _MAX_RESULT_LENGTH
        ):
            text_format = create_char_format("text", _RESULT_FONT_SIZE, bold=True)
        text_format.setToolTip(escape_tooltip(localize_message(sentence.label)))
        text, start = _format_lines(localize_message(sentence.text)), cursor.position()
        cursor.insertText(text, text_format)
        key_lines = [line for line in self._key_lines if line and line in text]
        for line in key_lines if 2 * sum(map(len, key_lines)) < len(text) else ():
            selection = QTextCursor(self.document())
            selection.setPosition(line_start := start + get_utf16_length(text[: text.index(line)]))
            selection.setPosition(line_start + get_utf16_length(line), QTextCursor.MoveMode.KeepAnchor)
            selection.mergeCharFormat(create_char_format("text", FONT_SIZE, bold=True))
        if sentence.state == "checked":
            verdict_format = create_char_format("accent", 12, bold=True)
            verdict_format.setToolTip(text_format.toolTip())
            cursor.insertText("\u00a0✓", verdict_format)
        for number in sentence.citations[:_MAX_MARKERS]:
            self._insert_citation(cursor, number)
        if len(sentence.citations) > _MAX_MARKERS:
            cursor.insertText("\u00a0…", create_char_format("muted", 13))

    def _insert_rows(self, cursor: QTextCursor, citations: list[Citation]) -> None:
        """Insert the cited rows under their headers, with each answering cell marked."""
        headers = citations[0].headers
        rows = [
            (citation, split_cells(line, len(headers)))
            for citation in citations
            for line in citation.quote.split("\n")
            if line.strip()
        ]
        grid = [list(headers), *(cells for _, cells in rows)]
        is_transposed = len(rows) == 1 and len(headers) > _MAX_SINGLE_ROW_COLUMNS
        if is_transposed:
            grid = [list(pair) for pair in itertools.zip_longest(*grid, fillvalue="")]
        if not cursor.position():  # Qt keeps an empty block before a table
            cursor.setBlockFormat(create_block_format(1))
        marker_column = max(map(len, grid))
        padded_grid = [[*cells, *[""] * (marker_column - len(cells)), "[1]"] for cells in grid]
        table = insert_grid(cursor, padded_grid, self.viewport().width())
        for row_index, cells in enumerate(grid):
            for column_index, text in enumerate(cells):
                record, field = (column_index, row_index) if is_transposed else (row_index, column_index)
                is_answer = record > 0 and rows[record - 1][0].column == field
                cell = table.cellAt(row_index, column_index)
                if is_answer:
                    cell_format = cell.format()
                    cell_format.setBackground(theme.get_color("mark"))
                    cell.setFormat(cell_format)
                text_format = create_char_format(
                    "text" if record else "muted", 14 if record else 12, is_answer
                )
                cell.firstCursorPosition().insertText(format_single_line(text), text_format)
        for row_index, (citation, _) in enumerate(rows, 1):
            marker_row = min(citation.column or 0, len(grid) - 1) if is_transposed else row_index
            self._insert_citation(table.cellAt(marker_row, marker_column).firstCursorPosition(), citation.n)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        unit = self._units.get(citations[0].n, "")
        cursor.setBlockFormat(create_block_format(22 if unit else 2))
        if unit:
            cursor.insertText(format_single_line(unit), create_char_format("muted", 13))
            cursor.insertBlock(create_block_format(2))
