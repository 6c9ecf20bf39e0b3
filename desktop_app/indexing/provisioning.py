"""Installs the encoder models that the settings name, and completes a switch of embedder."""

import logging
import threading
import time

from desktop_app.errors import LeafmarkError
from desktop_app.indexing.activity import ActivityPublisher
from desktop_app.messages import Message
from desktop_app.models import catalog
from desktop_app.models.store import ModelStore
from desktop_app.results import Progress, Role
from desktop_app.settings import Settings
from desktop_app.store.data_directory import DataDirectory

RETRY_INTERVAL_SECONDS = 600


class ModelProvisioner:
    def __init__(self, data_directory: DataDirectory, activity: ActivityPublisher) -> None:
        self._data_directory, self._activity = data_directory, activity
        self._failure_times: dict[str, float] = {}  # by model name

    def open_store(self) -> ModelStore:
        return ModelStore(self._data_directory.models, self._data_directory.user.get_settings().mirror)

    def get_serving_embedder(self, settings: Settings | None = None) -> str:
        """Return the name of the embedder that searches use under `settings`, by default the stored ones."""
        return catalog.resolve_model_name(
            "embedder", (settings or self._data_directory.user.get_settings()).embedder
        )

    def get_retained_embedders(self) -> dict[str, str]:
        """Map the name of the serving, pending and previous embedder, where installed, to its key."""
        settings, store = self._data_directory.user.get_settings(), self.open_store()
        names = [self.get_serving_embedder(settings), settings.pending_embedder, settings.previous_embedder]
        return {
            name: store.get_embedder_key(name) for name in names if name and store.is_ready("embedder", name)
        }

    def install_models(self, settings: Settings, cancel: threading.Event) -> list[str]:
        """Install any missing encoder. Return the names of the usable embedders, the serving one first."""
        names = dict.fromkeys([self.get_serving_embedder(settings), settings.pending_embedder])
        installed = [name for name in names if name and self._install_model("embedder", name, cancel)]
        self._install_model("reranker", catalog.resolve_model_name("reranker", settings.reranker), cancel)
        return installed

    def complete_switch(self, settings: Settings) -> bool:
        """Make the pending embedder the serving one. Return False if `settings` is no longer current."""
        if settings != self._data_directory.user.get_settings():
            return False
        self._data_directory.user.update_settings(
            embedder=settings.pending_embedder,
            pending_embedder=None,
            previous_embedder=self.get_serving_embedder(settings),
        )
        return True

    def reset_retry_timers(self) -> None:
        self._failure_times = {}

    def report_failure(self, role: Role, error: LeafmarkError) -> None:
        logging.getLogger(__name__).debug("The %s is unavailable", role, exc_info=error)
        self._activity.set_notices(role, Message("indexing.model_unavailable", problem=error.message))

    def _install_model(self, role: Role, name: str, cancel: threading.Event) -> bool:
        store = self.open_store()
        if not store.is_ready(role, name):
            failure_time = self._failure_times.get(name, -RETRY_INTERVAL_SECONDS)
            if time.monotonic() - failure_time < RETRY_INTERVAL_SECONDS:
                return False
            try:
                store.fetch_model(role, name, self._report_progress, cancel)
            except LeafmarkError as error:
                self._failure_times[name] = time.monotonic()
                self.report_failure(role, error)
                return False
            finally:
                self._activity.end_stages("download", "convert", finished=False)
        self._activity.set_notices(role)
        return True

    def _report_progress(self, progress: Progress) -> None:
        self._activity.end_stages(*{"download", "convert"} - {progress.stage})
        self._activity.report_progress(progress)
