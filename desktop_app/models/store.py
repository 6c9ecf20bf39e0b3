"""The directory of installed models, shared by all libraries."""

import contextlib
import hashlib
import os
import re
import shutil
import threading
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models.jobs import (
    OFFLINE_ENVIRONMENT,
    raise_if_cancelled,
    require_torch,
    run_job,
    summarize_error,
)
from desktop_app.models.manifest import GGUF_FILE_NAME, MANIFEST_FILE_NAME, ModelManifest, read_manifest
from desktop_app.paths import get_resource_path
from desktop_app.results import OnProgress, Progress

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder, Encoder, Reranker

_PARTIAL_DOWNLOAD_MAX_AGE_SECONDS = 30 * 24 * 3600
_REMOVAL_MARKER = "removed.json"  # the renamed manifest of a model whose files were in use


class ModelStore:
    """Models identified by hub name or absolute path. Installation is atomic."""

    def __init__(self, directory: Path, mirror: str = "") -> None:
        self.directory = directory
        self._mirror = mirror
        # the second holds the models bundled with the packaged app
        self._roots = (directory, get_resource_path("models"))

    def find_model(self, role: str, name: str) -> tuple[Path, ModelManifest] | None:
        for root in self._roots:
            for directory in _iter_model_directories(root, role, name):
                if manifest := read_manifest(directory):
                    return directory, manifest
        return None

    def list_installed(self) -> list[ModelManifest]:
        found = (
            read_manifest(file.parent)
            for root in self._roots
            for file in root.glob(f"*/{MANIFEST_FILE_NAME}")
        )
        return list({(manifest.role, manifest.name): manifest for manifest in found if manifest}.values())

    def is_ready(self, role: str, name: str) -> bool:
        return (role == "chat" and _is_gguf(name)) or self.find_model(role, name) is not None

    def get_embedder_key(self, name: str) -> str:
        return self.require_model("embedder", name)[1].key

    def load_embedder(self, name: str, threads: int = 1) -> Embedder:
        from desktop_app.models.encoders import Embedder

        return self._load_encoder(Embedder, "embedder", name, threads)

    def load_reranker(self, name: str, threads: int = 1) -> Reranker:
        from desktop_app.models.encoders import Reranker

        return self._load_encoder(Reranker, "reranker", name, threads)

    def get_chat_model_path(self, name: str) -> Path:
        if os.path.isabs(name) and not self.find_model("chat", name):
            _check_gguf(name, name)
            return Path(name)
        return self.require_model("chat", name)[0] / GGUF_FILE_NAME

    def require_model(self, role: str, name: str) -> tuple[Path, ModelManifest]:
        if found := self.find_model(role, name):
            return found
        raise LeafmarkError(Message("models.not_installed", name=name))

    def fetch_model(
        self,
        role: str,
        name: str,
        progress: OnProgress | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        """Download and convert the model `name`, unless it is installed and current."""
        if role == "chat" and os.path.isabs(name):
            self.get_chat_model_path(name)
            return
        if self._is_current(role, name):
            return
        if role != "chat":
            require_torch()
        with self.open_workspace(role, name, progress, cancel) as workspace:
            if self._is_current(role, name):  # installed by another process while waiting for the lock
                return
            build_directory = workspace / "built"
            if role == "chat":
                self._download_files(role, name, build_directory, progress, cancel)
                _check_gguf(str(build_directory / GGUF_FILE_NAME), name)
                ModelManifest(role, name).save(build_directory)
            else:
                source = self.fetch_source(role, name, workspace, progress, cancel)
                run_job(
                    "desktop_app.models.build.convert:convert_model",
                    name,
                    *(role, source, build_directory, _fingerprint_directory(name)),
                    env=OFFLINE_ENVIRONMENT,
                    progress=progress,
                    cancel=cancel,
                )
            self.install_model(role, name, build_directory)

    def fetch_source(
        self,
        role: str,
        name: str,
        workspace: Path,
        progress: OnProgress | None,
        cancel: threading.Event | None,
    ) -> Path:
        """Return an encoder's sentence-transformers directory, downloading a hub model into `workspace`."""
        if not os.path.isabs(name):
            self._download_files(role, name, workspace / "original", progress, cancel)
            return workspace / "original"
        if not any(os.path.isfile(os.path.join(name, file)) for file in ("modules.json", "config.json")):
            raise LeafmarkError(Message("models.not_a_model_directory", name=name))
        return Path(name)

    def remove_model(self, role: str, name: str) -> None:
        directory, _ = self.require_model(role, name)
        if directory.parent != self.directory:
            raise LeafmarkError(Message("models.bundled", name=name))
        with self.open_workspace(role, name) as workspace:
            _uninstall_directory(directory, workspace)

    @contextlib.contextmanager
    def open_workspace(
        self, role: str, name: str, progress: OnProgress | None = None, cancel: threading.Event | None = None
    ) -> Iterator[Path]:
        """Yield an empty temporary directory on the store's file system, under a per-model process lock."""
        from filelock import FileLock, Timeout

        workspace = self.directory / ".work" / _make_directory_name(role, name)
        try:
            workspace.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(f"{workspace}.lock")
            while not lock.is_locked:
                raise_if_cancelled(cancel)
                try:
                    lock.acquire(timeout=0.5)
                except Timeout:
                    if progress:
                        progress(Progress("download", 0, 0, name))
            try:
                shutil.rmtree(workspace, ignore_errors=True)
                self._delete_stale_files()
                workspace.mkdir()
                for marker in list(self.directory.glob(f"*/{_REMOVAL_MARKER}")):
                    _uninstall_directory(marker.parent, workspace)
                yield workspace
            finally:
                shutil.rmtree(workspace, ignore_errors=True)
                lock.release()
        except OSError as error:
            raise LeafmarkError(
                Message("models.store_not_writable", folder=self.directory, cause=summarize_error(error))
            ) from error

    def install_model(self, role: str, name: str, build_directory: Path) -> None:
        """Flush `build_directory` to disk and rename it into the store."""
        for file in build_directory.iterdir():
            if file.is_file():
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
        for directory in list(_iter_model_directories(self.directory, role, name)):
            _uninstall_directory(directory, build_directory.parent)
        base_name = _make_directory_name(role, name)
        targets = (self.directory / (f"{base_name}.{n}" if n else base_name) for n in count())
        build_directory.rename(next(target for target in targets if not target.exists()))

    def _delete_stale_files(self) -> None:
        """Delete workspaces left by killed processes, and expired partial downloads, unless locked."""
        from filelock import FileLock, Timeout

        expiry_time = time.time() - _PARTIAL_DOWNLOAD_MAX_AGE_SECONDS
        for directory in [*self.directory.glob(".work/*/"), *self.directory.glob(".partial/*/")]:
            lock_path = self.directory / ".work" / f"{directory.name}.lock"
            with contextlib.suppress(Timeout, FileNotFoundError), FileLock(lock_path, blocking=False):
                is_workspace = directory.parent.name == ".work"
                if is_workspace or all(file.stat().st_mtime < expiry_time for file in directory.iterdir()):
                    shutil.rmtree(directory, ignore_errors=True)

    def _is_current(self, role: str, name: str) -> bool:
        found = self.find_model(role, name)
        return found is not None and _fingerprint_directory(name) in ("", found[1].stamp)

    def _download_files(
        self,
        role: str,
        name: str,
        output_directory: Path,
        progress: OnProgress | None,
        cancel: threading.Event | None,
    ) -> None:
        mirror = f"https://{self._mirror}" if self._mirror and "://" not in self._mirror else self._mirror
        # Named after the workspace, whose lock therefore also guards it.
        partial_directory = self.directory / ".partial" / output_directory.parent.name
        run_job(
            "desktop_app.models.download:download_model",
            name,
            *(role, mirror, partial_directory, output_directory),
            env=_get_download_environment(),
            progress=progress,
            cancel=cancel,
        )

    def _load_encoder[E: Encoder](self, encoder_class: type[E], role: str, name: str, threads: int) -> E:
        directory, manifest = self.require_model(role, name)
        try:
            return encoder_class(directory, manifest, threads)
        except Exception as error:  # onnxruntime's and the tokenizers' errors share no other base
            raise LeafmarkError(
                Message(
                    "models.load_failed",
                    name=name,
                    cause=summarize_error(error),
                )
            ) from error


def _get_download_environment() -> dict[str, str]:
    # GNOME and some proxy clients export socks://, a scheme that httpx2 rejects.
    proxies = {
        name: "socks5://" + value.removeprefix("socks://")
        for name, value in os.environ.items()
        if name.lower().endswith("_proxy") and value.startswith("socks://")
    }
    return {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", **proxies}


def _make_directory_name(role: str, name: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9.-]+", "-", re.split(r"[/\\]", name)[-1])[:40]
    return f"{role}-{readable}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def _iter_model_directories(root: Path, role: str, name: str) -> Iterator[Path]:
    """Yield the possible directories of a model. It has a numbered one if the first was in use."""
    base_name = _make_directory_name(role, name)
    yield root / base_name
    yield from root.glob(f"{base_name}.*")


def _uninstall_directory(directory: Path, workspace: Path) -> None:
    """Move `directory`, if it exists, into `workspace`, or else mark it for removal by a later call."""
    with contextlib.suppress(FileNotFoundError):
        try:
            directory.rename(workspace / f"removed-{directory.name}")
        except PermissionError:  # Windows cannot rename a directory that contains an open or mapped file
            (directory / MANIFEST_FILE_NAME).replace(directory / _REMOVAL_MARKER)


def _fingerprint_directory(name: str) -> str:
    """Hash the file names, sizes and times in directory `name`. Return "" for any other `name`."""
    if not (os.path.isabs(name) and os.path.isdir(name)):
        return ""
    files = sorted(
        file for pattern in ("*", "[0-9]*/*") for file in Path(name).glob(pattern) if file.is_file()
    )
    file_stats = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(ascii(file_stats).encode()).hexdigest()


def _is_gguf(path: str) -> bool:
    if not (os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as stream:
        return stream.read(4) == b"GGUF"


def _check_gguf(path: str, name: str) -> None:
    if not os.path.exists(path):
        raise LeafmarkError(Message("models.chat_file_missing", name=name))
    if not _is_gguf(path):
        raise LeafmarkError(Message("models.not_gguf", name=name))
