"""Answers with a value that is computed from a table, or looked up in one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from desktop_app.answer.abstention import build_abstention
from desktop_app.answer.builder import build_remark_answer
from desktop_app.answer.operations.compute_linking import LinkedQuestion, TableQuery, link_tables
from desktop_app.answer.operations.compute_tables import is_only_document, list_tables, load_table_data
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.messages import Message, localize_text
from desktop_app.tables.lexicon import split_phrase
from desktop_app.tables.question import list_aggregate_phrases

_NEAREST_HIT_COUNT = 3
_MAX_CHECKED_PASSAGES = 200
_COST_PER_PART = 0.3  # the allowance for each column and condition of a query
_MIN_CERTAIN_SCORE = -0.9
_MIN_COVERAGE = 0.9


def answer_computation(request: AnswerRequest) -> Iterator[OperationResult]:
    if request.reading:
        yield _answer_chosen_reading(request, request.reading)
        return
    linked = link_tables(request.search, request.plan, request.search.request.history)
    if not linked:
        return
    if linked.decision.kind == "unrelated":
        if any(source.is_sheet for source in linked.sources.values()) and _would_quote_arbitrary_rows(
            request
        ):
            yield _abstain(request, Message("tables.not_computable"))
    elif _is_certain(request, linked) or _is_better_than_passages(request, linked):
        yield _answer_decision(request, linked)


def _answer_chosen_reading(request: AnswerRequest, key: str) -> OperationResult:
    from desktop_app.answer.operations.compute_answer import build_computed_answer, decode_reading
    from desktop_app.tables.execution import execute_query

    reading = decode_reading(request, key)
    result = execute_query(load_table_data(request.search.context.index, reading.source), reading.query)
    if result.is_found:
        return build_computed_answer(request, [reading], result)
    return _answer_not_found(request, reading, result.statement)


def _is_certain(request: AnswerRequest, linked: LinkedQuestion) -> bool:
    """Return whether the decision stands without a look at the passages."""
    decision, (source, query) = linked.decision, linked.list_readings()[0]
    score = decision.candidates[0].score
    if decision.kind == "incomplete":
        return False
    if source.is_sheet:
        return is_only_document(request.plan, source.document) or (
            decision.kind == "answered" and not _is_weak(linked) and not _is_stated_in_prose(request)
        )
    # The prose around a table often states a total or a count itself, as an invoice does.
    return decision.kind == "answered" and score >= _MIN_CERTAIN_SCORE and bool(query.conditions)


def _is_weak(linked: LinkedQuestion) -> bool:
    """Return whether the best reading rests on too many loose matches and skipped words to be answered."""
    best = linked.decision.candidates[0]
    query = best.query
    part_count = len(query.all_conditions) + bool(query.grouping) + (query.column is not None)
    return best.score < _MIN_CERTAIN_SCORE - _COST_PER_PART * (part_count + len(query.answer_columns))


def _is_stated_in_prose(request: AnswerRequest) -> bool:
    """Return whether one prose passage has every word, as a policy has for "the minimum fee"."""
    context = request.search.context
    postings = (context.snapshot.get_postings(term).passages for term in request.plan.query.get_word_terms())
    positions = reduce(partial(np.intersect1d, assume_unique=True), sorted(postings, key=len))
    ids = context.snapshot.passage_ids[positions[:_MAX_CHECKED_PASSAGES]].tolist()
    return any(not passage.headers for passage in context.index.get_passages_by_id(ids).values())


def _is_better_than_passages(request: AnswerRequest, linked: LinkedQuestion) -> bool:
    decision, source = linked.decision, linked.list_readings()[0].source
    score = decision.candidates[0].score
    is_aggregate = bool(list_aggregate_phrases(request.plan.text))
    if decision.kind == "incomplete" and not (is_aggregate and source.is_sheet):
        return False
    if decision.kind != "answered" and not source.is_sheet and score < _MIN_CERTAIN_SCORE:
        return False
    evidence = request.evidence
    if not evidence.is_answer:
        return not _is_weak(linked) or (source.is_sheet and is_aggregate)
    best = evidence.items[0].candidate
    if decision.kind == "incomplete":
        return _would_quote_arbitrary_rows(request)
    # A passage that lacks some words is probably about another period or value.
    if (
        decision.kind == "not_found"
        and score >= _MIN_CERTAIN_SCORE
        and best.features["coverage"] < _MIN_COVERAGE
    ):
        return True
    return best.passage.id in source.passage_ids and (source.is_sheet or decision.kind != "ambiguous")


def _would_quote_arbitrary_rows(request: AnswerRequest) -> bool:
    """Return whether the question needs several rows of a sheet, and the best passage is one of them."""
    phrases = list_aggregate_phrases(request.plan.text)
    if not phrases or not request.evidence.is_answer:
        return False
    best = request.evidence.items[0].candidate
    sources = list_tables(request.search.context.index, best.document) if best.passage.headers else []
    if not any(source.is_sheet and best.passage.id in source.passage_ids for source in sources):
        return False
    # One row can state the figure itself: "Maximum file size | 10 MB".
    covering = [
        candidate
        for candidate in request.evidence.ranking.candidates
        if candidate.passage.headers and candidate.features["coverage"] >= _MIN_COVERAGE
    ]
    row_stems = set(split_phrase(best.passage.shown))
    return covering != [best] or not all(
        is_quantity or row_stems.issuperset(stems) for stems, is_quantity in phrases
    )


def _answer_decision(request: AnswerRequest, linked: LinkedQuestion) -> OperationResult:
    from desktop_app.answer.operations.compute_answer import build_computed_answer

    decision, readings = linked.decision, linked.list_readings()
    if decision.kind == "answered" and _is_weak(linked) and not _is_certain(request, linked):
        return _offer_readings(request, readings, Message("tables.uncertain_reading"), True)
    if decision.kind == "answered":
        assert decision.result
        return build_computed_answer(request, readings, decision.result)
    if decision.kind == "not_found":
        return _answer_not_found(request, readings[0], decision.message)
    return _offer_readings(request, readings, decision.message, decision.kind == "incomplete")


def _answer_not_found(request: AnswerRequest, reading: TableQuery, reason: str) -> OperationResult:
    from desktop_app.answer.operations.compute_answer import describe_source, list_part_choices

    message = Message("tables.reason_in_table", table=describe_source(reading.source), reason=reason)
    answer = build_abstention(request, message)
    return OperationResult(replace(answer, choices=list_part_choices(request, reading)))


def _offer_readings(
    request: AnswerRequest, readings: Sequence[TableQuery], reason: str, has_nearest: bool
) -> OperationResult:
    from desktop_app.answer.operations.compute_answer import build_reading_choice

    choice = build_reading_choice(request, readings, has_current=False)
    remarks = [
        reason,
        Message("tables.offered_readings"),
        *(f"- {option.label}" for option in choice.options),
    ]
    answer = build_remark_answer([localize_text(remark, request.plan.language) for remark in remarks])
    nearest = request.search.build_hits(request.evidence.ranking, _NEAREST_HIT_COUNT) if has_nearest else []
    return OperationResult(replace(answer, choices=[choice], nearest=nearest))


def _abstain(request: AnswerRequest, reason: Message) -> OperationResult:
    nearest = request.search.build_hits(request.evidence.ranking, _NEAREST_HIT_COUNT)
    return OperationResult(build_abstention(request, reason, nearest=nearest))
