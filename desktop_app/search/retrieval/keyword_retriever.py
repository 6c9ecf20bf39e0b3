"""BM25 retrieval over passages, whole documents and document names."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from desktop_app.results import Document
from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.query.term_weights import TermWeights
from desktop_app.store.keyword.reader import Floats, KeywordSnapshot

MAX_POSTINGS = 500_000  # read per query
_MIN_TERMS = 4  # kept even if they exceed `MAX_POSTINGS`
_MAX_TIE_FACTOR = 50  # hits per unit of `depth`
_LISTING_BATCH_SIZE = 500


class KeywordHit(NamedTuple):
    document: Document
    score: float  # about 1 if both a passage and the document contain every query word
    coverage: float  # BM25 of the best passage and the name, divided by the query's summed IDF
    has_query_word: bool
    passages: list[tuple[int, float]]  # ids and coverage, best first; none if only the name matched


class KeywordResult(NamedTuple):
    hits: list[KeywordHit]
    idf: dict[str, float]  # of each query term; approximate for a pruned term


def retrieve_by_keywords(context: SearchContext, plan: QueryPlan, depth: int | None) -> KeywordResult:
    """Return the best `depth` distinct documents and their duplicates, or all matches if `depth` is None."""
    snapshot, document_filter = context.snapshot, plan.document_filter
    if not len(snapshot.document_ids):
        return KeywordResult([], {})
    terms = (
        plan.reading.terms
        if document_filter.required or not depth
        else _prune_frequent_terms(snapshot, plan.reading.terms)
    )
    postings = {term: snapshot.get_postings(term) for term in terms}
    passage_scores, document_scores = snapshot.compute_scores(terms)
    idf = {
        term: postings[term].idf if term in postings else snapshot.estimate_idf(term)
        for term in plan.reading.terms
    }
    if plan.background:
        document_scores += snapshot.compute_scores(_prune_frequent_terms(snapshot, plan.background))[1]
    has_query_word = np.zeros(len(document_scores), bool)
    for term in postings.keys() & plan.get_word_terms():
        has_query_word[postings[term].documents] = True
    name_scores = passage_scores[snapshot.starts[:-1]]
    passage_scores[snapshot.starts[:-1]] = 0
    best_passage_scores = np.maximum.reduceat(passage_scores, snapshot.starts[:-1])
    total_idf = (
        sum(weight * postings[term].idf for term, weight in plan.core_terms.items() if term in postings)
        or 1.0
    )
    scores = (
        (
            best_passage_scores
            + RANKING.name_bm25_weight * name_scores
            + RANKING.document_bm25_weight * document_scores
        )
        * document_filter.candidate_mask
        / (total_idf * (1 + RANKING.document_bm25_weight))
    )

    hits: list[KeywordHit] = []
    content_keys: set[object] = set()
    positions = _iter_top_indices(scores, depth or len(scores))
    while batch := list(islice(positions, depth or _LISTING_BATCH_SIZE)):
        documents = context.index.get_documents(snapshot.document_ids[batch].tolist())
        for position in batch:
            score = float(scores[position])
            # Tied hits are all kept, because their order is decided by path afterwards.
            if (
                depth
                and len(content_keys) >= depth
                and (score < hits[-1].score or len(hits) > _MAX_TIE_FACTOR * depth)
            ):
                return KeywordResult(_sort_hits(hits), idf)
            document = documents.get(int(snapshot.document_ids[position]))
            if document and document_filter.is_accepted(document.id, position):
                start, end = snapshot.starts[position : position + 2].tolist()
                own_scores = passage_scores[start:end]
                order = (-own_scores).argsort(kind="stable")[: RANKING.passages_per_document].tolist()
                top_passages = [
                    (int(snapshot.passage_ids[start + i]), float(own_scores[i]) / total_idf)
                    for i in order
                    if own_scores[i] > 0
                ]
                hits.append(
                    KeywordHit(
                        document,
                        score,
                        float(
                            best_passage_scores[position] + RANKING.name_bm25_weight * name_scores[position]
                        )
                        / total_idf,
                        bool(has_query_word[position]),
                        top_passages,
                    )
                )
                content_keys.add(get_content_key(document))
    return KeywordResult(_sort_hits(hits), idf)


def _prune_frequent_terms(snapshot: KeywordSnapshot, terms: TermWeights) -> TermWeights:
    """Return `terms` without the most frequent ones, so that about `MAX_POSTINGS` postings are read."""
    if len(terms) * len(snapshot.passage_ids) <= MAX_POSTINGS:
        return terms
    frequencies = {term: snapshot.get_passage_frequency(term) for term in terms}
    kept: set[str] = set()
    posting_count = term_count = 0
    for term in sorted(terms, key=lambda term: frequencies[term] / terms[term]):
        if term_count >= _MIN_TERMS and posting_count + frequencies[term] > MAX_POSTINGS:
            break
        kept.add(term)
        posting_count, term_count = posting_count + frequencies[term], term_count + bool(frequencies[term])
    return {term: weight for term, weight in terms.items() if term in kept}


def get_content_key(document: Document) -> object:
    """Return a key that is equal for documents with the same content."""
    return document.digest if document.passages else document.id


def _iter_top_indices(scores: Floats, expected_count: int) -> Iterator[int]:
    """Yield the indices of the positive `scores` in descending order.

    Only the top `2 * expected_count` are sorted until more are consumed.
    """
    threshold = (
        np.partition(scores, -2 * expected_count)[-2 * expected_count]
        if len(scores) > 2 * expected_count
        else 0
    )
    for mask in (lambda: scores > threshold, lambda: (scores <= threshold) & (scores > 0)):
        indices = np.flatnonzero(mask())
        yield from indices[np.argsort(-scores[indices], kind="stable")].tolist()


def _sort_hits(hits: list[KeywordHit]) -> list[KeywordHit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.document.path, hit.document.member or ""))
