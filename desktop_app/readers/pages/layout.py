"""Sorts positioned text from a PDF, an OFD file or OCR into reading order."""

import re
import statistics
import string
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

_ASCII_LETTERS = string.ascii_letters.encode()
_WIDE_CHARACTER = re.compile(r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_SENTENCE_END = tuple(".!?:。！？：；”")
_MIN_COLUMN_LINES = 3
_MAX_CELL_LINES = 10
_MAX_GUTTERS = 12  # tested per page


class TextFragment(NamedTuple):
    """A run of text on one line, without a wide gap. The y axis points down."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    key: int = 0  # an identifier that the caller assigns
    size: float = 0.0  # of the font; 0 if it is unknown or the text has no letters
    is_bold: bool = False
    is_italic: bool = False
    word_edges: tuple[float, ...] = ()  # the left and right of each word, for a short run of several words

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_on_same_line(self, other: TextFragment) -> bool:
        """Return whether the middle of one fragment is within the height of the other."""
        return (
            self.top < (other.top + other.bottom) / 2 < self.bottom
            or other.top < (self.top + self.bottom) / 2 < other.bottom
        )


def sort_by_line(fragments: Iterable[TextFragment]) -> list[TextFragment]:
    """Return `fragments` sorted top to bottom, and left to right within each line."""
    return [fragment for line in group_lines(fragments) for fragment in line]


def group_lines(fragments: Iterable[TextFragment]) -> list[list[TextFragment]]:
    lines: list[list[TextFragment]] = []
    for fragment in sorted(
        (fragment for fragment in fragments if fragment.text.strip()), key=lambda p: p.top + p.bottom
    ):
        if lines and fragment.is_on_same_line(lines[-1][0]):
            lines[-1].append(fragment)
        else:
            lines.append([fragment])
    return [sorted(line, key=itemgetter(1)) if len(line) > 1 else line for line in lines]


def reorder_table_by_rows(fragments: list[TextFragment]) -> list[TextFragment]:
    """Return `fragments` in row order if they form a table drawn by columns, otherwise unchanged."""
    cell_fragments = {
        fragment
        for line in group_lines(fragments)
        if len(line) > 2
        for fragment in line
        if not _is_prose(fragment)
    }
    run_length = 0
    for previous, fragment in pairwise(fragments if len(cell_fragments) > 0.6 * len(fragments) else ()):
        is_below = (
            fragment.top > previous.top
            and not fragment.is_on_same_line(previous)
            and fragment.left < previous.right
        )
        run_length = run_length + 1 if is_below and fragment in cell_fragments else 0
        if run_length >= _MAX_CELL_LINES:
            return sort_by_line(fragments)
    return fragments


def sort_in_reading_order(fragments: Sequence[TextFragment]) -> list[TextFragment]:
    """Return `fragments` with multi-column prose ordered by column. Other text keeps its order."""
    return [fragment for region in split_columns(fragments) for fragment in region]


def split_columns(fragments: Sequence[TextFragment]) -> list[list[TextFragment]]:
    """Return the regions of a page in reading order: its columns of prose, and the text around them."""
    for gutter in _find_gutters(fragments):
        regions: list[list[TextFragment]] = [[]]
        band: list[TextFragment] = []
        # A line that crosses the gutter, such as a title, closes the columns above it.
        for fragment in (*fragments, None):
            if fragment and not fragment.left < gutter < fragment.right:
                band.append(fragment)
                continue
            left, right = [p for p in band if p.left < gutter], [p for p in band if p.left >= gutter]
            if right and _is_column_pair(left, right):
                regions += [left, *split_columns(right), []]
                band = []
            regions[-1] += [*band, fragment] if fragment else band
            band = []
        if len(regions) > 1:
            return [region for region in regions if region]
    return [list(fragments)]


def _is_prose(fragment: TextFragment) -> bool:
    text = fragment.text
    if len(text) < 8:
        return False
    if text.isascii():
        letter_count = weight = len(text) - len(text.encode().translate(None, _ASCII_LETTERS))
    else:
        letter_count = sum(map(str.isalpha, text))
        weight = letter_count + (len(_WIDE_CHARACTER.findall(text)) if letter_count < 16 else 0)
    return weight >= 16 and letter_count * 2 > len(text)


def _find_gutters(fragments: Sequence[TextFragment]) -> list[float]:
    """Return the x coordinates just before each left edge that several lines of prose share."""
    prose = sorted(
        (fragment for fragment in fragments if _is_prose(fragment)), key=lambda fragment: fragment.left
    )
    margin = min((fragment.right for fragment in prose), default=0)
    gutters: list[float] = []
    for first, last in zip(prose, prose[_MIN_COLUMN_LINES - 1 :], strict=False):
        is_aligned = first.left > margin and last.left - first.left < 0.5 * first.height
        if is_aligned and (not gutters or first.left - gutters[-1] > first.height):
            gutters.append(first.left - 0.2 * first.height)
    return gutters[:_MAX_GUTTERS]


def _is_column_pair(left: list[TextFragment], right: list[TextFragment]) -> bool:
    sides = [[fragment for fragment in side if _is_prose(fragment)] for side in (left, right)]
    if any(
        len(prose) < max(_MIN_COLUMN_LINES, 0.6 * len(side))
        for prose, side in zip(sides, (left, right), strict=True)
    ):
        return False
    if max(min(p.top for p in side) for side in sides) >= min(max(p.bottom for p in side) for side in sides):
        return False
    # Prose fills its column, and columns are about as wide as each other. A table's cells do neither.
    widths = [sorted(fragment.right - fragment.left for fragment in side) for side in sides]
    median_widths = [statistics.median(side) for side in widths]
    is_filled = all(
        median >= 0.75 * side[len(side) * 9 // 10] for median, side in zip(median_widths, widths, strict=True)
    )
    return is_filled and max(median_widths) < 2.2 * min(median_widths)


def join_fragments(fragments: Sequence[TextFragment]) -> tuple[str, list[int]]:
    """Return the joined text of `fragments`, and the offset of each in it.

    Tabs separate distant fragments of one line, and blank lines separate paragraphs.
    """
    line_spacing = measure_line_spacing(fragments)
    text, starts, length = [], [], 0
    for previous, fragment in zip((None, *fragments), fragments, strict=False):
        gap = choose_separator(previous, fragment, line_spacing) if previous else ""
        starts.append(length + len(gap))
        text += [gap, fragment.text]
        length = starts[-1] + len(fragment.text)
    return "".join(text), starts


def measure_line_spacing(fragments: Sequence[TextFragment]) -> float:
    distances = [b.top - a.top for a, b in pairwise(fragments) if b.top - a.top > a.height / 2]
    return statistics.median_low(distances) if distances else 0.0


def choose_separator(previous: TextFragment, fragment: TextFragment, line_spacing: float) -> str:
    size = min(previous.height, fragment.height)
    if fragment.is_on_same_line(previous) and fragment.left > previous.left:
        gap = fragment.left - previous.right
        return "\t" if gap > size else "" if abs(gap) < 0.15 * size else " "
    if previous.text.endswith("-"):
        return "\n"
    has_vertical_gap = (
        fragment.top - previous.top > max(1.3 * line_spacing, 1.3 * size)
        or fragment.top - previous.bottom > 2 * size
    )
    has_size_change = max(previous.height, fragment.height) > 1.5 * size
    is_short_line = previous.right < fragment.right - 2 * size or fragment.left > previous.left + size
    return (
        "\n\n"
        if has_vertical_gap or has_size_change or (is_short_line and previous.text.endswith(_SENTENCE_END))
        else "\n"
    )
