"""Decides which paths are indexed."""

import fnmatch
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from desktop_app.paths import is_within_directory, normalize_path
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.index import IndexStore
from desktop_app.text.excluded_names import is_excluded_by_default


class PathRules:
    """A snapshot of the watched folders, and of the settings that exclude or include paths."""

    def __init__(self, data_directory: DataDirectory) -> None:
        with data_directory.user.read_snapshot():  # a relocation changes both together
            self.folders, settings = data_directory.user.list_folders(), data_directory.user.get_settings()
        self._roots = {folder.path for folder in self.folders}
        self._own_directories = {str(data_directory.path), str(data_directory.models)}
        self._removed_folders = set(map(normalize_path, settings.removed_folders))
        self.included_files = frozenset(settings.included_files)
        """The files that are indexed whole, although they hold secrets or have an excluded name."""
        exclusions = [os.path.expanduser(item) for item in settings.exclusions]
        absolute = [
            path for item in exclusions if os.path.isabs(item) for path in (item, os.path.realpath(item))
        ]
        relative = [normalize_path(item).strip("/") for item in exclusions if not os.path.isabs(item)]
        self._path_pattern = _compile_patterns(map(normalize_path, absolute))
        self._name_pattern = _compile_patterns(item for item in relative if "/" not in item)
        self._suffix_pattern = _compile_patterns((item for item in relative if "/" in item), "(?s:.*)/")
        self._has_exclusions = bool(exclusions)
        self.restricted_paths = {*absolute, *settings.removed_folders, *self._roots}
        """The paths whose files would become visible, or change collection, if they were renamed."""
        self._roots_by_parent: dict[str, str | None] = {}
        key_fields = sorted(self._roots), exclusions, settings.removed_folders, settings.included_files
        self.key = hashlib.sha256(ascii(key_fields).encode()).hexdigest()
        """A hash of the rules, for detecting changes."""

    def is_excluded(self, path: str, name: str) -> bool:
        """Return whether the entry `name` at `path` is excluded, assuming that its parent is not."""
        return (
            path in self._own_directories
            or (is_excluded_by_default(name) and path not in self.included_files)
            or (bool(self._removed_folders) and normalize_path(path) in self._removed_folders)
            or self._matches_exclusion(path)
        )

    def _matches_exclusion(self, path: str) -> bool:
        if not self._has_exclusions:
            return False
        path = normalize_path(path)
        return bool(
            self._path_pattern.match(path)
            or self._name_pattern.match(path.rpartition("/")[2])
            or self._suffix_pattern.match(path)
        )

    def is_excluded_by_user(self, path: str, member: str | None = None) -> bool:
        """Return whether the `exclusions` setting covers `path`, or its `member`.

        A relative entry applies from the outermost watched folder down, and an absolute one anywhere.
        """
        return self._has_exclusions and any(
            self._matches_exclusion(ancestor)
            if ancestor == path or any(is_within_directory(ancestor, root) for root in self._roots)
            else self._path_pattern.match(normalize_path(ancestor))
            for ancestor in (*map(str, PurePath(path).parents), path, *_iterate_member_paths(path, member))
        )

    def is_member_excluded(self, path: str, member: str) -> bool:
        """Return whether `member` is excluded, treating the archive or email at `path` as a directory."""
        return any(
            self.is_excluded(member_path, os.path.basename(member_path))
            for member_path in _iterate_member_paths(path, member)
        )

    def list_excluded_members(self, index: IndexStore) -> list[int]:
        return [
            document
            for document, path, member in index.list_members()
            if self.is_member_excluded(path, member)
        ]

    def find_root(self, path: str) -> str | None:
        """Return the innermost watched folder that contains `path`, or None if excluded or unwatched."""
        if path in self._roots:
            is_own = any(is_within_directory(path, directory) for directory in self._own_directories)
            return None if is_own or self.is_excluded_by_user(path) else path
        parent, name = os.path.split(path)
        if not name or self.is_excluded(path, name):
            return None
        if parent not in self._roots_by_parent:
            self._roots_by_parent[parent] = self.find_root(parent)
        return self._roots_by_parent[parent]


def _iterate_member_paths(path: str, member: str | None) -> Iterator[str]:
    for component in member.split("/") if member else ():
        yield (path := os.path.join(path, component))


def _compile_patterns(patterns: Iterable[str], prefix: str = "") -> re.Pattern[str]:
    # A pattern is also taken literally, for names with brackets.
    alternatives = "|".join(f"{re.escape(item)}\\Z|{fnmatch.translate(item)}" for item in patterns)
    return re.compile(f"{prefix}(?:{alternatives})" if alternatives else "(?!)")
