"""Write queries for the index database."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from desktop_app.reasons import encode_reason
from desktop_app.results import Document
from desktop_app.store.database import encode_path
from desktop_app.store.file_rows import FileRow, FileSignature, select_files
from desktop_app.store.index import IN_LIST, IndexStore, build_path_condition
from desktop_app.store.passage_ids import get_passage_id_range, make_passage_id
from desktop_app.store.structures import encode_record
from desktop_app.text.blocks import Part
from desktop_app.text.matching import normalize_title
from desktop_app.text.normalization import normalize_text
from desktop_app.text.outline.labels import is_bare_label
from desktop_app.text.passages import HEADING_SEPARATOR, Passage

_EPOCH_MS = 1_767_225_600_000  # 2026-01-01 UTC, from which document ids count
_DOCUMENT_TABLES = ("boxes", "structures")  # with one row for each document


class IndexWriter(IndexStore):
    """`added` and `removed` hold the document ids not yet applied to the derived indexes."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.added: set[int] = set()
        self.removed: set[int] = set()
        self._last_id: int = self.fetch_value("SELECT max(id) FROM documents") or 0

    def clear_changes(self) -> None:
        self.added, self.removed = set(), set()

    def set_metadata(self, name: str, value: object) -> None:
        self.execute_write("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def update_revision(self) -> None:
        """Update the revision, which tells readers that search results may have changed."""
        self.set_metadata("revision", time.time_ns())

    def select_files(self, condition: str = "1", parameters: Sequence[object] = ()) -> list[FileRow]:
        return select_files(self, condition, parameters)

    def list_files_under(self, path: str) -> list[FileRow]:
        return self.select_files(*build_path_condition(path))

    def list_problem_files(self) -> list[FileRow]:
        return self.select_files("reason IS NOT NULL")

    def is_file_current(self, row: FileRow) -> bool:
        """Return whether the stored file still has the state and signature of `row`."""
        stored_rows = self.select_files("id = ? AND state = ?", [row.id, row.state])
        return [stored.signature for stored in stored_rows] == [row.signature]

    def has_passages(self, file_id: int) -> bool:
        return bool(self.fetch_value("SELECT max(passages) FROM documents WHERE file = ?", file_id))

    def list_files_in_state(self, state: str, roots: Sequence[str], limit: int) -> list[FileRow]:
        """Return up to `limit` files of `roots` in `state`, the most recently modified first."""
        condition = f"state = ? AND root IN ({','.join('?' * len(roots))}) ORDER BY modified DESC LIMIT ?"
        return self.select_files(condition, [state, *map(encode_path, roots), limit])

    def count_queued_files(self, roots: Sequence[str]) -> dict[str, int]:
        sql = f"""SELECT state, count(*) FROM files WHERE state IN ('pending', 'needs-ocr')
            AND root IN ({",".join("?" * len(roots))}) GROUP BY state"""
        return dict(self.fetch_rows(sql, *map(encode_path, roots)))

    def save_file(
        self, path: str, root: str, stamp: FileSignature, state: str, reason: str | None = None
    ) -> int:
        sql = """INSERT INTO files (path, root, size, modified, changed, inode, state, reason)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (path) DO UPDATE SET
            root = ?2, size = ?3, modified = ?4, changed = ?5, inode = ?6, state = ?7, reason = ?8
            RETURNING id"""
        with self.transaction():
            return int(
                self.fetch_value(
                    sql, encode_path(path), encode_path(root), *stamp, state, encode_reason(reason)
                )
            )

    def queue_file(self, path: str, root: str, stamp: FileSignature) -> None:
        """Queue a new or modified file for extraction."""
        file_id = self.save_file(path, root, stamp, "pending")
        self.execute_write("UPDATE files SET outdated = 0, content_hash = NULL WHERE id = ?", file_id)

    def set_problem(self, row: FileRow, reason: str) -> None:
        """Record that an extraction failed, and keep the file's earlier text."""
        state = "indexed" if self.has_passages(row.id) else "failed"
        sql = "UPDATE files SET state = ?, reason = ?, outdated = 0 WHERE id = ?"
        self.execute_write(sql, state, encode_reason(reason), row.id)

    def delete_file(self, file_id: int) -> None:
        with self.transaction() as connection:
            self._delete_documents(file_id)
            connection.execute("DELETE FROM files WHERE id = ?", [file_id])

    def move_file(self, row: FileRow, path: str, root: str, stamp: FileSignature) -> None:
        """Change a file's path and keep its text. A new file name, being indexed, gets a new document id."""
        with self.transaction() as connection:
            connection.execute("UPDATE files SET path = ? WHERE id = ?", [encode_path(path), row.id])
            self.save_file(path, root, stamp, row.state, row.reason)
            if os.path.basename(path) == os.path.basename(row.path):
                return
            for (old_id,) in self.fetch_rows(
                "SELECT id FROM documents WHERE file = ? AND member IS NULL", row.id
            ):
                name = get_document_name(path, None)
                sql = "UPDATE documents SET name = ?, folded_name = ? WHERE id = ?"
                connection.execute(sql, [name, normalize_text(name), self._renumber_document(old_id)])

    def _renumber_document(self, old_id: int) -> int:
        """Move a document to a new id, so that the derived indexes replace it. Return that id."""
        new_id = self._allocate_document_id()
        self.execute_write("UPDATE documents SET id = ?, embedded = 0 WHERE id = ?", new_id, old_id)
        self.execute_write(
            "UPDATE passages SET id = id + ? WHERE id BETWEEN ? AND ?",
            make_passage_id(new_id, 0) - make_passage_id(old_id, 0),
            *get_passage_id_range(old_id),
        )
        for table in _DOCUMENT_TABLES:
            self.execute_write(f"UPDATE {table} SET document = ? WHERE document = ?", new_id, old_id)
        self._record_removal(old_id)
        return new_id

    def replace_passages(
        self, document: Document, title: str, passages: Sequence[Passage], reason: str | None
    ) -> None:
        """Replace the text of a stored `document` with its redacted `passages`, for `reason`."""
        with self.transaction() as connection:
            document_id = self._renumber_document(document.id)
            connection.execute(
                "DELETE FROM passages WHERE id BETWEEN ? AND ?", get_passage_id_range(document_id)
            )
            connection.execute("DELETE FROM structures WHERE document = ?", [document_id])
            self._insert_passages(document_id, passages)
            connection.execute(
                "UPDATE documents SET title = ?, subject = ?, passages = ?, digest = ? WHERE id = ?",
                [
                    title,
                    normalize_title(title),
                    len(passages),
                    document.digest if passages else "",
                    document_id,
                ],
            )
            (row,) = self.list_files_under(document.path)[:1]
            state = "skipped" if row.state == "indexed" and not self.has_passages(row.id) else row.state
            self.save_file(row.path, row.root, row.signature, state, reason)

    def save_text(
        self,
        row: FileRow,
        parts: Sequence[tuple[Part, Sequence[Passage]]],
        state: str,
        reason: str | None,
        *,
        scanned: bool = False,
        head: bytes = b"",
        has_excluded: bool = False,
        content_hash: bytes | None = None,
    ) -> None:
        """Replace a file's documents. A file without `parts` gets one document, searchable by name.

        `head`, the file's first bytes, enters the digest, which distinguishes a duplicate from the same
        text in another format or encoding.
        """
        with self.transaction() as connection:
            is_unchanged = row.outdated or (content_hash and content_hash == row.content_hash)
            sql = "SELECT member, digest FROM documents WHERE file = ? AND passages"
            previous_digests = dict(self.fetch_rows(sql, row.id)) if is_unchanged else {}
            self._delete_documents(row.id)
            connection.execute(
                """UPDATE files SET state = ?, reason = ?, scanned = ?, has_excluded = ?, content_hash = ?,
                outdated = 0 WHERE id = ?""",
                [state, encode_reason(reason), scanned, has_excluded, content_hash, row.id],
            )
            for part, passages in parts or [(Part(), [])]:
                document_id, name = self._allocate_document_id(), get_document_name(row.path, part.member)
                kind = os.path.splitext(name)[1][1:].lower()
                digest = hashlib.blake2b(kind.encode() if part.member else head, digest_size=16)
                for passage in passages:
                    digest.update(passage.text.encode())
                title = _select_title(part, passages)
                modified = part.date or row.signature.modified / 1e9
                connection.execute(
                    "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
                    [
                        document_id,
                        row.id,
                        part.member,
                        name,
                        kind,
                        title,
                        modified,
                        digest.hexdigest(),
                        len(passages),
                        normalize_text(name),
                        normalize_title(title),
                    ],
                )
                self._insert_passages(document_id, passages)
                if passages and (previous_digest := previous_digests.get(part.member)):
                    self._supersede_digest(previous_digest, digest.hexdigest())
                connection.execute(
                    "INSERT INTO structures VALUES (?, ?, ?)",
                    [document_id, encode_record(part.profile), encode_record(part.structure)],
                )
                if part.boxes:
                    connection.execute(
                        "INSERT INTO boxes VALUES (?, ?)", [document_id, json.dumps(part.boxes)]
                    )

    def _insert_passages(self, document_id: int, passages: Sequence[Passage]) -> None:
        first_id, last_id = get_passage_id_range(document_id)
        self._db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            map(_encode_passage, range(first_id, last_id + 1), passages, strict=False),
        )

    def _supersede_digest(self, previous_digest: str, digest: str) -> None:
        if previous_digest != digest:
            sql = """INSERT OR IGNORE INTO superseded_digests SELECT ?1, ?2
                UNION SELECT ?1, previous FROM superseded_digests WHERE digest = ?2"""
            self.execute_write(sql, digest, previous_digest)

    def exclude_members(self, document_ids: Iterable[int]) -> None:
        """Delete `document_ids`, and queue the files with members that earlier rules excluded."""
        self.execute_write("UPDATE files SET state = 'pending' WHERE has_excluded")
        for document_id in document_ids:
            sql = "UPDATE files SET has_excluded = 1 WHERE id = (SELECT file FROM documents WHERE id = ?)"
            self.execute_write(sql, document_id)
            self._delete_document(document_id)

    def _allocate_document_id(self) -> int:
        # Ids derive from the clock, so that none is reused after the database is lost or rolled back.
        self._last_id = max(self._last_id + 1, min(time.time_ns() // 10**6 - _EPOCH_MS, 1 << 40))
        self.added.add(self._last_id)
        return self._last_id

    def _delete_documents(self, file_id: int) -> None:
        for (document_id,) in self.fetch_rows("SELECT id FROM documents WHERE file = ?", file_id):
            self._delete_document(document_id)

    def _delete_document(self, document_id: int) -> None:
        self.execute_write("DELETE FROM documents WHERE id = ?", document_id)
        self.execute_write(
            "DELETE FROM passages WHERE id BETWEEN ? AND ?", *get_passage_id_range(document_id)
        )
        for table in _DOCUMENT_TABLES:
            self.execute_write(f"DELETE FROM {table} WHERE document = ?", document_id)
        self._record_removal(document_id)

    def _record_removal(self, document_id: int) -> None:
        if not self.removed:
            self.set_metadata("holds deleted text", 1)
        self.added.discard(document_id)
        self.removed.add(document_id)

    def find_unembedded_passages(self, model: str, document_id: int) -> dict[bytes, int]:
        """Map the hash of each passage text in a document that has no `model` vector to a passage id."""
        sql = """SELECT hash, id FROM passages p WHERE id BETWEEN ? AND ?
            AND NOT EXISTS (SELECT 1 FROM vectors v WHERE model = ? AND v.hash = p.hash)"""
        return dict(self.fetch_rows(sql, *get_passage_id_range(document_id), model))

    def list_embeddable_documents(self, document_ids: Iterable[int]) -> list[tuple[int, float, int]]:
        """Return (id, modification time, passage count) for those of `document_ids` that have passages."""
        sql = f"SELECT id, modified, passages FROM documents WHERE passages AND id {IN_LIST}"
        return self.fetch_rows(sql, json.dumps(list(document_ids)))

    def count_vectors_by_model(self) -> dict[str, int]:
        return dict(self.fetch_rows("SELECT model, count(*) FROM vectors GROUP BY model"))

    def save_vectors(self, model: str, vectors: Iterable[tuple[bytes, bytes]]) -> None:
        with self.transaction() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", ((model, *pair) for pair in vectors)
            )

    def mark_embedded(self, document_ids: Iterable[int], embedded: bool = True) -> None:
        sql = f"UPDATE documents SET embedded = ?1 WHERE embedded != ?1 AND id {IN_LIST}"
        self.execute_write(sql, embedded, json.dumps(list(document_ids)))

    def drop_unused_vectors(self, models: Sequence[str]) -> None:
        sql = f"DELETE FROM vectors WHERE model NOT {IN_LIST} OR hash NOT IN (SELECT hash FROM passages)"
        self.execute_write(sql, json.dumps(models))

    def checkpoint_wal(self) -> None:
        self.fetch_rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def vacuum_database(self) -> None:
        """Rewrite the database file, so that no free page retains deleted text."""
        # The temporary copy is as large as the database, so it is written to the data directory.
        directory = str(self.path.parent).replace("'", "''")
        with self._lock:
            try:
                self._db.executescript(
                    f"PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '{directory}'; VACUUM"
                )
            finally:
                self._db.executescript("PRAGMA temp_store_directory = ''; PRAGMA temp_store = MEMORY")
            self.checkpoint_wal()


def get_document_name(path: str, member: str | None) -> str:
    return (
        member.rpartition("/")[2] if member else encode_path(os.path.basename(path)).decode(errors="replace")
    )


def _select_title(part: Part, passages: Sequence[Passage]) -> str:
    """Return the stated title of `part`, or else its first heading unless that is only a clause number."""
    heading = passages[0].heading.partition(HEADING_SEPARATOR)[0] if passages else ""
    return part.title or part.profile.title or ("" if is_bare_label(heading) else heading)


def _encode_passage(passage_id: int, passage: Passage) -> tuple[object, ...]:
    digest = hashlib.blake2b(passage.in_context.encode(), digest_size=12).digest()
    headers = json.dumps(passage.headers, ensure_ascii=False) if passage.headers else None
    marks = json.dumps(passage.marks) if passage.marks else None
    role = None if passage.role == "body" else passage.role
    return passage_id, digest, *passage[:7], headers, marks, role, "\t".join(passage.values) or None
