"""The answer cache's database. An unusable file is deleted, so that the cache never fails an answer."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from desktop_app.errors import LeafmarkError
from desktop_app.store.database import Database

_MIGRATIONS = [
    """
    CREATE TABLE answers (
        evidence TEXT NOT NULL, question TEXT NOT NULL, vector BLOB, written REAL NOT NULL,
        documents TEXT NOT NULL, entry TEXT NOT NULL, PRIMARY KEY (evidence, question)
    )
    """
]


class AnswerCacheRow(NamedTuple):
    evidence_hash: str
    question_hash: str
    question_vector: bytes | None
    created: float  # Unix time
    documents_json: str
    entry_json: str


class AnswerCacheStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    def find_entries(
        self, evidence_hash: str, question_hash: str, created_after: float
    ) -> list[AnswerCacheRow]:
        """Return the rows for `evidence_hash`: the one with `question_hash` first, then the newest."""
        rows = self._run_operation(
            lambda database: database.fetch_rows(
                "SELECT * FROM answers WHERE evidence = ? AND written > ? "
                "ORDER BY question = ? DESC, written DESC",
                evidence_hash,
                created_after,
                question_hash,
            )
        )
        return [AnswerCacheRow(*row) for row in rows or ()]

    def save_entry(self, row: AnswerCacheRow) -> None:
        self._run_operation(
            lambda database: database.execute_write(
                "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", *row
            )
        )

    def evict_entries(
        self, max_entries: int, created_after: float, is_current: Callable[[str], bool]
    ) -> None:
        """Keep at most `max_entries` rows: the newest after `created_after` with current documents."""

        def delete_stale_rows(database: Database) -> None:
            rows = database.fetch_rows("SELECT rowid, written, documents FROM answers ORDER BY written DESC")
            stale_ids = [
                [row_id]
                for index, (row_id, created, documents_json) in enumerate(rows)
                if index >= max_entries or created <= created_after or not is_current(documents_json)
            ]
            if stale_ids:
                with database.transaction() as connection:
                    connection.executemany("DELETE FROM answers WHERE rowid = ?", stale_ids)

        if self._path.exists():
            self._run_operation(delete_stale_rows)

    def delete_all_entries(self) -> None:
        if self._path.exists():
            self._run_operation(lambda database: database.execute_write("DELETE FROM answers"))

    def _run_operation[T](self, operation: Callable[[Database], T]) -> T | None:
        """Return the result of `operation`, or delete the database and return None if it is unusable."""
        try:
            # Durable mode provides secure deletion and allows writes from any process.
            with closing(Database(self._path, _MIGRATIONS, durable=True)) as database:
                return operation(database)
        except sqlite3.Error, OSError, LeafmarkError:
            with suppress(OSError):  # Windows cannot delete it while another process has it open
                self._path.unlink()
            return None
