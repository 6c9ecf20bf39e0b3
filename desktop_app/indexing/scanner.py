"""Compares the file system with the index database. File events only select the paths to compare."""

import json
import os
from collections.abc import Collection, Iterable

from desktop_app.file_access import SpellingResolver, get_system_path
from desktop_app.indexing.relocation import MoveDetector
from desktop_app.indexing.walker import CLOUD_PLACEHOLDER_CODE, DirectoryWalker, ScanEntry
from desktop_app.paths import is_within_directory
from desktop_app.reasons import encode_reason, has_message_code, is_secret_reason
from desktop_app.store.data_directory import is_online
from desktop_app.store.file_rows import FileRow, FileSignature, compute_content_hash
from desktop_app.store.index_writer import IndexWriter
from desktop_app.store.rules import PathRules


def scan_paths(index: IndexWriter, rules: PathRules, paths: Iterable[str]) -> dict[str, str]:
    """Record the files that were added, modified, moved or deleted at or under `paths`.

    If some of `rules.restricted_paths` have moved, record nothing, and return their new paths by old path.
    """
    online_roots = {folder.path for folder in rules.folders if is_online(folder)}
    move_detector = MoveDetector(index, rules)
    walker, spellings = DirectoryWalker(rules, move_detector.is_moved), SpellingResolver()
    stored_rows: dict[str, FileRow] = {}
    named_paths = set()
    last_walked = None
    for path in sorted(paths, key=lambda path: path.split(os.sep)):
        if last_walked and is_within_directory(path, last_walked) and path not in online_roots:
            continue
        if (root := rules.find_root(path)) in online_roots and root:
            last_walked = path
            # After a rename that changes only case, the old spelling may still open the file.
            named_paths.add(stored_path := spellings.resolve_path(path, root))
            if rules.find_root(stored_path) == root:
                walker.walk_tree(stored_path, root)
            for spelling in {path, stored_path}:
                rows = index.list_files_under(spelling)
                stored_rows.update((row.path, row) for row in rows if rules.find_root(row.path) == root)
    if move_detector.moves:
        return move_detector.moves
    # A file counts as deleted only if its directory was listed and its drive is still mounted.
    online_roots = {
        folder.path for folder in rules.folders if folder.path in online_roots and is_online(folder)
    }
    missing_rows = {
        path: row
        for path, row in stored_rows.items()
        if path not in walker.entries
        and rules.find_root(path) in online_roots
        and not any(is_within_directory(path, unreadable) for unreadable in walker.unreadable_paths)
    }
    with index.transaction():
        if missing_rows:
            index.update_revision()
        _record_moves(index, walker.entries, stored_rows, missing_rows, rules.included_files)
        for path, entry in walker.entries.items():
            _record_entry(index, path, entry, stored_rows.get(path), is_named=path in named_paths)
        move_detector.save_fingerprints()
    return {}


def _record_moves(
    index: IndexWriter,
    entries: dict[str, ScanEntry],
    stored_rows: dict[str, FileRow],
    missing_rows: dict[str, FileRow],
    included_files: Collection[str],
) -> None:
    """Move each missing file that is now another of `entries`, also in `stored_rows`. Delete the others."""
    # An inclusion belongs to a path, so a file that gains or loses one is read again.
    candidates = {
        _get_move_key(path, row.signature): row
        for path, row in missing_rows.items()
        if path not in included_files
    }
    for path, (root, stamp, reason) in entries.items() if candidates else ():
        if reason or path in stored_rows or path in included_files:
            continue
        if row := candidates.pop(_get_move_key(path, stamp), None):
            # The old signature stays, so that the content is then compared: an inode can be reused.
            index.move_file(row, path, root, row.signature)
            stored_rows[path] = missing_rows.pop(row.path)._replace(path=path, root=root)
    for row in missing_rows.values():
        index.delete_file(row.id)


def _get_move_key(path: str, stamp: FileSignature) -> tuple[object, ...]:
    # Where the file system has no inode numbers, a move must preserve the file name.
    return (
        stamp.size,
        stamp.modified,
        stamp.inode if stamp.inode != "0" else os.path.basename(path),
        os.path.splitext(path)[1],
    )


def _record_entry(
    index: IndexWriter, path: str, entry: ScanEntry, row: FileRow | None, *, is_named: bool
) -> None:
    """Record the state of one file. `is_named` means that an event or a command named the file itself."""
    root, stamp, reason = entry
    if reason:
        if not row or encode_reason(row.reason) != encode_reason(reason):
            # A file that was evicted to cloud storage keeps its indexed text.
            keeps_text = (
                row is not None and reason.code == CLOUD_PLACEHOLDER_CODE and index.has_passages(row.id)
            )
            state = "indexed" if keeps_text else "skipped"
            file_id = index.save_file(
                path, root, row.signature if row and keeps_text else stamp, state, reason
            )
            if not keeps_text:
                index.save_text(FileRow(file_id, path, root, stamp, state, reason, False), [], state, reason)
    elif not row or row.signature[:2] != stamp[:2] or has_message_code(row.reason, CLOUD_PLACEHOLDER_CODE):
        index.queue_file(path, root, stamp)
    elif row.outdated:
        # A scanned file goes straight to OCR, so that it keeps its text until then.
        if (state := "needs-ocr" if row.scanned else "pending", stamp) != (row.state, row.signature):
            index.save_file(path, root, stamp, state, row.reason)
    # A chmod or a rename also changes ctime, and on Windows a write does not.
    elif row.signature.changed != stamp.changed or (is_named and row.content_hash):
        if not row.content_hash or row.content_hash != compute_content_hash(path, stamp):
            index.queue_file(path, root, stamp)
        elif row.signature != stamp:
            index.save_file(path, root, stamp, row.state, row.reason)


def is_text_stale(row: FileRow) -> bool:
    """Return whether the file of `row`, whose folder is online, may differ from its indexed text."""
    if row.state == "pending" and not row.outdated and not row.content_hash:
        return True
    try:
        signature = FileSignature.from_stat(os.lstat(get_system_path(row.path)))
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    if signature[:2] != row.signature[:2]:
        return True
    is_placeholder = has_message_code(row.reason, CLOUD_PLACEHOLDER_CODE)
    return signature.changed != row.signature.changed and not row.outdated and not is_placeholder


def prune_files(index: IndexWriter, rules: PathRules) -> None:
    """Delete the files that `rules` excludes, and assign the others to their innermost watched folder."""
    previous_inclusions = index.list_applied_inclusions()
    with index.transaction():
        for row in index.select_files():
            is_included = row.path in rules.included_files
            root = rules.find_root(row.path)
            if root is None or (row.path in previous_inclusions and not is_included):
                index.delete_file(row.id)
            elif is_included and row.path not in previous_inclusions and is_secret_reason(row.reason):
                index.save_file(row.path, root, row.signature, "pending")
            elif root != row.root:
                index.save_file(row.path, root, row.signature, row.state, row.reason)
        index.exclude_members(rules.list_excluded_members(index))
        MoveDetector(index, rules).save_fingerprints(replace=False)
        index.set_metadata("included files", json.dumps(sorted(rules.included_files)))
        index.set_metadata("rules", rules.key)
        index.update_revision()
