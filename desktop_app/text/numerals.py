"""Chinese numerals."""

_DIGITS = {
    character: value
    for value, characters in enumerate(
        ["零〇○", "一壹", "二两贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"]
    )
    for character in characters
}
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_GROUPS = {"亿": 10**8, "万": 10**4}
NUMERALS = "".join([*_DIGITS, *_UNITS, *_GROUPS])


def parse_numeral(text: str) -> int:
    """Return the value of a run of `NUMERALS`: 十二, 一千五百, 一千五 (1500), or digits as in 二〇二四."""
    if all(character in _DIGITS for character in text):
        return int("".join(str(_DIGITS[character]) for character in text) or 0)
    for unit, scale in (_GROUPS | dict(reversed(_UNITS.items()))).items():
        head, separator, tail = text.rpartition(unit)
        if separator:
            # A single digit after a unit is a multiple of the next smaller unit.
            remainder = _DIGITS[tail] * scale // 10 if tail in _DIGITS else parse_numeral(tail)
            return (parse_numeral(head) or 1) * scale + remainder
    raise ValueError(f"text is not a Chinese numeral: {text!r}")
