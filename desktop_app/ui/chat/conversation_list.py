"""The list of saved conversations."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem

from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr
from desktop_app.ui.rpc.stubs import remote_library, remote_procedures
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import dialogs

if TYPE_CHECKING:
    from desktop_app.services.conversations import Conversation


class ConversationList(QFrame):
    conversation_selected = Signal(object)  # a Conversation
    conversation_deleted = Signal()  # the open conversation was deleted

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.open_conversation_id: int | None = None
        self._conversations: list[Conversation] = []
        self.filter_input = w.set_accessible_name(
            QLineEdit(placeholderText=tr("Search conversations")), tr("Search conversations")
        )
        self.list_view = w.set_accessible_name(QListWidget(), tr("Conversations"))
        self.list_view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list_view.setUniformItemSizes(True)
        self.list_view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list_view.addAction(tr("Export as Markdown…")).triggered.connect(
            lambda: self.export_conversation()
        )
        delete_action = self.list_view.addAction(tr("Delete…"), "Del")
        delete_action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        delete_action.triggered.connect(lambda: self.delete_conversation())
        self._empty_label = w.create_label(variant="small", wrap=True)
        w.set_variant(self, "aside").setLayout(
            w.create_column(self.filter_input, self._empty_label, self.list_view, margins=(14, 0, 12, 0))
        )
        self.setFixedWidth(236)
        self.filter_input.textChanged.connect(self.reload_conversations)
        self.list_view.itemSelectionChanged.connect(self._emit_selection)  # focus alone sets the current row
        session.conversations_changed.connect(self.reload_conversations)
        session.collection_changed.connect(self.reload_conversations)
        self.reload_conversations()

    def reload_conversations(self) -> None:
        self._session.client.call_latest(
            "history", remote_library.conversations.list, self.filter_input.text()
        ).add_callbacks(self, self._show_conversations)

    def export_conversation(self) -> None:
        session, conversation_id = self._session, self.open_conversation_id
        if conversation_id and (
            output_path := dialogs.select_output_file(self, tr("Export as Markdown"), "conversation.md")
        ):
            call = session.client.call(remote_procedures.export_conversation, conversation_id, output_path)
            call.add_callbacks(
                self,
                lambda _: session.show_notice(
                    tr("Saved {name}", name=formatting.format_file_name(output_path))
                ),
            )

    def delete_conversation(self) -> None:
        detail = tr("Its questions, answers and quotes are erased. Your files are not touched.")
        if self.open_conversation_id and dialogs.ask_confirmation(
            self, tr("Delete this conversation?"), detail, tr("Delete")
        ):
            call = self._session.client.call(remote_library.conversations.delete, self.open_conversation_id)
            call.add_callbacks(self, lambda _: self.reload_conversations())
            self.conversation_deleted.emit()

    def _emit_selection(self) -> None:
        for index in self.list_view.selectedIndexes():
            self.conversation_selected.emit(self._conversations[index.row()])

    def _show_conversations(self, conversations: list[Conversation]) -> None:
        self._conversations = [
            conversation
            for conversation in conversations
            if self._session.collection in (None, conversation.collection)
        ]
        self.list_view.blockSignals(True)
        self.list_view.clear()
        for conversation in self._conversations:
            item = QListWidgetItem(formatting.format_single_line(conversation.title[:200]), self.list_view)
            item.setToolTip(
                w.escape_tooltip(
                    formatting.join_with_dots(
                        conversation.title[:200],
                        conversation.collection,
                        formatting.format_date(conversation.updated),
                    )
                )
            )
            if conversation.id == self.open_conversation_id:
                self.list_view.setCurrentItem(item)
        self.list_view.blockSignals(False)
        self._empty_label.setText(
            tr("None match.") if self.filter_input.text() else tr("Conversations are saved here.")
        )
        self._empty_label.setVisible(not self._conversations)
