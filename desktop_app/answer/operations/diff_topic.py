"""Narrows a comparison to the clauses that the question asks about."""

from collections.abc import Sequence
from typing import NamedTuple

from desktop_app.answer.evidence import collect_evidence
from desktop_app.answer.operations.diff_pair import VersionPair
from desktop_app.answer.operations.protocol import AnswerRequest
from desktop_app.answer.spans import SentenceSpan, load_spans
from desktop_app.comparison.differences import Difference
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.mentions import remove_comparison_words
from desktop_app.search.question.lexicon import get_words
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.normalization import normalize_text
from desktop_app.text.terms import extract_terms

_MIN_COVERAGE_RATIO = 0.8  # of the best passage's coverage, for a change to be on the topic
_MAX_TOPICS = 4


class Selection(NamedTuple):
    differences: Sequence[Difference]
    unchanged: Sequence[SentenceSpan] = ()  # the clauses asked about that both versions have


def find_topics(request: AnswerRequest, pair: VersionPair) -> list[QuestionPlan]:
    """Return a plan for each thing that the question asks about, other than the documents themselves."""
    text = remove_comparison_words(normalize_text(request.plan.asking_text))
    names = " ".join(
        f"{side.stem} {side.profile.title} {side.document.kind}" for side in (pair.before, pair.after)
    )
    name_terms = set(extract_terms(names))
    topics = []
    for part in filter(str.strip, get_pattern("topic_separator").split(text)):
        plan = request.search.restrict_plan(request.plan, pair.documents, " ".join(part.split()))
        has_own_concept = any(
            not name_terms.issuperset(concept.terms) and concept.text not in get_words("document_type")
            for concept in plan.concepts
        )
        if has_own_concept or plan.section_reference:
            topics.append(plan)
    return topics[:_MAX_TOPICS]


def select_differences(
    request: AnswerRequest,
    pair: VersionPair,
    topics: Sequence[QuestionPlan],
    differences: Sequence[Difference],
) -> Selection | None:
    """Return what is on `topics`, or None if neither document mentions any of them."""
    selections = [
        _select_section(request, pair, topic, differences)
        if topic.section_reference
        else _select_by_relevance(request, topic, differences)
        for topic in topics
    ]
    selected = {id(difference) for selection in selections for difference in selection.differences}
    unchanged = list(dict.fromkeys(span for selection in selections for span in selection.unchanged))
    if not selected and not unchanged:
        return None
    return Selection([difference for difference in differences if id(difference) in selected], unchanged)


def _select_section(
    request: AnswerRequest, pair: VersionPair, topic: QuestionPlan, differences: Sequence[Difference]
) -> Selection:
    assert topic.section_reference
    search = request.search
    # The later version's numbering applies, unless it lacks the number.
    for side, document in reversed(list(enumerate(pair.documents))):
        for section in search.get_structure(document.id).sections:
            if section.number == topic.section_reference.number and section.kind not in (
                "item",
                "chapter",
                "part",
            ):
                span = section.start, section.end
                selected = [difference for difference in differences if difference.overlaps(side, span)]
                return Selection(
                    selected, [] if selected else load_spans(search.context.index, document, *span)
                )
    return Selection([])


def _select_by_relevance(
    request: AnswerRequest, topic: QuestionPlan, differences: Sequence[Difference]
) -> Selection:
    search = request.search
    ranking = search.rank_passages(topic)
    evidence, matcher = collect_evidence(search, ranking), ranking.matcher

    def measure_coverage(text: str) -> float:
        return matcher.compute_coverage(matcher.measure_presence(text))

    coverages = [
        measure_coverage(f"{difference.change.label} {difference.change.before} {difference.change.after}")
        for difference in differences
    ]
    sentences = [sentence.span for item in evidence.items for sentence in item.sentences]
    best_coverage = max([0, *coverages, *(measure_coverage(span.display_text) for span in sentences)])
    selected = [
        difference
        for difference, coverage in zip(differences, coverages, strict=True)
        if coverage and coverage >= _MIN_COVERAGE_RATIO * best_coverage
    ]
    if selected or not evidence.items or not (best_coverage or evidence.is_answer):
        return Selection(selected)
    best = evidence.items[0]
    side = topic.scope.documents.index(best.candidate.document)
    span = best.excerpt.start, best.excerpt.end
    selected = [difference for difference in differences if difference.overlaps(side, span)]
    return Selection(selected, [] if selected else best.spans)
