"""Splits a document into clauses, and finds those on a topic."""

import math
import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from desktop_app.answer.across.lexicon import get_pattern, get_words
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.results import Document
from desktop_app.search.passages.candidates import ConceptMatcher
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.question.concepts import SYNONYM_WEIGHT, Concept
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.search.question.thesaurus import load_thesaurus, make_match_key
from desktop_app.text.structure import Section

_PARAGRAPH_BREAK = re.compile(r"(?<![:：;；\s])[ \t\r]*\n[ \t\r]*\n(?!\s*[-*•(（])")
_MAX_CLAUSE_CHARACTERS = 1500  # a longer numbered clause is split into its paragraphs and items
_MIN_COVERAGE = 0.55
_MIN_COVERAGE_RATIO = 0.7  # of the best clause's coverage
_ALTERNATIVE = re.compile(r"\b(?:or|and)\b|或者?|[、和]")


@dataclass(frozen=True)
class TopicClause:
    spans: Sequence[SentenceSpan]  # one for each page or row
    sections: Sequence[Section]  # that contain it, from the innermost

    @property
    def text(self) -> str:
        return " ".join(span.single_line_text for span in self.spans)

    @property
    def label(self) -> str:
        """The number of its section, if the text does not start with it."""
        section = self.sections[0] if self.sections else None
        if not section or not section.label or self.spans[0].start <= section.start:
            return ""
        return f"{section.label} {section.title}".strip()


def load_text(search: QuestionSearch, document: Document) -> PassageSpan | None:
    passages = search.context.index.get_passages(document.id)
    return PassageSpan(document, passages) if passages else None


def split_body(text: PassageSpan, start: int, end: int) -> list[SentenceSpan]:
    """Return the range `start:end` without running headers, contents, quoted mail and the like."""
    starts = [passage.start for passage in text.passages]
    passages = text.passages[max(0, bisect_right(starts, start) - 1) : bisect_right(starts, end - 1)]
    spans = PassageSpan(text.document, passages).split_span(start, end) if passages and start < end else []
    return [span for span in spans if span.passage.role == "body" and any(map(str.isalnum, span.text))]


def iter_clauses(text: PassageSpan, sections: Sequence[Section]) -> Iterator[TopicClause]:
    """Yield the text of each section up to the next one, with its items. Unnumbered text is split further."""
    outline = [section for section in sections if section.kind != "item"]
    item_starts: dict[Section, list[int]] = defaultdict(list)
    for item in sections:
        if item.kind == "item" and item.parent is not None:
            item_starts[sections[item.parent]].append(item.start)
    for section, following in pairwise([None, *outline, None]):
        start, end = section.body_start if section else text.start, following.start if following else text.end
        ancestors = [section] if section else []
        while ancestors and ancestors[-1].parent is not None:
            ancestors.append(sections[ancestors[-1].parent])
        breaks = []
        if not (section and section.number and end - start <= _MAX_CLAUSE_CHARACTERS):
            breaks = [match.end() for match in _PARAGRAPH_BREAK.finditer(text.text, start, end)]
            if section and section.number:
                breaks = sorted(
                    {*breaks, *(offset for offset in item_starts[section] if start < offset < end)}
                )
        elif start < section.end < end:
            breaks = [section.end]
        for bounds in pairwise([start, *breaks, end]):
            spans = split_body(text, *bounds)
            containing = [ancestor for ancestor in ancestors if bounds[0] < ancestor.end]
            if any(span.passage.headers for span in spans):
                yield from (TopicClause([span], containing) for span in spans)
            elif spans:
                yield TopicClause(spans, containing)


def load_clauses(search: QuestionSearch, document: Document) -> list[TopicClause]:
    text = load_text(search, document)
    return list(iter_clauses(text, search.get_structure(document.id).sections)) if text else []


def select_topic_concepts(search: QuestionSearch, plan: QuestionPlan, text: str) -> list[Concept]:
    """Return the concepts of `text` without the words that only shape the request."""
    for file in plan.reading.files:  # one that is named without its extension stays in the asking text
        text = re.sub(re.escape(os.path.splitext(file.name)[0]), " ", text, flags=re.IGNORECASE)
    text = get_pattern("chinese_request_words").sub(" ", text)
    plan = search.restrict_plan(plan, plan.scope.documents, f"{text}.")
    ignored = get_words("request_framing") | get_words("contract_type") | get_words("any_type")
    concepts = [concept for concept in plan.concepts if concept.text.lower() not in ignored]
    # A phrase such as "get out" consists of stop words, so the plan has no concept for it.
    for phrase in map(" ".join, pairwise(plan.asking_text.split())) if not concepts else ():
        if synonyms := load_thesaurus().get(make_match_key(phrase)):
            concepts.append(Concept(phrase, (phrase,), make_match_key(phrase), synonyms, False, False))
    return concepts


def group_alternatives(text: str, concepts: Sequence[Concept]) -> list[list[Concept]]:
    """Return `concepts` grouped by the topics that `text` joins with "or" or "and"."""
    groups = ([concept for concept in concepts if concept.text in part] for part in _ALTERNATIVE.split(text))
    return [group for group in groups if group] or [list(concepts)]


def find_topic_clauses(
    search: QuestionSearch, documents: Sequence[Document], topics: Sequence[Sequence[Concept]]
) -> list[TopicClause]:
    """Return, in document order, the clauses whose text or headings mention any of `topics`."""
    clauses = [clause for document in documents for clause in load_clauses(search, document)]
    concepts = list(dict.fromkeys(concept for topic in topics for concept in topic))
    matcher = ConceptMatcher(concepts, [1.0] * len(concepts))
    presences = []
    for clause in clauses:
        # The document's title stands above every clause, so it selects none.
        titles = [section.title for section in clause.sections if section.start > 0 or section.number]
        presences.append(matcher.measure_presence(" | ".join([*titles, clause.text])))
    selected: set[int] = set()
    for topic in topics:
        columns = [concepts.index(concept) for concept in topic]
        weights = [_compute_concept_idf(concepts[i], [row[i] for row in presences]) for i in columns]
        topic_matcher = ConceptMatcher(topic, weights)
        coverages = [topic_matcher.compute_coverage([row[i] for i in columns]) for row in presences]
        threshold = max(_MIN_COVERAGE, _MIN_COVERAGE_RATIO * max(coverages, default=0))
        matches = [index for index, coverage in enumerate(coverages) if coverage >= threshold]
        # A synonym can have another sense ("cover" for "insurance"). Alone, it selects only a numbered clause
        # or a text in a document that also has the question's own word.
        exact_ids = {clauses[i].spans[0].document.id for i in matches if coverages[i] > SYNONYM_WEIGHT + 0.01}
        selected.update(
            i
            for i in matches
            if not exact_ids
            or clauses[i].spans[0].document.id in exact_ids
            or any(section.number for section in clauses[i].sections)
        )
    return [clauses[index] for index in sorted(selected)]


def _compute_concept_idf(concept: Concept, presences: Sequence[float]) -> float:
    """Return the IDF of `concept` from its per-clause `presences`, reduced if it is a single character."""
    frequency = sum(presence > 0.5 for presence in presences)
    return math.log(2 + len(presences) / max(frequency, 2)) * (0.25 if len(concept.text) == 1 else 1)
