"""The names, types, periods and version status by which a question can refer to a document."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache

from desktop_app.results import Document
from desktop_app.search.question.lexicon import get_words
from desktop_app.text.normalization import normalize_text
from desktop_app.text.periods import Period, find_periods
from desktop_app.text.scripts import has_han
from desktop_app.text.structure import Profile, VersionStatus
from desktop_app.text.terms import extract_terms

_DIRECTORY_DEPTH = 3
_MIN_FORMAL_PASSAGES = 12
_BRACKETED = re.compile(r"[(（\[].*?[)）\]]|[-_ ].*")


@dataclass(frozen=True)
class NameField:
    text: str  # normalized
    terms: frozenset[str]  # with the initials of each name


@dataclass(frozen=True)
class DocumentDescriptor:
    document: Document
    profile: Profile
    title: NameField  # with the file name
    parties: NameField
    aliases: NameField
    directories: NameField
    head_types: frozenset[str]  # the Chinese type nouns that end its title or file name
    periods: tuple[Period, ...]  # that it reports on, or that its name or title states
    date: Period | None
    status: VersionStatus
    is_formal: bool  # it is long, or its title says what type of document it is


@lru_cache(maxsize=4096)
def describe_document(document: Document, profile: Profile) -> DocumentDescriptor:
    stem = os.path.splitext(document.name)[0]
    titles = list(dict.fromkeys(filter(None, [stem.replace("_", " "), document.title, profile.title])))
    directories = os.path.dirname(document.path).split(os.sep)[-_DIRECTORY_DEPTH:]
    title = _build_field([*titles, stem])
    periods = [mention.period for text in titles for mention in find_periods(text)]
    if profile.period:
        periods.append(Period.from_iso_dates(*profile.period))
    heads = [normalize_text(_BRACKETED.sub("", text)).rstrip("0123456789") for text in titles]
    head_types = frozenset(
        word for word in get_words("document_type") for head in heads if head.endswith(word)
    )
    has_type = bool(head_types or get_words("document_type") & set(re.findall("[a-z]+", title.text)))
    return DocumentDescriptor(
        document,
        profile,
        title,
        _build_field(list(profile.parties)),
        _build_field(list(profile.aliases)),
        _build_field(directories),
        head_types,
        tuple(periods),
        Period.from_iso_dates(profile.date, profile.date) if profile.date else None,
        _detect_status(title) or profile.status,
        has_type or document.passages >= _MIN_FORMAL_PASSAGES,
    )


def _build_field(names: list[str]) -> NameField:
    terms = {term for name in names for term in extract_terms(name)}
    for name in names:
        words = re.findall(r"[A-Za-z]+|&", name)
        # "IBM", "J&J" and "JnJ" are initials of the first words of a name.
        for count in range(2, min(len(words), 5) + 1):
            initials = "".join(word[0] for word in words[:count]).lower()
            terms.update(f"^{initials.replace('&', joiner)}" for joiner in ("", "n"))
    return NameField("\n".join(map(normalize_text, names)), frozenset(terms))


def _detect_status(title: NameField) -> VersionStatus:
    statuses: tuple[VersionStatus, ...] = ("draft", "signed")
    words = set(re.findall("[a-z]+", title.text))
    for status in statuses:
        if any(word in title.text if has_han(word) else word in words for word in get_words(status)):
            return status
    return ""
