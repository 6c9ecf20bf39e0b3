"""Lists, fetches, uses and removes models."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QWidget

from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr, tr_plural
from desktop_app.ui.rpc.stubs import CANCEL_EVENT, PROGRESS_CALLBACK, remote_library
from desktop_app.ui.session import WindowSession
from desktop_app.ui.settings.chat_model_offer import use_model
from desktop_app.ui.widgets import dialogs

if TYPE_CHECKING:
    from desktop_app.services.model_manager import ModelInfo, SwitchCost


def switch_embedder(parent: QWidget, session: WindowSession, name: str) -> None:
    """Show the estimated cost of switching to the embedder `name`, and switch if the user confirms."""

    def confirm_switch(cost: SwitchCost) -> None:
        lines = [
            tr(
                "Passages to index again: {n} ({time}).",
                n=f"{cost.passages:,}",
                time=formatting.format_duration(cost.seconds),
            ),
            tr("Download: {size}.", size=formatting.format_size(cost.download_bytes))
            if cost.download_bytes
            else "",
            tr("Search keeps working meanwhile, and the switch can be undone."),
        ]
        title = tr("Switch to {name}?", name=formatting.format_model_name(name))
        if dialogs.ask_confirmation(parent.window(), title, "\n".join(filter(None, lines)), tr("Switch")):
            use_model(session, "embedder", name)

    session.client.call_in_queue("models", remote_library.models.switch_cost, name).add_callbacks(
        parent, confirm_switch
    )


class ModelsSection(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._shown_state: object = None
        roles = {
            "chat": (tr("Chat model"), tr("Writes answers from the quotes. Optional.")),
            "embedder": (tr("Embedder"), tr("Finds passages by their meaning.")),
            "reranker": (tr("Reranker"), tr("Puts the best passages first, and picks the quotes.")),
        }
        self.model_lists = {role: w.DynamicPanel(w.create_column(spacing=8)) for role in roles}
        self.switch_notice_panel = w.DynamicPanel()
        cards = []
        for role, (title, detail) in roles.items():
            other_button = w.attach_menu(
                w.create_button(tr("Another model"), variant="filter"),
                partial(self._fill_other_model_menu, role),
            )
            titles = w.create_column(
                w.create_label(title, "heading"), w.create_label(detail, "small"), spacing=2
            )
            extra = [self.switch_notice_panel] if role == "embedder" else []
            cards.append(
                w.create_card(w.create_row(titles, None, other_button), *extra, self.model_lists[role])
            )
        mirror = QLineEdit(session.settings.mirror, placeholderText="https://huggingface.co")
        mirror.setFixedWidth(280)
        mirror.editingFinished.connect(lambda: session.update_settings(mirror=mirror.text().strip()))
        sources = w.create_card(
            w.create_form_row(tr("Download mirror"), tr("For where Hugging Face cannot be reached."), mirror),
            w.create_separator(),
            w.create_form_row(
                tr("Models as one file"),
                tr("For a computer that is never online."),
                w.create_button(tr("Export…"), self._export_models),
                w.create_button(tr("Import…"), self._import_models),
            ),
        )
        self.setLayout(w.create_column(*cards, sources, spacing=14))
        session.settings_changed.connect(self._load_models)
        session.jobs_changed.connect(self._load_models)

    def showEvent(self, event: QEvent) -> None:
        self._load_models()

    def select_model(self, role: str, name: str) -> None:
        if role == "embedder":
            switch_embedder(self, self._session, name)
        elif name:
            use_model(self._session, role, name)

    def _load_models(self) -> None:
        if self.isVisible():
            self._session.client.call_latest("model-list", remote_library.models.list).add_callbacks(
                self, self._show_models
            )

    def _show_models(self, models: list[ModelInfo]) -> None:
        session, settings = self._session, self._session.settings
        state = models, settings, set(session.jobs)
        if state == self._shown_state:
            return
        self._shown_state = state
        for role, panel in self.model_lists.items():
            panel.set_widgets(*(self._create_model_row(model) for model in models if model.role == role))
            panel.setEnabled(f"model-{role}" not in session.jobs)
        if name := settings.pending_embedder:
            text = tr(
                "Switching to {name}. The present model serves until then.",
                name=formatting.format_model_name(name),
            )
        elif name := settings.previous_embedder:
            text = tr(
                "Before the last switch, the embedder was {name}.", name=formatting.format_model_name(name)
            )
        else:
            self.switch_notice_panel.set_widgets()
            return
        undo_button = w.create_button(
            tr("Undo the switch"), lambda: self._call_and_reload(remote_library.models.undo_switch)
        )
        self.switch_notice_panel.set_widgets(
            w.create_notice(text, undo_button, variant="offer", icon_name="history")
        )

    def _create_model_row(self, model: ModelInfo) -> QWidget:
        languages = {"zh": tr("Chinese"), "en": tr("English")}
        details = formatting.join_with_dots(
            " + ".join(languages.get(code, code) for code in model.languages),
            formatting.format_size(model.size) if model.size else "",
            model.licence,
            tr("installed") if model.installed else tr("not downloaded"),
            "" if model.tested else tr("not tested with Leafmark"),
        )
        name = w.ElidedLabel(formatting.format_model_name(model.name))
        name.setToolTip(w.escape_tooltip(model.name))
        titles = w.create_column(name, w.ElidedLabel(details, "small"), spacing=1)
        button_text = tr("Use") if model.installed else tr("Download and use")
        use_button = w.create_button(button_text, partial(self.select_model, model.role, model.name))
        menu_button = w.attach_menu(
            w.create_icon_button("more", tr("Model actions")), partial(self._fill_action_menu, model)
        )
        menu_button.setEnabled(not (model.in_use and model.installed) or model.role == "chat")
        line = w.create_row(
            titles,
            w.create_label(tr("In use"), "code") if model.in_use else use_button,
            menu_button,
            stretch_item=titles,
        )
        return w.create_frame(w.create_column(w.create_separator(), line))

    def _fill_action_menu(self, model: ModelInfo, menu: QMenu) -> None:
        role, name = model.role, formatting.format_model_name(model.name)

        def download_model() -> None:
            title = tr("Getting {name}", name=name)
            self._session.start_job(
                f"model-{role}",
                title,
                remote_library.models.fetch,
                role,
                model.name,
                progress=PROGRESS_CALLBACK,
                cancel=CANCEL_EVENT,
            )

        def remove_model() -> None:
            detail = tr("A download is deleted. A file of your own is only forgotten.")
            if dialogs.ask_confirmation(self, tr("Remove {name}?", name=name), detail, tr("Remove")):
                self._call_and_reload(remote_library.models.remove, role, model.name)

        if model.in_use and role == "chat":
            w.add_action(
                menu,
                tr("Stop using it"),
                lambda: self._call_and_reload(remote_library.models.use, "chat", None),
                "stop",
            )
        if model.installed:
            w.add_action(menu, tr("Remove…"), remove_model, "trash")
        else:
            w.add_action(menu, tr("Download without using"), download_model, "download")

    def _fill_other_model_menu(self, role: str, menu: QMenu) -> None:
        def prompt_model_name() -> None:
            example = "owner/repository/file.gguf" if role == "chat" else "owner/model"
            name = w.set_accessible_name(QLineEdit(placeholderText=example), tr("Model name"))
            detail = tr("It is downloaded from Hugging Face. No code that comes with it is run.")
            if (
                dialogs.ask_confirmation(self, tr("Model name"), detail, tr("Use"), name)
                and name.text().strip()
            ):
                self.select_model(role, name.text().strip())

        def prompt_model_path() -> None:
            title = tr("Choose a model")
            path = (
                dialogs.select_input_file(self, title, "GGUF (*.gguf)")
                if role == "chat"
                else dialogs.select_directory(self, title)
            )
            if path:
                self.select_model(role, path)

        w.add_action(menu, tr("By its Hugging Face name…"), prompt_model_name, "download")
        w.add_action(menu, tr("From this computer…"), prompt_model_path, "folder")

    def _call_and_reload[**P](self, method: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        self._session.client.call_in_queue("models", method, *args, **kwargs).add_callbacks(
            self, lambda _: self._load_models()
        )

    def _export_models(self) -> None:
        def handle_result(names: Sequence[str]) -> None:
            session.show_notice(tr_plural(len(names), "Exported 1 model", "Exported {n} models"))

        session = self._session
        if output_path := dialogs.select_output_file(self, tr("Export models"), "leafmark-models.zip"):
            session.start_job(
                "transfer", tr("Export models"), remote_library.models.export, output_path, overwrite=True
            ).add_callbacks(session, handle_result)

    def _import_models(self) -> None:
        def handle_result(names: Sequence[str]) -> None:
            session.show_notice(tr_plural(len(names), "Imported 1 model", "Imported {n} models"))

        session = self._session
        if file := dialogs.select_input_file(self, tr("Import models")):
            session.start_job(
                "transfer", tr("Import models"), remote_library.models.import_, file
            ).add_callbacks(session, handle_result)
