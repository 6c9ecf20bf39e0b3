"""One question and its answer."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from desktop_app.results import Answer, AnswerEvent, Chip, ReadingChoice
from desktop_app.ui import file_actions, formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.chat.answer_body import AnswerBody
from desktop_app.ui.chat.hover_card import CitationHoverCard
from desktop_app.ui.chat.sources import SourceList
from desktop_app.ui.i18n import get_language, localize_message, tr
from desktop_app.ui.rpc.stubs import remote_procedures
from desktop_app.ui.session import FeedbackKind, WindowSession
from desktop_app.ui.widgets.flow_layout import FlowLayout

MAX_QUESTION_WIDTH = 520


@dataclass(frozen=True)
class AskInput:
    """A question, with the arguments of `Library.ask_stream` that correct or extend an earlier answer."""

    question: str
    without: frozenset[str] = frozenset()
    reading: str | None = None
    extend: Answer | None = None


class TurnView(QFrame):
    source_activated = Signal(object)  # a Citation, or a Hit of `Answer.nearest`
    retry_requested = Signal(object)  # an AskInput
    column_requested = Signal(object)  # an AskInput

    def __init__(self, session: WindowSession, card: CitationHoverCard, ask_input: AskInput) -> None:
        super().__init__()
        self._session, self._ask_input = session, ask_input
        self.question = question = ask_input.question
        self.answer: Answer | None = None  # once it is complete
        self.displayed_answer: Answer | None = None  # also a partial or not yet rewritten one
        self._draft = ""
        self.body, self.sources = AnswerBody(session, card), SourceList(card)
        self.phase = w.create_label(variant="small")
        self.chips, self.notes = w.DynamicPanel(FlowLayout()), w.DynamicPanel()
        self.retry_button = w.create_icon_button("retry", tr("Ask again"), self._retry_question)
        self.votes = {
            "up": w.create_icon_button("like", tr("Helpful"), partial(self._record_vote, "up")),
            "down": w.create_icon_button("dislike", tr("Not helpful"), partial(self._record_vote, "down")),
        }
        self._copy_button = w.create_icon_button("copy", tr("Copy with citations"), self._copy_answer)
        self._toolbar = w.create_frame(
            w.create_row(self._copy_button, *self.votes.values(), self.retry_button, None, spacing=2)
        )

        bubble = w.create_label(question, "bubble", wrap=True)
        bubble.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        bubble.ensurePolished()
        bubble.setMaximumWidth(
            min(bubble.fontMetrics().horizontalAdvance(bubble.text()) + 40, MAX_QUESTION_WIDTH)
        )
        question_row = w.create_row(None, bubble)
        question_row.setStretch(1, 1000)
        parts = self.chips, self.body, self.phase, self.notes, self.sources, self._toolbar
        self.setLayout(w.create_column(question_row, *parts, spacing=10))
        self._toolbar.hide()
        self.body.source_activated.connect(self.source_activated)
        self.body.column_requested.connect(self._request_column)
        self.sources.source_activated.connect(self.source_activated)
        self.handle_event(AnswerEvent("searching"))

    def handle_event(self, event: AnswerEvent) -> None:
        phases = {
            "searching": tr("Searching your files…"),
            "partial": tr("Reading the other files… Esc stops here."),
            "loading": tr("Loading the chat model…"),
            "writing": tr("Writing… not checked yet"),
            "checking": tr("Checking the answer against the sources…"),
            "rewriting": tr("The check failed. Writing again…"),
        }
        self.phase.setText(phases.get(event.phase, ""))
        if event.phase in ("writing", "rewriting"):
            self._draft = self._draft + event.text if event.phase == "writing" else ""
            self.body.show_draft(self._draft.strip())
        elif event.phase == "done" and event.answer:
            self.show_answer(event.answer)
        elif event.answer:
            self.displayed_answer = event.answer
            self.body.show_answer(event.answer, is_complete=False)
            if event.phase == "quoted":
                self.sources.show_citations(event.answer.citations, is_collapsed=bool(event.answer.table))

    def show_answer(self, answer: Answer) -> None:
        self.answer = self.displayed_answer = answer
        self.body.show_answer(answer, is_complete=True)
        # A redline names both of its files, and its scope may have only one of them.
        chips = [chip for chip in answer.chips if not (answer.changes and chip.kind == "scope")]
        self.chips.set_widgets(
            *(self._create_chip(chip) for chip in chips if not self._ask_input.extend),
            *map(self._create_choice_button, answer.choices),
        )
        self.notes.set_widgets(*self._create_notes(answer))
        if answer.action:
            self.sources.show_hits(tr("Other candidates"), answer.nearest[1:], shows_text=False)
        elif answer.nearest:
            self.sources.show_hits(tr("Nearest passages, which may not answer it"), answer.nearest, True)
        else:
            self.sources.show_citations(answer.citations, is_collapsed=bool(answer.table))
        self._show_toolbar()

    def show_error(self, error: str) -> None:
        """Display `error` in place of the generated text. An extractive quote stays visible."""
        self.body.show_draft("")
        self.notes.set_widgets(w.create_notice(localize_message(error)))
        self._show_toolbar()

    def _retry_question(self) -> None:
        self.retry_requested.emit(self._ask_input)

    def _request_column(self, question: str) -> None:
        self.column_requested.emit(AskInput(question, extend=self.answer))

    def _create_chip(self, chip: Chip) -> QWidget:
        retry = replace(self._ask_input, without=self._ask_input.without | {chip.key}, reading=None)
        read_as = formatting.format_single_line(localize_message(chip.read_as))
        if chip.kind == "scope" and self.answer and self.answer.kind == "table":  # the rows name the files
            text, hint = tr("Files matching “{typed}”", typed=chip.typed), tr("Ask all files")
        elif chip.kind == "scope":
            text, hint = tr("Only in {name}", name=read_as or chip.typed), tr("Ask all files")
        else:
            text, hint = (
                f"{chip.typed} → {read_as}",
                tr("Search for {typed} as it was typed", typed=chip.typed),
            )
        return w.create_chip(text, hint, partial(self.retry_requested.emit, retry))

    def _create_choice_button(self, choice: ReadingChoice) -> QWidget:
        def fill_menu(menu: QMenu) -> None:
            for option in choice.options:
                retry = partial(self.retry_requested.emit, replace(self._ask_input, reading=option.key))
                label = formatting.format_single_line(localize_message(option.label))
                w.add_action(menu, label, retry, "check" if option.label == choice.current else "")

        parts = filter(None, [choice.label, choice.current])
        text = formatting.format_single_line(": ".join(map(localize_message, parts)))
        button = w.attach_menu(w.create_button(text, variant="filter"), fill_menu)
        button.setToolTip(w.escape_tooltip(text))
        button.setMinimumWidth(60)
        return button

    def _show_toolbar(self) -> None:
        self.phase.hide()
        self._copy_button.setVisible(bool(self.displayed_answer))
        for vote in self.votes.values():
            vote.setVisible(bool(self.answer) and self._session.settings.feedback)
        self._toolbar.show()

    def _create_notes(self, answer: Answer) -> list[QWidget]:
        session = self._session
        checks = dict.fromkeys(
            localize_message(sentence.label)
            for sentence in answer.sentences
            if sentence.state == "checked" and sentence.label
        )
        notes: list[QWidget] = [w.create_label(f"✓  {text}", "small", wrap=True) for text in checks]
        notes += [
            w.create_notice(
                tr("Left out as not supported: “{sentence}”", sentence=sentence.text)
                + f"\n{localize_message(sentence.label)}".rstrip()
            )
            for sentence in answer.sentences
            if sentence.state == "unsupported"
        ]
        notes += [w.create_notice(localize_message(text), icon_name="info") for text in answer.notices]
        if any(citation.changed for citation in answer.citations):
            notes.append(
                w.create_notice(tr("A source has changed since this answer. Ask again for what it says now."))
            )
        if missing := answer.missing:
            search = w.create_button(tr("Search for it"), lambda: session.search_requested.emit(missing))
            notes.append(
                w.create_notice(
                    tr("Missing: {what}", what=missing), search, variant="offer", icon_name="search"
                )
            )
        if answer.action and answer.nearest:
            notes.append(file_actions.create_action_notice(session, answer.action, answer.nearest[0].path))
        return notes

    def _copy_answer(self) -> None:
        if answer := self.displayed_answer:
            self._session.client.call_in_queue(
                "clipboard", remote_procedures.format_answer, answer, get_language()
            ).add_callbacks(self, partial(file_actions.copy_text, self._session))

    def _record_vote(self, kind: FeedbackKind) -> None:
        assert self.answer
        for path, member in {(citation.path, citation.member) for citation in self.answer.citations} or [
            (None, None)
        ]:
            self._session.record_choice(kind, self.question, path, member)
        self.votes[kind].setCheckable(True)
        self.votes[kind].setChecked(True)
        for vote in self.votes.values():
            vote.setEnabled(False)
        self._session.show_notice(tr("Noted. Feedback stays on this computer."))
