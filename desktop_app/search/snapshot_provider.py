"""Tracks changes by other processes, and gives each search a consistent snapshot of the library."""

import contextlib
import dataclasses
import logging
import sqlite3
import threading
import time
from typing import Any

from desktop_app.errors import IndexCorruptionError, LeafmarkError
from desktop_app.messages import Message
from desktop_app.search.context import SearchContext
from desktop_app.search.encoders import EncoderCache
from desktop_app.search.retrieval.selection import DocumentSelector
from desktop_app.settings import Settings
from desktop_app.store import requests
from desktop_app.store.access_policy import AccessPolicy
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.document_queries import count_unextracted_files, has_any_document
from desktop_app.store.keyword.reader import KeywordIndex, KeywordSnapshot
from desktop_app.store.rules import PathRules

_REPAIR_INTERVAL_SECONDS = 60.0

logger = logging.getLogger(__name__)


class SnapshotProvider:
    def __init__(self, data_directory: DataDirectory, overrides: dict[str, Any]) -> None:
        self._data_directory, self._overrides = data_directory, overrides
        self.encoders = EncoderCache(data_directory.models, self.get_settings)
        self._lock = threading.RLock()
        self._keyword_index = KeywordIndex(data_directory.keywords_path)
        self._user_version: object = None
        self._state: object = None
        self._policy: AccessPolicy | None = None
        self._last_repair_request = -_REPAIR_INTERVAL_SECONDS

    def get_settings(self) -> Settings:
        with self._lock:
            if (version := self._data_directory.user.get_data_version()) != self._user_version:
                self._settings = dataclasses.replace(
                    self._data_directory.user.get_settings(), **self._overrides
                )
                self._rules, self._user_version = PathRules(self._data_directory), version
                policy = AccessPolicy(self._rules, self._settings.sensitive_terms)
                if not self._policy or policy.key != self._policy.key:  # an equal one keeps its cache
                    self._policy = policy
            return self._settings

    def create_context(self) -> SearchContext:
        index = self._data_directory.index
        with self._lock:
            settings = self.get_settings()
            assert self._policy
            state = (
                index,
                index.get_metadata("revision"),
                self._policy,
                time.localtime().tm_yday,
            )
            if state != self._state:
                self._selector, self._state = DocumentSelector(index, self._policy), state
                self._has_documents = has_any_document(index)
            selector = self._selector
        context = SearchContext(index, KeywordSnapshot([], []), selector, settings, self.encoders.is_word)
        try:
            context.snapshot = self._keyword_index.get_snapshot()
        except Exception as error:
            self.disable_keywords(context, error)
        else:
            if self._has_documents and not self._data_directory.keywords_path.exists():
                self._report_keyword_corruption(context)
        return context

    def disable_keywords(self, context: SearchContext, error: Exception) -> None:
        """Continue the search of `context` without the keyword index, and report `error` in a notice."""
        context.snapshot = KeywordSnapshot([], [])
        if isinstance(error, IndexCorruptionError):
            self._report_keyword_corruption(context)
        else:
            logger.exception("Keyword search failed", exc_info=error)
            context.notices.append(Message("search.keyword_failed"))

    def _report_keyword_corruption(self, context: SearchContext) -> None:
        context.notices.append(Message("search.keyword_index_corrupt"))
        self._keyword_index = KeywordIndex(self._data_directory.keywords_path)
        self.request_repair()

    def request_repair(self) -> None:
        """Post a repair request to the indexer, at most once per `_REPAIR_INTERVAL_SECONDS`."""
        if time.monotonic() - self._last_repair_request > _REPAIR_INTERVAL_SECONDS:
            self._last_repair_request = time.monotonic()
            with contextlib.suppress(sqlite3.Error, LeafmarkError):
                requests.post_unattended_request(self._data_directory.user, "repair")

    def explain_empty_result(self) -> list[str]:
        """Return notices about library states that can explain an empty result."""
        if not self._rules.folders:
            return [Message("search.no_folders")]
        pending_count = count_unextracted_files(self._data_directory.index)
        return [Message("search.files_pending", count=pending_count)] if pending_count else []

    def explain_partial_count(self) -> list[str]:
        """Return a notice if some files have not been read, so that a count of matches may be too low."""
        pending_count = count_unextracted_files(self._data_directory.index)
        return [Message("indexing.partial_count", count=pending_count)] if pending_count else []
