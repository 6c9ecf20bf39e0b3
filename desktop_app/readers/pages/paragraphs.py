"""Splits the text of a page into paragraphs, tables and contents lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from desktop_app.readers.pages import layout, patterns
from desktop_app.readers.pages.aligned_tables import find_aligned_tables
from desktop_app.readers.pages.layout import TextFragment
from desktop_app.readers.pages.page import Page
from desktop_app.readers.pages.ruled_tables import find_ruled_tables
from desktop_app.readers.pages.table_cells import PageTable
from desktop_app.text.structure import TextRole

_MIN_CONTENTS_ENTRIES = 4
_CONTENTS_ENTRY = re.compile(r"(?:(?P<leader>[.…·] ?[.…·] ?[.…·]|……)\s?|\t)(?P<page>\d{1,4})$")


@dataclass(eq=False)
class Paragraph:
    fragments: list[TextFragment]
    text: str
    role: TextRole = "body"
    heading_level: int = 0


type Element = Paragraph | PageTable


def split_page(page: Page) -> list[Element]:
    """Return the elements of `page` in reading order."""
    if page.is_garbled and page.fragments:
        return [Paragraph(page.fragments, layout.join_fragments(page.fragments)[0])]
    owners: dict[int, Element] = {}  # by the id of a fragment

    def filter_unassigned_fragments(fragments: Sequence[TextFragment]) -> list[TextFragment]:
        return [fragment for fragment in fragments if id(fragment) not in owners]

    def add_elements(elements: Iterator[Element]) -> None:
        for element in elements:
            owners.update(dict.fromkeys(map(id, element.fragments), element))

    add_elements(_find_contents(page.fragments))
    add_elements(
        find_ruled_tables(
            filter_unassigned_fragments(page.fragments), page.horizontal_rules, page.vertical_rules
        )
    )
    # The first fragment of an element holds its position in the reading order.
    anchors = {id(min(element.fragments, key=lambda part: part.top)) for element in set(owners.values())}
    flow = [fragment for fragment in page.fragments if id(fragment) in anchors or id(fragment) not in owners]
    elements: dict[Element, None] = {}
    for region in layout.split_columns(layout.reorder_table_by_rows(flow)):
        add_elements(find_aligned_tables(filter_unassigned_fragments(region), page.horizontal_rules))
        if any(isinstance(owners.get(id(fragment)), PageTable) for fragment in region):
            region = _move_tables_into_order(region, owners)
        spacing = layout.measure_line_spacing(filter_unassigned_fragments(region))
        for owner, run in groupby(region, lambda fragment: owners.get(id(fragment))):
            elements.update(dict.fromkeys([owner] if owner else _iter_paragraphs(list(run), spacing)))
    return list(elements)


def _move_tables_into_order(region: list[TextFragment], owners: dict[int, Element]) -> list[TextFragment]:
    """Return `region` sorted by line, unless it has text side by side. Tables are often drawn last."""
    lines = layout.group_lines(fragment for fragment in region if id(fragment) not in owners)
    has_side_by_side_text = sum(sum(len(part.text) > 25 for part in line) > 1 for line in lines) > 2
    return region if has_side_by_side_text else layout.sort_by_line(region)


def _find_contents(fragments: Sequence[TextFragment]) -> Iterator[Paragraph]:
    """Yield the table of contents: entries with ascending page numbers, and a title or dot leaders."""
    has_title = any(
        len(part.text) < 70 and patterns.CONTENTS_TITLE.fullmatch(part.text) for part in fragments
    )
    if not has_title and not any(
        ".." in part.text or "…" in part.text or ". ." in part.text for part in fragments
    ):
        return
    lines = layout.group_lines(fragments)
    texts = ["\t".join(fragment.text for fragment in line) for line in lines]
    entries = [
        (index, int(match["page"]))
        for index, text in enumerate(texts)
        if (match := _CONTENTS_ENTRY.search(text[-12:]))
        and (has_title or match["leader"])
        and len(lines[index]) <= 4
    ]
    ascending_count = sum(first[1] <= second[1] for first, second in pairwise(entries))
    if len(entries) < _MIN_CONTENTS_ENTRIES or ascending_count < 0.9 * (len(entries) - 1):
        return
    start, end = entries[0][0], entries[-1][0] + 1
    start = next(
        (
            index
            for index in range(max(0, start - 4), start)
            if patterns.CONTENTS_TITLE.fullmatch(texts[index])
        ),
        start,
    )
    yield Paragraph(
        [part for line in lines[start:end] for part in line], "\n".join(texts[start:end]), "contents"
    )


def _iter_paragraphs(fragments: list[TextFragment], line_spacing: float) -> Iterator[Paragraph]:
    start, parts, line_start = 0, [fragments[0].text], fragments[0]
    for index, (previous, fragment) in enumerate(pairwise(fragments), 1):
        separator = layout.choose_separator(previous, fragment, line_spacing)
        if separator == "\t" and previous is line_start and patterns.is_list_marker(previous.text):
            separator = " "
        if separator == "\n":
            margin = max(other.right for other in fragments[max(start, index - 4) : index + 3])
            separator = "\n\n" if _is_paragraph_start(previous, fragment, margin) else separator
        if "\n" in separator:
            line_start = fragment
        if separator == "\n\n":
            yield Paragraph(fragments[start:index], "".join(parts))
            start, parts = index, [fragment.text]
        else:
            parts += (separator, fragment.text)
    yield Paragraph(fragments[start:], "".join(parts))


def _is_paragraph_start(previous: TextFragment, fragment: TextFragment, margin: float) -> bool:
    """Return whether `fragment`, below `previous`, starts a paragraph, given the right `margin`."""
    text = fragment.text
    if text[0].islower() and text[1:2] not in ".)":
        return False
    if patterns.BULLET.match(text) or has_size_change(previous, fragment):
        return True
    if fragment.is_bold and text[0] == "(" and text[-1] == ")":  # a note under a title: "(Unaudited)"
        return True
    first_word_length = 2 if text[0] > "\u2e7f" else len(text.partition(" ")[0]) + 2
    is_short = previous.right + (fragment.right - fragment.left) * first_word_length / len(text) < margin
    is_sentence_end = bool(patterns.SENTENCE_END.search(previous.text[-8:]))
    if patterns.LIST_NUMBER.match(text) or (previous.is_bold != fragment.is_bold and fragment.size):
        return is_short or is_sentence_end
    is_title_line = previous.right - previous.left < 0.6 * (fragment.right - fragment.left) and len(text) > 40
    return is_short and (is_sentence_end or is_title_line)


def has_size_change(first: TextFragment, second: TextFragment) -> bool:
    return 0 < 1.12 * min(first.size, second.size) < max(first.size, second.size)
