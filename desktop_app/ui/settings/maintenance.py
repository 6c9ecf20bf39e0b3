"""The Maintenance section: backup, restore, compaction and diagnostics."""

from datetime import date

from PySide6.QtWidgets import QFrame, QWidget

from desktop_app.results import Finding
from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import localize_message, tr
from desktop_app.ui.rpc.client import RpcCall
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets import dialogs


class MaintenanceSection(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.findings = w.DynamicPanel(w.create_column(spacing=8))
        storage_card = w.create_card(
            w.create_form_row(
                tr("Backup"),
                tr("Conversations, vocabulary, settings, feedback and the list of folders, as one file."),
                w.create_button(tr("Back up…"), self.create_backup),
                w.create_button(tr("Restore…"), self.restore_backup),
            ),
            w.create_separator(),
            w.create_form_row(
                tr("Erase deleted text"),
                tr("Clears deleted and excluded files out of the indexes. It also runs when idle."),
                w.create_button(tr("Compact"), self.compact_library),
            ),
            w.create_separator(),
            w.create_form_row(
                tr("Where the library is kept"),
                formatting.abbreviate_path(str(session.client.data_directory)),
            ),
        )
        diagnostics_card = w.create_card(
            w.create_form_row(
                tr("Check and repair"),
                tr("Examines the library, the models and this computer, and repairs what it can."),
                w.create_button(tr("Check now"), self.run_diagnostics),
            ),
            self.findings,
        )
        self.setLayout(w.create_column(storage_card, diagnostics_card, spacing=14))

    def create_backup(self) -> None:
        if output_path := dialogs.select_output_file(self, tr("Backup"), f"leafmark-{date.today()}.backup"):
            call = self._session.start_job(
                "backup", tr("Backup"), remote_library.backup, output_path, overwrite=True
            )
            self._notify_on_success(call, tr("Saved {name}", name=formatting.format_file_name(output_path)))

    def restore_backup(self) -> None:
        detail = tr("Conversations, settings and folders are replaced. A copy of the present ones is kept.")
        file = dialogs.select_input_file(self, tr("Restore"))
        if file and dialogs.ask_confirmation(self, tr("Restore this backup?"), detail, tr("Restore")):
            session = self._session
            call = session.start_job("restore", tr("Restore"), remote_library.restore, file)
            self._notify_on_success(call, tr("The backup was restored."))
            call.add_callbacks(session, lambda _: session.conversations_changed.emit())

    def compact_library(self) -> None:
        call = self._session.start_job("compact", tr("Compact"), remote_library.compact)
        self._notify_on_success(call, tr("Deleted text has been erased."))

    def run_diagnostics(self) -> None:
        call = self._session.start_job("doctor", tr("Check and repair"), remote_library.doctor)
        call.add_callbacks(
            self,
            lambda findings: self.findings.set_widgets(
                w.create_separator(), *map(_create_finding_row, findings)
            ),
        )

    def _notify_on_success(self, call: RpcCall[None], text: str) -> None:
        session = self._session
        call.add_callbacks(session, lambda _: session.show_notice(text))


def _create_finding_row(finding: Finding) -> QWidget:
    icon_name, color_name, state = {
        "ok": ("check", "accent", tr("Fine")),
        "repaired": ("retry", "accent", tr("Repaired")),
        "problem": ("warning", "danger", tr("Problem")),
    }[finding.state]
    line = w.create_form_row(
        localize_message(finding.subject), localize_message(finding.detail), w.create_label(state, "small")
    )
    line.insertWidget(0, w.IconWidget(icon_name, color_name))
    return w.create_frame(line)
