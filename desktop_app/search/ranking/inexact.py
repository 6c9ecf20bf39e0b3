"""Adds the documents that match the fragments of a query, behind its exact matches."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from desktop_app.results import Document
from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.query.fragments import Fragment, is_part_of_fragment
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.query.term_weights import weight_text
from desktop_app.search.ranking.fusion import DocumentCandidate, enforce_order, get_or_add_candidate
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.search.retrieval.keyword_retriever import get_content_key
from desktop_app.store.passage_ids import get_document_id, get_ordinal
from desktop_app.text.matching import Phrase

_CHECKED_DOCUMENTS_PER_HIT = 20
_MAX_CHECKED_PASSAGES = 20  # per document and fragment


def add_inexact_matches(
    context: SearchContext, plan: QueryPlan, candidates: list[DocumentCandidate], limit: int | None
) -> list[DocumentCandidate]:
    """Return the ranked `candidates` with up to `limit` documents that match all of `plan.fragments`."""
    if not plan.fragments:
        return candidates
    corrected = {chip.typed.lower(): chip.read_as for chip in plan.reading.chips if chip.kind == "correction"}
    texts = [corrected.get(fragment.phrase.text, fragment.phrase.text) for fragment in plan.fragments]
    exact_filter = DocumentFilter(
        context.index, context.snapshot, None, [[Phrase(text, any_form=True)] for text in texts]
    )
    is_word = any(fragment.is_word for fragment in plan.fragments)
    is_code = not all(text.isalpha() for text in texts)
    leading = {
        get_content_key(candidate.document): candidate
        for candidate in candidates
        if is_word
        or (not is_code and candidate.similarity >= RANKING.inexact_max_similarity)
        or exact_filter.is_accepted(candidate.document.id)
    }
    inexact: dict[object, DocumentCandidate] = {}
    for document, passages in _iter_matching_documents(context, plan, limit):
        if get_content_key(document) not in leading:
            candidate = get_or_add_candidate(inexact, document)
            candidate.passages, candidate.coverage, candidate.has_query_word = passages, 1.0, True
            candidate.ranks.setdefault("inexact", len(inexact))
            if len(inexact) == limit:
                break
    if not inexact:
        return candidates
    trailing = [
        candidate
        for candidate in candidates
        if (key := get_content_key(candidate.document)) not in leading and key not in inexact
    ]
    return enforce_order([*leading.values(), *inexact.values(), *trailing])


def _iter_matching_documents(
    context: SearchContext, plan: QueryPlan, limit: int | None
) -> Iterator[tuple[Document, dict[int, float]]]:
    """Yield each accepted document that matches all fragments, with its passage scores by ordinal."""
    document_filter = plan.fragment_filter or plan.document_filter
    document_ids = _rank_document_ids(context, plan, document_filter)
    for document_id in islice(document_ids, limit and limit * _CHECKED_DOCUMENTS_PER_HIT):
        document = context.index.get_documents([document_id]).get(document_id)
        if not document or not document_filter.is_accepted(document_id):
            continue
        ordinal_lists = [_find_ordinals(context, fragment, document) for fragment in plan.fragments]
        if all(ordinal_lists):
            ordinals = [ordinal for ordinals in ordinal_lists for ordinal in ordinals if ordinal]
            yield document, {ordinal: float(ordinals.count(ordinal)) for ordinal in ordinals}


def _rank_document_ids(context: SearchContext, plan: QueryPlan, document_filter: DocumentFilter) -> list[int]:
    """Return the documents that may match all fragments, by the BM25 of the other query words."""
    snapshot = context.snapshot
    mask = document_filter.candidate_mask.copy()
    for fragment in plan.fragments:
        mask &= np.isin(snapshot.document_ids, get_document_id(fragment.passage_ids))
    other_words = [word.text for word in plan.words if not is_part_of_fragment(word.text, plan.fragments)]
    corrections = {
        chip.read_as for chip in plan.reading.chips if is_part_of_fragment(chip.typed, plan.fragments)
    }
    other_terms = weight_text(" ".join(word for word in other_words if word.lower() not in corrections))
    scores = snapshot.compute_scores(other_terms)[1]
    if other_terms and not any(fragment.is_distinctive for fragment in plan.fragments):
        mask &= scores > 0
    score_by_id = dict(zip(snapshot.document_ids[mask].tolist(), scores[mask].tolist(), strict=True))
    closest_first = dict.fromkeys(get_document_id(plan.fragments[0].passage_ids).tolist())
    return sorted(filter(score_by_id.__contains__, closest_first), key=lambda key: -score_by_id[key])


def _find_ordinals(context: SearchContext, fragment: Fragment, document: Document) -> list[int]:
    """Return the ordinals of the passages of `document` that match `fragment`. The name has ordinal 0."""
    if fragment.is_verified:
        return [0]
    passage_ids = fragment.list_passage_ids(document.id)
    passages = context.index.get_passages_by_id(passage_ids[:_MAX_CHECKED_PASSAGES]).values()
    if ordinals := [
        get_ordinal(passage.id) for passage in passages if fragment.phrase.find_spans(passage.text)
    ]:
        return ordinals
    labels = [
        document.name,
        *(label for passage in passages for label in (passage.heading, *passage.headers)),
    ]
    return [0] if fragment.phrase.find_spans("\n".join(labels)) else []
