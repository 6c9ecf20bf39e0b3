"""The user database, which holds the data that cannot be rebuilt from the indexed files."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

from desktop_app.errors import LeafmarkError, UserDataError
from desktop_app.messages import Message
from desktop_app.settings import Settings, normalize_list_entry
from desktop_app.store.database import Database, decode_path, encode_path

USER_DATABASE_NAME = "user.sqlite"
MIGRATIONS = [
    """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE folders (path BLOB PRIMARY KEY, collection TEXT, identity TEXT NOT NULL);
    CREATE TABLE requests (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL, reply TEXT);

    CREATE TABLE conversations (
        id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, collection TEXT, updated REAL NOT NULL
    );
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        asked REAL NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL
    );
    CREATE INDEX turns_by_conversation ON turns (conversation);

    CREATE TABLE feedback (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, query TEXT NOT NULL,
        query_key TEXT NOT NULL, collection TEXT, path BLOB, member TEXT, rank INTEGER
    );
    CREATE INDEX feedback_by_query ON feedback (query_key);
    CREATE TABLE events (id INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, data TEXT NOT NULL);
    """
]

_SETTING_TYPES = {field.name: field.type for field in fields(Settings)}


class WatchedFolder(NamedTuple):
    path: str
    collection: str | None
    identity: str  # device and inode, which distinguish an emptied directory from an unmounted drive


class UserStore(Database):
    def __init__(self, path: Path) -> None:
        try:
            super().__init__(path, MIGRATIONS, durable=True)
        except sqlite3.DatabaseError as error:
            raise LeafmarkError(Message("store.path_unreadable", path=path, cause=str(error))) from error

    def _create_corruption_error(self, error: sqlite3.DatabaseError) -> LeafmarkError:
        return UserDataError(Message("store.user_database_unreadable", path=self.path, cause=str(error)))

    def get_settings(self) -> Settings:
        stored = {
            name: json.loads(value) for name, value in self.fetch_rows("SELECT name, value FROM settings")
        }
        # A setting stored by another version of Leafmark is ignored, and stays in the table.
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
            if name in _SETTING_TYPES
        }
        return Settings(**values)

    def update_settings(self, **changes: object) -> None:
        rows = [(name, json.dumps(_validate_setting(name, value))) for name, value in changes.items()]
        with self.transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def update_list_setting(
        self, name: str, added: Iterable[str] = (), removed: Collection[str] = ()
    ) -> None:
        with self.transaction():
            entries = [entry for entry in getattr(self.get_settings(), name) if entry not in removed]
            self.update_settings(**{name: [*entries, *added]})

    def list_folders(self) -> list[WatchedFolder]:
        rows = self.fetch_rows("SELECT path, collection, identity FROM folders ORDER BY path")
        return [WatchedFolder(decode_path(path), collection, identity) for path, collection, identity in rows]

    def save_folder(self, folder: WatchedFolder, replacing: str | None = None) -> None:
        with self.transaction() as connection:
            if replacing:
                connection.execute("DELETE FROM folders WHERE path = ?", [encode_path(replacing)])
            connection.execute(
                "INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", [encode_path(folder.path), *folder[1:]]
            )

    def set_identity(self, path: str, identity: str) -> None:
        self.execute_write("UPDATE folders SET identity = ? WHERE path = ?", identity, encode_path(path))

    def remove_folder(self, path: str) -> None:
        self.execute_write("DELETE FROM folders WHERE path = ?", encode_path(path))

    def get_feedback_votes(self, query_key: str, collection: str | None) -> dict[tuple[str, str | None], int]:
        """Return the net feedback for each (path, member): -2 per downvote, +1 per other event."""
        rows = self.fetch_rows(
            """SELECT path, member, sum(CASE kind WHEN 'down' THEN -2 ELSE 1 END) FROM feedback
            WHERE query_key = ? AND path IS NOT NULL AND collection IS ? GROUP BY path, member""",
            query_key,
            collection,
        )
        return {(decode_path(path), member): votes for path, member, votes in rows}


def _validate_setting(name: str, value: object) -> object:
    if name not in _SETTING_TYPES:
        raise LeafmarkError(Message("store.unknown_setting", name=name))
    setting_type: Any = _SETTING_TYPES[name]
    if get_origin(setting_type) is tuple:
        if isinstance(value, Iterable) and not isinstance(value, str):
            return list(
                dict.fromkeys(filter(None, (normalize_list_entry(name, str(item)) for item in value)))
            )
    elif (
        value in get_args(setting_type)
        if get_origin(setting_type) is Literal
        else isinstance(value, setting_type)
    ):
        return value
    raise LeafmarkError(Message("store.invalid_setting_value", value=repr(value), name=name))
