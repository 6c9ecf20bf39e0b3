"""Chooses the documents and items for a question about a list, such as a meeting's action items."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from desktop_app.answer.across.clauses import TopicClause, load_text, select_topic_concepts
from desktop_app.answer.across.dated_entries import DateRange, parse_date_range
from desktop_app.answer.across.item_lists import find_headed_items, find_marked_lines
from desktop_app.answer.across.lexicon import get_pattern, get_words
from desktop_app.answer.across.set_matching import describe_documents, list_documents
from desktop_app.messages import Message
from desktop_app.results import Document
from desktop_app.search.passages.candidates import ConceptMatcher
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.question.concepts import Concept, get_key_terms
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.search.scope.descriptors import DocumentDescriptor
from desktop_app.text.scripts import detect_language

_LIST_KINDS = ("action", "decision", "benefit", "attendee", "agenda")
_SPREADSHEET_KINDS = ("csv", "tsv", "xlsx", "xlsm", "xls", "ods")
_MAX_READ_DOCUMENTS = 40
_MIN_PRESENCE = 0.7
_MIN_COVERAGE = 0.5


class ListSelection(NamedTuple):
    items: Sequence[TopicClause]
    remarks: Sequence[Message] = ()


def find_mentioning_documents(
    search: QuestionSearch, plan: QuestionPlan, topics: Sequence[Sequence[Concept]]
) -> list[Document]:
    """Return the documents, except spreadsheets, that mention every concept of any of `topics`."""
    snapshot = search.context.snapshot
    mask = np.zeros(len(snapshot.document_ids), bool)
    for topic in topics:
        has_topic = snapshot.live_documents.copy()
        for concept in [concept for concept in topic if len(concept.text) > 1] or topic:
            spellings = [concept.terms, *map(get_key_terms, concept.synonyms)]
            has_topic &= np.logical_or.reduce([snapshot.match_all_terms(terms) for terms in spellings])
        mask |= has_topic
    return [
        document
        for document in list_documents(search.context, plan, mask)
        if document.kind not in _SPREADSHEET_KINDS
    ]


def select_headed_list(search: QuestionSearch, plan: QuestionPlan) -> ListSelection | None:
    """Return the items that `plan` asks for (none if their document is missing), or None for other plans."""
    if not any(
        get_pattern(key).search(plan.text) for key in ("list_request", *(f"{k}_list" for k in _LIST_KINDS))
    ):
        return None
    concepts, scope = select_topic_concepts(search, plan, plan.asking_text), plan.scope
    kind = next((k for k in _LIST_KINDS if get_pattern(f"{k}_list").search(plan.asking_text)), None)
    # A loose name can fit a better document among those that have such a list, so its words stay in play.
    is_loose = not (plan.reading.files or plan.previous or (scope.is_bound and not scope.text))
    is_heading: Callable[[str], object]
    if kind and get_pattern("items_question").search(plan.text):
        if is_loose:
            concepts = select_topic_concepts(search, plan, plan.text)
        is_heading = get_pattern(f"{kind}_list").search
        named = " ".join(match[0] for match in get_pattern(f"{kind}_list").finditer(plan.asking_text))
        concepts = [
            concept for concept in concepts if concept.text not in named and named not in concept.text
        ]
    elif concepts and plan.scope.documents and get_pattern("list_request").search(plan.text):
        if get_pattern("exhaustive_request").search(plan.text):
            return None
        matcher = ConceptMatcher(concepts, [1.0] * len(concepts))
        concepts = []

        def is_heading(title: str) -> bool:
            return min(matcher.measure_presence(title)) >= _MIN_PRESENCE
    else:
        return None

    def find_items(document: Document) -> list[TopicClause]:
        items = find_headed_items(search, document, is_heading)
        return items or (
            find_marked_lines(search, document, get_pattern("action_line")) if kind == "action" else []
        )

    documents = plan.scope.documents
    if kind and (is_loose or not documents):
        documents = tuple(dict.fromkeys([*documents, *_find_list_documents(search, plan, kind)]))
    descriptors = describe_documents(search.context, documents)
    # The limit drops the oldest of those outside the scope.
    descriptors.sort(key=lambda d: (d.document in scope.documents, d.profile.date), reverse=True)
    if parsed := parse_date_range(plan.text, date.today()):
        days, (start, end) = parsed
        dated = [descriptor for descriptor in descriptors if _is_dated(descriptor, days)]
        if not dated and any(
            descriptor.date and find_items(descriptor.document)
            for descriptor in descriptors[:_MAX_READ_DOCUMENTS]
        ):
            return ListSelection([], [Message("operations.no_dated_list", period=plan.text[start:end])])
        descriptors = dated
        concepts = [concept for concept in concepts if concept.text not in plan.text[start:end]]
    lists = {
        descriptor: items
        for descriptor in descriptors[:_MAX_READ_DOCUMENTS]
        if (items := find_items(descriptor.document))
    }
    # If a date has chosen the documents, a word that none of them has is only wording.
    if not (lists := _narrow_lists(search, plan, lists, concepts, 0.0 if parsed else _MIN_COVERAGE)):
        return None
    if scope.is_bound:
        lists = {d: items for d, items in lists.items() if d.document in scope.documents} or lists
    if get_pattern("latest").search(plan.text):
        return ListSelection(lists[max(lists, key=lambda descriptor: descriptor.profile.date)])
    remarks = []
    if len(descriptors) > _MAX_READ_DOCUMENTS and not scope.is_bound:
        remarks.append(
            Message("operations.document_limit", shown=_MAX_READ_DOCUMENTS, count=len(descriptors))
        )
    ordered = sorted(lists, key=lambda descriptor: (descriptor.profile.date, descriptor.document.path))
    return ListSelection([item for descriptor in ordered for item in lists[descriptor]], remarks)


def _find_list_documents(search: QuestionSearch, plan: QuestionPlan, kind: str) -> list[Document]:
    concepts = (search.restrict_plan(plan, [], word).concepts for word in get_words(f"{kind}_heading"))
    return find_mentioning_documents(search, plan, [topic for topic in concepts if topic])


def _is_dated(descriptor: DocumentDescriptor, days: DateRange) -> bool:
    if descriptor.profile.date:
        return days.contains(date.fromisoformat(descriptor.profile.date[:10]))
    return any(
        period.year in (None, days.first.year) or not days.has_year
        for period in descriptor.periods
        if days.first.month <= period.first_month and period.last_month <= days.last.month
        if days.first != days.last or period.day == days.first.day
    )


def _narrow_lists(
    search: QuestionSearch,
    plan: QuestionPlan,
    lists: dict[DocumentDescriptor, list[TopicClause]],
    concepts: Sequence[Concept],
    min_coverage: float,
) -> dict[DocumentDescriptor, list[TopicClause]]:
    """Return the `lists` that fit `concepts`, the other words of the question."""
    concepts = [concept for concept in concepts if concept.text.lower() not in get_words("list_framing")]
    matcher = ConceptMatcher(concepts, [1.0] * len(concepts))
    coverages = {}
    for descriptor in lists:
        text = load_text(search, descriptor.document)
        names = f"{descriptor.title.text} {descriptor.parties.text} {descriptor.directories.text}"
        in_names, in_text = map(matcher.measure_presence, (names, text.text if text else ""))
        lacks_name = any(
            concept.is_name and max(presences) < _MIN_PRESENCE
            for concept, *presences in zip(concepts, in_names, in_text, strict=True)
        )
        coverage = matcher.compute_coverage(in_names, in_text) if concepts else 1.0
        if coverage >= min_coverage and not lacks_name:
            is_native = detect_language(lists[descriptor][0].text) == plan.language
            coverages[descriptor] = coverage + matcher.compute_coverage(in_names) + 0.1 * is_native
    lists = {d: lists[d] for d, coverage in coverages.items() if coverage > max(coverages.values()) - 0.05}
    # A name that is in the items and not in the titles, as in "Ann's action items", selects items.
    for index, concept in enumerate(concepts):
        if concept.is_name and not any(matcher.measure_presence(d.title.text)[index] for d in lists):
            owned = {
                descriptor: [item for item in items if matcher.measure_presence(item.text)[index] == 1]
                for descriptor, items in lists.items()
            }
            lists = {descriptor: items for descriptor, items in owned.items() if items} or lists
    return lists
