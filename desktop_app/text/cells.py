"""Parse the displayed text of a table cell into a typed value."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

DURATION_UNIT = "h:m:s"  # the unit of a duration or time of day, whose value is in seconds
CURRENCY_SPELLINGS = {
    "£": "£ gbp 英镑",
    "$": "$ us$ usd dollar dollars 美元 美金",
    "€": "€ eur euro euros 欧元",
    "¥": "¥ rmb cny yuan 元 块 人民币",
    "HK$": "hk$ hkd 港元 港币",
    "A$": "a$ au$ aud 澳元",
    "C$": "c$ ca$ cad 加元",
    "S$": "s$ sgd",
    "NT$": "nt$ twd 新台币",
    "JPY": "jp¥ jpy yen 日元 円",
    "CHF": "chf",
    "₹": "₹ inr",
    "₩": "₩ krw 韩元",
}
CURRENCIES = {name: symbol for symbol, names in CURRENCY_SPELLINGS.items() for name in names.split()}
_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4] if number == 9 else name)
} | {
    f"{numeral}月": number
    for number, numeral in enumerate("一 二 三 四 五 六 七 八 九 十 十一 十二".split(), 1)
}

_MAX_TYPED_LENGTH = 64
_CENTURY_PIVOT = 50  # a two-digit year below this is in the 2000s
_BLANKS = frozenset(["", "-", "--", "—", "——", "/", "n/a", "na", "none", "null", "nan", "无"])
_EXPONENTS = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9, "万": 4, "亿": 8}
_LETTER_UNITS = "ghlpstvwx"
_CURRENCY = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
_NUMBER = re.compile(
    rf"(?P<sign>[-+])? ?(?:(?P<currency>{_CURRENCY}) ?)?(?P<inner_sign>-)?"
    r"(?P<digits>\d(?:[\d.,']| (?=\d{3}(?!\d)))*+|\.\d+)(?P<exponent>e[-+]?\d{1,2})?"
    r" ?(?P<scale>(?:thousand|million|billion|bn|k|m)(?![a-z/²2])|[万亿])?"
    r" ?(?P<unit>[%°]|[£$€¥₹₩]|°?[^\W\d_]{1,12}(?:/[^\W\d_]{1,6}|[23$])?)?\.?(?P<trailing_sign>-)?"
)
_POINT_DIGITS = re.compile(r"(?:\d{1,3}(?:,\d{2,4})*,\d{3,4}|\d{1,3}(?:[ ']\d{3})+|\d*)(?:\.\d*)?")
_COMMA_DIGITS = re.compile(r"(?:\d{1,3}(?:[. ']\d{3})+|\d+)(?:,\d+)?")
_NOTE = re.compile(r"(?<=\S) ?(?:\([^()]*\)|\[[^\[\]]*\]|[*†‡]+)$")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:\.\d+)?)")
_SPELLED_DURATION = re.compile(
    r"(?:(\d+) ?(?:h|hrs?|hours?|小时) ?)?(?:(\d+) ?(?:m|mins?|minutes?|分钟?) ?)?"
    r"(?:(\d+(?:\.\d+)?) ?(?:s|secs?|seconds?|秒))?"
)
_TIME_SUFFIX = re.compile(
    r"(?:,? |t|(?<=日))(\d\d?):(\d\d)(?::(\d\d)[.\d]*)? ?([ap]m)?(?:z|[-+][\d:]{4,5})?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?(?:星期|周)[一二三四五六日天]$")
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_NAME = r"(?P<name>[a-z]{3,9}|[一二三四五六七八九十]{1,2}月)[.份]?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)",
        r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
        r"(?:(?P<year>\d{4}|\d\d) ?年 ?)?(?P<month>\d\d?) ?月份?(?: ?(?P<day>\d\d?) ?[日号]?)?",
        r"(?P<year>\d{4}) ?年度?",
        rf"{_DAY}[-/ .]*(?:of )?{_NAME}(?:[-/ ,]*(?P<year>\d{{4}}|\d\d))?",
        rf"{_NAME} {_DAY}(?:[ ,]+(?P<year>\d{{4}}))?",
        rf"{_NAME}(?:[-/ ,']+(?P<year>\d{{4}}|\d\d))?",
        rf"(?P<year>\d{{4}})[-/ ,年]+{_NAME}(?:[- ]{_DAY})?",
    )
]


class Number(NamedTuple):
    value: Decimal  # as displayed: 12.5% is 12.5, and 3万 is 30000
    unit: str = ""  # a key of `CURRENCY_SPELLINGS`, "%", `DURATION_UNIT`, or a lowercase unit such as "kg"


class Date(NamedTuple):
    """A date whose unstated fields are 0."""

    year: int = 0
    month: int = 0
    day: int = 0
    seconds: int = 0  # since midnight

    def format_iso(self) -> str:
        """Return "2026-03-05", "2026-03", "2026", or without a year "--03-05"."""
        year = f"{self.year:04}" if self.year else "-"
        return "-".join([year, *(f"{field:02}" for field in (self.month, self.day) if field)])


class Conventions(NamedTuple):
    """The spelling choices that one cell cannot settle, but its column can."""

    is_day_first: bool = True
    has_decimal_comma: bool = False
    is_date_order_ambiguous: bool = False  # there are dates such as 03/04/2026, and none settles the order


type CellValue = Number | Date | str | None

DEFAULT_CONVENTIONS = Conventions()


def normalize_cell(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").replace("’", "'")
    return " ".join(text.lower().split())


def parse_cell(text: str, conventions: Conventions = DEFAULT_CONVENTIONS) -> CellValue:
    """Return the date or number in `text`, None for a blank or placeholder, and otherwise `text` stripped.

    A trailing note is ignored, as in "12 (estimate)". Codes with a leading zero, such as 007, stay text.
    """
    cell = normalize_cell(text)
    if cell in _BLANKS:
        return None
    if len(cell) <= _MAX_TYPED_LENGTH:
        if note := _NOTE.search(cell):
            cell = cell[: note.start()]
            # A reader appends the ISO form to a date whose order it has settled.
            if _NUMERIC_DATE.match(cell) and (date := _parse_date(note[0].strip(" ()"), conventions)):
                return date
        if (
            value := _parse_date(cell, conventions)
            or _parse_duration(cell)
            or _parse_number(cell, conventions)
        ):
            return value
    return text.strip()


def detect_conventions(cells: Iterable[str]) -> Conventions:
    """Return the conventions that most of `cells`, the cells of one column, follow."""
    day_first_votes = comma_votes = 0
    dates = []
    for cell in map(normalize_cell, cells):
        if date := _NUMERIC_DATE.match(cell):
            first, second = int(date[1]), int(date[3])
            day_first_votes += (first > 12) - (second > 12)
            if first != second and "(" not in cell:
                dates.append((first, second))
        elif len(cell) <= _MAX_TYPED_LENGTH and (number := _NUMBER.fullmatch(cell.strip("()"))):
            digits = number["digits"]
            comma_votes += bool(_COMMA_DIGITS.fullmatch(digits)) - bool(_POINT_DIGITS.fullmatch(digits))
    if day_first_votes or not dates:
        return Conventions(day_first_votes >= 0, comma_votes > 0)
    # Monthly records, such as 01/01, 02/01 and 03/01, keep the day constant.
    firsts, seconds = map(set, zip(*dates, strict=True))
    return Conventions(not (seconds == {1} and len(firsts) > 1), comma_votes > 0, True)


def parse_column(cells: Iterable[str]) -> list[CellValue]:
    """Return the value of each of `cells`, under the conventions of the whole column."""
    cells = list(cells)
    distinct = dict.fromkeys(cells)
    conventions = detect_conventions(distinct)
    values = {cell: parse_cell(cell, conventions) for cell in distinct}
    return [values[cell] for cell in cells]


def _parse_number(cell: str, conventions: Conventions) -> Number | None:
    is_parenthesized = cell.startswith("(") and cell.endswith(")")
    match = _NUMBER.fullmatch(cell[1:-1].strip() if is_parenthesized else cell)
    if not match or re.match(r"0\d", digits := match["digits"]):
        return None
    if conventions.has_decimal_comma and _COMMA_DIGITS.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")
    elif not _POINT_DIGITS.fullmatch(digits):
        return None
    scale, unit = match["scale"] or "", match["unit"] or ""
    unit = CURRENCIES.get(match["currency"] or unit, unit)
    if len(unit) == 1 and unit.isascii() and unit.isalpha() and unit not in _LETTER_UNITS:
        return None  # a label such as 2B
    if scale == "m" and not unit:  # metres, unless it is money
        scale, unit = "", "m"
    is_negative = is_parenthesized or "-" in (match["sign"], match["inner_sign"], match["trailing_sign"])
    exponent = int((match["exponent"] or "e0")[1:]) + _EXPONENTS.get(scale, 0)
    value = Decimal(f"{'-' * is_negative}{re.sub("[, ']", '', digits)}e{exponent}")
    return Number(value, "" if unit in ("st", "nd", "rd", "th") else unit)


def _parse_duration(cell: str) -> Number | None:
    """Parse "1:02:03", "2:03.5" (minutes), "7:30" (hours) or "3m 37s". A single unit is a plain number."""
    if match := _CLOCK.fullmatch(cell):
        parts = match.groups() if match[1] or "." in cell else (match[2], match[3], None)
    elif (match := _SPELLED_DURATION.fullmatch(cell)) and match.groups().count(None) < 2:
        parts = match.groups()
    else:
        return None
    hours, minutes, seconds = (Decimal(part or 0) for part in parts)
    return Number(hours * 3600 + minutes * 60 + seconds, DURATION_UNIT)


def _parse_date(cell: str, conventions: Conventions) -> Date | None:
    seconds = 0
    if time := _TIME_SUFFIX.search(cell):
        hour = int(time[1]) % 12 + 12 * (time[4] == "pm") if time[4] else int(time[1])
        seconds, cell = hour * 3600 + int(time[2]) * 60 + int(time[3] or 0), cell[: time.start()]
    cell = _WEEKDAY.sub("", cell)
    if match := _NUMERIC_DATE.fullmatch(cell):
        day, month = (match[1], match[3]) if conventions.is_day_first else (match[3], match[1])
        return _create_date(match[4], int(month), day, seconds)
    for pattern in _DATES:
        if match := pattern.fullmatch(cell):
            fields = match.groupdict()
            number = (
                MONTHS.get(fields["name"], -1) if "name" in fields else int(fields.get("month", 0)) or None
            )
            if number is None and "month" in fields:
                return None
            if date := _create_date(fields["year"], number or 0, fields.get("day"), seconds):
                return date
    return None


def _create_date(year_text: str | None, month: int, day_text: str | None, seconds: int) -> Date | None:
    year, day = int(year_text or 0), int(day_text or 0)
    if year_text and len(year_text) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    if not 0 <= month <= 12 or seconds >= 86400 or (year_text and year < 1000):
        return None
    if day_text and not (month and 1 <= day <= calendar.monthrange(year or 2000, month)[1]):
        return None
    return Date(year, month, day, seconds)
