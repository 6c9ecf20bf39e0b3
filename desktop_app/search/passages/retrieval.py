"""Collects the passages that may answer a question, by keyword and by meaning."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.results import Document
from desktop_app.search.context import SearchContext
from desktop_app.search.passages.candidates import ConceptMatcher, PassageCandidate, compute_text_features
from desktop_app.search.passages.pool import PassagePool
from desktop_app.search.query.term_weights import merge_term_weights, weight_text
from desktop_app.search.question.concepts import get_key_terms
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.search.question.thesaurus import make_match_key
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.search.retrieval.keyword_retriever import get_content_key, retrieve_by_keywords
from desktop_app.search.retrieval.vector_retriever import VectorHit
from desktop_app.search.scope.descriptors import describe_document
from desktop_app.store.passage_ids import get_document_id
from desktop_app.text.terms import extract_terms

_DOCUMENT_DEPTH = 20  # of the keyword search that chooses the documents for a question without a bound scope
_PASSAGE_DEPTH = 24  # of each passage ranking
_SYNONYM_TERM_WEIGHT = 0.35
_MAX_QUERY_CHARACTERS = 260  # the reranker reads the question again with every passage
_GLOSS_PASSAGE_COUNT = 2
_MAX_GLOSSES = 3
_IDF_SMOOTHING = 1.5  # in a small library, every word that occurs at all looks common


class RetrievedPassages(NamedTuple):
    candidates: list[PassageCandidate]  # in no order
    matcher: ConceptMatcher
    reranker_query: str


def retrieve_passages(
    context: SearchContext,
    plan: QuestionPlan,
    retrieve_by_vector: Callable[[DocumentFilter], list[VectorHit]],
    depth: int = _PASSAGE_DEPTH,
) -> RetrievedPassages:
    scope = plan.scope
    documents = {document.id: document for document in scope.documents}
    vector_hits: list[VectorHit] = []
    if documents:
        selection = np.array(sorted(documents), np.int64)
        vector_hits += retrieve_by_vector(
            DocumentFilter(context.index, context.snapshot, selection, policy=context.selector.policy)
        )[:depth]
    if not scope.is_bound:
        vector_hits += retrieve_by_vector(plan.query.document_filter)[:depth]
        topic_ids = filter(plan.query.document_filter.is_accepted, plan.query.topic_document_ids)
        others = [*_retrieve_documents(context, plan), *(hit.document for hit in vector_hits)]
        documents |= {document.id: document for document in others} | context.index.get_documents(topic_ids)
    originals: dict[object, Document] = {}
    for document in documents.values():
        originals.setdefault(get_content_key(document), document)
    documents = {document.id: document for document in originals.values()}

    pool = PassagePool(context.snapshot, documents, local_idf=scope.is_bound)
    concept_scores = [pool.score_concept(concept) for concept in plan.concepts]
    matcher = ConceptMatcher(
        plan.concepts,
        [
            (scores.idf + _IDF_SMOOTHING) * concept.weight
            for scores, concept in zip(concept_scores, plan.concepts, strict=True)
        ],
    )

    def combine(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
        weighted = (array * weight for array, weight in zip(arrays, matcher.weights, strict=True))
        return sum(weighted, np.zeros(len(pool.passage_ids)))

    columns: dict[str, NDArray[Any]] = {
        "bm25": pool.score_terms(weight_text(plan.asking_text, context.settings.words)),
        "expanded_bm25": combine([scores.passages for scores in concept_scores]),
        "neighborhood_coverage": combine([scores.in_neighborhood for scores in concept_scores]),
        "document_coverage": combine([scores.in_document for scores in concept_scores]),
    }
    names = [scores for scores, concept in zip(concept_scores, plan.concepts, strict=True) if concept.is_name]
    if names:
        columns["lacks_name_nearby"] = 1 - np.mean([scores.in_neighborhood for scores in names], axis=0)
        columns["lacks_name_in_document"] = 1 - np.mean([scores.in_document for scores in names], axis=0)

    in_scope = np.isin(get_document_id(pool.passage_ids), [document.id for document in scope.documents])
    is_selected = np.isin(pool.passage_ids, [hit.passage.id for hit in vector_hits])
    lexical = columns["bm25"] + columns["expanded_bm25"]
    for scores in (
        lexical,
        lexical * in_scope,
        lexical + 2 * columns["neighborhood_coverage"] * (lexical > 0),
    ):
        is_selected[_select_top(scores * pool.is_passage, depth)] = True
    indices = np.flatnonzero(is_selected).tolist()
    passages = context.index.get_passages_by_id(pool.passage_ids[indices].tolist())
    profiles = context.index.get_profiles(list({get_document_id(passage_id) for passage_id in passages}))

    candidates = []
    for index in indices:
        if not (passage := passages.get(int(pool.passage_ids[index]))) or not passage.text.strip():
            continue
        document = documents[get_document_id(passage.id)]
        candidate = PassageCandidate(
            describe_document(document, profiles[document.id]), passage, is_in_scope=bool(in_scope[index])
        )
        if candidate.is_in_scope or _has_names(candidate, scope.names):
            features = compute_text_features(plan, matcher, candidate)
            candidate.features = {name: float(column[index]) for name, column in columns.items()} | features
            candidate.features["is_outside_scope"] = bool(scope.documents) and not candidate.is_in_scope
            candidate.features["is_topic"] = document.id in plan.query.topic_document_ids
            if features["is_foreign"]:
                # A name that no document spells this way may be translated in this one.
                lacks = [not scores.in_document[index] for scores in names if scores.in_document.any()]
                candidate.features |= {"lacks_name_nearby": 0.0, "lacks_name_in_document": float(any(lacks))}
            candidates.append(candidate)
    return RetrievedPassages(candidates, matcher, _build_reranker_query(plan, candidates))


def _retrieve_documents(context: SearchContext, plan: QuestionPlan) -> list[Document]:
    terms = dict(plan.reading.terms)
    merge_term_weights(terms, weight_text(plan.asking_text, context.settings.words))
    for concept in plan.concepts:
        for synonym_terms in map(get_key_terms, concept.synonyms):
            merge_term_weights(terms, dict.fromkeys(synonym_terms, _SYNONYM_TERM_WEIGHT / len(synonym_terms)))
    query = replace(plan.query, reading=replace(plan.reading, terms=terms))
    return [hit.document for hit in retrieve_by_keywords(context, query, _DOCUMENT_DEPTH).hits]


def _build_reranker_query(plan: QuestionPlan, candidates: Sequence[PassageCandidate]) -> str:
    """Return the asking text, with the documents' own word after each word that they do not use."""
    best = sorted(candidates, key=lambda candidate: -candidate.features["expanded_bm25"])[
        :_GLOSS_PASSAGE_COUNT
    ]
    keys = [make_match_key(f"{' '.join(candidate.headings[-1:])} {candidate.body}") for candidate in best]
    query = plan.asking_text[:_MAX_QUERY_CHARACTERS]
    glosses: set[str] = set()
    for concept in plan.concepts:
        if any(concept.match_key in key for key in keys) or len(glosses) == _MAX_GLOSSES:
            continue
        spellings = [spelling for key, spelling in concept.synonyms.items() if key in keys[0]] if keys else []
        gloss = max(spellings, key=len, default="")
        if gloss and gloss not in glosses and gloss not in query.lower():
            query = query.replace(concept.text, f"{concept.text} ({gloss})", 1)
            glosses.add(gloss)
    return query


def _select_top(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    indices = np.flatnonzero(scores > 0)
    return indices[np.argsort(-scores[indices], kind="stable")[:count]]


def _has_names(candidate: PassageCandidate, names: Sequence[str]) -> bool:
    return not names or set(extract_terms(f"{candidate.context} {candidate.body}")) >= {
        term for name in names for term in extract_terms(name)
    }
