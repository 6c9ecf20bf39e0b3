"""The rows of the `files` table: what the index knows about each file on disk."""

import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from desktop_app.file_access import get_system_path, open_shared
from desktop_app.reasons import decode_reason
from desktop_app.store.database import decode_path
from desktop_app.store.index import IndexStore

_MAX_HASHED_BYTES = 256 << 20


class FileSignature(NamedTuple):
    """The `stat` fields that distinguish a modified file from an unchanged or moved one."""

    size: int
    modified: int  # nanoseconds
    changed: int  # ctime, which detects a write that preserves size and mtime; on Windows, the creation time
    inode: str

    @classmethod
    def from_stat(cls, stat: os.stat_result) -> FileSignature:
        # Some file systems allow timestamps that overflow SQLite's 64-bit integers.
        return cls(stat.st_size, max(0, min(stat.st_mtime_ns, 2**62)), stat.st_ctime_ns, str(stat.st_ino))


class FileRow(NamedTuple):
    id: int
    path: str
    root: str
    signature: FileSignature
    state: str
    reason: str | None
    scanned: bool  # its text came from OCR
    outdated: bool = False  # the file is unchanged, but an earlier release extracted its text
    content_hash: bytes | None = None  # of the bytes that its text came from


def select_files(index: IndexStore, condition: str = "1", parameters: Sequence[object] = ()) -> list[FileRow]:
    columns = "id, path, root, size, modified, changed, inode, state, reason, scanned, outdated, content_hash"
    return [
        FileRow(
            row[0],
            decode_path(row[1]),
            decode_path(row[2]),
            FileSignature._make(row[3:7]),
            row[7],
            decode_reason(row[8]),
            *row[9:],
        )
        for row in index.fetch_rows(f"SELECT {columns} FROM files WHERE {condition}", *parameters)
    ]


def compute_content_hash(path: str, signature: FileSignature) -> bytes | None:
    """Return a hash of the file, or None if it is too large, is unreadable or has another `signature`."""
    if signature.size > _MAX_HASHED_BYTES:
        return None
    try:
        with open_shared(path) as file:
            content_hash = hashlib.sha256()
            while chunk := file.read(1 << 20):
                content_hash.update(chunk)
        is_stable = FileSignature.from_stat(os.lstat(get_system_path(path)))[:3] == signature[:3]
    except OSError:
        return None
    return content_hash.digest()[:16] if is_stable else None
