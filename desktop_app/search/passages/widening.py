"""Widens a passage to the clause or paragraph that a reader needs around it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from desktop_app.store.index import IndexStore
from desktop_app.store.passage_ids import get_document_id, get_ordinal
from desktop_app.text.passages import Passage
from desktop_app.text.sentences import find_sentence_boundaries
from desktop_app.text.structure import Section

MAX_EXCERPT_CHARACTERS = 1500
_NEIGHBOR_COUNT = 10
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")


class Excerpt(NamedTuple):
    passages: list[Passage]  # consecutive, and covering `start:end`
    start: int
    end: int
    section: Section | None  # the innermost one that is not a list item

    @property
    def text(self) -> str:
        offset = self.passages[0].start
        return "".join(passage.text for passage in self.passages)[self.start - offset : self.end - offset]

    @property
    def is_clause(self) -> bool:
        return bool(self.section and self.section.kind in ("article", "clause", "question"))


def widen_passage(index: IndexStore, passage: Passage, sections: Sequence[Section]) -> Excerpt:
    """Return the section of `passage` if it is short enough, and otherwise as much of it as fits."""
    passage_end = passage.start + len(passage.text)
    body_start = passage_end - len(passage.body.lstrip() or passage.text.lstrip())
    section = next(
        (
            section
            for section in reversed(sections)
            if section.start <= body_start < section.end and section.kind != "item"
        ),
        None,
    )
    position = get_ordinal(passage.id) - 1
    neighbors = index.get_passages(
        get_document_id(passage.id), position - _NEIGHBOR_COUNT, position + _NEIGHBOR_COUNT
    )
    if passage.headers or passage not in neighbors:
        return Excerpt([passage], passage.start, passage_end, section)
    run = _select_run(neighbors, neighbors.index(passage), section)
    offset, text = run[0].start, "".join(item.text for item in run)
    low = max(section.body_start if section else offset, offset)
    high = min(section.end if section else offset + len(text), offset + len(text))
    if section and section.kind in ("heading", "chapter", "part") and passage.body.strip():
        high = min(
            [
                high,
                *(
                    section.start
                    for section in sections
                    if section.start >= passage_end and section.kind != "item"
                ),
            ]
        )
    start, end = min(max(low, body_start), body_start), max(min(high, passage_end), body_start)
    if not passage.body.strip():  # a heading stands for what follows it
        start = end = low = max(low, passage_end) if passage_end < high else body_start
    if high - low > MAX_EXCERPT_CHARACTERS or not section:
        low, high = _fit_window(text, offset, (low, high), (start, end), by_paragraph=not section)
    covering = [item for item in run if item.start < high and item.start + len(item.text) > low]
    return Excerpt(covering or [passage], low, high, section)


def _select_run(neighbors: list[Passage], index: int, section: Section | None) -> list[Passage]:
    """Return the prose around `neighbors[index]`. Only a numbered clause is followed onto another page."""
    center = neighbors[index]
    crosses_pages = bool(section and section.number and section.end - section.start <= MAX_EXCERPT_CHARACTERS)

    def is_continuation(passage: Passage) -> bool:
        return (
            not passage.headers
            and passage.role == center.role
            and (crosses_pages or passage.page == center.page)
        )

    first = last = index
    while first > 0 and is_continuation(neighbors[first - 1]) and (section or not neighbors[first].marks):
        first -= 1
    while last + 1 < len(neighbors) and is_continuation(following := neighbors[last + 1]):
        if following.marks and not section:
            break
        last += 1
    return neighbors[first : last + 1]


def _fit_window(
    text: str, offset: int, bounds: tuple[int, int], core: tuple[int, int], *, by_paragraph: bool
) -> tuple[int, int]:
    """Grow `core` by whole sentences on both sides, within `bounds` and the length limit."""
    low, high = bounds
    if by_paragraph:
        breaks = [offset + match.end() for match in _PARAGRAPH_BREAK.finditer(text)]
        low = max([low, *(position for position in breaks if position <= core[0])])
        high = min([high, *(position for position in breaks if position >= core[1])])
    boundaries = [
        low,
        *(offset + end for end in find_sentence_boundaries(text, low - offset, high - offset)),
        high,
    ]
    starts = [position for position in reversed(boundaries) if position <= core[0]]
    ends = [position for position in boundaries if position >= core[1]]
    start, end = core[0], min(core[1], core[0] + MAX_EXCERPT_CHARACTERS)
    for step in range(max(len(starts), len(ends))):
        if step < len(starts) and end - starts[step] <= MAX_EXCERPT_CHARACTERS:
            start = starts[step]
        if step < len(ends) and ends[step] - start <= MAX_EXCERPT_CHARACTERS:
            end = ends[step]
    return start, end
