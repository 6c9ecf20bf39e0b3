"""File system access that differs by platform, and output files that must not replace a user's file."""

import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.paths import normalize_path

_WINDOWS_SHARE_READ_WRITE_DELETE = 0x7


def get_system_path(path: str) -> str:
    """Return the absolute `path` in the form for system calls, which on Windows lifts the length limit."""
    if sys.platform != "win32" or path.startswith("\\\\?\\"):
        return path
    return f"\\\\?\\UNC{path[1:]}" if path.startswith("\\\\") else f"\\\\?\\{path}"


def open_shared(path: str | os.PathLike[str], buffering: int = -1) -> BinaryIO:
    """Open `path` for reading, without stopping another program from renaming or deleting it."""
    return open(path, "rb", buffering, opener=_open_descriptor)


def _open_descriptor(path: str, flags: int) -> int:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        handle = _winapi.CreateFile(
            get_system_path(os.path.abspath(path)),
            _winapi.GENERIC_READ,
            _WINDOWS_SHARE_READ_WRITE_DELETE,
            _winapi.NULL,
            _winapi.OPEN_EXISTING,
            0,
            _winapi.NULL,
        )
        return msvcrt.open_osfhandle(handle, flags)
    return os.open(path, flags)


def has_hidden_attribute(file_stat: os.stat_result) -> bool:
    """Return whether Windows or macOS hides the file, as they do `AppData` and `~/Library`."""
    return bool(
        getattr(file_stat, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        or getattr(file_stat, "st_flags", 0) & stat.UF_HIDDEN
    )


class SpellingResolver:
    """Finds the spelling that a file system stores for a path, which may differ in case or Unicode form."""

    def __init__(self) -> None:
        self._names_by_directory: dict[str, set[str]] = {}

    def resolve_path(self, path: str, base: str = "") -> str:
        """Return the absolute `path` with each component below `base` spelled as its directory lists it."""
        parent, name = os.path.split(path)
        if path == base or not name:
            return path
        parent = self.resolve_path(parent, base)
        path = os.path.join(parent, name)
        if os.path.lexists(get_system_path(path)) and name not in (names := self._list_names(parent)):
            key = normalize_path(name)
            return os.path.join(
                parent, next((other for other in names if normalize_path(other) == key), name)
            )
        return path

    def _list_names(self, directory: str) -> set[str]:
        if directory not in self._names_by_directory:
            try:
                self._names_by_directory[directory] = set(os.listdir(get_system_path(directory)))
            except OSError:  # a directory can be searchable without being readable
                self._names_by_directory[directory] = set()
        return self._names_by_directory[directory]


@contextmanager
def create_output_file(file: Path, is_own_output: Callable[[Path], bool], overwrite: bool) -> Iterator[Path]:
    """Yield a temporary path, which replaces `file` on success.

    Without `overwrite`, raise `LeafmarkError` if `file` has content that `is_own_output` rejects.
    """
    if (
        not overwrite
        and file.exists()
        and not (file.is_file() and (not file.stat().st_size or is_own_output(file)))
    ):
        raise LeafmarkError(Message("store.output_exists", path=file))
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".") as temporary_directory:
        yield Path(temporary_directory, "output")
        os.replace(Path(temporary_directory, "output"), file)
