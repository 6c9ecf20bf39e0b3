"""Smoke test for a built app: `python -m tests.smoke_app ARCHIVE_OR_EXECUTABLE`.

Run as root on Linux, it starts the app as an unprivileged user in an empty network namespace.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from desktop_app.paths import get_default_model_directory
from tests import tiny_gguf

IS_ISOLATED = sys.platform == "linux" and os.geteuid() == 0
NOBODY_ID = 65534
STABILITY_SECONDS = 10
EXECUTABLE_PATH = {"win32": "leafmark.exe", "darwin": "Leafmark.app/Contents/MacOS/leafmark"}.get(
    sys.platform, "leafmark"
)


class AppRunner:
    def __init__(self, executable, home_directory):
        isolation_command = [
            "unshare",
            "--net",
            "setpriv",
            f"--reuid={NOBODY_ID}",
            f"--regid={NOBODY_ID}",
            "--clear-groups",
        ]
        self.command = [*isolation_command, executable] if IS_ISOLATED else [executable]
        self.home_directory = home_directory
        if sys.platform == "linux":
            self.env = {"HOME": str(home_directory), "PATH": "/usr/bin:/bin"}
        else:
            self.env = os.environ | {
                "LEAFMARK_HOME": f"{home_directory}/library",
                "LEAFMARK_MODELS": f"{home_directory}/models",
            }

    def run_command(self, *arguments, expected_status=0):
        result = subprocess.run(
            [*self.command, *arguments],
            env=self.env,
            cwd=self.home_directory,
            capture_output=True,
            timeout=300,
        )
        assert result.returncode == expected_status, (
            arguments,
            result.stdout.decode(),
            result.stderr.decode(),
        )
        return (result.stderr if expected_status else result.stdout).decode()

    def get_json(self, *arguments):
        return json.loads(self.run_command(*arguments, "--json"))


def write_documents(document_directory):
    from PIL import Image, ImageDraw

    document_directory.mkdir()
    (document_directory / "租约.txt").write_bytes(
        "租赁合同\n\n押金为三千元，退房后七天内退还给承租人。\n".encode("gbk")
    )
    (document_directory / "trip.md").write_text(
        "# Trip\n\nThe ferry to the island leaves at 9:40 from Pier 6.\n"
    )
    (document_directory / "menu.html").write_text(
        "<h1>Canteen</h1><p>Friday's lunch is mushroom risotto.</p>"
    )
    (document_directory / "memo.rtf").write_text(r"{\rtf1\ansi The auditor visits in November.}")
    (document_directory / "note.eml").write_text(
        "From: a@example.org\nSubject: Keys\n\nThe locksmith comes at noon.\n"
    )
    (document_directory / "costs.csv").write_text("Category,Amount\nFuel,40\nPaper,7\nFuel,25\n")
    image = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(image).text((40, 60), "Invoice for seven bicycles", fill="black", font_size=56)
    image.save(document_directory / "scan.pdf")


def check_command_line(app, document_directory, gguf_path):
    app.run_command("index", document_directory)
    files = app.get_json("status", "--files")["files"]
    assert [file["state"] for file in files] == ["indexed"] * 7, files
    for query, mode, expected_name in [
        ("押金", "keyword", "租约.txt"),
        ("zuyue", "keyword", "租约.txt"),
        ("bicycles", "keyword", "scan.pdf"),
        ("boat departure", "fast", "trip.md"),
        ("When is my deposit returned?", "best", "租约.txt"),
    ]:
        response = app.get_json("search", query, "--mode", mode)
        assert Path(response["hits"][0]["path"]).name == expected_name, response
    assert "三千元" in app.get_json("ask", "押金是多少？")["quote"]
    assert app.get_json("ask", "What is the total amount for fuel?")["values"] == ["65"]
    app.run_command("models", "use", "chat", gguf_path)
    answer = app.get_json("ask", "When does the ferry leave?")
    assert "9:40" in answer["quote"] and answer["timings_ms"]["first_token"] is not None, answer
    assert "pip" in app.run_command("models", "use", "embedder", "intfloat/e5-small-v2", expected_status=2)
    print(app.run_command("doctor"))


@contextlib.contextmanager
def start_process(command, **options):
    process = psutil.Popen(command, **options)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
        process.wait()


def check_window(app):
    """Check that the app keeps running and, on Linux, that it maps a window on a virtual X display."""
    with contextlib.ExitStack() as stack:
        env = dict(app.env)
        if sys.platform == "linux":
            assert shutil.which("Xvfb") and shutil.which("xdotool"), "Install xvfb and xdotool."
            x_server = stack.enter_context(start_process(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE))
            env["DISPLAY"] = ":" + x_server.stdout.readline().decode().strip()
        window = stack.enter_context(start_process(app.command, env=env, cwd=app.home_directory))
        if sys.platform == "linux":
            search_command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "Leafmark"]
            subprocess.run(search_command, env=env, check=True, timeout=60, stdout=subprocess.DEVNULL)
        time.sleep(STABILITY_SECONDS)
        assert window.poll() is None, "The window process exited."
        assert window.children(), "The window process has no RPC server child."


def main(artifact_path):
    gguf_path = tiny_gguf.build_test_model(get_default_model_directory() / "test")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        home_directory = Path(temporary_directory, "张伟 的家")
        home_directory.mkdir()
        write_documents(home_directory / "文档")
        shutil.copy(gguf_path, home_directory)
        if IS_ISOLATED:
            subprocess.run(["chown", "-R", f"{NOBODY_ID}:{NOBODY_ID}", temporary_directory], check=True)
        if artifact_path.suffix in (".gz", ".zip"):
            shutil.unpack_archive(artifact_path, home_directory)
            artifact_path = home_directory / "leafmark" / EXECUTABLE_PATH
        app = AppRunner(artifact_path, home_directory)
        check_command_line(app, home_directory / "文档", home_directory / gguf_path.name)
        check_window(app)
    print(
        "The smoke test passed" + (", as an unprivileged user and with no network." if IS_ISOLATED else ".")
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
