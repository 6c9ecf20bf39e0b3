"""Chooses the excerpts and sentences that answer a question."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched, islice

from desktop_app.answer.decision import compute_decision_features, has_disqualifier
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.search.passages.candidates import PassageCandidate
from desktop_app.search.passages.question_search import PassageRanking, QuestionSearch
from desktop_app.search.passages.weights import Features, apply_weights
from desktop_app.search.passages.widening import Excerpt
from desktop_app.search.question.answer_types import has_answer_type
from desktop_app.search.question.lexicon import get_pattern
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.assistant_instructions import find_instruction_ranges
from desktop_app.text.matching import Phrase

_MAX_EXCERPTS = 6
_MIN_CANDIDATES = 8
_MISSING_CANDIDATE_MASS = 0.05
_SENTENCE_EXCERPTS = 3  # whose sentences are scored
_MAX_RERANKED_SENTENCES = 8
_MIN_SENTENCE_PROBABILITY = 0.03  # of an excerpt whose sentences are scored
_MIN_PARTNER_GAIN = 0.1  # the coverage that a second document must add
_ANAPHOR = re.compile(r"(?:He|She|It|They|This|These|That|Those|Such|His|Her|Its|Their)\b|[他她它其该这此]")
_FIELD = re.compile(r"[^:：.。]{1,30}(?:: |：)")


@dataclass(eq=False)
class ScoredSentence:
    span: SentenceSpan
    antecedent: SentenceSpan | None  # the sentence before it, if it starts with a pronoun
    features: Features
    score: float = 0.0


@dataclass(eq=False)
class Evidence:
    candidate: PassageCandidate
    excerpt: Excerpt
    text: PassageSpan  # the passages of `excerpt`
    probability: float  # that it is the best of the excerpts
    sentences: list[ScoredSentence] = field(default_factory=list)  # in text order

    @cached_property
    def spans(self) -> list[SentenceSpan]:
        """The excerpt, as one span for each page, without any text that addresses an assistant."""
        offset = self.excerpt.start
        cuts = [offset + cut for bounds in find_instruction_ranges(self.excerpt.text) for cut in bounds]
        ranges = batched([offset, *cuts, self.excerpt.end], 2, strict=True)
        return [span for start, end in ranges if start < end for span in self.text.split_span(start, end)]

    @property
    def full_text(self) -> str:
        """The excerpt, with the names and headers that it stands under."""
        return f"{self.candidate.context} {self.candidate.body} {self.excerpt.text}"

    @property
    def best_sentence(self) -> ScoredSentence:
        return max(self.sentences, key=lambda sentence: sentence.score)


@dataclass
class EvidenceSet:
    ranking: PassageRanking
    items: list[Evidence]  # best first
    partner: Evidence | None = None  # the second half of an answer that needs two documents
    features: Features = field(default_factory=dict)
    log_odds: float = -math.inf  # that the first items answer the question

    @property
    def is_answer(self) -> bool:
        return self.log_odds > 0


def collect_evidence(search: QuestionSearch, ranking: PassageRanking) -> EvidenceSet:
    scored = ranking.candidates[: ranking.scored_count]
    masses = {candidate: math.exp(candidate.score - scored[0].score) for candidate in scored}
    # The best of very few passages has a high probability however poor it is.
    total_mass = sum(masses.values()) + _MISSING_CANDIDATE_MASS * max(
        _MIN_CANDIDATES - len(ranking.candidates), 0
    )
    items = []
    for candidate, excerpt in islice(search.iter_excerpts(scored), _MAX_EXCERPTS):
        mass = sum(
            value
            for other, value in masses.items()
            if other is candidate
            or (
                other.document.id == candidate.document.id
                and excerpt.start <= other.passage.start < excerpt.end
            )
        )
        item = Evidence(
            candidate, excerpt, PassageSpan(candidate.document, excerpt.passages), mass / total_mass
        )
        item.sentences = _split_sentences(ranking, item)
        if item.sentences:
            items.append(item)
    if not items:
        return EvidenceSet(ranking, [])
    _score_sentences(search, ranking, items)
    evidence = EvidenceSet(ranking, items, _find_partner(ranking, items))
    evidence.features = compute_decision_features(search, evidence)
    if not has_disqualifier(evidence):
        evidence.log_odds = apply_weights(search.weights.decision, evidence.features)
    return evidence


def _split_sentences(ranking: PassageRanking, item: Evidence) -> list[ScoredSentence]:
    plan, matcher, passage = ranking.plan, ranking.matcher, item.candidate.passage
    spans = [sentence for span in item.spans for sentence in span.split_sentences()]
    spans = [field for span in spans for field in _split_fields(item, span, plan)]
    spans = [span for span in spans if sum(map(str.isalnum, span.text)) > 1]
    in_context = matcher.measure_presence(item.candidate.context)
    presences = [matcher.measure_presence(span.display_text) for span in spans]
    sentences = []
    for index, span in enumerate(spans):
        antecedent = spans[index - 1] if index and _ANAPHOR.match(span.text) else None
        features = {
            "excerpt_probability": math.log(item.probability + 1e-6),
            "is_in_passage": span.end > passage.start and span.start < passage.start + len(passage.text),
            "coverage": matcher.compute_coverage(presences[index], in_context),
            "body_coverage": matcher.compute_coverage(presences[index]),
            "adjacent_coverage": matcher.compute_coverage(
                in_context, *presences[max(0, index - 1) : index + 2]
            ),
            "lacks_answer_type": not has_answer_type(span.display_text, plan.answer_type, plan.quantities),
            "has_antecedent": bool(antecedent),
            "length": math.log(10 + len(span.text.encode())),
        }
        sentences.append(ScoredSentence(span, antecedent, features))
    return sentences


def _split_fields(item: Evidence, span: SentenceSpan, plan: QuestionPlan) -> list[SentenceSpan]:
    """Return each line of `span` if it is a form. A mail's header counts only if it is asked about."""
    lines = list(re.finditer(".+", span.text))
    if span.passage.headers or sum(bool(_FIELD.match(line[0])) for line in lines) < 2:
        return [span]
    is_mail_header = span.start == 0 and item.candidate.descriptor.profile.sender
    if is_mail_header and not get_pattern("mail_header").search(plan.text.lower()):
        return []
    return [item.text.get_span(span.start + line.start(), span.start + line.end()) for line in lines]


def _score_sentences(search: QuestionSearch, ranking: PassageRanking, items: Sequence[Evidence]) -> None:
    """Score every sentence. The reranker reads those of the best excerpts that could be the quote."""
    if search.reranker:
        readable = [
            (item, sentence)
            for item in items[:_SENTENCE_EXCERPTS]
            for sentence in item.sentences
            if item is items[0] or item.probability >= _MIN_SENTENCE_PROBABILITY
        ]
        readable.sort(key=lambda pair: -_estimate_sentence_value(pair[1].features))
        # An open question is answered by whole clauses, so the choice of sentence matters less.
        texts = {
            sentence: item.candidate.format_for_reranker(
                " ".join(span.single_line_text for span in (sentence.antecedent, sentence.span) if span)
            )
            for item, sentence in readable[: _MAX_RERANKED_SENTENCES // (2 if ranking.plan.is_open else 1)]
            if len(item.sentences) > 1
        }
        scores = search.reranker.score_texts(ranking.reranker_query, list(texts.values()))
        logits = dict(zip(texts, scores.tolist(), strict=True))
        for item in items:
            for sentence in item.sentences:
                is_unread = len(item.sentences) > 1 and sentence not in logits
                logit = logits.get(sentence, item.candidate.features["logit"])
                sentence.features |= {"logit": logit, "is_unread": is_unread}
    for item in items:
        for sentence in item.sentences:
            sentence.score = apply_weights(search.weights.sentence, sentence.features)


def _estimate_sentence_value(features: Features) -> float:
    return (
        features["excerpt_probability"]
        + 2 * features["is_in_passage"]
        + 4 * features["coverage"]
        - features["lacks_answer_type"]
    )


def _find_partner(ranking: PassageRanking, items: Sequence[Evidence]) -> Evidence | None:
    """Return the evidence from a document that the best one, or the question, names by title."""

    def is_named(item: Evidence, text: str) -> bool:
        return bool(Phrase(item.candidate.document_label.partition("(")[0]).find_spans(text))

    best, question = items[0], ranking.plan.text
    linked = [
        item
        for item in items
        if item.candidate.document_label != best.candidate.document_label
        and (
            is_named(item, best.text.text)
            or is_named(best, item.excerpt.text)
            or (is_named(item, question) and is_named(best, question))
        )
    ]
    partner = max(linked, key=lambda item: _compute_joint_coverage(ranking, best, item), default=None)
    threshold = _compute_joint_coverage(ranking, best) + _MIN_PARTNER_GAIN
    return partner if partner and _compute_joint_coverage(ranking, best, partner) >= threshold else None


def _compute_joint_coverage(ranking: PassageRanking, *items: Evidence) -> float:
    texts = (item.full_text for item in items)
    return ranking.matcher.compute_coverage(*map(ranking.matcher.measure_presence, texts))
