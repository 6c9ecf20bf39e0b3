"""Locates spans of the extracted text among the characters of a PDF page."""

import re
import unicodedata
from collections.abc import Iterator

import pypdfium2 as pdfium

from desktop_app.readers.pages import layout
from desktop_app.readers.pages.pdf_text import PageText
from desktop_app.readers.pages.protocol import Rectangle
from desktop_app.readers.part_writer import remove_whitespace, sanitize_text
from desktop_app.text.passages import Passage

_MAX_OCCURRENCES = 200  # of one word on a page
_ROW_WORD = re.compile(r"[^\s()\u2e80-\uffff]+|\S")


def slice_text(passages: list[Passage], start: int, end: int) -> str:
    return "".join(
        passage.text[max(0, start - passage.start) : max(0, end - passage.start)] for passage in passages
    )


def _normalize_text(text: str) -> str:
    return remove_whitespace(unicodedata.normalize("NFKD", sanitize_text(text)))


class MarkLocator:
    def __init__(self, page: pdfium.PdfPage) -> None:
        page_text = PageText(page)
        self._characters = page_text.characters
        self._size, self._rotation = page.get_size(), page.get_rotation()
        self._fragments = layout.sort_in_reading_order(layout.reorder_table_by_rows(page_text.fragments))
        letters = [
            (letter, index, fragment_index)
            for fragment_index, fragment in enumerate(self._fragments)
            for index, character in page_text.iter_characters(fragment)
            for letter in _normalize_text(character)
        ]
        self._text = "".join(letter for letter, _, _ in letters)
        self._positions = [(index, fragment_index) for _, index, fragment_index in letters]

    def locate_mark(self, mark: tuple[int, int], passages: list[Passage]) -> list[Rectangle]:
        """Return the rectangles of the character span `mark`, in fractions of the page."""
        start, end = mark
        marked_text = _normalize_text(slice_text(passages, start, end))
        if not marked_text:
            return []
        is_in_row = any(
            passage.headers and passage.start <= start < passage.start + len(passage.text)
            for passage in passages
        )
        # Context disambiguates repeated text. The longest context is tried first.
        contexts = ((start, 400), (start, 0), (20, 20), (20, 0), (0, 20), (0, 0))
        for before, after in () if is_in_row else contexts:
            prefix = _normalize_text(slice_text(passages, start - before, start))
            offset = self._text.find(
                prefix + marked_text + _normalize_text(slice_text(passages, end, end + after))
            )
            if offset >= 0:
                return self._merge_boxes(
                    list(range(offset + len(prefix), offset + len(prefix) + len(marked_text)))
                )
        return self._merge_boxes(list(self._iter_aligned_offsets(mark, passages)))

    def _iter_aligned_offsets(self, mark: tuple[int, int], passages: list[Passage]) -> Iterator[int]:
        """Yield the page offsets of `mark` in text whose order differs from the page's, as a row's may."""
        for passage in passages:
            if not (passage.start < mark[1] and mark[0] < passage.start + len(passage.text)):
                continue
            runs = list(self._iter_runs(passage))
            if not runs:
                continue
            # The rarest and longest run identifies the row, and the others are the occurrences nearest to it.
            _, _, anchors = min(runs, key=lambda run: (len(run[2]), run[0] - run[1]))
            anchor = min(
                anchors,
                key=lambda a: sum(min(self._measure_distance(a, b) for b in run[2]) for run in runs[:12]),
            )
            used: set[int] = set()
            for start, end, occurrences in runs:
                offset = min(
                    occurrences, key=lambda offset: (self._measure_distance(anchor, offset), offset in used)
                )
                used.add(offset)
                low, high = (min(max(edge, start), end) for edge in mark)
                yield from range(
                    *(
                        offset + len(_normalize_text(slice_text([passage], start, edge)))
                        for edge in (low, high)
                    )
                )

    def _iter_runs(self, passage: Passage) -> Iterator[tuple[int, int, list[int]]]:
        """Split `passage` into the longest runs of words that are on the page, with their page offsets."""
        start = end = 0
        text = ""
        for word in (*_ROW_WORD.finditer(passage.text), None):
            key = _normalize_text(word[0]) if word else ""
            if word and text and text + key in self._text:
                text, end = text + key, word.end()
                continue
            if text.strip("()"):  # those around a group label are not on the page
                occurrences = [match.start() for match in re.finditer(re.escape(text), self._text)]
                yield passage.start + start, passage.start + end, occurrences[:_MAX_OCCURRENCES]
            text = key if key in self._text else ""
            start, end = word.span() if word else (0, 0)

    def _measure_distance(self, first: int, second: int) -> float:
        """Return the vertical distance between two page offsets, in whole lines."""
        a, b = (self._fragments[self._positions[offset][1]] for offset in (first, second))
        return round(abs(a.top - b.top) / max(a.height, 1))

    def _merge_boxes(self, offsets: list[int]) -> list[Rectangle]:
        """Return one rectangle for each fragment that has characters at `offsets`."""
        indexes: dict[int, list[int]] = {}
        for index, fragment_index in map(self._positions.__getitem__, offsets):
            indexes.setdefault(fragment_index, []).append(index)
        groups = (
            self._characters.get_boxes(group, self._rotation) / (*self._size, *self._size)
            for group in indexes.values()
        )
        return [(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()) for boxes in groups]
