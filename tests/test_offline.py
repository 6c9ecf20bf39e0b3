"""No process opens a network connection. Uses strace, because native telemetry bypasses Python."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw, ImageFont

SCRIPT = """
import sys
from desktop_app import Library

folder, gguf = sys.argv[1:]
with Library() as library:
    library.index(folder)
    assert library.search("invoice number").hits[0].path.endswith("scan.png")
    if gguf:
        library.models.use("chat", gguf)
    answer = library.ask("When is the deposit returned?")
    assert answer.found and (not gguf or answer.timings_ms["first_token"])

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from desktop_app import ui

run = QApplication.exec
QApplication.exec = lambda app: QTimer.singleShot(8000, lambda: app.exit(0)) or run()
sys.exit(ui.run())
"""
# Libraries disable telemetry when one of these is set, which would hide a connection.
CI_VARIABLES = re.compile("CI|GITHUB_ACTIONS|TF_BUILD|GITLAB_CI|.*TELEMETRY|HF_HUB_OFFLINE")


def test_no_process_opens_network_connection(
    model_store, gguf, documents_directory, write_document, tmp_path
):
    unshare_command = ["unshare", "--map-root-user", "--net"]
    if os.environ.get("CI") and sys.platform == "linux":
        assert shutil.which("strace"), "CI must install strace, or the offline guarantee is not tested"
    if not (shutil.which("strace") and shutil.which("unshare")) or subprocess.call(
        [*unshare_command, "true"]
    ):
        pytest.skip("needs strace and network namespaces")
    write_document("lease.txt", "The deposit is returned within ten days.")
    scan = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(scan).text((30, 60), "Invoice number 4471", "black", ImageFont.load_default(60))
    scan.save(documents_directory / "scan.png")
    chat_model_path = str(gguf) if subprocess.call([sys.executable, "-c", "import llama_cpp"]) == 0 else ""

    strace_command = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg,execve",
        "-o",
        tmp_path / "trace",
    ]
    environment = {name: value for name, value in os.environ.items() if not CI_VARIABLES.fullmatch(name)}
    subprocess.run(
        [
            *unshare_command,
            *strace_command,
            sys.executable,
            "-c",
            SCRIPT,
            documents_directory,
            chat_model_path,
        ],
        env=environment,
        check=True,
    )
    system_calls = (tmp_path / "trace").read_text(errors="replace").splitlines()
    assert sum("desktop_app.child_process" in call for call in system_calls) >= 3
    assert [call for call in system_calls if re.search("AF_INET|nscd|resolve", call)] == []
