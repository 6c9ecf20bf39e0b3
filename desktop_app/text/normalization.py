"""Unicode and script normalization, applied identically to documents and queries."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from desktop_app.text.numerals import parse_numeral
from desktop_app.text.scripts import has_han

_HOMOGLYPHS = dict(zip("‐‑‒−‘’“”øØłŁđĐı○〔〕【】", "----''\"\"oOlLdDi〇()()", strict=True))
# PDF fonts map these characters to the CJK Radicals Supplement, which NFKC leaves alone.
_RADICALS = dict(
    zip(
        "⺁⺄⺊⺎⺐⺒⺓⺜⺝⺞⺠⺧⺩⺫⺬⺮⺶⺻⺼⺽⻁⻃⻄⻅⻆⻉⻊⻋⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⾭",
        "厂乙卜兀尢巳幺日月歹民牛王目示竹羊聿肉臼虎西西见角贝足车长长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龟亀青",
        strict=True,
    )
)
_SUPERSCRIPT_DIGITS, _SUBSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_SCRIPT_DIGITS = _SUPERSCRIPT_DIGITS + _SUBSCRIPT_DIGITS
_SHORT_SYMBOL = re.compile(r"(?<![A-Za-z])[A-Za-z]{1,2}$")
_EXPANSIONS = {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"} | {
    ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"
}
# Characters whose replacement changes the length: expansions, accents, zero-width marks and scripts.
_LENGTH_CHANGING = f"[{''.join(_EXPANSIONS)}\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff{_SCRIPT_DIGITS}]"
_NUMERAL = "[零〇一二两三四五六七八九十百千]"
_REPLACEABLE = re.compile(_LENGTH_CHANGING)
_REPLACEABLE_WITH_NUMERALS = re.compile(
    f"{_LENGTH_CHANGING}|(?<=第){_NUMERAL}{{1,12}}|{_NUMERAL}{{1,4}}(?=[年月日号])"
)


def encode_code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class _CharacterMap:
    """A vectorized `str.translate` that calls `convert` once per distinct character."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert
        self._table = np.zeros(0x110000, np.uint32)

    def __call__(self, text: str) -> str:
        if text.isascii():
            return text
        codes = encode_code_points(text)
        mapped = self._table.take(codes)
        if not mapped.all():
            for code in set(codes[mapped == 0].tolist()):
                is_valid = code and not 0xD800 <= code <= 0xDFFF
                self._table[code] = ord(self._convert(chr(code)) if is_valid else " ")
            mapped = self._table.take(codes)
        return mapped.tobytes().decode("utf-32-le")


@cache
def _load_simplifier() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def _simplify_character(character: str) -> str:
    if "\u2e80" <= character <= "\u2fd5":
        character = _RADICALS.get(character) or unicodedata.normalize("NFKC", character)
    if not has_han(character):
        return character
    # A few characters need two conversions, and normalization must be idempotent.
    return _load_simplifier()(_load_simplifier()(character))[0]


def _normalize_character(character: str) -> str:
    normalized = _RADICALS.get(character) or unicodedata.normalize("NFKC", character)
    if len(normalized) != 1 or character in _SCRIPT_DIGITS:
        return character
    if normalized < "\u2000":
        normalized = unicodedata.normalize("NFD", normalized)[0]
    return _simplify_character(_HOMOGLYPHS.get(normalized, normalized))


simplify_chinese = _CharacterMap(_simplify_character)
"""Convert Traditional Chinese characters to Simplified. Offsets are preserved."""

normalize_characters = _CharacterMap(_normalize_character)
"""Convert to Simplified, and normalize width, accents and punctuation. Offsets and case are preserved."""


def _convert_script_digit(digit: str, prefix: str) -> str:
    """Return `digit` in ASCII: "m²" and "CO₂" become "m2" and "CO2", but "$50¹" becomes "$50^1"."""
    previous = prefix[-1:]
    if digit in _SUBSCRIPT_DIGITS:
        is_separate = previous.isdecimal()
    elif previous and previous in _SUPERSCRIPT_DIGITS:
        is_separate = False
    else:  # a note reference after "50." must not form a decimal either
        is_separate = previous not in ("", " ", "\n", "-") and not _SHORT_SYMBOL.search(prefix)
    return "^" * is_separate + unicodedata.normalize("NFKC", digit)


def _get_replacement(match: re.Match[str]) -> str:
    matched = match[0]
    if matched in _SCRIPT_DIGITS:
        return _convert_script_digit(matched, match.string[max(0, match.start() - 3) : match.start()])
    return str(parse_numeral(matched)) if has_han(matched) else _EXPANSIONS.get(matched, "")


def normalize_keeping_case(text: str, *, numerals: bool = False) -> str:
    """Return `text` after `normalize_characters`, with ligatures expanded and zero-width marks removed.

    Case is preserved. With `numerals`, 第十二条 becomes 第12条 and 三月 becomes 3月.
    """
    if text.isascii():
        return text
    return (_REPLACEABLE_WITH_NUMERALS if numerals else _REPLACEABLE).sub(
        _get_replacement, normalize_characters(text)
    )


def normalize_text(text: str, *, numerals: bool = False) -> str:
    """Return `normalize_keeping_case(text)` in lowercase."""
    return normalize_keeping_case(text, numerals=numerals).lower()


class NormalizedText:
    """The result of `normalize_keeping_case(text)`, with a map from its offsets to those of `text`."""

    def __init__(self, text: str, *, numerals: bool = False) -> None:
        self._starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []  # normalized end, original start, original end

        def record_replacement(match: re.Match[str]) -> str:
            replacement = _get_replacement(match)
            shift = self._changes[-1][0] - self._changes[-1][2] if self._changes else 0
            self._starts.append(match.start() + shift)
            self._changes.append((match.start() + shift + len(replacement), *match.span()))
            return replacement

        self.text = (_REPLACEABLE_WITH_NUMERALS if numerals else _REPLACEABLE).sub(
            record_replacement, normalize_characters(text)
        )

    def get_original_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the span of the original text that corresponds to `self.text[start:end]`."""
        return self._map_offset(start, False), self._map_offset(end, True)

    def _map_offset(self, offset: int, is_end: bool) -> int:
        index = bisect_right(self._starts, offset) - 1
        if index < 0:
            return offset
        end, original_start, original_end = self._changes[index]
        if offset >= end:
            return original_end + offset - end
        return original_end if is_end and offset > self._starts[index] else original_start
