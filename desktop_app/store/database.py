"""A versioned, thread-safe SQLite database."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message

# A file's name need not be valid Unicode, so paths are stored as bytes.
encode_path = os.fsencode
decode_path = os.fsdecode

type Migration = str | Callable[[sqlite3.Connection], None]


class Database:
    """`migrations[n]` is the SQL or function that upgrades format version n to n + 1.

    A `durable` database syncs each commit, is backed up before a migration, and accepts writes from any
    process. Any other uses a write-ahead log and has a single writer.
    """

    def __init__(self, path: Path, migrations: Sequence[Migration], *, durable: bool) -> None:
        self.path = path
        self._lock = threading.RLock()
        if not path.exists():
            path.touch(0o600)
        try:
            self._db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        except sqlite3.DatabaseError as error:
            self._raise_error(error)
        try:
            self._configure_and_migrate(migrations, durable)
        except BaseException as error:
            self._db.close()
            if isinstance(error, sqlite3.DatabaseError):
                self._raise_error(error)
            raise

    def _raise_error(self, error: sqlite3.DatabaseError) -> NoReturn:
        """Raise `error`, as a `LeafmarkError` if its cause is one that the user can remove."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise self._create_corruption_error(error) from error
        if code == sqlite3.SQLITE_READONLY or (
            code == sqlite3.SQLITE_CANTOPEN and not os.access(self.path.parent, os.W_OK)
        ):
            raise LeafmarkError(Message("store.read_only", path=self.path)) from error
        raise error

    def _create_corruption_error(self, error: sqlite3.DatabaseError) -> LeafmarkError:
        return LeafmarkError(Message("store.path_unreadable", path=self.path, cause=str(error)))

    def _configure_and_migrate(self, migrations: Sequence[Migration], durable: bool) -> None:
        version = self.fetch_value("PRAGMA user_version")
        if version > len(migrations):
            raise LeafmarkError(Message("store.newer_format", path=self.path))
        self._db.execute("PRAGMA foreign_keys = ON")
        # Temporary files would put document text outside the data directory.
        self._db.execute("PRAGMA temp_store = MEMORY")
        if durable:
            self._db.executescript(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"
            )
        else:
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000")
        if version == len(migrations):
            return
        if durable and version:
            self.copy_to(self.path.with_name(f"{self.path.name}.v{version}.backup"))
        if not durable:
            self._db.execute("PRAGMA journal_mode = WAL")
        with self.transaction() as connection:
            # Another process may have migrated it meanwhile.
            for migration in migrations[self.fetch_value("PRAGMA user_version") :]:
                if callable(migration):
                    migration(connection)
                else:
                    for statement in migration.split(";"):
                        connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")

    def fetch_rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(sql, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                self._raise_error(error)

    def fetch_value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.fetch_rows(sql, *parameters)
        return rows[0][0] if rows else None

    def execute_write(self, sql: str, *parameters: object) -> int:
        """Execute one statement in a transaction, and return the id of the inserted row."""
        with self.transaction() as connection:
            return connection.execute(sql, parameters).lastrowid or 0

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        """Commit on success and roll back on an exception. A nested call joins the outer transaction."""
        return self._run_transaction("BEGIN IMMEDIATE")

    def read_snapshot(self) -> AbstractContextManager[sqlite3.Connection]:
        """Make several queries see one committed state."""
        return self._run_transaction("BEGIN")

    @contextmanager
    def _run_transaction(self, begin_statement: str) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._db.in_transaction:
                yield self._db
                return
            try:
                self._db.execute(begin_statement)
                yield self._db
                self._db.execute("COMMIT")
            except sqlite3.DatabaseError as error:
                self._raise_error(error)
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")

    def get_data_version(self) -> tuple[int, int]:
        """Return a value that changes whenever any process commits."""
        with self._lock:
            return self.fetch_value("PRAGMA data_version"), self._db.total_changes

    def is_intact(self, *, thorough: bool = False) -> bool:
        """Return whether SQLite's `quick_check` passes, or its `integrity_check` if `thorough`."""
        return bool(
            self.fetch_value("PRAGMA integrity_check(1)" if thorough else "PRAGMA quick_check(1)") == "ok"
        )

    def copy_to(self, target: Path) -> None:
        target.touch(0o600)
        with self._lock, closing(sqlite3.connect(target)) as copy:
            self._db.backup(copy)

    def load_from(self, source: Database) -> None:
        with self._lock:
            try:
                source._db.backup(self._db)
            except sqlite3.DatabaseError as error:
                self._raise_error(error)

    def close(self) -> None:
        with self._lock:
            self._db.close()


def reset_database(path: Path) -> None:
    """Empty the database at `path`, however corrupt. Windows cannot delete a file that a reader has open."""
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as connection:
        with suppress(sqlite3.DatabaseError):
            connection.execute("SELECT count(*) FROM sqlite_schema")  # so that the journal mode is kept
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_RESET_DATABASE, True)
        connection.execute("VACUUM")
