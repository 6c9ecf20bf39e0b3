"""Loads the word lists and patterns in `resources/lexicons/`."""

import tomllib
from functools import cache
from typing import Any

from desktop_app.paths import get_resource_path

LANGUAGES = ("en", "zh")


@cache
def load_lexicon(name: str) -> dict[str, Any]:
    """Return the parsed `resources/lexicons/{name}.toml`. The result is shared: do not modify it."""
    return tomllib.loads(get_resource_path(f"lexicons/{name}.toml").read_text("utf-8"))


@cache
def load_word_set(key: str) -> frozenset[str]:
    """Return the words of `words.{key}` in all `LANGUAGES`."""
    return frozenset(word for name in LANGUAGES for word in load_lexicon(name)["words"][key].split())


def load_pattern(key: str) -> str:
    """Return a non-capturing group that matches `patterns.{key}` of any of the `LANGUAGES`."""
    return "(?:" + "|".join(load_lexicon(name)["patterns"][key]["regex"] for name in LANGUAGES) + ")"
