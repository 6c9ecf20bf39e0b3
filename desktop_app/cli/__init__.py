"""The `leafmark` command. Each subcommand parses its arguments, calls `Library` and prints the result."""

import io
import os
import signal
import sys
from typing import NoReturn

from desktop_app import child_process


def main() -> NoReturn:
    if getattr(sys, "frozen", False) and sys.argv[1:] == [child_process.FROZEN_FLAG]:
        child_process.run_child_process()
    child_process.raise_gc_threshold()
    _configure_streams()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from desktop_app.cli.app import run_command

    # The library is closed and the output flushed by now. Unloading the indexes and models one
    # object at a time would take longer than the search did.
    os._exit(run_command(sys.argv[1:]))


def _configure_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed, or a windowed app on Windows
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
