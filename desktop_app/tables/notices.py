"""What a result leaves out, and what the table lacks."""

from dataclasses import replace

from desktop_app.messages import Message
from desktop_app.tables.aggregation import partition_by_unit, select_readable_rows
from desktop_app.tables.columns import Indexes
from desktop_app.tables.data import TableData
from desktop_app.tables.formatting import describe_column, describe_condition
from desktop_app.tables.query import Query
from desktop_app.tables.results import QueryResult
from desktop_app.tables.selection import evaluate_condition, select_rows

_ROW_OPERATIONS = ("lookup", "top")
_TYPED_OPERATORS = ("equals", "<", "<=", ">", ">=", "between")


def find_absent_condition(data: TableData, query: Query) -> Message | None:
    """Return a message if `query` asks for a value or period that no row has, since its count is not 0."""
    for condition in query.all_conditions:
        is_date = data.columns[condition.column].kind == "date"
        if condition.is_negated or not (is_date or condition.operator in ("is", "unit")):
            continue
        is_list = condition.operator in ("is", "equals") and len(condition.values) < 5
        parts = (
            [replace(condition, values=(value,)) for value in condition.values] if is_list else [condition]
        )
        for part in parts:
            if part.operator != "blank" and not evaluate_condition(data, part).any():
                return Message("tables.absent_condition", condition=describe_condition(data, part))
    return None


def collect_notices(data: TableData, query: Query, rows: Indexes, result: QueryResult) -> QueryResult:
    """Return `result` with the counts and notices for `rows`, the rows that match `query`."""
    notices = []
    blank_count = unreadable_count = 0
    measures = {query.column, *(operand.column for operand in query.operands)} - {None}
    compared = {item.column for item in query.all_conditions if item.operator in _TYPED_OPERATORS}
    for column in data.columns:
        if column.index in compared:  # these cells failed the comparison, so they are not in `rows`
            candidates = select_rows(data, [item for item in query.conditions if item.column != column.index])
        elif column.index in measures:
            candidates = select_rows(data, query.conditions) if query.operation == "share" else rows
        else:
            continue
        name = describe_column(data, column.index)
        skipped = len(candidates) - len(select_readable_rows(column, candidates))
        blank = int(column.is_blank[column.codes[candidates]].sum()) if skipped else 0
        blank_count, unreadable_count = blank_count + blank, unreadable_count + skipped - blank
        if blank:
            notices.append(Message("tables.blank_cells", column=name, count=f"{blank:,}"))
        if skipped > blank:
            notices.append(Message("tables.unreadable_cells", column=name, count=f"{skipped - blank:,}"))
        if column.is_date_order_ambiguous:
            notices.append(Message("tables.ambiguous_date_order", column=name))
        if column.index == query.column and len(partition_by_unit(data, column, rows)) > 1:
            notices.append(Message("tables.mixed_units"))
    if hidden_count := int(data.is_hidden[rows].sum()):
        notices.append(Message("tables.hidden_rows", count=f"{hidden_count:,}"))
    if query.operation not in _ROW_OPERATIONS and not query.conditions and data.is_total.any():
        notices.append(Message("tables.total_rows", count=len(set(data.row_ids[data.is_total]))))
    if query.operation == "count" and not query.conditions and data.is_heading.any():
        notices.append(Message("tables.heading_rows", count=int(data.is_heading.sum())))
    if data.table.unit and (measures or any(data.columns[i].is_measure for i in query.answer_columns)):
        notices.append(Message("tables.table_unit", unit=data.table.unit))
    return replace(
        result,
        notices=tuple(notices),
        blank_count=blank_count,
        unreadable_count=unreadable_count,
        hidden_count=hidden_count,
    )
