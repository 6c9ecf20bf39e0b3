"""Installs llama-cpp-python separately from the other dependencies, because it may need compiling."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
from pathlib import Path

from launcher.installer import get_locked_version, install_packages, install_prebuilt_wheel, run_uv
from launcher.paths import BUILD_DIRECTORY, LLAMA_STATUS_FILE, PROJECT_ROOT, VENV_PYTHON
from launcher.processes import acquire_lock, exit_with_error, is_locked, log_status, run_command

PACKAGE = "llama-cpp-python"
LOG_FILE = BUILD_DIRECTORY / "llama.log"
WHEEL_DIRECTORY = BUILD_DIRECTORY / "wheels"
PREBUILT_INDEX = os.environ.get(
    "LEAFMARK_LLAMA_INDEX",
    "https://abetlen.github.io/llama-cpp-python/whl/" + ("metal" if sys.platform == "darwin" else "cpu"),
)
# Leafmark does not use the multimodal library.
CMAKE_OPTIONS = ["-DLLAVA_BUILD=OFF"]
PORTABLE_OPTIONS = ["-DGGML_NATIVE=OFF", "-DGGML_OPENMP=OFF"]
# Listed explicitly, because some build environments otherwise enable no SIMD extension.
X86_OPTIONS = [f"-DGGML_{feature}=ON" for feature in ("SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C")]
COMPILING_MESSAGE = "compiling llama.cpp, which takes about 6 minutes on two cores."
WAITING_MESSAGE = f"waiting for the background installation of llama.cpp to finish. Log: {LOG_FILE}"
FAILURE_MESSAGE = (
    "llama.cpp could not be installed, so answers are quotes. To retry, check the network and the C++ "
    "compiler, then run: packaging/run models use chat MODEL"
)


def ensure_installed() -> bool:
    """Block until llama-cpp-python is installed or its installation fails, and return which."""
    with acquire_lock("llama", WAITING_MESSAGE):
        if _read_status() != "installed":
            _install_and_record_status()
    return _read_status() == "installed"


def install_in_background(report_status: bool) -> None:
    """Start the installation unless it has ended or is running. An interrupted one is restarted."""
    status = _read_status()
    if status == "failed" and report_status:
        log_status(f"{FAILURE_MESSAGE} (log: {LOG_FILE})")
    if status:
        return
    is_running = is_locked("llama")
    if not is_running:
        _start_background_process()
    if report_status or not is_running:
        log_status(
            "llama.cpp is being installed in the background, which can take ten minutes. "
            f"Search works now, and answers are quotes until it finishes. Log: {LOG_FILE}"
        )


def run_background_installation() -> None:
    with acquire_lock("llama", WAITING_MESSAGE):
        if not _read_status():
            _install_and_record_status()


def build_portable_wheel() -> Path:
    """Return a wheel that runs on any supported processor, compiling it unless build/wheels/ has one."""
    version = get_locked_version(PACKAGE)
    wheel_pattern = f"llama_cpp_python-{version}-*.whl"
    if not any(WHEEL_DIRECTORY.glob(wheel_pattern)):
        log_status(COMPILING_MESSAGE)
        is_x86 = platform.machine().lower() in ("x86_64", "amd64")
        cmake_arguments = " ".join(CMAKE_OPTIONS + PORTABLE_OPTIONS + (X86_OPTIONS if is_x86 else []))
        # uv has no `wheel` command. pip's cache may hold a build for this processor only.
        options = ("--no-deps", "--no-cache-dir", "--no-binary", PACKAGE, "--wheel-dir", WHEEL_DIRECTORY)
        command = (VENV_PYTHON, "-m", "pip", "wheel", *options, f"{PACKAGE}=={version}")
        if not run_command(*command, CMAKE_ARGS=cmake_arguments):
            exit_with_error("llama.cpp could not be compiled. The error is above.")
    return next(WHEEL_DIRECTORY.glob(wheel_pattern))


def _read_status() -> str:
    return LLAMA_STATUS_FILE.read_text() if LLAMA_STATUS_FILE.exists() else ""


def _start_background_process() -> None:
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        options = {"creationflags": flags | subprocess.IDLE_PRIORITY_CLASS}
    else:
        options = {"preexec_fn": _detach_with_low_priority}
    command = [str(VENV_PYTHON), "-E", str(PROJECT_ROOT / "packaging" / "bootstrap.py"), "llama"]
    with LOG_FILE.open("ab") as log_file:
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log_file, stderr=log_file, **options)


def _detach_with_low_priority() -> None:
    # A new process group gets no Ctrl+C. A new session would cancel the niceness under Linux's autogroups.
    os.setpgrp()
    os.nice(19)


def _install_and_record_status() -> None:
    is_installed = _install_wheel() or _compile_source()
    LLAMA_STATUS_FILE.write_text("installed" if is_installed else "failed")
    log_status("llama.cpp is installed." if is_installed else FAILURE_MESSAGE)


def _install_wheel() -> bool:
    if os.environ.get("CMAKE_ARGS"):  # The user requested a custom build, such as one for a GPU.
        return False
    requirement = f"{PACKAGE}=={get_locked_version(PACKAGE)}"
    options = ("--find-links", WHEEL_DIRECTORY.relative_to(PROJECT_ROOT)) if WHEEL_DIRECTORY.is_dir() else ()
    # The second call adds the wheel's dependencies from the user's index.
    return (
        install_prebuilt_wheel(requirement, PREBUILT_INDEX, *options)
        and install_packages(PACKAGE)
        and _verify_import()
    )


def _compile_source() -> bool:
    log_status(COMPILING_MESSAGE)
    custom_options = os.environ.get("CMAKE_ARGS", "").split()
    # uv's cache key does not include CMAKE_ARGS.
    options = ("--no-binary", PACKAGE, *(["--no-cache"] if custom_options else []))
    cmake_arguments = " ".join(custom_options + CMAKE_OPTIONS)
    return install_packages(*options, PACKAGE, CMAKE_ARGS=cmake_arguments) and _verify_import()


def _verify_import() -> bool:
    """Return whether the package loads, and uninstall it otherwise: a wheel may target another libc."""
    if run_command(VENV_PYTHON, "-I", "-c", "import llama_cpp"):
        return True
    run_uv("pip", "uninstall", "--python", VENV_PYTHON, PACKAGE)
    return False
