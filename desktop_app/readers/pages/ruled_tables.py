"""Detects tables whose cells are enclosed by a grid of rules."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from desktop_app.readers.pages.layout import TextFragment, group_lines
from desktop_app.readers.pages.rules import Rule, has_rule, select_rules
from desktop_app.readers.pages.table_cells import AMOUNT, PageColumn, PageLine, PageTable, join_wrapped_text
from desktop_app.readers.tables import TableCell, expand_merged_cells

_TOLERANCE = 3.0  # points
_MAX_GRID_CELLS = 10_000  # a finer grid is a drawing
_MAX_RULES = 2000


def find_ruled_tables(
    fragments: Sequence[TextFragment], horizontal: list[Rule], vertical: list[Rule]
) -> Iterator[PageTable]:
    if len(vertical) > _MAX_RULES:
        return
    for top, bottom, grid_vertical in _iter_bands(vertical):
        grid_horizontal = select_rules(horizontal, top - _TOLERANCE, bottom + _TOLERANCE)
        left, right = grid_vertical[0].position, grid_vertical[-1].position
        grid_horizontal = [rule for rule in grid_horizontal if _is_connected(rule, grid_vertical)]
        if len(grid_horizontal) < 2:
            continue
        # The outer borders are optional.
        left = min(left, *(rule.start for rule in grid_horizontal))
        right = max(right, *(rule.end for rule in grid_horizontal))
        xs = _merge_positions([left, right, *(rule.position for rule in grid_vertical)])
        ys = _merge_positions([top, bottom, *(rule.position for rule in grid_horizontal)])
        if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > _MAX_GRID_CELLS:
            continue
        for section_xs, section_ys in _iter_sections(xs, ys, grid_vertical):
            inside = [
                fragment
                for fragment in fragments
                if section_ys[0] <= (fragment.top + fragment.bottom) / 2 < section_ys[-1]
                and left < (fragment.left + fragment.right) / 2 < right
            ]
            dividers = list(_iter_row_dividers(inside, section_xs, section_ys))
            rules = sorted(grid_horizontal + [Rule(y, left, right) for y in dividers])
            if table := _build_table(inside, section_xs, sorted(section_ys + dividers), rules, grid_vertical):
                yield table


def _iter_sections(
    xs: list[float], ys: list[float], vertical: list[Rule]
) -> Iterator[tuple[list[float], list[float]]]:
    """Split a grid at each full-width row between different columns. Yield the edges of each part."""
    borders = [
        {x for x in xs[1:-1] if _has_border(vertical, x, (top + bottom) / 2)} for top, bottom in pairwise(ys)
    ]
    start = end = 0
    section: set[float] = set()
    for has_borders, run in groupby(borders, bool):
        rows = list(run)
        if has_borders:
            run_borders = set[float]().union(*rows)
            if section and run_borders != section:
                yield [xs[0], *sorted(section), xs[-1]], ys[start:end]
                start = end - 1
            section = run_borders
        end += len(rows)
    yield [xs[0], *sorted(section), xs[-1]], ys[start:]


def _iter_row_dividers(fragments: list[TextFragment], xs: list[float], ys: list[float]) -> Iterator[float]:
    """Yield the y below each data line that shares a ruled row with a later one."""
    rows: dict[int, dict[int, list[TextFragment]]] = defaultdict(lambda: defaultdict(list))
    for fragment in fragments:
        row, column = _locate_fragment(fragment, xs, ys)
        if column:
            rows[row][column].append(fragment)
    for cells in rows.values():
        stacks = [
            [PageLine(group) for group in group_lines(cell)] for cell in cells.values() if len(cell) > 1
        ]
        stacks = [
            lines
            for lines in stacks
            if all(len(line.cells) == 1 and line.cells[0].is_value for line in lines)
            and not (len(lines) == 2 and _is_wrapped_number(*(line.cells[0].text for line in lines)))
        ]
        tallest: list[PageLine] = max(stacks, key=len, default=[])
        for line, below in pairwise(tallest):
            yield min(line.bottom, (line.middle + below.middle) / 2)


def _locate_fragment(fragment: TextFragment, xs: list[float], ys: list[float]) -> tuple[int, int]:
    """Return the row and the column of the grid cell that holds the center of `fragment`."""
    row = bisect(ys, (fragment.top + fragment.bottom) / 2, 1, len(ys) - 1) - 1
    return row, bisect(xs, (fragment.left + fragment.right) / 2, 1, len(xs) - 1) - 1


def _iter_bands(vertical: list[Rule]) -> Iterator[tuple[float, float, list[Rule]]]:
    """Yield the top, the bottom and the rules of each group of `vertical` rules that overlap in height."""
    band: list[Rule] = []
    bottom = 0.0
    for rule in sorted(vertical, key=lambda rule: rule.start):
        if band and rule.start > bottom + _TOLERANCE:
            yield band[0].start, bottom, sorted(band)
            band = []
        bottom = max(bottom, rule.end) if band else rule.end
        band.append(rule)
    if band:
        yield band[0].start, bottom, sorted(band)


def _is_connected(rule: Rule, vertical: list[Rule]) -> bool:
    """Return whether the horizontal `rule` touches one of `vertical`, which an underline does not."""
    return any(
        other.start - _TOLERANCE <= rule.position <= other.end + _TOLERANCE
        for other in select_rules(vertical, rule.start - 1.5, rule.end + 1.5)
    )


def _merge_positions(positions: Iterable[float]) -> list[float]:
    merged: list[float] = []
    for position in sorted(positions):
        if not merged or position - merged[-1] > _TOLERANCE:
            merged.append(position)
    return merged


def _build_table(
    fragments: list[TextFragment],
    xs: list[float],
    ys: list[float],
    horizontal: list[Rule],
    vertical: list[Rule],
) -> PageTable | None:
    row_count, column_count = len(ys) - 1, len(xs) - 1
    contents = defaultdict(list)
    for fragment in fragments:
        contents[_locate_fragment(fragment, xs, ys)].append(fragment)
    covered: set[tuple[int, int]] = set()
    rows: list[list[TableCell]] = [[] for _ in range(row_count)]
    filled_count = nested_count = 0
    for row in range(row_count):
        for column in range(column_count):
            if (row, column) in covered:
                continue
            right, bottom, middle = column + 1, row + 1, (ys[row] + ys[row + 1]) / 2
            while (
                right < column_count
                and (row, right) not in covered
                and not _has_border(vertical, xs[right], middle)
            ):
                right += 1
            while bottom < row_count and not _has_border(
                horizontal, ys[bottom], (xs[column] + xs[right]) / 2
            ):
                bottom += 1
            positions = [(y, x) for y in range(row, bottom) for x in range(column, right)]
            covered.update(positions)
            groups = group_lines(
                fragment for position in positions for fragment in contents.pop(position, ())
            )
            lines = [PageLine(group).cells for group in groups]
            value_count = sum(cell.is_value for cells in lines for cell in cells)
            texts = [" ".join(cell.text for cell in cells) for cells in lines]
            is_wrapped_number = value_count == len(lines) == 2 and _is_wrapped_number(*texts)
            filled_count += bool(lines)
            nested_count += value_count > 2
            text = "".join(texts) if is_wrapped_number else join_wrapped_text(texts)
            rows[row].append(TableCell(text, right - column, bottom - row))
    # A frame around an unruled table has many numbers in one cell, and a chart has mostly empty cells.
    full_row_count = sum(sum(bool(cell.text) for cell in cells) > 1 for cells in rows)
    if nested_count > 0.1 * filled_count or filled_count < 0.2 * sum(map(len, rows)) or not full_row_count:
        return None
    if full_row_count == 1 and any(len(cell.text) > 200 for cells in rows for cell in cells):
        return None
    has_data_first = any(AMOUNT.match(cell.text) for cell in rows[0]) or rows[0][0].text.endswith("?")
    header_row_count = 0 if has_data_first else None
    return PageTable(
        expand_merged_cells(rows), header_row_count, [PageColumn(*edges) for edges in pairwise(xs)], fragments
    )


def _has_border(rules: list[Rule], position: float, crossing: float) -> bool:
    return has_rule(rules, position - _TOLERANCE, position + _TOLERANCE + 0.1, crossing)


def _is_wrapped_number(first: str, second: str) -> bool:
    """Return whether `second` is the rest of the number `first`, which was too wide for its cell."""
    integer, point, fraction = (first + second).partition(".")
    groups = integer.split(",")
    is_grouped = len(groups) > 1 and all(len(group) == 3 for group in groups[1:])
    return (
        is_grouped and len(second) < len(first) and (not point or (fraction.isdigit() and len(fraction) <= 2))
    )
