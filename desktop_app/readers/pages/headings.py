"""Detects the headings and the title of a paged document, from its bookmarks and fonts."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.page import Page
from desktop_app.readers.pages.paragraphs import Element, Paragraph
from desktop_app.readers.pages.table_cells import join_wrapped_text

_MAX_HEADING_LENGTH = 160
_MAX_HEADING_LINES = 3
_MAX_LEVEL = 6
_MAX_CONSECUTIVE_HEADINGS = 5  # more are a list or a figure in a heading's font
_WORD = re.compile(r"[^\W\d_]{2}")
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")

type _Style = tuple[int, bool, bool, bool]  # the size in points, is bold, is uppercase, is upright


def measure_body_font(pages: Sequence[Page]) -> tuple[float, bool]:
    """Return the size and boldness of the font that most characters of `pages` have."""
    counts: Counter[tuple[float, bool]] = Counter()
    for page in pages:
        for fragment in () if page.is_garbled else page.fragments:
            if fragment.size:
                counts[round(fragment.size, 1), fragment.is_bold] += len(fragment.text)
    return max(counts, key=counts.__getitem__, default=(0.0, False))


def mark_headings(
    pages: Sequence[Page], elements: Sequence[list[Element]], body_font: tuple[float, bool]
) -> None:
    """Set `heading_level` in the `elements` of each of `pages`."""
    styled: dict[_Style, list[Paragraph]] = defaultdict(list)
    for page, page_elements in zip(pages, elements, strict=True):
        _mark_bookmarks(page, page_elements)
        size, is_bold = measure_body_font([page])
        # A page that is set in a larger font than the rest has its own body size.
        is_dense = sum(len(fragment.text) for fragment in page.fragments) > 800
        font = (max(size, body_font[0]), is_bold and body_font[1]) if is_dense else body_font
        run: list[Paragraph] = []
        for element in (*page_elements, None):
            if isinstance(element, Paragraph) and (element.heading_level or _is_heading(element, *font)):
                run.append(element)
                continue
            for paragraph in run:
                if (
                    len(run) <= _MAX_CONSECUTIVE_HEADINGS
                    or paragraph.heading_level
                    or _get_style(paragraph)[0] > 1.3 * font[0]
                ):
                    styled[_get_style(paragraph)].append(paragraph)
            run = []
    level = 0
    for _, paragraphs in sorted(styled.items(), reverse=True):
        bookmark_levels = [paragraph.heading_level for paragraph in paragraphs if paragraph.heading_level]
        level = statistics.mode(bookmark_levels) if bookmark_levels else level + 1
        for paragraph in paragraphs:
            paragraph.heading_level = paragraph.heading_level or level
            paragraph.text = join_wrapped_text(paragraph.text.split("\n"))
    # Styles that only a cover page uses would otherwise use up the levels.
    excess = max(0, level - _MAX_LEVEL) if not any(page.bookmarks for page in pages) else 0
    for paragraphs in styled.values():
        for paragraph in paragraphs:
            paragraph.heading_level = max(1, paragraph.heading_level - excess)


def find_title(first_page: Sequence[Element], metadata_title: str) -> str:
    """Return `metadata_title` if `first_page` shows it, and otherwise the page's largest heading."""
    paragraphs = [element for element in first_page if isinstance(element, Paragraph)]
    key = _make_key(metadata_title)
    if len(key) > 3 and any(_make_key(paragraph.text).startswith(key) for paragraph in paragraphs):
        return metadata_title
    headings = [paragraph for paragraph in paragraphs if paragraph.heading_level]
    sizes = [_get_style(heading)[0] for heading in headings]
    if not sizes or sizes.count(max(sizes)) > 1:
        return ""
    title = headings[sizes.index(max(sizes))].text
    return "" if patterns.LIST_NUMBER.match(title) else title


def _make_key(text: str) -> str:
    return _NON_ALPHANUMERIC.sub("", text).casefold()


def _mark_bookmarks(page: Page, elements: list[Element]) -> None:
    """Mark the paragraphs that the bookmarks of `page` name, splitting one that only starts with a name."""
    levels = {key: level for title, level in page.bookmarks if (key := _make_key(title))}
    index = 0
    while levels and index < len(elements):
        element, index = elements[index], index + 1
        if not isinstance(element, Paragraph) or element.role != "body":
            continue
        lines = element.text.split("\n")
        for count in range(1, min(len(lines), _MAX_HEADING_LINES) + 1):
            text = "\n".join(lines[:count])
            number = patterns.LIST_NUMBER.match(text)
            unnumbered = text[number.end() :] if number else text
            if level := levels.pop(_make_key(text), 0) or levels.pop(_make_key(unnumbered), 0):
                if count < len(lines):
                    elements.insert(index, Paragraph(element.fragments[count:], "\n".join(lines[count:])))
                element.fragments, element.text, element.heading_level = (
                    element.fragments[:count] if count < len(lines) else element.fragments,
                    text,
                    level,
                )
                break


def _get_style(paragraph: Paragraph) -> _Style:
    main = max(paragraph.fragments, key=lambda fragment: len(fragment.text))
    return round(main.size), main.is_bold, paragraph.text.isupper(), not main.is_italic


def _is_title_case(text: str) -> bool:
    return (
        text[-1].isalpha()
        and text.isascii()
        and all(word[0].isupper() or len(word) < 5 for word in text.split())
    )


def _is_heading(paragraph: Paragraph, body_size: float, is_body_bold: bool) -> bool:
    text = paragraph.text
    if len(text) > _MAX_HEADING_LENGTH or text.count("\n") >= _MAX_HEADING_LINES or paragraph.role != "body":
        return False
    if text[0].islower() or patterns.BULLET.match(text) or not _WORD.search(text) or text.count("\t") > 1:
        return False
    if text.endswith((",", ";", "，", "；", "。")) or (text.endswith(".") and text.count(" ") > 9):
        return False
    if (text[0] in "(（" and text[-1] in ")）") or ("\t" in text and len(text.partition("\t")[0]) > 14):
        return False
    fragments = [fragment for fragment in paragraph.fragments if fragment.size]
    if len(fragments) == 1 and fragments[0].is_italic and _is_title_case(text):
        return fragments[0].size > 0.95 * body_size
    return bool(fragments) and all(
        fragment.size > 1.14 * body_size
        or (fragment.is_bold and not is_body_bold and fragment.size > 0.85 * body_size)
        for fragment in fragments
    )
