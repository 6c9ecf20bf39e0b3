"""Keeps .venv/ consistent with .python-version, pyproject.toml and requirements.lock."""

from __future__ import annotations

import hashlib
import json
import os
import sys

from launcher.index_settings import get_index_options
from launcher.installer import get_locked_version, install_packages, install_prebuilt_wheel, run_uv
from launcher.paths import (
    EXECUTABLE_SUFFIX,
    LLAMA_STATUS_FILE,
    PROJECT_ROOT,
    REQUIREMENTS_LOCK,
    VENV_DIRECTORY,
    VENV_PYTHON,
    VENV_SCRIPTS,
)
from launcher.processes import acquire_lock, exit_with_error, log_status

PYTHON_VERSION = (PROJECT_ROOT / ".python-version").read_text("utf-8").strip()
# Written last, so an environment without it is incomplete.
RECORD_FILE = VENV_DIRECTORY / "leafmark-installed.json"
# A virtual environment contains absolute paths, so a moved checkout needs a new one.
VENV_IDENTITY = {"root": str(PROJECT_ROOT), "python": PYTHON_VERSION}
CPU_TORCH_INDEX = os.environ.get("LEAFMARK_TORCH_INDEX", "https://download.pytorch.org/whl/cpu")


def ensure_installed(extras: set[str]) -> bool:
    """Install Leafmark with `extras`, and return whether .venv/ changed."""
    if _is_current(_read_record(), extras):
        return False
    with acquire_lock("venv", "waiting for another installation into .venv/ to finish."):
        record = _read_record()
        if _is_current(record, extras):
            return False
        log_status(f"installing into {VENV_DIRECTORY}. This requires the network.")
        if record:
            RECORD_FILE.unlink()
        else:
            _create_venv()
        extras = extras.union(record.get("extras", ()))
        if not _install_dependencies(extras):
            if record:  # A failed download leaves the previous installation intact.
                RECORD_FILE.write_text(json.dumps(record))
            exit_with_error("the installation failed with the error above. Run this command again to retry.")
        if record.get("digest") != _hash_requirements():
            LLAMA_STATUS_FILE.unlink(missing_ok=True)
        record = {**VENV_IDENTITY, "digest": _hash_requirements(), "extras": sorted(extras)}
        RECORD_FILE.write_text(json.dumps(record))
    return True


def update_lock_file(*uv_options: str) -> None:
    options = ("--quiet", "--universal", "--all-extras", "--python-version", PYTHON_VERSION)
    output_options = ("--custom-compile-command", "packaging/lock", "--output-file", REQUIREMENTS_LOCK.name)
    if not run_uv("pip", "compile", "pyproject.toml", *options, *output_options, *uv_options):
        exit_with_error(f"{REQUIREMENTS_LOCK.name} was not updated.")


def _hash_requirements() -> str:
    content = (PROJECT_ROOT / "pyproject.toml").read_bytes() + REQUIREMENTS_LOCK.read_bytes()
    return hashlib.sha256(content).hexdigest()


def _read_record() -> dict:
    """Return the installation record, or an empty dictionary if .venv/ must be rebuilt."""
    try:
        record = json.loads(RECORD_FILE.read_bytes())
    except (OSError, ValueError):
        return {}
    has_executables = VENV_PYTHON.exists() and (VENV_SCRIPTS / f"leafmark{EXECUTABLE_SUFFIX}").exists()
    return record if has_executables and VENV_IDENTITY.items() <= record.items() else {}


def _is_current(record: dict, extras: set[str]) -> bool:
    return record.get("digest") == _hash_requirements() and extras.issubset(record["extras"])


def _create_venv() -> None:
    if VENV_DIRECTORY.is_symlink():
        exit_with_error(f"{VENV_DIRECTORY} is a link to another environment. Remove the link and retry.")
    # --force also clears a directory that an interrupted run left without pyvenv.cfg.
    options = ("--clear", "--force", "--seed", "--no-project", "--python", PYTHON_VERSION)
    if not run_uv("venv", *options, *get_index_options(), VENV_DIRECTORY):
        exit_with_error(
            f".venv/ could not be created. If Python {PYTHON_VERSION} is missing, install it from "
            "https://www.python.org/downloads/ or your package manager, then run this command again."
        )


def _install_dependencies(extras: set[str]) -> bool:
    if sys.platform == "linux":
        _install_cpu_torch()
    return install_packages("--editable", f".[{','.join(sorted(extras))}]" if extras else ".")


def _install_cpu_torch() -> None:
    """Avoid the default Linux build of torch, which depends on several gigabytes of CUDA libraries."""
    version = get_locked_version("torch")
    if any(VENV_DIRECTORY.glob(f"lib/*/site-packages/torch-{version}*.dist-info")):
        return
    log_status("downloading the CPU build of PyTorch.")
    if not install_prebuilt_wheel(f"torch=={version}+cpu", CPU_TORCH_INDEX):
        log_status("the CPU build of PyTorch is unavailable. Using the package index's larger build.")
