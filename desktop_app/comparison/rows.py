"""Compares two versions of a table by row. Rows are matched by key, so their order does not matter."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from desktop_app.comparison.differences import Difference
from desktop_app.messages import Message
from desktop_app.results import Change, Span
from desktop_app.text.blocks import split_cells
from desktop_app.text.cells import CellValue, Date, Number, normalize_cell, parse_column
from desktop_app.text.passages import Passage

_MIN_HEADER_OVERLAP = 0.5
_MIN_KEY_UNIQUENESS = 0.9
_MAX_KEY_COLUMNS = 3
_MAX_WILDCARD_COLUMNS = 30


class Grid:
    """The rows of a sheet or document that have the same headers."""

    def __init__(self, rows: list[Passage]) -> None:
        self.rows, self.headers, self.sheet = rows, rows[0].headers, rows[0].sheet
        self.names = [normalize_cell(header) for header in self.headers]

    @cached_property
    def cells(self) -> list[list[str]]:
        width = len(self.headers)
        return [(split_cells(row.body, width) + [""] * width)[:width] for row in self.rows]

    @cached_property
    def columns(self) -> list[list[CellValue]]:
        """The typed values, so that "1,500" equals "1500.00". Exact values replace rounded ones."""
        return [
            parse_column(
                (row.values[column : column + 1] or [""])[0] or cells[column]
                for row, cells in zip(self.rows, self.cells, strict=True)
            )
            for column in range(len(self.headers))
        ]

    def format_row(self, index: int, marked_columns: Sequence[int]) -> tuple[str, list[Span]]:
        """Return the row with its headers, and the spans of the values in `marked_columns`."""
        text, spans = "", []
        for column, (header, cell) in enumerate(zip(self.headers, self.cells[index], strict=True)):
            if cell:
                text += f"{'; ' if text else ''}{header}{': ' if header else ''}{cell}"
                if column in marked_columns:
                    spans.append((len(text) - len(cell), len(text)))
        return text, spans

    def get_span(self, index: int) -> Span:
        row = self.rows[index]
        return row.start + len(row.text) - len(row.body), row.start + len(row.text.rstrip())


def pair_grids(before: Sequence[Passage], after: Sequence[Passage]) -> list[tuple[Grid, Grid]]:
    """Return the tables that both versions have, recognized by their headers and then by sheet name."""
    old_grids, new_grids = _group_rows(before), _group_rows(after)
    pairs = []
    for has_same_sheet in (True, False):
        for old in list(old_grids):
            candidates = [new for new in new_grids if (new.sheet == old.sheet) == has_same_sheet]
            best = max(candidates, key=lambda new: _measure_header_overlap(old, new), default=None)
            if best and _measure_header_overlap(old, best) >= _MIN_HEADER_OVERLAP:
                pairs.append((old, best))
                old_grids.remove(old)
                new_grids.remove(best)
    return pairs


def compare_grids(before: Grid, after: Grid) -> list[Difference]:
    return list(_GridComparison(before, after).iterate_differences())


def _group_rows(passages: Sequence[Passage]) -> list[Grid]:
    groups = defaultdict[Hashable, list[Passage]](list)
    for passage in passages:
        if passage.headers:
            groups[passage.sheet, passage.headers].append(passage)
    return [Grid(rows) for rows in groups.values()]


def _measure_header_overlap(old: Grid, new: Grid) -> float:
    return len(set(old.names) & set(new.names)) / max(len(set(old.names)), len(set(new.names)))


class _GridComparison:
    def __init__(self, before: Grid, after: Grid) -> None:
        self._grids = before, after
        self._columns = _pair_columns(before.names, after.names)
        self._pairs: dict[int, int] = {}  # row index in `before` by row index in `after`
        for pair in self._columns:
            self._drop_one_sided_unit(pair)
        serial = [pair for pair in self._columns[:1] if self._is_serial(pair)]
        self._key = self._choose_key([pair for pair in self._columns if pair not in serial])
        # With another key, a serial number is only numbering, which changes when a row is inserted.
        self._compared = [pair for pair in self._columns if not (self._key and pair in serial)]
        self._key = self._key or serial
        self._pair_rows(self._compared)
        if self._key:
            self._pair_rows(self._key)
        if 2 < len(self._compared) <= _MAX_WILDCARD_COLUMNS:
            # A row whose other cells are all equal is the same row, even if the one cell is its key.
            for wildcard in self._compared:
                self._pair_rows([pair for pair in self._compared if pair != wildcard])

    def iterate_differences(self) -> Iterator[Difference]:
        before, after = self._grids
        yield from self._iterate_column_differences()
        for new in range(len(after.rows)):
            old = self._pairs.get(new)
            if old is None:
                yield self._build_difference("added", None, new, self._columns)
            elif changed := [
                (i, j) for i, j in self._compared if before.columns[i][old] != after.columns[j][new]
            ]:
                yield self._build_difference("changed", old, new, changed)
        for old in sorted(set(range(len(before.rows))).difference(self._pairs.values())):
            yield self._build_difference("removed", old, None, self._columns)

    def _iterate_column_differences(self) -> Iterator[Difference]:
        before, after = self._grids
        kept = [(i, j) for i, j in self._columns if before.names[i] == after.names[j]]
        if len(kept) < max(len(before.names), len(after.names)):
            texts = ["; ".join(grid.headers) for grid in self._grids]
            spans: tuple[list[Span], list[Span]] = [], []
            for side, grid in enumerate(self._grids):
                offset, unchanged = 0, {pair[side] for pair in kept}
                for column, header in enumerate(grid.headers):
                    if column not in unchanged:
                        spans[side].append((offset, offset + len(header)))
                    offset += len(header) + len("; ")
            change = Change(
                "changed", Message("comparison.columns"), texts[0], texts[1], *spans, is_material=True
            )
            yield Difference(change, before.get_span(0), after.get_span(0))

    def _build_difference(
        self,
        kind: Literal["changed", "added", "removed"],
        old: int | None,
        new: int | None,
        columns: Sequence[tuple[int, int]],
    ) -> Difference:
        before, after = self._grids
        old_text, deletions = ("", []) if old is None else before.format_row(old, [i for i, _ in columns])
        new_text, insertions = ("", []) if new is None else after.format_row(new, [j for _, j in columns])
        values = [before.columns[i][old] for i, _ in columns if old is not None]
        values += [after.columns[j][new] for _, j in columns if new is not None]
        side, index = (1, new) if new is not None else (0, old or 0)
        grid = self._grids[side]
        key = " ".join(grid.cells[index][pair[side]] for pair in self._key or self._columns[:1])
        label = f"{grid.sheet}: {key}" if grid.sheet else key
        is_material = any(isinstance(value, Number | Date) for value in values)
        return Difference(
            Change(kind, label, old_text, new_text, deletions, insertions, is_material=is_material),
            None if old is None else before.get_span(old),
            None if new is None else after.get_span(new),
        )

    def _make_key_getter(self, side: int, columns: Sequence[tuple[int, int]]) -> Callable[[int], Hashable]:
        values = [self._grids[side].columns[pair[side]] for pair in columns]
        return lambda row: tuple(column[row] for column in values)

    def _pair_rows(self, columns: Sequence[tuple[int, int]]) -> None:
        """Pair the unpaired rows that are equal in `columns`."""
        get_old_key, get_new_key = self._make_key_getter(0, columns), self._make_key_getter(1, columns)
        rows_by_key = defaultdict[Hashable, deque[int]](deque)
        for old in sorted(set(range(len(self._grids[0].rows))).difference(self._pairs.values())):
            rows_by_key[get_old_key(old)].append(old)
        for new in range(len(self._grids[1].rows)):
            if new not in self._pairs and (rows := rows_by_key.get(get_new_key(new))):
                self._pairs[new] = rows.popleft()

    def _drop_one_sided_unit(self, pair: tuple[int, int]) -> None:
        """Remove the units from the columns `pair` unless both have units. A CSV export omits them."""
        columns = [grid.columns[index] for grid, index in zip(self._grids, pair, strict=True)]
        if not all(any(isinstance(value, Number) and value.unit for value in column) for column in columns):
            for column in columns:
                column[:] = [Number(value.value) if isinstance(value, Number) else value for value in column]

    def _is_serial(self, pair: tuple[int, int]) -> bool:
        return all(
            cells[column] == str(number)
            for grid, column in zip(self._grids, pair, strict=True)
            for number, cells in enumerate(grid.cells[:-1] or grid.cells, 1)  # the last row may be a total
        )

    def _choose_key(self, columns: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Return the fewest and leftmost of `columns` that identify a row in both versions."""
        leading = columns[: min(_MAX_KEY_COLUMNS, len(columns) - 1)]
        # A number identifies a row only in the first column. Elsewhere it is an amount.
        leading = leading[:1] + [
            p for p in leading[1:] if not isinstance(self._grids[1].columns[p[1]][0], Number)
        ]
        for key in [[pair] for pair in leading] + [leading[:count] for count in range(2, len(leading) + 1)]:
            if all(
                len(set(map(self._make_key_getter(side, key), range(len(grid.rows)))))
                >= _MIN_KEY_UNIQUENESS * len(grid.rows)
                for side, grid in enumerate(self._grids)
            ):
                return key
        return []


def _pair_columns(old_names: list[str], new_names: list[str]) -> list[tuple[int, int]]:
    """Return the column indexes that correspond: by header, or by position if the header was renamed."""
    unpaired = defaultdict[str, deque[int]](deque)
    for index, name in enumerate(old_names):
        unpaired[name].append(index)
    pairs = {j: unpaired[name].popleft() for j, name in enumerate(new_names) if unpaired[name]}
    renamed = {
        i: i for indexes in unpaired.values() for i in indexes if i < len(new_names) and i not in pairs
    }
    return [(i, j) for j, i in sorted((pairs | renamed).items())]
