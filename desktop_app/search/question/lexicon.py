"""Access to `resources/lexicons/questions.toml`."""

import re
from functools import cache

from desktop_app.text.lexicon import load_lexicon


@cache
def get_words(key: str) -> frozenset[str]:
    return frozenset(load_lexicon("questions")["words"][key].split())


@cache
def get_pattern(key: str) -> re.Pattern[str]:
    return re.compile(load_lexicon("questions")["patterns"][key]["regex"])
