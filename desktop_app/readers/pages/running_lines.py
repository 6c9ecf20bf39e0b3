"""Detects running headers, running footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.layout import TextFragment, group_lines, join_fragments
from desktop_app.readers.pages.page import Page

_MARGIN = 0.14  # of the page height
_MAX_LINES = 3  # at each edge
_MAX_EDGE_FRAGMENTS = 30
_MAX_PAGE_OFFSET = 30  # between a printed page number inside other text and the page's position
_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)")

type _Line = list[TextFragment]
type _Key = tuple[bool, str, int | None]  # is a footer, the text, and the offset of its page number


def extract_running_lines(pages: Sequence[Page], body_size: float) -> None:
    """Move the lines that repeat at the top or bottom of `pages` from `fragments` to `running_lines`."""
    edges = [_get_edge_lines(page) for page in pages]
    counts = Counter(
        key
        for page, page_edges in zip(pages, edges, strict=True)
        for key in {
            key
            for is_footer, lines in enumerate(page_edges)
            for line in lines[:_MAX_LINES]
            for key in _iter_keys(line, page, bool(is_footer), body_size)
        }
    )
    min_count = 2 if len(pages) <= 4 else 3
    stored_keys: set[_Key] = set()
    for page, page_edges in zip(pages, edges, strict=True):
        removed: set[TextFragment] = set()
        for is_footer, lines in enumerate(page_edges):
            keys = [
                {
                    key
                    for key in _iter_keys(line, page, bool(is_footer), body_size)
                    if counts[key] >= min_count
                }
                for line in lines[:_MAX_LINES]
            ]
            for line, line_keys in zip(lines[: _count_running_lines(lines, keys, page)], keys, strict=False):
                if removed.isdisjoint(line) and stored_keys.isdisjoint(line_keys):
                    page.running_lines.append(join_fragments(line)[0])
                removed.update(line)
                # In a header, a number that is not the page's own may be data, such as an invoice number.
                stored_keys.update(
                    key for key in line_keys if is_footer or not key[2] or _is_page_number(line)
                )
        if removed:
            page.fragments = [fragment for fragment in page.fragments if fragment not in removed]


def _count_running_lines(lines: list[_Line], repeated_keys: list[set[_Key]], page: Page) -> int:
    count = 0
    for index, (line, keys) in enumerate(zip(lines, repeated_keys, strict=False)):
        is_page_number = _is_page_number(line)
        is_own_number = line[0].text == str(page.number) and is_page_number and _is_in_margin(line, page)
        if not (keys or is_own_number) or (len(lines) < 3 and not is_page_number):
            break
        if _is_detached(lines[index:], is_page_number):
            count = index + 1
    return count


def _get_edge_lines(page: Page) -> tuple[list[_Line], list[_Line]]:
    """Return the first and the last lines of `page`, each from the edge inward."""
    ordered = sorted(page.fragments, key=attrgetter("bottom"))
    first, last = group_lines(ordered[:_MAX_EDGE_FRAGMENTS]), group_lines(ordered[-_MAX_EDGE_FRAGMENTS:])
    return first[: _MAX_LINES + 1], last[: -_MAX_LINES - 2 : -1]


def _is_page_number(line: _Line) -> bool:
    return len(line) == 1 and bool(patterns.PAGE_NUMBER.fullmatch(line[0].text))


def _is_in_margin(line: _Line, page: Page) -> bool:
    return line[0].top < _MARGIN * page.height or line[0].bottom > (1 - _MARGIN) * page.height


def _iter_keys(line: _Line, page: Page, is_footer: bool, body_size: float) -> Iterator[_Key]:
    """Yield the keys that `line` shares with the same running line on another page."""
    text, is_page_number = " ".join(fragment.text for fragment in line), _is_page_number(line)
    if not (is_page_number or _is_in_margin(line, page)) or any(
        part.size > 1.25 * body_size for part in line
    ):
        return
    yield is_footer, text, None
    for number in _NUMBER.finditer(text):
        offset = int(number[0]) - page.number
        if is_page_number or (abs(offset) <= _MAX_PAGE_OFFSET and (is_footer or not line[0].is_bold)):
            yield is_footer, text[: number.start()] + text[number.end() :], offset


def _is_detached(lines: list[_Line], is_page_number: bool) -> bool:
    """Return whether `lines[0]` is apart from the body, unlike the repeated header row of a table."""
    if len(lines) < 2 or is_page_number:
        return is_page_number or len(lines[0]) < 3
    line, inner = lines[0][0], lines[1][0]
    gap = max(inner.top - line.bottom, line.top - inner.bottom)
    return gap > (2 if len(lines[0]) > 1 and len(lines[1]) > 1 else 0.6) * line.height
