"""Exact aggregates over rows, and the partitioning of rows into groups."""

import operator
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from desktop_app.tables.columns import Column, Indexes
from desktop_app.tables.data import TableData
from desktop_app.tables.periods import YEAR_FACTOR, format_period_key
from desktop_app.tables.query import Grouping, Threshold
from desktop_app.text.cells import CURRENCIES, normalize_cell

EXACT = Context(prec=100, rounding=ROUND_HALF_UP)
COUNTS = ("count", "distinct_count")
_COMPARATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_QUOTIENT_DECIMALS = 2
_QUOTIENT_MIN_DIGITS = 3


class Group(NamedTuple):
    label: str
    rows: Indexes


def divide_rounded(dividend: Decimal, divisor: Decimal | int) -> Decimal:
    """Return the quotient to two decimal places, or to three significant digits if that is more."""
    quotient = EXACT.divide(dividend, divisor)
    decimals = max(_QUOTIENT_DECIMALS, _QUOTIENT_MIN_DIGITS - 1 - quotient.adjusted())
    return EXACT.quantize(quotient, Decimal(1).scaleb(-decimals)) if quotient else Decimal(0)


def meets_threshold(amount: Decimal, threshold: Threshold, other: Decimal | None = None) -> bool:
    return bool(
        _COMPARATORS[threshold.operator](amount, Decimal(threshold.value) if other is None else other)
    )


def select_readable_rows(column: Column | None, rows: Indexes) -> Indexes:
    if column is None:
        return rows
    if column.kind == "text":
        return rows[~column.is_blank[column.codes[rows]]]
    return rows[~np.isnan(column.get_keys(rows))]


def compute_aggregate(aggregate: str, column: Column | None, rows: Indexes) -> Decimal:
    """Return `aggregate` of `rows`, which must be readable and, except for counts, not empty.

    The minimum or maximum of a date column is a date key.
    """
    if aggregate == "count" or column is None:
        return Decimal(len(rows))
    codes = column.codes[rows]
    if aggregate == "distinct_count":
        return Decimal(len(np.unique(column.label_classes[codes])))
    keys, decimals, _ = column.parsed
    if aggregate in ("minimum", "maximum"):
        code = codes[(np.argmin if aggregate == "minimum" else np.argmax)(keys[codes])]
        return Decimal(int(keys[code])) if decimals is None else decimals[code].as_py()
    if decimals is None:
        raise ValueError(f"{aggregate} needs a number column, not {column.header!r}")
    if aggregate == "median":
        codes = codes[np.argsort(keys[codes])][(len(codes) - 1) // 2 : len(codes) // 2 + 1]
    total = pc.sum(decimals.take(codes)).as_py()
    if aggregate == "median":
        return EXACT.divide(total, len(codes))
    return divide_rounded(total, len(codes)) if aggregate == "average" else total


def partition_by_unit(data: TableData, column: Column | None, rows: Indexes) -> list[Group]:
    """Return `rows` by the currency or unit of `column`. Cells without one join the only stated unit."""
    if column is None or (units := column.parsed.units) is None:
        return [Group("", rows)]
    if (unit_column := data.unit_column) and ("currency" in unit_column.concepts) == column.is_money:
        groups: dict[str, list[Indexes]] = {}
        for label, group_rows in partition_rows(data, Grouping(unit_column.index), rows):
            groups.setdefault(CURRENCIES.get(normalize_cell(label), label), []).append(group_rows)
        if groups:
            return [Group(unit, np.sort(np.concatenate(parts))) for unit, parts in groups.items()]
    codes = column.codes[rows]
    used_units = units[np.bincount(codes, minlength=len(units)) > 0]
    stated = used_units[used_units != ""]
    if not len(stated) or (stated == stated[0]).all():
        return [Group(str(stated[0]) if len(stated) else "", rows)]
    return [Group(str(unit), rows[(units == unit)[codes]]) for unit in np.unique(used_units)]


def partition_rows(data: TableData, grouping: Grouping, rows: Indexes) -> list[Group]:
    """Return `rows` by label in table order, or by period in date order. A blank label is ""."""
    if not len(rows):
        return []
    column = data.columns[grouping.column]
    if grouping.period_unit:
        keys = np.nan_to_num(column.get_keys(rows)).astype(np.int64)
        year, month = keys // YEAR_FACTOR * YEAR_FACTOR, keys // 100 % 100
        quarter = year + np.maximum(0, (month - 1) // 3 * 3 + 1) * 100
        ids = {"day": keys, "month": year + month * 100, "quarter": quarter, "year": year}[
            grouping.period_unit
        ]
    else:
        ids = np.where(column.is_blank, -1, column.label_classes)[column.codes[rows]]
    order = np.argsort(ids, kind="stable")
    groups = []
    for positions in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        group_id, group_rows = ids[positions[0]], rows[positions]
        if grouping.period_unit:
            label = format_period_key(group_id, grouping.period_unit) if group_id else ""
        else:
            label = column.get_label(group_rows[0]) if group_id >= 0 else ""
        groups.append(Group(label, group_rows))
    return groups


def select_ranked(keys: np.ndarray, limit: int, offset: int, is_descending: bool) -> Indexes:
    """Return the indexes of `keys` in rank order from `offset`: `limit` of them and any that tie."""
    signed = -keys if is_descending else keys
    order = np.argsort(signed, kind="stable")
    if not limit:
        return order
    if offset >= len(order):
        return order[:0]
    first, last = signed[order[offset]], signed[order[min(offset + limit, len(order)) - 1]]
    return order[(signed[order] >= first) & (signed[order] <= last)]
