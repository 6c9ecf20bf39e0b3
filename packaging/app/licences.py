"""Collects the licences of the models, packages and shared libraries that the app bundles."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from desktop_app.models import catalog

_NOTICE_PATTERN = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON_LICENCES_DIRECTORY = Path("/usr/share/common-licenses")
_HEADER = """Leafmark is under the MIT licence. It comes with the following software and models.

Qt and PySide6 are used, unchanged, under the GNU Lesser General Public License, version 3
(https://www.gnu.org/licenses/lgpl-3.0.html). Their source is at https://code.qt.io. They and the other
LGPL libraries are separate files in this app, which you may replace with your own builds.
llama.cpp is under the MIT licence, copyright the ggml authors.
"""


def write_licences(analysis, output_path: Path) -> None:
    bundled_paths = {Path(source) for _, source, _ in [*analysis.pure, *analysis.binaries] if source}
    sections = [
        *_list_model_licences(),
        *_list_python_licence(),
        *_list_package_licences(bundled_paths),
        *_list_system_library_licences(bundled_paths),
    ]
    text = "".join(f"\n{'=' * 100}\n{title}\n\n{body.strip()}\n" for title, body in sections)
    output_path.write_text(_HEADER + text, encoding="utf-8")


def _read_text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def _list_model_licences() -> Iterator[tuple[str, str]]:
    for role in ("embedder", "reranker"):
        entry = catalog.get_catalog_entry(role, catalog.resolve_model_name(role, None))
        yield (
            entry.name,
            f"{entry.licence}. From https://huggingface.co/{entry.name}, converted to 8-bit ONNX.",
        )


def _list_python_licence() -> Iterator[tuple[str, str]]:
    paths = [Path(directory, "LICENSE.txt") for directory in (sysconfig.get_path("stdlib"), sys.base_prefix)]
    yield f"Python {sys.version.split()[0]}", next(map(_read_text, filter(Path.exists, paths)), "PSF-2.0")


def _list_package_licences(bundled_paths: set[Path]) -> Iterator[tuple[str, str]]:
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        files = [Path(file.locate()) for file in package.files or []]
        # llama.cpp is bundled from the staged wheel, so its installed files are not in `bundled_paths`.
        if bundled_paths.isdisjoint(files) and package.name != "llama_cpp_python":
            continue
        package_metadata = package.metadata
        licence_names = (
            package_metadata.get_all("License-Expression") or package_metadata.get_all("License") or []
        )
        licence_names += [
            line for line in package_metadata.get_all("Classifier") or [] if line.startswith("License")
        ]
        notices = [file for file in files if _is_notice(file.relative_to(package.locate_file("")))]
        yield (
            f"{package.name} {package.version}",
            "\n\n".join(dict.fromkeys([*licence_names, *map(_read_text, notices)])),
        )


def _is_notice(file: Path) -> bool:
    return bool(_NOTICE_PATTERN.search(str(file))) and file.suffix not in (".py", ".pyc", ".pyi")


def _list_system_library_licences(bundled_paths: set[Path]) -> Iterator[tuple[str, str]]:
    if not shutil.which("dpkg-query"):
        return
    patterns = [f"*/{file.name}" for file in bundled_paths if file.parts[1:2] in (("lib",), ("usr",))]
    search_output = subprocess.run(
        ["dpkg-query", "--search", *patterns], capture_output=True, text=True
    ).stdout
    for package in sorted({line.split(":")[0] for line in search_output.splitlines()}):
        if (file := Path("/usr/share/doc", package, "copyright")).exists():
            yield package, _read_text(file)
    # LGPL-3 incorporates GPL-3 by reference.
    for name in ("Apache-2.0", "LGPL-2.1", "LGPL-3", "GPL-3"):
        yield f"The text of {name}", _read_text(_COMMON_LICENCES_DIRECTORY / name)
