"""A checkout of a minimal project with the real launcher, and a package index on loopback."""

import functools
import http.server
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.packaging import mock_packages

PROJECT_ROOT = Path(__file__).parents[2]


class RequestHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requested_paths.append(self.path)


class Checkout:
    def __init__(self, directory, variables):
        self.directory, self.variables = directory, variables

    def run_script(self, *arguments, expected_status=0, **variables):
        command = [self.directory / "packaging" / "run", *arguments]
        result = subprocess.run(
            command, env=self.variables | variables, capture_output=True, text=True, timeout=300
        )
        assert result.returncode == expected_status, result.stderr
        return result

    def list_versions(self, package):
        paths = self.directory.glob(f".venv/lib/*/site-packages/{package}-*.dist-info")
        return [path.stem.split("-")[1] for path in paths]

    def read_llama_status(self):
        path = self.directory / ".venv" / "leafmark-llama-status"
        return path.read_text() if path.exists() else ""


@pytest.fixture(scope="session")
def index_server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("indexes")
    mock_packages.write_indexes(directory)
    handler = functools.partial(RequestHandler, directory=directory)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requested_paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.directory = directory
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def checkout(tmp_path, index_server):
    if os.name == "nt":
        pytest.skip("the tests run the POSIX shell scripts")
    directory = tmp_path / "my checkout 一"
    shutil.copytree(PROJECT_ROOT / "packaging", directory / "packaging")
    shutil.copy(PROJECT_ROOT / ".python-version", directory)
    mock_packages.write_project(directory)
    executables = tmp_path / "bin"
    executables.mkdir()
    for name in ("dirname", "readlink"):
        (executables / name).symlink_to(shutil.which(name))
    (executables / "uv").symlink_to(find_uv_bin())
    (executables / "python3").symlink_to(Path(sys.executable).resolve())
    index_server.requested_paths.clear()
    # PATH has no package manager, and every index is on loopback.
    variables = {
        "PATH": str(executables),
        "HOME": str(tmp_path),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "UV_DEFAULT_INDEX": f"{index_server.url}/default",
        "UV_PYTHON_DOWNLOADS": "never",
        "LEAFMARK_TORCH_INDEX": f"{index_server.url}/missing",
        "LEAFMARK_LLAMA_INDEX": f"{index_server.url}/prebuilt",
    }
    return Checkout(directory, variables)
