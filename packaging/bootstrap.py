"""Installs Leafmark into .venv/ if needed, then runs it, tests it or builds the app.

This script and `launcher` run on any Python from 3.8, and use only the standard library.
"""

from __future__ import annotations

import os
import subprocess
import sys

from launcher import environment, llama, system_packages
from launcher.paths import PROJECT_ROOT, VENV_PYTHON, VENV_SCRIPTS
from launcher.processes import exec_command, exit_with_error

STATIC_CHECKS = ("ruff check", "ruff format --check", "mypy", "lint-imports")


def run_application(*arguments: str) -> None:
    if environment.ensure_installed(set()) or not arguments:
        system_packages.ensure_installed("run")
    sets_chat_model = ("models", "use", "chat") in zip(arguments, arguments[1:], arguments[2:])
    if sets_chat_model and "none" not in arguments:
        llama.ensure_installed()
    else:
        llama.install_in_background(report_status=not arguments or "ask" in arguments)
    exec_command(VENV_SCRIPTS / "leafmark", *arguments)


def run_tests(*arguments: str) -> None:
    environment.ensure_installed({"dev"})
    system_packages.ensure_installed("test")
    os.chdir(PROJECT_ROOT)
    for tool, *options in map(str.split, STATIC_CHECKS):
        if exit_status := subprocess.call([str(VENV_SCRIPTS / tool), *options]):
            sys.exit(exit_status)
    if not llama.ensure_installed():
        exit_with_error("the chat model tests require llama-cpp-python.")
    exec_command(VENV_PYTHON, "-m", "pytest", *arguments)


def build_app(*arguments: str) -> None:
    if arguments:
        exit_with_error("packaging/build takes no arguments.")
    environment.ensure_installed({"app"})
    system_packages.ensure_installed("build")
    wheel_path = llama.build_portable_wheel()
    if not llama.ensure_installed():
        exit_with_error("the app requires llama-cpp-python.")
    os.chdir(PROJECT_ROOT)
    exec_command(VENV_PYTHON, PROJECT_ROOT / "packaging" / "app" / "build.py", wheel_path)


COMMANDS = {
    "run": run_application,
    "test": run_tests,
    "build": build_app,
    "lock": environment.update_lock_file,
    "system": system_packages.ensure_installed,
    "llama": llama.run_background_installation,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        exit_with_error(f"expected one of these commands: {', '.join(COMMANDS)}.")
    try:
        COMMANDS[sys.argv[1]](*sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
