"""Sentence boundary detection for Chinese and English."""

import re
from itertools import pairwise

_ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof st jr sr vs v no nos fig figs eq art sec cf al inc ltd co corp approx dept gen gov
    sen rep rev lt col capt mt ft vol pp ca jan feb mar apr jun jul aug sep sept oct nov dec""".split()
)
_SENTENCE_END = re.compile(
    r"""[。！？.!?\r\n](?:
        (?<=[。！？])[。！？]*[”’」』）)"']*\s*
      | (?<=[.!?])["'”’)\]]*(?:\s+|(?<=[!?])(?=[\u3400-\u9fff]))
      | (?<=[\r\n])(?:(?<=\r)\n)?+[ \t]*+
        (?:[\r\n]\s*|(?=[-*+•·>|]\s|\#+\s|\d{1,3}[.)、]\s*\D|[（(]\w{1,3}[)）]|[一二三四五六七八九十]+、))
    )""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"(?:^|[\s(\"])([A-Za-z.]+|\d{1,3})$")
_LIST_NUMBER = re.compile(r"(?:^|[\r\n])[ \t#]*\d{1,3}$")


def find_sentence_boundaries(text: str, start: int = 0, end: int | None = None) -> list[int]:
    """Return the offsets in `text` at which a new sentence starts.

    A single line break is a boundary only before a list item.
    """
    matches = _SENTENCE_END.finditer(text, start, len(text) if end is None else end)
    return [match.end() for match in matches if match[0][0] != "." or _is_full_stop(text, match)]


def _is_full_stop(text: str, match: re.Match[str]) -> bool:
    dot = match.start()
    if match[0].count("\n") > 1:
        return True
    if text[match.end() : match.end() + 1].islower():
        return False
    previous_word = _LAST_WORD.search(text, max(0, dot - 8), dot)
    if not previous_word:
        return True
    word = previous_word[1]
    if word.isdigit():
        return not _LIST_NUMBER.search(text, max(0, dot - 12), dot)
    return len(word.rpartition(".")[2]) > 1 and word.lower() not in _ABBREVIATIONS


def find_sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the span of each sentence of `text`, without surrounding whitespace."""
    boundaries = [0, *find_sentence_boundaries(text), len(text)]
    spans = []
    for start, end in pairwise(boundaries):
        sentence = text[start:end]
        if sentence.strip():
            spans.append((end - len(sentence.lstrip()), start + len(sentence.rstrip())))
    return spans
