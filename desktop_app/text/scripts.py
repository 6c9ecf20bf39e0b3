"""Script and language detection. This module does not import numpy."""

import re
from typing import Literal

# Scripts that are written without spaces, and so are indexed by character: kana, Han and Hangul.
HAN_RANGES = (
    (0x3007, 0x3007),
    (0x3041, 0x30FA),
    (0x30FC, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7A3),
    (0x20000, 0x3FFFF),
)
HAN = "".join(f"{chr(first)}-{chr(last)}" for first, last in HAN_RANGES)
_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[A-Za-z]{2,}")


def has_han(text: str) -> bool:
    return bool(_HAN.search(text))


def detect_language(text: str) -> Literal["zh", "en"]:
    """Return the language of `text`. Han characters count double: Chinese often borrows English words."""
    if not has_han(text):
        return "en"
    return "zh" if len(_HAN.findall(text)) * 2 >= len(_LATIN_WORD.findall(text)) else "en"
