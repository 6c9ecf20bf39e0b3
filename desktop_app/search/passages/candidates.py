"""A passage that may answer a question, and the features that its text gives it."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from desktop_app.results import Document
from desktop_app.search.passages.weights import Features
from desktop_app.search.question.answer_types import has_answer_type
from desktop_app.search.question.concepts import Concept
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.search.question.thesaurus import make_match_key
from desktop_app.search.scope.descriptors import DocumentDescriptor
from desktop_app.text.normalization import simplify_chinese
from desktop_app.text.passages import HEADING_SEPARATOR, Passage, is_bare_label
from desktop_app.text.periods import find_periods
from desktop_app.text.quantities import extract_quantities
from desktop_app.text.scripts import detect_language
from desktop_app.text.terms import extract_terms

_SECONDARY_ROLES = ("contents", "references", "running", "quoted", "signature")
_MAX_CONTEXT_CHARACTERS = 90


@dataclass(eq=False)
class PassageCandidate:
    descriptor: DocumentDescriptor
    passage: Passage
    features: Features = field(default_factory=dict)
    score: float = 0.0
    is_in_scope: bool = False

    @property
    def document(self) -> Document:
        return self.descriptor.document

    @cached_property
    def body(self) -> str:
        passage = self.passage
        return passage.shown if passage.headers else " ".join((passage.body.strip() or passage.text).split())

    @cached_property
    def headings(self) -> list[str]:
        """The headings above the passage, without the document's title."""
        headings = self.passage.heading.split(HEADING_SEPARATOR)
        return [heading for heading in headings if heading and heading != self.document.title]

    @cached_property
    def document_label(self) -> str:
        return self.document.title or self.descriptor.profile.title or os.path.splitext(self.document.name)[0]

    @cached_property
    def context(self) -> str:
        """Every name that the passage stands under."""
        document, profile = self.document, self.descriptor.profile
        names = [os.path.splitext(document.name)[0], self.document_label, *profile.aliases, *self.headings]
        return " | ".join([*names, self.passage.sheet or ""])

    def format_for_reranker(self, text: str) -> str:
        """Return `text` under its nearest headings, and under the title unless the scope accounts for it."""
        named = [heading for heading in self.headings if not is_bare_label(heading)]
        headings = [heading[:_MAX_CONTEXT_CHARACTERS] for heading in named[-2:]]
        title = [] if self.is_in_scope else [self.document_label[:_MAX_CONTEXT_CHARACTERS]]
        context = " ".join(dict.fromkeys([*title, *headings]))
        return simplify_chinese(f"{context}\n{text}".strip().encode(errors="replace").decode())


class ConceptMatcher:
    """Measures how much of a question's `concepts`, weighted by `weights`, a text mentions."""

    def __init__(self, concepts: Sequence[Concept], weights: Sequence[float]) -> None:
        self.concepts = concepts
        self._presences: dict[str, list[float]] = {}  # headings repeat from passage to passage
        total = sum(weights) or 1.0
        self.weights = [weight / total for weight in weights]

    def measure_presence(self, text: str) -> list[float]:
        if text not in self._presences:
            terms, match_key = set(extract_terms(text)), make_match_key(text)
            self._presences[text] = [concept.measure_presence(terms, match_key) for concept in self.concepts]
        return self._presences[text]

    def compute_coverage(self, *presences: Sequence[float]) -> float:
        """Return the weighted fraction of the concepts that any of `presences` has."""
        return sum(weight * max(values) for weight, *values in zip(self.weights, *presences, strict=True))


def compute_text_features(
    plan: QuestionPlan, matcher: ConceptMatcher, candidate: PassageCandidate
) -> Features:
    passage, body = candidate.passage, candidate.body
    heading = next((name for name in reversed(candidate.headings) if not is_bare_label(name)), "")
    in_body, in_context, in_heading = map(matcher.measure_presence, (body, candidate.context, heading))
    presence = list(map(max, in_body, in_context, strict=True))
    body_key = make_match_key(body)
    phrases = [a.match_key + b.match_key[1:] in body_key for a, b in pairwise(plan.concepts)]
    heading_words = [word for word in make_match_key(heading).split() if word.isalpha()]
    asked_key = "".join(concept.match_key + "".join(concept.synonyms) for concept in plan.concepts)
    names = [value for value, concept in zip(presence, plan.concepts, strict=True) if concept.is_name]
    codes = [value for value, concept in zip(presence, plan.concepts, strict=True) if concept.is_code]
    given = extract_quantities(f"{candidate.context} {body}") if plan.quantities else []
    title_coverage = matcher.compute_coverage(matcher.measure_presence(candidate.document_label))
    is_foreign = detect_language(body) != plan.language
    return {
        "coverage": matcher.compute_coverage(presence),
        "body_coverage": matcher.compute_coverage(in_body),
        "heading_coverage": matcher.compute_coverage(in_heading),
        "heading_precision": _mean([f" {word} " in asked_key for word in heading_words]),
        "title_only": 0 < matcher.compute_coverage(presence) <= title_coverage < 0.99,
        "phrase_share": _mean(phrases),
        "lacks_name": 0.0 if is_foreign else _mean([value < 0.7 for value in names]),
        "lacks_code": any(value < 1 for value in codes),
        "lacks_quantity": _mean([not any(map(asked.is_entailed_by, given)) for asked in plan.quantities]),
        "lacks_answer_type": not has_answer_type(body, plan.answer_type, plan.quantities),
        "is_foreign": is_foreign,
        "is_secondary": passage.role in _SECONDARY_ROLES,
        "is_heading_only": not passage.body.strip(),
        "is_opening": candidate.is_in_scope and passage.start == 0,
        "length": math.log(20 + len(body.encode())),
        **_compute_period_features(plan, candidate),
    }


def _compute_period_features(plan: QuestionPlan, candidate: PassageCandidate) -> Features:
    if not plan.periods:
        return {}
    descriptor = candidate.descriptor
    stated = [mention.period for mention in find_periods(" | ".join([*candidate.headings, candidate.body]))]
    known = [*stated, *descriptor.periods]
    dated = [*known, *filter(None, [descriptor.date])]
    matches = [any(period.is_within(asked) for period in dated) for asked in plan.periods]
    # Only like periods conflict: a Q3 report is no answer for Q4, but a dated letter may discuss any month.
    conflicts = [
        not any(period.overlaps(asked) and period.month_count <= asked.month_count for period in known)
        and any(period.month_count == asked.month_count for period in known)
        for asked in plan.periods
    ]
    return {
        "lacks_period": 1 - _mean(matches),
        "has_other_period": all(conflicts),
        "has_other_part_of_year": all(conflicts)
        and all(1 < asked.month_count < 12 for asked in plan.periods),
    }


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0
