"""Publishes the indexer's progress and notices in activity.json, for other processes to read."""

import contextlib
import json
import os
import threading
import time
from pathlib import Path
from typing import NamedTuple

from desktop_app.messages import decode_message, encode_message
from desktop_app.results import OnProgress, Progress

_PUBLISH_INTERVAL_SECONDS = 0.2
_MIN_FILE_SIZE = 2048


class ActivityReport(NamedTuple):
    activity: list[Progress]
    seconds_left: float | None
    notices: list[str]


def read_report(path: Path) -> ActivityReport:
    try:
        activity, seconds_left, notices = decode_message(json.loads(path.read_bytes()))
    except OSError, ValueError:
        return ActivityReport([], None, [])
    return ActivityReport([Progress(*stage) for stage in activity], seconds_left, list(notices))


class ActivityPublisher:
    """Any thread may report progress. Only the indexer's thread calls `publish_report`."""

    def __init__(self, path: Path, listener: OnProgress | None) -> None:
        self._path, self._listener = path, listener
        self._lock = threading.Lock()
        self._stages: dict[str, Progress] = {}
        self._ended: list[Progress] = []
        self._start_points: dict[str, tuple[float, int]] = {}
        self._notices: dict[str, list[str]] = {}
        self._published: ActivityReport | None = None
        self._publish_time = 0.0

    def report_progress(self, progress: Progress) -> None:
        with self._lock:
            self._stages[progress.stage] = progress
            self._start_points.setdefault(progress.stage, (time.monotonic(), progress.done))

    def end_stages(self, *stages: str, finished: bool = True) -> None:
        with self._lock:
            for stage in self._stages.keys() & stages:
                last = self._stages.pop(stage)
                del self._start_points[stage]
                if finished and last.total:
                    self._ended.append(last._replace(done=last.total))

    def set_notices(self, topic: str, *notices: str) -> None:
        """Replace a topic's notices."""
        with self._lock:
            self._notices[topic] = list(notices)

    def report_repair(self, notice: str) -> None:
        """Add a repair notice, which is published until `take_repairs` is called."""
        self.set_notices("repairs", *dict.fromkeys([*self._notices.get("repairs", []), notice]))

    def take_repairs(self) -> list[str]:
        with self._lock:
            return self._notices.pop("repairs", [])

    @property
    def notices(self) -> list[str]:
        with self._lock:
            return [notice for notices in self._notices.values() for notice in notices]

    def publish_report(self, *, force: bool = False) -> None:
        if not force and time.monotonic() - self._publish_time < _PUBLISH_INTERVAL_SECONDS:
            return
        self._publish_time = time.monotonic()
        with self._lock:
            stages, ended, self._ended = list(self._stages.values()), self._ended, []
            estimates = [
                seconds for stage in stages if (seconds := self._estimate_seconds_left(stage)) is not None
            ]
        report = ActivityReport(stages, round(sum(estimates)) if estimates else None, self.notices)
        if report == self._published and not ended:
            return
        self._published = report
        if self._listener:
            for progress in ended + stages:
                self._listener(progress)
        # Overwritten in place and padded, so that a disk-full notice needs no new block.
        with (
            contextlib.suppress(OSError),
            open(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file,
        ):
            file.write(
                json.dumps(encode_message((tuple(stages), report.seconds_left, tuple(report.notices)))).ljust(
                    _MIN_FILE_SIZE
                )
            )
            file.truncate()

    def _estimate_seconds_left(self, progress: Progress) -> float | None:
        start_time, initial_done = self._start_points[progress.stage]
        elapsed = time.monotonic() - start_time
        if elapsed < 2 or progress.done <= initial_done or not progress.total:
            return None
        return max(0, progress.total - progress.done) * elapsed / (progress.done - initial_done)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
