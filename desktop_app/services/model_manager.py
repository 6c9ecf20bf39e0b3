"""Selects, fetches and removes the models that a library uses."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models import catalog
from desktop_app.models.store import ModelStore
from desktop_app.results import OnProgress
from desktop_app.store.data_directory import DataDirectory
from desktop_app.system_resources import count_available_cores

StrPath = str | os.PathLike[str]
_DEFAULT_TOKENS_PER_SECOND = 8000  # per core; used until an embedder's speed has been measured


class ModelInfo(NamedTuple):
    role: str
    name: str
    languages: tuple[str, ...]
    size: int  # bytes on disk if installed, otherwise bytes to download
    licence: str
    installed: bool
    in_use: bool
    tested: bool


class SwitchCost(NamedTuple):
    passages: int  # number of passages to embed
    seconds: float  # an estimate
    download_bytes: int  # 0 when it is installed, or its size is not known


class ModelManager:
    def __init__(self, data_directory: DataDirectory) -> None:
        self._data_directory = data_directory

    @property
    def _store(self) -> ModelStore:
        return ModelStore(self._data_directory.models, self._data_directory.user.get_settings().mirror)

    def get_active_models(self) -> dict[str, str | None]:
        settings = self._data_directory.user.get_settings()
        return {
            "embedder": catalog.resolve_model_name("embedder", settings.embedder),
            "pending_embedder": settings.pending_embedder,
            "reranker": catalog.resolve_model_name("reranker", settings.reranker),
            "chat": settings.chat,
        }

    def list(self) -> list[ModelInfo]:
        """Return the catalog's models, and every other model that is installed or in use."""
        store, active = self._store, self.get_active_models()
        sizes = {(model.role, model.name): sum(model.sizes.values()) for model in store.list_installed()}
        if (chat := active["chat"]) and os.path.isfile(chat):
            sizes["chat", chat] = os.path.getsize(chat)
        catalog_models = [(entry.role, entry.name) for entry in catalog.load_catalog_entries()]
        active_models = [(role, name) for role in catalog.ROLES if (name := active[role])]
        entries = [
            catalog.get_catalog_entry(*model)
            for model in dict.fromkeys([*catalog_models, *sorted(sizes), *active_models])
        ]
        return [
            ModelInfo(
                entry.role,
                entry.name,
                entry.languages,
                sizes.get((entry.role, entry.name), entry.size),
                entry.licence,
                installed=(entry.role, entry.name) in sizes,
                in_use=active[entry.role] == entry.name,
                tested=entry.tested,
            )
            for role in catalog.ROLES
            for entry in entries
            if entry.role == role
        ]

    def fetch(
        self,
        role: str,
        name: StrPath | None = None,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> str:
        """Install `name`, or the default model of `role`, without activating it. Return its full name."""
        full_name = self._resolve_name(role, name)
        self._store.fetch_model(role, full_name, progress, cancel)
        return full_name

    def use(
        self,
        role: str,
        name_or_path: StrPath | None,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        """Fetch and activate a model.

        None selects the default encoder, or disables the chat model. If the library has vectors, a new
        embedder is pending until indexing has embedded every passage with it.
        """
        if role == "chat" and name_or_path is None:
            self._data_directory.user.update_settings(chat=None)
            return
        name = self.fetch(role, name_or_path, progress, cancel)
        current = self.get_active_models()[role]
        if role != "embedder":
            self._data_directory.user.update_settings(**{role: name})
        elif name == current:
            self._data_directory.user.update_settings(pending_embedder=None)
        elif (
            current and self._count_unembedded_passages(current) < self._data_directory.index.count_passages()
        ):
            self._data_directory.user.update_settings(pending_embedder=name)
        else:
            self._data_directory.user.update_settings(
                embedder=name, pending_embedder=None, previous_embedder=current
            )

    def switch_cost(self, name: StrPath | None) -> SwitchCost:
        """Estimate the cost of switching to the embedder `name`, without fetching it."""
        from desktop_app.text.passages import estimate_tokens

        full_name, store = self._resolve_name("embedder", name), self._store
        installed = store.find_model("embedder", full_name)
        measured = installed or store.find_model(
            "embedder", self.get_active_models()["embedder"] or full_name
        )
        tokens_per_second = measured[1].tokens_per_second if measured else _DEFAULT_TOKENS_PER_SECOND
        core_count = 1 if self._data_directory.user.get_settings().cpu == "low" else count_available_cores()
        passage_count, sample = (
            self._count_unembedded_passages(full_name),
            self._data_directory.index.sample_texts(100),
        )
        tokens = passage_count * sum(map(estimate_tokens, sample)) / max(1, len(sample))
        download_bytes = 0 if installed else catalog.get_catalog_entry("embedder", full_name).size
        return SwitchCost(passage_count, tokens / tokens_per_second / core_count, download_bytes)

    def undo_switch(self) -> None:
        """Cancel a pending embedder switch, or else switch back to the previous embedder."""
        settings = self._data_directory.user.get_settings()
        if settings.pending_embedder:
            self._data_directory.user.update_settings(pending_embedder=None)
        elif settings.previous_embedder:
            self.use("embedder", settings.previous_embedder)
        else:
            raise LeafmarkError(Message("models.nothing_to_undo"))

    def remove(self, role: str, name: StrPath) -> None:
        """Uninstall a model. A local source file or directory is not deleted."""
        full_name, active = self._resolve_name(role, name), self.get_active_models()
        if role != "chat" and full_name in (active[role], active["pending_embedder"]):
            raise LeafmarkError(Message("models.in_use", name=full_name))
        if full_name != active["chat"] or self._store.find_model(role, full_name):
            self._store.remove_model(role, full_name)
        for setting in ("chat", "previous_embedder"):
            if getattr(self._data_directory.user.get_settings(), setting) == full_name:
                self._data_directory.user.update_settings(**{setting: None})

    def export(self, file: StrPath, *, overwrite: bool = False) -> Sequence[str]:
        """Write every installed model to the archive `file`, and return their names.

        Without `overwrite`, an existing `file` is replaced only if it is an earlier export.
        """
        from desktop_app.models.transfer import export_models

        models = [(model.role, model.name) for model in self.list() if model.installed]
        if not models:
            raise LeafmarkError(Message("models.none_installed"))
        return export_models(self._store, models, Path(file), overwrite)

    def import_(self, file: StrPath) -> Sequence[str]:
        """Install the models in the archive `file` without activating them, and return their names."""
        from desktop_app.models.transfer import import_models

        return import_models(self._store, Path(file))

    def _count_unembedded_passages(self, embedder: str) -> int:
        installed = self._store.find_model("embedder", embedder)
        return (
            self._data_directory.index.count_missing_vectors(installed[1].key)
            if installed
            else self._data_directory.index.count_passages()
        )

    def _resolve_name(self, role: str, name: StrPath | None) -> str:
        """Return the hub name or absolute path for `name`, which may be a short name, URL or path."""
        if role not in catalog.ROLES:
            raise LeafmarkError(Message("models.invalid_role", role=role))
        requested = catalog.resolve_model_name(role, None) if name is None else os.fspath(name).strip()
        if not requested:
            raise LeafmarkError(Message("models.name_required"))
        known_names = [model.name for model in self.list() if model.role == role]
        if requested in known_names:
            return requested
        path = os.path.expanduser(requested)
        if os.path.exists(path) or os.path.isabs(path) or requested.startswith("."):
            return os.path.abspath(path)
        requested = re.sub(r"^https://huggingface\.co/|(?<=/)(blob|resolve)/main/|/$|\?.*", "", requested)
        for full_name in known_names:
            if requested.lower() in (full_name.lower(), full_name.lower().split("/")[-1]):
                return full_name
        if requested.lower().endswith(".gguf") and requested.count("/") < 2:
            return os.path.abspath(path)
        return (
            f"sentence-transformers/{requested}" if role == "embedder" and "/" not in requested else requested
        )
