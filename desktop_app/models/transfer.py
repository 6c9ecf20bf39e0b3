"""Export and import of models as one ZIP archive, for offline machines."""

import contextlib
import json
import re
import shutil
import zipfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from desktop_app.errors import LeafmarkError
from desktop_app.file_access import create_output_file
from desktop_app.messages import Message
from desktop_app.models.catalog import ROLES
from desktop_app.models.jobs import summarize_error
from desktop_app.models.manifest import GGUF_FILE_NAME, MANIFEST_FILE_NAME, ModelManifest, read_manifest
from desktop_app.models.store import ModelStore

_MEMBER = re.compile(r"(\d+)/(manifest\.json|model\.(?:onnx|weights|gguf)|[0-9a-f]{16}\.(?:spm|json))")
_MAX_MANIFEST_BYTES = 1_000_000
_INVALID_ARCHIVE_ERRORS = OSError, ValueError, TypeError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile


def export_models(
    store: ModelStore, models: Iterable[tuple[str, str]], file: Path, overwrite: bool = False
) -> list[str]:
    """Write the (role, name) `models` to the ZIP archive `file`, and return their names after import."""
    names = []
    try:
        with (
            create_output_file(file, _is_model_archive, overwrite) as output_path,
            zipfile.ZipFile(output_path, "w", strict_timestamps=False) as archive,
        ):
            for number, (role, name) in enumerate(models):
                manifest, files = _get_export_files(store, role, name)
                archive.writestr(f"{number}/{MANIFEST_FILE_NAME}", json.dumps(asdict(manifest)))
                for member, path in files.items():
                    archive.write(path, f"{number}/{member}")
                names.append(manifest.name)
    except OSError as error:
        raise LeafmarkError(Message("models.export_failed", file=file, cause=error.strerror)) from error
    return names


def _is_model_archive(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return bool(_read_manifests(archive))
    except _INVALID_ARCHIVE_ERRORS:
        return False


def _get_export_files(store: ModelStore, role: str, name: str) -> tuple[ModelManifest, dict[str, Path]]:
    if installed := store.find_model(role, name):
        directory, manifest = installed
        return manifest, {member: directory / member for member in manifest.sizes}
    path = store.get_chat_model_path(name)  # a local GGUF file; its path is not valid on another machine
    return ModelManifest(role, path.name, sizes={GGUF_FILE_NAME: path.stat().st_size}), {GGUF_FILE_NAME: path}


def import_models(store: ModelStore, file: Path) -> list[str]:
    """Install all models in `file`, or none if one is corrupt, and return their names."""
    try:
        with zipfile.ZipFile(file) as archive, contextlib.ExitStack() as workspaces:
            unpacked = []
            for number, manifest in _read_manifests(archive):
                build_directory = (
                    workspaces.enter_context(store.open_workspace(manifest.role, manifest.name)) / "built"
                )
                build_directory.mkdir()
                for member in (MANIFEST_FILE_NAME, *manifest.sizes):
                    with (
                        archive.open(f"{number}/{member}") as source,
                        (build_directory / member).open("wb") as target,
                    ):
                        shutil.copyfileobj(source, target)
                if not read_manifest(build_directory):
                    raise ValueError("a model is incomplete or has an unsupported format")
                unpacked.append((manifest.role, manifest.name, build_directory))
            for model in unpacked:
                store.install_model(*model)
    except _INVALID_ARCHIVE_ERRORS as error:
        raise LeafmarkError(
            Message(
                "models.import_failed",
                file=file,
                cause=summarize_error(error),
            )
        ) from error
    return [name for _, name, _ in unpacked]


def _read_manifests(archive: zipfile.ZipFile) -> list[tuple[str, ModelManifest]]:
    """Return (directory, manifest) per model. Reject unknown member names and compressed members."""
    matches = {}
    for member in archive.infolist():
        match = _MEMBER.fullmatch(member.filename)
        if not match or member.compress_type != zipfile.ZIP_STORED:
            raise ValueError("the archive contains other files")
        if match[2] == MANIFEST_FILE_NAME and member.file_size < _MAX_MANIFEST_BYTES:
            manifest = ModelManifest(**json.loads(archive.read(member)))
            has_valid_name = manifest.role in ROLES and isinstance(manifest.name, str)
            if not has_valid_name or (manifest.role != "chat" and manifest.tokenizer not in manifest.sizes):
                raise ValueError("a manifest is damaged")
            matches[manifest.role, manifest.name] = match[1], manifest
    if not matches:
        raise ValueError("the archive contains no model")
    return [matches[model] for model in sorted(matches)]
