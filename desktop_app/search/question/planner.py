"""Builds the plan of a question, and completes a follow-up from the turns before it."""

import re
from dataclasses import replace

from desktop_app.results import Document
from desktop_app.search.context import SearchContext
from desktop_app.search.query.intent import has_back_reference, is_elliptical
from desktop_app.search.query.plan import QueryPlan, SearchRequest
from desktop_app.search.query.planner import plan_query
from desktop_app.search.query.term_weights import find_synonyms
from desktop_app.search.question.answer_types import classify_answer_type
from desktop_app.search.question.concepts import build_concepts
from desktop_app.search.question.lexicon import get_pattern, get_words
from desktop_app.search.question.plan import SCOPE_CHIP_KEY, QuestionPlan, SectionReference
from desktop_app.search.question.thesaurus import Thesaurus, build_thesaurus, load_thesaurus
from desktop_app.search.scope.resolver import Scope, resolve_scope
from desktop_app.text.normalization import normalize_keeping_case, normalize_text
from desktop_app.text.periods import find_periods
from desktop_app.text.quantities import extract_quantities
from desktop_app.text.scripts import detect_language
from desktop_app.text.section_numbers import normalize_section_number
from desktop_app.text.words import Word, segment_words

_MAX_HISTORY_TURNS = 4
_MAX_DEFINING_DOCUMENTS = 4


def plan_question(context: SearchContext, request: SearchRequest, query: QueryPlan) -> QuestionPlan:
    """Return the plan of `request`, given its keyword plan `query`."""
    reading = query.reading
    text = reading.text.removeprefix(" ".join(reading.carried)).strip()
    text = normalize_keeping_case(text)
    if SCOPE_CHIP_KEY in request.without:
        scope, asking_text = Scope(), text
    else:
        scope, asking_text = resolve_scope(context, query.document_filter, text, reading.files)
    previous = None
    is_short_follow_up = is_elliptical(text.lower())
    if request.history:
        history = request.history[-_MAX_HISTORY_TURNS:]
        previous_request = replace(request, query=history[-1].question, history=history[:-1])
        quiet_context = replace(context, notices=[])
        earlier = plan_question(quiet_context, previous_request, plan_query(quiet_context, previous_request))
        if (
            reading.intent == "followup"
            or is_short_follow_up
            or (scope.is_generic and has_back_reference(text))
        ):
            previous = earlier
            scope, asking_text = _complete_follow_up(previous, query, scope, asking_text, is_short_follow_up)
        elif scope.is_generic or not scope.documents:
            # A whole question may be on a new topic, but among like answers the last document's comes first.
            query = replace(query, topic_document_ids=[document.id for document in earlier.scope.documents])
    return _build_plan(context, query, text, scope, asking_text, previous)


def restrict_plan(
    context: SearchContext,
    plan: QuestionPlan,
    documents: tuple[Document, ...],
    asking_text: str | None = None,
) -> QuestionPlan:
    """Return `plan` bound to `documents`, and asking `asking_text` if that is given."""
    scope = replace(plan.scope, documents=documents, is_bound=True, missing_name="")
    return _build_plan(context, plan.query, plan.text, scope, asking_text or plan.asking_text, plan.previous)


def _complete_follow_up(
    previous: QuestionPlan, query: QueryPlan, scope: Scope, asking_text: str, is_short: bool
) -> tuple[Scope, str]:
    """Return the scope and asking text of a follow-up, which takes from `previous` what it leaves out."""
    if (scope.documents or scope.missing_name) and not scope.is_generic:
        has_own_question = bool(build_concepts(_segment_without_types(asking_text, scope), [], []))
        return scope, asking_text if has_own_question or not is_short else previous.asking_text
    periods, previous_periods = find_periods(asking_text), find_periods(previous.asking_text)
    if is_short and periods and previous_periods:
        old, new = previous_periods[-1], asking_text[periods[0].start : periods[0].end]
        return previous.scope, previous.asking_text[: old.start] + new + previous.asking_text[old.end :]
    if previous.scope.documents and not previous.scope.is_generic:
        return replace(previous.scope, is_bound=True), asking_text
    return scope, " ".join([*query.reading.carried, asking_text])


def _segment_without_types(text: str, scope: Scope) -> list[Word]:
    type_words = get_words("document_type") | scope.type_words
    return [word for word in segment_words(text) if word.text.lower() not in type_words]


def _build_plan(
    context: SearchContext,
    query: QueryPlan,
    text: str,
    scope: Scope,
    asking_text: str,
    previous: QuestionPlan | None,
) -> QuestionPlan:
    normalized = normalize_text(asking_text)
    periods = find_periods(asking_text)
    ignored_spans = [(mention.start, mention.end) for mention in periods]
    reference = get_pattern("section_reference").search(normalized)
    if reference:
        ignored_spans.append(reference.span())
    words = segment_words(asking_text, context.settings.words)
    ignored_words = [(word.start, word.end) for word in words if word.text.lower() in scope.type_words]
    thesauri = [load_thesaurus(), _build_local_thesaurus(context, scope, asking_text)]
    answer_type = classify_answer_type(normalized)
    if previous and previous.answer_type == "amount" and is_elliptical(normalized) and answer_type == "other":
        answer_type = "amount"  # "And the deposit?"
    return QuestionPlan(
        query,
        text,
        detect_language(text),
        scope,
        asking_text,
        tuple(build_concepts(words, thesauri, ignored_spans + ignored_words)),
        answer_type,
        tuple(mention.period for mention in periods),
        tuple(
            quantity
            for quantity in extract_quantities(asking_text)
            if quantity.certain and not any(start <= quantity.start < end for start, end in ignored_spans)
        ),
        _parse_section_reference(reference) if reference else None,
        previous,
    )


def _build_local_thesaurus(context: SearchContext, scope: Scope, asking_text: str) -> Thesaurus:
    """Return the user's synonyms, and the terms that the documents of `scope` define."""
    groups = [
        [word, *others] for word, others in find_synonyms(asking_text, context.settings.synonyms).items()
    ]
    for document in scope.documents[:_MAX_DEFINING_DOCUMENTS]:
        groups += map(list, context.index.get_structure(document.id).definitions)
    return build_thesaurus((group, group) for group in groups)


def _parse_section_reference(match: re.Match[str]) -> SectionReference:
    return SectionReference(
        match[0].strip(),
        match["kind"] or match["zh_kind"] or "",
        normalize_section_number(match["number"] or match["zh_number"]),
        tuple(re.findall(r"\w+", match["items"] or "")),
    )
