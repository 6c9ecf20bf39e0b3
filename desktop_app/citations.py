"""Formats locations, and citations as a person writes them: title, clause or article, page."""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import reduce

from desktop_app.file_types import get_type_extensions
from desktop_app.messages import Language, Message
from desktop_app.results import Citation, Document
from desktop_app.text.numerals import NUMERALS
from desktop_app.text.passages import HEADING_SEPARATOR, Passage
from desktop_app.text.structure import Section

_CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+")


def cite_passage(document: Document, passage: Passage) -> Citation:
    """Return an unnumbered citation of the whole `passage`, so that a hit is formatted like a source."""
    return Citation(
        0,
        document.path,
        passage.page,
        passage.text,
        passage.start,
        document.member,
        passage.heading,
        passage.line,
        passage.sheet,
        passage.row,
        passage.headers,
        document.modified,
        document.digest,
        title=document.title,
    )


def format_location(location: Passage | Citation, file_name: str, language: Language = "en") -> str:
    """Return the sheet and row, page, slide or line of `location` in `file_name`, such as "p. 12"."""
    if location.sheet or (location.row and not location.page):
        row = Message("citations.row", n=location.row).localize(language) if location.row else ""
        return _join_parts([location.sheet or "", row], language)
    if location.page:
        is_slide = file_name.rpartition(".")[2].lower() in get_type_extensions("slides")
        return Message("citations.slide" if is_slide else "citations.page", n=location.page).localize(
            language
        )
    return Message("citations.line", n=location.line).localize(language) if location.line else ""


def find_section_path(sections: Sequence[Section], offset: int) -> list[Section]:
    """Return the sections that contain the character `offset`, outermost first."""
    path = []
    index: int | None = bisect_right(sections, offset, key=lambda section: section.start) - 1
    while index is not None and index >= 0:
        if offset < sections[index].end:
            path.append(sections[index])
        index = sections[index].parent
    return path[::-1]


def format_section(sections: Sequence[Section], offset: int, language: Language = "en") -> str:
    """Return the section at `offset`, such as "clause 12.2(a) (Termination)", or "" if there is none."""
    path, items = find_section_path(sections, offset), ""
    item_title = ""
    while path and path[-1].kind == "item":
        item = path.pop()
        label, item_title = item.label.rstrip(".、"), item_title or item.title
        items = (label if label.startswith(("(", "（")) else f"({label.rstrip(')）')})") + items
    if not path:
        return ""
    section = path[-1]
    label = section.label.rstrip(".、")
    if not label or section.kind in ("heading", "question"):
        return f"{section.label} {section.title}".strip()
    if not label.strip(NUMERALS + "（）()"):  # 二、 or （一） is no name without its title
        return f"{section.label}{section.title}{items}"
    if label[0].isdigit():
        label = Message("citations.clause", number=label + items).localize(language)
    else:
        label += items
    # An untitled subclause is known by the title of its clause.
    title = next((s.title for s in reversed(path) if s.title and s.kind in ("clause", "article")), "")
    return _add_parenthetical(label, item_title or section.title or title, language)


def get_title(citation: Citation) -> str:
    """Return the title of the cited document, or its file name without the extension."""
    title = " ".join(citation.title.split())
    is_header_row = title.split() == " ".join(citation.headers).split()  # a CSV's first line
    return title if title and not is_header_row else os.path.splitext(_get_file_name(citation))[0]


def format_position(citation: Citation, language: Language = "en") -> str:
    """Return the section and location of `citation`, such as "clause 3.2 (Rent), p. 2"."""
    section = citation.heading.rpartition(HEADING_SEPARATOR)[2]
    if section in (citation.title, get_title(citation), citation.sheet):
        section = ""
    elif _CLAUSE_NUMBER.fullmatch(section):  # the heading of an untitled subclause
        section = Message("citations.clause", number=section).localize(language)
    return _join_parts([section, format_location(citation, _get_file_name(citation), language)], language)


def format_citation(citation: Citation, language: Language = "en") -> str:
    """Return `citation` as in "Shop Lease, clause 3.2 (Rent), p. 2 (lease-signed.pdf)".

    The file name tells versions with one title apart. It is omitted if it only repeats the title.
    """
    title, file_name = get_title(citation), _get_file_name(citation)
    parts = [Message("citations.title", title=title).localize(language), format_position(citation, language)]
    sources = [os.path.basename(citation.path), *filter(None, [citation.member])]
    repeats_title = not citation.member and title == os.path.splitext(file_name)[0]
    source = "" if repeats_title else HEADING_SEPARATOR.join(sources)
    return " ".join(_add_parenthetical(_join_parts(parts, language), source, language).split())


def _get_file_name(citation: Citation) -> str:
    return os.path.basename(citation.member or citation.path)


def _add_parenthetical(text: str, detail: str, language: Language) -> str:
    return Message("citations.parenthetical", text=text, detail=detail).localize(language) if detail else text


def _join_parts(parts: Sequence[str], language: Language) -> str:
    def join_pair(first: str, second: str) -> str:
        return Message("citations.sequence", first=first, second=second).localize(language)

    return reduce(join_pair, [part for part in parts if part] or [""])
