"""Splits the characters of a PDF page into words, and groups the words into fragments."""

from typing import NamedTuple

import numpy as np

from desktop_app.readers.pages.pdf_characters import Array, PageCharacters
from desktop_app.readers.pages.rules import Rule, has_rule

HYPHENS = "\x02\ufffe"  # PDFium's marks for a hyphen at the end of a line
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
_MAX_WORD_GAP = 0.9  # in line heights
_RULE_TOLERANCE = 0.5  # points
_MAX_CROSSING_TESTS = 2_000_000  # of words with vertical rules; a page with more is a drawing


class Words(NamedTuple):
    """The words of a page, as parallel arrays."""

    starts: Array  # character indexes
    ends: Array
    boxes: Array
    first_words: Array  # for each fragment, the index of its first word
    main_words: Array  # for each fragment, the word that gives its baseline and font
    fragment_boxes: Array
    fragment_indexes: Array  # for each word
    sampled: Array  # the indexes of the characters in `sampled_boxes`
    sampled_boxes: Array


def split_words(characters: PageCharacters, vertical_rules: list[Rule]) -> Words:
    """Return the words of `characters`, which must not be all whitespace."""
    codes = np.frombuffer(characters.text.encode("utf-32-le", "surrogatepass"), np.uint32)
    is_space = _IS_SPACE.take(codes, mode="clip")
    is_hyphen = (codes == ord(HYPHENS[0])) | (codes == ord(HYPHENS[1]))
    is_start = ~is_space & np.append(True, (is_space | is_hyphen)[:-1])
    is_last = ~is_space & (np.append(is_space[1:], True) | is_hyphen)
    is_digit = (codes >= ord("0")) & (codes <= ord("9"))

    def measure_words() -> tuple[Array, Array, Array, Array, Array]:
        # A box costs a call, so only those of word ends and of digits, the usual superscripts, are read.
        sampled = np.flatnonzero(is_start | is_last | is_digit)
        sampled_boxes = characters.get_boxes(sampled.tolist())
        first, last = sampled_boxes[is_start[sampled]], sampled_boxes[is_last[sampled]]
        boxes = np.where((get_heights(last) > 1.1 * get_heights(first))[:, None], last, first)
        boxes[:, 0], boxes[:, 2] = np.minimum(first[:, 0], last[:, 0]), np.maximum(first[:, 2], last[:, 2])
        return np.flatnonzero(is_start), np.flatnonzero(is_last) + 1, boxes, sampled, sampled_boxes

    starts, ends, boxes, sampled, sampled_boxes = measure_words()
    cuts = _find_border_cuts(characters, starts, ends, boxes, vertical_rules)
    cuts += _find_stacked_digits(sampled[is_digit[sampled]], sampled_boxes[is_digit[sampled]])
    is_line_end = (codes == ord("\n")) | is_hyphen
    if cuts:
        is_start[cuts] = is_last[np.subtract(cuts, 1)] = True
        starts, ends, boxes, sampled, sampled_boxes = measure_words()
    line_numbers = (np.cumsum(is_line_end) - is_line_end)[starts]
    is_first = _find_fragment_starts(boxes, np.diff(line_numbers) > 0, vertical_rules)
    fragment_indexes, first_words = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
    # A fragment's main word is the longest of those that are about as tall as the tallest.
    heights = get_heights(boxes)
    is_tall = heights >= 0.85 * np.maximum.reduceat(heights, first_words)[fragment_indexes]
    main_words = np.lexsort(((starts - ends) * is_tall, fragment_indexes))[first_words]
    fragment_boxes = boxes[main_words]
    fragment_boxes[:, 0] = np.minimum.reduceat(boxes[:, 0], first_words)
    fragment_boxes[:, 2] = np.maximum.reduceat(boxes[:, 2], first_words)
    return Words(
        starts, ends, boxes, first_words, main_words, fragment_boxes, fragment_indexes, sampled, sampled_boxes
    )


def get_heights(boxes: Array) -> Array:
    return boxes[:, 3] - boxes[:, 1]


def _find_stacked_digits(indexes: Array, boxes: Array) -> list[int]:
    """Return the `indexes` of digits below the previous one. PDFium joins one-digit cells of a column."""
    heights = get_heights(boxes)[1:]
    is_upright = boxes[1:, 2] - boxes[1:, 0] < 0.75 * heights
    is_below = np.diff(boxes[:, 3]) > 0.9 * heights
    return list(indexes[1:][(np.diff(indexes) == 1) & is_upright & is_below].tolist())


def _find_border_cuts(
    characters: PageCharacters, starts: Array, ends: Array, boxes: Array, rules: list[Rule]
) -> list[int]:
    """Return the indexes of the characters that follow a cell border inside a word."""
    if not 0 < len(rules) * len(boxes) < _MAX_CROSSING_TESTS:
        return []
    left, top, right, bottom = boxes.T[:, :, None]
    positions, rule_tops, rule_bottoms = np.array(rules).T
    is_crossed = (
        (left + 2 < positions) & (positions < right - 2) & (rule_tops < top + 1) & (bottom - 1 < rule_bottoms)
    )
    cuts = []
    for word, rule in np.argwhere(is_crossed).tolist():
        word_boxes = characters.get_boxes(range(starts[word], ends[word]))
        is_between = (word_boxes[:-1, 2] < positions[rule] + _RULE_TOLERANCE) & (
            word_boxes[1:, 0] > positions[rule] - _RULE_TOLERANCE
        )
        has_gap = word_boxes[1:, 0] - word_boxes[:-1, 2] > _RULE_TOLERANCE
        cuts += (starts[word] + 1 + np.flatnonzero(is_between & has_gap)).tolist()
    return cuts


def _find_fragment_starts(boxes: Array, follows_line_break: Array, rules: list[Rule]) -> Array:
    left, top, right, bottom = boxes.T
    heights = bottom - top
    height, gap = np.maximum(heights[1:], heights[:-1]), left[1:] - right[:-1]
    overlap = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
    is_same_line = overlap > 0.4 * np.minimum(heights[1:], heights[:-1])
    is_narrow = right - left < 0.75 * heights  # unlike a character of vertical or rotated text
    # PDFium also breaks the line at a superscript, and misses the break between overlapping lines.
    is_break = (gap > _MAX_WORD_GAP * height) | (follows_line_break & ~(is_same_line & (gap > -height / 2)))
    is_break |= (bottom[1:] - bottom[:-1] > 0.3 * height) & (
        (gap < -2 * height) | (is_narrow[1:] & ~is_same_line)
    )
    if rules:
        lows, highs = right[:-1] - _RULE_TOLERANCE, left[1:] + _RULE_TOLERANCE
        positions = np.array([rule.position for rule in rules])
        is_near_rule = positions.searchsorted(highs) > positions.searchsorted(lows)
        for index in np.flatnonzero(is_near_rule & ~is_break).tolist():
            is_break[index] = has_rule(rules, lows[index], highs[index], (top[index] + bottom[index]) / 2)
    return np.append(True, is_break)
