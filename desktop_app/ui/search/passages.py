"""The matching passages of one hit."""

from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyledItemDelegate, QStyleOptionViewItem

from desktop_app.results import Document
from desktop_app.ui import file_actions, formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import get_language, tr, tr_plural
from desktop_app.ui.preview.excerpts import DocumentMatches, PreviewExcerpt
from desktop_app.ui.rpc.client import RpcCall
from desktop_app.ui.rpc.stubs import CANCEL_EVENT, remote_procedures
from desktop_app.ui.search.results import ModelIndex
from desktop_app.ui.search.snippet import LINE_HEIGHT, draw_snippet
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets.painting import configure_row_list, draw_line, draw_row_background

_ROOT_INDEX = QModelIndex()
_SNIPPET_LINES = 2
_COPY_BATCH_SIZE = 50


def _get_relevance_key(excerpt: PreviewExcerpt) -> tuple[bool, int, int]:
    quote, start = excerpt.citation.quote, excerpt.citation.start
    words = {quote[a - start : b - start].lower() for a, b in excerpt.highlights if a >= start}
    return excerpt.rank is None, excerpt.rank or 0, -len(words)


class _ExcerptModel(QAbstractListModel):
    excerpts: Sequence[PreviewExcerpt] = ()

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return len(self.excerpts)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        citation = self.excerpts[index.row()].citation
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return f"{index.row() + 1}. {formatting.format_position(citation)}"
        return (
            formatting.format_quote(citation) if role == Qt.ItemDataRole.AccessibleDescriptionRole else None
        )


class _ExcerptDelegate(QStyledItemDelegate):
    def __init__(self, model: _ExcerptModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(200, 38 + LINE_HEIGHT * _SNIPPET_LINES)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        excerpt = self._model.excerpts[index.row()]
        citation = excerpt.citation
        painter.save()
        area = draw_row_background(painter, option)
        line = QRectF(area.left() + 12, area.top() + 7, area.width() - 24, LINE_HEIGHT)
        tag = "" if excerpt.highlights else tr("by meaning")
        tag_width = draw_line(painter, line, tag, 12, "accent", Qt.AlignmentFlag.AlignRight)
        draw_line(painter, line.adjusted(0, 0, -tag_width - 10, 0), index.data(), 13, "text")
        spans = [
            (a - citation.start, b - citation.start) for a, b in excerpt.highlights if a >= citation.start
        ]
        text = citation.quote.replace("\t", "|") if citation.headers else citation.quote
        draw_snippet(painter, line.translated(0, 22), _SNIPPET_LINES, text, spans)
        painter.restore()


class ExcerptList(QListView):
    current_changed = Signal()
    submitted = Signal(object)  # the keyboard modifiers
    collapse_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _ExcerptModel(self)
        w.set_accessible_name(self, tr("Matching passages")).setModel(self._model)
        self.setItemDelegate(_ExcerptDelegate(self._model))
        configure_row_list(self)

    @property
    def excerpts(self) -> Sequence[PreviewExcerpt]:
        return self._model.excerpts

    @property
    def current_excerpt(self) -> PreviewExcerpt | None:
        index = self.currentIndex()
        return self.excerpts[index.row()] if index.isValid() else None

    def show_excerpts(self, excerpts: Sequence[PreviewExcerpt]) -> None:
        self._model.beginResetModel()
        self._model.excerpts = excerpts
        self._model.endResetModel()
        self.select_row(next((row for row, excerpt in enumerate(excerpts) if excerpt.highlights), 0))

    def select_row(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(min(max(row, 0), len(self.excerpts) - 1)))

    def move_selection(self, rows: int) -> None:
        self.select_row(self.currentIndex().row() + rows)

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        super().currentChanged(current, previous)
        self.current_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.submitted.emit(event.modifiers())
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Escape):
            self.collapse_requested.emit()
        else:
            super().keyPressEvent(event)


class PassagePanel(QFrame):
    excerpt_selected = Signal(object)
    collapse_requested = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.document: Document | None = None
        self._matches = DocumentMatches()
        self._call: RpcCall[DocumentMatches] | None = None
        self._is_following_preview = False
        self.list_view = ExcerptList()
        self._name, self.count_label = w.ElidedLabel(variant="strong"), w.ElidedLabel(variant="small")
        self._sort_button = w.create_button(tr("Best first"), self._show_excerpts, "quiet")
        self._sort_button.setCheckable(True)
        titles = w.create_column(self._name, self.count_label, spacing=1)
        header = w.create_row(
            w.create_icon_button("left", tr("Back to the files (Esc)"), self.collapse_requested.emit),
            titles,
            self._sort_button,
            w.create_icon_button("copy", tr("Copy all passages with citations"), self._copy_excerpts),
            spacing=4,
            stretch_item=titles,
        )
        self.setLayout(w.create_column(header, w.create_separator(), self.list_view, spacing=6))
        self.list_view.current_changed.connect(self._handle_selection)
        self.list_view.collapse_requested.connect(self.collapse_requested)
        self.hide()

    @property
    def is_loading(self) -> bool:
        return self._call is not None

    def show_document(self, document: Document, query: str) -> None:
        self.clear_document()
        self.document = document
        self._name.setText(formatting.format_file_name(document.path, document.member))
        self.count_label.setText(tr("Searching…"))
        self._call = self._session.client.call_latest(
            "passages", remote_procedures.find_excerpts, document, query, get_language(), cancel=CANCEL_EVENT
        ).add_callbacks(self, self._show_matches, self._handle_error)
        self.show()

    def clear_document(self) -> None:
        if self.document:
            self._session.client.discard_latest("passages")
            if self._call:
                self._session.client.cancel_call(self._call)
            self.document, self._call, self._matches = None, None, DocumentMatches()
            self.list_view.show_excerpts(())
            self.hide()

    def select_offset(self, offset: int) -> None:
        """Select the excerpt that contains `offset`, without emitting `excerpt_selected`."""
        excerpts = self._matches.excerpts
        if index := bisect_right(excerpts, offset, key=lambda excerpt: excerpt.citation.start):
            excerpt = excerpts[index - 1]
            if offset <= excerpt.citation.start + len(excerpt.citation.quote):
                self._is_following_preview = True
                self.list_view.select_row([e is excerpt for e in self.list_view.excerpts].index(True))
                self._is_following_preview = False

    def _show_matches(self, matches: DocumentMatches) -> None:
        self._matches, self._call = matches, None
        by_meaning = sum(not excerpt.highlights for excerpt in matches.excerpts)
        is_truncated = len(matches.excerpts) < matches.excerpt_count
        self.count_label.setText(
            formatting.join_with_dots(
                tr_plural(matches.excerpt_count - by_meaning, "1 passage by word", "{n} passages by word"),
                tr("{n} by meaning", n=by_meaning) if by_meaning else "",
                tr("{n} listed", n=f"{len(matches.excerpts):,}") if is_truncated else "",
            )
        )
        self._show_excerpts()

    def _handle_error(self, error: str) -> None:
        self._session.show_error(error)
        self.collapse_requested.emit()

    def _show_excerpts(self) -> None:
        excerpts = self._matches.excerpts
        is_ranked = self._sort_button.isChecked()
        self.list_view.show_excerpts(sorted(excerpts, key=_get_relevance_key) if is_ranked else excerpts)

    def _handle_selection(self) -> None:
        if not self._is_following_preview and (excerpt := self.list_view.current_excerpt):
            self.excerpt_selected.emit(excerpt)

    def _copy_excerpts(self) -> None:
        """Copy the list. It is formatted in batches, one for each pass of the event loop."""
        excerpts, blocks = self.list_view.excerpts, [self.count_label.text()]

        def format_batch(start: int) -> None:
            for number, excerpt in enumerate(excerpts[start : start + _COPY_BATCH_SIZE], start + 1):
                blocks.append(f"{number}. {formatting.format_cited_quote(excerpt.citation)}")
            if start + _COPY_BATCH_SIZE < len(excerpts):
                QTimer.singleShot(0, self, lambda: format_batch(start + _COPY_BATCH_SIZE))
            else:
                file_actions.copy_text(self._session, "\n\n".join(blocks))

        if excerpts:
            format_batch(0)
