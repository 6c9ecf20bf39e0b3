"""Validates and changes the list of watched folders."""

import os

from desktop_app.errors import LeafmarkError
from desktop_app.file_access import SpellingResolver
from desktop_app.messages import Message
from desktop_app.paths import is_within_directory
from desktop_app.store.data_directory import DataDirectory, get_directory_identity
from desktop_app.store.requests import RelocateCommand
from desktop_app.store.user import WatchedFolder

StrPath = str | os.PathLike[str]


def add_folder(data_directory: DataDirectory, directory: StrPath, collection: str | None) -> None:
    path = _resolve_readable_directory(data_directory, directory)
    folders = data_directory.user.list_folders()
    existing = next((other for other in folders if other.path == path), None)
    if collection is None:
        # A folder inside a collection's folder stays in that collection.
        ancestors = [other for other in folders if is_within_directory(path, other.path)]
        collection = ancestors[-1].collection if ancestors else None
    # An existing folder keeps its identity, because its drive may be unmounted now.
    identity = existing.identity if existing else get_directory_identity(path)
    with data_directory.user.transaction():
        data_directory.user.save_folder(WatchedFolder(path, (collection or "").strip() or None, identity))
        if path in data_directory.user.get_settings().removed_folders:
            data_directory.user.update_list_setting("removed_folders", removed=[path])


def remove_folder(data_directory: DataDirectory, directory: StrPath) -> str:
    """Stop watching `directory`, and return its path. Its files never pass to another collection."""
    folder = data_directory.get_watched_folder(directory)
    with data_directory.user.transaction():
        data_directory.user.remove_folder(folder.path)
        ancestors = [
            other
            for other in data_directory.user.list_folders()
            if is_within_directory(folder.path, other.path)
        ]
        if ancestors and ancestors[-1].collection != folder.collection:
            data_directory.user.update_list_setting("removed_folders", added=[folder.path])
    return folder.path


def build_relocate_command(data_directory: DataDirectory, old: StrPath, new: StrPath) -> RelocateCommand:
    return RelocateCommand(
        data_directory.get_watched_folder(old).path, _resolve_readable_directory(data_directory, new)
    )


def _resolve_readable_directory(data_directory: DataDirectory, directory: StrPath) -> str:
    if not os.fspath(directory):
        raise LeafmarkError(Message("indexing.folder_name_empty"))
    # File events use the stored spelling, whatever the case in which `directory` was typed.
    path = SpellingResolver().resolve_path(os.path.realpath(os.path.expanduser(directory)))
    if not os.path.exists(path):
        raise LeafmarkError(Message("indexing.folder_not_found", path=path))
    if not os.path.isdir(path):
        raise LeafmarkError(Message("indexing.folder_is_file", path=path))
    if is_within_directory(path, str(data_directory.path)):
        raise LeafmarkError(Message("indexing.folder_is_data_directory", path=path))
    try:
        os.scandir(path).close()
    except OSError as error:
        raise LeafmarkError(Message("indexing.folder_unreadable", path=path, cause=error.strerror)) from error
    return path
