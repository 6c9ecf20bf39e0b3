"""Finds or installs uv, and installs packages into .venv/ with it."""

from __future__ import annotations

import functools
import re
import shutil
import sys

from launcher.index_settings import get_index_options, get_uv_variables
from launcher.paths import (
    BUILD_DIRECTORY,
    EXECUTABLE_SUFFIX,
    REQUIREMENTS_LOCK,
    SCRIPTS_DIRECTORY_NAME,
    VENV_PYTHON,
)
from launcher.processes import exit_with_error, log_status, read_output, run_command

MINIMUM_UV_VERSION = (0, 14, 1)
UV_DIRECTORY = BUILD_DIRECTORY / "uv"
LOCAL_UV = UV_DIRECTORY / "bin" / f"uv{EXECUTABLE_SUFFIX}"
# An optional index that is blocked must not delay the installation.
SHORT_TIMEOUTS = {"UV_HTTP_CONNECT_TIMEOUT": "5", "UV_HTTP_TIMEOUT": "10", "UV_HTTP_RETRIES": "0"}


def run_uv(*arguments: object, quiet: bool = False, **variables: str) -> bool:
    executable, default_variables = _prepare_uv()
    return run_command(executable, *arguments, quiet=quiet, **{**default_variables, **variables})


def install_packages(*arguments: object, quiet: bool = False, **variables: str) -> bool:
    # uv splits the value of --constraints at spaces, so the path is relative to the project root.
    options = ("--python", VENV_PYTHON, "--constraints", REQUIREMENTS_LOCK.name, *get_index_options())
    return run_uv("pip", "install", *options, *arguments, quiet=quiet, **variables)


def install_prebuilt_wheel(requirement: str, index_url: str, *options: object) -> bool:
    """Install a wheel of `requirement` from the user's sources, or else from `index_url` unless empty."""
    arguments = ("--no-deps", "--only-binary", ":all:", *options, requirement)
    if install_packages(*arguments, quiet=True):
        return True
    index_options = ("--index", index_url, "--index-strategy", "first-index")
    return bool(index_url) and install_packages(*index_options, *arguments, quiet=True, **SHORT_TIMEOUTS)


def get_locked_version(package: str) -> str:
    return re.search(rf"^{package}==(\S+)", REQUIREMENTS_LOCK.read_text("utf-8"), re.MULTILINE)[1]


@functools.lru_cache(maxsize=None)
def _prepare_uv() -> tuple[str, dict[str, str]]:
    executable = next(filter(_is_supported_uv, ("uv", str(LOCAL_UV))), None) or _install_uv()
    return executable, get_uv_variables()


def _is_supported_uv(executable: str) -> bool:
    version = re.findall(r"\d+", read_output(executable, "--version"))[:3]
    return tuple(map(int, version)) >= MINIMUM_UV_VERSION


def _install_uv() -> str:
    log_status(f"installing the uv package installer into {UV_DIRECTORY}.")
    shutil.rmtree(UV_DIRECTORY, ignore_errors=True)
    python = sys.executable
    has_pip = run_command(python, "-m", "pip", "--version", quiet=True)
    if not has_pip:
        has_pip = run_command(python, "-m", "venv", UV_DIRECTORY / "pip", quiet=True)
        python = UV_DIRECTORY / "pip" / SCRIPTS_DIRECTORY_NAME / "python"
    if has_pip:
        requirement = "uv>=" + ".".join(map(str, MINIMUM_UV_VERSION))
        options = ("--quiet", "--only-binary", ":all:", "--target", UV_DIRECTORY)
        variables = {"PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0", "PIP_ROOT_USER_ACTION": "ignore"}
        run_command(python, "-m", "pip", "install", *options, requirement, **variables)
    if not _is_supported_uv(str(LOCAL_UV)):
        exit_with_error(
            "pip is missing or could not download uv. Check the network, or install uv "
            "(https://docs.astral.sh/uv/), then run this command again."
        )
    return str(LOCAL_UV)
