"""Lists the files whose text was not fully extracted, with the reason for each."""

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtWidgets import QFrame, QLineEdit, QTreeView

from desktop_app.results import FileStatus
from desktop_app.ui import file_actions, formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import localize_message, tr, tr_plural
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import dialogs

ModelIndex = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()


def format_reason(file: FileStatus) -> str:
    return localize_message(file.reason) if file.reason else tr("Waiting to be read")


class SkippedFilesModel(QAbstractTableModel):
    def __init__(self, parent: QFrame) -> None:
        super().__init__(parent)
        self.files: list[FileStatus] = []

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.files)

    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        return (tr("File"), tr("Reason"))[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: ModelIndex, role: int = 0) -> str | None:
        file = self.files[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return (
                formatting.format_single_line(format_reason(file))
                if index.column()
                else formatting.format_file_name(file.path)
            )
        return (
            w.escape_tooltip(f"{file.path}\n{format_reason(file)}")
            if role == Qt.ItemDataRole.ToolTipRole
            else None
        )


class SkippedFilesCard(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._problem_files: list[FileStatus] = []
        self.model = SkippedFilesModel(self)
        self.table = w.create_table(tr("Files that were not read"), self.model)
        self.table.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.table.activated.connect(
            lambda index: file_actions.open_file(session, self.model.files[index.row()].path, True)
        )
        self.filter_input = w.set_accessible_name(
            QLineEdit(placeholderText=tr("Filter by name or reason")), tr("Filter")
        )
        self.filter_input.textChanged.connect(self._apply_filter)
        self.retry_button = w.create_button(tr("Retry selected"), self._retry_selected, icon_name="retry")
        self.include_button = w.create_button(tr("Include…"), self._include_selected)
        self.retry_all = w.create_button(tr("Retry all"), lambda: self._retry_files([]))
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        self.summary = w.create_label(variant="small", wrap=True)
        self._body = w.create_frame(
            w.create_column(
                w.create_row(self.filter_input, self.include_button, self.retry_button, self.retry_all),
                self.table,
            )
        )
        self._body.hide()
        title = w.create_label(tr("Files that were not read"), "strong")
        w.set_variant(self, "card").setLayout(w.create_column(title, self.summary, self._body, margins=16))
        self._reload_timer = QTimer(self, singleShot=True, interval=2000)
        self._reload_timer.timeout.connect(self._load_files)
        session.status_changed.connect(self._schedule_reload)

    def showEvent(self, event: QEvent) -> None:
        self._load_files()

    def _schedule_reload(self) -> None:
        if self.isVisible() and not self._reload_timer.isActive():
            self._reload_timer.start()

    def _load_files(self) -> None:
        self._session.client.call_latest("skipped", remote_library.files, problems_only=True).add_callbacks(
            self, self._handle_files
        )

    def _handle_files(self, problems: list[FileStatus]) -> None:
        summary = tr_plural(
            len(problems),
            "1 file was not read, or only in part. It is still found by name.",
            "{n} files were not read, or only in part. They are still found by name.",
        )
        self.summary.setText(
            summary if problems else tr("None. A locked or damaged file would be listed here.")
        )
        self._body.setVisible(bool(problems))
        if problems != self._problem_files:
            self._problem_files = problems
            self._apply_filter()
            rows_height = min(len(problems), 8) * max(self.table.sizeHintForRow(0), 30)
            self.table.setFixedHeight(self.table.header().sizeHint().height() + rows_height + 4)

    def _apply_filter(self) -> None:
        filter_text = self.filter_input.text().strip().casefold()
        self.model.beginResetModel()
        self.model.files = [
            file
            for file in self._problem_files
            if not filter_text or filter_text in f"{file.path}\n{format_reason(file)}".casefold()
        ]
        self.model.endResetModel()
        self._update_buttons()

    def _update_buttons(self) -> None:
        self.retry_button.setEnabled(self.table.selectionModel().hasSelection())
        self.include_button.setVisible(any(file.has_secrets for file in self.model.files))
        self.include_button.setEnabled(any(file.has_secrets for file in self._list_selected_files()))

    def _list_selected_files(self) -> list[FileStatus]:
        return [self.model.files[index.row()] for index in self.table.selectionModel().selectedRows()]

    def _include_selected(self) -> None:
        session, paths = (
            self._session,
            [file.path for file in self._list_selected_files() if file.has_secrets],
        )
        title = (
            tr("Include {name} in full?", name=formatting.format_file_name(paths[0]))
            if len(paths) == 1
            else tr("Include {n} files in full?", n=len(paths))
        )
        detail = tr(
            "Passwords and keys will be searchable, also by programs that use Leafmark. "
            "You can undo this in Settings, under Privacy."
        )
        if dialogs.ask_confirmation(self, title, detail, tr("Include")):
            session.client.call(remote_library.include_files, paths).add_callbacks(
                self, lambda _: session.show_notice(tr("They will be read again."))
            )

    def _retry_selected(self) -> None:
        self._retry_files([file.path for file in self._list_selected_files()])

    def _retry_files(self, paths: list[str]) -> None:
        call = self._session.client.call_in_queue("folders", remote_library.retry, paths)
        call.add_callbacks(self, lambda _: self._session.show_notice(tr("They will be read again.")))
