"""Widens an offset in a document to the clause, row or passage that a person would quote. No Qt is used."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from desktop_app.citations import cite_passage, find_section_path, format_section
from desktop_app.messages import Language
from desktop_app.results import Citation, Preview, Span
from desktop_app.text.blocks import split_cells
from desktop_app.text.passages import Passage
from desktop_app.text.structure import Section

MAX_CLAUSE_LENGTH = 4000  # a longer clause is quoted by passage
_MAX_LIST_LENGTH = 1200  # the items of a longer list are quoted one by one


@dataclass(frozen=True)
class PreviewExcerpt:
    citation: Citation
    highlights: list[Span]  # offsets in the document; empty if only the meaning matches
    rank: int | None = None  # in a ranked search of the document, from 0


@dataclass
class DocumentMatches:
    """Every match of a query in one document."""

    # The offset of each highlight. An array is unpickled without a stall, however long it is.
    starts: array[int] = field(default_factory=lambda: array("q"))
    excerpts: list[PreviewExcerpt] = field(default_factory=list)  # in document order; at most a fixed number
    excerpt_count: int = 0  # including those that were not kept


def find_passage_index(passages: Sequence[Passage], offset: int) -> int:
    return max(bisect_right(passages, offset, key=lambda passage: passage.start) - 1, 0)


def select_spans(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """Return those of the sorted `spans` that start in `start:end`."""
    return list(spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))])


def find_cell_spans(row: str, column_count: int) -> list[Span]:
    """Return the span of each cell in the text `row`."""
    spans, end = [], 0
    for cell in split_cells(row, column_count):
        start = row.find(cell, end)
        spans.append((start, end := start + len(cell)))
    return spans


def find_excerpt_span(preview: Preview, offset: int) -> Span:
    """Return the span of the row or clause at `offset`, or else of its passage within the section."""
    passages, sections = preview.passages, preview.structure.sections
    passage = passages[find_passage_index(passages, offset)]
    start, end = passage.start, passage.start + len(passage.text)
    if passage.headers:
        return end - len(passage.body), end
    next_index = bisect_right(sections, offset, key=lambda section: section.start)
    next_start = sections[next_index].start if next_index < len(sections) else None
    path = find_section_path(sections, offset)
    while len(path) > 1 and _is_quoted_with_parent(passages, path[-1], path[-2]):
        path.pop()
    if not path:
        return start, min(end, next_start or end)
    section = path[-1]
    has_next_child = next_start is not None and next_start < section.end
    if next_start and has_next_child and not _is_quoted_with_parent(passages, sections[next_index], section):
        own_text = _slice_text(passages, section.body_start, min(next_start, section.body_start + 200))
        is_heading_only = (
            not own_text.replace(section.label, "", 1).replace(section.title, "", 1).strip(" .:\t\r\n")
        )
        if is_heading_only and next_start < passages[-1].start + len(passages[-1].text):
            return find_excerpt_span(preview, next_start)
        return max(start, section.start), min(end, next_start)
    if section.kind != "heading" and section.end - section.start <= MAX_CLAUSE_LENGTH:
        return section.start, section.end
    return max(start, section.start), min(end, section.end)


def cite_span(preview: Preview, span: Span, language: Language) -> Citation:
    document, passages = preview.document, preview.passages
    start = max(span[0], passages[0].start)
    passage = passages[find_passage_index(passages, start)]
    return replace(
        cite_passage(document, passage),
        quote=_slice_text(passages, start, span[1]).rstrip(),
        start=start,
        heading=format_section(preview.structure.sections, start, language) or passage.heading,
        line=passage.line and passage.line + passage.text.count("\n", 0, start - passage.start),
    )


def _is_quoted_with_parent(passages: Sequence[Passage], section: Section, parent: Section) -> bool:
    """Return whether `section` is an item inside a paragraph, or in a short list with an introduction."""
    if section.kind != "item" or parent.kind not in ("item", "clause", "article"):
        return False
    preceding_text = _slice_text(passages, max(section.start - 40, 0), section.start).rstrip(" \t\u3000")
    is_inline = not preceding_text.endswith(("\n", "\r"))
    return parent.end - parent.start <= (MAX_CLAUSE_LENGTH if is_inline else _MAX_LIST_LENGTH)


def _slice_text(passages: Sequence[Passage], start: int, end: int) -> str:
    covering = passages[find_passage_index(passages, start) : find_passage_index(passages, end) + 1]
    return "".join(p.text[max(start - p.start, 0) : max(end - p.start, 0)] for p in covering)
