"""Splits the lines of a page into table cells, and infers columns from their alignment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.layout import TextFragment
from desktop_app.readers.tables import TableRow
from desktop_app.text.scripts import has_han

MAX_COLUMNS = 40
_CURRENCY = r"(?:[A-Z]{0,2}\$|[£€¥￥₹₩])"
_NOTES = r"(?: ?(?:[⁰¹²³⁴-⁹⁽⁾*†‡]+|\^\S+|\([a-z1-9]\)))*"
_NUMBER = (
    rf"[-+−–~<>(（ ]*{_CURRENCY}?[-−( ]*(?:\d[\d,.]*+(?<!,)|\.\d+|[-–—−]+)"
    r"[ )）%]*(?:[xkmKMB元]|bps|pts?|[mb]illion|[万亿]元?)?\)?"
)
_VALUE = re.compile(rf"{_NUMBER}(?: ?(?:[-–—]|to) ?{_NUMBER})?{_NOTES}|\*+")
_PERIOD_NUMBER = re.compile(rf"(?:\d\d?\.\d\d?\.)?(?:19|20)\d\d(?: ?[-–/] ?(?:\d\d){{1,2}})?{_NOTES}")
_NOTE_REFERENCE = re.compile(r"\([1-9]\)|[%$]")
AMOUNT = re.compile(r"[$£€¥￥] ?[1-9]")
_PREFIX = re.compile(rf"{_CURRENCY} ?\(?|\(")
_SUFFIX = re.compile(r"[)%） ]+|[⁰¹²³⁴-⁹⁽⁾]+|pts?|bps")
_LEADER = re.compile(r"(?<![.…_] )(?<![.…_])(?: ?[.…_]){4,}+")


class PageCell(NamedTuple):
    text: str
    left: float
    right: float
    is_value: bool = False  # a number, or a placeholder for one
    word_edges: tuple[float, ...] = ()

    @property
    def center(self) -> float:
        return (self.left + self.right) / 2


class PageColumn(NamedTuple):
    left: float
    right: float

    @property
    def center(self) -> float:
        return (self.left + self.right) / 2


@dataclass(eq=False)
class PageTable:
    rows: list[TableRow]
    header_row_count: int | None  # as for `write_table`
    columns: list[PageColumn]
    fragments: list[TextFragment]
    unit: str = ""  # if a header line states it


class PageLine:
    """The fragments of one line, from left to right, and the cells that they form."""

    def __init__(self, fragments: list[TextFragment]) -> None:
        self.fragments = fragments
        main = max(fragments, key=lambda fragment: fragment.right - fragment.left)
        self.top, self.bottom, self.height = main.top, main.bottom, main.height
        self.middle = (main.top + main.bottom) / 2
        self.cells = _build_cells(fragments)
        self.is_bold = all(fragment.is_bold for fragment in fragments if fragment.size) and any(
            fragment.size for fragment in fragments
        )
        values = [cell for cell in self.cells[1:] if cell.is_value]
        if self.is_bold and len(values) < len(self.cells) - 1:  # in a header, "(1)" refers to a note
            values = [cell for cell in values if not _NOTE_REFERENCE.fullmatch(cell.text)]
        self.has_values = any(not _PERIOD_NUMBER.fullmatch(cell.text) for cell in values)
        self.is_list_item = len(self.cells) == 2 and patterns.is_list_marker(self.cells[0].text)


def create_table(
    names: list[str], rows: list[list[str]], columns: list[PageColumn], lines: Sequence[PageLine]
) -> PageTable:
    table_rows = [
        TableRow(number, cells) for number, cells in enumerate([names, *rows] if names else rows, 1)
    ]
    fragments = [fragment for line in lines for fragment in line.fragments]
    return PageTable(table_rows, int(bool(names)), columns, fragments)


def _build_cells(fragments: list[TextFragment]) -> list[PageCell]:
    """Return the cells of a line, with each currency sign, `)` and `%` attached to its number."""
    cells: list[PageCell] = []
    for fragment in fragments:
        for cell in _split_fragment(fragment):
            text, left = cell.text, cell.left
            is_near = bool(cells) and left - cells[-1].right < 2 * fragment.height
            if is_near and _SUFFIX.fullmatch(text) and (cells[-1].is_value or not text.isascii()):
                cells[-1] = cells[-1]._replace(text=cells[-1].text + text, word_edges=())
                continue
            is_value = _is_value(text)
            if is_value and cells and _PREFIX.fullmatch(cells[-1].text):
                prefix = cells.pop()
                text, left = prefix.text + text, prefix.left
            if is_value and " " in text:
                text = re.sub(r"(?<=[$£€¥￥(]) | (?=[)%])", "", text)
            cells.append(PageCell(text, left, cell.right, is_value, () if is_value else cell.word_edges))
    return cells or [PageCell("", fragments[0].left, fragments[-1].right)]


def _is_value(text: str) -> bool:
    return len(text) < 40 and bool(_VALUE.fullmatch(text) or patterns.PLACEHOLDER.fullmatch(text))


def _split_fragment(fragment: TextFragment) -> Iterator[PageCell]:
    """Split `fragment` before a currency sign of its own, and between numbers that are close together."""
    cell = PageCell(fragment.text, fragment.left, fragment.right, False, fragment.word_edges)
    boundaries = []
    if edges := cell.word_edges:
        words = cell.text.split(" ")
        for index in range(len(words) - 1, 0, -1):
            word, previous = words[index], words[index - 1]
            if not (_is_value(word) or _PREFIX.fullmatch(word) or _SUFFIX.fullmatch(word)):
                break
            is_apart = edges[2 * index] - edges[2 * index - 1] > 0.45 * fragment.height
            if (
                _PREFIX.fullmatch(word)
                or (is_apart and (_is_value(previous) or _SUFFIX.fullmatch(previous) or has_han(previous)))
                or previous.endswith("..")
            ):
                boundaries.append(index)
    for part in split_cell(cell, boundaries[::-1]):
        if leader := _LEADER.search(part.text) if len(part.text) > 3 and part.text[-1] in ".…_" else None:
            if leader.end() < len(part.text):
                yield part
            elif leader.start():
                yield PageCell(part.text[: leader.start()], part.left, part.right)
        else:
            yield part


def split_cell(cell: PageCell, boundaries: Sequence[int]) -> list[PageCell]:
    """Split `cell` before each of the word indexes `boundaries`."""
    if not boundaries:
        return [cell]
    words, edges = cell.text.split(" "), cell.word_edges
    return [
        PageCell(
            " ".join(words[start:end]),
            edges[2 * start],
            edges[2 * end - 1],
            False,
            edges[2 * start : 2 * end],
        )
        for start, end in pairwise([0, *boundaries, len(words)])
    ]


def measure_overlap(first: PageCell | PageColumn, second: PageCell | PageColumn) -> float:
    """Return the shared width of `first` and `second`, or the negative distance between them."""
    return min(first.right, second.right) - max(first.left, second.left)


def find_column(cell: PageCell, columns: Sequence[PageColumn]) -> int:
    """Return the index of the column that overlaps `cell` most, or else is nearest to it."""
    start, end = cell.left, cell.right
    # `measure_overlap`, inlined because this runs several times for each cell.
    overlaps = [
        (end if end < right else right) - (start if start > left else left) for left, right in columns
    ]
    return overlaps.index(max(overlaps))


def infer_columns(rows: Iterable[Sequence[PageCell]]) -> list[PageColumn]:
    """Return the columns of `rows`. The fullest rows come first, so a spanning cell merges no columns."""
    columns: list[PageColumn] = []
    for cells in sorted(rows, key=len, reverse=True):
        for cell in cells:
            hits = [
                index
                for index, (left, right) in enumerate(columns)
                if left < cell.right and cell.left < right
            ]
            if not hits:
                columns.append(PageColumn(cell.left, cell.right))
            elif len(hits) == 1:
                left, right = columns[hits[0]]
                if cell.left < left or cell.right > right:
                    columns[hits[0]] = PageColumn(min(left, cell.left), max(right, cell.right))
    return sorted(columns)


def join_wrapped_text(texts: Iterable[str]) -> str:
    """Join the lines of a cell or heading, without a space in Chinese text or after a hyphen."""
    joined = ""
    for text in filter(None, texts):
        is_unspaced = (
            not joined
            or min(joined[-1], text[0]) > "\u2e7f"
            or (joined[-1] == "-" and joined[-2:-1].isalnum())
        )
        joined += text if is_unspaced else f" {text}"
    return joined
