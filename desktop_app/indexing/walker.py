"""Lists the files under a path that the rules allow."""

import contextlib
import os
import stat
from collections.abc import Callable
from typing import NamedTuple

from desktop_app.file_access import get_system_path, has_hidden_attribute
from desktop_app.messages import Message
from desktop_app.paths import is_within_directory
from desktop_app.store.file_rows import FileSignature
from desktop_app.store.rules import PathRules

# These names mean build output only next to a project file. Elsewhere they may hold documents.
_BUILD_DIRECTORIES = {"build", "dist", "target", "out", "obj"}
_PROJECT_FILES = [
    "package.json",
    "pyproject.toml",
    "setup.py",
    "Cargo.toml",
    "CMakeLists.txt",
    "pom.xml",
    "build.gradle",
    "Makefile",
]
_GENERATED_MARKER_FILES = ["pyvenv.cfg", "CACHEDIR.TAG"]
_MACOS_DATALESS = 0x40000000
_WINDOWS_NOT_LOCAL = 0x1000 | 0x40000 | 0x400000  # offline, recall on open, recall on data access
_WINDOWS_JUNCTION = 0xA0000003

CLOUD_PLACEHOLDER_CODE = "indexing.cloud_placeholder"


class ScanEntry(NamedTuple):
    root: str
    stamp: FileSignature
    reason: Message | None  # why it must not be opened


def is_placeholder(file_stat: os.stat_result) -> bool:
    return bool(
        getattr(file_stat, "st_flags", 0) & _MACOS_DATALESS
        or getattr(file_stat, "st_file_attributes", 0) & _WINDOWS_NOT_LOCAL
    )


class DirectoryWalker:
    """Skips each path for which `is_moved` is true."""

    def __init__(self, rules: PathRules, is_moved: Callable[[str, os.stat_result], bool]) -> None:
        self._rules, self._is_moved = rules, is_moved
        self._roots = {folder.path for folder in rules.folders}
        self.entries: dict[str, ScanEntry] = {}
        self.unreadable_paths: list[str] = []

    def walk_tree(self, path: str, root: str) -> None:
        parent = os.path.dirname(path)
        while is_within_directory(parent, root) and parent != root:
            with contextlib.suppress(OSError):
                parent_stat = os.lstat(get_system_path(parent))
                if stat.S_ISLNK(parent_stat.st_mode) or self._is_skipped(parent, parent_stat):
                    return
            parent = os.path.dirname(parent)
        stack = [path]
        while stack:
            path = stack.pop()
            try:
                stack += self._visit_path(path, root)
            except FileNotFoundError, NotADirectoryError:
                pass
            except OSError as error:
                self.unreadable_paths.append(path)
                if os.path.isdir(get_system_path(path)) or not os.path.lexists(get_system_path(path)):
                    reason = Message("indexing.path_inaccessible", cause=error.strerror)
                    self.entries[path] = ScanEntry(root, FileSignature(0, 0, 0, "0"), reason)

    def _is_skipped(self, path: str, file_stat: os.stat_result) -> bool:
        if has_hidden_attribute(file_stat) and path not in self._rules.included_files:
            return True
        if stat.S_ISDIR(file_stat.st_mode) and (path in self._roots or _is_generated(path)):
            return True
        return self._is_moved(path, file_stat)

    def _visit_path(self, path: str, root: str) -> list[str]:
        """Record `path` if it is a file. Return its children if it is a directory."""
        file_stat = os.stat(get_system_path(path), follow_symlinks=path == root)
        if path != root and self._is_skipped(path, file_stat):
            return []
        reason = None
        if stat.S_ISLNK(file_stat.st_mode) or getattr(file_stat, "st_reparse_tag", 0) == _WINDOWS_JUNCTION:
            if self._rules.find_root(os.path.realpath(path)):
                return []
            reason = Message("indexing.external_link")
        elif stat.S_ISDIR(file_stat.st_mode):
            with os.scandir(get_system_path(path)) as entries:
                children = ((os.path.join(path, entry.name), entry.name) for entry in entries)
                return [child for child, name in children if not self._rules.is_excluded(child, name)]
        elif not stat.S_ISREG(file_stat.st_mode):
            reason = Message("indexing.special_file")
        elif is_placeholder(file_stat):
            reason = Message(CLOUD_PLACEHOLDER_CODE)
        self.entries[path] = ScanEntry(root, FileSignature.from_stat(file_stat), reason)
        return []


def _is_generated(directory: str) -> bool:
    parent, name = os.path.split(directory := get_system_path(directory))
    if name in _BUILD_DIRECTORIES and any(
        os.path.exists(os.path.join(parent, marker)) for marker in _PROJECT_FILES
    ):
        return True
    return any(os.path.exists(os.path.join(directory, marker)) for marker in _GENERATED_MARKER_FILES)
