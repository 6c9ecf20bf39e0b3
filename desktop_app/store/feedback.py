"""Queries on the `feedback` and `events` tables of the user database."""

import json
import time
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from desktop_app.paths import translate_path
from desktop_app.store.database import decode_path, encode_path
from desktop_app.store.user import UserStore

type ChoiceKind = Literal["open", "cite", "up", "down"]
type EventKind = Literal["search", "answer"]

MAX_ROWS = 20_000  # per table; the oldest rows are deleted first


class UsageEvent(NamedTuple):
    timestamp: float
    kind: EventKind
    data: dict[str, Any]


class FeedbackQuery(NamedTuple):
    query: str
    query_key: str
    collection: str | None


class FeedbackStore:
    """Stores choices (opened results, clicked citations, votes) and search and answer events."""

    def __init__(self, database: UserStore) -> None:
        self._database = database

    def add_choice(
        self,
        kind: ChoiceKind,
        query: FeedbackQuery,
        path: str | None,
        member: str | None,
        rank: int | None,
    ) -> None:
        self._insert_row("feedback", kind, *query, encode_path(path) if path else None, member, rank)

    def add_event(self, kind: EventKind, data: Mapping[str, object], replaced_id: int | None = None) -> int:
        """Insert an event and return its id. Atomically delete the earlier event `replaced_id`, if given."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM events WHERE id = ? AND kind = ?", [replaced_id, kind])
            return self._insert_row("events", kind, json.dumps(data, ensure_ascii=False))

    def relocate_choices(self, old_directory: str, new_directory: str) -> None:
        with self._database.transaction() as connection:
            rows = self._database.fetch_rows("SELECT id, path FROM feedback WHERE path IS NOT NULL")
            for row_id, path in rows:
                new_path = encode_path(translate_path(decode_path(path), old_directory, new_directory))
                if new_path != path:
                    connection.execute("UPDATE feedback SET path = ? WHERE id = ?", [new_path, row_id])

    def delete_all(self) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM feedback")
            connection.execute("DELETE FROM events")

    def list_queries(self) -> list[FeedbackQuery]:
        """Return one query for each query key and collection with a choice, oldest first."""
        rows = self._database.fetch_rows(
            "SELECT min(query), query_key, collection FROM feedback GROUP BY 2, 3 ORDER BY min(id)"
        )
        return [FeedbackQuery(*row) for row in rows]

    def list_events(self, since: float) -> list[UsageEvent]:
        """Return the events from the Unix time `since` on, newest first."""
        rows = self._database.fetch_rows(
            "SELECT at, kind, data FROM events WHERE at >= ? ORDER BY id DESC", since
        )
        return [UsageEvent(timestamp, kind, json.loads(data)) for timestamp, kind, data in rows]

    def list_opened_ranks(self, since: float) -> list[int]:
        """Return the 1-based rank of each result opened from the Unix time `since` on."""
        rows = self._database.fetch_rows(
            "SELECT rank FROM feedback WHERE at >= ? AND kind = 'open' AND rank IS NOT NULL", since
        )
        return [rank for (rank,) in rows]

    def count_votes(self, kind: Literal["up", "down"], since: float) -> int:
        """Count distinct queries, because a vote on an answer is stored once for each cited file."""
        return self._database.fetch_value(
            "SELECT count(DISTINCT query_key) FROM feedback WHERE at >= ? AND kind = ?", since, kind
        )

    def _insert_row(self, table: Literal["feedback", "events"], *values: object) -> int:
        with self._database.transaction():
            row_id = self._database.execute_write(
                f"INSERT INTO {table} VALUES (NULL, ?{', ?' * len(values)})", time.time(), *values
            )
            self._database.execute_write(f"DELETE FROM {table} WHERE id <= ?", row_id - MAX_ROWS)
        return row_id
