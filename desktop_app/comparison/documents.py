"""Compares two documents: their tables by row, and the rest by clause."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from desktop_app.comparison.clauses import ClauseText
from desktop_app.comparison.differences import Content, Difference
from desktop_app.comparison.prose import compare_prose
from desktop_app.comparison.rows import Grid, compare_grids, pair_grids
from desktop_app.results import Document
from desktop_app.store.index import IndexStore
from desktop_app.text.blocks import split_cells
from desktop_app.text.cells import normalize_cell
from desktop_app.text.passages import Passage

# These follow from the layout, and change with it.
_GENERATED_ROLES = ("running", "contents")
_MIN_GENERATED_RATIO = 95
_ROMAN_PAGE_NUMBER = re.compile("[ivx]{1,4}")


def compare_documents(index: IndexStore, before: Document, after: Document) -> list[Difference]:
    profiles = index.get_profiles([before.id, after.id])
    return compare_contents(
        *(Content(index.get_passages(i), index.get_structure(i), profiles[i]) for i in (before.id, after.id))
    )


def compare_contents(before: Content, after: Content) -> list[Difference]:
    """Return the differences, material ones first, and otherwise in document order."""
    grid_pairs = pair_grids(before.passages, after.passages)
    texts = [
        ClauseText(_select_prose(content, [pair[side] for pair in grid_pairs]), content.structure.sections)
        for side, content in enumerate((before, after))
    ]
    differences = compare_prose(texts[0], texts[1], [*before.profile.parties, *after.profile.parties])
    differences = list(_drop_generated_text(differences, before, after))
    differences += [difference for pair in grid_pairs for difference in compare_grids(*pair)]
    return sorted(differences, key=lambda difference: not difference.change.is_material)


def _drop_generated_text(
    differences: Sequence[Difference], before: Content, after: Content
) -> Iterator[Difference]:
    """Yield `differences` without contents lines and running headers that only one reader recognized."""
    old, new = (
        _extract_letters(
            "".join(passage.text for passage in content.passages if passage.role in _GENERATED_ROLES)
        )
        for content in (before, after)
    )
    is_generated = False
    for difference in differences:
        change = difference.change
        letters = _extract_letters(change.before or change.after)
        if change.before and change.after:
            is_generated = False
        elif _ROMAN_PAGE_NUMBER.fullmatch(letters):
            is_generated = bool(old or new)
        elif letters:  # a page number goes with the line before it
            generated = new if change.before else old
            is_generated = len(letters) <= len(generated) and (
                fuzz.partial_ratio(letters, generated, score_cutoff=_MIN_GENERATED_RATIO) > 0
            )
        if not is_generated:
            yield difference


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()


def _select_prose(content: Content, grids: Sequence[Grid]) -> list[Passage]:
    """Return the passages of `content` without the rows and header lines of `grids`."""
    row_starts = {row.start for grid in grids for row in grid.rows}
    headers = {grid.headers for grid in grids}
    selected = []
    for passage, following in zip(content.passages, [*content.passages[1:], None], strict=False):
        if passage.role in _GENERATED_ROLES or passage.start in row_starts:
            continue
        if following and following.headers in headers:
            passage = _remove_header_line(passage, following.headers)
        if passage.sheet and passage.text.strip() == passage.sheet:  # a CSV version has no sheet name
            continue
        selected.append(passage)
    return selected


def _remove_header_line(passage: Passage, headers: tuple[str, ...]) -> Passage:
    names = list(map(normalize_cell, headers))
    lines = [
        " " * len(line) if list(map(normalize_cell, split_cells(line, len(headers)))) == names else line
        for line in passage.text.split("\n")
    ]
    return passage._replace(text="\n".join(lines))
