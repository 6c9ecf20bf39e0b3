"""Orders related documents by what they state about themselves. File times prove no order."""

from collections.abc import Iterable
from functools import cmp_to_key

from desktop_app.comparison.identity import DocumentIdentity
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.text.periods import Period

_STATUS_RANKS = {"draft": 0, "": 1, "final": 2, "signed": 3}


def compare_order(first: DocumentIdentity, second: DocumentIdentity) -> int:
    """Return -1 if `first` is earlier, 1 if it is later, and 0 if the documents do not tell."""
    old, new = first.profile, second.profile
    if old.sender and new.sender and old.date and new.date:
        return _compare_values(first.document.modified, second.document.modified)  # the Date header, in UTC
    if (
        old.version
        and new.version
        and (order := _compare_values(_parse_version(old.version), _parse_version(new.version)))
    ):
        return order
    if old.date and new.date and (order := _compare_values(old.date[:10], new.date[:10])):
        return order
    if order := _compare_periods(first.period, second.period):
        return order
    return _compare_values(_STATUS_RANKS[old.status], _STATUS_RANKS[new.status]) or _compare_values(
        _rank_name_mark(first), _rank_name_mark(second)
    )


def is_superseded_by(earlier: DocumentIdentity, later: DocumentIdentity) -> bool:
    """Return whether `later` replaces `earlier`. A draft replaces only another draft."""
    if later.profile.status == "draft" and earlier.profile.status != "draft":
        return False
    is_agreed = earlier.profile.status == "draft" and later.profile.status == "signed"
    return is_agreed or compare_order(earlier, later) < 0


def sort_oldest_first(identities: Iterable[DocumentIdentity]) -> list[DocumentIdentity]:
    """Sort by `compare_order`, and by file time where that does not tell."""
    by_file_time = sorted(identities, key=lambda item: (item.document.modified, item.document.path))
    return sorted(by_file_time, key=cmp_to_key(compare_order))


def _compare_values[T: (float, str, tuple[int, ...])](first: T, second: T) -> int:
    return (first > second) - (first < second)


def _compare_periods(first: Period | None, second: Period | None) -> int:
    if not first or not second or first.overlaps(second) or (first.year is None) != (second.year is None):
        return 0
    return _compare_values(tuple(part or 0 for part in first), tuple(part or 0 for part in second))


def _parse_version(version: str) -> tuple[int, ...]:
    parts = [int(part) for part in version.split(".") if part.isdecimal()]
    return (*parts, *[0] * (3 - len(parts)))


def _rank_name_mark(identity: DocumentIdentity) -> int:
    return bool(get_pattern("newer_name").search(identity.stem)) - bool(
        get_pattern("older_name").search(identity.stem)
    )
