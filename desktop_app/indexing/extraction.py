"""The extraction stage: submits pending files to the reader processes, and stores their results."""

import os
import time
from collections.abc import Callable, Collection

from desktop_app.file_access import get_system_path, open_shared
from desktop_app.indexing.activity import ActivityPublisher
from desktop_app.indexing.redaction import describe_problem, redact_part
from desktop_app.messages import Message
from desktop_app.readers.pool import ReaderPool, ReadResult
from desktop_app.reasons import is_secret_reason
from desktop_app.results import Progress
from desktop_app.store.file_rows import FileRow, FileSignature, compute_content_hash
from desktop_app.store.index_writer import IndexWriter, get_document_name
from desktop_app.store.rules import PathRules

_QUEUE_SIZE = 500
_HEAD_BYTES = 4096
_REPLACEMENT_BATCH_SECONDS = 1.5


class ExtractionStage:
    def __init__(
        self,
        index: IndexWriter,
        rules: PathRules,
        activity: ActivityPublisher,
        worker_count: int,
        wake: Callable[[], None],
    ) -> None:
        self._index, self._rules, self._activity = index, rules, activity
        self._worker_count, self._wake = worker_count, wake
        self._pool = ReaderPool(worker_count, wake)
        self._in_flight: dict[str, FileRow] = {}
        self._queue: list[FileRow] = []  # popped from the end
        self._remaining_counts = {"read": 0, "ocr": 0}
        self._done_counts = {"read": 0, "ocr": 0}
        self._roots: list[str] = []
        self.file_count = 0
        self.character_count = 0  # stored so far
        self._unstable_paths: set[str] = set()  # files that changed while they were being read
        self._held_results: list[ReadResult] = []
        self._store_time = 0.0
        self.has_replaced_text = False
        """Whether the last step replaced outdated text, which is not searchable until the next commit."""

    @property
    def has_text_to_read(self) -> bool:
        return bool(self._queue) or any(row.state == "pending" for row in self._in_flight.values())

    @property
    def is_busy(self) -> bool:
        return bool(self._in_flight or self._queue)

    @property
    def has_unstable_files(self) -> bool:
        return bool(self._unstable_paths)

    def take_unstable_paths(self) -> set[str]:
        """Return and forget the paths of the files that changed during extraction."""
        paths, self._unstable_paths = self._unstable_paths, set()
        return paths

    def prioritize_files(self, paths: Collection[str]) -> None:
        """Move the pending files at `paths` to the front of the queue."""
        rows = [row for path in paths for row in self._index.list_files_under(path)]
        self._queue = [row for row in self._queue if row.path not in paths] + [
            row
            for row in rows
            if row.state == "pending" and row.root in self._roots and row.path not in self._in_flight
        ]

    def is_reading_any(self, paths: Collection[str]) -> bool:
        return any(
            row.path in paths and row.state == "pending" for row in (*self._queue, *self._in_flight.values())
        )

    def set_rules(self, rules: PathRules) -> None:
        self._rules = rules

    def set_worker_count(self, worker_count: int) -> None:
        if worker_count != self._worker_count:
            self.stop()
            self._worker_count, self._pool = worker_count, ReaderPool(worker_count, self._wake)
            self.refresh_queue(self._roots)

    def refresh_queue(self, roots: list[str]) -> None:
        """Reload the queue of pending files in `roots`, so that the most recently saved file is first."""
        self._roots = roots
        counts = self._index.count_queued_files(roots)
        self._remaining_counts = {"read": counts.get("pending", 0), "ocr": counts.get("needs-ocr", 0)}
        self._queue = []
        self._refill_queue()

    def _refill_queue(self) -> None:
        if not self._queue and self._remaining_counts["read"]:
            pending_rows = self._index.list_files_in_state(
                "pending", self._roots, _QUEUE_SIZE + len(self._in_flight)
            )
            self._queue = [row for row in reversed(pending_rows) if row.path not in self._in_flight]

    def run_step(self, *, ocr: bool) -> None:
        """Store finished results and submit more files. If `ocr`, submit OCR jobs once no text is pending."""
        self._held_results += self._pool.collect_results()
        self._submit_queued_files()
        results = self._take_due_results()
        self.has_replaced_text = any(self._in_flight[result.path].outdated for result in results)
        if results:
            with self._index.transaction():
                for result in results:
                    self._store_result(result)
            self._submit_queued_files()
        if ocr and self._remaining_counts["ocr"] and not self.has_text_to_read:
            for row in self._index.list_files_in_state("needs-ocr", self._roots, 2 * self._worker_count):
                if row.path not in self._in_flight and len(self._in_flight) < self._worker_count:
                    self._submit_file(row)
        for stage, state in (("read", "pending"), ("ocr", "needs-ocr")):
            if any(row.state == state for row in self._in_flight.values()):
                self._activity.report_progress(
                    Progress(
                        stage,
                        self._done_counts[stage],
                        self._done_counts[stage] + self._remaining_counts[stage],
                    )
                )
            else:
                self._activity.end_stages(stage)
                self._done_counts[stage] = 0

    def _take_due_results(self) -> list[ReadResult]:
        """Return the results to store now. Replacements for outdated text are batched into one commit."""
        if (
            self._queue
            and time.monotonic() - self._store_time < _REPLACEMENT_BATCH_SECONDS
            and all(self._in_flight[result.path].outdated for result in self._held_results)
        ):
            return []
        results, self._held_results, self._store_time = self._held_results, [], time.monotonic()
        return results

    def _submit_queued_files(self) -> None:
        self._refill_queue()
        while self._queue and self._pool.free_slot_count:
            self._submit_file(self._queue.pop())
            self._refill_queue()

    def _submit_file(self, row: FileRow) -> None:
        self._in_flight[row.path] = row
        self._pool.submit_file(row.path, row.state == "needs-ocr")

    def _store_result(self, result: ReadResult) -> None:
        row = self._in_flight.pop(result.path)
        if not self._index.is_file_current(row):
            return  # it was removed or changed meanwhile
        head = b""
        try:
            is_stable = FileSignature.from_stat(os.lstat(get_system_path(row.path)))[:2] == row.signature[:2]
            if is_stable and result.parts:
                with open_shared(row.path, buffering=0) as file:
                    head = file.read(_HEAD_BYTES)
        except OSError:
            is_stable = False
        if not is_stable:
            self._unstable_paths.add(row.path)
            # Store a growing file as it was read, but ignore a failure: a partial write may have caused it.
            if result.problem:
                return
        stage = "ocr" if result.ocr else "read"
        self._done_counts[stage] += 1
        self._remaining_counts[stage] = max(0, self._remaining_counts[stage] - 1)
        self.file_count += not result.ocr
        if result.problem and (result.ocr or (row.outdated and self._index.has_passages(row.id))):
            # Pages with a text layer, and the text of an earlier release, stay searchable.
            self._index.set_problem(row, result.problem)
            return
        included_parts = [
            (part, passages)
            if row.path in self._rules.included_files
            else redact_part(get_document_name(row.path, part.member), part, passages)
            for part, passages in result.parts
            if not (part.member and self._rules.is_member_excluded(row.path, part.member))
        ]
        state, reason = _get_state_and_reason(result._replace(parts=included_parts))
        self._remaining_counts["ocr"] += state == "needs-ocr"
        has_excluded = len(included_parts) < len(result.parts)
        self._index.save_text(
            row,
            included_parts,
            state,
            reason,
            scanned=result.ocr,
            head=head,
            has_excluded=has_excluded,
            content_hash=compute_content_hash(row.path, row.signature) if result.parts else None,
        )
        self.character_count += sum(
            passages[-1].start + len(passages[-1].text) for _, passages in included_parts if passages
        )

    def stop(self) -> None:
        """Terminate the workers. Files in flight keep their state and are extracted later."""
        self._pool.close()
        self._in_flight, self._queue, self._remaining_counts = {}, [], {"read": 0, "ocr": 0}
        self._held_results = []
        self._activity.end_stages("read", "ocr", finished=False)


def _get_state_and_reason(result: ReadResult) -> tuple[str, str | None]:
    if result.problem:
        return "skipped" if result.unsupported else "failed", result.problem
    problems = [describe_problem(part.member, part.problem) for part, _ in result.parts if part.problem]
    problems.sort(key=lambda problem: not is_secret_reason(problem))  # only the first is stored
    reason = problems[0] if problems else None
    if len(problems) > 1:
        reason = Message("indexing.parts_unreadable", count=len(problems), first=reason)
    if not result.ocr and any(part.needs_ocr for part, _ in result.parts):
        return "needs-ocr", reason
    if problems and not any(passages for _, passages in result.parts):
        return "skipped" if is_secret_reason(reason) else "failed", reason
    return "indexed", reason
