"""Decides how two documents are related: as versions, as mails of a thread or as meetings of a series."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.tokens import tokenize_text
from desktop_app.results import Document
from desktop_app.store.index import IndexStore
from desktop_app.text.normalization import normalize_text
from desktop_app.text.periods import Period, find_periods
from desktop_app.text.scripts import has_han
from desktop_app.text.structure import Profile
from desktop_app.text.terms import extract_terms

type Relation = Literal["version", "thread", "series"]

_MIN_COMPARABLE_SIMILARITY = 0.25
_MIN_TEMPLATE_SIMILARITY = 0.75
_MIN_VERSION_SIMILARITY = 0.5
_MIN_MARKED_SIMILARITY = 0.1  # for equal names with different version marks
_MIN_UNTITLED_SIMILARITY = 0.8
_MIN_NAME_OVERLAP = 0.5
_SAMPLE_PASSAGES = 60
_SHINGLE_TOKENS = 3
_ADDRESS = re.compile(r"[^\s<>]+@[^\s<>]+")
_COMPACT_DATE = re.compile(r"(?<![\da-z-])(?:(?:19|20)\d\d)?(?:0[1-9]|1[0-2])[0-3]\d(?!\d)")


@dataclass(frozen=True)
class DocumentIdentity:
    """A document with the features that relate it to others. Its text is loaded on first use."""

    document: Document
    profile: Profile
    index: IndexStore = field(compare=False, repr=False)

    @cached_property
    def stem(self) -> str:
        return normalize_text(os.path.splitext(self.document.name)[0]).replace("_", " ")

    @cached_property
    def name_terms(self) -> frozenset[str]:
        """The terms of the file name, without version marks and dates."""
        return _extract_base_terms(self.stem)

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return _extract_base_terms(
            normalize_text(self.profile.thread or self.profile.title or self.document.title)
        )

    @cached_property
    def period(self) -> Period | None:
        """The period that the document reports on, or else the one in its file name."""
        if self.profile.period:
            return Period.from_iso_dates(*self.profile.period)
        return next((mention.period for mention in find_periods(self.stem)), None)

    @cached_property
    def text(self) -> str:
        """The start of the text, which is enough to recognize a version."""
        passages = self.index.get_passages(self.document.id, 0, _SAMPLE_PASSAGES)
        return "".join(passage.text for passage in passages if passage.role not in ("running", "contents"))

    @cached_property
    def text_terms(self) -> frozenset[str]:
        return frozenset(extract_terms(self.text))

    @cached_property
    def shingles(self) -> frozenset[tuple[str, ...]]:
        keys = ["0" if key[-1].isdigit() else key.lower() for key in tokenize_text(self.text).keys]
        return frozenset(zip(*(keys[offset:] for offset in range(_SHINGLE_TOKENS)), strict=False))

    def has_kind(self, kind: Literal["meeting", "periodical"]) -> bool:
        return bool(get_pattern(kind).search(f"{self.stem}\n{self.profile.title}"))


def load_identities(index: IndexStore, documents: list[Document]) -> list[DocumentIdentity]:
    profiles = index.get_profiles([document.id for document in documents])
    return [DocumentIdentity(document, profiles[document.id], index) for document in documents]


def measure_similarity(first: DocumentIdentity, second: DocumentIdentity) -> float:
    """Return the Dice coefficient of the texts' shingles. Numbers count as equal."""
    return 2 * len(first.shingles & second.shingles) / (len(first.shingles) + len(second.shingles) or 1)


def is_comparable(first: DocumentIdentity, second: DocumentIdentity) -> bool:
    """Return whether `first` and `second` share enough text, beyond boilerplate, for a useful diff."""
    is_separate = _has_other_subject(first, second) or _has_other_parties(first, second)
    threshold = _MIN_TEMPLATE_SIMILARITY if is_separate else _MIN_COMPARABLE_SIMILARITY
    return measure_similarity(first, second) >= threshold


def find_relation(first: DocumentIdentity, second: DocumentIdentity) -> Relation | None:
    if first.profile.sender or second.profile.sender:
        is_same_subject = first.profile.thread and first.profile.thread == second.profile.thread
        return "thread" if is_same_subject and _has_common_correspondents(first, second) else None
    is_same_name = bool(first.name_terms) and first.name_terms == second.name_terms
    is_same_title = bool(first.title_terms) and first.title_terms == second.title_terms
    if _is_other_period_of_series(first, second):
        is_meeting = first.has_kind("meeting") and (is_same_name or is_same_title)
        return "series" if is_meeting and not _has_other_subject(first, second) else None
    is_marked = is_same_name and first.stem != second.stem and _has_version_mark(first, second)
    if is_marked:
        threshold = _MIN_MARKED_SIMILARITY
    elif is_same_name or is_same_title or _has_similar_name(first, second):
        threshold = _MIN_VERSION_SIMILARITY
    elif not (first.title_terms and second.title_terms):
        threshold = _MIN_UNTITLED_SIMILARITY
    else:
        return None
    if measure_similarity(first, second) < threshold:
        return None
    is_template = not is_marked and (_has_other_subject(first, second) or _has_other_parties(first, second))
    return None if is_template else "version"


def _extract_base_terms(name: str) -> frozenset[str]:
    for mention in reversed(find_periods(name)):
        name = f"{name[: mention.start]} {name[mention.end :]}"
    for pattern in (
        get_pattern("version_number"),
        get_pattern("version_mark"),
        get_pattern("copy_mark"),
        _COMPACT_DATE,
    ):
        name = pattern.sub(" ", name)
    terms = extract_terms(name.replace("-", " "))
    return frozenset(term for term in terms if len(term) > 1 or not has_han(term))


def _has_version_mark(*identities: DocumentIdentity) -> bool:
    patterns = get_pattern("version_number"), get_pattern("version_mark")
    return any(pattern.search(identity.stem) for identity in identities for pattern in patterns)


def _has_similar_name(first: DocumentIdentity, second: DocumentIdentity) -> bool:
    return any(
        len(old & new) > _MIN_NAME_OVERLAP * min(len(old), len(new))
        for old, new in ((first.name_terms, second.name_terms), (first.title_terms, second.title_terms))
    )


def _is_other_period_of_series(first: DocumentIdentity, second: DocumentIdentity) -> bool:
    """Return whether `first` and `second` are reports or meeting notes of different periods or dates."""
    if not any(first.has_kind(kind) and second.has_kind(kind) for kind in ("meeting", "periodical")):
        return False
    if first.period and second.period:
        return first.period != second.period
    return first.profile.date != second.profile.date and not _has_version_mark(first, second)


def _has_other_subject(first: DocumentIdentity, second: DocumentIdentity) -> bool:
    """Return whether each document's name or title has a term that occurs only in that document's text."""
    return all(
        ((own.name_terms | own.title_terms) & own.text_terms) - other.text_terms - other.name_terms
        for own, other in ((first, second), (second, first))
    )


def _has_other_parties(first: DocumentIdentity, second: DocumentIdentity) -> bool:
    # A draft may leave a party blank, so each must have a party that the other lacks.
    return all(
        any(not other.text_terms.issuperset(extract_terms(party)) for party in own.profile.parties)
        for own, other in ((first, second), (second, first))
    )


def _has_common_correspondents(first: DocumentIdentity, second: DocumentIdentity) -> bool:
    """Return whether the mails share two addresses. One is not enough, since it may be the user's."""
    old, new = (
        {(_ADDRESS.findall(name) or [name])[0].lower() for name in (profile.sender, *profile.recipients)}
        for profile in (first.profile, second.profile)
    )
    is_reply = any(mail.document.title.casefold().strip() != mail.profile.thread for mail in (first, second))
    return is_reply and len(old & new) >= min(2, len(old) - 1, len(new) - 1) and bool(old & new)
