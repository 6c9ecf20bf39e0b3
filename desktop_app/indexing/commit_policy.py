"""Decides when changes in the index database are committed to the keyword index."""

import time

# While watching, new files should be searchable quickly. Otherwise, larger segments are cheaper.
_WATCH_INTERVAL_SECONDS = 1.5
_BATCH_INTERVAL_SECONDS = 10.0
_MAX_UNCOMMITTED_CHARACTERS = 5_000_000


class CommitPolicy:
    """`character_count` is the total number of characters that the extraction stage has stored."""

    def __init__(self) -> None:
        self._commit_time = 0.0
        self._committed_character_count = 0

    def is_due(self, character_count: int, *, watching: bool) -> bool:
        if not self._commit_time and not watching:
            self._commit_time = time.monotonic()  # the first batch interval starts with the first change
        interval = _WATCH_INTERVAL_SECONDS if watching else _BATCH_INTERVAL_SECONDS
        return (
            time.monotonic() - self._commit_time > interval
            or character_count - self._committed_character_count > _MAX_UNCOMMITTED_CHARACTERS
        )

    def record_commit(self, character_count: int) -> None:
        self._commit_time, self._committed_character_count = time.monotonic(), character_count
