"""Starts the single window of a library, or forwards the request to the running instance."""

import hashlib
import os
import signal
import sys
import time
from collections.abc import MutableMapping
from pathlib import Path

from PySide6.QtCore import QLockFile
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from desktop_app import paths
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.ui.rpc.client import RpcClient


def launch_window(show_popup: bool, hidden: bool) -> int:
    data_directory = paths.get_default_data_directory()
    request = "popup" if show_popup else "tray" if hidden else "window"
    data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = QLockFile(str(data_directory / "window.lock"))
    lock.setStaleLockTime(0)
    if not lock.tryLock(0):
        if lock.error() != QLockFile.LockError.LockFailedError:
            raise LeafmarkError(Message("ui.data_directory_not_writable", path=data_directory))
        forward_request(data_directory, request)
        return 0
    if sys.platform == "linux":
        prepare_linux_environment(os.environ)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would not run until the next Qt event
    client = RpcClient(data_directory)  # the server opens the library while the widgets are imported
    try:
        from desktop_app.ui.app import run_app

        return run_app(client, request, get_socket_name(data_directory))
    finally:
        client.stop_server()
        QLocalServer.removeServer(get_socket_name(data_directory))
        lock.unlock()


def get_socket_name(data_directory: Path) -> str:
    return "leafmark-" + hashlib.sha256(os.fsencode(data_directory)).hexdigest()[:16]


def forward_request(data_directory: Path, request: str) -> None:
    socket = QLocalSocket()
    for _ in range(50):  # the first launch may still be starting
        socket.connectToServer(get_socket_name(data_directory))
        if socket.waitForConnected(200):
            socket.write(request.encode() + b"\n")
            socket.waitForBytesWritten(1000)
            return
        time.sleep(0.1)
    raise LeafmarkError(Message("ui.instance_not_responding"))


def prepare_linux_environment(env: MutableMapping[str, str]) -> None:
    if not any(env.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")):
        raise LeafmarkError(Message("ui.no_display"))
    # PySide6 has no fcitx plugin, but fcitx speaks IBus, through the portal's name on the session bus.
    if "fcitx" in (env.get("QT_IM_MODULE") or env.get("XMODIFIERS", "")):
        env["LEAFMARK_QT_IM_MODULE"] = env.get("QT_IM_MODULE", "")
        env["QT_IM_MODULE"] = "ibus"
        env["IBUS_USE_PORTAL"] = "1"
