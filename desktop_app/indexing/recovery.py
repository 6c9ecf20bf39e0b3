"""Runs an indexer, and starts a new one when it fails."""

import logging
import threading
import time
from collections.abc import Callable

from desktop_app.errors import LeafmarkError, UserDataError
from desktop_app.indexing.activity import ActivityPublisher
from desktop_app.indexing.commands import CommandExecutor
from desktop_app.indexing.indexer import Indexer
from desktop_app.messages import Message
from desktop_app.results import OnProgress
from desktop_app.store.data_directory import DataDirectory
from desktop_app.system_resources import has_free_space, is_disk_full

_RETRY_SECONDS = 5.0
_MAX_RESTARTS = 2
_FAILURE_WINDOW_SECONDS = 600


def run_with_recovery[T](
    data_directory: DataDirectory,
    progress: OnProgress | None,
    task: Callable[[CommandExecutor], T],
    stop: threading.Event | None = None,
) -> T | None:
    """Return the result of `task`, or None if `stop` is set first.

    The indexer restarts after corruption or an unexpected exception. If `stop` is given, it also restarts
    once a full disk has free space.
    """
    activity = ActivityPublisher(data_directory.activity_path, progress)
    failure_times: list[float] = []
    try:
        while not (stop and stop.is_set()):
            indexer, clean = None, False
            try:
                indexer = Indexer(data_directory, activity)
                indexer.erase_stored_secrets()
                activity.set_notices("disk")
                result = task(CommandExecutor(data_directory, indexer, activity))
                clean = True
                return result
            except KeyboardInterrupt:
                clean = True
                raise
            except Exception as error:
                logging.getLogger(__name__).debug("The indexer failed", exc_info=True)
                if is_disk_full(error):
                    problem = Message(
                        "indexing.disk_full",
                        path=data_directory.path,
                    )
                    if not stop:
                        raise LeafmarkError(problem) from error
                    activity.set_notices("disk", problem)
                    activity.publish_report(force=True)
                else:
                    # After an unclean shutdown, the next indexer verifies all three stores.
                    failure_times = [
                        failure_time
                        for failure_time in failure_times
                        if time.monotonic() - failure_time < _FAILURE_WINDOW_SECONDS
                    ] + [time.monotonic()]
                    if type(error) in (LeafmarkError, UserDataError) or len(failure_times) > _MAX_RESTARTS:
                        raise
                    continue
            finally:
                if indexer:
                    indexer.close(clean=clean)
            while stop and not stop.wait(_RETRY_SECONDS) and not has_free_space(data_directory.path):
                pass
    finally:
        activity.close()
    return None
