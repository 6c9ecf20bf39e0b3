"""Finds Chinese names by their pinyin, or by the initials of their pinyin."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from desktop_app.text.normalization import normalize_text
from desktop_app.text.scripts import has_han

_MAX_READINGS = 3  # per character; the later ones are archaic
_MAX_SEGMENTATIONS = 16
_MAX_LETTERS = 60
# These accept a superset of pinyin, and spare other words the loading of the dictionary.
_SYLLABLES = re.compile(
    r"(?:(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])?+[aeiouv]{1,3}+(?:ng?+(?![aeiouv])|n(?=g)|r\b)?+)++r?"
)
_ER_SYLLABLE = re.compile(r"er(?![aeiouv])")
_INITIALS = re.compile(r"[a-hj-tw-z]{2,12}")


def is_pinyin_spelling(letters: str) -> bool:
    """Return whether the lowercase `letters` may be a sequence of whole syllables."""
    return 3 < len(letters) <= _MAX_LETTERS and bool(_SYLLABLES.fullmatch(_ER_SYLLABLE.sub("e", letters)))


def is_pinyin_initials(letters: str) -> bool:
    return bool(_INITIALS.fullmatch(letters))


@cache
def _load_readings() -> dict[str, str]:
    """Return the comma-separated readings by code point. Importing pypinyin would also load its phrases."""
    spec = find_spec("pypinyin")
    assert spec and spec.submodule_search_locations
    path = Path(next(iter(spec.submodule_search_locations)), "pinyin_dict.json")
    readings: dict[str, str] = json.loads(path.read_bytes())
    return readings


@cache
def _get_syllables(character: str) -> tuple[str, ...]:
    """Return the toneless readings of `character`, with ü spelled both v and u."""
    readings = unicodedata.normalize("NFD", _load_readings().get(str(ord(character)), ""))
    spellings = (readings.replace("u\u0308", "v"), readings)
    toneless = (spelling.encode("ascii", "ignore").decode().split(",") for spelling in spellings)
    distinct = (list(dict.fromkeys(filter(None, syllables)))[:_MAX_READINGS] for syllables in toneless)
    return tuple(dict.fromkeys(syllable for syllables in distinct for syllable in syllables))


class PinyinIndex:
    def __init__(self, names: Sequence[tuple[int, str]]) -> None:
        """`names` are pairs of a key and a name. A key may have several names."""
        self._keys = [key for key, _ in names]
        self._text = normalize_text("\n".join(" ".join(name.split()) for _, name in names))
        self._starts = list(accumulate((len(line) + 1 for line in self._text.split("\n")), initial=0))

    @cached_property
    def _characters(self) -> tuple[dict[str, str], dict[str, str]]:
        """The characters of the names by syllable, and by initial."""
        by_syllable: dict[str, str] = defaultdict(str)
        by_initial: dict[str, str] = defaultdict(str)
        for character in filter(has_han, set(self._text)):
            for syllable in _get_syllables(character):
                by_syllable[syllable] += character
                by_initial[syllable[0]] += character
        return dict(by_syllable), dict(by_initial)

    def find_names(self, letters: str, *, allow_initials: bool) -> list[tuple[int, str]]:
        """Return the key and the matched characters of each name that has `letters`, shortest name first.

        A match has at least two characters. Initials are tried only if no name has the whole syllables.
        """
        by_syllable, by_initial = self._characters
        segmentations = self._segment_syllables(letters) if is_pinyin_spelling(letters) else []
        matches = self._find_sequences(
            [[by_syllable[syllable] for syllable in syllables] for syllables in segmentations]
        )
        if not matches and allow_initials and is_pinyin_initials(letters) and set(letters) <= set(by_initial):
            return self._find_sequences([[by_initial[letter] for letter in letters]])
        return matches

    def _segment_syllables(self, letters: str) -> list[list[str]]:
        by_end: list[list[list[str]]] = [[[]]]
        for end in range(1, len(letters) + 1):
            segmentations = [
                [*syllables, letters[start:end]]
                for start in range(end)
                if letters[start:end] in self._characters[0]
                for syllables in by_end[start]
            ]
            by_end.append(sorted(segmentations, key=len)[:_MAX_SEGMENTATIONS])
        return [syllables for syllables in by_end[-1] if len(syllables) > 1]

    def _find_sequences(self, sequences: list[list[str]]) -> list[tuple[int, str]]:
        """Return the matches of `sequences`, each of which lists the possible characters by position."""
        matches = []
        for sequence in sequences:
            for match in re.finditer("".join(f"[{characters}]" for characters in sequence), self._text):
                line = bisect_right(self._starts, match.start()) - 1
                matches.append((self._starts[line + 1] - self._starts[line], self._keys[line], match[0]))
        return [(key, characters) for _, key, characters in sorted(matches)]
