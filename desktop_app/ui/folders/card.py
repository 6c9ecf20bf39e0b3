"""The card of a watched folder, with its progress by stage and its actions."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QMenu

from desktop_app.results import FolderStatus
from desktop_app.ui import file_actions, formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr, tr_plural
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import dialogs


class StageProgressView(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.bar, self.state = w.create_progress_bar(name), w.ElidedLabel(variant="small")
        self.setLayout(w.create_column(w.ElidedLabel(name), self.bar, self.state, spacing=5))

    def set_status(self, done: int, total: int, state: str) -> None:
        w.set_progress(self.bar, done, total)
        self.state.setText(state)


class FolderCard(QFrame):
    def __init__(self, session: WindowSession, path: str) -> None:
        super().__init__()
        self._session, self.path = session, path
        self._collection: str | None = None
        self.summary_label = w.ElidedLabel(variant="small")
        self.keyword_stage, self.embedding_stage, self.ocr_stage = (
            StageProgressView(tr("Words")),
            StageProgressView(tr("Meaning")),
            StageProgressView(tr("Scans")),
        )
        self.collection = w.attach_menu(
            w.set_accessible_name(w.create_button("", variant="filter"), tr("Collection")),
            self._fill_collection_menu,
        )
        self.offline_notice = w.create_notice(
            tr("Offline. Its files can still be searched. Plug its drive in, or say where it has moved."),
            w.create_button(tr("Locate…"), self.relocate_folder),
        )
        titles = w.create_column(
            w.ElidedLabel(formatting.format_file_name(path), "strong"), self.summary_label, spacing=1
        )
        menu_button = w.attach_menu(
            w.create_icon_button("more", tr("Folder actions")), self._fill_action_menu
        )
        header = w.create_row(
            w.IconWidget("folder", "accent", 26), 2, titles, self.collection, menu_button, stretch_item=titles
        )
        stages = w.create_row(self.keyword_stage, self.embedding_stage, self.ocr_stage, spacing=24)
        w.set_variant(self, "card").setLayout(
            w.create_column(header, self.offline_notice, stages, spacing=14, margins=16)
        )

    def set_status(self, folder: FolderStatus) -> None:
        self._collection = folder.collection
        self.collection.setText(w.escape_mnemonics(folder.collection or tr("No collection")))
        self.offline_notice.setVisible(not folder.online)
        unread = tr_plural(folder.unread, "1 by name only", "{n} by name only") if folder.unread else ""
        count = tr_plural(folder.files, "1 file", "{n} files")
        self.summary_label.setText(
            formatting.join_with_dots(formatting.abbreviate_path(self.path), count, unread)
        )
        extracted_count, ready = (
            folder.files - folder.pending,
            tr("Ready") if folder.files else tr("No files found yet"),
        )
        state = tr("{done} of {total} files", done=f"{extracted_count:,}", total=f"{folder.files:,}")
        self.keyword_stage.set_status(extracted_count, folder.files, state if folder.pending else ready)
        if folder.embedded < folder.passages or folder.pending:
            state = tr(
                "{done} of {total} passages", done=f"{folder.embedded:,}", total=f"{folder.passages:,}"
            )
            self.embedding_stage.set_status(folder.embedded, folder.passages, state)
        else:
            self.embedding_stage.set_status(folder.files, folder.files, ready)
        state = (
            tr_plural(folder.awaiting_ocr, "1 waiting", "{n} waiting")
            if folder.awaiting_ocr
            else tr("None waiting")
        )
        ocr_enabled = self._session.settings.ocr
        self.ocr_stage.set_status(
            (extracted_count - folder.awaiting_ocr) * ocr_enabled,
            folder.files,
            state if ocr_enabled else tr("Turned off"),
        )

    def assign_collection(self, collection: str) -> None:
        self._session.client.call(remote_library.add_folder, self.path, collection)

    def relocate_folder(self) -> None:
        if new_path := dialogs.select_directory(self, tr("Where is this folder now?")):
            self._session.start_job(
                "relocate", tr("Moving a folder"), remote_library.relocate_folder, self.path, new_path
            )

    def request_removal(self) -> None:
        self._session.client.call(remote_library.conversations.count_citing, self.path).add_callbacks(
            self, self._confirm_removal
        )

    def _confirm_removal(self, citing_count: int) -> None:
        session = self._session
        delete_checkbox = QCheckBox(
            tr_plural(
                citing_count,
                "Also delete the conversation that quotes it",
                "Also delete the {n} conversations that quote it",
            )
        )
        title = tr("Remove {name} from the library?", name=formatting.format_file_name(self.path))
        detail = tr("Its files will no longer be found. The files themselves are not touched.")
        if dialogs.ask_confirmation(
            self.window(), title, detail, tr("Remove"), *([delete_checkbox] if citing_count else [])
        ):
            call = session.client.call_in_queue(
                "folders", remote_library.remove_folder, self.path, delete_chats=delete_checkbox.isChecked()
            )
            if delete_checkbox.isChecked():
                call.add_callbacks(session, lambda _: session.conversations_changed.emit())

    def _fill_collection_menu(self, menu: QMenu) -> None:
        for name in ("", *self._session.collections):
            icon_name = "check" if name == (self._collection or "") else ""
            w.add_action(menu, name or tr("No collection"), partial(self.assign_collection, name), icon_name)
        menu.addSeparator()
        w.add_action(menu, tr("New collection…"), self._prompt_new_collection, "plus")

    def _prompt_new_collection(self) -> None:
        name = w.set_accessible_name(
            QLineEdit(placeholderText=tr("Such as Work, Home or a client")), tr("Collection")
        )
        detail = tr("While a collection is chosen in the sidebar, nothing outside it is found or quoted.")
        if (
            dialogs.ask_confirmation(self, tr("New collection"), detail, tr("Create"), name)
            and name.text().strip()
        ):
            self.assign_collection(name.text().strip())

    def _fill_action_menu(self, menu: QMenu) -> None:
        w.add_action(
            menu, tr("Show in folder"), lambda: file_actions.open_file(self._session, self.path, True), "open"
        )
        w.add_action(menu, tr("It has moved…"), self.relocate_folder, "folder")
        w.add_action(menu, tr("Remove from the library…"), self.request_removal, "trash")
