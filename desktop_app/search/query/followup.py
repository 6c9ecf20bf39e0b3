"""Finds the topic of a conversation, and compares a follow-up question with it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from desktop_app.results import Turn
from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.query.intent import has_unresolved_pronoun, is_complete_question, is_elliptical
from desktop_app.search.query.mentions import DocumentMention, find_file_mentions, find_title_mentions
from desktop_app.search.query.term_weights import (
    TermWeights,
    is_entity,
    merge_term_weights,
    weight_text,
    weight_words,
)
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.store.keyword.reader import Floats
from desktop_app.text.normalization import normalize_keeping_case, normalize_text
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import Word, is_stop_word, segment_words

_MAX_TURNS = 10
_MAX_TURN_LENGTH = 600  # characters
_BACKGROUND_TURNS = 3
_MAX_TOPIC_DOCUMENTS = 2
_MAX_TOPIC_WORDS = 6
_MAX_CARRIED_WORDS = 8
_SHORT_QUESTION_WORDS = 12


class ConversationTopic(NamedTuple):
    words: list[str]  # name the topic, and are added to the query
    documents: list[int]  # the ids of the documents under discussion
    # Terms of recent turns. They score documents only, so that they do not select the same passage again.
    background: TermWeights


def find_topic(
    context: SearchContext, document_filter: DocumentFilter, history: Sequence[Turn]
) -> ConversationTopic:
    """Return the most recently named topic of `history`, which must not be empty."""
    turns = [
        Turn(*(normalize_keeping_case(text[:_MAX_TURN_LENGTH]) for text in turn))
        for turn in history[-_MAX_TURNS:]
    ]
    background: TermWeights = {}
    for age, turn in enumerate(reversed(turns[-_BACKGROUND_TURNS:])):
        for text, scale in ((turn.question, 1), (turn.answer, RANKING.history_answer_scale)):
            content_terms = _select_content_terms(weight_text(text))
            merge_term_weights(
                background, content_terms, RANKING.history_weight * scale * RANKING.history_decay**age
            )
    scores = context.snapshot.compute_scores(background)[1] * document_filter.candidate_mask
    top_documents = _select_top_documents(context, scores)

    for turn in reversed(turns):
        question_mentions = _find_mentions(context, document_filter, turn.question)
        # An answer mentions many documents incidentally. It sets the topic only if it ends with a
        # question, or if the user's question named no document.
        answer_mentions = (
            _find_mentions(context, document_filter, turn.answer)
            if not question_mentions or turn.answer.rstrip().endswith("?")
            else []
        )
        if document_mentions := answer_mentions or question_mentions:
            return ConversationTopic(
                [document_mentions[-1].text], document_mentions[-1].documents, background
            )
        words = _extract_topic_words(context, turn.question, top_documents)
        if turn is turns[0] or (words and not has_unresolved_pronoun(turn.question)):
            # Earlier turns on another topic can dominate the scores, so the topic words are required.
            has_topic_words = context.snapshot.match_all_terms(extract_terms(" ".join(words)))
            return ConversationTopic(
                words, _select_top_documents(context, scores * has_topic_words) or top_documents, background
            )
    return ConversationTopic([], top_documents, background)


def _select_top_documents(context: SearchContext, scores: Floats) -> list[int]:
    """Return the ids of the documents whose `scores` are close to the maximum, best first."""
    top_indices = np.argsort(-scores)[:_MAX_TOPIC_DOCUMENTS]
    return context.snapshot.document_ids[
        top_indices[scores[top_indices] > RANKING.topic_document_ratio * scores.max(initial=0)]
    ].tolist()


def _extract_topic_words(context: SearchContext, question: str, documents: list[int]) -> list[str]:
    """Return the words of `question` that are entities, or occur in a name or title of `documents`."""
    name_terms = {
        term
        for document in context.index.get_documents(documents).values()
        for term in extract_terms(f"{document.name} {document.title}")
    }
    words = [
        word
        for word in segment_words(question, context.settings.words)
        if not is_stop_word(word.text) and len(word.text) > 1
    ]
    topic_words = [
        word.text
        for word in words
        if (is_entity(word) and not word.text.isdigit()) or name_terms.issuperset(extract_terms(word.text))
    ]
    return list(dict.fromkeys(topic_words))[:_MAX_TOPIC_WORDS]


def _find_mentions(
    context: SearchContext, document_filter: DocumentFilter, text: str
) -> list[DocumentMention]:
    """Return the documents that `text` mentions by file name or, failing that, by title."""
    files = (
        find_file_mentions(context.index, text, document_filter.is_accepted, extension_optional=False)
        if "." in text
        else []
    )
    return files or find_title_mentions(context.index, text, document_filter.is_accepted)


class TopicComparison(NamedTuple):
    # The topic's documents cover much of the question, or part of a question that matches many documents.
    matches_topic: bool = False
    # The question is complete, and another document covers far more of it.
    changes_topic: bool = False
    # It names a document, or a person, location or identifier that the topic's documents lack.
    has_new_subject: bool = False


def compare_with_topic(
    context: SearchContext,
    document_filter: DocumentFilter,
    topic: ConversationTopic,
    text: str,
    words: list[Word],
) -> TopicComparison:
    """Compare `topic` with the question `text`, whose segmentation is `words`."""
    typed = normalize_keeping_case(text)
    content_words = [word for word in words if not is_stop_word(word.text)]
    query_terms = _select_content_terms(weight_words("", content_words))
    coverage = _compute_coverage(context, topic.documents, query_terms)
    has_new_subject = _has_new_subject(context, document_filter, topic, text, words)
    if coverage >= RANKING.topic_fit_coverage or not query_terms:
        return TopicComparison(matches_topic=True, has_new_subject=has_new_subject)

    scores = context.snapshot.compute_scores(query_terms)[1]
    # Chinese omits the subject where English uses a pronoun.
    is_short_chinese = len(words) < _SHORT_QUESTION_WORDS and all(word.tag != "eng" for word in words)
    min_coverage = RANKING.generic_fit_coverage_chinese if is_short_chinese else RANKING.generic_fit_coverage
    document_count = int((scores > RANKING.generic_document_ratio * scores.max(initial=0)).sum())
    matches_topic = coverage >= min_coverage and document_count >= RANKING.generic_document_count
    changes_topic = (
        coverage < RANKING.topic_change_max_coverage
        and len(content_words) >= 2
        and is_complete_question(typed)
        and _compute_coverage(
            context, _select_top_documents(context, scores * document_filter.candidate_mask)[:1], query_terms
        )
        >= coverage + RANKING.topic_change_margin
    )
    return TopicComparison(matches_topic, changes_topic, has_new_subject)


def _select_content_terms(term_weights: TermWeights) -> TermWeights:
    return {term: weight for term, weight in term_weights.items() if weight > RANKING.content_term_weight}


def _compute_coverage(context: SearchContext, documents: list[int], query_terms: TermWeights) -> float:
    """Return the fraction of the weight of `query_terms` that occurs in `documents`."""
    covered_weight = sum(
        weight for term, weight in query_terms.items() if _has_term(context, documents, term)
    )
    return covered_weight / (sum(query_terms.values()) or 1)


def _has_term(context: SearchContext, documents: list[int], term: str) -> bool:
    matching_ids = context.snapshot.document_ids[context.snapshot.get_postings(term).documents]
    return any((matching_ids == document).any() for document in documents)


def _has_new_subject(
    context: SearchContext,
    document_filter: DocumentFilter,
    topic: ConversationTopic,
    text: str,
    words: list[Word],
) -> bool:
    """Return whether `text` names a document, or an entity that the documents of `topic` lack."""
    names = [
        word for word in words if is_entity(word) and word.tag != "nz" and any(map(str.isalpha, word.text))
    ]
    is_unknown = (
        not all(_has_term(context, topic.documents, term) for term in extract_terms(name.text))
        for name in names
        if name.frequency < RANKING.common_name_frequency or name.tag == "ns"
    )
    return any(is_unknown) or bool(_find_mentions(context, document_filter, text))


def carry_previous_question(
    context: SearchContext, topic: ConversationTopic, history: Sequence[Turn]
) -> ConversationTopic:
    """Return a topic of the last complete question's words, without the words of `topic`.

    An elliptical question such as "what about Leeds?" supplies the new subject.
    """
    question = next(
        (turn.question for turn in reversed(history) if not is_elliptical(turn.question)),
        history[-1].question,
    )
    old_subject = normalize_text(" ".join(topic.words))
    words = segment_words(normalize_keeping_case(question[:_MAX_TURN_LENGTH]), context.settings.words)
    return ConversationTopic(
        [word.text for word in words if not is_stop_word(word.text) and word.text.lower() not in old_subject][
            :_MAX_CARRIED_WORDS
        ],
        [],
        {},
    )
