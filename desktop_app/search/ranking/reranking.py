"""Rescores the top candidates with the cross-encoder."""

from typing import TYPE_CHECKING

from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.ranking.fusion import DocumentCandidate, sort_candidates
from desktop_app.store.passage_ids import make_passage_id
from desktop_app.text.normalization import simplify_chinese
from desktop_app.text.passages import estimate_tokens

if TYPE_CHECKING:
    from desktop_app.models.encoders import Reranker


def rerank_candidates(
    context: SearchContext, plan: QueryPlan, reranker: Reranker, candidates: list[DocumentCandidate]
) -> list[DocumentCandidate]:
    """Return `candidates`, best first, after adding the weighted logits of `reranker` to their scores."""
    shortlist = [
        candidate
        for candidate in candidates[: RANKING.rerank_max_documents]
        if candidate.score >= RANKING.rerank_min_score_ratio * candidates[0].score
    ]
    if _is_order_certain(plan, shortlist):
        return candidates
    requested = {
        make_passage_id(candidate.document.id, ordinal): (candidate, ordinal)
        for rank, candidate in enumerate(shortlist)
        for ordinal in candidate.rank_passages()[: 2 if rank < RANKING.rerank_two_passage_documents else 1]
    }
    query = " ".join([plan.reading.text, *plan.synonyms])
    passages = context.index.get_passages_by_id(requested)
    texts: dict[int, str] = {}
    remaining_tokens, query_tokens = (
        RANKING.rerank_token_budget,
        min(estimate_tokens(query), RANKING.rerank_max_query_tokens),
    )
    for passage in filter(None, map(passages.get, requested)):
        if (remaining_tokens := remaining_tokens - query_tokens - estimate_tokens(passage.in_context)) < 0:
            break
        texts[passage.id] = simplify_chinese(passage.in_context)
    for passage_id, logit in zip(
        texts, reranker.score_texts(query, list(texts.values())).tolist(), strict=True
    ):
        candidate, ordinal = requested[passage_id]
        candidate.rerank_logits[ordinal] = logit

    # A passage in the other language gets no head start over one that has all the words of the query.
    has_full_match = any(
        candidate.coverage >= RANKING.full_match_coverage and not candidate.is_cross_language
        for candidate in shortlist
    )
    cross_language_offset = 0 if has_full_match else RANKING.rerank_cross_language_offset
    scored = [
        (
            max(candidate.rerank_logits.values()) + cross_language_offset * candidate.is_cross_language,
            candidate,
        )
        for candidate in shortlist
        if candidate.rerank_logits
    ]
    scored.sort(key=lambda pair: -pair[0])
    weight = RANKING.rerank_followup_weight if plan.topic_document_ids else RANKING.rerank_weight
    for rank, (logit, candidate) in enumerate(scored, 1):
        candidate.ranks["rerank"] = rank
        # The offset from the lowest logit is non-negative, so no candidate drops below an unscored one.
        candidate.score += weight * (logit - scored[-1][0])
        min_logit = min(candidate.rerank_logits.values())
        for ordinal, passage_logit in candidate.rerank_logits.items():
            candidate.passages[ordinal] += RANKING.rerank_passage_scale * weight * (passage_logit - min_logit)
    # A name-only match has no passage to score, so it gets the largest boost.
    for candidate in shortlist if scored else ():
        if not candidate.passages:
            candidate.score += weight * (scored[0][0] - scored[-1][0])
    return sort_candidates(candidates)


def _is_order_certain(plan: QueryPlan, shortlist: list[DocumentCandidate]) -> bool:
    """Return whether the order of `shortlist` is certain enough to skip reranking."""
    if len(shortlist) == 1:
        return len(shortlist[0].passages) < 2
    # The keyword index distinguishes near-identical identifiers, and the reranker does not.
    first, *others = shortlist
    return (
        plan.has_identifier
        and len(plan.words) < RANKING.exact_match_word_limit
        and first.coverage
        > max(
            RANKING.exact_match_coverage,
            RANKING.exact_match_margin * max(candidate.coverage for candidate in others),
        )
    )
