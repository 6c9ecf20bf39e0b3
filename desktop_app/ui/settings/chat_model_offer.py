"""A card that offers the chat model that fits the machine's memory, while none is configured."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize

from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr
from desktop_app.ui.rpc.stubs import CANCEL_EVENT, PROGRESS_CALLBACK, remote_library, remote_procedures
from desktop_app.ui.session import WindowSession

if TYPE_CHECKING:
    from desktop_app.services.model_manager import ModelInfo


def use_model(session: WindowSession, role: str, name: str) -> None:
    title = tr("Getting {name}", name=formatting.format_model_name(name))
    session.start_job(
        f"model-{role}",
        title,
        remote_library.models.use,
        role,
        name,
        progress=PROGRESS_CALLBACK,
        cancel=CANCEL_EVENT,
    )


class ChatModelOffer(w.DynamicPanel):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._model_loaded = False
        self.accept_button = w.create_button("")
        session.client.call(remote_procedures.get_recommended_chat_model).add_callbacks(
            self, lambda result: self.show_offer(*result)
        )
        session.settings_changed.connect(self._update_widgets)
        session.jobs_changed.connect(self._update_widgets)

    def sizeHint(self) -> QSize:
        return QSize(600, super().sizeHint().height())

    def show_offer(self, model: ModelInfo | None, memory_bytes: int) -> None:
        """Offer `model`. None means that no model fits in `memory_bytes`."""
        title = tr("Optional: a chat model, for written answers")
        memory = f"{memory_bytes / 2**30:.0f} GB"  # in binary units, as memory is sold
        if model:
            size = formatting.format_size(model.size)
            self.accept_button = w.create_button(
                tr("Use it") if model.installed else tr("Download {size}", size=size),
                lambda: use_model(self._session, "chat", model.name),
                icon_name="download",
            )
            detail = tr(
                "{name} ({size}) is recommended for this computer's {memory} of memory, and runs offline. "
                "Without it, answers are quotes.",
                name=formatting.format_model_name(model.name),
                size=size,
                memory=memory,
            )
            row = w.create_form_row(title, detail, self.accept_button)
        else:
            self.accept_button = w.create_button("")  # `set_widgets` deletes the previous button
            detail = tr(
                "No chat model is recommended for this computer's {memory} of memory. Answers are quotes.",
                memory=memory,
            )
            row = w.create_form_row(title, detail)
        self.set_widgets(w.create_card(row))
        self._model_loaded = True
        self._update_widgets()

    def _update_widgets(self) -> None:
        settings = self._session.settings
        self.setVisible(self._model_loaded and not settings.chat and not settings.quotes_only)
        self.accept_button.setEnabled("model-chat" not in self._session.jobs)
