"""Executes writer commands, both this process's and those that other processes queue."""

import logging
import threading
from typing import assert_never

from desktop_app.errors import IndexCorruptionError, LeafmarkError
from desktop_app.indexing.activity import ActivityPublisher
from desktop_app.indexing.indexer import Indexer
from desktop_app.indexing.relocation import relocate_folder
from desktop_app.indexing.walker import CLOUD_PLACEHOLDER_CODE
from desktop_app.reasons import has_message_code
from desktop_app.store import requests
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.requests import (
    CommandResult,
    CompactCommand,
    PruneCommand,
    RefreshCommand,
    RelocateCommand,
    RepairCommand,
    RetryCommand,
    UpdateCommand,
    WriterCommand,
)


class CommandExecutor:
    """Drives `indexer`, and serves queued requests between its steps."""

    def __init__(self, data_directory: DataDirectory, indexer: Indexer, activity: ActivityPublisher) -> None:
        self._data_directory, self._indexer, self._activity = data_directory, indexer, activity
        self._pending_updates: dict[int, UpdateCommand] = {}  # by request id
        self._user_data_version: tuple[int, int] | None = None

    def execute_command(self, command: WriterCommand) -> CommandResult:
        """Run `command` to completion."""
        indexer = self._indexer
        match command:
            case UpdateCommand(vectors):
                indexer.schedule_update(vectors)
                while self._run_step(paused=False):
                    indexer.wait_for_work()
                indexer.maintenance.optimize_indexes()
                self._activity.publish_report(force=True)
            case PruneCommand():
                self._apply_settings()
            case RelocateCommand(old_path, new_path):
                self._data_directory.get_watched_folder(old_path)  # raises if it was removed meanwhile
                if old_path != new_path:
                    relocate_folder(self._data_directory, indexer.index, old_path, new_path)
                self._apply_settings()
            case RetryCommand(paths):
                self._requeue_files(paths)
                self._apply_settings()
            case RefreshCommand(paths):
                indexer.reload_settings()
                indexer.refresh_files(paths)
            case CompactCommand():
                indexer.reload_settings()
                indexer.extract_changes()  # text deleted since the last scan must be erased too
                indexer.commit_changes(force=True)
                indexer.maintenance.compact_indexes()
            case RepairCommand(unattended):
                self._apply_settings()
                indexer.maintenance.repair_indexes()
                if unattended:
                    return CommandResult()  # the repair notices remain for the next attended command
            case _:
                assert_never(command)
        return self._build_result()

    def watch_folders(self, stop: threading.Event) -> None:
        """Index changes and serve requests until `stop` is set."""
        indexer = self._indexer
        indexer.start_watching()
        while not stop.is_set():
            if self._run_step(paused=indexer.settings.paused and not self._pending_updates):
                indexer.maintenance.reset_idle_timer()
            elif not indexer.settings.paused:
                indexer.maintenance.run_idle_step()
            indexer.wait_for_work()

    def _run_step(self, *, paused: bool) -> bool:
        """Serve new requests and advance the indexer. Return whether work remains."""
        if (version := self._data_directory.user.get_data_version()) != self._user_data_version:
            self._user_data_version = version
            self._indexer.reload_settings()
            self._serve_requests()
        self._indexer.run_step(paused=paused)
        if paused:
            return False
        is_busy = self._indexer.is_busy
        for request_id, command in list(self._pending_updates.items()):
            if not (is_busy if command.vectors else self._indexer.extraction.is_busy):
                requests.save_reply(self._data_directory.user, request_id, self._build_result())
                del self._pending_updates[request_id]
        return is_busy

    def _serve_requests(self) -> None:
        for request_id, body in requests.list_pending_requests(self._data_directory.user):
            try:
                command = requests.decode_command(body)
                if not isinstance(command, UpdateCommand):
                    requests.save_reply(self._data_directory.user, request_id, self.execute_command(command))
                elif request_id not in self._pending_updates:
                    self._pending_updates[request_id] = command
                    self._indexer.schedule_update(command.vectors)
            except IndexCorruptionError:
                raise  # the restarted indexer rebuilds the index, then serves this request
            except LeafmarkError as error:
                logging.getLogger(__name__).debug("Request %s failed", body, exc_info=True)
                requests.save_reply(self._data_directory.user, request_id, error)

    def _apply_settings(self) -> None:
        self._indexer.reload_settings()
        self._indexer.commit_changes(force=True)

    def _build_result(self) -> CommandResult:
        return CommandResult(
            self._indexer.extraction.file_count,
            self._indexer.embedding.embedded_count,
            tuple(self._activity.notices),
            tuple(self._activity.take_repairs()),
        )

    def _requeue_files(self, paths: tuple[str, ...]) -> None:
        index = self._indexer.index
        rows = (
            [row for path in paths for row in index.list_files_under(path)]
            if paths
            else index.list_problem_files()
        )
        with index.transaction():
            for row in rows:
                # A skipped file must not be opened. The next scan reevaluates it.
                if row.state != "skipped" and not has_message_code(row.reason, CLOUD_PLACEHOLDER_CODE):
                    index.save_file(row.path, row.root, row.signature, "pending")
        self._indexer.schedule_queue_refresh()
