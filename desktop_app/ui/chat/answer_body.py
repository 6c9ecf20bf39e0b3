"""Chooses the widgets that show an answer: text, chart, table or redline."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from desktop_app.results import Answer, Change, Sentence
from desktop_app.ui import widgets as w
from desktop_app.ui.chat.answer_table import TablePanel
from desktop_app.ui.chat.answer_text import AnswerText
from desktop_app.ui.chat.group_chart import create_group_chart
from desktop_app.ui.chat.hover_card import CitationHoverCard
from desktop_app.ui.chat.redline import RedlineView
from desktop_app.ui.i18n import tr, tr_plural
from desktop_app.ui.rpc.stubs import remote_procedures
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets.paged_list import PagedList

_PAGE_CHARACTERS = 6000
_PAGE_SENTENCES = 25
_CHANGES_PER_PAGE = 8


def select_displayed_sentences(answer: Answer) -> list[Sentence]:
    """Return the sentences of `answer`, without those that failed or that its table or redline repeats."""
    sentences = answer.sentences or [Sentence(answer.text, state="remark")]
    # Each change is a heading followed by its cited sides.
    numbers = {
        number for change in answer.changes for number in (change.before_citation, change.after_citation)
    }
    if sides := [
        index for index, sentence in enumerate(sentences) if numbers.intersection(sentence.citations)
    ]:
        return sentences[: max(sides[0] - 1, 0)] + sentences[sides[-1] + 1 :]
    if answer.table:
        row_lines = {" | ".join(row) for row in [answer.table.columns, *answer.table.rows]}
        sentences = [sentence for sentence in sentences if sentence.text not in row_lines]
    return [sentence for sentence in sentences if sentence.state != "unsupported"]


def _split_pages(sentences: Sequence[Sentence]) -> Iterator[Sequence[Sentence]]:
    start = length = 0
    for index, sentence in enumerate(sentences):
        if length > _PAGE_CHARACTERS or index - start == _PAGE_SENTENCES:
            yield sentences[start:index]
            start, length = index, 0
        length += len(sentence.text)
    yield sentences[start:]


class AnswerBody(QFrame):
    source_activated = Signal(object)  # a Citation
    column_requested = Signal(str)

    def __init__(self, session: WindowSession, card: CitationHoverCard) -> None:
        super().__init__()
        self._session, self._card = session, card
        self.quote, self.text = self._create_text_view(tr("Quote")), self._create_text_view(tr("Answer"))
        self.table: TablePanel | None = None
        self._later_quotes, self._later_text, self._figures = (
            w.DynamicPanel(),
            w.DynamicPanel(),
            w.DynamicPanel(),
        )
        title = w.create_label(tr("From your files"), "small")
        self._quote_box = w.create_frame(
            w.create_column(title, self.quote, self._later_quotes, spacing=2, margins=(14, 0, 0, 0)), "quote"
        )
        self._layout = w.create_column(
            self._quote_box, self.text, self._later_text, self._figures, spacing=10
        )
        self.setLayout(self._layout)
        self._quote_box.hide()
        self.text.hide()

    def show_draft(self, text: str) -> None:
        self.text.show_draft(text)
        self.text.setVisible(bool(text))

    def show_answer(self, answer: Answer, is_complete: bool) -> None:
        sentences = select_displayed_sentences(answer)
        is_generated = answer.source in ("model", "cache")
        is_quoted = (
            answer.found and not is_generated and not answer.table and answer.kind not in ("computed", "diff")
        )
        if is_quoted:
            self._show_sentences(self.quote, self._later_quotes, answer, sentences)
        else:
            self._show_sentences(self.text, self._later_text, answer, sentences)
            self._later_quotes.set_widgets()
            # A generated answer renumbers its sources, so its quote is shown without citation markers.
            self.quote.show_sentences(
                answer, [Sentence(answer.quote)] if is_generated and answer.quote else []
            )
        self._quote_box.setVisible(is_quoted or (is_generated and bool(answer.quote)))
        self.text.setVisible(not is_quoted and bool(sentences))
        self._show_figures(answer)
        if answer.table and not answer.changes:
            if not self.table:
                self.table = TablePanel(self._session)
                self.table.view.source_activated.connect(self.source_activated)
                self.table.column_requested.connect(self.column_requested)
                self._layout.addWidget(self.table)
            self.table.show_answer(answer, is_complete)

    def _create_text_view(self, name: str) -> AnswerText:
        view = AnswerText(name, self._card)
        view.source_activated.connect(self.source_activated)
        return view

    def _show_sentences(
        self, first_view: AnswerText, panel: w.DynamicPanel, answer: Answer, sentences: Sequence[Sentence]
    ) -> None:
        def fill_view(view: AnswerText, page: Sequence[Sentence]) -> AnswerText:
            view.show_sentences(answer, page)
            numbers = {sentence.citations[0] for sentence in page if sentence.citations}
            if rows := [
                citation for citation in answer.citations if citation.headers and citation.n in numbers
            ]:
                call = self._session.client.call_in_queue("units", remote_procedures.find_table_units, rows)
                call.add_callbacks(view, view.show_units)
            return view

        def format_remainder(page_count: int) -> str:
            count = sum(map(len, later_pages[len(later_pages) - page_count :]))
            return tr("Show more ({n} left)", n=count)

        first_page, *later_pages = _split_pages(sentences)
        fill_view(first_view, first_page)
        if not later_pages:
            panel.set_widgets()
            return
        panel.set_widgets(
            PagedList(
                later_pages,
                lambda pages: [fill_view(self._create_text_view(tr("Answer")), page) for page in pages],
                format_remainder,
                1,
                is_collapsed=True,
            )
        )

    def _show_figures(self, answer: Answer) -> None:
        def create_redline(changes: Sequence[Change]) -> list[QWidget]:
            view = RedlineView(self._card, answer, changes)
            view.source_activated.connect(self.source_activated)
            return [view]

        def format_remainder(count: int) -> str:
            return tr_plural(count, "1 more change", "{n} more changes")

        if answer.changes:
            changes = sorted(answer.changes, key=lambda change: not change.is_material)
            self._figures.set_widgets(PagedList(changes, create_redline, format_remainder, _CHANGES_PER_PAGE))
        elif answer.kind == "computed" and answer.table and (chart := create_group_chart(answer.table)):
            self._figures.set_widgets(chart)
