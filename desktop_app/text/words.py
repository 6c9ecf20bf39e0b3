"""Word segmentation with part-of-speech tags, and stop words."""

import logging
import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from desktop_app.text.lexicon import load_word_set
from desktop_app.text.normalization import normalize_text
from desktop_app.text.scripts import HAN
from desktop_app.text.terms import TOKEN

_SEGMENT = re.compile(f"([{HAN}]+)|{TOKEN.pattern}")
_USER_WORD_ENTRY = (100_000, "nz")  # frequency and tag
_TOTAL_FREQUENCY = 60_000_000


class Word(NamedTuple):
    text: str
    start: int
    tag: str  # jieba's: "n", "v", "nr" (person), "ns" (place) and so on; "x" if unknown; "eng" if not Chinese
    frequency: int = 0  # in jieba's dictionary, of 60 million

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def is_stop_word(word: str) -> bool:
    return word.lower() in load_word_set("stop")


@cache
def _load_jieba() -> tuple[Any, list[bytes]]:
    """Return the jieba module and the sorted lines of its dictionary."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba
    jieba.setLogLevel(logging.ERROR)
    return jieba, sorted(Path(jieba.__file__).with_name("dict.txt").read_bytes().split(b"\n"))


def _look_up_entries(run: str) -> dict[str, tuple[int, str]]:
    """Return the frequency and tag of each dictionary word in `run`, and (0, "x") for each word prefix.

    Loading jieba's whole dictionary takes half a second and 80 MB, and a query needs only a few entries.
    """
    lines = _load_jieba()[1]
    entries = {}
    for start in range(len(run)):
        for end in range(start + 1, len(run) + 1):
            prefix = run[start:end].encode()
            line = lines[min(bisect_left(lines, prefix), len(lines) - 1)]
            if not line.startswith(prefix):
                break
            word, frequency, tag = line.split()
            entries[run[start:end]] = (int(frequency), tag.decode()) if word == prefix else (0, "x")
    return entries


def segment_words(text: str, user_words: Iterable[str] = ()) -> list[Word]:
    """Return the words of the normalized `text`, in order and without punctuation."""
    present_user_words = [word for word in map(normalize_text, user_words) if word and word in text]
    words = []
    for segment in _SEGMENT.finditer(text):
        if not segment[1]:
            words.append(Word(segment[0], segment.start(), "eng"))
            continue
        entries = _look_up_entries(segment[1])
        for word in present_user_words:
            entries = {word[:i]: (0, "x") for i in range(1, len(word))} | entries | {word: _USER_WORD_ENTRY}
        tokenizer = _load_jieba()[0].Tokenizer()
        tokenizer.FREQ = {word: frequency for word, (frequency, _) in entries.items()}
        tokenizer.total, tokenizer.initialized = _TOTAL_FREQUENCY, True
        for word, start, _ in tokenizer.tokenize(segment[1]):
            frequency, tag = entries.get(word, (0, "x"))
            words.append(Word(word, segment.start() + start, tag, frequency))
    return words
