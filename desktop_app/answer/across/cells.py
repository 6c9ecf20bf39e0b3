"""Answers one question from one document, for a cell of a per-document table."""

import math
from dataclasses import replace
from typing import NamedTuple

from desktop_app.answer.across.cell_values import (
    ValueType,
    classify_value_type,
    extract_value,
    find_values,
    join_lines,
)
from desktop_app.answer.across.lexicon import get_words
from desktop_app.answer.evidence import Evidence, EvidenceSet, collect_evidence
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.messages import Message
from desktop_app.results import Document
from desktop_app.search.passages.candidates import ConceptMatcher
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.search.scope.resolver import Scope

_RETRIEVAL_DEPTH = 9
_MAX_CELL_CHARACTERS = 300
_MAX_SENTENCES = 4  # of an excerpt, that are searched for a value
_MIN_PROBABILITY = 0.03
_MIN_COVERAGE = 0.7
_MIN_PARTIAL_COVERAGE = 0.3
_MIN_SIMILARITY = 0.85
_MAX_RIVAL_GAP = 0.7  # in log odds; another value this close to the best is reported


class AnswerCell(NamedTuple):
    text: str
    span: SentenceSpan


class _Option(NamedTuple):
    item: Evidence
    span: SentenceSpan
    coverage: float  # of the question's concepts, by the sentence and its headings
    has_value: bool
    score: float


def plan_cell(search: QuestionSearch, plan: QuestionPlan, document: Document, question: str) -> QuestionPlan:
    return search.restrict_plan(replace(plan, scope=Scope(), previous=None), [document], question)


def find_opening(search: QuestionSearch, document: Document, text: str = "") -> SentenceSpan | None:
    """Return the first opening passage of `document` that has `text`."""
    for passage in search.context.index.get_passages(document.id, 0, 5):
        if passage.text.strip() and text in " ".join(passage.text.split()):
            return PassageSpan(document, [passage]).get_span(passage.start, passage.start + len(passage.text))
    return None


def find_cell(search: QuestionSearch, plan: QuestionPlan, token_budget: int) -> AnswerCell | None:
    """Return the answer of the one document that `plan` is bound to, or None if it has no answer."""
    document, value_type = plan.scope.documents[0], classify_value_type(plan)
    if value_type == "parties":
        parties = search.context.index.get_profiles([document.id])[document.id].parties
        if parties and (span := find_opening(search, document, parties[0])):
            return AnswerCell("; ".join(parties), span)
    # The value stands for a word such as "period" or "amount", so the clause need not have that word.
    concepts = tuple(
        concept for concept in plan.concepts if concept.text.lower() not in get_words("value_noun")
    )
    if concepts and value_type != "text":
        plan = replace(plan, concepts=concepts)
    ranking = search.rank_candidates(plan, search.retrieve_candidates(plan, _RETRIEVAL_DEPTH), token_budget)
    evidence, matcher = collect_evidence(search, ranking), ranking.matcher
    options = [_build_option(item, matcher, value_type) for item in evidence.items]
    options = [option for option in options if _is_supported(option, evidence, value_type)]
    if not options:
        return None
    best = max(options, key=lambda option: option.score)
    text = join_lines(best.span.display_text)
    value = extract_value(
        text,
        _adapt_type(value_type, best.span),
        lambda part: matcher.compute_coverage(matcher.measure_presence(part)),
    )
    if not value:
        is_long = len(text) > _MAX_CELL_CHARACTERS
        return AnswerCell(text[:_MAX_CELL_CHARACTERS].rstrip() + "…" * is_long, best.span)
    has_rival = any(
        option.has_value
        and option.score > best.score - _MAX_RIVAL_GAP
        and value not in option.span.single_line_text
        for option in options
    )
    if has_rival:
        value = Message("operations.cell_has_rivals", value=value).localize(plan.language)
    return AnswerCell(value, best.span)


def _adapt_type(value_type: ValueType, span: SentenceSpan) -> ValueType:
    return "row_amount" if value_type == "amount" and span.passage.headers else value_type


def _build_option(item: Evidence, matcher: ConceptMatcher, value_type: ValueType) -> _Option:
    """Return the best sentence of `item`, preferring one that has a value of `value_type`."""
    in_headings = matcher.measure_presence(" | ".join(item.candidate.headings))
    options = []
    for sentence in sorted(item.sentences, key=lambda sentence: -sentence.score)[:_MAX_SENTENCES]:
        text = join_lines(sentence.span.display_text)
        in_text = matcher.measure_presence(text)
        coverage = matcher.compute_coverage(in_text, in_headings)
        has_value = bool(find_values(text, _adapt_type(value_type, sentence.span)))
        score = math.log(item.probability + 1e-6) + 2 * (
            coverage + matcher.compute_coverage(in_text) + has_value
        )
        options.append(_Option(item, sentence.span, coverage, has_value, score))
    return max(options, key=lambda option: option.score)


def _is_supported(option: _Option, evidence: EvidenceSet, value_type: ValueType) -> bool:
    """Return whether `option` answers. In one document, the best passage often does not."""
    features = option.item.candidate.features
    if option.has_value and option.coverage >= _MIN_COVERAGE and option.item.probability >= _MIN_PROBABILITY:
        return True
    # A paraphrase has few of the question's words, but is close to it in meaning.
    is_similar = (
        features.get("similarity", 0) >= _MIN_SIMILARITY and option.item.probability >= _MIN_PROBABILITY
    )
    if option.has_value and is_similar and option.coverage >= _MIN_PARTIAL_COVERAGE:
        return True
    if option.item is not evidence.items[0]:
        return False
    if option.has_value and features.get("logit", -1) > 0:
        return True
    min_coverage = _MIN_COVERAGE if value_type != "text" and not option.has_value else _MIN_PARTIAL_COVERAGE
    return evidence.is_answer and (option.coverage >= min_coverage or bool(features["is_foreign"]))
