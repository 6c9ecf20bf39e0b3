"""BM25 over the passages of a few documents, with term weights that are local to them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.search.question.concepts import SYNONYM_WEIGHT, Concept, get_key_terms
from desktop_app.store.keyword.reader import Floats, KeywordSnapshot, compute_idf
from desktop_app.store.passage_ids import get_ordinal
from desktop_app.text.scripts import has_han
from desktop_app.text.words import is_stop_word

_MAX_TERM_FREQUENCY = 150_000  # a commoner term barely changes the order, and its postings are slow to read
_NEIGHBOR_COUNT = 2


class ConceptScores(NamedTuple):
    idf: float
    passages: Floats  # BM25 of the concept or its best synonym, in units of `idf`
    in_neighborhood: NDArray[np.bool_]  # the passage or one near it mentions the concept
    in_document: NDArray[np.bool_]


class PassagePool:
    """The passages of `document_ids`. Arrays are indexed like `passage_ids`."""

    def __init__(self, snapshot: KeywordSnapshot, document_ids: Collection[int], *, local_idf: bool) -> None:
        self._snapshot, self._local_idf = snapshot, local_idf
        documents = np.flatnonzero(
            np.isin(snapshot.document_ids, list(document_ids)) & snapshot.live_documents
        )
        ranges = [np.arange(*snapshot.starts[document : document + 2]) for document in documents]
        positions = np.concatenate([np.empty(0, np.intp), *ranges])
        self.passage_ids = snapshot.passage_ids[positions]
        self.is_passage = get_ordinal(self.passage_ids) > 0  # the others stand for file names
        self._owners = np.repeat(np.arange(len(ranges)), list(map(len, ranges)))
        self._indices = np.full(len(snapshot.passage_ids), -1, np.int32)
        self._indices[positions] = np.arange(len(positions))

    def score_terms(self, weights: Mapping[str, float]) -> Floats:
        """Return each passage's BM25, as a fraction of that of an average passage with all the terms."""
        scores, total = np.zeros(len(self.passage_ids), np.float32), 0.0
        for term, weight in weights.items():
            indices, saturations, idf = self._get_postings(term)
            scores[indices] += saturations * (weight * idf)
            total += weight * idf
        return scores / np.float32(total or 1)

    def score_concept(self, concept: Concept) -> ConceptScores:
        scores = np.zeros(len(self.passage_ids), np.float32)
        term_counts = np.zeros(len(scores), np.int32)
        idf = 0.0
        for term in concept.terms:
            indices, saturations, term_idf = self._get_postings(term)
            scores[indices] += saturations / len(concept.terms)
            term_counts[indices] += 1
            idf = max(idf, term_idf)
        is_mentioned = term_counts > len(concept.terms) / 2
        base_forms = (
            [] if has_han(concept.text) or concept.match_key.strip() in concept.terms else [concept.match_key]
        )
        alternatives = [
            self._get_phrase_postings(get_key_terms(key)) for key in (*base_forms, *concept.synonyms)
        ]
        if not is_mentioned.any():  # the documents use other words for it
            idf = max((other_idf for found, _, other_idf in alternatives if len(found)), default=idf)
        for indices, saturations, synonym_idf in alternatives:
            # A common synonym of a rare word says less than the word would.
            weight = SYNONYM_WEIGHT * min(1.0, synonym_idf / (idf or 1.0))
            scores[indices] = np.maximum(scores[indices], saturations * weight)
            is_mentioned[indices] = True
        in_neighborhood = is_mentioned.copy()
        for distance in range(1, _NEIGHBOR_COUNT + 1):
            is_same_document = self._owners[distance:] == self._owners[:-distance]
            in_neighborhood[distance:] |= is_mentioned[:-distance] & is_same_document
            in_neighborhood[:-distance] |= is_mentioned[distance:] & is_same_document
        return ConceptScores(idf, scores, in_neighborhood, np.isin(self._owners, self._owners[is_mentioned]))

    def _get_postings(self, term: str) -> tuple[NDArray[np.int32], Floats, float]:
        """Return the passages with `term`, its saturated frequency in each, and its IDF."""
        if self._snapshot.get_passage_frequency(term) > _MAX_TERM_FREQUENCY:
            return np.empty(0, np.int32), np.empty(0, np.float32), 0.0
        postings = self._snapshot.get_postings(term)
        indices = self._indices[postings.passages]
        is_inside = indices >= 0
        idf = compute_idf(int(is_inside.sum()), len(self.passage_ids)) if self._local_idf else postings.idf
        return indices[is_inside], postings.passage_scores[is_inside] / np.float32(postings.idf), idf

    def _get_phrase_postings(self, terms: Sequence[str]) -> tuple[NDArray[np.int32], Floats, float]:
        """Return the passages with all of `terms` in any order, their saturated frequencies and an IDF."""
        indices, saturations, idf = self._get_postings(terms[0] if terms else "")
        for term in terms[1:]:
            if not len(indices):
                break
            other_indices, _, other_idf = self._get_postings(term)
            is_shared = np.isin(indices, other_indices)
            indices, saturations, idf = indices[is_shared], saturations[is_shared], max(idf, other_idf)
        # "up to" and "a month" are matched by chance when only their words are known.
        is_weak = len(terms) > 1 and sum(not is_stop_word(term) for term in terms) < 2
        return indices, saturations * np.float32(0.5 if is_weak else 1), idf
