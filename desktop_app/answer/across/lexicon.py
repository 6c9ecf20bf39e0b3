"""Access to `resources/lexicons/operations.toml`."""

import re
from functools import cache

from desktop_app.text.lexicon import load_lexicon


@cache
def get_words(key: str) -> frozenset[str]:
    return frozenset(load_lexicon("operations")["words"][key].split())


@cache
def get_pattern(key: str) -> re.Pattern[str]:
    regex = load_lexicon("operations")["patterns"][key]["regex"]
    return re.compile(re.sub(r"<<(\w+)>>", _expand_placeholder, regex), re.IGNORECASE)


def _expand_placeholder(match: re.Match[str]) -> str:
    if match[1] in load_lexicon("operations")["patterns"]:
        return f"(?:{get_pattern(match[1]).pattern})"
    return f"(?:{'|'.join(sorted(get_words(match[1]), key=lambda word: (-len(word), word)))})"
