"""Index maintenance: verification, repair, segment merging, vector cleanup and compaction."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from desktop_app.errors import IndexCorruptionError, LeafmarkError
from desktop_app.indexing.activity import ActivityPublisher
from desktop_app.indexing.embedding import EmbeddingStage
from desktop_app.indexing.provisioning import ModelProvisioner
from desktop_app.messages import Message
from desktop_app.results import Progress
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.database import reset_database
from desktop_app.store.file_rows import FileSignature
from desktop_app.store.index import get_corruption_marker
from desktop_app.store.index_writer import IndexWriter
from desktop_app.store.keyword.writer import KeywordWriter

COMPACTION_IDLE_SECONDS = 600.0
_COMPACTION_INTERVAL_SECONDS = 86_400.0
_OPTIMIZATION_IDLE_SECONDS = 30.0
_CLEANUP_MIN_REMOVED_DOCUMENTS = 300
# Some unused vectors are retained, so that restored text is not embedded again.
_MAX_VECTORS_PER_PASSAGE = 1.15
_SPARE_VECTOR_COUNT = 30


def open_index(data_directory: DataDirectory, activity: ActivityPublisher, *, verify: bool) -> IndexWriter:
    """Open the index database, and empty it if it is corrupt.

    It is verified if `verify`, if a reader has found corruption, or if it has changed since `close_index`.
    """
    index, marker, stamp_path = (
        None,
        get_corruption_marker(data_directory.index_path),
        _get_stamp_path(data_directory),
    )
    try:
        is_unchanged = stamp_path.exists() and stamp_path.read_bytes() == _read_stamp(data_directory)
        index = IndexWriter(data_directory.index_path)
        if verify or marker.exists() or not is_unchanged:
            index.verify_integrity()
    except IndexCorruptionError:
        logging.getLogger(__name__).debug("Resetting %s", data_directory.index_path, exc_info=True)
        if index:
            index.close()
        reset_database(data_directory.index_path)
        activity.report_repair(Message("indexing.database_rebuilt"))
        index = IndexWriter(data_directory.index_path)
    marker.unlink(missing_ok=True)
    return index


def close_index(data_directory: DataDirectory, index: IndexWriter) -> None:
    with suppress(OSError, sqlite3.Error, LeafmarkError):  # without a stamp, it is verified when opened
        index.fetch_rows("PRAGMA wal_checkpoint(PASSIVE)")
        _get_stamp_path(data_directory).write_bytes(_read_stamp(data_directory))
    index.close()


def _get_stamp_path(data_directory: DataDirectory) -> Path:
    return data_directory.index_path.with_name(f"{data_directory.index_path.name}.stamp")


def _read_stamp(data_directory: DataDirectory) -> bytes:
    return str(
        data_directory.index_path.exists() and FileSignature.from_stat(data_directory.index_path.stat())[:2]
    ).encode()


class IndexMaintenance:
    """Owns `keywords`, the keyword index writer, because a repair replaces it."""

    def __init__(
        self,
        data_directory: DataDirectory,
        index: IndexWriter,
        embedding: EmbeddingStage,
        models: ModelProvisioner,
        activity: ActivityPublisher,
        *,
        verify: bool,
    ) -> None:
        self._data_directory, self._index, self._activity = data_directory, index, activity
        self._embedding, self._models = embedding, models
        self._removed_since_cleanup = 0
        self._busy_time = 0.0
        self._is_optimized = False
        self.keywords = self._open_keywords(verify=verify)

    def _open_keywords(self, *, verify: bool) -> KeywordWriter:
        keywords = KeywordWriter(self._data_directory.keywords_path, self._index, verify=verify)
        self._index.clear_changes()  # opening has applied them
        if keywords.rebuilt:
            self._activity.report_repair(Message("indexing.keyword_index_rebuilt"))
            self._index.update_revision()
        return keywords

    def record_removals(self, document_count: int, *, allow_cleanup: bool) -> None:
        """Delete unused vectors after many removals, since continuous edits leave no idle time for it."""
        self._removed_since_cleanup += document_count
        # A cleanup scans all passages, so its threshold grows with the library.
        threshold = _CLEANUP_MIN_REMOVED_DOCUMENTS + self.keywords.passage_count // 20
        if allow_cleanup and self._removed_since_cleanup > threshold:
            self._clean_up_vectors()

    def reset_idle_timer(self) -> None:
        self._busy_time, self._is_optimized = time.monotonic(), False

    def run_idle_step(self) -> None:
        idle_seconds = time.monotonic() - self._busy_time
        if idle_seconds > _OPTIMIZATION_IDLE_SECONDS and not self._is_optimized:
            # One merge per step, which bounds the delay for a file that is saved meanwhile.
            if not self.keywords.merge_segments():
                self.optimize_indexes()
                self._is_optimized = True
        elif idle_seconds >= COMPACTION_IDLE_SECONDS and self._is_compaction_due():
            self.compact_indexes()

    def optimize_indexes(self) -> None:
        while self.keywords.merge_segments():
            pass
        self._clean_up_vectors()
        self._index.checkpoint_wal()

    def check_reported_corruption(self) -> None:
        """Raise `IndexCorruptionError` if a reader has reported corruption and a check confirms it."""
        if (marker := get_corruption_marker(self._data_directory.index_path)).exists():
            marker.unlink(missing_ok=True)
            self._index.verify_integrity()

    def repair_indexes(self) -> None:
        """Rebuild corrupt derived indexes. Raise `IndexCorruptionError` for a corrupt index database."""
        with self._suspend_embedding():
            self._index.verify_integrity()
            self.keywords = self._open_keywords(verify=True)
            self._embedding.repair_table()

    def compact_indexes(self) -> None:
        """Erase deleted text and its vectors from the files of all three stores."""
        with self._suspend_embedding():
            while self.keywords.merge_segments(max_deleted_ratio=0):
                pass
            self._drop_unused_vectors()
            self._embedding.purge_tables()
            self._index.vacuum_database()
            self._index.set_metadata("holds deleted text", 0)
            self._index.set_metadata("compacted", time.time())

    @contextmanager
    def _suspend_embedding(self) -> Iterator[None]:
        was_started = self._embedding.is_started
        self._embedding.stop()
        self._activity.report_progress(Progress("tidy", 0, 0))
        self._activity.publish_report(force=True)
        yield
        self._activity.end_stages("tidy")
        if was_started:
            self._embedding.start()

    def _is_compaction_due(self) -> bool:
        return bool(
            self._index.get_metadata("holds deleted text")
            and time.time() - (self._index.get_metadata("compacted") or 0) > _COMPACTION_INTERVAL_SECONDS
        )

    def _clean_up_vectors(self) -> None:
        self._removed_since_cleanup = 0
        if self._index.get_metadata("holds deleted text"):
            vector_count = max(self._index.count_vectors_by_model().values(), default=0)
            if vector_count > _MAX_VECTORS_PER_PASSAGE * self._index.count_passages() + _SPARE_VECTOR_COUNT:
                self._drop_unused_vectors()

    def _drop_unused_vectors(self) -> None:
        # If no embedder is installed, its key is unknown, so the vectors of every model are retained.
        model_keys = self._models.get_retained_embedders().values() or self._index.count_vectors_by_model()
        self._index.drop_unused_vectors(list(model_keys))
