"""Answers a question about several documents with a table: a row for each, and a column for each question."""

from collections.abc import Iterator, Sequence

from desktop_app.answer.across.cells import find_cell, find_opening, plan_cell
from desktop_app.answer.across.columns import QuestionColumn, parse_columns
from desktop_app.answer.across.document_set import (
    DocumentSet,
    release_named_files,
    remove_set_phrase,
    resolve_document_set,
)
from desktop_app.answer.across.lexicon import get_pattern, get_words
from desktop_app.answer.across.table_builder import TableBuilder
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.messages import Message
from desktop_app.results import Answer, Chip, Document
from desktop_app.search.passages.ranking import RERANK_TOKEN_BUDGET
from desktop_app.search.question.plan import SCOPE_CHIP_KEY

MAX_ROWS = 200
_TABLE_TOKEN_BUDGET = 16_000  # for the reranker, shared among the rows of a column
_MIN_CELL_TOKEN_BUDGET = 300
_PROBED_ROWS = 8  # if these have no answer, a question that is not explicit is left to other operations


def answer_per_document(request: AnswerRequest) -> Iterator[OperationResult]:
    plan = request.plan
    if request.extend and request.extend.table and request.extend.kind == "table":
        yield from _extend_table(request, request.extend)
        return
    if get_pattern("summary_request").search(plan.text) and not get_pattern("table_request").search(
        plan.text
    ):
        return
    if not (document_set := resolve_document_set(request.search, plan)):
        return
    if get_pattern("exhaustive_request").search(document_set.asking_text) or (
        not document_set.is_explicit
        and any(
            get_pattern(key).search(plan.text) for key in ("aggregate", "exhaustive_request", "action_list")
        )
    ):
        return
    columns = [
        column
        for column in parse_columns(document_set.asking_text)
        if _has_topic(request, document_set, column)
    ]
    if columns:
        yield from _build_table(request, document_set, columns)


def _has_topic(request: AnswerRequest, document_set: DocumentSet, column: QuestionColumn) -> bool:
    plan = plan_cell(request.search, request.plan, document_set.documents[0], column.question)
    return any(concept.text.lower() not in get_words("comparison_framing") for concept in plan.concepts)


def _build_table(
    request: AnswerRequest, document_set: DocumentSet, columns: Sequence[QuestionColumn]
) -> Iterator[OperationResult]:
    documents, language = document_set.documents[:MAX_ROWS], request.plan.language
    builder = TableBuilder(language, [column.label for column in columns])
    builder.notices += document_set.notices
    if len(document_set.documents) > MAX_ROWS:
        builder.remarks.append(
            Message("operations.row_limit", shown=MAX_ROWS, count=len(document_set.documents))
        )
    if document_set.text:
        names = ", ".join(document.name for document in documents[:3])
        suffix = f" +{len(documents) - 3}" if documents[3:] else ""
        builder.chips = [
            *request.plan.reading.chips,
            Chip(SCOPE_CHIP_KEY, "scope", document_set.text, names + suffix),
        ]
    for index, document in enumerate(documents):
        if request.cancel.is_set():
            builder.remarks.append(Message("operations.table_cancelled", done=index, count=len(documents)))
            break
        builder.add_row(document, find_opening(request.search, document))
        _fill_row(request, builder, index, document, columns, len(documents))
        if builder.has_value or document_set.is_explicit:
            if index + 1 < len(documents):
                yield OperationResult(builder.build_answer(), is_partial=True)
        elif index + 1 == min(_PROBED_ROWS, len(documents)):
            return
    yield OperationResult(builder.build_answer())


def _extend_table(request: AnswerRequest, previous: Answer) -> Iterator[OperationResult]:
    columns = parse_columns(
        remove_set_phrase(request.plan.text) if request.plan.scope.names else request.plan.text
    )
    builder = TableBuilder.from_answer(previous, request.plan.language, [column.label for column in columns])
    document_filter = release_named_files(request.search, request.plan).query.document_filter
    locations = builder.list_row_locations()
    for index, location in enumerate(locations):
        if request.cancel.is_set():
            builder.remarks.append(Message("operations.table_cancelled", done=index, count=len(locations)))
            break
        document = request.search.context.index.find_document(*location) if location else None
        if document and not document_filter.is_accepted(document.id):
            document = None
        _fill_row(request, builder, index, document, columns, len(locations))
        if index + 1 < len(locations):
            yield OperationResult(builder.build_answer(), is_partial=True)
    yield OperationResult(builder.build_answer())


def _fill_row(
    request: AnswerRequest,
    builder: TableBuilder,
    row_index: int,
    document: Document | None,
    columns: Sequence[QuestionColumn],
    row_count: int,
) -> None:
    search = request.search
    token_budget = min(RERANK_TOKEN_BUDGET, max(_MIN_CELL_TOKEN_BUDGET, _TABLE_TOKEN_BUDGET // row_count))
    if not (document and document.passages):
        builder.set_unreadable(row_index)
        return
    plans = (plan_cell(search, request.plan, document, column.question) for column in columns)
    builder.set_cells(row_index, [find_cell(search, plan, token_budget) for plan in plans])
