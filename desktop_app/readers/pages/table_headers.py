"""Assigns the lines above the body of an unruled table to its columns."""

import math
import re
from collections.abc import Iterator, Sequence

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.rules import Rule, select_rules
from desktop_app.readers.pages.table_cells import (
    PageCell,
    PageColumn,
    PageLine,
    find_column,
    join_wrapped_text,
    measure_overlap,
    split_cell,
)
from desktop_app.readers.table_labels import find_unit


def build_header_names(
    lines: Sequence[PageLine], columns: Sequence[PageColumn], rules: list[Rule]
) -> list[str]:
    """Return the name of each of `columns`, from the header `lines`. Column 0 holds the row labels."""
    names = [""] * len(columns)
    columns = list(columns)
    below = lines[-1].bottom + lines[-1].height
    # Below a line that names most columns, there are only the wrapped ends of those names.
    dense_top = next((line.top for line in lines if _is_dense(line, columns)), math.inf)
    for line in reversed(lines):
        if find_header_unit([line]) and len(line.cells) == 1:
            continue
        cells = [part for cell in line.cells for part in _split_header_cell(cell, columns, line)]
        labels = [cell for cell in cells if is_in_label_column(cell, columns)]
        cells = cells[len(labels) :]
        labels = [cell for cell in labels if not find_unit(cell.text)]
        underlines = select_rules(rules, line.middle, min(below, line.bottom + line.height))
        spans = _find_spans(cells, columns, names, underlines, line.top >= dense_top)
        parts: list[list[str]] = [[cell.text for cell in labels], *([] for _ in columns[1:])]
        for cell, span in zip(cells, spans, strict=True):
            for index in span:
                parts[index].append(cell.text)
            if len(span) == 1 and not names[span[0]]:  # the header is often wider than the numbers under it
                left, right = columns[span[0]]
                columns[span[0]] = PageColumn(min(left, cell.left), max(right, cell.right))
        names = [join_wrapped_text([*part, name]) for part, name in zip(parts, names, strict=True)]
        below = line.middle
    return names


def find_header_unit(lines: Sequence[PageLine]) -> str:
    """Return the unit that the header `lines` state for the whole table, or ""."""
    cells = (line.cells[0] for line in lines if line.cells[0].text.startswith(("(", "（", "$", "单位")))
    return next(filter(None, (find_unit(cell.text) for cell in cells)), "")


def _is_dense(line: PageLine, columns: Sequence[PageColumn]) -> bool:
    return sum(not is_in_label_column(cell, columns) for cell in line.cells) >= 0.7 * (len(columns) - 1)


def is_in_label_column(cell: PageCell, columns: Sequence[PageColumn]) -> bool:
    return measure_overlap(cell, columns[0]) > measure_overlap(cell, columns[1]) and (
        cell.right < columns[1].left or cell.center < columns[0].right
    )


def _split_header_cell(cell: PageCell, columns: Sequence[PageColumn], line: PageLine) -> list[PageCell]:
    """Split `cell` if it is the headers of adjacent columns, with little space between them."""
    edges = cell.word_edges
    if len(edges) < 4 or sum(measure_overlap(cell, column) > 0 for column in columns) < 2:
        return [cell]
    words = split_cell(cell, range(1, len(edges) // 2))
    gaps = [edges[index] - edges[index - 1] for index in range(2, len(edges), 2)]
    indexes = [find_column(word, columns) for word in words]
    boundaries = [index for index in range(1, len(words)) if indexes[index] != indexes[index - 1]]
    # A name does not start with a lowercase word, even if that is the first one nearer to its column.
    shifted = {
        index - (words[index].text.islower() and words[index - 1].text.istitle()) for index in boundaries
    }
    if not (boundaries := sorted(shifted - {0})):
        return [cell]
    parts = split_cell(cell, boundaries)
    shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", part.text)) for part in parts}
    is_repetition = (len(shapes) == 1 and "0" in shapes.pop()) or words[0].text == words[boundaries[0]].text
    if is_repetition or _is_dense(line, columns):
        return parts
    min_gap = max(0.42 * line.height, 1.15 * (cell.right - cell.left) / len(cell.text))  # wider than a space
    return split_cell(cell, [index for index in boundaries if gaps[index - 1] > min_gap])


def _find_spans(
    cells: Sequence[PageCell],
    columns: Sequence[PageColumn],
    names: Sequence[str],
    underlines: list[Rule],
    is_per_column: bool,
) -> list[range]:
    """Return the columns of each of the `cells` of a header line. `names` are from the lines below it."""
    cores = [_find_covered_columns(cell, columns) for cell in cells]
    groups = list(_iter_repeating_groups(cells, cores, names))
    spans: list[range] = []
    for index, (cell, core) in enumerate(zip(cells, cores, strict=True)):
        low = min(spans[-1].stop, core.start) if spans else 1
        high = max(cores[index + 1].start, core.stop) if index + 1 < len(cells) else len(columns)
        if underlined := _find_underlined_columns(cell, cells, columns, underlines):
            spans.append(underlined)
        elif is_per_column:
            spans.append(core)
        elif not any(names[1:]):
            is_between = measure_overlap(cell, columns[core.start]) <= 0 and 2 * len(cells) < len(columns)
            spans.append(_center_span(cell, core, range(low, high), columns) if is_between else core)
        elif groups:
            spans.append(groups[index])
        elif (
            len(core) > 1
            or any(rule.start < cell.left - 3 and cell.right < rule.end for rule in underlines)
            or _is_group_header(cell, columns[core.start], names[core.start], len(cells))
        ):
            spans.append(_center_span(cell, core, range(low, high), columns))
        else:
            spans.append(core)
    return spans


def _find_covered_columns(cell: PageCell, columns: Sequence[PageColumn]) -> range:
    covered = [
        index
        for index, column in enumerate(columns)
        if index
        and measure_overlap(cell, column) > 0.25 * min(column.right - column.left, cell.right - cell.left)
    ] or [find_column(cell, columns[1:]) + 1]
    return range(covered[0], covered[-1] + 1)


def _find_underlined_columns(
    cell: PageCell, cells: Sequence[PageCell], columns: Sequence[PageColumn], underlines: list[Rule]
) -> range | None:
    """Return the columns under the rule that underlines `cell` and no other of `cells`."""
    for rule in underlines:
        if [other for other in cells if rule.start <= other.center <= rule.end] == [cell]:
            covered = [
                index for index, column in enumerate(columns) if rule.start <= column.center <= rule.end
            ]
            is_text_underline = abs(rule.end - rule.start - (cell.right - cell.left)) < 3
            is_centered = abs((rule.start + rule.end) / 2 - cell.center) < 0.15 * (rule.end - rule.start)
            if covered and covered[0] and not is_text_underline and (is_centered or len(covered) == 1):
                return range(covered[0], covered[-1] + 1)
    return None


def _iter_repeating_groups(
    cells: Sequence[PageCell], cores: Sequence[range], names: Sequence[str]
) -> Iterator[range]:
    """Yield a group of columns for each of `cells`, if the `names` repeat once under each of them."""
    if len(cells) < 2 or len({cell.text for cell in cells}) < len(cells):
        return
    starts = [index for index, name in enumerate(names) if index and name == names[1]]
    size = starts[1] - starts[0] if len(starts) == len(cells) else 0
    groups = [range(start, min(start + size, len(names))) for start in starts]
    if size > 1 and all(core.start in group for core, group in zip(cores, groups, strict=True)):
        yield from groups


def _is_group_header(cell: PageCell, column: PageColumn, name: str, cell_count: int) -> bool:
    """Return whether `cell`, which covers only `column`, is more than an upper line of its `name`."""
    if abs(cell.center - column.center) > 0.5 * max(column.right - column.left, cell.right - cell.left):
        return True
    return bool(name and patterns.PERIOD.search(cell.text)) and (cell_count == 1 or not name[0].islower())


def _center_span(cell: PageCell, core: range, limits: range, columns: Sequence[PageColumn]) -> range:
    """Return the widest range of columns within `limits` that contains `core` and is centered on `cell`."""
    pitch = (columns[-1].right - columns[1].left) / (len(columns) - 1)

    def rank_span(span: range) -> tuple[float, int]:
        offset = abs((columns[span.start].left + columns[span.stop - 1].right) / 2 - cell.center)
        return max(offset, 0.3 * pitch), -len(span)

    spans = (
        range(start, stop)
        for start in range(limits.start, core.start + 1)
        for stop in range(core.stop, limits.stop + 1)
    )
    return min(spans, key=rank_span)
