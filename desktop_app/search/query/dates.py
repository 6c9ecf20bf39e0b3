"""Parses the values of `after:` and `before:`, and relative periods such as "last month"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.text.normalization import normalize_text

_UNITS = {
    name: names.split()[0]
    for names in ("day 天 日", "week 周 星期 礼拜", "month 月", "quarter 季度", "year 年")
    for name in names.split()
}
_NAMED_PERIODS = {
    "today": ("day", 0),
    "yesterday": ("day", 1),
    "今天": ("day", 0),
    "昨天": ("day", 1),
    "前天": ("day", 2),
    "今年": ("year", 0),
    "去年": ("year", 1),
    "前年": ("year", 2),
}
_MONTHS_PER_UNIT = {"month": 1, "quarter": 3, "year": 12}
# The lookarounds reject words that merely contain a period: 以上月份, 成本月报, 过去年代.
_RELATIVE_PERIOD = re.compile(
    r"""(?:\b(?:from|in|during)\s+)?(?:
        \b(?:the\s+)?(?:last|past)\s+(?P<count>\d{1,3})\s+(?P<units>day|week|month|year)s\b
      | \b(?:(?:over|within)\s+)?(?:(?:the\s+)?past|the\s+last)\s+(?P<rolling_unit>week|month)\b(?!\s+of\b)
      | (?<!the\s)(?<!its\s)\b(?P<which>last|this)\s+(?P<unit>week|month|quarter|year)\b(?!\s+of\b)
      | \b(?P<name>today|yesterday)\b
    )(?:['’]s)?
    | (?: (?:最近|过去|近)(?P<zh_count>\d{1,3}|[一两三四五六七八九十]{1,3})
          个?(?P<zh_units>天|周|星期|月|年)内?
        | (?<![以加晚早马网线史世海成基资版日根账])(?P<zh_which>上上|上|本|这)
          个?(?P<zh_unit>周|星期|礼拜|月|季度)(?![边围期年岁球亮饼台])
        | (?<![如至当迄古过失除提以之目此空跟面眼年月日])
          (?P<zh_name>今天|昨天|前天|今年|去年|前年)(?![代龄轻级])
      )的?""",
    re.VERBOSE | re.IGNORECASE,
)


class RelativePeriod(NamedTuple):
    text: str
    span: tuple[int, int]  # in the query
    start: date
    end: date  # exclusive


def find_period(text: str, today: date) -> RelativePeriod | None:
    """Return the first period in `text` that is expressed relative to `today`, or None."""
    period_match = next(
        (match for match in _RELATIVE_PERIOD.finditer(text) if not _is_proper_name(match)), None
    )
    if not period_match:
        return None
    if count := period_match["count"] or period_match["zh_count"] or (period_match["rolling_unit"] and "1"):
        number = int(count if count.isdigit() else normalize_text(count + "年", numerals=True)[:-1])
        unit = _UNITS[
            (period_match["units"] or period_match["zh_units"] or period_match["rolling_unit"]).lower()
        ]
        days = {"day": 1, "week": 7, "month": 30.5, "year": 365.25}[unit] * number
        start, end = today - timedelta(round(days)), today + timedelta(1)
    else:
        if name := period_match["name"] or period_match["zh_name"]:
            unit, units_ago = _NAMED_PERIODS[name.lower()]
        else:
            unit = _UNITS[(period_match["unit"] or period_match["zh_unit"]).lower()]
            units_ago = {"last": 1, "上": 1, "上上": 2}.get(
                (period_match["which"] or period_match["zh_which"]).lower(), 0
            )
        start, end = _get_period_start(unit, today, units_ago), _get_period_start(unit, today, units_ago - 1)
    return RelativePeriod(period_match[0].removesuffix("的"), period_match.span(), start, end)


def _is_proper_name(match: re.Match[str]) -> bool:
    """Return whether `match` is part of a proper name, such as USA Today or Last Week Tonight."""
    return match[0].istitle() and (match.start() > 0 or " " in match[0]) and not match[0].startswith("From")


def _get_period_start(unit: str, today: date, units_ago: int) -> date:
    """Return the first day of the calendar `unit` that is `units_ago` units before `today`."""
    if unit == "day":
        return today - timedelta(units_ago)
    if unit == "week":
        return today - timedelta(today.weekday() + 7 * units_ago)
    months = ((today.year * 12 + today.month - 1) // _MONTHS_PER_UNIT[unit] - units_ago) * _MONTHS_PER_UNIT[
        unit
    ]
    return date(months // 12, months % 12 + 1, 1)


def parse_start_date(value: str, today: date) -> date:
    """Return the first day of `value`: a year-first date, month or year, or a relative period."""
    if (period := find_period(value, today)) and period.span == (0, len(value)):
        return period.start
    normalized = normalize_text(value, numerals=True)
    numbers = re.fullmatch(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日号]?", normalized)
    try:
        if numbers := numbers or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", normalized):
            return date(*(int(number or 1) for number in numbers.groups()))
    except ValueError:
        pass
    raise LeafmarkError(Message("search.invalid_date", value=value))
