"""Paths in the checkout."""

import os
from pathlib import Path

EXECUTABLE_SUFFIX = ".exe" if os.name == "nt" else ""
SCRIPTS_DIRECTORY_NAME = "Scripts" if os.name == "nt" else "bin"

PROJECT_ROOT = Path(__file__).resolve().parents[2]
REQUIREMENTS_LOCK = PROJECT_ROOT / "requirements.lock"
BUILD_DIRECTORY = PROJECT_ROOT / "build"
VENV_DIRECTORY = PROJECT_ROOT / ".venv"
VENV_SCRIPTS = VENV_DIRECTORY / SCRIPTS_DIRECTORY_NAME
VENV_PYTHON = VENV_SCRIPTS / f"python{EXECUTABLE_SUFFIX}"
# Holds "installed" or "failed". It is absent until an installation of llama-cpp-python ends.
LLAMA_STATUS_FILE = VENV_DIRECTORY / "leafmark-llama-status"
