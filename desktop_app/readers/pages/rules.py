"""The ruling lines of a page."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

_POSITION_TOLERANCE = 1.2  # points between rules that count as collinear
_MAX_GAP = 1.0  # points between the segments of one rule
_MIN_LENGTH = 4.0


class Rule(NamedTuple):
    position: float  # y of a horizontal rule, x of a vertical rule
    start: float
    end: float


def merge_rules(segments: Iterable[tuple[float, float, float]]) -> list[Rule]:
    """Return `segments` sorted by position, with collinear segments that touch merged into one rule."""
    snapped, position = [], float("-inf")
    for own_position, start, end in sorted(segments):
        if own_position - position > _POSITION_TOLERANCE:
            position = own_position
        snapped.append((position, start, end))
    merged: list[list[float]] = []
    for position, start, end in sorted(snapped):
        if merged and merged[-1][0] == position and start <= merged[-1][2] + _MAX_GAP:
            merged[-1][2] = max(end, merged[-1][2])
        else:
            merged.append([position, start, end])
    return [Rule(*rule) for rule in merged if rule[2] - rule[1] >= _MIN_LENGTH]


def select_rules(rules: list[Rule], low: float, high: float) -> list[Rule]:
    """Return the sorted `rules` whose position is in `low:high`."""
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


def has_rule(rules: list[Rule], low: float, high: float, crossing: float) -> bool:
    """Return whether a rule with a position in `low:high` extends over the coordinate `crossing`."""
    return any(rule.start <= crossing <= rule.end for rule in select_rules(rules, low, high))
