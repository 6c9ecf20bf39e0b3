"""Default data directories, resource files and path containment."""

import os
import unicodedata
from pathlib import Path

import platformdirs


def _resolve_directory(environment_variable: str, name: str) -> Path:
    directory = (
        os.environ.get(environment_variable)
        or platformdirs.user_data_path("leafmark", appauthor=False) / name
    )
    return Path(directory).expanduser().resolve()


def get_default_data_directory() -> Path:
    return _resolve_directory("LEAFMARK_HOME", "library")


def get_default_model_directory() -> Path:
    return _resolve_directory("LEAFMARK_MODELS", "models")


def get_resource_path(name: str) -> Path:
    """Return the path of `resources/name`: inside the package if installed, beside it in a checkout."""
    package_directory = Path(__file__).parent
    installed_directory = package_directory / "resources"
    return (
        installed_directory if installed_directory.is_dir() else package_directory.parent / "resources"
    ) / name


def is_within_directory(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory.rstrip(os.sep) + os.sep)


def normalize_path(path: str) -> str:
    """Return the form in which paths and names are compared: composed, case-folded, with `/` separators."""
    return unicodedata.normalize("NFC", path.replace(os.sep, "/").casefold())


def translate_path(path: str, old_directory: str, new_directory: str) -> str:
    """Return where `path` is after `old_directory` has moved to `new_directory`."""
    if not is_within_directory(path, old_directory):
        return path
    return os.path.normpath(os.path.join(new_directory, os.path.relpath(path, old_directory)))
