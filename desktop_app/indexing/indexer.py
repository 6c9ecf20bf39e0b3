"""Schedules the indexing stages: scanning, extraction, keyword commits and embedding."""

import errno
import os
import threading
import time
from collections.abc import Collection

from desktop_app.indexing import scanner
from desktop_app.indexing.activity import ActivityPublisher
from desktop_app.indexing.commit_policy import CommitPolicy
from desktop_app.indexing.embedding import EmbeddingStage
from desktop_app.indexing.extraction import ExtractionStage
from desktop_app.indexing.maintenance import IndexMaintenance, close_index, open_index
from desktop_app.indexing.provisioning import ModelProvisioner
from desktop_app.indexing.redaction import redact_stored_documents
from desktop_app.indexing.relocation import follow_move
from desktop_app.indexing.watcher import Watcher
from desktop_app.results import Progress
from desktop_app.store.data_directory import DataDirectory, get_directory_identity, is_online
from desktop_app.store.rules import PathRules
from desktop_app.system_resources import get_worker_count, has_free_space

_STEP_INTERVAL_SECONDS = 0.25
_DEBOUNCE_POLL_SECONDS = 0.05
_RESOURCE_CHECK_SECONDS = 2.0
_INLINE_MERGE_MAX_PASSAGES = 512


class Indexer:
    """The single writer of the indexes. The caller must hold the write lock."""

    def __init__(self, data_directory: DataDirectory, activity: ActivityPublisher) -> None:
        self._data_directory, self._activity = data_directory, activity
        self._wake_event = threading.Event()
        # The marker outlives an unclean shutdown, after which all three stores are verified.
        self._running_marker = data_directory.path / "unfinished"
        verify = self._running_marker.exists()
        self._running_marker.touch()
        self.index = open_index(data_directory, activity, verify=verify)
        self.settings = data_directory.user.get_settings()
        self._rules = PathRules(data_directory)
        models, wake = ModelProvisioner(data_directory, activity), self._wake_event.set
        self.embedding = EmbeddingStage(data_directory, self.index, models, activity, wake, verify=verify)
        self.maintenance = IndexMaintenance(
            data_directory, self.index, self.embedding, models, activity, verify=verify
        )
        self.extraction = ExtractionStage(
            self.index, self._rules, activity, get_worker_count(self.settings), wake
        )
        self._commit_policy = CommitPolicy()
        self._watcher: Watcher | None = None
        self._online_roots: list[str] = []
        self._paths_to_scan: set[str] = set()
        self._resource_check_time = 0.0
        self._is_queue_stale = False

    @property
    def is_busy(self) -> bool:
        return self.extraction.is_busy or self.extraction.has_unstable_files or self.embedding.is_busy

    def erase_stored_secrets(self) -> None:
        """Remove from every byte the secrets that were indexed before they were detected."""
        if self.index.has_unchecked_secrets():
            redact_stored_documents(self._data_directory, self.index, self._rules)
            self.commit_changes(force=True)
            if self.index.get_metadata("holds deleted text"):
                self.maintenance.compact_indexes()
            self.index.set_metadata("secrets unchecked", 0)

    def start_watching(self) -> None:
        self._watcher = Watcher(self._wake_event.set)
        self.embedding.start()

    def schedule_update(self, vectors: bool) -> None:
        self.reload_settings()
        self._schedule_full_scan()
        if vectors and not self.embedding.is_started:
            self.embedding.start()
        self.embedding.request_pass(retry=True)

    def schedule_queue_refresh(self) -> None:
        self._is_queue_stale = True

    def wait_for_work(self) -> None:
        is_debouncing = self._watcher and self._watcher.has_pending_events
        self._wake_event.wait(_DEBOUNCE_POLL_SECONDS if is_debouncing else _STEP_INTERVAL_SECONDS)
        self._wake_event.clear()

    def run_step(self, *, paused: bool) -> None:
        """Advance each stage by a bounded amount of work."""
        if self.embedding.error:
            raise self.embedding.error
        if time.monotonic() - self._resource_check_time > _RESOURCE_CHECK_SECONDS:
            self._check_resources()
        if paused:
            if self.extraction.is_busy:
                self.extraction.stop()
            self.schedule_queue_refresh()
        else:
            self._scan_paths()
            # OCR is the slowest stage, so it waits for embedding.
            self.extraction.run_step(ocr=self.settings.ocr and not self.embedding.is_busy)
        self.commit_changes(force=not self.extraction.has_text_to_read or self.extraction.has_replaced_text)
        self.embedding.set_enabled(not paused and not self.extraction.has_text_to_read)
        self._activity.publish_report()
        if not paused and not self.is_busy:
            # Embedding may have finished during this step, which unblocks OCR.
            self.extraction.run_step(ocr=self.settings.ocr)
            self.commit_changes(force=True)

    def extract_changes(self) -> None:
        """Scan all folders and extract the changed files, without OCR or embedding."""
        self._schedule_full_scan()
        self._scan_paths()
        while self.extraction.has_text_to_read:
            self.extraction.run_step(ocr=False)
            self.wait_for_work()

    def refresh_files(self, paths: Collection[str]) -> None:
        """Scan the files at `paths` and extract those that changed, without OCR or embedding."""
        self._scan_and_queue(set(paths))
        self.extraction.prioritize_files(paths)
        while self.extraction.is_reading_any(paths):
            self.extraction.run_step(ocr=False)
            self.wait_for_work()
        self.commit_changes(force=True)

    def reload_settings(self) -> None:
        previous, self.settings, self._rules = (
            self.settings,
            self._data_directory.user.get_settings(),
            PathRules(self._data_directory),
        )
        self.extraction.set_rules(self._rules)
        if self.index.get_metadata("rules") != self._rules.key:
            scanner.prune_files(self.index, self._rules)
            self.commit_changes(force=True)
            self._schedule_full_scan()
            self.embedding.request_pass()
        if previous != self.settings:
            self.embedding.request_pass(retry=previous.mirror != self.settings.mirror)
        self._check_resources()

    def commit_changes(self, *, force: bool) -> None:
        """Apply the index database's changes to the keyword index, and queue them for the vector index."""
        added, removed = self.index.added, self.index.removed
        if not added and not removed:
            return
        character_count = self.extraction.character_count
        if self._commit_policy.is_due(character_count, watching=self._watcher is not None) or force:
            self.maintenance.keywords.update_documents(added, removed)
            self.index.clear_changes()
            self.index.update_revision()
            self.embedding.queue_changes(added, removed)
            self.maintenance.keywords.merge_segments(max_passages=_INLINE_MERGE_MAX_PASSAGES)
            self.maintenance.record_removals(len(removed), allow_cleanup=not self.extraction.has_text_to_read)
            self._commit_policy.record_commit(character_count)

    def _schedule_full_scan(self) -> None:
        self._paths_to_scan.update(folder.path for folder in self._rules.folders)

    def _check_resources(self) -> None:
        """Check free space, which folders are online, and how many workers the power state allows."""
        self._resource_check_time = time.monotonic()
        self.maintenance.check_reported_corruption()
        if not has_free_space(self._data_directory.path) and (
            self.extraction.is_busy or self.embedding.is_busy
        ):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        online_folders = [folder for folder in self._rules.folders if is_online(folder)]
        self._online_roots = [folder.path for folder in online_folders]
        for folder in online_folders:
            # A remounted drive can have a different device number.
            if (current := get_directory_identity(folder.path)) != folder.identity:
                self._data_directory.user.set_identity(folder.path, current)
        if self._watcher:
            self._watcher.watch_roots(self._rules, self._online_roots)
            self._activity.set_notices("watching", *self._watcher.get_notices())
        worker_count = get_worker_count(self.settings)
        self.embedding.set_thread_count(worker_count)
        self.extraction.set_worker_count(worker_count)

    def _scan_paths(self) -> None:
        paths = self._paths_to_scan | self.extraction.take_unstable_paths()
        if self._watcher:
            paths.update(self._watcher.take_due_paths())
        if not paths and not self._is_queue_stale:
            return
        self._is_queue_stale, self._paths_to_scan = False, set()
        self._scan_and_queue(paths)

    def _scan_and_queue(self, paths: set[str]) -> None:
        if paths.intersection(self._online_roots):
            self._activity.report_progress(Progress("scan", 0, 0))
            self._activity.publish_report(force=True)
        while moves := scanner.scan_paths(self.index, self._rules, paths):
            for old_path, new_path in moves.items():
                follow_move(self._data_directory, self.index, old_path, new_path)
            self.reload_settings()
            paths = paths | {folder.path for folder in self._rules.folders}
        self._activity.end_stages("scan")
        self._check_resources()
        self.extraction.refresh_queue(self._online_roots)

    def close(self, *, clean: bool) -> None:
        if self._watcher:
            self._watcher.close()
        self.extraction.stop()
        self.embedding.stop()
        close_index(self._data_directory, self.index)
        if clean:
            self._running_marker.unlink(missing_ok=True)
