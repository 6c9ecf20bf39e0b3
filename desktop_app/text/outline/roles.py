"""Locates contents pages and bibliographies, and marks their blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from desktop_app.text.blocks import Block
from desktop_app.text.outline.labels import has_page_number
from desktop_app.text.outline.lines import Line
from desktop_app.text.structure import Section, TextRole
from desktop_app.text.structure_lexicon import get_pattern

_LEADERS = re.compile(r"(?:[.·…]\s?){4}\s*\d{1,3}$")
_LINK_ENTRY = re.compile(r"(?:[-*+]|\d+\.) \[.+\]\(#.*\)$")
_PAGE_SUFFIX = re.compile(r"[^\d\s,$.]\.?\s+\d{1,3}$")
_RUN_IN_ENTRY = re.compile(r"\s\d{1,3}\s+(?:Section|SECTION) \d+\.\d+\s+[A-Z]")
_CITATION = re.compile(r"\b(?:19|20)\d\d\b")
_MIN_ENTRIES = 3


class RoleSpan(NamedTuple):
    start: int
    end: int
    role: TextRole


def find_contents(lines: Sequence[Line]) -> list[range]:
    """Return the index ranges of the `lines` that are tables of contents."""
    ranges: list[range] = []
    heading, index = get_pattern("contents_heading"), 0
    while index < len(lines):
        text, end = lines[index].text, index
        if len(text) < 24 and heading.match(text):
            end = _find_entries_end(lines, index + 1, has_heading=True) or _find_repetition(lines, index + 1)
        elif text[-1].isdigit() and _LEADERS.search(text[-20:]):
            end = _find_entries_end(lines, index, has_heading=False)
        elif (
            len(text) > 200
            and "." in text
            and len(_RUN_IN_ENTRY.findall(text, 0, 2000)) * 150 > min(len(text), 2000)
        ):
            end = index + 1 if len(text) < 10_000 and text.count(". ") * 400 < len(text) else index
        if end > index:
            ranges.append(range(index, end))
        index = max(end, index + 1)
    return ranges


def _find_entries_end(lines: Sequence[Line], start: int, *, has_heading: bool) -> int:
    """Return the index after the entries with page numbers from `start`, or 0 if there are too few."""
    count, end = 0, start
    for index in range(start, len(lines)):
        text = lines[index].text
        if index - end > 3 or len(text) > 300 or text.endswith("。"):
            break
        if _LEADERS.search(text[-20:]) or (
            has_heading
            and (has_page_number(text) or _PAGE_SUFFIX.search(text[-12:]) or _LINK_ENTRY.match(text))
        ):
            count, end = count + 1, index + 1
        elif text.endswith(".") and len(text) > 40:
            break
    return end if count >= _MIN_ENTRIES else 0


def _find_repetition(lines: Sequence[Line], start: int) -> int:
    """Return the index at which the first of the entries from `start` recurs as a heading, or 0."""
    entries = lines[start : start + 200]
    for offset, line in enumerate(entries):
        if offset > 1 and "".join(line.text.split()).lower() == "".join(entries[0].text.split()).lower():
            return start + offset
        if len(line.text) > 80 or line.text.endswith(("。", ".")):
            break
    return 0


def iter_reference_spans(text: str, sections: Sequence[Section]) -> Iterator[RoleSpan]:
    """Yield the sections that are titled as a bibliography and have the years of citations."""
    for section in sections:
        if get_pattern("references_heading").match(section.title):
            year_count = len(_CITATION.findall(text, section.body_start, section.end))
            if year_count >= 2 and year_count * 600 > section.end - section.body_start:
                yield RoleSpan(section.start, section.end, "references")


def apply_roles(text: str, blocks: list[Block], spans: Sequence[RoleSpan]) -> list[Block]:
    """Return `blocks`, split at the boundaries of the sorted `spans`, with the role of their span."""
    if not spans:
        return blocks
    result, index = [], 0
    for block in blocks:
        while index < len(spans) and spans[index].end <= block.start:
            index += 1
        while index < len(spans) and spans[index].start < block.end and block.role == "body":
            start, end, role = spans[index]
            if block.kind == "text" and block.start < start:
                result.append(block._replace(end=start))
                block = block._replace(start=start)
            if block.kind == "text" and text[end : block.end].strip():
                result.append(block._replace(end=end, role=role))
                block = block._replace(start=end)
                index += 1
            else:
                block = block._replace(role=role)
        result.append(block)
    return result
