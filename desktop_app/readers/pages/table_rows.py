"""Groups the body lines of an unruled table into rows, and adds group labels to their row headers."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.rules import Rule, has_rule
from desktop_app.readers.pages.table_cells import (
    PageColumn,
    PageLine,
    find_column,
    join_wrapped_text,
    measure_overlap,
)

_MAX_GROUP_LABEL_LENGTH = 100
_MAX_BARE_TOTAL_LENGTH = 11
_INDENT_TOLERANCE = 2.0  # points


def build_rows(
    lines: Sequence[PageLine], anchors: set[PageLine], columns: Sequence[PageColumn], rules: list[Rule]
) -> list[list[str]]:
    """Return the cells of each row. Each of `anchors` is in a row of its own; other lines may wrap one."""
    distances = [b.middle - a.middle for a, b in pairwise(lines) if a in anchors and b in anchors]
    pitch = statistics.median_low(distances) if distances else 0.0
    # From the strongest link to the weakest, join adjacent lines unless both sides already have an anchor.
    links = [
        (_score_link(above, below, anchors, columns, pitch, rules), above.middle - below.middle, index)
        for index, (above, below) in enumerate(pairwise(lines))
        if above not in anchors or below not in anchors
    ]
    groups = [[line] for line in lines]
    for score, _, index in sorted(links, reverse=True):
        above, below = groups[index], groups[index + 1]
        if score > 0 and (anchors.isdisjoint(above) or anchors.isdisjoint(below)):
            start, merged = index + 1 - len(above), above + below
            groups[start : start + len(merged)] = [merged] * len(merged)
    rows = [group for line, group in zip(lines, groups, strict=True) if line is group[0]]
    return list(_iter_labeled_rows(rows, columns))


def is_wrapped_line(row_line: PageLine, line: PageLine, columns: list[PageColumn]) -> bool:
    """Return whether `line` holds only wrapped text of the row in the adjacent `row_line`."""
    distance = abs(line.middle - row_line.middle)
    if line.has_values or distance > 1.35 * line.height:
        return False
    if any(sum(measure_overlap(cell, column) > 0 for column in columns) != 1 for cell in line.cells):
        return False
    return distance < 0.8 * line.height or line.cells[0].text[:1].islower()


def _score_link(
    above: PageLine,
    below: PageLine,
    anchors: set[PageLine],
    columns: Sequence[PageColumn],
    pitch: float,
    rules: list[Rule],
) -> int:
    """Return how strongly `below` continues the row of `above`, or 0 if it does not."""
    distance, first, second = below.middle - above.middle, above.cells[0], below.cells[0]
    if distance < 0.8 * min(above.height, below.height):  # numbers centered beside a wrapped cell
        return 4
    if distance > 1.7 * above.height or has_rule(rules, above.middle, below.middle, columns[0].center):
        return 0
    if find_column(first, columns) or find_column(second, columns):
        other = below if above in anchors else above
        return int(find_column(other.cells[0], columns) > 0 or (other is below and len(below.cells) > 1))
    if first.text.endswith((":", "：")) or above.fragments[0].is_bold != below.fragments[0].is_bold:
        return 0
    if second.text[:1].islower() or patterns.CONNECTOR.search(first.text[-12:]):
        return 3
    if distance < 0.88 * pitch or (len(below.cells) > 1 and below not in anchors):
        return 2
    first_word_width = (
        (second.right - second.left) * len(second.text.split(" ")[0]) / max(len(second.text), 1)
    )
    is_full = first.right + min(first_word_width, 6 * above.height) > columns[1].left - 2 * above.height
    return int(above not in anchors and (is_full or second.text.startswith("(")))


@dataclass
class _Group:
    label: str
    left: float
    row_left: float  # of its first row

    @property
    def is_indented(self) -> bool:
        return self.row_left > self.left + _INDENT_TOLERANCE

    def ends_before(self, left: float, is_total: bool, is_separated: bool) -> bool:
        """Return whether a row that starts at `left` is outside the group."""
        if is_separated and left < self.left + _INDENT_TOLERANCE:
            return True
        max_left = self.left + _INDENT_TOLERANCE if self.is_indented else self.row_left - _INDENT_TOLERANCE
        return left < max_left and not is_total


def _collect_cells(lines: list[PageLine], columns: Sequence[PageColumn]) -> list[str]:
    parts: list[list[str]] = [[] for _ in columns]
    for line in lines:
        for cell in line.cells:
            parts[find_column(cell, columns)].append(cell.text)
    return [part[0] if len(part) == 1 else join_wrapped_text(part) for part in parts]


def _is_named_total(label: str) -> bool:
    """Return whether `label` says what it sums, which may be more than the innermost group."""
    return len(label) > _MAX_BARE_TOTAL_LENGTH and bool(patterns.TOTAL_LABEL.match(label))


def _iter_labeled_rows(rows: list[list[PageLine]], columns: Sequence[PageColumn]) -> Iterator[list[str]]:
    """Yield the cells of `rows`. A row with only a label is a group, which follows the labels under it."""
    groups: list[_Group] = []
    table = [_collect_cells(lines, columns) for lines in rows]
    lefts = [min(line.cells[0].left for line in lines) for lines in rows]
    for index, (lines, cells, left) in enumerate(zip(rows, table, lefts, strict=True)):
        label = cells[0]
        is_group, is_total = not any(cells[1:]), bool(patterns.TOTAL_LABEL.match(label))
        is_first = index == 0 or not any(table[index - 1][1:])
        has_gap = not is_first and lines[0].top - rows[index - 1][-1].bottom > 0.9 * lines[0].height
        while label and groups and groups[-1].ends_before(left, is_total, is_group or has_gap):
            groups.pop()
        following = table[index + 1] if index + 1 < len(table) else [""]
        if (
            is_group
            and len(label) <= _MAX_GROUP_LABEL_LENGTH
            and any(following[1:])
            and not _is_named_total(following[0])
        ):
            groups.append(_Group(label.rstrip(":： "), left, lefts[index + 1]))
            continue
        if groups and not is_group:
            group = groups[-1]
            if not _is_named_total(label) and group.label.lower() not in label.lower():
                cells = [f"{label} ({group.label})" if label else group.label, *cells[1:]]
            is_outdented = left < group.left + _INDENT_TOLERANCE
            if not label or (is_total and (is_outdented or not group.is_indented)):
                groups.pop()
        yield cells
