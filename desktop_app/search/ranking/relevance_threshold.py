"""Drops weak candidates, so that a meaningless query returns no results."""

from collections.abc import Callable

from desktop_app.search.config import RANKING
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.query.term_weights import is_identifier
from desktop_app.search.ranking.fusion import DocumentCandidate
from desktop_app.store.keyword.reader import KeywordSnapshot
from desktop_app.text.terms import extract_token_terms
from desktop_app.text.words import Word


def apply_relevance_threshold(
    plan: QueryPlan,
    snapshot: KeywordSnapshot,
    candidates: list[DocumentCandidate],
    count_tokens: Callable[[str], int] | None,
) -> list[DocumentCandidate]:
    """Return the `candidates` that are relevant enough to show.

    `count_tokens` returns the number of embedder tokens in a word. It is None without an embedder.
    """
    if plan.document_filter.required:
        return candidates
    # A meaningless query also has near neighbors, so it is detected from its words instead.
    words = plan.words[: RANKING.known_word_sample_size]
    known_count = sum(_is_known_word(word, snapshot, count_tokens) for word in words)
    if known_count * 2 < len(words) and known_count < RANKING.sufficient_known_words:
        return [
            candidate
            for candidate in candidates
            if candidate.has_query_word and candidate.coverage >= RANKING.unknown_words_min_coverage
        ]
    min_score = RANKING.min_score_ratio * max((candidate.score for candidate in candidates), default=0)
    return [
        candidate
        for candidate in candidates
        if candidate.has_query_word
        or candidate.coverage >= RANKING.min_coverage
        or (candidate.similarity >= RANKING.min_similarity and candidate.score >= min_score)
    ]


def _is_known_word(word: Word, snapshot: KeywordSnapshot, count_tokens: Callable[[str], int] | None) -> bool:
    """Return whether `word` is in the index or the dictionary, or has few tokens for its length."""
    if word.tag != "eng":
        if len(word.text) == 1:
            return word.frequency > RANKING.known_character_frequency
        return word.frequency > 0 or snapshot.get_passage_frequency(word.text[:2]) > 0
    if snapshot.has_all_terms(extract_token_terms(word.text)):
        return True
    if is_identifier(word) or not count_tokens:
        return False
    length = len(word.text)
    return count_tokens(word.text) <= (1 if length < 5 else 2 if length < 7 else 3 if length < 12 else 4)
