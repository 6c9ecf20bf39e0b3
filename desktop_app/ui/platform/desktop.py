"""Opens and reveals files through the desktop environment, and configures autostart."""

import os
import plistlib
import re
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message

# Extensions that a desktop displays instead of executing. Other files are only revealed.
_DOCUMENT_EXTENSION = re.compile(
    r"\.(pdf|ofd|epub|rtf|docx?|xlsx?|pptx?|wps|et|dps|od[tsp]|txt|md|markdown|rst|log|csv|tsv|json"
    r"|html?|mht|mhtml|eml|msg|mbox|zip|png|jpe?g|gif|bmp|tiff?|webp|heic|mp[34]|m4a|wav|mov)",
    re.IGNORECASE,
)


def is_document(path: str) -> bool:
    real_path = os.path.realpath(path)
    if not _DOCUMENT_EXTENSION.fullmatch(os.path.splitext(real_path)[1]) or not os.path.isfile(real_path):
        return False
    # Linux desktops also detect types by content, and some drives mark every file executable.
    with open(real_path, "rb") as file:
        return not file.read(64).lstrip().startswith((b"#!", b"\x7fELF", b"[Desktop Entry]"))


def open_file(path: str) -> bool:
    """Open `path` in its default program, or reveal it and return False if it is not a document."""
    if not is_document(path):
        reveal_file(path)
        return False
    if sys.platform == "win32":
        os.startfile(path)
    else:
        start_program(["open" if sys.platform == "darwin" else "xdg-open", path])
    return True


def reveal_file(path: str) -> None:
    if not os.path.exists(path):
        raise LeafmarkError(Message("ui.path_not_found", path=path))
    if sys.platform == "win32":
        start_program(["explorer", "/select,", path])
    elif sys.platform == "darwin":
        start_program(["open", "-R", path])
    else:
        start_program(["xdg-open", os.path.dirname(path)])


def start_program(command: list[str]) -> None:
    null_device = subprocess.DEVNULL
    subprocess.Popen(
        command,
        env=get_user_environment(),
        stdin=null_device,
        stdout=null_device,
        stderr=null_device,
        start_new_session=True,
    )


def get_user_environment() -> dict[str, str]:
    """Return the environment variables as they were before Leafmark or its bundle changed them."""
    env = dict(os.environ)
    if "LEAFMARK_QT_IM_MODULE" in env:
        env.update(QT_IM_MODULE=env.pop("LEAFMARK_QT_IM_MODULE"), IBUS_USE_PORTAL="")
    if getattr(sys, "frozen", False):
        env.update(
            LD_LIBRARY_PATH=env.pop("LD_LIBRARY_PATH_ORIG", ""), QT_PLUGIN_PATH="", QML2_IMPORT_PATH=""
        )
    return {name: value for name, value in env.items() if value and not name.startswith("_PYI_")}


def set_start_at_login(enabled: bool) -> None:
    module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "desktop_app"]
    command = [sys.executable, *module, "--hidden"]
    if sys.platform == "win32":
        key = r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run"
        run_key = QSettings(key, QSettings.Format.NativeFormat)
        command[0] = command[0].replace("python.exe", "pythonw.exe")
        if enabled:
            run_key.setValue("Leafmark", subprocess.list2cmdline(command))
        else:
            run_key.remove("Leafmark")
        return
    if sys.platform == "darwin":
        entry_path = Path.home() / "Library/LaunchAgents/app.leafmark.plist"
        content = plistlib.dumps({"Label": "app.leafmark", "ProgramArguments": command, "RunAtLoad": True})
    else:
        config = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation)
        entry_path = Path(config, "autostart/leafmark.desktop")
        arguments = (re.sub(r'(["`$])', r"\\\\\1", argument).replace("%", "%%") for argument in command)
        exec_line = " ".join(f'"{argument}"' for argument in arguments)
        content = os.fsencode(f"[Desktop Entry]\nType=Application\nName=Leafmark\nExec={exec_line}\n")
    if enabled:
        entry_path.parent.mkdir(parents=True, exist_ok=True)
        entry_path.write_bytes(content)
    else:
        entry_path.unlink(missing_ok=True)
