"""Builds the self-contained app into dist/ and runs its smoke test.

packaging/build runs this script with one argument, the path of a portable llama-cpp-python wheel.
"""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from desktop_app import __version__
from desktop_app.models import catalog
from desktop_app.models.store import ModelStore
from desktop_app.paths import get_default_model_directory, get_resource_path

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
PROJECT_ROOT = SCRIPT_DIRECTORY.parent.parent
STAGING_DIRECTORY = PROJECT_ROOT / "build" / "app"
OUTPUT_DIRECTORY = PROJECT_ROOT / "dist"
PLATFORM_NAME = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
ARCHIVE_NAME = f"leafmark-{__version__}-{PLATFORM_NAME}-{platform.machine().lower()}"
MAX_ARTIFACT_BYTES = 700_000_000
ICON_PATH = get_resource_path("icons/leafmark.svg")

DEB_CONTROL_TEMPLATE = """Package: leafmark
Version: {version}
Architecture: {architecture}
Maintainer: Leafmark
Installed-Size: {installed_kilobytes}
Depends: libc6 (>= {glibc}), libegl1, libgl1, libxcb1, fontconfig
Recommends: fonts-noto-cjk
Section: text
Priority: optional
Description: search your folders and get answers with checked citations
 Leafmark finds passages by keyword and by meaning, in Chinese and English,
 without a network.
"""


def run_command(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, cwd=PROJECT_ROOT)


def stage_models() -> None:
    store = ModelStore(get_default_model_directory())
    for role in ("embedder", "reranker"):
        name = catalog.resolve_model_name(role, None)
        store.fetch_model(role, name)
        model_directory, _ = store.require_model(role, name)
        shutil.copytree(model_directory, STAGING_DIRECTORY / "models" / model_directory.name)


def stage_llama(wheel_path: Path) -> None:
    with zipfile.ZipFile(wheel_path) as wheel:
        wheel.extractall(STAGING_DIRECTORY / "llama")


def stage_icon() -> None:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ICON_PATH))
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(STAGING_DIRECTORY / "leafmark.png")):
        sys.exit(f"Could not render the icon {ICON_PATH}: {reader.errorString()}")


def freeze_app() -> Path:
    path_options = ["--distpath", STAGING_DIRECTORY / "frozen", "--workpath", STAGING_DIRECTORY / "work"]
    run_command(
        sys.executable,
        "-m",
        "PyInstaller",
        "--log-level",
        "WARN",
        *path_options,
        SCRIPT_DIRECTORY / "leafmark.spec",
    )
    app_directory = STAGING_DIRECTORY / "frozen" / "leafmark"
    if sys.platform == "darwin":  # Extra files go next to the bundle, whose signature covers its contents.
        shutil.rmtree(app_directory)
        app_directory.mkdir()
        (STAGING_DIRECTORY / "frozen" / "Leafmark.app").rename(app_directory / "Leafmark.app")
    extra_files = (
        [SCRIPT_DIRECTORY / "leafmark.desktop", SCRIPT_DIRECTORY / "add-to-menu", ICON_PATH]
        if sys.platform == "linux"
        else []
    )
    for file in (PROJECT_ROOT / "LICENSE", STAGING_DIRECTORY / "THIRD-PARTY-LICENCES.txt", *extra_files):
        shutil.copy(file, app_directory)
    return app_directory


def create_archive(app_directory: Path) -> Path:
    if sys.platform == "win32":
        return Path(
            shutil.make_archive(
                str(OUTPUT_DIRECTORY / ARCHIVE_NAME), "zip", app_directory.parent, app_directory.name
            )
        )
    with tarfile.open(OUTPUT_DIRECTORY / f"{ARCHIVE_NAME}.tar.gz", "w:gz", compresslevel=4) as archive:
        archive.add(app_directory, app_directory.name)
    return OUTPUT_DIRECTORY / f"{ARCHIVE_NAME}.tar.gz"


def create_deb_package(app_directory: Path) -> Path:
    package_root = STAGING_DIRECTORY / "deb"
    shutil.copytree(app_directory, package_root / "opt/leafmark", symlinks=True, copy_function=os.link)
    (package_root / "opt/leafmark/add-to-menu").unlink()
    for directory in ("DEBIAN", "usr/bin", "usr/share/applications", "usr/share/icons/hicolor/scalable/apps"):
        (package_root / directory).mkdir(parents=True)
    (package_root / "usr/bin/leafmark").symlink_to("/opt/leafmark/leafmark")
    (package_root / "opt/leafmark/leafmark.desktop").rename(
        package_root / "usr/share/applications/leafmark.desktop"
    )
    (package_root / "opt/leafmark/leafmark.svg").rename(
        package_root / "usr/share/icons/hicolor/scalable/apps/leafmark.svg"
    )
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    installed_kilobytes = sum(file.lstat().st_size for file in package_root.rglob("*")) // 1024
    control_fields = {
        "architecture": architecture,
        "installed_kilobytes": installed_kilobytes,
        "glibc": platform.libc_ver()[1],
    }
    (package_root / "DEBIAN/control").write_text(
        DEB_CONTROL_TEMPLATE.format(version=__version__, **control_fields)
    )
    package = OUTPUT_DIRECTORY / f"leafmark_{__version__}_{architecture}.deb"
    run_command("dpkg-deb", "--root-owner-group", "-Zzstd", "--build", package_root, package)
    return package


def main(llama_wheel_path: Path) -> None:
    os.umask(0o022)  # The installed files must be readable by every user.
    shutil.rmtree(STAGING_DIRECTORY, ignore_errors=True)
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    stage_models()
    stage_llama(llama_wheel_path)
    stage_icon()
    app_directory = freeze_app()
    artifacts = [
        create_archive(app_directory),
        *(
            [create_deb_package(app_directory)]
            if sys.platform == "linux" and shutil.which("dpkg-deb")
            else []
        ),
    ]
    for file in artifacts:
        print(f"{file}: {file.stat().st_size / 1e6:.0f} MB", flush=True)
        if file.stat().st_size > MAX_ARTIFACT_BYTES:
            sys.exit(f"{file.name} exceeds the size limit of {MAX_ARTIFACT_BYTES / 1e6:.0f} MB.")
    run_command(sys.executable, "-m", "tests.smoke_app", artifacts[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
