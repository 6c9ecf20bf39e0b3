"""Extracts a document's own date and the period that it reports on."""

import calendar
import re
from datetime import date, timedelta
from itertools import pairwise

from desktop_app.text.periods import Period, find_periods
from desktop_app.text.quantities import extract_quantities
from desktop_app.text.structure_lexicon import get_pattern

_DAY_OF = re.compile(r"(?<=\d)(?:st|nd|rd|th)\s+day\s+of\b")
# Parsing quantities is slow, so text without a year beside a day or a month is skipped.
_DATE_HINT = re.compile(
    r"(?:19|20)\d\d(?:[-/.]\d|\s?年\s?\d+\s?月\s?\d|[01]\d[0-3]\d)|[〇零○]"
    r"|\d(?:st|nd|rd|th)?(?:[-/.]|,?\s+|[\s-]+(?:of )?[A-Za-z]{3,9}\.?,?[\s-]+)(?:19|20)\d\d"
)
_MONTH_COUNTS = {"year": 12, "twelve": 12, "nine": 9, "six": 6}


def _find_dates(text: str) -> list[tuple[int, int, date]]:
    """Return the span and value of each complete and unambiguous date in `text`."""
    dates = []
    for quantity in extract_quantities(text) if _DATE_HINT.search(text) else ():
        if len(set(quantity.days)) == 1:
            year, month, day = quantity.days[0]
            if year and month and day and _is_valid_day(year, month, day):
                dates.append((quantity.start, quantity.end, date(year, month, day)))
    return dates


def _is_valid_day(year: int, month: int, day: int) -> bool:
    return 1000 < year < 3000 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]


def find_own_date(opening: str, closing: str, title: str, file_stem: str) -> str:
    """Return the ISO date on which the document was written or signed, or "" if it states none."""
    opening = _DAY_OF.sub("", opening[:2000])
    dates = _find_dates(opening)
    for start, _, value in dates:
        if get_pattern("date_prefix").search(opening[max(0, start - 80) : start]):
            return value.isoformat()
    if titled := _find_dates(title):
        return titled[0][2].isoformat() if len(titled) == 1 else ""
    # A date that has its own line, or a list of enactments of which the last one applies.
    for text, candidates in (
        (opening, [found for found in dates if found[0] < 700]),
        (closing, _find_dates(closing)),
    ):
        values = [
            value
            for start, end, value in candidates
            if not text[:start].rpartition("\n")[2].strip(" *（(")
            and get_pattern("date_suffix").match(text[end:])
        ]
        if values:
            return max(values).isoformat()
    for _, end, value in dates:  # the dateline of a press release
        if re.match(r"\s*(?:[–—]|--|/PRNewswire)\s*\D", opening[end:]) and get_pattern(
            "issuer_suffix"
        ).search(opening[end : end + 200]):
            return value.isoformat()
    named = _find_dates(file_stem.replace("_", " "))
    return named[0][2].isoformat() if len(named) == 1 else ""


def find_reported_period(opening: str, title: str, file_stem: str) -> tuple[str, str] | None:
    """Return the first and last ISO date of the period that the document reports on."""
    is_contract = get_pattern("party_introduction").search(opening, 0, 1000)
    for match in () if is_contract else get_pattern("period_end").finditer(opening, 0, 1500):
        if (dates := _find_dates(" ".join(opening[match.end() : match.end() + 30].split()))) and not dates[0][
            0
        ]:
            last = dates[0][2]
            following = last + timedelta(days=1)
            months = (
                following.year * 12 + following.month - 1 - _MONTH_COUNTS.get(match[1].split()[0].lower(), 3)
            )
            first = date(months // 12, months % 12 + 1, 1) + timedelta(days=following.day - 1)
            return first.isoformat(), last.isoformat()
    if get_pattern("fiscal_year").search(f"{title} {file_stem}"):
        return None  # its months are unknown
    prefix = get_pattern("period_prefix").search(opening, 0, 600)
    stated = opening[prefix.end() : prefix.end() + 60].partition("\n")[0] if prefix else ""
    return (
        _parse_period(stated)
        or _parse_period(title)
        or _parse_period(file_stem.replace("_", " "), is_name=True)
    )


def _parse_period(text: str, *, is_name: bool = False) -> tuple[str, str] | None:
    mentions = find_periods(text) if re.search(r"\d\d|[〇零]", text) else []
    for first, last in pairwise(mentions):
        if get_pattern("range_separator").match(text[first.end : last.start]):
            return _get_bounds(first.period, last.period)
    periods = [mention.period for mention in mentions if mention.period.year]
    if not periods or len({period.year for period in periods}) > 1 or any(period.day for period in periods):
        return None
    widest = max(periods, key=lambda period: period.month_count)
    # A bare year in a file name is as often the year of signing.
    return None if is_name and widest.month_count == 12 else _get_bounds(widest, widest)


def _get_bounds(first: Period, last: Period) -> tuple[str, str] | None:
    last_year = last.year or first.year
    if not last_year:
        return None
    first_year = first.year or last_year - (first.first_month > last.last_month)
    start = (first_year, first.first_month, first.day or 1)
    if not _is_valid_day(*start) or not _is_valid_day(last_year, last.last_month, last.day or 1):
        return None
    end = (last_year, last.last_month, last.day or calendar.monthrange(last_year, last.last_month)[1])
    return (date(*start).isoformat(), date(*end).isoformat()) if start <= end else None
