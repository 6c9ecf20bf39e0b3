"""Tests that need a real subprocess: imports, pipes, terminals and signals."""

import json
import os
import re
import signal
import sys
from pathlib import Path

import click
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app import __version__
from desktop_app.cli import app, terminal
from tests.polling import wait_until

HEAVY_MODULES = {
    "numpy",
    "torch",
    "onnxruntime",
    "lancedb",
    "pyarrow",
    "whoosh",
    "jieba",
    "PySide6",
    "llama_cpp",
    "mcp",
}
requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


def get_imported_modules(spawn_cli, *arguments):
    process = spawn_cli(*arguments, flags=["-X", "importtime"])
    _, stderr = process.communicate()
    assert process.returncode == 0
    return set(re.findall(r"\| +(\w+)", stderr))


@pytest.mark.parametrize("command", ["--help", "status"])
def test_help_and_status_import_no_heavy_module(spawn_cli, indexed_directory, command):
    modules = get_imported_modules(spawn_cli, command)
    assert "click" in modules and not modules & HEAVY_MODULES


def test_keyword_search_imports_no_model_runtime_or_lancedb(spawn_cli, indexed_directory):
    assert not get_imported_modules(spawn_cli, "search", "deposit", "--mode", "keyword") & {
        "torch",
        "onnxruntime",
        "lancedb",
    }


def test_jsonl_flushes_each_reply_and_exits_on_broken_pipe(spawn_cli, indexed_directory):
    process = spawn_cli(
        "search", "--jsonl", "--mode", "keyword", env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    print('{"query": "报销"}', file=process.stdin, flush=True)
    assert "差旅费" in json.loads(process.stdout.readline())["hits"][0]["text"]
    process.stdout.close()
    print('{"query": "deposit"}', file=process.stdin, flush=True)
    assert (process.wait(30), process.stderr.read()) == (141, "")
    process.stdin.close()


@requires_posix
def test_sigint_exits_with_130_without_traceback(spawn_cli, indexed_directory):
    process = spawn_cli("search", "--jsonl", "--mode", "keyword")
    print('{"query": "deposit"}', file=process.stdin, flush=True)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (process.wait(30), process.stderr.read().strip()) == (130, "")


@requires_posix
def test_watch_indexes_new_file_and_stops_on_sigterm(
    spawn_cli, leafmark, notes_directory, write_document, model_store
):
    process = spawn_cli("watch", notes_directory)
    assert "Watching 1 folder" in process.stderr.readline()
    write_document("new.md", "A note about kumquats.")
    wait_until(lambda: leafmark("search", "kumquats", "--mode", "keyword").status == 0, interval=0.2)
    assert psutil.Process(process.pid).nice() >= 10
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 0
    assert not [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]


@requires_posix
def test_tty_output_has_colors_and_progress_bars(spawn_cli, notes_directory, monkeypatch):
    import pty
    import termios

    def run_in_terminal(*arguments):
        master_fd, slave_fd = pty.openpty()
        termios.tcsetwinsize(slave_fd, (24, 100))
        process = spawn_cli(*arguments, stdout=slave_fd, stderr=slave_fd)
        assert process.wait(60) == 0
        os.close(slave_fd)
        with open(master_fd, "rb", buffering=0) as output:
            return output.read(65536).decode()

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\r" in run_in_terminal("index", notes_directory, "--no-vectors").replace("\r\n", "")
    search = ("search", "fifteen", "--mode", "keyword")
    assert click.style("fifteen", fg="yellow", bold=True) in run_in_terminal(*search)
    assert "\x1b" not in spawn_cli(*search).communicate()[0]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run_in_terminal(*search)


def test_shell_completion_lists_collections(spawn_cli, leafmark, notes_directory):
    assert "_LEAFMARK_COMPLETE" in leafmark("completion", "zsh").stdout
    leafmark("index", notes_directory, "--collection", "work", "--no-vectors")
    completion_variables = {
        "_LEAFMARK_COMPLETE": "bash_complete",
        "COMP_WORDS": "leafmark ask --collection w",
        "COMP_CWORD": "3",
    }
    assert spawn_cli(env={**os.environ, **completion_variables}).communicate()[0] == "plain,work\n"


def test_version_flag_prints_version(leafmark):
    assert leafmark("--version") == (0, f"leafmark {__version__}\n", "")


@pytest.mark.parametrize(
    ("arguments", "expected_options"),
    [([], {"hidden": False}), (["--hidden"], {"hidden": True}), (["show"], {"show_popup": True})],
)
def test_window_commands_pass_options_to_ui(leafmark, monkeypatch, arguments, expected_options):
    calls = []
    monkeypatch.setattr("desktop_app.ui.run", lambda **options: calls.append(options) or 0)
    with pytest.raises(SystemExit, match="0"):
        leafmark(*arguments)
    assert calls == [expected_options]


def test_manual_documents_every_command_and_option():
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")

    def assert_documented(path, command):
        assert not path or f"`{path}" in manual
        for option in command.params:
            assert not isinstance(option, click.Option) or option.opts[0] in manual
        for name, subcommand in getattr(command, "commands", {}).items():
            assert_documented(f"{path} {name}".strip(), subcommand)

    assert_documented("", app.leafmark)


@given(
    st.text(st.characters(exclude_categories=()))
    | st.binary().map(os.fsdecode if sys.platform == "linux" else repr)
)
def test_escape_text_returns_one_line_without_control_characters(text):
    line = terminal.escape_text(text)
    assert len(line.splitlines()) <= 1 and not re.search(b"[\x00-\x1f\x7f]|\xc2[\x80-\x9f]", line.encode())
