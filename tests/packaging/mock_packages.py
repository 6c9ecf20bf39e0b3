"""Small packages with the names that the launcher installs."""

import ensurepip
import shlex
import shutil
import sysconfig
import tarfile
import zipfile
from pathlib import Path

from uv import find_uv_bin

# A build backend that copies a prepared wheel. While the file $BUILD_BLOCKER exists, it waits.
BACKEND = """
import os, pathlib, shutil, time

def build_editable(wheel_directory, *_, **__):
    (wheel,) = pathlib.Path().glob("*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name

def build_wheel(wheel_directory, *_, **__):
    deadline = time.monotonic() + 300
    while os.path.exists(os.environ.get("BUILD_BLOCKER", "")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not os.environ.get("BUILD_FAILS"), "no compiler"
    return build_editable(wheel_directory)
"""
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
APPLICATION = "#!python\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\n"


def write_wheel(directory, name, version, files=None, requirements=()):
    directory.mkdir(parents=True, exist_ok=True)
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"]
    metadata += [f"Requires-Dist: {requirement}\n" for requirement in requirements]
    prefix = f"{name}-{version}.dist-info"
    files = (files or {}) | {
        f"{prefix}/METADATA": "".join(metadata),
        f"{prefix}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{prefix}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{prefix}/RECORD"])
    with zipfile.ZipFile(directory / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100755 << 16
            wheel.writestr(entry, content)


def write_llama_wheel(directory, source):
    files = {"llama_cpp.py": f"import diskcache\n{source}\n"}
    write_wheel(directory, "llama_cpp_python", "1.0", files, ["diskcache"])


def write_project(directory):
    (directory / "backend.py").write_text(BACKEND)
    (directory / "pyproject.toml").write_text(BUILD_SYSTEM)
    (directory / "requirements.lock").write_text("cuda==1.0\nllama-cpp-python==1.0\ntorch==1.0\n")
    write_wheel(directory, "leafmark", "1.0", {"leafmark-1.0.data/scripts/leafmark": APPLICATION}, ["torch"])


def write_indexes(directory):
    """Write the indexes `default` (like PyPI), `prebuilt` (optional wheels) and `broken`."""
    default_index = directory / "default"
    for version in ("1.0", "2.0"):
        write_wheel(default_index / "cuda", "cuda", version)
    write_wheel(default_index / "torch", "torch", "1.0", requirements=["cuda"])
    write_wheel(default_index / "diskcache", "diskcache", "1.0", {"diskcache.py": ""})
    uv_script = f'#!/bin/sh\nexec {shlex.quote(find_uv_bin())} "$@"\n'
    write_wheel(default_index / "uv", "uv", "99.0", {"uv-99.0.data/scripts/uv": uv_script})
    bundled_wheels = sysconfig.get_config_var("WHEEL_PKG_DIR") or Path(ensurepip.__path__[0], "_bundled")
    (default_index / "pip").mkdir()
    shutil.copy(next(Path(bundled_wheels).glob("pip-*.whl")), default_index / "pip")

    source_directory = directory / "llama_cpp_python-1.0"
    write_llama_wheel(source_directory, "ORIGIN = 'source'")
    (source_directory / "backend.py").write_text(BACKEND)
    (source_directory / "pyproject.toml").write_text(BUILD_SYSTEM)
    (default_index / "llama-cpp-python").mkdir()
    with tarfile.open(
        default_index / "llama-cpp-python" / f"{source_directory.name}.tar.gz", "w:gz"
    ) as sdist:
        sdist.add(source_directory, source_directory.name)

    write_wheel(directory / "prebuilt" / "torch", "torch", "1.0+cpu")
    write_llama_wheel(directory / "prebuilt" / "llama-cpp-python", "ORIGIN = 'prebuilt'")
    write_llama_wheel(directory / "broken" / "llama-cpp-python", "raise OSError('libc.musl is missing')")
