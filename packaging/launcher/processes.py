"""Subprocesses, status messages and inter-process locks."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import time
from typing import IO, Iterator, NoReturn

from launcher.paths import BUILD_DIRECTORY, PROJECT_ROOT

LOCK_POLL_SECONDS = 0.5


def log_status(text: str) -> None:
    print(f"leafmark: {text}", file=sys.stderr, flush=True)


def exit_with_error(text: str) -> NoReturn:
    log_status(text)
    sys.exit(2)


def run_command(*command: object, quiet: bool = False, **variables: str) -> bool:
    """Return whether `command` succeeded. It uses neither stdin nor stdout, which belong to Leafmark."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
    arguments = list(map(str, command))
    return subprocess.call(arguments, cwd=PROJECT_ROOT, env={**os.environ, **variables}, **streams) == 0


def read_output(*command: object) -> str:
    """Return the stdout of `command`, or an empty string if it is missing or fails."""
    try:
        return subprocess.check_output(
            list(map(str, command)), stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, errors="replace"
        )
    except (OSError, subprocess.CalledProcessError):
        return ""


def exec_command(*command: object) -> NoReturn:
    arguments = list(map(str, command))
    if os.name == "nt":  # On Windows, exec returns to the shell before the program exits.
        sys.exit(subprocess.call(arguments))
    os.execv(arguments[0], arguments)


@contextlib.contextmanager
def acquire_lock(name: str, waiting_message: str) -> Iterator[None]:
    """Hold the lock `name`, which the operating system releases if this process is killed."""
    with _open_lock_file(name) as lock_file:
        if not _try_lock(lock_file):
            log_status(waiting_message)
            while not _try_lock(lock_file):
                time.sleep(LOCK_POLL_SECONDS)
        yield


def is_locked(name: str) -> bool:
    with _open_lock_file(name) as lock_file:
        return not _try_lock(lock_file)


def _open_lock_file(name: str) -> IO[bytes]:
    BUILD_DIRECTORY.mkdir(exist_ok=True)
    return (BUILD_DIRECTORY / f"{name}.lock").open("ab")


def _try_lock(lock_file: IO[bytes]) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock_file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
