"""The Library page."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QFrame

from desktop_app.ui import formatting, theme
from desktop_app.ui import widgets as w
from desktop_app.ui.folders.card import FolderCard
from desktop_app.ui.folders.skipped import SkippedFilesCard
from desktop_app.ui.i18n import localize_message, tr
from desktop_app.ui.session import WindowSession
from desktop_app.ui.welcome.page import prompt_add_folder
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.inputs import ListSettingEditor


class LibraryPage(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.cards: dict[str, FolderCard] = {}
        self._shown_notices: list[str] = []
        self.status_label, self.notices, self._folders = (
            w.create_label(variant="muted", wrap=True),
            w.DynamicPanel(),
            w.create_column(spacing=12),
        )
        self.pause_button = w.create_button(
            "", lambda: session.update_settings(paused=not session.settings.paused)
        )
        add_button = w.create_button(
            tr("Add a folder…"), lambda: prompt_add_folder(self, session), "primary", "plus"
        )
        self.skipped = SkippedFilesCard(session)
        self.exclusions = ListSettingEditor(session, "exclusions", tr("Exclusions"), "*.log")
        exclusions = w.create_card(
            w.create_form_row(
                tr("Exclusions"),
                tr(
                    "One a line: a full path, or a pattern for a name. "
                    "Hidden files, keys, password stores and build folders are always left out."
                ),
                w.create_button(tr("Exclude a folder…"), self._exclude_folder),
            ),
            self.exclusions,
        )
        parts = self.status_label, self.notices, self._folders, self.skipped, exclusions
        self.setLayout(w.create_page_layout(tr("Library"), *parts, tools=(self.pause_button, add_button)))
        session.status_changed.connect(self._update_widgets)
        session.settings_changed.connect(self._update_widgets)

    def showEvent(self, event: QEvent) -> None:
        self._update_widgets()

    def _update_widgets(self) -> None:
        if not self.isVisible():
            return
        status, paused = self._session.status, self._session.settings.paused
        self.pause_button.setText(" " + (tr("Resume") if paused else tr("Pause")))
        self.pause_button.setAccessibleName(self.pause_button.text().strip())
        theme.set_icon(self.pause_button, "play" if paused else "pause")
        stages = [formatting.format_progress(progress) for progress in status.activity[1:]]
        self.status_label.setText(
            formatting.join_with_dots(
                formatting.format_status(status), *stages, formatting.format_time_left(status)
            )
        )
        if status.notices != self._shown_notices:
            self._shown_notices = status.notices
            self.notices.set_widgets(*(w.create_notice(localize_message(text)) for text in status.notices))
        for path in self.cards.keys() - {folder.path for folder in status.folders}:
            self.cards.pop(path).deleteLater()
        for index, folder in enumerate(status.folders):
            if folder.path not in self.cards:
                self.cards[folder.path] = FolderCard(self._session, folder.path)
                self._folders.insertWidget(index, self.cards[folder.path])
            self.cards[folder.path].set_status(folder)

    def _exclude_folder(self) -> None:
        if path := dialogs.select_directory(self, tr("Exclude a folder…"), next(iter(self.cards), "")):
            self._session.update_settings(exclusions=(*self._session.settings.exclusions, path))
