"""Multi-hop retrieval: searches for the entities in top hits that cover only part of a question."""

import dataclasses

from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.query.mentions import find_title_mentions
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.query.term_weights import is_entity, weight_text, weight_words
from desktop_app.search.ranking.fusion import DocumentCandidate, make_candidate, sort_candidates
from desktop_app.search.retrieval.keyword_retriever import KeywordHit, get_content_key, retrieve_by_keywords
from desktop_app.text.normalization import normalize_keeping_case
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import segment_words


def expand_multi_hop(
    context: SearchContext, plan: QueryPlan, candidates: list[DocumentCandidate], idf: dict[str, float]
) -> list[DocumentCandidate]:
    """Return `candidates`, best first, after adding or boosting the documents that the top ones refer to."""
    top_score = candidates[0].score
    candidates_by_key = {get_content_key(candidate.document): candidate for candidate in candidates}
    boosts: dict[object, float] = {}
    for source in candidates[: RANKING.hop_source_documents]:
        for hit, boost in _retrieve_linked_documents(context, plan, source, idf):
            key = get_content_key(hit.document)
            candidates_by_key.setdefault(key, make_candidate(hit))
            boosts[key] = max(boosts.get(key, 0), boost * source.score**2 / top_score)
    for rank, key in enumerate(sorted(boosts, key=lambda key: -boosts[key]), 1):
        if candidates_by_key[key] is not candidates[0]:
            candidates_by_key[key].ranks["hop"] = rank
            # The boosted score stays below `top_score`, so the first candidate keeps its rank.
            candidates_by_key[key].score += (top_score - candidates_by_key[key].score) * min(
                boosts[key] / top_score, RANKING.hop_max_boost_ratio
            )
    return sort_candidates(list(candidates_by_key.values()))


def _retrieve_linked_documents(
    context: SearchContext, plan: QueryPlan, source: DocumentCandidate, idf: dict[str, float]
) -> list[tuple[KeywordHit, float]]:
    """Return hits for the entities in `source` and the query terms that it lacks, each with its boost."""
    passage_runs = (
        context.index.get_passages(source.document.id, n - 1, n - 1)
        for n in source.rank_passages()[: RANKING.hop_source_passages]
    )
    text = normalize_keeping_case(
        " ".join(passage.in_context for passages in passage_runs for passage in passages)
    )
    source_terms = set(extract_terms(text))
    missing_terms = {term: weight for term, weight in plan.core_terms.items() if term not in source_terms}
    if not text or plan.compute_coverage(missing_terms, idf) < RANKING.hop_min_missing_fraction:
        return []
    title_mentions = [
        mention
        for mention in find_title_mentions(context.index, text, plan.document_filter.is_accepted)
        if source.document.id not in mention.documents
    ]
    entities = [
        word
        for word in segment_words(text, context.settings.words)
        if is_entity(word) and not word.text.isdigit()
    ]
    entity_terms = {
        term: RANKING.hop_entity_weight
        for term in weight_words("", entities[: RANKING.hop_max_entities])
        if term not in plan.core_terms and len(term) > 1
    }
    if not entity_terms and not title_mentions:
        return []
    reading = dataclasses.replace(
        plan.reading,
        terms=entity_terms
        | missing_terms
        | weight_text(" ".join(mention.text for mention in title_mentions[: RANKING.hop_max_titles])),
    )
    hits = retrieve_by_keywords(
        context, dataclasses.replace(plan, reading=reading, core_terms=missing_terms), RANKING.hop_depth
    ).hits
    hits = [hit for hit in hits if hit.document.id != source.document.id]
    mentioned_ids = {document for mention in title_mentions for document in mention.documents}
    return [
        (
            hit,
            (
                RANKING.hop_match_boost * (hit.score / hits[0].score) ** 2
                + RANKING.hop_title_boost * (hit.document.id in mentioned_ids)
            ),
        )
        for hit in hits
    ]
