"""The base class of an answer's text views: they fit their content, and link citations to sources."""

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QCursor, QTextCursor

from desktop_app.results import Answer, Citation
from desktop_app.ui.chat.hover_card import CitationHoverCard
from desktop_app.ui.widgets.rich_text import RichTextView, create_char_format

FONT_SIZE, LINE_HEIGHT = 15, 25


class CitedTextView(RichTextView):
    source_activated = Signal(object)  # a Citation

    def __init__(self, name: str, card: CitationHoverCard) -> None:
        super().__init__(name)
        self._card = card
        self._citations: dict[int, Citation] = {}
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(1)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        self.anchorClicked.connect(self._handle_anchor_click)
        self.highlighted.connect(self._handle_anchor_hover)

    def set_citations(self, answer: Answer) -> None:
        self._citations = {citation.n: citation for citation in answer.citations}

    def leaveEvent(self, event: QEvent) -> None:
        self._card.schedule_hide()

    def _insert_citation(self, cursor: QTextCursor, number: int) -> None:
        anchor_format = create_char_format("accent", 13, bold=True)
        anchor_format.setAnchor(True)
        anchor_format.setAnchorHref(f"cite:{number}")
        cursor.insertText("\u00a0", create_char_format(pixel_size=13))
        cursor.insertText(f"[{number}]", anchor_format)

    def _fit_height(self) -> None:
        bar = self.horizontalScrollBar()
        bar_height = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(round(self.document().size().height()) + 4 + bar_height)

    def _find_citation(self, url: QUrl) -> Citation | None:
        return self._citations.get(int(url.path())) if url.scheme() == "cite" else None

    def _handle_anchor_click(self, url: QUrl) -> None:
        if citation := self._find_citation(url):
            self.source_activated.emit(citation)

    def _handle_anchor_hover(self, url: QUrl) -> None:
        if citation := self._find_citation(url):
            caret = self.mapToGlobal(self.cursorRect().center())
            self._card.schedule_show(citation, QCursor.pos() if self.underMouse() else caret)
        else:
            self._card.schedule_hide()
