"""Finds the versions that a normalized question refers to: "the draft", "v2", 签署版."""

from collections.abc import Sequence

from desktop_app.comparison.identity import DocumentIdentity
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.text.periods import Period
from desktop_app.text.section_numbers import normalize_section_number

_VERSION_REFERENCES = ("version_number", "first_version", "draft_version", "last_version", "previous_version")
_NON_TOPIC_PATTERNS = (
    *("both_versions", "previous_version", "version_number", "first_version", "last_version"),
    *("draft_version", "version_mark", "comparison_filler"),
)


def remove_comparison_words(question: str) -> str:
    """Return what `question` says about the documents and the topic."""
    for key in _NON_TOPIC_PATTERNS:
        question = get_pattern(key).sub(" ", question)
    return question


def count_version_references(question: str) -> int:
    """Return how many versions the normalized `question` refers to."""
    if get_pattern("both_versions").search(question):
        return 2
    spans = sorted(
        match.span() for key in _VERSION_REFERENCES for match in get_pattern(key).finditer(question)
    )
    # Adjacent words name one version: "the final signed lease", "draft v2".
    return sum(not i or bool(question[spans[i - 1][1] : start].strip()) for i, (start, _) in enumerate(spans))


def find_mentioned_versions(
    question: str, periods: Sequence[Period], versions: Sequence[DocumentIdentity]
) -> list[DocumentIdentity]:
    """Return those of `versions`, which are oldest first, that `question` or its `periods` refer to."""
    by_number = _index_by_number(versions)
    mentioned = [by_number[number] for number in _list_numbers(question) if number in by_number]
    for period in periods:
        mentioned += [version for version in versions if _is_from_period(version, period)][-1:]
    drafts = [version for version in versions if version.profile.status == "draft"]
    if get_pattern("first_version").search(question):
        mentioned.append(versions[0])
    elif get_pattern("draft_version").search(question) and not set(drafts) & set(mentioned):
        mentioned += drafts[-1:]
    if match := get_pattern("last_version").search(question):
        agreed = [version for version in versions if version.profile.status in ("signed", "final")]
        is_newest = get_pattern("asks_latest").search(match[0])
        mentioned.append((versions if is_newest or not agreed else agreed)[-1])
    return mentioned


def find_missing_number(question: str, versions: Sequence[DocumentIdentity]) -> str | None:
    by_number = _index_by_number(versions)
    return next((number for number in _list_numbers(question) if number not in by_number), None)


def _list_numbers(question: str) -> list[str]:
    matches = get_pattern("version_number").finditer(question)
    return [
        normalize_section_number(match["number"] or match["ordinal"]).removesuffix(".0") for match in matches
    ]


def _index_by_number(versions: Sequence[DocumentIdentity]) -> dict[str, DocumentIdentity]:
    return {version.profile.version.removesuffix(".0"): version for version in versions}


def _is_from_period(version: DocumentIdentity, period: Period) -> bool:
    date = version.profile.date
    own = version.period or (Period.from_iso_dates(date, date) if date else None)
    return bool(own and own.is_within(period))
