"""Turns a relative period, and the wording of a request for a list of files, into filters."""

from datetime import date, timedelta

from desktop_app.results import Chip, Reading
from desktop_app.search.query.dates import find_period
from desktop_app.search.query.file_listing import parse_file_listing
from desktop_app.search.query.intent import is_small_talk
from desktop_app.search.query.plan import SearchRequest
from desktop_app.search.query.syntax import FieldFilter, ParsedQuery, parse_query
from desktop_app.text.normalization import normalize_text, simplify_chinese

_RECENT_DAYS = 30
_MAX_LISTING_LENGTH = 300


def is_listing_request(request: SearchRequest) -> bool:
    """Return whether `request` asks for the files of a period, as "files I edited last week" does."""
    query = request.query
    return len(query) <= _MAX_LISTING_LENGTH and infer_filters(parse_query(query), Reading(), request.without)


def infer_filters(parsed: ParsedQuery, reading: Reading, without: frozenset[str]) -> bool:
    """Replace words of `parsed` with filters, and return whether it asks for a list of files."""
    has_period = any(item.field in ("after", "before") for item in parsed.filters)
    if not has_period:
        if "date" in without or is_small_talk(normalize_text(parsed.text)):
            return False
        has_period = _infer_period(parsed, reading)
    if parsed.required or not (listing := parse_file_listing(parsed.text, has_period)):
        return False
    if listing.recency_word:
        today = date.today()
        _add_period(
            parsed, reading, listing.recency_word, today - timedelta(_RECENT_DAYS), today + timedelta(1)
        )
    parsed.text = parsed.unquoted_text = listing.topic
    parsed.filters += [FieldFilter("type", file_type) for file_type in listing.file_types]
    return True


def _infer_period(parsed: ParsedQuery, reading: Reading) -> bool:
    if not (period := find_period(simplify_chinese(parsed.unquoted_text), date.today())):
        return False
    period_text = parsed.unquoted_text[slice(*period.span)]
    parsed.text, parsed.unquoted_text = (
        text.replace(period_text, " ", 1).strip() for text in (parsed.text, parsed.unquoted_text)
    )
    _add_period(parsed, reading, period_text.removesuffix("的"), period.start, period.end)
    return True


def _add_period(parsed: ParsedQuery, reading: Reading, typed: str, start: date, end: date) -> None:
    parsed.filters += [FieldFilter("after", str(start)), FieldFilter("before", str(end))]
    days = dict.fromkeys([str(start), str(end - timedelta(1))])
    reading.chips.append(Chip("date", "date", typed, " – ".join(days)))
