"""Selects the paths to scan, from file system events and from periodic timers."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

import psutil
from watchdog import events
from watchdog.observers import Observer

from desktop_app.messages import Message
from desktop_app.paths import is_within_directory
from desktop_app.store.data_directory import get_directory_identity
from desktop_app.store.rules import PathRules

_DEBOUNCE_SECONDS = 0.15  # an editor's save is several events
_MAX_DEBOUNCE_SECONDS = 10.0  # for a file that never stops changing
_MAX_DIRTY_PATHS = 10_000
_MAX_CLOCK_JUMP_SECONDS = 30
POLL_SECONDS = 30.0
_RESCAN_SECONDS = 3600.0
_NETWORK_FILE_SYSTEMS = tuple("nfs cifs smb afp webdav davfs 9p fuse. vboxsf ceph osxfuse macfuse".split())
# Open and close events are omitted, because extraction itself causes them.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


def is_on_network(path: str) -> bool:
    """Return whether `path` is on a network file system, where remote changes raise no events."""
    mounts = [
        mount for mount in psutil.disk_partitions(all=True) if is_within_directory(path, mount.mountpoint)
    ]
    mount = max(mounts, key=lambda mount: len(mount.mountpoint), default=None)
    return path.startswith("\\\\") or bool(
        mount and (mount.fstype.startswith(_NETWORK_FILE_SYSTEMS) or "remote" in mount.opts)
    )


class _WarningHandler(logging.Handler):
    def __init__(self, callback: Callable[[], None]) -> None:
        super().__init__(logging.WARNING)
        self._callback = callback

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Unable to watch"):  # an overflow also sends `EventsLostEvent`
            self._callback()


class Watcher(events.FileSystemEventHandler):
    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._lock = threading.Lock()
        self._dirty: dict[str, tuple[float, float]] = {}  # the first and last event's time
        self._rules: PathRules | None = None
        self._observers: dict[str, tuple[str, Any]] = {}  # by root: its identity, and None if it is polled
        self._scan_due: dict[str, float] = {}
        self._has_lost_events = self._at_limit = False
        self._clock_offset = time.time() - time.monotonic()
        # At the system's watch limit, watchdog skips a new directory and only logs a warning.
        self._log_handler = _WarningHandler(self._handle_watch_limit)
        logging.getLogger("watchdog").addHandler(self._log_handler)

    def _handle_watch_limit(self) -> None:
        self._at_limit = self._has_lost_events = True

    def dispatch(self, event: events.FileSystemEvent) -> None:
        now = time.monotonic()
        with self._lock:
            if isinstance(event, events.EventsLostEvent) or len(self._dirty) > _MAX_DIRTY_PATHS:
                self._has_lost_events = True
                self._dirty.clear()
            elif not event.is_synthetic:
                for path in map(str, filter(None, [event.src_path, event.dest_path])):
                    if self._rules and self._rules.find_root(path):
                        self._dirty[path] = self._dirty.get(path, (now,))[0], now
        if self._dirty or self._has_lost_events:
            self._wake()

    def watch_roots(self, rules: PathRules, online: list[str]) -> None:
        """Watch the `online` roots. Restart the observer of a root that was replaced or whose thread died."""
        self._rules = rules
        identities = {}
        for root in online:
            try:
                identities[root] = get_directory_identity(root)
            except OSError:
                continue
        for root, (previous_identity, observer) in list(self._observers.items()):
            threads = [observer, *observer.emitters] if observer else []
            if identities.get(root) != previous_identity or not all(thread.is_alive() for thread in threads):
                self._stop_observer(root)
        for root in identities.keys() - self._observers.keys():
            self._observers[root] = identities[root], self._start_observer(root)
            self._scan_due[root] = 0

    def _start_observer(self, root: str) -> Any:
        observer = Observer()
        try:
            observer.schedule(self, root, recursive=True, event_filter=_EVENTS)
            observer.start()
        except OSError, queue.Empty:  # on Windows, the latter means that `root` is slow to open
            observer.stop()
            return None
        return observer

    def _stop_observer(self, root: str) -> None:
        _, observer = self._observers.pop(root)
        del self._scan_due[root]
        if observer:
            observer.stop()

    def _is_polled(self, root: str) -> bool:
        return self._at_limit or self._observers[root][1] is None

    @property
    def has_pending_events(self) -> bool:
        return bool(self._dirty)

    def take_due_paths(self) -> list[str]:
        """Return the debounced event paths and the roots that are due for a full scan."""
        now = time.monotonic()
        # A jump of the wall clock against the monotonic clock means that the system was suspended.
        previous_offset, self._clock_offset = self._clock_offset, time.time() - now
        with self._lock:
            has_lost_events, self._has_lost_events = (
                self._has_lost_events or abs(self._clock_offset - previous_offset) > _MAX_CLOCK_JUMP_SECONDS,
                False,
            )
            due_paths = [
                path
                for path, (first, last) in self._dirty.items()
                if now - last > _DEBOUNCE_SECONDS or now - first > _MAX_DEBOUNCE_SECONDS
            ]
            for path in due_paths:
                del self._dirty[path]
        for root, due_time in self._scan_due.items():
            if has_lost_events or now >= due_time:
                due_paths.append(root)
                self._scan_due[root] = now + (
                    POLL_SECONDS if self._is_polled(root) or is_on_network(root) else _RESCAN_SECONDS
                )
        return due_paths

    def get_notices(self) -> list[str]:
        return [
            Message(
                "indexing.polling_fallback",
                path=root,
                seconds=round(POLL_SECONDS),
            )
            for root in self._observers
            if self._is_polled(root)
        ]

    def close(self) -> None:
        logging.getLogger("watchdog").removeHandler(self._log_handler)
        for root in list(self._observers):
            self._stop_observer(root)
