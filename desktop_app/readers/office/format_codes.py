"""Displays a cell's value as its spreadsheet number format does: 1500 as "$1,500.00", and 42 as "INV-042"."""

import calendar
import datetime
import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial

# A format returns the displayed text, and the exact value if that text rounds it, or else "". It returns
# None for a value that it does not apply to.
type Display = tuple[str, str]
type NumberFormat = Callable[[object], Display | None]

_MAX_CODE_LENGTH = 255
_TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*!].|general|am/pm|a/p|y+|m+|d+|h+|s+|a{3,4}|e[-+]|.', re.I)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)]")
_FRACTION = re.compile(r"[?#0]/(?:([1-9]\d{0,3})|([?#0]{1,4}))")
_PLAIN_DIGITS = re.compile(r"#*(?:#,#*)?0(?:\.0+)?")
_PLACEHOLDERS = ("0", "#", "?")
_DECIMAL_CONTEXT = Context(prec=700, rounding=ROUND_HALF_UP)


def format_general(value: float) -> str:
    """Return `value` with fifteen digits, as spreadsheets show it: 0.1 + 0.2 is 0.3. Long ids keep all."""
    if value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-15 < abs(value) < 1 else text


@lru_cache(maxsize=1024)
def parse_format_code(code: str) -> NumberFormat | None:
    """Return the format for `code` (ECMA-376 18.8.31), or None if values are shown as they are stored."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_MAX_CODE_LENGTH]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    first = [token.lower() for token in sections[0]]
    if any(re.fullmatch(r"[ymdhs]+|\[[hms]+]", token) for token in first):
        is_iso = "".join(first).replace("\\", "") in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
        return None if is_iso else _DateFormat(sections[0])
    if first == ["general"] or not any(token in (*_PLACEHOLDERS, "general") for token in first):
        return None
    number_sections = [_NumberSection(tokens) for tokens in sections[:3] if "@" not in tokens]
    return partial(_format_number, number_sections) if number_sections else None


def _get_literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # a currency and a locale: [$€-407]
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1], "!": token[1], "_": "", "*": "", "[": ""}.get(token[0], token)


def _format_number(sections: list[_NumberSection], value: object) -> Display | None:
    if type(value) is not float and type(value) is not int:
        return None
    section = sections[0]
    if section.condition:
        section = next((other for other in sections if other.matches_condition(value)), sections[-1])
    elif value < 0 and len(sections) > 1:
        text, exact = sections[1].format_number(-value)
        # A section that marks a negative number only by its color would read as positive.
        is_signed = any(sign in text for sign in "-−(△▲")
        return text if is_signed else f"-{text}", exact and f"-{exact}"
    elif value == 0 and len(sections) > 2:
        section = sections[2]
    if not value < 0:
        return section.format_number(value)
    text, exact = section.format_number(-value)
    return text if "-" in section.prefix else f"-{text}", exact and f"-{exact}"


class _NumberSection:
    """One of the semicolon-separated sections of a number format."""

    def __init__(self, tokens: list[str]) -> None:
        self.condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        digit_indexes = [
            i for i, token in enumerate(tokens) if token in _PLACEHOLDERS or token.lower() == "general"
        ]
        start, end = (digit_indexes[0], digit_indexes[-1] + 1) if digit_indexes else (len(tokens),) * 2
        start -= start > 0 and tokens[start - 1] == "."
        self._fraction = _FRACTION.search("".join(token for token in tokens if len(token) == 1))
        while self._fraction and end < len(tokens) and tokens[end].isdecimal():
            end += 1
        self.prefix = "".join(map(_get_literal, tokens[:start])).lstrip()
        self._suffix = "".join(
            _get_literal(token) for token in tokens[end:] if token not in (",", ".")
        ).rstrip()
        self._percent_scale = 100 if "%" in tokens else 1
        digits = tokens[start:end]
        self._is_general = any(token.lower() in ("general", "e+", "e-") for token in digits)
        self._is_constant = not digits or (set(digits) == {"?"} and "-" in self.prefix)  # "-"?? for zero
        self._divisor = 1000 ** tokens[end:].count(",")
        self._is_grouped = "," in digits
        digits = [token for token in digits if token != ","]
        point = digits.index(".") if "." in digits else len(digits)
        self._integer_tokens = digits[:point]
        self._decimals = sum(token in _PLACEHOLDERS for token in digits[point:])
        self._min_decimals = digits[point:].count("0")
        self._quantum = Decimal(1).scaleb(-self._decimals)
        self._has_inner_literals = any(token not in _PLACEHOLDERS for token in self._integer_tokens)
        self._has_literal_point = "." in map(_get_literal, self._integer_tokens)  # 0"."0,"万" scales by it
        self._specification = f"{',' * self._is_grouped}.{self._decimals}f"
        self._is_plain = (
            _PLAIN_DIGITS.fullmatch("".join(tokens[start:end])) is not None
            and self._divisor == self._percent_scale == 1
        )

    def matches_condition(self, value: float) -> bool:
        if not self.condition:
            return True
        limit = float(self.condition[2])
        return ("<" if value < limit else ">" if value > limit else "=") in self.condition[1]

    def format_number(self, value: float) -> Display:
        """Format `value`, which is not negative."""
        if self._is_plain and value < 1e15 and round(value, self._decimals) == value:
            return f"{self.prefix}{value:{self._specification}}{self._suffix}", ""
        exact = format_general(float(value))
        if self._is_constant:  # an empty section hides the value, which is still the cell's content
            return (self.prefix, exact) if self.prefix else (exact, "")
        if self._is_general or not math.isfinite(value):
            return f"{self.prefix}{exact}{self._suffix}", ""
        if self._fraction:
            return f"{self.prefix}{_format_fraction(value, self._fraction)}{self._suffix}", exact
        number = Decimal(exact) * self._percent_scale
        rounded = (number / self._divisor).quantize(self._quantum, context=_DECIMAL_CONTEXT)
        integer, _, decimals = f"{rounded:f}".partition(".")
        decimals = decimals.rstrip("0").ljust(self._min_decimals, "0")
        text = f"{self.prefix}{self._format_integer(integer)}{'.' * bool(decimals)}{decimals}{self._suffix}"
        return text, "" if rounded == number and not self._has_literal_point else exact

    def _format_integer(self, digits: str) -> str:
        if not self._has_inner_literals:
            return f"{int(digits):,}" if self._is_grouped else digits.zfill(self._integer_tokens.count("0"))
        remaining, fragments = list(digits), []
        for token in reversed(self._integer_tokens):
            if token in _PLACEHOLDERS:
                fragments.append(remaining.pop() if remaining else "0" * (token == "0"))
            else:
                fragments.append(_get_literal(token))
        return "".join([*remaining, *reversed(fragments)])


def _format_fraction(value: float, code: re.Match[str]) -> str:
    if code[1]:
        whole, numerator = divmod(round(value * int(code[1])), denominator := int(code[1]))
    else:
        fraction = Fraction(value).limit_denominator(10 ** len(code[2]) - 1)
        whole, numerator = divmod(fraction.numerator, denominator := fraction.denominator)
    return f"{whole or ''} {numerator}/{denominator}".lstrip() if numerator else str(whole)


class _DateFormat:
    """A date or time format. A date is followed by its ISO form, so that one query matches every format."""

    def __init__(self, tokens: list[str]) -> None:
        names = [token.lower() for token in tokens]
        fields = [index for index, name in enumerate(names) if re.fullmatch(r"[ymdhs]+|\[[hms]+]", name)]
        for position, index in enumerate(fields):  # "m" is the minute after an hour or before a second
            before = names[fields[position - 1]] if position else ""
            after = names[fields[position + 1]] if position + 1 < len(fields) else ""
            if names[index] in ("m", "mm") and ("h" in before or "s" in after):
                names[index] = "n" * len(names[index])
        self._tokens = list(zip(names, map(_get_literal, tokens), strict=True))
        self._is_twelve_hour = "am/pm" in names or "a/p" in names
        self._has_date = any(names[index][0] in "ymd" for index in fields)
        self._iso_length = 10 if "d" in names or "dd" in names else 7
        self._has_time = any(names[index].strip("[")[0] in "hns" for index in fields)
        self._format_cached = lru_cache(maxsize=4096)(self._format_date)

    def __call__(self, value: object) -> Display | None:
        return self._format_cached(value)

    def _format_date(self, value: object) -> Display | None:
        moment = datetime.datetime(1900, 1, 1)
        match value:
            case datetime.datetime():
                moment = value
            case datetime.date():
                moment = datetime.datetime.combine(value, datetime.time())
            case datetime.time() if not self._has_date:
                moment = datetime.datetime.combine(moment, value)
            case datetime.timedelta() if not self._has_date and value.days >= 0:
                moment += value
            case _:
                return None
        if any(name == "0" for name, _ in self._tokens):  # fractions of a second
            return None
        moment = (moment + datetime.timedelta(milliseconds=500)).replace(microsecond=0)
        fields = self._get_fields(moment)
        text = "".join(fields.get(name, literal) for name, literal in self._tokens).strip()
        if not self._has_date:
            return text, ""
        exact = moment.isoformat().removesuffix("T00:00:00")
        iso_date = exact[: self._iso_length]
        is_complete = len(exact) == self._iso_length
        return text if iso_date in text else f"{text} ({iso_date})", "" if is_complete else exact

    def _get_fields(self, moment: datetime.datetime) -> dict[str, str]:
        seconds = int((moment - datetime.datetime(1900, 1, 1)).total_seconds())
        hour = (moment.hour % 12 or 12) if self._is_twelve_hour else moment.hour
        numbers = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}
        fields = {name * width: f"{number:0{width}}" for name, number in numbers.items() for width in (1, 2)}
        for name, elapsed in (("h", seconds // 3600), ("m", seconds // 60), ("s", seconds)):
            fields |= {f"[{name * width}]": f"{elapsed:0{width}}" for width in (1, 2)}
        # The enum names are English in every locale, unlike `strftime`.
        month, weekday = (
            calendar.Month(moment.month).name.title(),
            calendar.Day(moment.weekday()).name.title(),
        )
        chinese_weekday, half = "一二三四五六日"[moment.weekday()], "AM" if moment.hour < 12 else "PM"
        return fields | {
            **dict.fromkeys(("y", "yy"), f"{moment.year % 100:02}"),
            **dict.fromkeys(("yyy", "yyyy"), str(moment.year)),
            **{"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": weekday[:3], "dddd": weekday},
            **{"aaa": chinese_weekday, "aaaa": f"星期{chinese_weekday}", "am/pm": half, "a/p": half[0]},
        }
