"""The Settings page. Every change is saved as it is made."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame, QKeySequenceEdit, QWidget

from desktop_app import __version__
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import WindowSession
from desktop_app.ui.settings.maintenance import MaintenanceSection
from desktop_app.ui.settings.models import ModelsSection
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.inputs import ListSettingEditor, SettingCheckBox, SettingComboBox


def create_general_section(session: WindowSession) -> QWidget:
    system = tr("As the system")
    languages = {"system": system, "en": "English", "zh": "简体中文"}
    themes = {"system": system, "light": tr("Light"), "dark": tr("Dark")}
    cpu_modes = {
        "low": tr("One core"),
        "normal": tr("All cores, one on battery"),
        "full": tr("Always all cores"),
    }
    shortcut_edit = QKeySequenceEdit(QKeySequence(session.settings.shortcut))
    shortcut_edit.setMaximumSequenceLength(1)
    shortcut_edit.setClearButtonEnabled(True)
    shortcut_edit.setFixedWidth(220)
    shortcut_edit.keySequenceChanged.connect(
        lambda sequence: session.update_settings(shortcut=sequence.toString())
    )
    window_card = w.create_card(
        w.create_form_row(tr("Language"), "", SettingComboBox(session, "language", languages)),
        w.create_separator(),
        w.create_form_row(tr("Theme"), "", SettingComboBox(session, "theme", themes)),
        w.create_separator(),
        w.create_form_row(
            tr("Quick search shortcut"),
            tr("Works from any program. On Wayland, bind a key to the command: leafmark show"),
            shortcut_edit,
        ),
        w.create_separator(),
        w.create_form_row(
            tr("Start at login"),
            tr("Leafmark waits in the tray and keeps the library up to date."),
            SettingCheckBox(session, "start_at_login"),
        ),
    )
    processing_card = w.create_card(
        w.create_form_row(
            tr("Processor use"),
            tr("Indexing always gives way to other programs."),
            SettingComboBox(session, "cpu", cpu_modes),
        ),
        w.create_separator(),
        w.create_form_row(
            tr("Read scans and pictures"),
            tr("Their text is recognised after all else."),
            SettingCheckBox(session, "ocr"),
        ),
        w.create_separator(),
        w.create_form_row(
            tr("Always answer with quotes only"),
            tr("The chat model is not used, even when one is installed."),
            SettingCheckBox(session, "quotes_only"),
        ),
    )
    return w.create_frame(w.create_column(window_card, processing_card, spacing=14))


def _create_list_card(session: WindowSession, setting: str, title: str, detail: str, example: str) -> QWidget:
    return w.create_card(
        w.create_form_row(title, detail), ListSettingEditor(session, setting, title, example)
    )


def create_vocabulary_section(session: WindowSession) -> QWidget:
    words = tr("Names and terms of your own, one a line, so that they are searched as a whole.")
    synonyms = tr("One group a line, joined by =. A search for any of them finds the others.")
    return w.create_frame(
        w.create_column(
            _create_list_card(session, "words", tr("Dictionary"), words, "阿波罗计划"),
            _create_list_card(session, "synonyms", tr("Synonyms"), synonyms, "苹果手机 = iPhone"),
            spacing=14,
        )
    )


def create_privacy_section(session: WindowSession) -> QWidget:
    def clear_feedback() -> None:
        detail = tr("Rankings forget what you chose, and Insights starts again from nothing.")
        if dialogs.ask_confirmation(learning, tr("Clear all feedback?"), detail, tr("Clear")):
            session.client.call(remote_library.learning.clear).add_callbacks(
                session, lambda _: session.show_notice(tr("Cleared"))
            )

    terms = tr(
        "One a line. A file that holds any of them is never shown, quoted or served to other programs."
    )
    learning = w.create_card(
        w.create_form_row(
            tr("Learn from use"),
            tr(
                "What you open ranks higher next time, and Insights is filled. It all stays on this computer."
            ),
            SettingCheckBox(session, "feedback"),
        ),
        w.create_separator(),
        w.create_form_row(tr("Feedback so far"), "", w.create_button(tr("Clear…"), clear_feedback)),
    )
    sensitive = _create_list_card(
        session, "sensitive_terms", tr("Sensitive terms"), terms, tr("Strictly confidential")
    )
    included_files = _create_list_card(
        session,
        "included_files",
        tr("Included files"),
        tr("One path a line. These are indexed in full, with the passwords or keys that they hold."),
        "~/Documents/logins.csv",
    )
    removed_folders = _create_list_card(
        session,
        "removed_folders",
        tr("Removed folders"),
        tr("These are inside a watched folder, but are left out. Delete a line to index that folder again."),
        "~/Documents/Private",
    )
    return w.create_frame(w.create_column(sensitive, included_files, removed_folders, learning, spacing=14))


class SettingsPage(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._section_factories: dict[str, tuple[str, Callable[[WindowSession], QWidget]]] = {
            "general": (tr("General"), create_general_section),
            "models": (tr("Models"), ModelsSection),
            "vocabulary": (tr("Vocabulary"), create_vocabulary_section),
            "privacy": (tr("Privacy"), create_privacy_section),
            "maintenance": (tr("Maintenance"), MaintenanceSection),
        }
        self.sections: dict[str, QWidget] = {}
        self._tabs = {
            key: w.create_button(title, partial(self.show_section, key), "tab")
            for key, (title, _) in self._section_factories.items()
        }
        group = QButtonGroup(self)
        for tab in self._tabs.values():
            tab.setCheckable(True)
            group.addButton(tab)
        self._body = w.create_column()
        version = w.create_label(f"Leafmark {__version__}", "small")
        tabs = w.create_row(*self._tabs.values(), None, spacing=4)
        self.setLayout(w.create_page_layout(tr("Settings"), tabs, self._body, tools=(version,)))
        self.show_section("general")

    def show_section(self, key: str) -> None:
        if key not in self.sections:
            self.sections[key] = self._section_factories[key][1](self._session)
            self._body.addWidget(self.sections[key])
        self._tabs[key].setChecked(True)
        for name, section in self.sections.items():
            section.setVisible(name == key)
