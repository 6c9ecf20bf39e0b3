"""Evaluate conditions to the rows that they select."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from desktop_app.tables.columns import Column, Indexes, Mask
from desktop_app.tables.data import TableData
from desktop_app.tables.periods import YEAR_FACTOR, get_period_bounds, has_year
from desktop_app.tables.query import Condition


def select_rows(data: TableData, conditions: Iterable[Condition], *, allow_totals: bool = False) -> Indexes:
    """Return the data rows that meet `conditions`; with `allow_totals`, total rows if none does."""
    mask = np.ones(len(data.row_ids), np.bool_)
    for condition in conditions:
        mask &= evaluate_condition(data, condition)
    rows = np.flatnonzero(mask & data.is_data)
    return np.flatnonzero(mask) if allow_totals and not len(rows) else rows


def evaluate_condition(data: TableData, condition: Condition) -> Mask:
    column = data.columns[condition.column]
    if condition.operator in ("<column", ">column"):
        difference = column.get_keys() - data.columns[int(condition.values[0])].get_keys()
        return difference < 0 if condition.operator == "<column" else difference > 0
    matches = _match_labels(column, condition)
    if condition.is_negated:
        is_textual = condition.operator in ("is", "blank")
        matches = ~matches if is_textual else ~matches & ~np.isnan(column.parsed.keys)
    mask = matches[column.codes]
    if condition.operator in ("after_row", "before_row") and mask.any():
        rows, anchors = np.arange(len(mask)), np.flatnonzero(mask)
        return rows > anchors[-1] if condition.operator == "after_row" else rows < anchors[0]
    return mask


def _match_labels(column: Column, condition: Condition) -> Mask:
    match condition.operator:
        case "is" | "after_row" | "before_row":
            expected = pc.utf8_lower(pa.array(condition.values, column.labels.type))
            return pc.is_in(pc.utf8_lower(column.labels), expected).to_numpy(zero_copy_only=False)
        case "blank":
            return column.is_blank | (column.parsed.keys == 0)
        case "unit":
            units = column.parsed.units
            return (
                np.zeros(len(column.labels), np.bool_) if units is None else np.isin(units, condition.values)
            )
        case "equals":
            matches = np.zeros(len(column.labels), np.bool_)
            for value in condition.values:
                matches |= _compare_keys(column, ">=", value) & _compare_keys(column, "<=", value)
            return matches
        case "between":
            first, last = condition.values
            from_first, to_last = _compare_keys(column, ">=", first), _compare_keys(column, "<=", last)
            wraps_year = (
                column.kind == "date"
                and not has_year(first)
                and get_period_bounds(first) > get_period_bounds(last)
            )
            return from_first | to_last if wraps_year else from_first & to_last
    (value,) = condition.values
    return _compare_keys(column, condition.operator, value)


def _compare_keys(column: Column, operator: str, value: str) -> Mask:
    keys = column.parsed.keys
    if column.kind == "date":
        low, high = get_period_bounds(value)
        keys = keys if has_year(value) else keys % YEAR_FACTOR
    else:
        low = high = float(value)
    match operator:
        case "<":
            return keys < low
        case "<=":
            return keys <= high
        case ">":
            return keys > high
    return keys >= low
