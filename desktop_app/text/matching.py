"""Finds a query's words and phrases in text, as spans of the original characters."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from desktop_app.text.normalization import NormalizedText, normalize_keeping_case, normalize_text
from desktop_app.text.numerals import NUMERALS
from desktop_app.text.scripts import HAN, has_han
from desktop_app.text.terms import (
    HAN_RUN,
    LETTER,
    LINE_END_HYPHEN,
    MAX_TERM_LENGTH,
    TOKEN,
    extract_han_terms,
    extract_numeric_terms,
    extract_token_terms,
    split_token,
    stem_word,
)

Span = tuple[int, int]
_MAX_TITLE_LENGTH = 300
_RUN = re.compile(rf"([{HAN}]+)|\d+(?:,\d{{3}})*(?!\d)|(?:(?!\d)[{LETTER}])+(?:\+\+|#(?!\w))?")
_NOT_WORD = re.compile(r"[\W_]+")
_SPACE_NEXT_TO_HAN = re.compile(f" (?:(?<=[{HAN}] )|(?=[{HAN}]))")
_PART = re.compile(rf"\d+|[{HAN}]+|[^\W\d_{HAN}]+")


class Phrase:
    """Matches consecutive words, ignoring punctuation and line breaks between them, and hyphenation."""

    def __init__(self, text: str, *, any_form: bool = False) -> None:
        """With `any_form`, each word also matches the words that share its stem."""
        self.text = text
        self._patterns = {
            numerals: _compile_phrase(normalize_keeping_case(text, numerals=numerals))
            for numerals in (False, True)
        }
        normalized_phrase = normalize_keeping_case(text, numerals=True)
        parts = [stem_word(part) for token in TOKEN.findall(normalized_phrase) for part in split_token(token)]
        bigrams = [
            term
            for run in re.findall(f"[{HAN}]+", normalized_phrase)
            for term in extract_han_terms(run)
            if len(term) == min(2, len(run))
        ]
        self.terms = [term for term in dict.fromkeys(parts + bigrams) if len(term) <= MAX_TERM_LENGTH]
        """The index terms that every matching document contains."""
        self.is_single_stem = (
            any_form
            and len(self.terms) == 1
            and normalized_phrase.isalnum()
            and self.terms[0] == stem_word(normalized_phrase.lower())
        )
        """Whether the phrase is a single stem, so that its postings decide a match without the text."""
        self._has_number = bool(re.search(r"\d", normalized_phrase))
        words = _NOT_WORD.sub(" ", normalized_phrase.lower()).split()
        self._stems = list(map(stem_word, words)) if any_form and "".join(words).encode().isalpha() else []

    def find_spans(self, text: str) -> list[Span]:
        """Return the span of each occurrence of the phrase in `text`."""
        for numerals in (False, True) if self._has_number else (False,):
            normalized = NormalizedText(text, numerals=numerals)
            if matched_spans := [
                match.span() for match in self._patterns[numerals].finditer(normalized.text.lower())
            ]:
                return [normalized.get_original_span(*span) for span in matched_spans]
        return [
            normalized.get_original_span(*span) for span in self._find_stem_matches(normalized.text.lower())
        ]

    def _find_stem_matches(self, text: str) -> list[Span]:
        words = list(_PART.finditer(text)) if self._stems else []
        stems, word_count = [stem_word(word[0]) for word in words], len(self._stems)
        return [
            (words[offset].start(), words[offset + word_count - 1].end())
            for offset in range(len(words))
            if stems[offset : offset + word_count] == self._stems
        ]


def _compile_phrase(phrase: str) -> re.Pattern[str]:
    runs = list(_RUN.finditer(phrase.lower()))
    if not runs:
        return re.compile("(?!)")
    run_patterns = []
    for run in runs:
        gap = r"\s*+" if run[1] else ",?" if run[0][0].isdigit() else f"(?:{LINE_END_HYPHEN})?+"
        percent = r"\s*%" if run[0][0].isdigit() and phrase[run.end() :].startswith("%") else ""
        run_patterns.append(gap.join(map(re.escape, run[0].replace(",", ""))) + percent)
    # The phrase must not match a prefix or suffix of a longer word or number.
    edges = [None if run[1] else r"\d" if run[0][0].isdigit() else "[a-z]" for run in (runs[0], runs[-1])]
    before = f"(?<!{edges[0]})" if edges[0] else ""
    after = f"(?!{edges[1]})" if edges[1] and not percent else ""
    return re.compile(before + r"[\W_]*+".join(run_patterns) + after)


class Highlighter:
    """Finds the spans of non-Chinese index `terms`, Chinese `words` and whole `phrases`."""

    def __init__(self, terms: Collection[str], words: Iterable[str], phrases: Iterable[Phrase] = ()) -> None:
        self._terms = frozenset(terms)
        self._phrases = list(phrases)
        words = set(words)
        # A character of a longer word is highlighted only in a text that lacks that word.
        self._longer_words = {
            word: [other for other in words if len(word) == 1 and word in other and other != word]
            for word in words
        }
        self._has_tokens = any(not HAN_RUN.fullmatch(term) for term in terms)
        self._has_numbers = any(character.isdigit() for term in terms for character in term)

    def find_spans(self, text: str) -> list[Span]:
        normalized = NormalizedText(text)
        matched_spans = []
        for word, longer_words in self._longer_words.items():
            if any(longer_word in normalized.text for longer_word in longer_words):
                continue
            offset = normalized.text.find(word)
            while offset >= 0:
                if not _is_partial_numeral(normalized.text, offset, offset + len(word)):
                    matched_spans.append((offset, offset + len(word)))
                offset = normalized.text.find(word, offset + 1)
        if self._has_tokens:
            for token in TOKEN.finditer(normalized.text):
                if not self._terms.isdisjoint(extract_token_terms(token[0])):
                    matched_spans += self._find_token_spans(token)
        if self._has_numbers:
            for start, end, terms in extract_numeric_terms(normalized.text):
                if any(term in self._terms and not term.isdigit() for term in terms):
                    matched_spans.append((start, end))
        spans = [normalized.get_original_span(*span) for span in matched_spans]
        return merge_spans(spans + [span for phrase in self._phrases for span in phrase.find_spans(text)])

    def _find_token_spans(self, token: re.Match[str]) -> list[Span]:
        """Return the spans of the matching parts of `token`, or its whole span if a joined term matches."""
        parts = [(stem_word(part[0].lower()), part.span()) for part in _PART.finditer(token[0])]
        if any(
            term in self._terms for term in set(extract_token_terms(token[0])) - {term for term, _ in parts}
        ):
            return [token.span()]
        return [
            (token.start() + start, token.start() + end)
            for term, (start, end) in parts
            if term in self._terms
        ]


def _is_partial_numeral(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` is part of a longer Chinese numeral, as 五百 is in 五百八十."""
    return any(
        0 < edge < len(text) and text[edge - 1] in NUMERALS and text[edge] in NUMERALS
        for edge in (start, end)
    ) and not text[start:end].strip(NUMERALS + "第")


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Return `spans` sorted, with overlapping and adjacent ones merged."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def normalize_for_title_match(text: str) -> str:
    """Return normalized `text` for title matching, with each run of punctuation replaced by a space.

    Spaces next to Han characters are removed.
    """
    return _SPACE_NEXT_TO_HAN.sub(
        "", " ".join(_NOT_WORD.sub(" ", normalize_text(text, numerals=True)).split())
    )


@lru_cache(maxsize=4096)
def normalize_title(title: str) -> str:
    """Return `title` in the form of `normalize_for_title_match`, without a trailing parenthetical."""
    return normalize_for_title_match(
        re.sub(r"(?<=\S)\s*[(（][^()（）]*[)）]\s*$", "", title[:_MAX_TITLE_LENGTH])
    )


def is_mentioned(name: str, text: str) -> bool:
    """Return whether `name` occurs in `text` at word boundaries. Both must be normalized."""
    if name not in text or len(name) < (2 if has_han(name) else 3) or name.isdigit():
        return False
    before, after = ("" if has_han(edge) else "[a-z0-9]" for edge in (name[0], name[-1]))
    return bool(re.search(f"{before and f'(?<!{before})'}{re.escape(name)}{after and f'(?!{after})'}", text))
