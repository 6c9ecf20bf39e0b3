"""Displays the changes between two versions side by side, word by word."""

from collections.abc import Sequence

from PySide6.QtGui import QTextCursor, QTextLength, QTextTable

from desktop_app.results import Answer, Change, Span
from desktop_app.ui import formatting
from desktop_app.ui.chat.cited_text import CitedTextView
from desktop_app.ui.chat.hover_card import CitationHoverCard
from desktop_app.ui.i18n import localize_message, tr
from desktop_app.ui.widgets.rich_text import create_char_format, insert_grid

_CONTEXT_LENGTH = 160  # unchanged characters kept on each side of an edit


class RedlineView(CitedTextView):
    def __init__(self, card: CitationHoverCard, answer: Answer, changes: Sequence[Change]) -> None:
        super().__init__(tr("Changes"), card)
        self._changes = changes
        self.set_citations(answer)
        self._file_names = (
            self._find_file_name([change.before_citation for change in answer.changes]),
            self._find_file_name([change.after_citation for change in answer.changes]),
        )
        self.render_document()

    def render_document(self) -> None:
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        table = insert_grid(cursor, [("", "")] * (1 + 2 * len(self._changes)), 1000)
        table_format = table.format()
        table_format.setColumnWidthConstraints([QTextLength(QTextLength.Type.PercentageLength, 50)] * 2)
        table.setFormat(table_format)
        # The sides are named by file, because their order in time may be unknown.
        for column, name in enumerate(self._file_names):
            table.cellAt(0, column).firstCursorPosition().insertText(name, create_char_format("muted", 12))
        for index, change in enumerate(self._changes):
            self._insert_change(table, 1 + 2 * index, change)
        cursor.endEditBlock()

    def _find_file_name(self, numbers: Sequence[int | None]) -> str:
        citation = next((self._citations[n] for n in numbers if n in self._citations), None)
        return formatting.format_file_name(citation.path, citation.member) if citation else ""

    def _insert_change(self, table: QTextTable, row: int, change: Change) -> None:
        kinds = {
            "changed": tr("changed"),
            "added": tr("added"),
            "removed": tr("removed"),
            "moved": tr("moved"),
        }
        table.mergeCells(row, 0, 1, 2)
        title_cell = table.cellAt(row, 0)
        cell_format = title_cell.format().toTableCellFormat()
        cell_format.setBottomBorder(0)
        cell_format.setTopPadding(10)
        cell_format.setBottomPadding(0)
        title_cell.setFormat(cell_format)
        cursor = title_cell.firstCursorPosition()
        label = formatting.format_single_line(localize_message(change.label))
        cursor.insertText(f"{label}  ".lstrip(), create_char_format(bold=True))
        cursor.insertText(kinds[change.kind], create_char_format("muted", 12))
        if change.is_material:
            cursor.insertText(" · " + tr("key change"), create_char_format("warning", 12, bold=True))
        deletions = [(0, len(change.before))] if change.kind == "removed" else change.deletions
        insertions = [(0, len(change.after))] if change.kind == "added" else change.insertions
        sides = (
            (change.before, deletions, change.before_citation),
            (change.after, insertions, change.after_citation),
        )
        for column, (text, edits, citation_number) in enumerate(sides):
            cursor = table.cellAt(row + 1, column).firstCursorPosition()
            _insert_edited_text(cursor, text or "—", edits if text else [], is_insertion=bool(column))
            if citation_number:
                self._insert_citation(cursor, citation_number)


def _insert_edited_text(cursor: QTextCursor, text: str, edits: Sequence[Span], is_insertion: bool) -> None:
    # Color is not the only cue: a deletion is struck out, and an insertion is underlined.
    edit_format = (
        create_char_format("accent", background="soft")
        if is_insertion
        else create_char_format("danger", background="soft_danger")
    )
    edit_format.setFontUnderline(is_insertion)
    edit_format.setFontStrikeOut(not is_insertion)
    text = formatting.sanitize_text(text.translate({ord("\r"): " ", ord("\n"): " ", ord("\t"): "|"}))
    plain_format, offset = create_char_format(), 0
    for start, end in [*edits, (len(text), len(text))]:
        unchanged = text[offset:start]
        if len(unchanged) > 3 * _CONTEXT_LENGTH:
            unchanged = f"{unchanged[:_CONTEXT_LENGTH]} […] {unchanged[-_CONTEXT_LENGTH:]}"
        cursor.insertText(unchanged.replace("|", " | "), plain_format)
        cursor.insertText(text[start:end].replace("|", " | "), edit_format)
        offset = end
