"""Finds the inline marks of a PDF page: superscripts, subscripts, symbols, and struck or hidden text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from desktop_app.readers.inline_marks import decode_symbols, format_script
from desktop_app.readers.pages.pdf_characters import Array, PageCharacters
from desktop_app.readers.pages.pdf_graphics import PageGraphics
from desktop_app.readers.pages.pdf_words import Words, get_heights
from desktop_app.readers.pages.protocol import Rectangle
from desktop_app.readers.pages.rules import Rule

_MAX_SCRIPT_LENGTH = 12
_MAX_DETACHED_SCRIPTS = 200  # tested per page
_COMMON_WORDS = "a$%)-—0123456789"
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")


class InlineMarks:
    """Replaces or removes characters of a page, and keeps the index of each."""

    def __init__(self, characters: PageCharacters, graphics: PageGraphics) -> None:
        self._characters, self._graphics = characters, graphics
        self._edited: list[str] = []  # the text of each character; empty until the first edit
        self._backgrounds: Array | None = None

    def get_text(self, start: int, end: int) -> str:
        return "".join(self._edited[start:end]) if self._edited else self._characters.text[start:end]

    def convert_symbols(self, words: Words) -> None:
        """Decode the characters that a symbol font without a Unicode mapping may have drawn."""
        characters, text = self._characters, self._characters.text
        single_letters = words.starts[words.ends - words.starts == 1].tolist()
        indexes = {index for index in single_letters if text[index] not in _COMMON_WORDS}
        for index in indexes.union(match.start() for match in _SYMBOL_CODE.finditer(text)):
            font_name = characters.get_font(characters.get_object(index)).name
            family = re.sub(r"(?<=[a-z])(?=\d)", " ", font_name.partition("-")[0])  # "Wingdings2"
            if (symbol := decode_symbols(text[index], family)) != text[index]:
                self._replace_text(index, index + 1, symbol)

    def convert_scripts(self, words: Words) -> None:
        """Rewrite the runs that are above or below the baseline of their fragment."""
        word_indexes = words.starts.searchsorted(words.sampled, "right") - 1
        main_words = words.main_words[_find_host_fragments(words)][words.fragment_indexes]
        _, top, _, bottom = words.sampled_boxes.T
        _, main_top, _, main_bottom = words.boxes[main_words[word_indexes]].T
        height = main_bottom - main_top
        is_shifted = (main_bottom - bottom > 0.2 * height) | (top - main_top > 0.25 * height)
        for word in dict.fromkeys(word_indexes[is_shifted].tolist()):
            self._convert_word_scripts(words, word, int(main_words[word]))

    def _convert_word_scripts(self, words: Words, word: int, main_word: int) -> None:
        characters = self._characters
        start, end = int(words.starts[word]), int(words.ends[word])
        reference = max(
            int(words.starts[main_word]), int(words.ends[main_word]) - 1, key=characters.get_font_size
        )
        if characters.get_object(start) in self._graphics.invisible_objects:
            return
        size, baseline = characters.get_font_size(reference), characters.get_baseline(reference)

        def get_direction(index: int) -> int:
            rise = baseline - characters.get_baseline(index)
            if not 0.08 * size < abs(rise) < 0.8 * size:
                return 0
            is_smaller = characters.get_font_size(index) < 0.9 * size
            return 1 if rise > (0.15 if is_smaller else 0.28) * size else -1 if rise < 0 and is_smaller else 0

        for direction, run in groupby(range(start, end), get_direction):
            indexes = list(run)
            if direction and len(indexes) <= _MAX_SCRIPT_LENGTH:
                text = self.get_text(indexes[0], indexes[-1] + 1)
                self._replace_text(
                    indexes[0], indexes[-1] + 1, format_script(text, "super" if direction > 0 else "sub")
                )
        for left in (word - 1, word):  # remove the line breaks that PDFium puts around the run
            is_inside = 0 <= left < len(words.starts) - 1
            if is_inside and abs(words.boxes[left + 1, 0] - words.boxes[left, 2]) < 0.12 * size:
                self._replace_text(int(words.ends[left]), int(words.starts[left + 1]), "")

    def remove_invisible_text(self) -> None:
        """Remove text that paints nothing, unless it is over an image, as an OCR layer is."""
        characters, invisible_objects = self._characters, self._graphics.invisible_objects
        if not invisible_objects:
            return
        images = characters.convert_boxes(self._graphics.images)
        if ((images[:, 2] - images[:, 0]) * (images[:, 3] - images[:, 1])).sum() > (
            0.5 * characters.page_box[2] * characters.page_box[3]
        ):
            return
        for text_object, run in groupby(range(len(characters.text)), characters.get_object):
            if text_object in invisible_objects:
                indexes = list(run)
                if not _has_overlap(images, characters.get_boxes(indexes[:1])[0]):
                    self._replace_text(indexes[0], indexes[-1] + 1, " ")

    def remove_white_text(self, start: int, end: int, box: Sequence[float]) -> bool:
        """Remove the white characters in `start:end` if `box` has no background, and return whether so."""
        characters = self._characters
        if self._backgrounds is None:
            self._backgrounds = characters.convert_boxes(self._graphics.shapes + self._graphics.images)
        if _has_overlap(self._backgrounds, box):
            return False
        for index in range(start, end):
            if characters.is_white(characters.get_object(index)):
                self._replace_text(index, index + 1, " ")
        return True

    def remove_struck_text(self, words: Words, rules: list[Rule], strikeouts: list[Rectangle]) -> None:
        """Remove the characters that one of `rules` or of the annotation boxes `strikeouts` crosses."""
        annotated = {
            Rule((top + bottom) / 2, left, right)
            for left, top, right, bottom in self._characters.convert_boxes(strikeouts).tolist()
        }
        if not (rules := sorted([*rules, *annotated])):
            return
        left, top, right, bottom = words.boxes.T
        heights, positions = bottom - top, np.array([rule.position for rule in rules])
        lows, highs = (
            positions.searchsorted(top + 0.3 * heights),
            positions.searchsorted(top + 0.72 * heights),
        )
        crossed_words = defaultdict(list)
        for word in np.flatnonzero(highs > lows).tolist():
            for rule in rules[lows[word] : highs[word]]:
                if rule.start < right[word] and left[word] < rule.end:
                    crossed_words[rule].append(word)
        for rule, indexes in crossed_words.items():
            height = heights[indexes[0]]
            rise = self._characters.get_baseline(int(words.starts[indexes[0]])) - rule.position
            # A border or a chart's grid line extends beyond the text, and an underline is below the baseline.
            covered = np.minimum(right[indexes] + height, rule.end) - np.maximum(
                left[indexes] - height, rule.start
            )
            is_strike = (
                covered.sum() >= 0.95 * (rule.end - rule.start) and 0.1 * height < rise < 0.45 * height
            )
            if is_strike or rule in annotated:
                for word in indexes:
                    self._remove_crossed_characters(range(words.starts[word], words.ends[word]), rule)

    def _remove_crossed_characters(self, indexes: range, rule: Rule) -> None:
        for index, (left, _, right, _) in zip(indexes, self._characters.get_boxes(indexes), strict=True):
            if rule.start <= (left + right) / 2 <= rule.end:
                self._replace_text(index, index + 1, " ")

    def _replace_text(self, start: int, end: int, text: str) -> None:
        self._edited = self._edited or list(self._characters.text)
        if start < end:
            self._edited[start:end] = text if len(text) == end - start else [text, *[""] * (end - start - 1)]


def _find_host_fragments(words: Words) -> Array:
    """Return each fragment's index, or its base fragment's index if it is a detached superscript."""
    boxes = words.fragment_boxes
    left, _, right, bottom = boxes.T
    heights, hosts = get_heights(boxes), np.arange(len(boxes))
    is_small = (heights < 0.85 * np.sort(heights)[len(heights) * 3 // 4]) & (right - left < 3 * heights)
    for index in np.flatnonzero(is_small)[:_MAX_DETACHED_SCRIPTS].tolist():
        rise = bottom - bottom[index]
        is_raised = (heights[index] < 0.85 * heights) & (rise > 0.2 * heights) & (rise < 0.7 * heights)
        is_adjacent = (left[index] < right + 0.4 * heights) & (right[index] > left - 0.7 * heights)
        if (is_host := is_raised & is_adjacent).any():
            hosts[index] = is_host.argmax()
    return hosts


def _has_overlap(boxes: Array, box: Array | Sequence[float]) -> bool:
    left, top, right, bottom = boxes.T
    return bool(((left < box[2]) & (right > box[0]) & (top < box[3]) & (bottom > box[1])).any())
