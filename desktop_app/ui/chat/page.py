"""The Ask page."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QFrame, QMenu, QSplitter

from desktop_app.results import AnswerEvent, Citation, Hit, Turn
from desktop_app.ui import file_actions, formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.chat.conversation_list import ConversationList
from desktop_app.ui.chat.hover_card import CitationHoverCard
from desktop_app.ui.chat.transcript import ScrollAnchor
from desktop_app.ui.chat.turn import AskInput, TurnView
from desktop_app.ui.i18n import tr, tr_plural
from desktop_app.ui.preview.pane import PreviewPane
from desktop_app.ui.rpc.client import RpcCall
from desktop_app.ui.rpc.stubs import CANCEL_EVENT, remote_library, remote_procedures
from desktop_app.ui.session import WindowSession
from desktop_app.ui.settings.chat_model_offer import ChatModelOffer
from desktop_app.ui.widgets.inputs import QueryLineEdit
from desktop_app.ui.widgets.paged_list import list_tab_stops

if TYPE_CHECKING:
    from desktop_app.services.conversations import Conversation, SavedTurn

WIDTH = 780
MIN_THREE_PANE_WIDTH = 1400  # in pixels; below it the preview replaces the conversation list


class ChatPage(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.turns: list[TurnView] = []
        self.active_call: RpcCall[Iterator[AnswerEvent]] | None = None  # the pending answer
        self._within: tuple[str, ...] = ()
        self._generation = 0  # incremented per conversation, to detect stale replies
        self.card = CitationHoverCard(self)
        self.history = ConversationList(session)
        self.preview = PreviewPane(session, "source")
        self.preview.header.addWidget(
            w.create_icon_button("close", tr("Close the source (Esc)"), self._close_source)
        )
        self.title = w.ElidedLabel(variant="heading")
        self.query_input = QueryLineEdit(tr("Question"), "", "bare")
        self.quotes_only = w.create_button(tr("Quotes only"), None, "quiet", "quote")
        self.quotes_only.setCheckable(True)
        self.quotes_only.setToolTip(tr("Answer the next question without the chat model"))
        self.send_button = w.create_icon_button("send", tr("Ask"), self._submit_question, "primary")
        self.stop_button = w.create_icon_button("stop", tr("Stop (Esc)"), self._cancel_answer, "primary")
        self.scope = w.DynamicPanel(w.create_row())
        self._menu_button = w.attach_menu(w.create_icon_button("more", tr("Conversation")), self._fill_menu)
        self._transcript = w.create_column(spacing=26)
        self._scroll = w.create_scroll_area(
            w.create_column(self._transcript, None, margins=(0, 4, 0, 12)), WIDTH
        )
        self._anchor = ScrollAnchor(self._scroll)
        self._empty_state = w.create_empty_state(
            "chat",
            tr("Ask your files"),
            tr("Answers quote your own documents, and each citation opens the passage it came from."),
            ChatModelOffer(session),
        )
        self._build_layout()
        self.setFocusProxy(self.query_input)

        self.query_input.submitted.connect(self._submit_question)
        self.query_input.escape_pressed.connect(self._handle_escape)
        self.history.conversation_selected.connect(self._open_conversation)
        self.history.conversation_deleted.connect(self.start_new_conversation)
        self.preview.open_requested.connect(
            lambda reveal: file_actions.open_file(session, self.preview.navigator.target[0], reveal)
        )
        session.collection_changed.connect(self.start_new_conversation)
        session.conversations_changed.connect(self.start_new_conversation)
        session.settings_changed.connect(self._update_widgets)
        session.settings_changed.connect(self._close_source)  # its file may now be hidden
        w.add_shortcut(self, "Esc", self._handle_escape)
        w.add_shortcut(self, "Ctrl+Shift+C", self.preview.copy_excerpt)
        w.add_shortcut(self, "Ctrl+N", self.start_new_conversation)
        self.start_new_conversation()

    def _build_layout(self) -> None:
        new_button = w.create_button(tr("New conversation"), self.start_new_conversation, icon_name="plus")
        header = w.create_row(
            self.title, new_button, self._menu_button, margins=(18, 14, 16, 12), stretch_item=self.title
        )
        input_row = w.create_row(
            self.query_input,
            self.quotes_only,
            self.send_button,
            self.stop_button,
            spacing=6,
            margins=8,
            stretch_item=self.query_input,
        )
        composer = w.create_frame(
            w.create_column(w.create_row(self.scope, None), w.create_frame(input_row, "card"), spacing=6)
        )
        composer.setMaximumWidth(WIDTH)
        footer = w.create_row(None, composer, None, spacing=0, margins=(24, 0, 24, 0))
        footer.setStretch(1, 1000)
        body = w.create_column(self._scroll, self._empty_state)
        conversation_pane = w.create_frame(w.create_column(body, footer, stretch_item=body))
        conversation_pane.setMinimumWidth(400)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=2)
        splitter.addWidget(conversation_pane)
        splitter.addWidget(self.preview)
        splitter.setSizes([5000, 5000])
        middle = w.create_row(self.history, splitter, spacing=0, margins=(0, 0, 16, 16))
        self.setLayout(w.create_column(header, middle, spacing=0, stretch_item=middle))

    def start_new_conversation(self) -> None:
        self._reset_conversation(None)
        self.history.reload_conversations()
        self.query_input.setFocus()

    def start_scoped_conversation(self, question: str, within: tuple[str, ...]) -> None:
        """Start a conversation restricted to the paths `within`, and ask `question` unless it is empty."""
        self.start_new_conversation()
        self._set_scope(within)
        if question:
            self.ask_question(AskInput(question))

    def ask_question(self, ask_input: AskInput, retried_turn: TurnView | None = None) -> None:
        if self.active_call:
            return
        session, generation, question = self._session, self._generation, ask_input.question
        earlier_turns = self.turns[: self.turns.index(retried_turn)] if retried_turn else self.turns
        # An earlier attempt at the same question is not its context.
        history = [
            Turn(previous.question, previous.answer.text)
            for previous in earlier_turns
            if previous.answer and not (retried_turn and previous.question == question)
        ]
        turn = self._add_turn(ask_input)

        def finish_call(_: object = None) -> None:
            if generation == self._generation:
                self.active_call = None
                self._update_widgets()
            self.history.reload_conversations()

        def handle_saved(conversation_id: int) -> None:
            if generation == self._generation:
                self.history.open_conversation_id = conversation_id
            finish_call()

        def handle_event(event: AnswerEvent) -> None:
            turn.handle_event(event)
            if event.phase == "done" and event.answer:
                session.record_answer(question, event.answer)
                conversation_key = self.history.open_conversation_id, session.collection
                session.client.call(
                    remote_procedures.save_turn, *conversation_key, question, event.answer
                ).add_callbacks(self, handle_saved, handle_error)

        def handle_error(error: str) -> None:
            if generation == self._generation:
                turn.show_error(error) if turn.answer is None else session.show_error(error)
            finish_call()

        self.active_call = session.client.call_in_queue(
            "ask",
            remote_library.ask_stream,
            question,
            history=history,
            collection=session.collection,
            within=self._within,
            use_model=not self.quotes_only.isChecked(),
            cancel=CANCEL_EVENT,
            without=ask_input.without,
            extend=ask_input.extend,
            reading=ask_input.reading,
        ).add_callbacks(self, on_error=handle_error)
        self.active_call.add_item_callback(self, handle_event)
        self.quotes_only.setChecked(False)
        self._update_widgets()

    def hideEvent(self, event: QEvent) -> None:
        self.card.hide_immediately()

    def _submit_question(self) -> None:
        if (question := self.query_input.text().strip()) and not self.active_call:
            self.query_input.clear()
            self.ask_question(AskInput(question))

    def _cancel_answer(self) -> None:
        if self.active_call:
            self._session.client.cancel_call(self.active_call)

    def _handle_escape(self) -> None:
        if self.active_call:
            self._cancel_answer()
        else:
            self._close_source()

    def _reset_conversation(self, conversation: Conversation | None) -> None:
        self._cancel_answer()
        if self.active_call:
            self.active_call.discarded = True
        self.active_call = None
        self._generation += 1
        for turn in self.turns:
            turn.hide()
            turn.deleteLater()
        self.turns = []
        self._anchor.clear_turns()
        self.history.open_conversation_id = conversation.id if conversation else None
        self._set_scope(())
        self._close_source()
        self._update_widgets()

    def _open_conversation(self, conversation: Conversation) -> None:
        def show_turns(turns: list[SavedTurn]) -> None:
            if turns and generation == self._generation:
                self._add_turn(AskInput(turns[0].question)).show_answer(turns[0].answer)
                self._update_widgets()
                QTimer.singleShot(0, self, partial(show_turns, turns[1:]))  # one turn per event loop pass

        # Follow-ups use the earlier turns as context, so restore the conversation's collection too.
        session = self._session
        session.select_collection(
            conversation.collection if conversation.collection in session.collections else None
        )
        self._reset_conversation(conversation)
        generation = self._generation
        session.client.call(remote_library.conversations.list_turns, conversation.id).add_callbacks(
            self, show_turns
        )

    def _add_turn(self, ask_input: AskInput) -> TurnView:
        if self.turns:
            self.turns[-1].retry_button.hide()
        turn = TurnView(self._session, self.card, ask_input)
        turn.source_activated.connect(partial(self._show_source, turn))
        turn.retry_requested.connect(lambda retry: self.ask_question(retry, retried_turn=turn))
        turn.column_requested.connect(self.ask_question)
        self.turns.append(turn)
        self._transcript.addWidget(turn)
        self._anchor.add_turn(turn)
        return turn

    def _set_scope(self, paths: tuple[str, ...]) -> None:
        self._within = paths
        name = (
            formatting.format_file_name(paths[0])
            if len(paths) == 1
            else tr_plural(len(paths), "1 file", "{n} files")
        )
        remove = partial(self._set_scope, ())
        self.scope.set_widgets(
            *([w.create_chip(tr("Only in {name}", name=name), tr("Ask all files"), remove)] if paths else [])
        )

    def _show_source(self, turn: TurnView, source: Citation | Hit) -> None:
        self.card.hide_immediately()
        self.history.setVisible(self.width() >= MIN_THREE_PANE_WIDTH)
        self.preview.show()
        if isinstance(source, Hit):
            self.preview.show_hit(source, turn.question)
        else:
            cited = turn.displayed_answer.citations if turn.displayed_answer else []
            self.preview.show_citation(
                source, [c for c in cited if (c.path, c.member) == (source.path, source.member)]
            )
            self._session.record_choice("cite", turn.question, source.path, source.member)

    def _close_source(self) -> None:
        self.preview.clear_preview()
        self.preview.hide()
        self.history.show()

    def _update_widgets(self) -> None:
        settings = self._session.settings
        self.title.setText(formatting.format_single_line(self.turns[0].question) if self.turns else tr("Ask"))
        self.query_input.setPlaceholderText(
            tr("Ask a follow-up") if self.turns else tr("Ask a question about your files")
        )
        self._scroll.setVisible(bool(self.turns))
        self._empty_state.setVisible(not self.turns)
        self.send_button.setVisible(not self.active_call)
        self.stop_button.setVisible(bool(self.active_call))
        self.quotes_only.setVisible(bool(settings.chat) and not settings.quotes_only)
        self._menu_button.setEnabled(self.history.open_conversation_id is not None)
        # Answers are created after the input, but must precede it in the tab order.
        tab_stops = [widget for turn in self.turns for widget in list_tab_stops(turn)]
        for first, second in pairwise([self.history.list_view, *tab_stops, self.query_input]):
            self.setTabOrder(first, second)

    def _fill_menu(self, menu: QMenu) -> None:
        w.add_action(menu, tr("Export as Markdown…"), self.history.export_conversation, "download")
        w.add_action(menu, tr("Delete…"), self.history.delete_conversation, "trash")
