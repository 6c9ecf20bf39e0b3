"""The phrase index, and the costs that all matchers share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

from desktop_app.tables.data import TableData
from desktop_app.tables.lexicon import (
    Phrase,
    split_phrase,
    split_words,
)
from desktop_app.tables.question import Mention, Question
from desktop_app.text.scripts import has_han

MAX_TYPED_LABEL_ROW_COUNT = 500
_MAX_LABEL_LENGTH = 400
SYNONYM_COST = 0.2
FUNCTION_WORD_COST = 0.5  # of a cell or header that is spelled like a cue or a stop word


class PhraseIndex:
    """Finds the runs of a question's stems that occur in any of `texts`."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.phrases = {text: split_phrase(text) for text in texts if len(text) <= _MAX_LABEL_LENGTH}
        self.postings: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for text, phrase in self.phrases.items():
            for position, term in enumerate(phrase):
                self.postings[term].append((text, position))

    def find_runs(self, stems: Phrase) -> dict[tuple[int, int], list[str]]:
        runs: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
        for start, term in enumerate(stems):
            for text, position in self.postings.get(term, ()):
                for length, (a, b) in enumerate(
                    zip(stems[start:], self.phrases[text][position:], strict=False), 1
                ):
                    if a != b:
                        break
                    runs[start, start + length][text] = None
        return {span: list(texts) for span, texts in runs.items()}


class TokenMatcher:
    """What the header and cell matchers know about the tokens of a question."""

    def __init__(self, question: Question, data: TableData, explained_words: Sequence[str]) -> None:
        self._question, self._data = question, data
        self._names = [re.sub(r"\.[A-Za-z]{2,5}$", "", name) for name in (*data.names, *explained_words)]
        self._stop_tokens = get_tokens(
            mention
            for mention in question.mentions
            if "optional" in mention.cues or (mention.kind == "filler" and not mention.cost)
        )
        self._function_tokens = self._stop_tokens | get_tokens(
            mention
            for mention in question.mentions
            if mention.cues - {"rows", "position", "unsupported"}
            and mention.kind == "cue"
            and mention.end - mention.start == 1
        )
        self._quantity_tokens = get_tokens(
            mention
            for mention in question.mentions
            if mention.kind in ("number", "period") and mention.cost < 0.2
        )

    def _is_informative(self, start: int, end: int) -> bool:
        """Return whether the tokens can stand for a longer text that contains them."""
        tokens, boundaries = set(range(start, end)), self._question.boundaries
        if has_han(self._question.words[start]):
            is_aligned = start in boundaries or end in boundaries
            return end - start > 1 and is_aligned and not tokens <= self._stop_tokens | self._quantity_tokens
        return (
            {start, end} <= boundaries
            and (
                end - 1 not in self._stop_tokens
                and (start not in self._stop_tokens or start + 1 not in boundaries)
            )
            and not tokens <= self._function_tokens | self._quantity_tokens
            and len(self._question.get_text(start, end)) > 1
        )

    def _get_head_positions(self) -> set[int]:
        """Return where the noun after a cue starts, as "street" does in "what is the street"."""
        positions = set()
        for cue in (
            mention
            for mention in self._question.mentions
            if mention.cues
            & {
                "which",
                "count",
                "maximum",
                "minimum",
                "latest",
                "earliest",
                "next",
                "previous",
                "first",
                "last",
            }
        ):
            positions.add(next(i for i in count(cue.end) if i not in self._stop_tokens))
        return positions

    def _get_exact_cost(self, start: int, end: int) -> float:
        is_function_word = end - start == 1 and start in self._function_tokens
        return FUNCTION_WORD_COST if is_function_word else 0

    def _get_inflection_cost(self, end: int, text: str) -> float:
        """Return a cost if the word before `end` shares only its stem with `text`, as "opened" and "Open"."""
        word = self._question.words[end - 1].removesuffix("s")
        return 0 if any(word == other.removesuffix("s") for other in split_words(text)) else 0.15


def get_tokens(mentions: Iterable[Mention]) -> set[int]:
    return {index for mention in mentions for index in range(mention.start, mention.end)}
