"""Every setting of a library, with its type and default."""

import os
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Settings:
    # Models are catalogue or hub names, or absolute paths. None is the catalogue's default.
    embedder: str | None = None
    pending_embedder: str | None = None  # replaces `embedder` once every passage is embedded
    previous_embedder: str | None = None  # its vectors are kept, so that a switch can be undone
    reranker: str | None = None
    chat: str | None = None  # None: answers are quotes
    mirror: str = ""  # a Hugging Face mirror's address

    quotes_only: bool = False
    feedback: bool = True  # learn from opened results, and record statistics for Insights

    ocr: bool = True
    paused: bool = False  # background indexing only; `leafmark index` always runs
    # low: one core. normal: all cores, or one on battery. full: all cores.
    cpu: Literal["low", "normal", "full"] = "normal"
    exclusions: tuple[str, ...] = ()  # absolute paths, or patterns such as "clients/acme" for any depth
    included_files: tuple[str, ...] = ()  # indexed whole, although they hold passwords or keys
    removed_folders: tuple[str, ...] = ()  # inside a watched folder, but taken out of the library

    words: tuple[str, ...] = ()  # the user's dictionary
    synonyms: tuple[str, ...] = ()  # one group each, as "苹果手机 = iPhone"
    sensitive_terms: tuple[str, ...] = ()  # a file that contains one is never shown, quoted or served

    language: Literal["system", "en", "zh"] = "system"
    theme: Literal["system", "light", "dark"] = "system"
    shortcut: str = "Ctrl+Alt+Space"
    start_at_login: bool = False


PATH_SETTINGS = ("exclusions", "included_files", "removed_folders")


def normalize_list_entry(name: str, entry: str) -> str:
    """Return `entry` as the list setting `name` stores it.

    An exclusion is a path if it is absolute or starts with `~/`, `./` or `../`, and otherwise a pattern.
    """
    entry = entry.strip()
    if name not in PATH_SETTINGS or not entry:
        return entry
    path = os.path.expanduser(entry)
    is_path = os.path.isabs(path) or path.replace(os.sep, "/").partition("/")[0] in (".", "..")
    return os.path.realpath(path) if is_path or name != "exclusions" else entry.rstrip("\\/")
