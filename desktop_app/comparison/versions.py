"""Finds the other versions of a document, the other mails of its thread or the meetings of its series."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.comparison.identity import DocumentIdentity, Relation, find_relation, load_identities
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.ordering import is_superseded_by, sort_oldest_first
from desktop_app.results import Document
from desktop_app.store.index import IndexStore
from desktop_app.store.keyword.reader import KeywordSnapshot
from desktop_app.text.normalization import normalize_text
from desktop_app.text.terms import extract_terms

_OPENING_PASSAGES = 3
_MAX_TERMS = 60
_MIN_NAME_SHARE = 0.9
_MIN_OPENING_SHARE = 0.4
_MAX_CANDIDATES = 40
_MAX_TERM_FREQUENCY = 20_000  # a commoner term identifies nothing, and its postings are slow to read
_MAX_REORDERED_HITS = 20


class Family(NamedTuple):
    relation: Relation | None  # None if the document is the only member
    members: list[DocumentIdentity]  # oldest first, without copies

    def get_member(self, document: Document) -> DocumentIdentity | None:
        return next((member for member in self.members if member.document.digest == document.digest), None)


def find_family(
    index: IndexStore, snapshot: KeywordSnapshot, document: Document, is_accepted: Callable[[int], bool]
) -> Family:
    """Return `document` and its related documents, of those whose id `is_accepted`."""
    (own,) = load_identities(index, [document])
    candidates = index.get_documents(_find_candidate_ids(snapshot, own, is_accepted)).values()
    distinct = {other.digest: other for other in candidates if other.digest != document.digest}
    relations = [
        (find_relation(own, other), other) for other in load_identities(index, list(distinct.values()))
    ]
    for relation in ("thread", "version", "series"):
        if members := [other for found, other in relations if found == relation]:
            return Family(relation, sort_oldest_first([own, *members]))
    return Family(None, [own])


def find_versions(
    index: IndexStore, snapshot: KeywordSnapshot, document: Document, is_accepted: Callable[[int], bool]
) -> list[DocumentIdentity]:
    """Return the versions of `document`, itself included, oldest first."""
    family = find_family(index, snapshot, document, is_accepted)
    return family.members if family.relation == "version" else load_identities(index, [document])


def order_latest_first(index: IndexStore, query: str, documents: Sequence[Document]) -> list[int]:
    """Return the indexes of the ranked `documents` in their new order.

    If `query` asks for the latest of something, each document's successors move before it.
    """
    order = list(range(len(documents)))
    if not get_pattern("asks_latest").search(normalize_text(query)):
        return order
    identities = load_identities(index, list(documents[:_MAX_REORDERED_HITS]))
    for position in range(len(identities)):
        for other in range(position + 1, len(identities)):
            earlier, later = identities[order[position]], identities[order[other]]
            if is_superseded_by(earlier, later) and find_relation(earlier, later):
                order.insert(position, order.pop(other))
    return order


def _find_candidate_ids(
    snapshot: KeywordSnapshot, own: DocumentIdentity, is_accepted: Callable[[int], bool]
) -> list[int]:
    """Return the ids of the documents that share the most rare terms with the name and opening of `own`."""
    opening = "".join(
        passage.text for passage in own.index.get_passages(own.document.id, 0, _OPENING_PASSAGES)
    )
    name_shares = np.maximum(
        _measure_shares(snapshot, own.name_terms), _measure_shares(snapshot, own.title_terms)
    )
    opening_shares = _measure_shares(snapshot, set(extract_terms(opening)))
    positions = np.flatnonzero((name_shares >= _MIN_NAME_SHARE) | (opening_shares >= _MIN_OPENING_SHARE))
    ranked = positions[np.argsort(-(name_shares + opening_shares)[positions], kind="stable")]
    return list(filter(is_accepted, snapshot.document_ids[ranked[:_MAX_CANDIDATES]].tolist()))


def _measure_shares(snapshot: KeywordSnapshot, terms: Collection[str]) -> NDArray[np.float32]:
    """Return, for each document of `snapshot`, the share that it has of the rarest of `terms`."""
    frequencies = sorted((snapshot.get_passage_frequency(term), term) for term in terms)
    rarest = [term for count, term in frequencies if 0 < count <= _MAX_TERM_FREQUENCY][:_MAX_TERMS]
    shares = np.zeros(len(snapshot.document_ids), np.float32)
    for term in rarest:
        shares += snapshot.match_all_terms([term])
    return shares / np.float32(len(rarest) or 1)
