"""Answers with a whole list: every clause on a topic, the items under a heading, or the notes of a period."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

from desktop_app.answer.abstention import build_abstention
from desktop_app.answer.across.clauses import (
    TopicClause,
    find_topic_clauses,
    group_alternatives,
    load_clauses,
    select_topic_concepts,
)
from desktop_app.answer.across.dated_entries import find_entries, load_entry_spans, parse_date_range
from desktop_app.answer.across.document_set import resolve_document_set
from desktop_app.answer.across.lexicon import get_pattern
from desktop_app.answer.across.line_builder import LineBuilder
from desktop_app.answer.across.list_selection import (
    ListSelection,
    find_mentioning_documents,
    select_headed_list,
)
from desktop_app.answer.across.set_matching import describe_documents
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.spans import SentenceSpan
from desktop_app.messages import Message

MAX_ITEMS = 100
_MAX_DOCUMENTS = 20
_MAX_ENTRY_CHARACTERS = 1500
_BULLET = re.compile(r"^[-*+•·●▪] +")
_HEADING_MARK = re.compile(r"(?m)^#+ ")
_NUMBERED = re.compile(r"[(（]?\d{1,3}[.)）、]|第\w{1,8}条|(?:Section|Article|Clause) \d")


def answer_list(request: AnswerRequest) -> Iterator[OperationResult]:
    result = _list_dated_entries(request)
    if not (result or get_pattern("count_question").search(request.plan.text)):
        result = _list_headed_items(request) or _list_topic_clauses(request)
    if result:
        yield result


def _list_headed_items(request: AnswerRequest) -> OperationResult | None:
    if not (selection := select_headed_list(request.search, request.plan)):
        return None
    if not selection.items:
        return OperationResult(build_abstention(request, *selection.remarks))
    return _build_result(request, selection, Message("operations.item_count", count=len(selection.items)))


def _list_topic_clauses(request: AnswerRequest) -> OperationResult | None:
    search, plan = request.search, request.plan
    documents = plan.scope.documents
    is_exhaustive = get_pattern("exhaustive_request").search(plan.text)
    is_about_contract = (
        get_pattern("which_ones").search(plan.text)
        and plan.scope.is_bound
        and all(descriptor.profile.parties for descriptor in describe_documents(search.context, documents))
    )
    if not (is_exhaustive or is_about_contract) or plan.quantities:
        return None
    if document_set := resolve_document_set(search, plan):
        documents = tuple(document_set.documents)
        plan = search.restrict_plan(plan, documents, document_set.asking_text)
    if not (concepts := select_topic_concepts(search, plan, plan.asking_text)):
        return None
    topics = group_alternatives(plan.asking_text, concepts)
    documents = documents or tuple(find_mentioning_documents(search, plan, topics))
    remarks = []
    if len(documents) > _MAX_DOCUMENTS:
        remarks.append(Message("operations.document_limit", shown=_MAX_DOCUMENTS, count=len(documents)))
    clauses = find_topic_clauses(search, documents[:_MAX_DOCUMENTS], topics)
    if not clauses and is_exhaustive and len(documents) == 1:
        clauses = _find_section_clauses(request)
    if not clauses:
        return None
    count_remark = Message("operations.match_count", count=len(clauses))
    return _build_result(request, ListSelection(clauses, remarks), count_remark)


def _find_section_clauses(request: AnswerRequest) -> list[TopicClause]:
    """Return the clauses of the titled section that has the best evidence, for a topic in other words."""
    if not request.evidence.is_answer:
        return []
    best = request.evidence.items[0].best_sentence.span
    clauses = load_clauses(request.search, best.document)
    containing = (
        section
        for clause in clauses
        if any(span.contains(best) for span in clause.spans)
        for section in clause.sections
    )
    section = next((section for section in containing if section.title and section.start), None)
    return [clause for clause in clauses if section in clause.sections]


def _build_result(request: AnswerRequest, selection: ListSelection, count_remark: Message) -> OperationResult:
    builder, language, items = LineBuilder(), request.plan.language, selection.items[:MAX_ITEMS]
    builder.add_remark(count_remark.localize(language))
    for document, group in groupby(items, lambda item: item.spans[0].document):
        builder.add_document_label(document, language)
        own_items = list(group)
        texts = [_format_item(item) for item in own_items]
        has_numbers = all(map(_NUMBERED.match, texts))
        for number, (item, text) in enumerate(zip(own_items, texts, strict=True), 1):
            builder.add_line(text if has_numbers else f"{number}. {text}", item.spans)
    remarks = list(selection.remarks)
    if len(selection.items) > MAX_ITEMS:
        remarks.append(Message("operations.item_limit", shown=MAX_ITEMS))
    for remark in remarks:
        builder.add_remark(remark.localize(language))
    quote = items[0].spans[0].split_sentences()[:1]
    return OperationResult(builder.build_answer(quote, "quote", "list"), quote)


def _format_item(item: TopicClause) -> str:
    text = _BULLET.sub("", item.text)
    return f"{item.label}: {text}" if item.label else text


def _list_dated_entries(request: AnswerRequest) -> OperationResult | None:
    search, plan = request.search, request.plan
    if not (parsed := parse_date_range(plan.text, date.today())):
        return None
    days, (start, end) = parsed
    if not get_pattern("activity_question").search(
        " ".join(f"{plan.text[:start]} {plan.text[end:]}".split())
    ):
        return None
    dated = find_entries(search, plan, days)
    entries = [entry for entry in dated if entry.is_note] or dated
    period = plan.text[start:end]
    if not entries:
        return OperationResult(build_abstention(request, Message("operations.no_entries", period=period)))
    builder, language = LineBuilder(), plan.language
    quote: list[SentenceSpan] = []
    period += "" if days.has_year else f" ({entries[0].day.year})"
    builder.add_remark(
        Message("operations.entry_count", period=period, count=len(entries)).localize(language)
    )
    for number, entry in enumerate(entries[:MAX_ITEMS], 1):
        spans = load_entry_spans(search, entry)
        shown = _truncate_spans(spans)
        text = " ".join(_HEADING_MARK.sub("", "\n".join(span.display_text for span in shown)).split())
        builder.add_line(f"{number}. {entry.day}: {text}", shown)
        if shown != spans:
            builder.add_remark(Message("answer.section_truncated").localize(language))
        quote += shown
    if len(entries) > MAX_ITEMS:
        builder.add_remark(Message("operations.item_limit", shown=MAX_ITEMS).localize(language))
    if other_count := len(dated) - len(entries):
        builder.add_remark(Message("operations.other_dated_files", count=other_count).localize(language))
    quote = quote[0].split_sentences()[:1] if quote else []
    return OperationResult(builder.build_answer(quote, "quote", "list"), quote)


def _truncate_spans(spans: Sequence[SentenceSpan]) -> list[SentenceSpan]:
    """Return `spans` up to the end of the sentence that reaches `_MAX_ENTRY_CHARACTERS`."""
    shown: list[SentenceSpan] = []
    for span in spans:
        limit = spans[0].start + _MAX_ENTRY_CHARACTERS
        if span.start >= limit:
            break
        end = next((sentence.end for sentence in span.split_sentences() if sentence.end >= limit), span.end)
        shown.append(replace(span, text=span.text[: end - span.start]))
    return shown
