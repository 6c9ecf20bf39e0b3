"""The data directory of a library: its file paths, databases and write lock."""

import os
import threading
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from desktop_app.errors import IndexCorruptionError, LeafmarkError, UserDataError
from desktop_app.file_access import SpellingResolver
from desktop_app.messages import Message
from desktop_app.store.index import IndexStore
from desktop_app.store.user import USER_DATABASE_NAME, UserStore, WatchedFolder

_MIN_DATABASE_BYTES = 512  # SQLite's smallest page


class DataDirectory:
    def __init__(self, path: Path, models: Path) -> None:
        self.path, self.models = path, models
        self.index_path = path / "index.sqlite"
        self.keywords_path = path / "keywords"
        self.vectors_path = path / "vectors"
        self.activity_path = path / "activity.json"
        self.answer_cache_path = path / "answers.sqlite"
        try:
            path.mkdir(0o700, parents=True, exist_ok=True)
            if path.stat().st_mode & 0o077:
                path.chmod(0o700)
            self._check_user_database(path / USER_DATABASE_NAME)
            self.user = UserStore(path / USER_DATABASE_NAME)
        except OSError as error:
            raise LeafmarkError(
                Message("store.data_directory_unusable", path=path, cause=error.strerror)
            ) from error
        self._open_lock = threading.Lock()
        self._index: IndexStore | None = None
        self._index_inode = 0
        try:
            _ = self.index
        except IndexCorruptionError:
            pass  # the indexer rebuilds it, and the user database stays usable
        except LeafmarkError:
            self.user.close()
            raise

    def _check_user_database(self, path: Path) -> None:
        """Refuse to start a new user database beside indexed files, since all of them would be pruned."""
        if self.index_path.exists() and not (path.exists() and path.stat().st_size >= _MIN_DATABASE_BYTES):
            with suppress(IndexCorruptionError), closing(IndexStore(self.index_path)) as index:
                if index.fetch_value("SELECT 1 FROM files LIMIT 1"):
                    raise UserDataError(Message("store.user_database_lost", path=path, directory=self.path))

    @property
    def index(self) -> IndexStore:
        with self._open_lock:
            # The database can be deleted, and is then created again.
            if (
                not self._index
                or not self.index_path.exists()
                or self.index_path.stat().st_ino != self._index_inode
            ):
                self._index = IndexStore(self.index_path)
                self._index.fetch_rows("PRAGMA query_only = ON")
                self._index_inode = self.index_path.stat().st_ino
            return self._index

    def create_write_lock(self) -> FileLock:
        """Return the lock held by the one process that writes the indexes. A crash releases it."""
        return FileLock(self.path / "write.lock", thread_local=False)

    def list_offline_folders(self) -> list[str]:
        return [folder.path for folder in self.user.list_folders() if not is_online(folder)]

    def get_watched_folder(self, directory: str | os.PathLike[str]) -> WatchedFolder:
        """Return the watched folder at `directory`. Raise `LeafmarkError` if there is none."""
        expanded = os.path.expanduser(directory)
        real_path = os.path.realpath(expanded)
        paths = {os.path.abspath(expanded), real_path, SpellingResolver().resolve_path(real_path)}
        for folder in self.user.list_folders():
            if folder.path in paths:
                return folder
        raise LeafmarkError(Message("store.folder_not_watched", path=os.fspath(directory)))

    def close(self) -> None:
        self.user.close()
        if self._index:
            self._index.close()


def get_directory_identity(path: str) -> str:
    """Return the device and inode numbers of `path`, as `device:inode`."""
    stat = os.stat(path)
    return f"{stat.st_dev}:{stat.st_ino}"


def is_online(folder: WatchedFolder) -> bool:
    """Return False if `folder` is missing, or is an empty mount point with another device or inode."""
    try:
        with os.scandir(folder.path) as entries:
            return next(entries, None) is not None or get_directory_identity(folder.path) == folder.identity
    except OSError:
        return False
