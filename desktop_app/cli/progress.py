"""Progress output on stderr: bars in a terminal, and otherwise one line per stage at intervals."""

import sys
import threading
import time
from typing import TYPE_CHECKING, Any

from desktop_app.cli import terminal

if TYPE_CHECKING:
    from desktop_app.results import Progress

# The label and the unit of each stage.
STAGE_LABELS = {
    "scan": ("Scanning", "files"),
    "read": ("Reading", "files"),
    "ocr": ("Reading scans", "files"),
    "embed": ("Embedding", "passages"),
    "tidy": ("Tidying the indexes", "steps"),
    "download": ("Downloading", "B"),
    "convert": ("Converting", "steps"),
    "tune": ("Tuning", "steps"),
    "evaluate": ("Evaluating", "items"),
}
LOG_INTERVAL_SECONDS = 10


def format_progress(progress: Progress) -> str:
    label = f"{STAGE_LABELS.get(progress.stage, (progress.stage,))[0]} {progress.detail}".strip()
    format_amount = terminal.format_size if progress.stage == "download" else "{:,}".format
    return (
        f"{label}: {format_amount(progress.done)} of {format_amount(progress.total)}"
        if progress.total
        else label
    )


class ProgressReporter:
    """A thread-safe progress callback and context manager. Stages may overlap."""

    def __init__(self) -> None:
        self._bars: dict[str, Any] = {}
        self._last_log_times: dict[str, float] = {}
        self._announced_downloads: set[str] = set()
        self._lock = threading.Lock()

    def __call__(self, progress: Progress) -> None:
        with self._lock:
            if progress.stage == "download" and progress.detail not in self._announced_downloads:
                self._announced_downloads.add(progress.detail)
                self._close_bars()
                terminal.print_notices(
                    f"Downloading {progress.detail}, once. None of your files or queries is sent."
                )
            if sys.stderr.isatty():
                self._update_bar(progress)
            elif (
                time.monotonic() - self._last_log_times.get(progress.stage, -LOG_INTERVAL_SECONDS)
                >= LOG_INTERVAL_SECONDS
            ):
                self._last_log_times[progress.stage] = time.monotonic()
                terminal.print_escaped(terminal.escape_text(format_progress(progress)), err=True)

    def _update_bar(self, progress: Progress) -> None:
        from tqdm import tqdm

        # Its default lock is a multiprocessing one, which can start a helper process.
        tqdm.set_lock(_TQDM_LOCK)
        for stage in [
            stage for stage, bar in self._bars.items() if stage != progress.stage and not bar.total
        ]:
            self._bars.pop(stage).close()  # a stage with no total ends when another reports
        label, unit = STAGE_LABELS.get(progress.stage, (progress.stage, "steps"))
        if progress.stage not in self._bars:
            self._bars[progress.stage] = tqdm(
                desc=terminal.escape_text(f"{label} {progress.detail}".strip()),
                total=progress.total or None,
                initial=progress.done,
                unit=unit if unit == "B" else f" {unit}",
                unit_scale=unit == "B",
                leave=False,
                dynamic_ncols=True,
            )
        bar = self._bars[progress.stage]
        bar.total = progress.total or None
        bar.update(progress.done - bar.n)
        if 0 < progress.total <= progress.done:
            self._bars.pop(progress.stage).close()

    def _close_bars(self) -> None:
        while self._bars:
            self._bars.popitem()[1].close()

    def __enter__(self) -> ProgressReporter:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bars()


_TQDM_LOCK = threading.RLock()
