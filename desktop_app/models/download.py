"""Selects, downloads and verifies a model's files. Runs in a child process."""

import hashlib
import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import httpx2
from huggingface_hub import constants, errors

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models import catalog
from desktop_app.models.hub import HubRepository, RemoteFile, get_status_code
from desktop_app.models.jobs import summarize_error
from desktop_app.models.manifest import GGUF_FILE_NAME
from desktop_app.results import OnProgress, Progress

_CONFIG_SUFFIXES = (".json", ".txt", ".model")
_QUANTIZATION_PREFERENCE = ("q4_k_m", "q8_0", "q4", "q5", "q6", "")
_NOT_FOUND_STATUSES = (401, 403, 404)
_PROGRESS_INTERVAL_SECONDS = 0.1


def download_model(
    report_progress: OnProgress,
    name: str,
    role: str,
    mirror: str,
    partial_directory: Path,
    output_directory: Path,
) -> None:
    """Download the files of model `name` from `mirror`, or from Hugging Face if `mirror` is empty.

    Files stay in `partial_directory` until all are verified, so a later call resumes a failed one.
    """
    report_progress(Progress("download", 0, 0, name))
    endpoint = (mirror or constants.ENDPOINT).rstrip("/")
    entry = catalog.get_catalog_entry(role, name)
    try:
        repository = _open_repository(endpoint, entry)
        if role == "chat":
            file_names = _select_gguf_file(repository.file_names, "/".join(name.split("/")[2:]) or entry.file)
        else:
            file_names = _select_encoder_files(repository.file_names)
        files = [repository.get_file_metadata(file_name) for file_name in file_names]
    except (httpx2.HTTPError, OSError, ValueError) as error:  # ValueError: a captive portal's HTML page
        if isinstance(error, errors.HFValidationError) or get_status_code(error) in _NOT_FOUND_STATUSES:
            raise LeafmarkError(Message("models.not_found", name=name, hub=endpoint)) from error
        raise LeafmarkError(Message("models.hub_unreachable", name=name, hub=endpoint)) from error
    if not files:
        raise LeafmarkError(Message("models.no_usable_files", name=name))

    _download_files(report_progress, entry, repository, files, partial_directory)
    for file in files:
        output_path = output_directory / (GGUF_FILE_NAME if role == "chat" else file.name)
        output_path.parent.mkdir(parents=True, exist_ok=True)
        (partial_directory / file.content_key).rename(output_path)
    partial_directory.rmdir()


def _open_repository(endpoint: str, entry: catalog.CatalogEntry) -> HubRepository:
    repository_name = "/".join(entry.name.split("/")[:2])
    try:
        return HubRepository(endpoint, repository_name, entry.revision)
    except httpx2.HTTPError as error:
        # Some mirrors serve only the default branch. That is safe if the checksum is pinned.
        if entry.revision and entry.sha256 and get_status_code(error) in _NOT_FOUND_STATUSES:
            return HubRepository(endpoint, repository_name, None)
        raise


def _select_encoder_files(file_names: Sequence[str]) -> list[str]:
    """Return the config files and one copy of the weights, from the root and from modules such as 2_Dense."""
    paths = [path for path in map(PurePosixPath, file_names) if re.fullmatch(r"\.|\d+_\w+", str(path.parent))]
    paths = [path for path in paths if not re.search(r"[\\:]", path.name)]  # path syntax on Windows
    weights = [path for path in paths if re.fullmatch(r"model(-\d+-of-\d+)?\.safetensors", path.name)]
    covered = {path.parent for path in weights}
    weights += [path for path in paths if path.name == "pytorch_model.bin" and path.parent not in covered]
    return (
        [str(path) for path in paths if path.suffix in _CONFIG_SUFFIXES or path in weights] if weights else []
    )


def _select_gguf_file(file_names: Sequence[str], requested: str | None) -> list[str]:
    """Return `requested`, or else the unsharded GGUF file with the preferred quantization, if it exists."""
    if requested:
        return [requested] if requested in file_names else []
    unsharded = [
        name
        for name in file_names
        if name.lower().endswith(".gguf") and not re.search(r"-of-\d+|mmproj", name)
    ]
    return [name for label in _QUANTIZATION_PREFERENCE for name in unsharded if label in name.lower()][:1]


def _download_files(
    report_progress: OnProgress,
    entry: catalog.CatalogEntry,
    repository: HubRepository,
    files: Sequence[RemoteFile],
    partial_directory: Path,
) -> None:
    partial_directory.mkdir(parents=True, exist_ok=True)
    for path in set(partial_directory.iterdir()) - {partial_directory / file.content_key for file in files}:
        path.unlink()  # belongs to another revision
    total_bytes = sum(file.size or 0 for file in files)
    stored_bytes = sum(path.stat().st_size for path in partial_directory.iterdir())
    if total_bytes - stored_bytes > shutil.disk_usage(partial_directory).free:
        raise LeafmarkError(Message("models.disk_full", name=entry.name))
    completed_bytes, next_report_time = 0, 0.0

    def report_bytes(file_bytes: int) -> None:
        nonlocal next_report_time
        if time.monotonic() >= next_report_time:
            next_report_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS
            report_progress(
                Progress("download", min(total_bytes, completed_bytes + file_bytes), total_bytes, entry.name)
            )

    for file in files:
        path = partial_directory / file.content_key
        try:
            repository.download_file(file, path, report_bytes)
        except httpx2.HTTPError as error:
            # The text of a status error contains a signed URL.
            cause = f"HTTP {status}" if (status := get_status_code(error)) else summarize_error(error)
            raise LeafmarkError(
                Message("models.download_interrupted", name=entry.name, cause=cause)
            ) from error
        if not _is_intact(path, file.size, entry.sha256 or file.etag):
            path.unlink()
            raise LeafmarkError(Message("models.checksum_mismatch", name=entry.name))
        completed_bytes += file.size or 0
    report_progress(Progress("download", total_bytes, total_bytes, entry.name))


def _is_intact(path: Path, expected_size: int | None, checksum: str) -> bool:
    """Return whether `path` has `expected_size` and, if `checksum` is a SHA-256, that digest."""
    if expected_size not in (None, path.stat().st_size):
        return False
    if not re.fullmatch(r"[0-9a-f]{64}", checksum):
        return True
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == checksum
