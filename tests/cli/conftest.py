import io
import json
import signal
import subprocess
import sys
from typing import NamedTuple

import pytest

from desktop_app import child_process
from desktop_app.cli.app import run_command


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def error(self):
        """Assert that the command failed with one expected error line, and return that line."""
        assert self.status == 2, self
        [line] = self.stderr.splitlines()
        assert line.startswith("leafmark: ") and "Unexpected" not in line
        return line


@pytest.fixture
def leafmark(capsys, monkeypatch):
    """Runs a command in this process, which is faster than `spawn_cli`."""
    monkeypatch.setattr(child_process, "lower_priority", lambda: None)  # it would slow every later test

    def invoke_cli(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return CommandResult(run_command([str(argument) for argument in arguments]), *capsys.readouterr())

    return invoke_cli


@pytest.fixture
def spawn_cli():
    """Starts the command line in a subprocess, with piped standard streams."""
    processes = []

    def start_process(*arguments, flags=(), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, *flags, "-m", "desktop_app", *arguments]
        # A shell's background job ignores SIGINT, and a child would inherit that.
        previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        processes.append(subprocess.Popen(command, encoding="utf-8", **pipes | options))
        signal.signal(signal.SIGINT, previous_handler)
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()
        process.communicate() if process.stdin and not process.stdin.closed else process.wait()


@pytest.fixture
def notes_directory(write_document, documents_directory):
    write_document("lease.md", "# Lease\n\nThe deposit is returned within fifteen days of moving out.\n")
    write_document("draft.md", "# Draft\n\nA draft clause about the deposit and its reimbursement.\n")
    write_document("差旅.txt", "差旅费须在出差结束后十日内报销。\n")
    return documents_directory


@pytest.fixture
def indexed_directory(leafmark, notes_directory):
    assert leafmark("index", notes_directory, "--no-vectors").status == 0
    return notes_directory
