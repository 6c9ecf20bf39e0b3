"""One spelling for the number of a section."""

from itertools import pairwise

from desktop_app.text.numerals import parse_numeral

_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


def normalize_section_number(written: str) -> str:
    """Return `written` in Arabic digits without leading zeros: "10.7" for 10.07, "4" for IV or 四.

    Letters in parentheses, or that are not a Roman numeral, are returned in lower case: "a" for (a).
    """
    if written[0] in "(（":
        written = written.strip("(（)）")
        if written.isascii() and written.isalpha():
            return written.lower()
    if written[0].isdecimal():
        return ".".join(
            str(int(part)) if part.isdecimal() else part for part in written.rstrip(".").split(".")
        )
    if not written.isascii():
        return str(parse_numeral(written))
    if not _ROMAN_DIGITS.keys() >= set(written.lower()):
        return written.lower()
    values = [_ROMAN_DIGITS[digit] for digit in written.lower()]
    return str(sum(-value if value < following else value for value, following in pairwise([*values, 0])))
