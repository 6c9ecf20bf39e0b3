"""The patterns of `resources/lexicons/verification.toml`."""

import re
from functools import cache

from desktop_app.text.lexicon import load_lexicon

QUANTITY_MASK = "\0"
_FLAGS = re.IGNORECASE | re.VERBOSE


@cache
def get_pattern(name: str) -> re.Pattern[str]:
    return re.compile(load_lexicon("verification")["patterns"][name], _FLAGS)


@cache
def get_qualifier_patterns() -> list[tuple[str, str, re.Pattern[str]]]:
    """Return the kind, value and pattern of each qualifier, in order of precedence."""
    return [
        (kind, value, re.compile(pattern.replace("{n}", QUANTITY_MASK), _FLAGS))
        for kind, patterns in load_lexicon("verification")["qualifiers"].items()
        for value, pattern in patterns.items()
    ]
