"""Pairs the clauses of two versions, through edits, moves and different paragraph breaks."""

from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from desktop_app.comparison.boundaries import Region, copy_aligned_boundaries, copy_boundaries_by_context
from desktop_app.comparison.clauses import Clause, ClauseText

_MIN_SIMILARITY_ANYWHERE = 0.7
_MIN_SIMILARITY_IN_GAP = 0.4
_MAX_SHORT_TOKENS = 18
_MAX_SIMILARITY_CELLS = 4_000_000

type _Gap = tuple[list[int], list[int]]  # unpaired clause indexes between two consecutive equal pairs


@dataclass(frozen=True)
class Alignment:
    before: list[Clause]
    after: list[Clause]
    pairs: dict[int, int]  # index in `after` by index in `before`
    moved: set[int]  # keys of `pairs`


def align_clauses(before: ClauseText, after: ClauseText) -> Alignment:
    """Return the clause pairs of `before` and `after`, and add each text's clause boundaries to the other."""
    matcher = _Matcher(before, after)
    for gap in matcher.gaps:
        copy_aligned_boundaries(*matcher.get_regions(gap))
    copy_boundaries_by_context(*matcher.get_regions(matcher.get_whole_gap()))
    matcher = _Matcher(before, after)
    for gap in matcher.gaps:
        matcher.pair_similar_clauses(gap, _MIN_SIMILARITY_ANYWHERE)
    matcher.pair_similar_clauses(matcher.get_whole_gap(), _MIN_SIMILARITY_ANYWHERE)
    for gap in matcher.gaps:
        matcher.pair_similar_clauses(gap, _MIN_SIMILARITY_IN_GAP)
        matcher.pair_rewritten_clauses(gap)
    return Alignment(*matcher.clauses, matcher.pairs, _find_moved(matcher.pairs))


class _Matcher:
    """Pairs equal clauses when it is created, and similar ones on request."""

    def __init__(self, before: ClauseText, after: ClauseText) -> None:
        self._texts = before, after
        self.clauses = before.list_clauses(), after.list_clauses()
        self._bodies = [
            list(map(text.get_masked_body, self.clauses[side])) for side, text in enumerate(self._texts)
        ]
        self.pairs: dict[int, int] = {}
        self._paired_after: set[int] = set()
        self.gaps: list[_Gap] = []
        start_before = start_after = 0
        for block in Indel.opcodes(*self._bodies).as_matching_blocks():
            self.gaps.append((list(range(start_before, block.a)), list(range(start_after, block.b))))
            for offset in range(block.size):
                self._add_pair(block.a + offset, block.b + offset)
            start_before, start_after = block.a + block.size, block.b + block.size
        unpaired_before, unpaired_after = self.get_whole_gap()
        indexes_by_body = defaultdict[tuple[str, ...], deque[int]](deque)
        for index in unpaired_after:
            indexes_by_body[self._bodies[1][index]].append(index)
        for index in unpaired_before:
            if candidates := indexes_by_body.get(self._bodies[0][index]):
                self._add_pair(index, candidates.popleft())

    def get_whole_gap(self) -> _Gap:
        return self._drop_paired((list(range(len(self.clauses[0]))), list(range(len(self.clauses[1])))))

    def get_regions(self, gap: _Gap) -> tuple[Region, Region]:
        before, after = (
            Region.from_clauses(text, clauses, indexes)
            for text, clauses, indexes in zip(self._texts, self.clauses, self._drop_paired(gap), strict=True)
        )
        return before, after

    def pair_similar_clauses(self, gap: _Gap, min_similarity: float) -> None:
        rows, columns = self._drop_paired(gap)
        if not rows or not columns:
            return
        choices = [self._bodies[1][index] for index in columns]
        step = max(1, _MAX_SIMILARITY_CELLS // len(columns))
        for start in range(0, len(rows), step):
            scores = process.cdist(
                [self._bodies[0][index] for index in rows[start : start + step]],
                choices,
                scorer=Indel.normalized_similarity,
                score_cutoff=min_similarity,
            )
            cells = np.argwhere(scores)
            for row, column in cells[np.argsort(-scores[scores > 0], kind="stable")].tolist():
                if rows[start + row] not in self.pairs and columns[column] not in self._paired_after:
                    self._add_pair(rows[start + row], columns[column])

    def pair_rewritten_clauses(self, gap: _Gap) -> None:
        """Pair the last unpaired clause on each side of `gap`, if they share a label or both are short."""
        rows, columns = self._drop_paired(gap)
        if len(rows) == len(columns) == 1:
            old, new = self.clauses[0][rows[0]], self.clauses[1][columns[0]]
            label = self._texts[0].keys[old.first : old.body]
            is_short = max(old.last - old.first, new.last - new.first) <= _MAX_SHORT_TOKENS
            if (label or is_short) and label == self._texts[1].keys[new.first : new.body]:
                self._add_pair(rows[0], columns[0])

    def _drop_paired(self, gap: _Gap) -> _Gap:
        return [i for i in gap[0] if i not in self.pairs], [i for i in gap[1] if i not in self._paired_after]

    def _add_pair(self, before_index: int, after_index: int) -> None:
        self.pairs[before_index] = after_index
        self._paired_after.add(after_index)


def _find_moved(pairs: dict[int, int]) -> set[int]:
    """Return the keys of `pairs` outside a longest subsequence whose order is the same in both versions."""
    keys = sorted(pairs)
    order = [pairs[key] for key in keys]
    return {keys[edit.src_pos] for edit in Indel.editops(order, sorted(order)) if edit.tag == "delete"}
