"""Follows a folder or an exclusion that has moved, with everything that refers to it."""

import contextlib
import fnmatch
import json
import os
import stat
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from desktop_app.paths import is_within_directory, normalize_path, translate_path
from desktop_app.settings import PATH_SETTINGS
from desktop_app.store.conversations import ConversationStore
from desktop_app.store.data_directory import DataDirectory, get_directory_identity
from desktop_app.store.feedback import FeedbackStore
from desktop_app.store.index_writer import IndexWriter
from desktop_app.store.rules import PathRules
from desktop_app.text.excluded_names import is_excluded_by_default

_MAX_SAMPLED_CHILDREN = 32

type Fingerprint = tuple[str, list[int]]  # `device:inode`, and hashes of which a move preserves at least one


class MoveDetector:
    """Recognizes a watched, removed or excluded path under a new name, before its files are indexed there."""

    def __init__(self, index: IndexWriter, rules: PathRules) -> None:
        self._index = index
        stored = json.loads(index.get_metadata("fingerprints") or "{}")
        self._stored: dict[str, Fingerprint] = {
            path: tuple(stored[path]) for path in rules.restricted_paths if path in stored
        }
        self._has_obsolete_entries = len(stored) > len(self._stored)
        self._current: dict[str, Fingerprint] = {}
        for path in rules.restricted_paths:
            with contextlib.suppress(OSError):
                self._current[path] = _compute_fingerprint(path, os.stat(path))
        self._missing_paths = {
            identity: path
            for path, (identity, _) in self._stored.items()
            if identity != self._current.get(path, [None])[0] and not identity.endswith(":0")
        }
        self.moves: dict[str, str] = {}

    def is_moved(self, path: str, file_stat: os.stat_result) -> bool:
        """Return whether `path` is a restricted path that is missing, and if so add it to `moves`."""
        old_path = self._missing_paths and self._missing_paths.get(_get_identity(file_stat))
        # The inode alone may have been reused after a deletion.
        if not old_path or set(self._stored[old_path][1]).isdisjoint(
            _compute_fingerprint(path, file_stat)[1]
        ):
            return False
        self.moves[old_path] = path
        return True

    def save_fingerprints(self, *, replace: bool = True) -> None:
        """Store the present fingerprints. Without `replace`, only those of paths that have none."""
        fingerprints = self._stored | self._current if replace else self._current | self._stored
        if fingerprints != self._stored or self._has_obsolete_entries:
            self._index.set_metadata("fingerprints", json.dumps(fingerprints))


def _get_identity(file_stat: os.stat_result) -> str:
    return f"{file_stat.st_dev}:{file_stat.st_ino}"


def _compute_fingerprint(path: str, file_stat: os.stat_result) -> Fingerprint:
    features: list[object] = [os.path.basename(path)]
    if stat.S_ISDIR(file_stat.st_mode):
        with contextlib.suppress(OSError), os.scandir(path) as entries:
            children = (entry for entry in entries if not is_excluded_by_default(entry.name))
            features += [(entry.name, entry.inode()) for entry in islice(children, _MAX_SAMPLED_CHILDREN)]
    else:
        features.append((file_stat.st_size, file_stat.st_mtime_ns))
    # Hashed, so that the index holds no name from an excluded folder.
    return _get_identity(file_stat), [zlib.crc32(ascii(feature).encode()) for feature in features]


def follow_move(data_directory: DataDirectory, index: IndexWriter, old_path: str, new_path: str) -> None:
    """Give `new_path` the rules of `old_path`, which a `MoveDetector` has found there."""
    user = data_directory.user
    settings = user.get_settings()
    folder = next((folder for folder in user.list_folders() if folder.path == old_path), None)
    with user.transaction():
        if folder:
            relocate_folder(data_directory, index, old_path, new_path)
            if os.path.isdir(old_path):
                user.save_folder(folder._replace(identity=get_directory_identity(old_path)))
        # The old path keeps its restrictions too, because it may be created again.
        for name in ("exclusions", "removed_folders"):
            entries = getattr(settings, name)
            user.update_list_setting(
                name, [*entries, *(_translate_entry(entry, old_path, new_path) for entry in entries)]
            )
    fingerprints = json.loads(index.get_metadata("fingerprints"))
    del fingerprints[old_path]
    index.set_metadata("fingerprints", json.dumps(fingerprints))


def relocate_folder(data_directory: DataDirectory, index: IndexWriter, old_path: str, new_path: str) -> None:
    """Move the files, folders, settings, chats and feedback at or under `old_path` to `new_path`."""
    user = data_directory.user
    with index.transaction():
        for row in index.list_files_under(old_path):
            path, root = (translate_path(old, old_path, new_path) for old in (row.path, row.root))
            if not index.list_files_under(path):
                index.move_file(row, path, root, row.signature)
        inclusions = [translate_path(path, old_path, new_path) for path in index.list_applied_inclusions()]
        index.set_metadata("included files", json.dumps(inclusions))
        index.set_metadata("rules", "")  # searches check each path until the new rules are applied
        index.update_revision()
    with user.transaction():
        for folder in user.list_folders():
            if is_within_directory(folder.path, old_path):
                path = translate_path(folder.path, old_path, new_path)
                identity = get_directory_identity(path) if os.path.isdir(path) else folder.identity
                user.save_folder(folder._replace(path=path, identity=identity), folder.path)
        settings = user.get_settings()
        changes = {
            name: [_translate_entry(entry, old_path, new_path) for entry in getattr(settings, name)]
            for name in PATH_SETTINGS
        }
        changes["exclusions"] += _anchor_patterns(settings.exclusions, old_path, new_path)
        user.update_settings(**changes)
        ConversationStore(user).relocate_citations(old_path, new_path)
        FeedbackStore(user).relocate_choices(old_path, new_path)


def _translate_entry(entry: str, old_path: str, new_path: str) -> str:
    """Return the path setting `entry` after the move. It may spell `old_path` in another case or form."""
    path = PurePath(os.path.expanduser(entry))
    for ancestor in (path, *path.parents):
        if normalize_path(str(ancestor)) == normalize_path(old_path):
            return translate_path(str(path), str(ancestor), new_path)
    return entry


def _anchor_patterns(exclusions: tuple[str, ...], old_path: str, new_path: str) -> Iterator[str]:
    """Yield an absolute exclusion for each pattern, such as `docs/private`, that names the old folder."""
    for pattern in (PurePath(entry) for entry in exclusions if not os.path.isabs(entry)):
        for count in range(1, len(pattern.parts) + 1):
            prefix = "*/" + normalize_path("/".join(pattern.parts[:count]))
            matches_old, matches_new = (
                fnmatch.fnmatchcase(normalize_path(path), prefix) for path in (old_path, new_path)
            )
            if matches_old and not matches_new:
                yield os.path.join(new_path, *pattern.parts[count:])
