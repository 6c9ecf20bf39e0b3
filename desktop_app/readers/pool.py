"""Reads files in worker processes, so that a parser's hang, crash or memory use affects only its file."""

import contextlib
import os
import time
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

import psutil

from desktop_app.child_process import ChannelClosedError, ChildProcess
from desktop_app.file_types import TEXT_READERS, get_reader_name
from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.protocol import ReadProgress, ReadReply, ReadRequest, ReadResult
from desktop_app.readers.source import make_memory_error, make_unsupported_error
from desktop_app.readers.worker import ENVIRONMENT

_JobClass = Literal["quick", "slow", "ocr"]
_MAX_QUEUE_LENGTH = 32  # small text files queued at one worker, so that it is never idle
_MAX_QUICK_FILE_BYTES = 512 * 1024
_SLOW_JOB_WEIGHT = _MAX_QUEUE_LENGTH // 4  # in slots of `free_slot_count`
_LONG_JOB_SECONDS = 0.5  # after this, new jobs are sent to other workers
_IDLE_TIMEOUT_SECONDS = 120
_MAX_OCR_WORKERS = 2  # each loads its own copy of the models


class _ReadJob(NamedTuple):
    path: str
    ocr: bool
    job_class: _JobClass
    timeout_seconds: float


class _ReaderProcess:
    def __init__(self, memory_limit: int, on_event: Callable[[], None]) -> None:
        self.child: ChildProcess[ReadRequest, ReadReply] = ChildProcess(
            "desktop_app.readers.worker:serve_read_requests",
            memory_limit,
            env=ENVIRONMENT,
            low_priority=True,
            on_event=on_event,
        )
        self.jobs: deque[_ReadJob] = deque()  # the first is being read
        self.cancelled_job_ids: set[int] = set()  # their results are discarded
        self.elapsed_seconds = 0.0  # since the first job started, or the worker became idle
        self.seconds_since_progress = 0.0
        self.has_models = False

    @property
    def is_occupied(self) -> bool:
        return bool(self.jobs) and (
            self.jobs[0].job_class == "ocr" or self.elapsed_seconds > _LONG_JOB_SECONDS
        )

    def get_resident_bytes(self) -> int:
        try:
            process = psutil.Process(self.child.pid)
            # On Windows a virtual environment's python.exe only launches the real one.
            processes = [process, *process.children()] if psutil.WINDOWS else [process]
            return sum(member.memory_info().rss for member in processes)
        except psutil.Error:
            return 0


class ReaderPool:
    """A pool of reader processes. Not thread-safe.

    Up to `workers` files are read at once, plus one while all of those are long jobs. `on_event` is called
    from another thread when `collect_results` has a message to process.
    """

    def __init__(
        self,
        workers: int,
        on_event: Callable[[], None] = lambda: None,
        *,
        timeout_seconds: float = limits.BASE_TIMEOUT_SECONDS,
        memory_limit: int = limits.MAX_WORKER_BYTES,
    ) -> None:
        self._worker_count, self._on_event, self._timeout_seconds, self._memory_limit = (
            max(1, workers),
            on_event,
            timeout_seconds,
            memory_limit,
        )
        self._workers: list[_ReaderProcess] = []
        self._pending_jobs: dict[_JobClass, deque[_ReadJob]] = {
            "quick": deque(),
            "slow": deque(),
            "ocr": deque(),
        }
        self._results: list[ReadResult] = []
        self._last_tick = time.monotonic()

    @property
    def pending_count(self) -> int:
        """The number of files that were submitted and not yet collected."""
        sent_count = sum(len(worker.jobs) - len(worker.cancelled_job_ids) for worker in self._workers)
        return sent_count + sum(map(len, self._pending_jobs.values())) + len(self._results)

    @property
    def free_slot_count(self) -> int:
        """The number of small text files to submit now. Other files take more slots, OCR jobs none."""
        used_slots = len(self._pending_jobs["quick"]) + len(self._pending_jobs["slow"]) * _SLOW_JOB_WEIGHT
        for worker in self._workers:
            if worker.jobs and not worker.is_occupied:
                used_slots += len(worker.jobs) + (
                    0 if worker.jobs[-1].job_class == "quick" else _SLOW_JOB_WEIGHT - 1
                )
        return max(0, self._worker_count * _MAX_QUEUE_LENGTH - used_slots)

    def submit_file(self, path: str, ocr: bool = False) -> None:
        reader_name = get_reader_name(os.path.basename(path))
        if reader_name is None:
            self._results.append(
                ReadResult(path, ocr, [], make_unsupported_error().message, unsupported=True)
            )
            self._on_event()
            return
        size = 0
        with contextlib.suppress(OSError):  # the worker reports the error
            size = os.path.getsize(path)
        is_quick = reader_name in TEXT_READERS and size <= _MAX_QUICK_FILE_BYTES
        job_class: _JobClass = "quick" if is_quick else "ocr" if ocr else "slow"
        timeout_seconds = min(
            limits.MAX_TIMEOUT_SECONDS,
            self._timeout_seconds + limits.TIMEOUT_SECONDS_PER_MB * size / limits.MB,
        )
        self._pending_jobs[job_class].append(_ReadJob(path, ocr, job_class, timeout_seconds))
        self._dispatch_jobs()

    def collect_results(self) -> list[ReadResult]:
        """Return the finished results without blocking. Call it several times a second to enforce limits."""
        self._advance_clock()
        for worker in list(self._workers):
            self._poll_worker(worker)
        self._dispatch_jobs()
        results, self._results = self._results, []
        return results

    def close(self) -> None:
        """Kill the workers and discard all jobs and results. The pool can be used again."""
        for worker in list(self._workers):
            self._stop_worker(worker)
        for jobs in self._pending_jobs.values():
            jobs.clear()
        self._results = []

    def _advance_clock(self) -> None:
        now = time.monotonic()
        # Capped, so that a system suspend does not count towards a timeout.
        elapsed, self._last_tick = min(now - self._last_tick, 5.0), now
        for worker in self._workers:
            worker.elapsed_seconds += elapsed
            worker.seconds_since_progress += elapsed

    def _poll_worker(self, worker: _ReaderProcess) -> None:
        try:
            while worker.child.has_message():
                reply = worker.child.receive_message()
                worker.seconds_since_progress = 0.0
                if not isinstance(reply, ReadProgress):
                    worker.elapsed_seconds = 0.0
                    self._finish_job(worker, reply)
        except ChannelClosedError:
            self._stop_worker(worker, Message("readers.crashed"))
            return
        if not worker.jobs:
            if worker.elapsed_seconds > _IDLE_TIMEOUT_SECONDS:
                self._stop_worker(worker)
        elif worker.seconds_since_progress > worker.jobs[0].timeout_seconds:
            reason = Message("readers.timeout", seconds=round(worker.jobs[0].timeout_seconds))
            self._stop_worker(worker, reason)
        elif worker.is_occupied and worker.get_resident_bytes() > self._memory_limit:
            self._stop_worker(worker, make_memory_error().message)
        elif worker.elapsed_seconds > 10 * _LONG_JOB_SECONDS:
            self._requeue_jobs(worker)

    def _finish_job(self, worker: _ReaderProcess, result: ReadResult) -> None:
        job = worker.jobs.popleft()
        if id(job) in worker.cancelled_job_ids:
            worker.cancelled_job_ids.remove(id(job))
        else:
            self._results.append(result)

    def _requeue_jobs(self, worker: _ReaderProcess, keep_count: int = 1) -> None:
        """Move the jobs of `worker`, except the first `keep_count`, back to the pending queues."""
        for job in reversed(list(worker.jobs)[keep_count:]):
            if id(job) not in worker.cancelled_job_ids:
                worker.cancelled_job_ids.add(id(job))
                self._pending_jobs[job.job_class].appendleft(_ReadJob(*job))

    def _stop_worker(self, worker: _ReaderProcess, problem: str | None = None) -> None:
        worker.child.kill()
        self._workers.remove(worker)
        if problem and worker.jobs:
            self._finish_job(worker, ReadResult(worker.jobs[0].path, worker.jobs[0].ocr, [], problem))
        self._requeue_jobs(worker, keep_count=0)

    def _dispatch_jobs(self) -> None:
        for job_class, jobs in self._pending_jobs.items():
            while jobs and (worker := self._select_worker(job_class)):
                if not worker.jobs:
                    self._advance_clock()
                    worker.elapsed_seconds = worker.seconds_since_progress = 0.0
                worker.jobs.append(job := jobs.popleft())
                worker.has_models |= job_class == "ocr"
                with contextlib.suppress(ChannelClosedError):  # `collect_results` handles it
                    worker.child.send_message(ReadRequest(job.path, job.ocr))

    def _select_worker(self, job_class: _JobClass) -> _ReaderProcess | None:
        active_workers = [worker for worker in self._workers if worker.jobs]
        if job_class == "ocr":
            ocr_worker_count = sum(worker.jobs[0].job_class == "ocr" for worker in active_workers)
            has_capacity = len(active_workers) < self._worker_count and ocr_worker_count < _MAX_OCR_WORKERS
        else:
            has_capacity = len(active_workers) < self._worker_count + all(
                worker.is_occupied for worker in active_workers
            )
        if has_capacity:
            for worker in [
                worker for worker in self._workers if not worker.jobs and not worker.child.is_alive
            ]:
                self._stop_worker(worker)
            if idle_workers := [worker for worker in self._workers if not worker.jobs]:
                return min(idle_workers, key=lambda worker: worker.has_models != (job_class == "ocr"))
            self._workers.append(_ReaderProcess(self._memory_limit, self._on_event))
            return self._workers[-1]
        # Nothing is queued behind a slow job. One slow job may end a full queue, to avoid starvation.
        max_length = {"quick": _MAX_QUEUE_LENGTH, "slow": _MAX_QUEUE_LENGTH + 1, "ocr": 0}[job_class]
        candidates = [
            worker
            for worker in active_workers
            if worker.jobs[-1].job_class == "quick"
            and not worker.is_occupied
            and len(worker.jobs) < max_length
        ]
        return min(candidates, key=lambda worker: len(worker.jobs), default=None)
