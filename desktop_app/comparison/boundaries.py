"""Copies clause boundaries between two versions, whose formats may mark different ones."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from desktop_app.comparison.clauses import Clause, ClauseText

_CONTEXT_TOKENS = 3  # the equal tokens beside a boundary that identify its position


class Region(NamedTuple):
    """The token indexes of selected clauses of `text`."""

    text: ClauseText
    indexes: list[int]

    @classmethod
    def from_clauses(cls, text: ClauseText, clauses: Sequence[Clause], selected: Sequence[int]) -> Region:
        """Return the clauses with the indexes `selected`, and any bare labels after them."""
        ends = (clauses[i + 1].first if i + 1 < len(clauses) else len(text.keys) for i in selected)
        return cls(
            text, [k for i, end in zip(selected, ends, strict=True) for k in range(clauses[i].first, end)]
        )


def copy_aligned_boundaries(before: Region, after: Region) -> None:
    """Give both regions the same boundaries wherever their tokens align in order."""
    if not before.indexes or not after.indexes:
        return
    old_keys, new_keys = ([region.text.masked_keys[i] for i in region.indexes] for region in (before, after))
    # `score_hint` makes the search banded, so its time is proportional to the edit distance.
    opcodes = Levenshtein.opcodes(old_keys, new_keys, score_hint=64)
    blocks = [block for block in opcodes.as_matching_blocks() if block.size >= _CONTEXT_TOKENS]
    for_after = list(_map_boundaries(before, after, [(block.a, block.b, block.size) for block in blocks]))
    for_before = list(_map_boundaries(after, before, [(block.b, block.a, block.size) for block in blocks]))
    after.text.boundaries.update(for_after)
    before.text.boundaries.update(for_before)


def copy_boundaries_by_context(before: Region, after: Region) -> None:
    """Copy each boundary to where the same tokens surround it, which also covers text that has moved."""
    regions = before, after
    contexts = {_get_context(text, i) for text, indexes in regions for i in indexes if i in text.boundaries}
    for text, indexes in regions:
        text.boundaries.update(i for i in indexes if _get_context(text, i) in contexts)


def _get_context(text: ClauseText, index: int) -> tuple[str, ...]:
    keys, size = text.masked_keys, 2 * _CONTEXT_TOKENS
    return (*keys[max(0, index - size) : index], "\n", *keys[index : index + size])


def _map_boundaries(source: Region, target: Region, blocks: Sequence[tuple[int, int, int]]) -> Iterator[int]:
    """Yield the token indexes of `target` that correspond to boundaries of `source`.

    Each of `blocks` is a run of equal tokens: its position in each region, and its length.
    """
    source_end = target_end = 0
    for source_start, target_start, size in blocks:
        # The differing tokens before this block, and the token after them.
        source_edit = source.indexes[source_end : source_start + 1]
        target_edit = target.indexes[target_end : target_start + 1]
        is_missing = target.text.boundaries.isdisjoint(target_edit)
        if source_end and is_missing and not source.text.boundaries.isdisjoint(source_edit):
            is_insertion = len(source_edit) == 1
            edges = [target_edit[0], target_edit[-1]] if is_insertion else target_edit[:1]
            yield from filter(target.text.can_start_clause, edges)
        for offset in range(1, size):
            if source.indexes[source_start + offset] in source.text.boundaries:
                index = target.indexes[target_start + offset]
                if min(offset, size - offset) >= _CONTEXT_TOKENS or target.text.can_start_clause(index):
                    yield index
        source_end, target_end = source_start + size, target_start + size
