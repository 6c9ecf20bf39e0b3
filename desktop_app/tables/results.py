"""The result of a table query."""

from dataclasses import dataclass
from typing import NamedTuple

from desktop_app.errors import LeafmarkError
from desktop_app.tables.columns import Indexes


@dataclass(frozen=True, slots=True)
class ResultTable:
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    is_grouped: bool = False  # each row is a label and a number, so it can be drawn as a chart


@dataclass(frozen=True, slots=True)
class QueryResult:
    """Its texts may be `Message`s. If nothing was found, `statement` says why."""

    statement: str
    values: tuple[str, ...] = ()
    table: ResultTable | None = None
    reading: str = ""
    notices: tuple[str, ...] = ()
    row_ids: tuple[int, ...] = ()  # the rows to cite: those shown, or all that were aggregated
    matched_count: int = 0
    blank_count: int = 0
    unreadable_count: int = 0
    hidden_count: int = 0

    @property
    def is_found(self) -> bool:
        return bool(self.values)


class Output(NamedTuple):
    """What one operation gives, before the reading and the notices are added."""

    statement: str
    values: tuple[str, ...]
    cited_rows: Indexes
    table: ResultTable | None = None


class NotFoundError(LeafmarkError):
    """The query is valid, but the table holds no result for it."""
