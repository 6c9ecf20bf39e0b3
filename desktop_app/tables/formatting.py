"""Display numbers, periods and queries."""

from decimal import Decimal

from desktop_app.messages import Message
from desktop_app.tables.aggregation import COUNTS, EXACT
from desktop_app.tables.columns import Column
from desktop_app.tables.data import TableData
from desktop_app.tables.periods import decode_date_key, get_period_bounds
from desktop_app.tables.query import Condition, Grouping, Operand, Query, Threshold
from desktop_app.text.cells import CURRENCY_SPELLINGS, DURATION_UNIT

OPERATION_CODES = {
    "count": "tables.count",
    "distinct_count": "tables.distinct_count",
    "sum": "tables.sum",
    "average": "tables.average",
    "median": "tables.median",
    "minimum": "tables.minimum",
    "maximum": "tables.maximum",
}
_OPERATOR_CODES = {  # plain, negated
    "is": ("tables.is", "tables.is_not"),
    "equals": ("tables.is", "tables.is_not"),
    "unit": ("tables.in_unit", "tables.not_in_unit"),
    "<": ("tables.less", "tables.at_least"),
    "<=": ("tables.at_most", "tables.greater"),
    ">": ("tables.greater", "tables.at_most"),
    ">=": ("tables.at_least", "tables.less"),
    "between": ("tables.between", "tables.not_between"),
    "after_row": ("tables.after_row", "tables.after_row"),
    "before_row": ("tables.before_row", "tables.before_row"),
}
_DATE_CODES = {
    "tables.is": "tables.in_period",
    "tables.is_not": "tables.not_in_period",
    "tables.less": "tables.before",
    "tables.at_most": "tables.until",
    "tables.greater": "tables.after",
    "tables.at_least": "tables.since",
}
_PERIOD_UNIT_CODES = {
    "day": "tables.by_day",
    "month": "tables.by_month",
    "quarter": "tables.by_quarter",
    "year": "tables.by_year",
}
_MONTH_CODES = (
    "tables.january",
    "tables.february",
    "tables.march",
    "tables.april",
    "tables.may",
    "tables.june",
    "tables.july",
    "tables.august",
    "tables.september",
    "tables.october",
    "tables.november",
    "tables.december",
)
_MAX_LISTED_VALUE_COUNT = 6


def format_number(value: Decimal, unit: str = "") -> str:
    """Return `value` grouped and without trailing zeros, as in 12,345.5, or a duration as 1:02:03."""
    value = EXACT.normalize(value) if value else Decimal(0)
    if unit != DURATION_UNIT:
        return f"{value:,f}"
    minutes, seconds = divmod(abs(value), 60)
    return f"{'-' * (value < 0)}{int(minutes) // 60}:{int(minutes) % 60:02}:{'0' * (seconds < 10)}{seconds:f}"


def format_quantity(value: Decimal, unit: str, column: Column | None) -> str:
    """Return `value` with `unit`, or else with the unit in the header of `column`."""
    text = format_number(value, unit)
    unit = unit or (column.header_unit if column else "")
    if column and column.is_money and len(text.partition(".")[2]) == 1:
        text += "0"
    if unit in CURRENCY_SPELLINGS and not unit.isalpha():
        return f"{'-' * (value < 0)}{unit}{text.lstrip('-')}"
    if unit in ("", DURATION_UNIT):
        return text
    return f"{text} {unit}" if unit.isascii() and unit != "%" else text + unit


def format_aggregate(aggregate: str, value: Decimal, unit: str, column: Column | None) -> tuple[str, str]:
    """Return the plain value, and its form with the unit."""
    if aggregate in COUNTS or column is None:
        return format_number(value), format_number(value)
    if column.kind == "date":
        period = decode_date_key(float(value)).format_iso()
        return period, describe_period(period)
    return format_number(value, unit), format_quantity(value, unit, column)


def describe_period(period: str) -> str:
    date = decode_date_key(get_period_bounds(period)[0])
    if "Q" in period:
        text = Message("tables.quarter", number=period[-1])
    elif "H" in period:
        text = Message("tables.first_half" if period[-1] == "1" else "tables.second_half")
    elif date.day:
        text = Message("tables.day", day=date.day, month=_describe_month(date.month))
    elif date.month:
        text = _describe_month(date.month)
    else:
        return str(date.year)
    return Message("tables.period_of_year", period=text, year=date.year) if date.year else text


def describe_column(data: TableData, index: int) -> str:
    return data.columns[index].header or Message("tables.unnamed_column", number=index + 1)


def describe_condition(data: TableData, condition: Condition) -> Message:
    column = describe_column(data, condition.column)
    if condition.operator == "blank":
        return Message("tables.not_blank" if condition.is_negated else "tables.blank", column=column)
    if condition.operator in ("<column", ">column"):
        other = describe_column(data, int(condition.values[0]))
        return Message(_OPERATOR_CODES[condition.operator[0]][0], column=column, value=other)
    code = _OPERATOR_CODES[condition.operator][condition.is_negated]
    values: list[str] = list(condition.values)
    if condition.operator in ("equals", "<", "<=", ">", ">=", "between"):
        if data.columns[condition.column].kind == "date":
            code, values = _DATE_CODES.get(code, code), [describe_period(value) for value in values]
        elif data.columns[condition.column].is_measure:
            unit = DURATION_UNIT if DURATION_UNIT in data.columns[condition.column].units else ""
            values = [format_number(Decimal(value), unit) for value in values]
    if condition.operator == "between":
        return Message(code, column=column, first=values[0], last=values[1])
    if len(values) > _MAX_LISTED_VALUE_COUNT:
        values[_MAX_LISTED_VALUE_COUNT - 1 :] = [
            Message("tables.other_values", count=len(values) - _MAX_LISTED_VALUE_COUNT + 1)
        ]
    return Message(code, column=column, value=_join_messages("tables.or", values))


def describe_grouping(data: TableData, grouping: Grouping) -> str:
    column = describe_column(data, grouping.column)
    return (
        Message(_PERIOD_UNIT_CODES[grouping.period_unit], column=column) if grouping.period_unit else column
    )


def describe_aggregate(data: TableData, aggregate: str, column: int | None) -> Message:
    if column is None:
        return Message("tables.row_count")
    return Message(OPERATION_CODES[aggregate], column=describe_column(data, column))


def describe_query(data: TableData, query: Query) -> str:
    """Return the reading, as in "Sum of Amount where Category is Fuel"."""
    columns = tuple(describe_column(data, index) for index in query.answer_columns) or Message("tables.rows")
    rank = _describe_rank(data, query)
    match query.operation:
        case "lookup":
            subject = Message("tables.lookup", columns=columns)
        case "top" if query.column is None:
            subject = Message("tables.by_position", columns=columns, rank=rank)
        case "top":
            assert query.column is not None
            subject = Message(
                "tables.top", columns=columns, rank=rank, column=describe_column(data, query.column)
            )
        case "difference" | "share":
            first, second = (describe_operand(data, operand) for operand in query.operands)
            subject = Message(
                "tables.share" if query.operation == "share" else "tables.difference",
                first=first,
                second=second,
            )
        case "comparison":
            assert query.threshold
            first, *others = (
                Message("tables.operand", text=describe_operand(data, operand)) for operand in query.operands
            )
            subject = Message(
                "tables.whether", condition=_describe_threshold(first, query.threshold, *others)
            )
        case "longest_run":
            subject = Message("tables.longest_run")
        case "average_total":
            subject = describe_aggregate(data, "sum", query.column)
        case aggregate:
            subject = describe_aggregate(data, aggregate, query.column)
    if query.grouping:
        group = describe_grouping(data, query.grouping)
        code = "tables.average_total" if query.operation == "average_total" else "tables.grouped"
        subject = Message(code, subject=subject, group=group)
        if query.threshold:
            bound = _describe_threshold(Message("tables.group_value"), query.threshold)
            subject = Message("tables.ranked_groups", subject=subject, rank=bound)
        elif query.limit:
            subject = Message("tables.ranked_groups", subject=subject, rank=rank)
    return _append_conditions(data, subject, query.conditions)


def describe_operand(data: TableData, operand: Operand) -> str:
    return _append_conditions(
        data, describe_aggregate(data, operand.aggregate, operand.column), operand.conditions
    )


def _describe_threshold(subject: str, threshold: Threshold, other: str = "") -> Message:
    value = other or format_number(Decimal(threshold.value))
    return Message(_OPERATOR_CODES[threshold.operator][0], column=subject, value=value)


def _describe_month(month: int) -> Message:
    return Message(_MONTH_CODES[month - 1])


def _describe_rank(data: TableData, query: Query) -> Message:
    if query.column is None and not query.grouping:
        codes = ("tables.first", "tables.last")
    elif query.column is not None and data.columns[query.column].kind == "date":
        codes = ("tables.earliest", "tables.latest")
    else:
        codes = ("tables.lowest", "tables.highest")
    rank = Message(codes[query.is_descending])
    if query.offset:
        return Message("tables.rank_offset", rank=rank, number=query.offset + 1)
    return Message("tables.rank_limit", rank=rank, count=query.limit) if query.limit > 1 else rank


def _append_conditions(data: TableData, subject: str, conditions: tuple[Condition, ...]) -> str:
    if not conditions:
        return subject
    descriptions = _join_messages("tables.and", [describe_condition(data, item) for item in conditions])
    return Message("tables.where", subject=subject, conditions=descriptions)


def _join_messages(code: str, items: list[str]) -> str:
    return (
        items[0] if len(items) == 1 else Message(code, first=items[0], second=_join_messages(code, items[1:]))
    )
