"""Periods as strings ("2026-Q1", "--03"), and as ranges of date keys.

A date key is the number yyyymmdd, with 0 for unstated fields and the time of day as its fraction.
"""

import re

from desktop_app.text.cells import Date

YEAR_FACTOR = 10_000
_PERIOD = re.compile(r"(\d{4}|-)(?:-(?:([QH])([1-4])|(\d\d)(?:-(\d\d))?))?")
_MONTH_COUNTS = {"Q": 3, "H": 6}
_END_OF_DAY = 0.9


def get_date_key(date: Date) -> float:
    return date.year * YEAR_FACTOR + date.month * 100 + date.day + date.seconds / 100_000


def decode_date_key(key: float) -> Date:
    year, month_and_day = divmod(int(key), YEAR_FACTOR)
    return Date(year, *divmod(month_and_day, 100))


def get_period_bounds(period: str) -> tuple[float, float]:
    """Return the lowest and highest date key in `period`. Raises ValueError if `period` is malformed."""
    if not (match := _PERIOD.fullmatch(period)):
        raise ValueError(f"malformed period: {period!r}")
    year_text, unit, number, month, day = match.groups()
    if unit:
        last_month = int(number) * _MONTH_COUNTS[unit]
        low, high = (last_month - _MONTH_COUNTS[unit] + 1) * 100, last_month * 100 + 99
    elif month:
        low, high = int(month) * 100 + int(day or 0), int(month) * 100 + int(day or 99)
    else:
        low, high = 0, YEAR_FACTOR - 1
    base = int(year_text) * YEAR_FACTOR if has_year(period) else 0
    return base + low, base + high + _END_OF_DAY


def has_year(period: str) -> bool:
    return not period.startswith("-")


def add_year(period: str, year: int | str) -> str:
    return period if has_year(period) else f"{year}{period[1:]}"


def remove_year(period: str) -> str:
    return "-" + period[4:] if has_year(period) else period


def format_period_key(key: float, unit: str) -> str:
    """Return the period of `unit` that starts in the month or on the day of `key`."""
    date = decode_date_key(key)
    if unit == "quarter" and date.month:
        return f"{date.year or '-'}-Q{(date.month + 2) // 3}"
    return date.format_iso()
