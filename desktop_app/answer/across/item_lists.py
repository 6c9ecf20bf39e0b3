"""Finds the list that a document keeps under a heading, such as its action items."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from desktop_app.answer.across.clauses import TopicClause, load_text, split_body
from desktop_app.answer.lists import find_lists
from desktop_app.answer.spans import PassageSpan
from desktop_app.results import Document
from desktop_app.search.passages.question_search import QuestionSearch

_MAX_HEADING_CHARACTERS = 60
_BULLET = re.compile(
    r"(?m)^(?P<indent>[ \t]*)"
    r"(?:[-*+•·●▪][ \t]|[(（]?(?:\d{1,2}|[一二三四五六七八九十]{1,2})(?:\.(?!\d)|[)）、]))"
)
_PARAGRAPH_START = re.compile(r"(?<=\n\n)(?=\S)|(?<=\n\r\n)(?=\S)|(?<=[.。;；]\n)(?=\S)")


def find_headed_items(
    search: QuestionSearch, document: Document, is_heading: Callable[[str], object]
) -> list[TopicClause]:
    """Return the items of every list in `document` whose heading or lead satisfies `is_heading`."""
    if not (text := load_text(search, document)):
        return []
    sections = search.get_structure(document.id).sections
    items: list[TopicClause] = []
    end = 0
    for section in sections:
        is_title = section.start == 0 and any(other.kind != "item" for other in sections[1:])
        if (
            section.start >= end
            and section.kind not in ("article", "item")
            and not is_title
            and len(section.title) <= _MAX_HEADING_CHARACTERS
            and is_heading(section.title)
        ):
            end = section.end
            inner = [s for s in sections if section.start < s.start < end and s.kind != "item"]
            starts = [section.body_start, *(s.body_start for s in inner)]
            for start, stop in zip(starts, [*(s.start for s in inner), end], strict=True):
                items += _split_items(text, start, stop)
    if items:
        return items
    for detected in find_lists(text):
        lead = detected.lead.text.strip().rpartition("\n")[2].strip("*_# ") if detected.lead else ""
        if (
            len(lead) <= _MAX_HEADING_CHARACTERS
            and not lead.endswith((".", "。"))
            and is_heading(lead.rstrip(":："))
        ):
            items += _split_items(text, detected.items[0].start, detected.items[-1].end)
    return items


def find_marked_lines(
    search: QuestionSearch, document: Document, pattern: re.Pattern[str]
) -> list[TopicClause]:
    if not (text := load_text(search, document)):
        return []
    lines = (split_body(text, *match.span()) for match in pattern.finditer(text.text))
    return [TopicClause(spans, ()) for spans in lines if spans]


def _split_items(text: PassageSpan, start: int, end: int) -> Iterator[TopicClause]:
    """Yield the outermost bullets of `start:end`, or else its paragraphs. Each table row is an item."""
    bullets = list(_BULLET.finditer(text.text, start, end))
    indent = min((len(bullet["indent"]) for bullet in bullets), default=0)
    starts = [bullet.start() for bullet in bullets if len(bullet["indent"]) == indent]
    starts = starts or [match.start() for match in _PARAGRAPH_START.finditer(text.text, start, end)]
    for bounds in pairwise([start, *starts, end]):
        spans = split_body(text, *bounds)
        if any(span.passage.headers for span in spans):
            yield from (TopicClause([span], ()) for span in spans if span.passage.headers)
        elif spans and not spans[-1].text.endswith((":", "：")):  # a lead is not an item
            yield TopicClause(spans, ())
