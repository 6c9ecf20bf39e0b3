"""Checks for the Linux packages that Qt, the tests and the app build require."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys

from launcher.processes import log_status, read_output, run_command

# The shared libraries that Qt's wheels load, with the Debian package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "fontconfig",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
# The executables that each launcher command runs, with the Debian package of each.
REQUIRED_EXECUTABLES = {
    "run": {},
    "test": {"c++": "g++", "strace": "strace"},
    "build": {"c++": "g++", "objdump": "binutils", "Xvfb": "xvfb", "xdotool": "xdotool"},
}
QT_INSTALL_COMMANDS = {
    "dnf": "dnf install qt6-qtbase-gui xcb-util-cursor google-noto-sans-cjk-fonts",
    "pacman": "pacman -S qt6-base xcb-util-cursor noto-fonts-cjk",
    "zypper": "zypper install libQt6Gui6 libxcb-cursor0 noto-sans-cjk-fonts",
}


def ensure_installed(launcher_command: str = "run") -> None:
    """Install the missing packages when running as root with apt, and otherwise print the command."""
    if sys.platform != "linux":
        return
    qt_packages = _find_missing_qt_packages()
    executables = REQUIRED_EXECUTABLES[launcher_command]
    tool_packages = [package for name, package in executables.items() if not shutil.which(name)]
    if not qt_packages and not tool_packages:
        return
    if shutil.which("apt-get"):
        command = ["apt-get", "install", "-y", "--no-install-recommends", *qt_packages, *tool_packages]
        if os.geteuid() == 0:
            run_command("apt-get", "update")
            if run_command(*command, DEBIAN_FRONTEND="noninteractive"):
                return
        log_status(f"system packages are missing. Install them: sudo {' '.join(command)}")
        return
    qt_command = next((command for tool, command in QT_INSTALL_COMMANDS.items() if shutil.which(tool)), None)
    if qt_packages and qt_command:
        log_status(f"Qt's libraries or a Chinese font are missing. Install them: sudo {qt_command}")
        qt_packages = []
    if missing_packages := qt_packages + tool_packages:
        log_status(f"install your system's equivalents of these packages: {', '.join(missing_packages)}")


def _find_missing_qt_packages() -> list[str]:
    missing_packages = set()
    for library, package in QT_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing_packages.add(package)
    if not read_output("fc-list", ":lang=zh"):
        missing_packages |= {"fontconfig", "fonts-noto-cjk"}
    return sorted(missing_packages)
