"""Backups of the user database."""

import itertools
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from desktop_app.errors import LeafmarkError, UserDataError
from desktop_app.file_access import create_output_file
from desktop_app.messages import Message
from desktop_app.store.database import reset_database
from desktop_app.store.user import USER_DATABASE_NAME, UserStore


def create_backup(user: UserStore, file: Path, overwrite: bool) -> None:
    """Copy `user` to `file`, which without `overwrite` must be absent, empty or an earlier backup."""
    if file.resolve().parent == user.path.parent and file.suffix == ".sqlite":
        raise LeafmarkError(Message("store.backup_overwrites_library", path=file))
    try:
        with create_output_file(file, _is_replaceable_backup, overwrite) as output_path:
            user.copy_to(output_path)
    except (OSError, sqlite3.Error) as error:
        cause = str(getattr(error, "strerror", error))
        raise LeafmarkError(Message("store.backup_unwritable", path=file, cause=cause)) from error


def restore_backup(data_directory: Path, file: Path) -> Path | None:
    """Replace the user database, even a damaged one, with `file`. Return the undo copy, if there is one."""
    with suppress(OSError):
        data_directory.mkdir(0o700, parents=True, exist_ok=True)
    if not os.access(data_directory, os.W_OK):
        raise LeafmarkError(Message("store.read_only", path=data_directory))
    with tempfile.TemporaryDirectory(dir=data_directory) as temporary_directory:
        # Migrate a copy, so that the backup file is not modified.
        copy = Path(temporary_directory, "backup")
        try:
            shutil.copyfile(file, copy)
        except OSError as error:
            cause = error.strerror or str(error)
            raise LeafmarkError(Message("store.path_unreadable", path=file, cause=cause)) from error
        if not _is_backup(copy):
            raise LeafmarkError(Message("store.invalid_backup", path=file))
        with closing(UserStore(copy)) as backup:
            backup.execute_write("DELETE FROM requests")
            undo_path = _save_undo_copy(data_directory)
            with closing(UserStore(data_directory / USER_DATABASE_NAME)) as user:
                user.load_from(backup)
    return undo_path


def list_undo_copies(data_directory: Path) -> list[Path]:
    return sorted(data_directory.glob("before-restore*.backup"))


def _save_undo_copy(data_directory: Path) -> Path | None:
    """Copy the user database to a new file. A damaged one is then emptied, so that it can be loaded."""
    path = data_directory / USER_DATABASE_NAME
    if not path.exists() or not path.stat().st_size:
        return None
    names = itertools.chain(["before-restore"], (f"before-restore-{n}" for n in itertools.count(2)))
    undo_path = next(p for name in names if not (p := data_directory / f"{name}.backup").exists())
    with suppress(UserDataError), closing(UserStore(path)) as user:
        if user.is_intact():
            user.copy_to(undo_path)
            return undo_path
    shutil.copy(path, undo_path)
    reset_database(path)
    return undo_path


def _is_replaceable_backup(file: Path) -> bool:
    return file.name != USER_DATABASE_NAME and _is_backup(file)  # not another library's own database


def _is_backup(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as connection:
            connection.execute(
                "SELECT identity, query_key FROM settings, folders, conversations, feedback LIMIT 1"
            )
            return bool(connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False
