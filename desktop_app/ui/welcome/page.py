"""The Welcome page, which prompts for the first folder."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame

from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import is_chinese, tr
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import WindowSession
from desktop_app.ui.settings.chat_model_offer import ChatModelOffer
from desktop_app.ui.widgets import dialogs

if TYPE_CHECKING:
    from desktop_app.services.model_manager import ModelInfo


def prompt_add_folder(parent: QFrame, session: WindowSession) -> None:
    if path := dialogs.select_directory(parent, tr("Choose a folder to search")):
        session.add_folders([path])


class WelcomePage(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.choose_button = w.create_button(
            tr("Choose a folder…"), lambda: prompt_add_folder(self, session), "primary", "plus"
        )
        self.download_label = w.create_label(variant="small", wrap=True)
        title = w.create_label(tr("Find anything you have kept"), "display")
        subtitle = w.create_label(
            tr("Search your documents and get answers with citations, in English and Chinese."), "muted"
        )
        hint = w.create_label(tr("or drop folders anywhere in this window"), "muted")
        privacy_label = w.create_label(
            tr("Your files are only read, and never leave this computer."), "small"
        )
        logo = w.create_logo(64)
        for label in (logo, title, subtitle, hint, self.download_label):
            label.setAlignment(w.ALIGN_CENTER)
        privacy_row = w.create_row(None, w.IconWidget("lock", size=15), privacy_label, None, spacing=5)
        drop_area = w.create_frame(
            w.create_column(w.create_row(None, self.choose_button, None), hint, 10, privacy_row, margins=30),
            "drop",
        )
        content = w.create_frame(
            w.create_column(
                logo, 4, title, subtitle, 16, drop_area, self.download_label, 8, ChatModelOffer(session)
            )
        )
        content.setFixedWidth(600)
        other_language, name = ("en", "English") if is_chinese() else ("zh", "简体中文")
        toolbar = w.create_row(
            None,
            w.create_button(name, lambda: session.update_settings(language=other_language), "quiet"),
            w.create_button(
                tr("Settings"), lambda: session.page_requested.emit("settings"), "quiet", "settings"
            ),
        )
        self.setLayout(
            w.create_column(toolbar, None, w.create_row(None, content, None), None, 30, margins=14)
        )
        self.setFocusProxy(self.choose_button)
        session.client.call(remote_library.models.list).add_callbacks(self, self._show_download_size)

    def _show_download_size(self, models: list[ModelInfo]) -> None:
        if size := sum(
            model.size for model in models if model.in_use and not model.installed and model.role != "chat"
        ):
            self.download_label.setText(
                tr(
                    "Adding a folder starts a one-time download of the search models ({size}) "
                    "from Hugging Face. Keyword search works meanwhile.",
                    size=formatting.format_size(size),
                )
            )
        self.download_label.setVisible(bool(size))
