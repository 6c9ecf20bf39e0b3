"""The correctable parts of a query, each with the queries that replace it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from desktop_app.messages import Message
from desktop_app.tables.aggregation import partition_rows
from desktop_app.tables.data import TableData
from desktop_app.tables.formatting import (
    describe_aggregate,
    describe_column,
    describe_condition,
    describe_grouping,
)
from desktop_app.tables.query import Condition, Grouping, Operation, PeriodUnit, Query

_MAX_ALTERNATIVE_COUNT = 24
_NUMBER_AGGREGATES: tuple[Operation, ...] = ("sum", "average", "median", "minimum", "maximum")
_PERIOD_UNITS: tuple[PeriodUnit, ...] = ("month", "quarter", "year")

type PartKind = Literal["operation", "column", "answer_column", "grouping", "condition"]
type Alternative = tuple[str, Query]  # a label, and the whole query with that part replaced


@dataclass(frozen=True, slots=True)
class QueryPart:
    kind: PartKind
    label: str
    alternatives: tuple[Alternative, ...]


def list_query_parts(data: TableData, query: Query) -> list[QueryPart]:
    """Return the parts of `query` that a user can correct. Pass a chosen alternative to `execute_query`."""
    parts = []

    def add_part(kind: PartKind, label: str, alternatives: Iterator[Alternative]) -> None:
        others = [alternative for alternative in alternatives if alternative[1] != query]
        parts.append(QueryPart(kind, label, tuple(others[:_MAX_ALTERNATIVE_COUNT])))

    if query.operation in ("count", "distinct_count", *_NUMBER_AGGREGATES):
        add_part(
            "operation",
            describe_aggregate(data, query.operation, query.column),
            _list_operations(data, query),
        )
    if query.column is not None:
        kind = data.columns[query.column].kind
        columns = (
            column.index
            for column in data.columns
            if column.kind == kind or query.operation == "distinct_count"
        )
        add_part(
            "column",
            describe_column(data, query.column),
            ((describe_column(data, i), replace(query, column=i)) for i in columns),
        )
    if query.answer_columns:
        label = Message(
            "tables.lookup", columns=tuple(describe_column(data, i) for i in query.answer_columns)
        )
        add_part(
            "answer_column",
            label,
            (
                (describe_column(data, column.index), replace(query, answer_columns=(column.index,)))
                for column in data.columns
            ),
        )
    if query.grouping:
        add_part("grouping", describe_grouping(data, query.grouping), _list_groupings(data, query))
    for position, condition in enumerate(query.conditions):
        add_part("condition", describe_condition(data, condition), _list_conditions(data, query, position))
    return parts


def _list_operations(data: TableData, query: Query) -> Iterator[Alternative]:
    yield describe_aggregate(data, "count", None), replace(query, operation="count", column=None)
    measures = [column.index for column in data.columns if column.is_measure]
    for index in [query.column] if query.column in measures else measures:
        for aggregate in _NUMBER_AGGREGATES:
            yield (
                describe_aggregate(data, aggregate, index),
                replace(query, operation=aggregate, column=index),
            )


def _list_groupings(data: TableData, query: Query) -> Iterator[Alternative]:
    groupings = [
        Grouping(column.index) for column in data.columns if column.kind == "text" and not column.is_unique
    ]
    groupings += [
        Grouping(column.index, unit) for column in data.columns if column.has_months for unit in _PERIOD_UNITS
    ]
    return ((describe_grouping(data, grouping), replace(query, grouping=grouping)) for grouping in groupings)


def _list_conditions(data: TableData, query: Query, position: int) -> Iterator[Alternative]:
    before, (condition, *after) = query.conditions[:position], query.conditions[position:]
    yield Message("tables.remove_condition"), replace(query, conditions=(*before, *after))
    column = data.columns[condition.column]
    others: list[Condition] = []
    if condition.operator not in ("after_row", "before_row", "<column", ">column"):
        others.append(replace(condition, is_negated=not condition.is_negated))
    if condition.operator == "is":
        counts = np.bincount(column.codes[data.is_data], minlength=len(column.labels)) * ~column.is_blank
        codes = [code for code in np.argsort(-counts, kind="stable")[:_MAX_ALTERNATIVE_COUNT] if counts[code]]
        others += [replace(condition, values=(column.labels[code].as_py(),)) for code in codes]
    elif column.kind == "date" and condition.operator == "equals":
        period = condition.values[0]
        unit: PeriodUnit = "quarter" if "Q" in period else "year" if period.isdecimal() else "month"
        groups = partition_rows(data, Grouping(column.index, unit), np.flatnonzero(data.is_data))
        others += [replace(condition, values=(group.label,)) for group in reversed(groups) if group.label]
    for other in others:
        yield describe_condition(data, other), replace(query, conditions=(*before, other, *after))
