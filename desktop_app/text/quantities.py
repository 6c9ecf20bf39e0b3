"""Extracts numbers, amounts, times and dates from English and Chinese text."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from desktop_app.text.normalization import normalize_characters
from desktop_app.text.numerals import NUMERALS, parse_numeral

PartialDate = tuple[int | None, int | None, int | None]  # year, month, day


class Quantity(NamedTuple):
    start: int
    end: int
    value: Fraction | None = None  # of a number; of a time of day, its minutes
    unit: str = ""  # a key of `_UNITS`, "time" or "ordinal"
    days: tuple[PartialDate, ...] = ()  # of a date; two interpretations if it is ambiguous, as 05/03/2024 is
    certain: bool = True  # False if it may be non-numeric, as in "one of them" and 十分

    def is_entailed_by(self, source: Quantity) -> bool:
        """Return whether `source` entails this quantity.

        A date entails its year, and 12 months entail 1 year.
        """
        if self.days:
            return any(
                all(own_part in (None, source_part) for own_part, source_part in zip(day, other, strict=True))
                for day in self.days
                for other in source.days
            )
        if source.days:
            as_day = self.unit in ("day", "ordinal")
            return any(self.value == year or (as_day and self.value == day) for year, _, day in source.days)
        assert self.value is not None and source.value is not None
        if self.unit in _UNITS and source.unit in _UNITS:
            (dimension, size, _), (source_dimension, source_size, _) = _UNITS[self.unit], _UNITS[source.unit]
            return dimension == source_dimension and self.value * size == source.value * source_size
        if (self.unit == "time") != (source.unit == "time"):
            clock, hour = (self.value, source.value) if self.unit == "time" else (source.value, self.value)
            return clock % 720 == hour * 60 % 720 and hour <= 24
        return self.value == source.value


# The dimension of each unit, its size in that dimension's base unit, and its pattern.
_UNITS = {
    "percent": ("share", 1, "%|per ?cent|个百分点"),
    "dollar": ("dollar", 1, r"(?:us|hk)?\$|usd|hkd|(?:us )?dollars?|美元|美金|港元|港币"),
    "yuan": ("yuan", 1, "[¥￥]|rmb|cny|yuan|yen|日元|人民币|元|圆|块"),
    "euro": ("euro", 1, "€|eur|euros?|欧元"),
    "pound": ("pound", 1, "£|gbp|pounds?|英镑"),
    "year": ("months", 12, "years?|周年|年|岁"),
    "month": ("months", 1, "months?|个月"),
    "week": ("minutes", 10080, "weeks?|个?星期|周"),
    "day": ("minutes", 1440, "(?:working |business |calendar )?days?|个?(?:工作|自然)日|天|日"),
    "hour": ("minutes", 60, "hours?|个?小时"),
    "minute": ("minutes", 1, "minutes?|分钟"),
    "kilometre": ("length", 1000, "km|kilomet(?:re|er)s?|公里|千米"),
    "metre": ("length", 1, "met(?:re|er)s?|米"),
    "mile": ("mile", 1, "miles?|英里"),
    "kilogram": ("mass", 1000, "kg|kilograms?|公斤|千克"),
    "gram": ("mass", 1, "grams?|克"),
}
_UNIT_AFTER = re.compile(
    "[ -]?(?:"
    + "|".join(f"(?P<{name}>{unit[2]})" for name, unit in _UNITS.items())
    + ")(?:(?<![a-z])|(?![a-z]))"
)
_SIGNS = {
    "$": "dollar",
    "usd": "dollar",
    "¥": "yuan",
    "rmb": "yuan",
    "cny": "yuan",
    "€": "euro",
    "£": "pound",
}
_SIGNS |= {"eur": "euro", "gbp": "pound", "百分之": "percent", "第": "ordinal"}
_SIGN_BEFORE = re.compile(f"({'|'.join(map(re.escape, _SIGNS))}) ?$")
_CLASSIFIER = re.compile("[个位名次条件种类份张本家所座项层级届章节款套间台辆人倍号期部首场支只]")


def _enumerate_words(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * index for index, word in enumerate(words.split())}


_CARDINALS = _enumerate_words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    0,
) | _enumerate_words("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_ORDINALS = _enumerate_words(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth",
    1,
) | _enumerate_words("twentieth thirtieth fortieth fiftieth", 20, 10)
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "bn": 10**9}
MONTH_NAMES = _enumerate_words(
    "january february march april may june july august september october november december", 1
)
_MONTHS = {name[:3]: number for name, number in MONTH_NAMES.items()}

_MONTH = rf"(?<![a-z])(?P<name>{'|'.join([*MONTH_NAMES, 'sept', *_MONTHS])})(?![a-z])"
_SHORT_NUMBER = "(?:[0-9]{1,2}|[一二两三四五六七八九十]{1,3})"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?(?![0-9]|[,.][0-9]{3}(?![0-9]))"
_YEAR = "(?P<year>[12][0-9]{3})(?![0-9])"
_DATES = [
    re.compile(f"(?<![0-9])(?:{pattern})")
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>[01]?[0-9])(?P=mark)(?P<day>[0-3]?[0-9])(?![0-9])",
        rf"(?P<day>[0-3]?[0-9])(?P<mark>[-/.])(?P<either>[0-3]?[0-9])(?P=mark){_YEAR}",
        rf"(?:(?P<year>[0-9]{{3,4}}|[〇零一二三四五六七八九]{{4}}) ?年 ?)?"
        rf"(?P<month>{_SHORT_NUMBER}) ?月份?(?: ?(?P<day>{_SHORT_NUMBER}) ?[日号])?",
        rf"{_DAY}(?: of |[ -]){_MONTH}(?:\.?,?[ -]{_YEAR})?",
        rf"{_MONTH}\.? (?:the )?{_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH}\.?,? (?:of )?{_YEAR}",
        rf"{_YEAR}[-/](?P<month>0[1-9]|1[0-2])(?![-/0-9])",
        rf"(?:(?<=\bin )|(?<=\bof )|(?<=\bby )|(?<=\bto )|(?<=from )|(?<=until )|(?<=since )){_MONTH}",
    )
]
_TIME = re.compile(
    r"(?<![0-9:.,])(?P<hour>[012]?[0-9])(?::(?P<minute>[0-5][0-9])(?::[0-5][0-9])?(?![0-9])|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b)?"
)
_CHINESE_TIME = re.compile(
    rf"(?P<half>凌晨|早上|上午|中午|下午|晚上) ?(?P<hour>{_SHORT_NUMBER}) ?[点时:]"
    rf"(?:(?P<minute>半|{_SHORT_NUMBER})分?)?"
)
_FIGURE = (
    r"[0-9]{1,3}(?:\.[0-9]{3}){1,9},[0-9]{1,2}(?![0-9])"
    r"|(?:[0-9]{1,3}(?:[, ][0-9]{3}){1,9}(?![0-9])|[0-9]{1,40})(?:\.[0-9]{1,40})?"
)
_WORD = "|".join(sorted([*_CARDINALS, *_ORDINALS, *_SCALES], key=len, reverse=True))
_SCALE = "|".join(_SCALES)
_NUMBER = re.compile(
    rf"(?P<minus>(?<![^\s(:为是至])-(?=[0-9]))?(?P<figure>{_FIGURE})"
    rf"(?:(?P<ordinal>st|nd|rd|th)\b|[ -]?(?P<scale>{_SCALE})\b|(?P<short>k|mn?|bn)(?![a-z])"
    r"| ?多?(?P<groups>(?:[十百千]?[万亿]{1,2}|[百千](?![米克瓦分]))"
    r"(?:[0-9]{1,4}(?:[十百千]?万|[十百千]|(?![0-9年月.,]))){0,3}))?"
    rf"|(?P<han>(?!百分)[{NUMERALS}](?:(?!千[米克])[{NUMERALS}]){{0,24}})"
    r"(?:点(?P<decimals>[零一二三四五六七八九]{1,12})(?P<group>[万亿])?)?"
    rf"|(?<![a-z])(?P<words>(?:{_WORD})"
    rf"(?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)),? and )(?:{_WORD})){{0,14}})(?![a-z])"
    r"|(?P<half>半(?=年|个月|小时|天)|\bhalf an?(?= (?:year|month|hour|day)))"
)
_IDIOMS = frozenset(["万一", "千万", "一一", "万万", "三三两两", "两两", "零零"])


def extract_quantities(text: str) -> list[Quantity]:
    """Return the non-overlapping quantities of `text`, in order."""
    text = "".join(
        " " if character.isspace() else character.lower()[0] for character in normalize_characters(text)
    )
    extracted: list[Quantity] = []
    for extract in (_extract_dates, _extract_times, _extract_numbers):
        for quantity in list(extract(text)):
            if "\0" not in text[quantity.start : quantity.end]:
                extracted.append(quantity)
                text = text[: quantity.start] + "\0" * (quantity.end - quantity.start) + text[quantity.end :]
    return sorted(extracted, key=lambda quantity: quantity.start)


def _parse_integer(numeral: str | None) -> int | None:
    return None if not numeral else int(numeral) if numeral.isascii() else parse_numeral(numeral)


def _extract_dates(text: str) -> Iterator[Quantity]:
    for pattern in _DATES:
        for match in pattern.finditer(text):
            parts = match.groupdict()
            year, day = _parse_integer(parts.get("year")), _parse_integer(parts.get("day"))
            if either := _parse_integer(parts.get("either")):
                interpretations = [(either, day), (day, either)]
            else:
                interpretations = [
                    (_MONTHS.get(parts.get("name", "")[:3]) or _parse_integer(parts.get("month")), day)
                ]
            if days := tuple(
                (year, m, d) for m, d in interpretations if m and m <= 12 and (d is None or 1 <= d <= 31)
            ):
                yield Quantity(*match.span(), days=days)


def _extract_times(text: str) -> Iterator[Quantity]:
    for match in (*_CHINESE_TIME.finditer(text), *_TIME.finditer(text)):
        hour = _parse_integer(match["hour"]) or 0
        minute = 30 if match["minute"] == "半" else _parse_integer(match["minute"]) or 0
        if match["half"] in ("p", "下午", "晚上") or (match["half"] == "中午" and hour < 3):
            hour = hour % 12 + 12
        elif match["half"] in ("a", "凌晨"):
            hour %= 12
        yield Quantity(*match.span(), Fraction(hour * 60 + minute), "time")


def _extract_numbers(text: str) -> Iterator[Quantity]:
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        sign = _SIGN_BEFORE.search(text, max(0, start - 4), start)
        unit_match = _UNIT_AFTER.match(text, end)
        unit = _SIGNS[sign[1]] if sign else unit_match.lastgroup or "" if unit_match else ""
        if unit_match and unit_match.lastgroup == unit:
            end = unit_match.end()
        certain = True
        if match["figure"]:
            value = _parse_figure(match, is_money=bool(sign))
            if match["ordinal"]:
                unit = "ordinal"
            elif match["short"] == "m" and not sign:
                unit = "metre"
        elif han := match["han"]:
            value = parse_numeral(han) + Fraction(parse_numeral(match["decimals"] or "")) / 10 ** len(
                match["decimals"] or ""
            )
            value *= parse_numeral(match["group"] or "一")
            has_classifier = han != "一" and _CLASSIFIER.match(text, end)
            certain = bool(unit or has_classifier or (len(match[0]) > 1 and han not in _IDIOMS))
        elif match["words"]:
            words = re.findall(_WORD, match["words"])
            value = Fraction(_parse_number_words(words))
            unit = unit or ("ordinal" if words[-1] in _ORDINALS else "")
            certain = match["words"] not in ("one", "first", "second") or unit in _UNITS
        else:
            value = Fraction(1, 2)
        yield Quantity(start, end, value, unit, certain=certain)


def _parse_figure(match: re.Match[str], is_money: bool) -> Fraction:
    figure = match["figure"]
    if "." in figure and figure.rfind(",") > figure.rfind("."):  # 1.500,00
        figure = figure.replace(".", "").replace(",", ".")
    value = Fraction(figure.replace(",", "").replace(" ", ""))
    if match["scale"]:
        value *= _SCALES[match["scale"]]
    elif match["short"] and (is_money or match["short"] != "m"):
        value *= _SHORT_SCALES[match["short"]]
    elif match["groups"]:
        (_, first), *rest = re.findall("([0-9]*)([^0-9]+|$)", match["groups"])
        scale = parse_numeral(first)
        value *= scale
        for digits, group in rest:
            if digits:  # 3万5 is 35,000
                value += int(digits) * (
                    parse_numeral(group) if group else scale // 10 if len(digits) == 1 else 1
                )
    return -value if match["minus"] else value


def _parse_number_words(words: list[str]) -> int:
    total = part = 0
    for word in words:
        if word not in _SCALES:
            part += _CARDINALS.get(word) or _ORDINALS.get(word, 0)
        elif _SCALES[word] < 1000:
            part = (part or 1) * _SCALES[word]
        else:
            total, part = total + (part or 1) * _SCALES[word], 0
    return total + part
