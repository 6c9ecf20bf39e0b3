"""Splits text into tokens that do not depend on the file format's line wrapping or markup."""

import re
from functools import lru_cache
from typing import NamedTuple

from desktop_app.text.normalization import normalize_characters, normalize_keeping_case
from desktop_app.text.terms import LETTER

_WORD = f"[{LETTER.removeprefix('0-9')}\ufb00-\ufb06][{LETTER}\u00ad\ufb00-\ufb06]*+"
_HAN_NUMERAL = "[零〇一二两三四五六七八九十百千]"
_TOKEN = re.compile(
    rf"""{_WORD}(?:-(?:[ \t]*+\n\s*+)?{_WORD})*+
    | \d++(?:\.\d++|,\d{{3}}(?!\d))*+
    | \((?:[a-zA-Z]|[ivxIVX]{{2,5}}|\d\d?|{_HAN_NUMERAL}{{1,3}})\)
    | 第\s*+(?:(?:{_HAN_NUMERAL}|[\d.])\s*+){{1,9}}[条章节编款项]
    | (?<![^\s(:为是至])-(?=\d)
    | (?!\.\.|(?<=\.)\.)[^\s\#*_|`\\•◦▪●·\-–—\u00ad\u200b-\u200d\u2060\ufeff\ue000-\uf8ff]""",
    re.VERBOSE,
)
_IGNORED_IN_KEY = re.compile(r"(?<=.)[-\s]")


class Tokens(NamedTuple):
    """Parallel lists. A token is a word, a number, a clause label, a Han character or a punctuation mark."""

    keys: list[str]
    starts: list[int]
    ends: list[int]


def tokenize_text(text: str) -> Tokens:
    matches = list(_TOKEN.finditer(normalize_characters(text)))
    return Tokens(
        [_make_key(match[0]) for match in matches],
        [match.start() for match in matches],
        [match.end() for match in matches],
    )


@lru_cache(maxsize=50_000)
def _make_key(token: str) -> str:
    # A hyphen at a line end may or may not belong to the word, so no key has one.
    return normalize_keeping_case(_IGNORED_IN_KEY.sub("", token), numerals=True)
