"""Decides whether the best evidence answers the question, or is only close to it."""

import math
import re
from collections import defaultdict
from typing import TYPE_CHECKING

from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.passages.ranking import MIN_LONG_DOCUMENT_PASSAGES
from desktop_app.search.passages.weights import Features
from desktop_app.search.question.answer_types import QUANTITY_TYPES
from desktop_app.search.question.concepts import SYNONYM_WEIGHT, get_key_terms
from desktop_app.search.question.lexicon import get_words
from desktop_app.text.matching import Phrase
from desktop_app.text.normalization import simplify_chinese

if TYPE_CHECKING:
    from desktop_app.answer.evidence import EvidenceSet

_NUMBER = re.compile(r"[\d,.\s]+")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{5}")
_MIN_COVERAGE = 0.1
_MIN_SIMILARITY = 0.8
_MAX_VALUE_GAP = 0.6
_PASSAGE_FEATURES = (
    *("logit", "similarity", "coverage", "heading_precision", "title_only", "phrase_share", "is_foreign"),
    *("lacks_quantity", "lacks_period", "has_other_period", "lacks_code", "document_coverage"),
    "foreign_similarity",
)


def compute_decision_features(search: QuestionSearch, evidence: EvidenceSet) -> Features:
    """Return the features of `evidence`, each prefixed with the question's regime."""
    plan, matcher, best = evidence.ranking.plan, evidence.ranking.matcher, evidence.items[0]
    passage, sentence = best.candidate.features, best.best_sentence.features
    sources = [best, *filter(None, [evidence.partner])]
    presence = [
        max(values)
        for values in zip(*(matcher.measure_presence(source.full_text) for source in sources), strict=True)
    ]
    missing_weights = [weight * (1 - value) for weight, value in zip(matcher.weights, presence, strict=True)]
    probabilities = _merge_like_probabilities(evidence)
    is_native = not passage["is_foreign"]
    features = {name: float(passage.get(name, 0.0)) for name in _PASSAGE_FEATURES} | {
        "bias": 1.0,
        "sentence_logit": sentence.get("logit", 0.0),
        "sentence_coverage": sentence["adjacent_coverage"],
        "excerpt_coverage": matcher.compute_coverage(presence),
        "largest_gap": is_native * max(missing_weights, default=0.0),
        "gap_count": is_native * min(sum(value < 0.5 for value in presence), 3) / 3,
        # The thesaurus knows other words for these concepts, and the excerpt has none of them.
        "known_gap": sum(
            weight
            for weight, concept, value in zip(matcher.weights, plan.concepts, presence, strict=True)
            if concept.synonyms and value < 0.5
        ),
        "value_gap": _measure_value_gap(evidence),
        "unknown_share": is_native * _compute_unknown_share(search, evidence),
        "lacks_name_nearby": passage.get("lacks_name_nearby", 0.0) * (not evidence.partner),
        "lacks_name_in_document": passage.get("lacks_name_in_document", 0.0) * (not evidence.partner),
        "probability": sum(probabilities[:3]),
        "best_probability": probabilities[0],
        "foreign_logit": passage["is_foreign"] * passage.get("logit", 0.0),
        "is_chinese": plan.language == "zh",
        "is_bound": plan.scope.is_bound,
        "expects_quantity": plan.answer_type in QUANTITY_TYPES,
        "is_open": plan.is_open,
        "concept_count": math.log(1 + len(plan.concepts)),
    }
    regime = _classify_regime(evidence)
    return {f"{regime}.{name}": value for name, value in features.items()}


def has_disqualifier(evidence: EvidenceSet) -> bool:
    """Return whether the best excerpt lacks the type of value, thing, code or period that is asked for."""
    plan, best = evidence.ranking.plan, evidence.items[0]
    codes = [concept.text for concept in plan.concepts if concept.is_code and _CODE.match(concept.text)]
    is_figure = plan.answer_type in ("amount", "number")
    return bool(
        all(sentence.features["lacks_answer_type"] for sentence in best.sentences)
        or _is_unrelated(evidence)
        or _measure_value_gap(evidence) > _MAX_VALUE_GAP
        or best.candidate.features.get("has_other_part_of_year")
        or (is_figure and best.candidate.features.get("has_other_period"))
        or (_classify_regime(evidence) != "provision" and _has_sibling_instead(evidence))
        or not all(Phrase(code).find_spans(f"{best.full_text} {best.text.text}") for code in codes)
    )


def _merge_like_probabilities(evidence: EvidenceSet) -> list[float]:
    """Return the excerpts' probabilities, summed over those that differ only in their numbers.

    Contracts from one template share the probability of a clause, which is no less an answer for that.
    """
    probabilities: defaultdict[object, float] = defaultdict(float)
    for item in evidence.items:
        is_row = item.candidate.passage.headers
        probabilities[item if is_row else _NUMBER.sub("", item.candidate.body)] += item.probability
    return list(probabilities.values())


def _is_unrelated(evidence: EvidenceSet) -> bool:
    """Return whether the excerpt is merely the best of a document that is silent on the question."""
    matcher, best = evidence.ranking.matcher, evidence.items[0]
    features = best.candidate.features
    return (
        not features["is_foreign"]
        and matcher.compute_coverage(matcher.measure_presence(best.full_text)) < _MIN_COVERAGE
        and features.get("similarity", 0) < _MIN_SIMILARITY
        and features.get("logit", -1) < 0
    )


def _has_sibling_instead(evidence: EvidenceSet) -> bool:
    """Return whether the excerpt has another kind of the thing that is asked for: 物业费 for 停车费."""
    plan, text = evidence.ranking.plan, simplify_chinese(evidence.items[0].full_text)
    return any(
        concept.text[-1] in get_words("compound_head")
        and concept.text[-1] in text
        and presence < SYNONYM_WEIGHT
        and not any(character in text for character in concept.text[:-1])
        and concept.weight == 1
        for concept, presence in zip(
            plan.concepts, evidence.ranking.matcher.measure_presence(text), strict=True
        )
    )


def _classify_regime(evidence: EvidenceSet) -> str:
    """Return which of three kinds of question it is, because the same scores mean different things in each.

    A provision answers a question about rights and duties without repeating its words, and the reranker,
    which was trained on web passages, scores it low. A fact in an office document is asked for in everyday
    words. A question about a note is usually in the note's own words.
    """
    plan, best = evidence.ranking.plan, evidence.items[0]
    is_formal = best.excerpt.is_clause or best.candidate.document.passages >= MIN_LONG_DOCUMENT_PASSAGES
    if is_formal and plan.answer_type not in (*QUANTITY_TYPES, "person"):
        return "provision"
    return "document" if best.candidate.descriptor.is_formal or plan.scope.documents else "note"


def _measure_value_gap(evidence: EvidenceSet) -> float:
    """Return how much less of the question the sentences with a value of the right type cover than any."""
    matcher, best = evidence.ranking.matcher, evidence.items[0]
    headings = matcher.measure_presence(" ".join(best.candidate.headings))
    presences = [matcher.measure_presence(sentence.span.display_text) for sentence in best.sentences]
    # A value may follow the sentence that says what it is.
    coverages = [
        matcher.compute_coverage(headings, *presences[max(0, index - 1) : index + 1])
        for index in range(len(presences))
    ]
    typed = [
        coverage
        for coverage, sentence in zip(coverages, best.sentences, strict=True)
        if not sentence.features["lacks_answer_type"]
    ]
    return max(coverages) - max(typed, default=0.0)


def _compute_unknown_share(search: QuestionSearch, evidence: EvidenceSet) -> float:
    """Return the fraction of the question's concepts that no document of the library mentions."""
    is_indexed = search.context.snapshot.has_all_terms
    return evidence.ranking.matcher.compute_coverage(
        [
            not is_indexed(concept.terms) and not any(map(is_indexed, map(get_key_terms, concept.synonyms)))
            for concept in evidence.ranking.plan.concepts
        ]
    )
