"""Builds the answer for the result of a table query, and the keys of its other readings."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from desktop_app.answer.builder import AnswerBuilder
from desktop_app.answer.operations.compute_linking import TableQuery
from desktop_app.answer.operations.compute_tables import TableSource, list_tables, load_table_data
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.spans import PassageSpan, SentenceSpan
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message, localize_text
from desktop_app.results import AnswerTable, ReadingChoice, ReadingOption
from desktop_app.tables.data import TableData
from desktop_app.tables.editing import list_query_parts
from desktop_app.tables.formatting import describe_query
from desktop_app.tables.query import Query, encode_query
from desktop_app.tables.results import QueryResult
from desktop_app.tables.selection import select_rows

_MAX_CITED_ROWS = 50
_MAX_MARKED_ROWS = 3  # citation markers after the result


def encode_reading(reading: TableQuery) -> str:
    return json.dumps([reading.source.document.id, reading.source.table_index, encode_query(reading.query)])


@cache
def _get_key_adapter() -> TypeAdapter[tuple[int, int, Query]]:
    return TypeAdapter(tuple[int, int, Query])


def decode_reading(request: AnswerRequest, key: str) -> TableQuery:
    """Return the reading of the untrusted `key`. A withheld and a missing document raise one error."""
    error = LeafmarkError(Message("tables.invalid_query"))
    try:
        document_id, table_index, query = _get_key_adapter().validate_json(key)
    except ValidationError:
        raise error from None
    index, document_filter = request.search.context.index, request.plan.query.document_filter
    document = index.get_documents([document_id]).get(document_id)
    sources = list_tables(index, document) if document and document_filter.is_accepted(document.id) else []
    if not 0 <= table_index < len(sources):
        raise error
    return TableQuery(sources[table_index], query)


def build_reading_choice(
    request: AnswerRequest, readings: Sequence[TableQuery], has_current: bool
) -> ReadingChoice:
    """Return the choice between whole `readings`. With `has_current`, the first one was answered."""
    index, language = request.search.context.index, request.plan.language
    has_several_tables = len({reading.source for reading in readings}) > 1
    options = []
    for reading in readings:
        label = describe_query(load_table_data(index, reading.source), reading.query)
        if has_several_tables:
            label = Message("tables.reading_in_table", reading=label, table=describe_source(reading.source))
        options.append(ReadingOption(encode_reading(reading), localize_text(label, language)))
    label = Message("tables.choice_reading").localize(language)
    return ReadingChoice(label, options[0].label if has_current else "", options)


def list_part_choices(request: AnswerRequest, reading: TableQuery) -> list[ReadingChoice]:
    """Return a choice for the operation, each column and each condition of `reading`."""
    (source, query), language = reading, request.plan.language
    data = load_table_data(request.search.context.index, source)
    return [
        ReadingChoice(
            "",
            localize_text(part.label, language),
            [
                ReadingOption(encode_reading(TableQuery(source, other)), localize_text(text, language))
                for text, other in part.alternatives
            ],
        )
        for part in list_query_parts(data, query)
        if part.alternatives
    ]


def describe_source(source: TableSource) -> str:
    name = source.table.sheet or source.table.caption
    return f"{source.document.name} › {name}" if name else source.document.name


def build_computed_answer(
    request: AnswerRequest, readings: Sequence[TableQuery], result: QueryResult
) -> OperationResult:
    """Return the answer for `result`, which is that of `readings[0]`."""
    source, language = readings[0].source, request.plan.language
    builder, spans = AnswerBuilder(), _load_cited_rows(request, readings[0], result)
    statement = localize_text(result.statement, language)
    label = Message("tables.computed_label")
    builder.add_verified_sentence(statement, spans[:_MAX_MARKED_ROWS], label)
    numbers: list[int | None] = [builder.cite_span(span) for span in spans]
    table = None
    if result.table and not result.table.is_grouped and len(spans) == 1:
        builder.add_quote(spans[0])
    elif result.table:
        columns, *rows = (
            [localize_text(cell, language) for cell in row]
            for row in (result.table.columns, *result.table.rows)
        )
        is_cited = not result.table.is_grouped and len(result.row_ids) >= len(rows)
        numbers += [None] * len(rows)
        table = AnswerTable(columns, rows, [[n] * len(columns) for n in numbers[: len(rows) * is_cited]])
    remarks = [Message("tables.reading_in_table", reading=result.reading, table=describe_source(source))]
    notices = list(result.notices)
    if len(result.row_ids) > len(spans):
        notices.append(
            Message("tables.cited_rows", cited_count=len(spans), row_count=f"{len(result.row_ids):,}")
        )
    data = load_table_data(request.search.context.index, source)
    if not data.is_unpivoted and (skipped_count := source.table.row_count - len(data.row_ids)) > 0:
        notices.append(Message("tables.skipped_rows", count=f"{skipped_count:,}"))
    for remark in (*remarks, *notices):
        builder.add_remark(localize_text(remark, language))
    quote = spans[:_MAX_MARKED_ROWS]
    answer = builder.build_answer(quote, "quote", "computed")
    if table:  # in `text` only, because the window draws `table` below `sentences`
        answer.text += "".join("\n" + " | ".join(row) for row in (table.columns, *table.rows))
    choices = list_part_choices(request, readings[0])
    if len(readings) > 1:
        choices.append(build_reading_choice(request, readings, has_current=True))
    values = [localize_text(value, language) for value in result.values]
    answer = replace(answer, found=True, values=values, table=table, choices=choices)
    return OperationResult(replace(answer, quote=answer.quote or statement), quote)


def _load_cited_rows(request: AnswerRequest, reading: TableQuery, result: QueryResult) -> list[SentenceSpan]:
    (source, query), index = reading, request.search.context.index
    data = load_table_data(index, source)
    # A count of 0 has no rows to cite, so it cites the header.
    ids = result.row_ids[:_MAX_CITED_ROWS] or source.passage_ids[:1]
    column = next(iter(query.answer_columns), query.column)
    passages, spans = index.get_passages_by_id(ids), []
    for passage in filter(None, map(passages.get, ids)):
        row = PassageSpan(source.document, [passage])
        cell = _find_cell(data, passage.id, column, query) if passage.headers else None
        spans.append(replace(row.get_span(row.start, row.end), column=cell))
    return spans


def _find_cell(data: TableData, row_id: int, column: int | None, query: Query) -> int | None:
    """Return the index of `column` in the stored row, or None if it stands for several cells there."""
    if column is None or not data.source_columns:
        return column
    rows = select_rows(data, query.conditions, allow_totals=True)
    indexes = {data.source_columns[row][column] for row in rows[data.row_ids[rows] == row_id]}
    return indexes.pop() if len(indexes) == 1 else None
