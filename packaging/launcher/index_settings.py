"""Translates pip's index, certificate and proxy settings for uv, which does not read them."""

from __future__ import annotations

import ast
import functools
import os
import re
import sys
from pathlib import Path

from launcher.paths import PROJECT_ROOT
from launcher.processes import read_output

UV_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL")
UV_INDEX_SETTING = re.compile(r"^\s*(\[\[index\]\]|(index|index-url|extra-index-url)\s*=)", re.MULTILINE)
# In increasing order of precedence.
PIP_SECTIONS = ("global", "install", ":env:")


@functools.lru_cache(maxsize=None)
def read_pip_settings() -> dict[str, str]:
    output = read_output(sys.executable, "-m", "pip", "config", "list")
    entries = re.findall(r"^([\w:]+)\.([\w-]+)=(.*)$", output, re.MULTILINE)
    return {
        name: ast.literal_eval(value)
        for expected_section in PIP_SECTIONS
        for section, name, value in entries
        if section == expected_section
    }


def has_uv_index() -> bool:
    """Return whether the user configured an index for uv itself."""
    if os.name == "nt":
        directories = [os.environ.get("APPDATA", ""), os.environ.get("PROGRAMDATA", "")]
    else:
        directories = [os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "/etc/xdg", "/etc"]
    paths = [Path(directory, "uv", "uv.toml") for directory in directories]
    paths += [PROJECT_ROOT / "uv.toml", Path(os.environ.get("UV_CONFIG_FILE", ""))]
    return any(map(os.environ.get, UV_INDEX_VARIABLES)) or any(
        UV_INDEX_SETTING.search(path.read_text("utf-8")) for path in paths if path.is_file()
    )


def get_index_options() -> list[str]:
    """Return the uv options for pip settings that have no environment variable in uv."""
    is_disabled = read_pip_settings().get("no-index", "").lower() in ("1", "true", "yes", "on")
    return ["--no-index"] if is_disabled and not has_uv_index() else []


def get_uv_variables() -> dict[str, str]:
    """Return the environment variables to add for uv. The user's own uv settings take precedence."""
    pip_settings = read_pip_settings()
    variables = {
        "SSL_CERT_FILE": pip_settings.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE"),
        "SSL_CLIENT_CERT": pip_settings.get("client-cert"),
        "HTTP_PROXY": pip_settings.get("proxy"),
        "HTTPS_PROXY": pip_settings.get("proxy"),
        "UV_INSECURE_HOST": " ".join(pip_settings.get("trusted-host", "").split()),
        # pip ignores a missing directory, but uv fails on it.
        "UV_FIND_LINKS": ",".join(
            location
            for location in map(os.path.expanduser, pip_settings.get("find-links", "").split())
            if "://" in location or os.path.exists(location)
        ),
        # uv locks the environment while it compiles llama.cpp, for longer than the default timeout.
        "UV_LOCK_TIMEOUT": "3600",
    }
    if "UV_SYSTEM_CERTS" not in os.environ:
        variables["UV_TLS_CA_STORE"] = "system,bundled"  # The stores that pip trusts.
    if not has_uv_index():
        variables["UV_DEFAULT_INDEX"] = pip_settings.get("index-url")
        if extra_indexes := pip_settings.get("extra-index-url", "").split():
            # As in pip, every index is searched. The lock file fixes the versions.
            variables.update(UV_INDEX=" ".join(extra_indexes), UV_INDEX_STRATEGY="unsafe-best-match")
    return {name: value for name, value in variables.items() if value and not os.environ.get(name)}
