"""The typed query over one table. Columns are identified by their index in `TableData.columns`."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

type Aggregate = Literal["count", "distinct_count", "sum", "average", "median", "minimum", "maximum"]
type Operation = (
    Aggregate
    | Literal[
        "lookup",  # `answer_columns` of the matching rows
        "top",  # the same of the rows that rank first by `column`, or by table order if it is None
        "difference",  # between the two `operands`
        "share",  # of the first operand in the second
        "average_total",  # the mean, over the groups, of the sum of `column` or of the row count
        "comparison",  # whether the first operand meets `threshold`
        "longest_run",  # the most adjacent rows that match
    ]
)
type Operator = Literal[
    "is",  # the displayed text is one of `values`
    "equals",  # the number, or the period that contains the date, is one of `values`
    "<",
    "<=",
    ">",
    ">=",
    "between",  # inclusive
    "blank",  # blank or zero
    "unit",  # the cell's currency or unit is one of `values`
    "after_row",  # below the last row whose displayed text is one of `values`
    "before_row",
    "<column",  # less than the same row's cell in the column whose index is in `values`
    ">column",
]
type PeriodUnit = Literal["", "day", "month", "quarter", "year"]


@dataclass(frozen=True, slots=True)
class Condition:
    column: int
    operator: Operator
    # Cell texts, decimal numbers, or periods: "2026-03-05", "2026-03", "2026-Q1", "2026-H2", "2026", "--03".
    values: tuple[str, ...] = ()
    is_negated: bool = False


@dataclass(frozen=True, slots=True)
class Grouping:
    column: int
    period_unit: PeriodUnit = ""  # of a date column


@dataclass(frozen=True, slots=True)
class Operand:
    aggregate: Aggregate
    column: int | None = None
    conditions: tuple[Condition, ...] = ()  # in addition to the query's


@dataclass(frozen=True, slots=True)
class Threshold:
    operator: Operator  # "<", "<=", ">" or ">="
    value: str = ""  # a decimal number; empty for the second operand


@dataclass(frozen=True, slots=True)
class Query:
    operation: Operation
    column: int | None = None
    conditions: tuple[Condition, ...] = ()
    answer_columns: tuple[int, ...] = ()
    grouping: Grouping | None = None
    limit: int = 0  # how many rows or groups to keep by rank, with ties; 0 keeps all
    offset: int = 0  # 1 for the second largest
    is_descending: bool = True
    operands: tuple[Operand, ...] = ()
    threshold: Threshold | None = None  # of a comparison, or of the aggregate of each group that is kept
    counts_groups: bool = False  # the result is the number of groups that are kept
    span_unit: PeriodUnit = ""  # of a difference between dates; by default the finest that both state

    @property
    def all_conditions(self) -> tuple[Condition, ...]:
        return (*self.conditions, *(item for operand in self.operands for item in operand.conditions))


def encode_query(query: Query) -> dict[str, Any]:
    """Return a JSON-compatible form of `query`."""
    return asdict(query)
