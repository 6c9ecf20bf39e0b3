"""The processor cores and disk space that Leafmark may use."""

import errno
import os
import shutil
import sqlite3
import sys
from pathlib import Path

import psutil

from desktop_app.settings import Settings

# Indexing stops below this much free space, which is left for the user's own files.
_MIN_FREE_BYTES = 40 << 20
_MAX_WORKERS = 8


def count_available_cores() -> int:
    """Return the number of logical cores that this process may run on."""
    return os.process_cpu_count() or 1


def get_worker_count(settings: Settings) -> int:
    """Return the number of indexing workers: 1 at the low CPU setting, or on battery at the normal one."""
    try:
        battery = psutil.sensors_battery() if settings.cpu == "normal" else None
    except OSError:  # a container may not expose power supply information
        battery = None
    return (
        1
        if settings.cpu == "low" or (battery and battery.power_plugged is False)
        else min(count_available_cores(), _MAX_WORKERS)
    )


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    # LanceDB gives the system's error number only in its text.
    numbers = (39, 112) if sys.platform == "win32" else (errno.ENOSPC, errno.EDQUOT)
    return (
        getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL
        or "No space left" in str(error)
        or any(f"(os error {number})" in str(error) for number in numbers)
    )


def has_free_space(directory: Path) -> bool:
    return shutil.disk_usage(directory).free >= _MIN_FREE_BYTES
