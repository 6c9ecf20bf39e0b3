"""Execute a `Query` on a `TableData`."""

import re
from dataclasses import replace

import numpy as np

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.tables.aggregation import (
    COUNTS,
    compute_aggregate,
    divide_rounded,
    meets_threshold,
    partition_by_unit,
    partition_rows,
    select_ranked,
    select_readable_rows,
)
from desktop_app.tables.columns import Column, Indexes
from desktop_app.tables.data import TableData
from desktop_app.tables.formatting import (
    describe_aggregate,
    describe_column,
    describe_grouping,
    describe_period,
    describe_query,
    format_aggregate,
    format_number,
    format_quantity,
)
from desktop_app.tables.notices import collect_notices, find_absent_condition
from desktop_app.tables.operands import compare_operands
from desktop_app.tables.query import Query
from desktop_app.tables.results import NotFoundError, Output, QueryResult, ResultTable
from desktop_app.tables.selection import select_rows
from desktop_app.text.cells import CURRENCY_SPELLINGS, DURATION_UNIT, Number, parse_cell

MAX_TABLE_ROW_COUNT = 200
_MAX_STATED_VALUE_COUNT = 12
_ISO_DATE_SUFFIX = re.compile(r" \(\d{4}-\d\d-\d\d\)$")  # readers append it to other date spellings


def execute_query(data: TableData, query: Query) -> QueryResult:
    """Return the result of `query`. Raises `LeafmarkError` if an edited query does not fit `data`."""
    try:
        return _execute_query(data, query)
    except NotFoundError as error:
        return QueryResult(error.message)
    except (ValueError, LookupError, TypeError, ArithmeticError, AssertionError) as error:
        raise LeafmarkError(Message("tables.invalid_query")) from error


def _execute_query(data: TableData, query: Query) -> QueryResult:
    description = describe_query(data, query)
    if absent := find_absent_condition(data, query):
        raise NotFoundError(absent)
    rows = select_rows(
        data, query.conditions, allow_totals=query.operation in ("lookup", "difference", "comparison")
    )
    column = None if query.column is None else data.columns[query.column]
    readable_rows = select_readable_rows(column, rows)
    if not len(readable_rows) and (query.operation not in COUNTS or query.grouping):
        raise NotFoundError(
            Message("tables.no_readable_cells" if len(rows) else "tables.no_rows", query=description)
        )
    if query.operation in ("top", "minimum", "maximum") and not query.grouping:
        units = {unit for unit, _ in partition_by_unit(data, column, readable_rows)}
        if len(units) > 1 and not units & CURRENCY_SPELLINGS.keys() and not data.unit_column:
            raise NotFoundError(Message("tables.incomparable_units", units=tuple(sorted(units - {""}))))
    match query.operation:
        case "lookup" | "top":
            output = _show_rows(data, query, _pick_rows(data, query, column, readable_rows))
        case "longest_run":
            output = _find_longest_run(data, rows)
        case "difference" | "share" | "comparison":
            output = compare_operands(data, query)
            rows = output.cited_rows
        case _ if query.grouping:
            output = _aggregate_groups(data, query, column, readable_rows)
        case _:
            output = _aggregate_rows(data, query, column, readable_rows)
    if not output.values:
        raise NotFoundError(Message("tables.no_readable_cells", query=description))
    result = QueryResult(
        output.statement,
        output.values,
        output.table,
        Message(
            "tables.reading",
            query=description,
            matched_count=f"{len(rows):,}",
            row_count=f"{data.is_data.sum():,}",
        ),
        row_ids=tuple(data.row_ids[output.cited_rows].tolist()),
        matched_count=len(rows),
    )
    if data.is_unpivoted:
        result = replace(result, row_ids=tuple(dict.fromkeys(result.row_ids)))
    result = collect_notices(data, query, rows, result)
    if not result.table:
        return result
    row_count = len(result.table.rows) if result.table.is_grouped else len(output.cited_rows)
    if row_count <= MAX_TABLE_ROW_COUNT:
        return result
    notice = Message("tables.truncated_table", shown_count=MAX_TABLE_ROW_COUNT, row_count=f"{row_count:,}")
    table = replace(result.table, rows=result.table.rows[:MAX_TABLE_ROW_COUNT])
    return replace(result, table=table, notices=(*result.notices, notice))


def _pick_rows(data: TableData, query: Query, column: Column | None, rows: Indexes) -> Indexes:
    if query.operation == "lookup":
        return rows
    ranked = [
        part[
            select_ranked(
                column.get_keys(part) if column else part, query.limit, query.offset, query.is_descending
            )
        ]
        for _, part in partition_by_unit(data, column, rows)
    ]
    return np.concatenate(ranked)


def _tabulate_rows(data: TableData, rows: Indexes) -> ResultTable:
    headers = tuple(describe_column(data, column.index) for column in data.columns)
    return ResultTable(headers, tuple(tuple(data.get_row(row)) for row in rows[:MAX_TABLE_ROW_COUNT]))


def _show_rows(data: TableData, query: Query, rows: Indexes) -> Output:
    texts: dict[str, str] = {}  # from each plain value to its form in the statement
    for column in [data.columns[index] for index in query.answer_columns] or [data.subject_column]:
        codes = column.codes[rows]
        codes = codes[np.sort(np.unique(codes, return_index=True)[1])]
        for code in codes[~column.is_blank[codes]][:MAX_TABLE_ROW_COUNT]:
            label = _ISO_DATE_SUFFIX.sub("", column.labels[code].as_py())
            value = parse_cell(label) if column.is_measure and "(" not in label[1:] else None
            _, decimals, _ = column.parsed
            if (
                isinstance(value, Number)
                and value.unit != DURATION_UNIT
                and decimals
                and decimals[code].is_valid
            ):
                number = decimals[code].as_py()
                texts[format_number(number)] = label if value.unit else format_quantity(number, "", column)
            else:
                texts[label] = label
    statement = Message("tables.result", values=tuple(texts.values()))
    if len(rows) == 1 and query.column is not None and query.column not in query.answer_columns:
        statement = Message(
            "tables.result_with_detail",
            result=statement,
            detail=_ISO_DATE_SUFFIX.sub("", data.get_row(rows[0])[query.column]),
        )
    elif len(rows) > 1:
        count = Message("tables.matching_rows", count=f"{len(rows):,}")
        is_short = len(texts) <= _MAX_STATED_VALUE_COUNT and len(query.answer_columns) == 1
        statement = (
            Message("tables.result_with_detail", result=statement, detail=count) if is_short else count
        )
    return Output(statement, tuple(texts), rows, _tabulate_rows(data, rows))


def _aggregate_rows(data: TableData, query: Query, column: Column | None, rows: Indexes) -> Output:
    values, texts, extreme_rows = [], [], []
    for unit, part in partition_by_unit(data, None if query.operation in COUNTS else column, rows):
        value = compute_aggregate(query.operation, column, part)
        plain, text = format_aggregate(query.operation, value, unit, column)
        values.append(plain)
        texts.append(text)
        if column and query.operation in ("minimum", "maximum"):
            extreme_rows.append(
                part[select_ranked(column.get_keys(part), 1, 0, query.operation == "maximum")]
            )
    rows = np.concatenate(extreme_rows) if extreme_rows else rows
    table = _tabulate_rows(data, rows) if extreme_rows else None
    return Output(Message("tables.result", values=tuple(texts)), tuple(values), rows, table)


def _aggregate_groups(data: TableData, query: Query, column: Column | None, rows: Indexes) -> Output:
    assert query.grouping
    is_averaged = query.operation == "average_total"
    aggregate = "sum" if is_averaged else query.operation
    values, texts, table_rows, cited = [], [], [], []
    unit_groups = partition_by_unit(data, None if aggregate in COUNTS else column, rows)
    for unit, part in unit_groups:
        groups = partition_rows(data, query.grouping, part)
        if query.limit or is_averaged or query.threshold:
            groups = [group for group in groups if group.label]
        amounts = [compute_aggregate(aggregate, column, group.rows) for group in groups]
        if is_averaged and groups:
            total = compute_aggregate(aggregate, column, np.concatenate([group.rows for group in groups]))
            plain, text = format_aggregate(aggregate, divide_rounded(total, len(groups)), unit, column)
            values.append(plain)
            texts.append(text)
        is_chronological = query.grouping.period_unit and not query.limit
        ranks = select_ranked(np.array(amounts, np.float64), query.limit, query.offset, query.is_descending)
        for index in range(len(groups)) if is_chronological else ranks.tolist():
            if query.threshold and not meets_threshold(amounts[index], query.threshold):
                continue
            label = groups[index].label or Message("tables.blank_group")
            if query.grouping.period_unit and groups[index].label:
                label = describe_period(label)
            plain, text = format_aggregate(aggregate, amounts[index], unit, column)
            table_rows.append((label, plain if len(unit_groups) == 1 else text))
            cited.append(groups[index].rows)
            if not is_averaged:
                values.append(label if query.limit or query.threshold else plain)
                texts.append(Message("tables.labelled_result", label=label, value=text))
    headers = (describe_grouping(data, query.grouping), describe_aggregate(data, aggregate, query.column))
    statement = Message("tables.result", values=tuple(texts))
    if query.counts_groups:
        statement, values = Message("tables.group_count", count=f"{len(texts):,}"), [f"{len(texts):,}"]
    elif query.threshold and not texts:
        raise NotFoundError(Message("tables.no_rows", query=describe_query(data, query)))
    elif not is_averaged and (not (query.limit or query.threshold) or len(texts) > _MAX_STATED_VALUE_COUNT):
        statement = Message("tables.group_count", count=f"{len(texts):,}")
    table = (
        ResultTable(headers, tuple(table_rows), is_grouped=True)
        if len(table_rows) > 1 or (table_rows and not query.limit)
        else None
    )
    return Output(statement, tuple(values), np.sort(np.concatenate([rows[:0], *cited])), table)


def _find_longest_run(data: TableData, rows: Indexes) -> Output:
    positions = np.cumsum(data.is_data)[rows]
    run = max(np.split(rows, np.flatnonzero(np.diff(positions) > 1) + 1), key=len)
    return Output(f"{len(run):,}", (f"{len(run):,}",), run, _tabulate_rows(data, run))
