"""The patterns of `resources/lexicons/comparison.toml`."""

import re
from functools import cache

from desktop_app.text.lexicon import load_lexicon


@cache
def get_pattern(key: str) -> re.Pattern[str]:
    """Return the case-insensitive pattern `key`. Han characters count as word boundaries for `\\b`."""
    return re.compile(load_lexicon("comparison")[key]["regex"], re.VERBOSE | re.IGNORECASE | re.ASCII)
