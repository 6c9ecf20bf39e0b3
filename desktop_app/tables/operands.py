"""Execute the queries that relate two aggregates: differences, shares and comparisons."""

from datetime import date
from decimal import Decimal

import numpy as np

from desktop_app.messages import Message
from desktop_app.tables.aggregation import (
    EXACT,
    compute_aggregate,
    divide_rounded,
    meets_threshold,
    partition_by_unit,
    select_readable_rows,
)
from desktop_app.tables.data import TableData
from desktop_app.tables.formatting import describe_query, format_aggregate, format_number
from desktop_app.tables.periods import decode_date_key
from desktop_app.tables.query import PeriodUnit, Query
from desktop_app.tables.results import NotFoundError, Output
from desktop_app.tables.selection import select_rows


def compare_operands(data: TableData, query: Query) -> Output:
    amounts, units, texts, cited = [], set(), [], []
    for operand in query.operands:
        column = None if operand.column is None else data.columns[operand.column]
        rows = select_rows(data, query.conditions + operand.conditions, allow_totals=column is not None)
        rows = select_readable_rows(column, rows)
        if not len(rows) and column:
            raise NotFoundError(Message("tables.no_rows", query=describe_query(data, query)))
        operand_units = [unit for unit, _ in partition_by_unit(data, column, rows)]
        units |= {unit or (column.header_quantity.unit if column else "") for unit in operand_units} - {""}
        amounts.append(compute_aggregate(operand.aggregate, column, rows))
        texts.append(format_aggregate(operand.aggregate, amounts[-1], operand_units[0], column)[1])
        cited.append(rows)
    if len(units) > 1:
        raise NotFoundError(Message("tables.incomparable_units", units=tuple(sorted(units))))
    if query.threshold and query.threshold.value:
        amounts.append(Decimal(query.threshold.value))
        texts.append(format_aggregate("sum", amounts[-1], operand_units[0], column)[1])
    first, second = amounts
    plain: str
    text: str
    if query.threshold:
        plain = text = Message(
            "tables.yes" if meets_threshold(first, query.threshold, second) else "tables.no"
        )
    elif query.operation == "share":
        if not second:
            raise NotFoundError(Message("tables.zero_base"))
        plain = text = format_number(divide_rounded(EXACT.multiply(first, 100), second)) + "%"
    elif column and column.kind == "date":
        plain, text = _compute_time_span(first, second, query.span_unit)
    else:
        difference = EXACT.abs(EXACT.subtract(first, second))
        plain, text = format_aggregate("sum", difference, operand_units[0], column)
    statement = Message(
        "tables.share_result" if query.operation == "share" else "tables.difference_result",
        result=text,
        first=texts[0],
        second=texts[1],
    )
    return Output(statement, (plain,), np.unique(np.concatenate(cited)))


def _compute_time_span(first_key: Decimal, second_key: Decimal, unit: PeriodUnit) -> tuple[str, str]:
    """Return the number of whole units between two date keys, plain and with the unit."""
    start, end = (decode_date_key(float(key)) for key in sorted((first_key, second_key)))
    has_days, has_months = bool(start.day and end.day), bool(start.month and end.month)
    months = (end.year - start.year) * 12 + end.month - start.month - (has_days and end.day < start.day)
    if has_days and unit in ("", "day"):
        days = (date(end.year or 2001, *end[1:3]) - date(start.year or 2001, *start[1:3])).days
        code, count = "tables.days", days
    elif has_months and unit != "year":
        code, count = "tables.months", months
    else:
        code, count = "tables.years", months // 12 if has_months else end.year - start.year
    return f"{count:,}", Message(code, count=f"{count:,}")
