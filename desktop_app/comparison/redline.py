"""Finds the words that differ between two clauses, and whether the difference is material."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.references import Renumbering, mask_references
from desktop_app.comparison.tokens import Tokens
from desktop_app.results import Span
from desktop_app.text.normalization import normalize_text
from desktop_app.text.quantities import extract_quantities
from desktop_app.text.scripts import has_han

_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_MATERIAL_CONTEXT_LENGTH = 24  # characters on each side of an edit that may belong to its number or date


class Redline(NamedTuple):
    deletions: list[Span]
    insertions: list[Span]


def compute_redline(old: Tokens, new: Tokens, renumbering: Renumbering) -> Redline:
    """Return the spans that differ. A cross-reference that follows `renumbering` is not a difference."""
    redline = Redline([], [])
    for old_range, new_range in _iterate_edits(old.keys, new.keys, renumbering):
        for tokens, indexes, spans in (
            (old, old_range, redline.deletions),
            (new, new_range, redline.insertions),
        ):
            if indexes:
                spans.append((tokens.starts[indexes[0]], tokens.ends[indexes[-1]]))
    return redline


def is_material_change(before: str, after: str, redline: Redline, parties: Sequence[str]) -> bool:
    """Return whether `redline` changes a number, a date, a party, a negation or an obligation."""
    return _list_material_terms(before, redline.deletions, parties) != _list_material_terms(
        after, redline.insertions, parties
    )


def _list_material_terms(text: str, spans: Sequence[Span], parties: Sequence[str]) -> list[object]:
    terms: list[object] = []
    for start, end in spans:
        offset = max(0, start - _MATERIAL_CONTEXT_LENGTH)
        window = text[offset : end + _MATERIAL_CONTEXT_LENGTH]
        # The margin of one character includes the currency sign before a number.
        found: list[tuple[int, int, object]] = [
            (quantity.start - 1, quantity.end, (quantity.value, quantity.unit, quantity.days))
            for quantity in extract_quantities(window)
            if quantity.certain
        ]
        normalized = normalize_text(window)
        patterns = [get_pattern("negation"), get_pattern("obligation"), get_pattern("party")]
        matches = [match for pattern in patterns for match in pattern.finditer(normalized)]
        matches += [m for party in parties for m in re.finditer(re.escape(normalize_text(party)), normalized)]
        matches += _PROPER_NAME.finditer(window)
        found += [(*match.span(), match[0]) for match in matches]
        terms += [term for first, last, term in found if first < end - offset and last > start - offset]
    return terms


def _iterate_edits(old: list[str], new: list[str], renumbering: Renumbering) -> Iterator[tuple[range, range]]:
    edits: list[tuple[range, range]] = []
    old_end = new_end = 0
    blocks = Indel.opcodes(mask_references(old), mask_references(new)).as_matching_blocks()
    for block in blocks:
        edits.append((range(old_end, block.a), range(new_end, block.b)))
        old_end, new_end = block.a + block.size, block.b + block.size
        edits += [
            (range(i, i + 1), range(j, j + 1))
            for i, j in zip(range(block.a, old_end), range(block.b, new_end), strict=True)
            if old[i] != new[j] and not renumbering.is_same_target(old[i], new[j])
        ]
    pending: tuple[range, range] | None = None
    for old_range, new_range in edits:
        # Equal characters in different tokens come from a line break inside a word or a number.
        if "".join(old[old_range.start : old_range.stop]) == "".join(new[new_range.start : new_range.stop]):
            continue
        if pending and _is_accidental_match(old[pending[0].stop : old_range.start]):
            pending = range(pending[0].start, old_range.stop), range(pending[1].start, new_range.stop)
            continue
        if pending:
            yield pending
        pending = old_range, new_range
    if pending:
        yield pending


def _is_accidental_match(keys: Sequence[str]) -> bool:
    """Return whether `keys`, the equal tokens between two edits, are too few to be shown as unchanged."""
    return not keys or (len(keys) == 1 and (has_han(keys[0]) or len(keys[0]) <= 3))
