"""Runs writer commands in this process, or sends them to the process that holds the write lock."""

import errno
import threading
import time
from pathlib import Path

from filelock import FileLock, Timeout

from desktop_app.child_process import Channel, ChildProcess
from desktop_app.debug_logging import configure_logging
from desktop_app.errors import LeafmarkError
from desktop_app.indexing.activity import read_report
from desktop_app.indexing.status import build_offline_notice
from desktop_app.messages import Message
from desktop_app.results import IndexReport, OnProgress
from desktop_app.store import requests
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.requests import CommandResult, UpdateCommand, WriterCommand

_POLL_SECONDS = 0.05
_RESTART_SECONDS = 5.0


def _try_acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise LeafmarkError(Message("store.read_only", path=Path(lock.lock_file).parent)) from error
    return True


class IndexerControl:
    def __init__(self, data_directory: DataDirectory) -> None:
        self._data_directory = data_directory
        self._child: ChildProcess | None = None
        self._child_lock = threading.Lock()
        self._stopped = threading.Event()

    def is_running(self) -> bool:
        lock = self._data_directory.create_write_lock()
        if _try_acquire(lock):
            lock.release()
            return False
        return True

    def update_index(self, vectors: bool, progress: OnProgress | None, missing: list[str]) -> IndexReport:
        result = self.execute_command(UpdateCommand(vectors), progress)
        notices = [*result.notices, *map(build_offline_notice, self._data_directory.list_offline_folders())]
        problems = self._data_directory.index.list_file_statuses(problems_only=True)
        return IndexReport(result.read_count, result.embedded_count, problems, notices, missing)

    def execute_command(self, command: WriterCommand, progress: OnProgress | None = None) -> CommandResult:
        """Block until `command` has been executed, by this process or by the current writer."""
        lock = self._data_directory.create_write_lock()
        if not _try_acquire(lock) and (reply := self._send_to_writer(lock, command, progress)):
            if isinstance(reply, LeafmarkError):
                raise reply
            return reply
        try:
            from desktop_app.indexing.recovery import run_with_recovery

            result = run_with_recovery(
                self._data_directory, progress, lambda executor: executor.execute_command(command)
            )
            assert result  # only a `stop` event ends it without a result
            return result
        finally:
            lock.release()

    def _send_to_writer(
        self, lock: FileLock, command: WriterCommand, progress: OnProgress | None
    ) -> CommandResult | LeafmarkError | None:
        """Return the writer's reply. If the writer exits first, acquire `lock` and return None."""
        request_id = requests.post_request(self._data_directory.user, command)
        try:
            while not (
                reply := requests.get_reply(self._data_directory.user, request_id)
            ) and not _try_acquire(lock):
                if progress:
                    for stage in read_report(self._data_directory.activity_path).activity:
                        progress(stage)
                time.sleep(_POLL_SECONDS)
            return reply
        finally:
            requests.delete_request(self._data_directory.user, request_id)

    def watch_folders(self, stop: threading.Event, progress: OnProgress | None) -> None:
        """Index changes until `stop` is set, first waiting for any other writer to exit."""
        from desktop_app.indexing.recovery import run_with_recovery

        lock = self._data_directory.create_write_lock()
        while not _try_acquire(lock):
            if stop.wait(0.5):
                return
        try:
            run_with_recovery(
                self._data_directory, progress, lambda executor: executor.watch_folders(stop), stop
            )
        finally:
            lock.release()

    def start(self) -> None:
        """Start a low-priority child process that watches the folders, and restart it if it exits."""
        with self._child_lock:
            if not self._stopped.is_set() and not (self._child and self._child.is_alive):
                arguments = self._data_directory.path, self._data_directory.models
                self._child = ChildProcess(
                    f"{__name__}:_run_watcher_process",
                    *arguments,
                    low_priority=True,
                    on_event=self._schedule_restart,
                )

    def _schedule_restart(self) -> None:
        # The child sends no messages, so a wake-up means that it has exited.
        timer = threading.Timer(_RESTART_SECONDS, self.start)
        timer.daemon = True
        timer.start()

    def stop(self) -> None:
        with self._child_lock:
            self._stopped.set()
            if self._child:
                self._child.shut_down(timeout=1.5)


def _run_watcher_process(channel: Channel, home: Path, models: Path) -> None:
    configure_logging()
    stop = threading.Event()

    def wait_for_stop() -> None:
        channel.receive_message()
        stop.set()

    threading.Thread(target=wait_for_stop, daemon=True).start()
    IndexerControl(DataDirectory(home, models)).watch_folders(stop, None)
