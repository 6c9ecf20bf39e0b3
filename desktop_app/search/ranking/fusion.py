"""Fuses the keyword and vector rankings with weighted reciprocal rank fusion (RRF).

Unweighted RRF ranks worse than the better retriever alone, because it ignores the quality of a hit. Here
a keyword hit is weighted by its score, and a vector hit by its similarity above a baseline.
"""

from dataclasses import dataclass, field

from desktop_app.results import Document
from desktop_app.search.config import RANKING
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.retrieval.keyword_retriever import KeywordHit, KeywordResult, get_content_key
from desktop_app.search.retrieval.vector_retriever import VectorHit
from desktop_app.store.passage_ids import get_ordinal
from desktop_app.text.matching import is_mentioned, normalize_for_title_match, normalize_title
from desktop_app.text.scripts import detect_language
from desktop_app.text.terms import extract_terms


@dataclass
class DocumentCandidate:
    """A document and its duplicates, with the scores from each ranking stage."""

    document: Document
    copies: list[Document] = field(default_factory=list)
    passages: dict[int, float] = field(default_factory=dict)  # score by ordinal, from 1
    rerank_logits: dict[int, float] = field(default_factory=dict)  # logit by ordinal
    ranks: dict[str, int] = field(default_factory=dict)
    score: float = 0.0
    coverage: float = 0.0
    has_query_word: bool = False  # it matches a query word other than a stop word or part of a word
    similarity: float = 0.0
    is_cross_language: bool = False  # its best vector hit is not in the query's language

    def rank_passages(self) -> list[int]:
        """Return the ordinals of the scored passages, best first."""
        return sorted(self.passages, key=lambda ordinal: (-self.passages[ordinal], ordinal))


def make_candidate(hit: KeywordHit, score: float = 0.0) -> DocumentCandidate:
    return DocumentCandidate(hit.document, passages=_map_coverage_by_ordinal(hit), score=score)


def _map_coverage_by_ordinal(hit: KeywordHit) -> dict[int, float]:
    return {get_ordinal(passage_id): coverage for passage_id, coverage in hit.passages}


def sort_candidates(candidates: list[DocumentCandidate]) -> list[DocumentCandidate]:
    return sorted(candidates, key=lambda c: (-c.score, c.document.path, c.document.member or ""))


def enforce_order(candidates: list[DocumentCandidate]) -> list[DocumentCandidate]:
    """Return `candidates`, after raising each score that is too low for its position in the list."""
    lower_score = 0.0
    for candidate in reversed(candidates):
        lower_score = candidate.score = max(candidate.score, lower_score + RANKING.min_score_gap)
    return candidates


def _compute_rrf_weight(rank: int, k: float = RANKING.rrf_k) -> float:
    return k / (k + rank)


def fuse_rankings(
    plan: QueryPlan, keyword_result: KeywordResult, vector_hits: list[VectorHit], vector_weight: float
) -> list[DocumentCandidate]:
    """Return the candidates of both retrievers, best first. `vector_weight` is the embedder's own weight."""
    candidates: dict[object, DocumentCandidate] = {}
    _add_keyword_hits(candidates, plan, keyword_result.hits)
    _add_vector_hits(
        candidates,
        plan,
        vector_hits,
        vector_weight,
        max((hit.coverage for hit in keyword_result.hits), default=0),
    )
    normalized_query = normalize_for_title_match(plan.reading.text)
    top_score = max((candidate.score for candidate in candidates.values()), default=0)
    for candidate in candidates.values():
        candidate.score += (
            RANKING.topic_boost_ratio
            * top_score
            * (candidate.document.id in plan.topic_document_ids)
            * (1 if candidate.has_query_word else RANKING.topic_without_match_scale)
        )
        if is_mentioned(title := normalize_title(candidate.document.title), normalized_query):
            candidate.score += RANKING.title_boost * plan.compute_coverage(
                extract_terms(title), keyword_result.idf
            )
    return sort_candidates(list(candidates.values()))


def get_or_add_candidate(
    candidates: dict[object, DocumentCandidate], document: Document
) -> DocumentCandidate:
    key = get_content_key(document)
    candidate = candidates.get(key) or candidates.setdefault(key, DocumentCandidate(document))
    if document.id != candidate.document.id and document not in candidate.copies:
        candidate.copies.append(document)
    return candidate


def _add_keyword_hits(
    candidates: dict[object, DocumentCandidate], plan: QueryPlan, hits: list[KeywordHit]
) -> None:
    weight = RANKING.identifier_keyword_weight if plan.has_identifier else 1.0
    rank, previous_score = 0, None
    for hit in hits:
        candidate = get_or_add_candidate(candidates, hit.document)
        if "keyword" not in candidate.ranks:
            rank, previous_score = rank if hit.score == previous_score else len(candidates), hit.score
            candidate.ranks["keyword"], candidate.coverage, candidate.has_query_word = (
                rank,
                hit.coverage,
                hit.has_query_word,
            )
            candidate.score = weight * hit.score * _compute_rrf_weight(rank)
            candidate.passages = _map_coverage_by_ordinal(hit)


def _add_vector_hits(
    candidates: dict[object, DocumentCandidate],
    plan: QueryPlan,
    hits: list[VectorHit],
    weight: float,
    best_coverage: float,
) -> None:
    baseline = RANKING.vector_baseline_scale * max(hits[-1].similarity, 0) if hits else 0
    rank = 0
    for hit in hits:
        candidate, ordinal = get_or_add_candidate(candidates, hit.document), get_ordinal(hit.passage.id)
        length_scale = max(len(plan.words), 1) ** RANKING.vector_length_exponent
        vector_score = weight * RANKING.vector_weight * length_scale * max(hit.similarity - baseline, 0)
        if "vector" not in candidate.ranks:
            rank += 1
            candidate.ranks["vector"], candidate.similarity = rank, hit.similarity
            candidate.score += vector_score * _compute_rrf_weight(rank)
            # Keywords cannot match a passage in another language, so it gets a similarity bonus. The
            # bonus shrinks as the best keyword hit covers more of the query.
            candidate.is_cross_language = detect_language(hit.passage.text) != plan.reading.language
            if candidate.is_cross_language:
                uncovered = max(1 - RANKING.cross_language_coverage_discount * best_coverage, 0)
                margin = max(hit.similarity - RANKING.cross_language_min_similarity, 0)
                rank_weight = _compute_rrf_weight(rank, RANKING.cross_language_rrf_k)
                candidate.score += weight * RANKING.cross_language_weight * uncovered * margin * rank_weight
        passage_weight = (
            RANKING.cross_language_passage_weight
            if candidate.is_cross_language
            else RANKING.vector_passage_weight
        )
        candidate.passages[ordinal] = candidate.passages.get(ordinal, 0) + vector_score * passage_weight
