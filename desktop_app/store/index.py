"""The index database: each file's state, its text as passages, and their vectors."""

import contextlib
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from desktop_app.errors import IndexCorruptionError
from desktop_app.reasons import decode_reason, has_message_code
from desktop_app.results import Document, FileStatus
from desktop_app.store.database import Database, Migration, decode_path, encode_path
from desktop_app.store.passage_ids import get_passage_id_range, make_passage_id
from desktop_app.store.structures import decode_profile, decode_structure
from desktop_app.text.blocks import Box
from desktop_app.text.passages import Passage
from desktop_app.text.structure import Profile, Structure


def _encode_format_1_reasons(connection: sqlite3.Connection) -> None:
    from desktop_app.store.format_1_reasons import parse_reason

    rows = connection.execute("SELECT id, reason FROM files WHERE reason IS NOT NULL").fetchall()
    encoded = {text: json.dumps(parse_reason(text)) for text in {text for _, text in rows}}
    connection.executemany(
        "UPDATE files SET reason = ? WHERE id = ?", ((encoded[text], file_id) for file_id, text in rows)
    )


MIGRATIONS: list[Migration] = [
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
    CREATE TABLE files (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, root BLOB NOT NULL,
        size INTEGER NOT NULL, modified INTEGER NOT NULL, changed INTEGER NOT NULL, inode TEXT NOT NULL,
        state TEXT NOT NULL, reason TEXT, scanned INTEGER NOT NULL DEFAULT 0,
        has_excluded INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX files_waiting ON files (state, modified);
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY, file INTEGER NOT NULL, member TEXT, name TEXT NOT NULL, kind TEXT NOT NULL,
        title TEXT NOT NULL, modified REAL NOT NULL, digest TEXT NOT NULL, passages INTEGER NOT NULL,
        folded_name TEXT NOT NULL, embedded INTEGER NOT NULL DEFAULT 0, subject TEXT NOT NULL
    );
    CREATE INDEX documents_by_file ON documents (file);
    CREATE INDEX documents_by_subject ON documents (subject);
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY, hash BLOB NOT NULL, start INTEGER NOT NULL, text TEXT NOT NULL,
        heading TEXT NOT NULL, page INTEGER, line INTEGER, sheet TEXT, row INTEGER, headers TEXT, marks TEXT
    );
    CREATE TABLE boxes (document INTEGER PRIMARY KEY, boxes TEXT NOT NULL);
    CREATE TABLE vectors (model TEXT NOT NULL, hash BLOB NOT NULL, vector BLOB NOT NULL, UNIQUE (model, hash))
    """,
    _encode_format_1_reasons,
    """
    ALTER TABLE passages ADD COLUMN role TEXT;
    ALTER TABLE passages ADD COLUMN cell_values TEXT;
    CREATE TABLE structures (document INTEGER PRIMARY KEY, profile TEXT NOT NULL, structure TEXT NOT NULL)
    """,
    # An `outdated` file keeps its state and text until a scan finds it online and queues it.
    """
    ALTER TABLE files ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE files ADD COLUMN content_hash BLOB;
    CREATE TABLE superseded_digests (
        digest TEXT NOT NULL, previous TEXT NOT NULL, PRIMARY KEY (digest, previous)
    ) WITHOUT ROWID;
    UPDATE files SET outdated = 1 WHERE state != 'pending';
    INSERT INTO facts SELECT 'secrets unchecked', 1 FROM files LIMIT 1
    """,
]

_SELECT_DOCUMENTS = """SELECT d.id, f.path, member, name, kind, title, d.modified, digest, passages
    FROM documents d JOIN files f ON f.id = d.file"""
_SELECT_PASSAGES = """SELECT start, text, heading, page, line, sheet, row, headers, marks, id,
    role, cell_values FROM passages"""
IN_LIST = "IN (SELECT value FROM json_each(?))"
# A queued file that is searchable meanwhile, with the text that an earlier release extracted.
IS_BEING_REPLACED = "(outdated AND (state = 'pending' OR state = 'needs-ocr' AND scanned))"


class RootCounts(NamedTuple):
    """The numbers of files and passages in one watched folder, in the order of `FolderStatus`."""

    files: int
    pending: int
    needs_ocr: int
    problems: int
    passages: int
    embedded: int


def build_path_condition(path: str) -> tuple[str, list[bytes]]:
    """Return an SQL condition that matches the files at or under `path`, and its parameters."""
    prefix = encode_path(path.rstrip(os.sep) + os.sep)
    return "(path = ? OR path >= ? AND path < ?)", [
        encode_path(path),
        prefix,
        prefix[:-1] + bytes([prefix[-1] + 1]),
    ]


def get_corruption_marker(index_path: Path) -> Path:
    """Return the path of the file by which a reader asks the writer to verify the database."""
    return index_path.with_name(f"{index_path.name}.corrupt")


class IndexStore(Database):
    """Read queries. Only the process that holds the write lock opens the subclass `IndexWriter`."""

    def __init__(self, path: Path) -> None:
        self._may_have_unchecked_secrets = True
        super().__init__(path, MIGRATIONS, durable=False)

    def _create_corruption_error(self, error: sqlite3.DatabaseError) -> IndexCorruptionError:
        with contextlib.suppress(OSError):
            get_corruption_marker(self.path).touch()
        return IndexCorruptionError()

    def verify_integrity(self) -> None:
        if not self.is_intact():
            raise IndexCorruptionError

    def has_unchecked_secrets(self) -> bool:
        """Return whether some text was stored before secrets were detected. Only a migration sets this."""
        if self._may_have_unchecked_secrets:
            self._may_have_unchecked_secrets = bool(self.get_metadata("secrets unchecked"))
        return self._may_have_unchecked_secrets

    def list_applied_inclusions(self) -> set[str]:
        """Return the `included_files` setting as the indexer last applied it."""
        return set(json.loads(self.get_metadata("included files") or "[]"))

    def is_digest_superseded(self, previous_digest: str, digest: str) -> bool:
        """Return whether the two digests come from two extractions of the same bytes."""
        sql = "SELECT 1 FROM superseded_digests WHERE digest = ? AND previous = ?"
        return bool(self.fetch_value(sql, digest, previous_digest))

    def get_metadata(self, name: str) -> Any:
        return self.fetch_value("SELECT value FROM facts WHERE name = ?", name)

    def list_document_ids(self) -> list[int]:
        return [row[0] for row in self.fetch_rows("SELECT id FROM documents")]

    def get_documents(self, ids: Iterable[int]) -> dict[int, Document]:
        rows = self.fetch_rows(f"{_SELECT_DOCUMENTS} WHERE d.id {IN_LIST}", json.dumps(list(ids)))
        return {row[0]: _decode_document(row) for row in rows}

    def find_document(self, path: str, member: str | None) -> Document | None:
        rows = self.fetch_rows(
            f"{_SELECT_DOCUMENTS} WHERE f.path = ? AND member IS ?", encode_path(path), member
        )
        return _decode_document(rows[0]) if rows else None

    def select_documents(self, condition: str, parameters: Sequence[object]) -> list[int]:
        """Return the ids of the documents `d`, joined to files `f`, that match the SQL `condition`."""
        sql = (
            f"SELECT json_group_array(d.id) FROM documents d JOIN files f ON f.id = d.file WHERE {condition}"
        )
        ids: list[int] = json.loads(self.fetch_value(sql, *parameters))
        return ids

    def list_members(self) -> list[tuple[int, str, str]]:
        """Return (document id, file path, member name) for each member of an archive or email."""
        sql = "SELECT d.id, path, member FROM documents d JOIN files f ON f.id = d.file WHERE member NOT NULL"
        return [
            (document_id, decode_path(path), member) for document_id, path, member in self.fetch_rows(sql)
        ]

    def get_document_name(self, document_id: int) -> str:
        name: str = self.fetch_value("SELECT name FROM documents WHERE id = ?", document_id) or ""
        return name

    def get_passages(self, document_id: int, first: int = 0, last: int | None = None) -> list[Passage]:
        """Return a document's passages from the zero-based index `first` to `last`, inclusive."""
        low, high = get_passage_id_range(document_id)
        bounds = low + max(first, 0), high if last is None else min(high, low + last)
        return [
            _decode_passage(row)
            for row in self.fetch_rows(f"{_SELECT_PASSAGES} WHERE id BETWEEN ? AND ?", *bounds)
        ]

    def get_passages_by_id(self, ids: Iterable[int]) -> dict[int, Passage]:
        return {
            row[9]: _decode_passage(row)
            for row in self.fetch_rows(f"{_SELECT_PASSAGES} WHERE id {IN_LIST}", json.dumps(list(ids)))
        }

    def get_passages_around(self, document_id: int, offset: int, size: int) -> list[Passage]:
        """Return the passages that overlap a window of `size` characters centred on `offset`."""
        start = max(0, offset - size // 2)
        return self.get_passages_between(document_id, start, start + size)

    def get_passages_between(self, document_id: int, start: int, end: int) -> list[Passage]:
        """Return the passages that overlap the characters `start:end` of a document."""
        sql = f"{_SELECT_PASSAGES} WHERE id BETWEEN ? AND ? AND start < ? AND start + length(text) > ?"
        rows = self.fetch_rows(sql, *get_passage_id_range(document_id), end, start)
        return list(map(_decode_passage, rows))

    def get_structure(self, document_id: int) -> Structure:
        """Return a document's sections and tables. They are empty until a format 1 file is read again."""
        return decode_structure(
            self.fetch_value("SELECT structure FROM structures WHERE document = ?", document_id)
        )

    def get_profiles(self, document_ids: Sequence[int]) -> dict[int, Profile]:
        sql = f"SELECT document, profile FROM structures WHERE document {IN_LIST}"
        stored = dict(self.fetch_rows(sql, json.dumps(document_ids)))
        return {document_id: decode_profile(stored.get(document_id)) for document_id in document_ids}

    def get_passage_vectors(self, model: str, passage_ids: Sequence[int]) -> list[tuple[int, bytes]]:
        """Return (passage id, float16 vector) for those of `passage_ids` that `model` has embedded."""
        sql = f"""SELECT p.id, vector FROM passages p CROSS JOIN vectors v ON v.model = ? AND v.hash = p.hash
            WHERE p.id {IN_LIST}"""
        return self.fetch_rows(sql, model, json.dumps(passage_ids))

    def get_boxes(self, document_id: int) -> list[Box]:
        return [
            Box(*box)
            for box in json.loads(
                self.fetch_value("SELECT boxes FROM boxes WHERE document = ?", document_id) or "[]"
            )
        ]

    def get_vectors(self, model: str, document_id: int) -> list[tuple[int, bytes]]:
        """Return (passage id, float16 vector) for each passage of the document embedded by `model`."""
        sql = """SELECT p.id, vector FROM passages p CROSS JOIN vectors v ON v.model = ? AND v.hash = p.hash
            WHERE p.id BETWEEN ? AND ?"""
        return self.fetch_rows(sql, model, *get_passage_id_range(document_id))

    def count_files_by_state(self, path: str, root: str | None = None) -> Counter[str]:
        """Count the files at or under `path`, only those of the watched folder `root` if it is given.

        The keys are "indexed", "pending", "needs-ocr", "locked" (password-protected) and "unreadable".
        A partly readable file counts both as "indexed" and as "locked" or "unreadable".
        """
        condition, parameters = build_path_condition(path)
        sql = f"""SELECT iif({IS_BEING_REPLACED}, 'indexed', state), reason, count(*) FROM files
            WHERE {condition} AND root = coalesce(?, root) GROUP BY 1, 2"""
        counts: Counter[str] = Counter()
        for state, reason, count in self.fetch_rows(sql, *parameters, root and encode_path(root)):
            if state in ("indexed", "pending", "needs-ocr"):
                counts[state] += count
            if reason and state not in ("pending", "needs-ocr"):
                is_locked = has_message_code(decode_reason(reason), "readers.password_protected")
                counts["locked" if is_locked else "unreadable"] += count
        return counts

    def count_by_root(self) -> dict[str, RootCounts]:
        """Return the counts of each watched folder that has files, by its path."""
        files_sql = """SELECT root, count(*), sum(state = 'pending'), sum(state = 'needs-ocr'),
            sum(state IN ('skipped', 'failed')) FROM files GROUP BY root"""
        passages_sql = """SELECT root, sum(passages), sum(passages * embedded)
            FROM documents d CROSS JOIN files f ON f.id = d.file GROUP BY root"""
        passage_counts = {root: counts for root, *counts in self.fetch_rows(passages_sql)}
        return {
            decode_path(root): RootCounts._make(file_counts + passage_counts.get(root, [0, 0]))
            for root, *file_counts in self.fetch_rows(files_sql)
        }

    def count_passages(self) -> int:
        return int(self.fetch_value("SELECT total(passages) FROM documents"))

    def count_missing_vectors(self, model: str) -> int:
        """Return the number of distinct passage texts that have no vector for `model`."""
        sql = """SELECT count(DISTINCT hash) FROM passages p
            WHERE NOT EXISTS (SELECT 1 FROM vectors v WHERE model = ? AND v.hash = p.hash)"""
        return int(self.fetch_value(sql, model))

    def sample_texts(self, sample_size: int) -> list[str]:
        """Return the middle passage of each of up to `sample_size` documents, deterministically."""
        ids = self.fetch_rows(
            "SELECT id, passages FROM documents WHERE passages ORDER BY digest LIMIT ?", sample_size
        )
        passages = self.get_passages_by_id(
            make_passage_id(document_id, 1 + count // 2) for document_id, count in ids
        )
        return [passage.in_context for passage in passages.values()]

    def list_file_statuses(self, problems_only: bool) -> list[FileStatus]:
        where = "WHERE reason IS NOT NULL" if problems_only else ""
        rows = self.fetch_rows(f"SELECT path, state, reason FROM files {where} ORDER BY path")
        return [FileStatus(decode_path(path), state, decode_reason(reason)) for path, state, reason in rows]


def _decode_document(row: Any) -> Document:
    return Document(row[0], decode_path(row[1]), *row[2:])


def _decode_passage(row: Any) -> Passage:
    headers = tuple(json.loads(row[7])) if row[7] else ()
    marks = tuple(map(tuple, json.loads(row[8]))) if row[8] else ()
    values = tuple(row[11].split("\t")) if row[11] else ()
    return Passage._make((*row[:7], headers, marks, row[9], row[10] or "body", values))
