import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from desktop_app import __version__

PROJECT_ROOT = Path(__file__).parents[2]
APP_DIRECTORY = PROJECT_ROOT / "packaging" / "app"
LOCK_TEXT = (PROJECT_ROOT / "requirements.lock").read_text("utf-8")


def test_lock_file_satisfies_every_requirement():
    pins = [Requirement(line) for line in LOCK_TEXT.splitlines() if not line.lstrip().startswith("#")]
    locked_versions = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            version = locked_versions.get(canonicalize_name(requirement.name))
            assert version and version in requirement.specifier, f"run packaging/lock for {requirement}"


def test_lock_file_has_no_url_or_local_version():
    assert [line for line in LOCK_TEXT.splitlines() if "://" in line or "+" in line] == []


def test_app_entry_point_runs_the_command_line():
    output = subprocess.check_output([sys.executable, APP_DIRECTORY / "launch.py", "--version"], text=True)
    assert __version__ in output


def test_build_scripts_import_and_list_model_licences():
    assert __version__ in runpy.run_path(APP_DIRECTORY / "build.py")["ARCHIVE_NAME"]
    licences = dict(runpy.run_path(APP_DIRECTORY / "licences.py")["_list_model_licences"]())
    assert len(licences) == 2 and all(name in text for name, text in licences.items())
