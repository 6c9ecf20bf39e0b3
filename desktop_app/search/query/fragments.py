"""Finds the parts of a query that match inside a word or code, across digit groups, or as pinyin."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_app.search.context import SearchContext
from desktop_app.search.query.date_phrase import extract_date_phrases
from desktop_app.store.passage_ids import get_document_id, make_passage_id
from desktop_app.text.matching import Phrase, Span
from desktop_app.text.normalization import NormalizedText, normalize_text
from desktop_app.text.pinyin import is_pinyin_initials, is_pinyin_spelling
from desktop_app.text.terms import (
    GROUPED_NUMBER,
    MAX_TERM_LENGTH,
    MIN_GROUPED_DIGITS,
    TOKEN,
    extract_digits,
    join_identifier_parts,
    split_token,
    stem_word,
)
from desktop_app.text.words import is_stop_word, segment_words

_MAX_POSTING_LISTS = 1500  # read per fragment, unless every match is requested
_MAX_FRAGMENTS = 4
_MAX_SHORT_QUERY_WORDS = 4  # a longer query is a sentence, in which only long codes match inexactly
_MAX_PINYIN_WORDS = 10
_MIN_LENGTH = 4
_MIN_CODE_DIGITS = 3  # with fewer, a token among other words is a term such as "interleukin-6"
_MIN_DISTINCTIVE_LENGTH = 6  # a shorter fragment often occurs by chance
_MAX_RARE_WORD_DOCUMENTS = 10
_SUBSCRIBER_DIGITS = 9  # the end of a phone number, which is the same with any country or trunk prefix
_MAX_HIGHLIGHTED_NAMES = 200
_SEPARATORS = r"[ ()._/–-]{0,3}+"
_PHONE_NUMBER = re.compile(
    rf"(?<![a-z0-9.,-])\+?\(?(?:{GROUPED_NUMBER.pattern}|[0-9]++)(?![a-z]|[,./_-][a-z0-9])"
)
_YEARS_OR_DECIMAL = re.compile(r"(?:(?:19|20)\d\d\W*)+|\d+\.\d+")
_LETTER_WORDS = re.compile(r"(?<![a-z0-9])[a-z]+(?:[ '][a-z]+)*(?![a-z0-9])")


class FragmentPhrase(Phrase):
    """Matches `pattern` anywhere in the normalized text."""

    def __init__(self, text: str, pattern: str) -> None:
        super().__init__(text)
        self._pattern = re.compile(pattern)

    def find_spans(self, text: str) -> list[Span]:
        normalized = NormalizedText(text)
        matches = self._pattern.finditer(normalized.text.lower())
        return [normalized.get_original_span(*match.span()) for match in matches]


@dataclass(frozen=True)
class Fragment:
    phrase: FragmentPhrase  # its `text` is the fragment as typed, normalized
    passage_ids: NDArray[np.int64]  # the passages that may match, the closest matches first
    is_verified: bool = False  # all of `passage_ids` match
    is_distinctive: bool = False  # a match is relevant without the other query words
    is_word: bool = False  # it is also a word in its own right, so its matches rank last

    @cached_property
    def _sorted_passage_ids(self) -> NDArray[np.int64]:
        return np.unique(self.passage_ids)

    def list_passage_ids(self, document_id: int) -> list[int]:
        """Return those of `passage_ids` that belong to the document, in text order."""
        bounds = make_passage_id(document_id, 0), make_passage_id(document_id + 1, 0)
        return list(map(int, self._sorted_passage_ids[slice(*self._sorted_passage_ids.searchsorted(bounds))]))


class FragmentFinder:
    def __init__(
        self, context: SearchContext, is_term_visible: Callable[[str], bool], exhaustive: bool
    ) -> None:
        self._context, self._is_term_visible = context, is_term_visible
        self._is_exhaustive = exhaustive
        self._term_limit = None if exhaustive else _MAX_POSTING_LISTS

    def find_fragments(self, unquoted_text: str, completed_prefix: str | None) -> list[Fragment]:
        """Return the fragments of `unquoted_text` that some passage may match.

        `completed_prefix` is the word being typed, if the index has words that start with it.
        """
        text = extract_date_phrases(normalize_text(unquoted_text))[1]
        numbers = [
            number[0]
            for number in _PHONE_NUMBER.finditer(text)
            if len(extract_digits(number[0])) >= MIN_GROUPED_DIGITS
            and not _YEARS_OR_DECIMAL.fullmatch(number[0])
        ][:_MAX_FRAGMENTS]
        for number in numbers:
            text = text.replace(number, " ")
        words = [word.text for word in segment_words(text) if not is_stop_word(word.text)]
        word_count = len(words) + len(numbers)
        found = [self._match_number(number) for number in numbers]
        runs = _LETTER_WORDS.findall(text) if word_count <= _MAX_PINYIN_WORDS else []
        for run in runs:
            if not run.isalpha() and (fragment := self._match_pinyin(run, completed_prefix)):
                found.append(fragment)
                words = [word for word in words if word not in TOKEN.findall(run)]
        for word in dict.fromkeys(words):
            if len(found) >= _MAX_FRAGMENTS or len(word) > MAX_TERM_LENGTH or not TOKEN.fullmatch(word):
                continue
            if not word.isalpha():
                fragment = self._match_code(word, word_count)
            elif word_count <= _MAX_SHORT_QUERY_WORDS:
                fragment = self._match_pinyin(word, completed_prefix)
                if not fragment and word != completed_prefix:
                    fragment = self._match_word(word, word_count)
                if fragment and fragment.is_word and word_count > 1:
                    continue
            else:
                continue
            found += filter(None, [fragment])
        return [fragment for fragment in found if fragment]

    def _match_number(self, number: str) -> Fragment | None:
        digits = extract_digits(number)
        if _is_round_number(digits):
            return None
        pattern = _SEPARATORS.join(digits)
        if number.lstrip("(")[0] in "+0" and len(digits) > _SUBSCRIBER_DIGITS:
            # The country code or trunk prefix is optional.
            country_code = re.match(r"\+(\d{1,3})\D", number)
            national = digits.removeprefix(country_code[1]) if country_code else digits
            digits = (
                digits[-_SUBSCRIBER_DIGITS:]
                if number[0] == "+" and not country_code
                else national.lstrip("0")
            )
            pattern = f"{pattern}|{_SEPARATORS.join(digits)}"
        return self._create_fragment(number, pattern, digits, is_distinctive=True)

    def _match_code(self, code: str, word_count: int) -> Fragment | None:
        parts, digits = split_token(code), extract_digits(code)
        characters = "".join(parts)
        is_long = len(characters) >= _MIN_DISTINCTIVE_LENGTH
        if len(characters) < _MIN_LENGTH or not digits or "," in code or _YEARS_OR_DECIMAL.fullmatch(code):
            return None
        if _is_round_number(characters) or (word_count > _MAX_SHORT_QUERY_WORDS and not is_long):
            return None
        if word_count > 1 and len(digits) < _MIN_CODE_DIGITS:
            return None
        term = join_identifier_parts(parts)
        if word_count > 1 and not self._is_exhaustive and self._is_term_visible(term):
            return None
        # The index joins the digit groups of a number, but not the letters before a space.
        longest_number = max(re.findall(r"\d+", characters), key=len)
        substring = longest_number if len(longest_number) >= MIN_GROUPED_DIGITS else term
        pattern = _SEPARATORS.join(map(re.escape, characters))
        return self._create_fragment(code, pattern, substring, is_distinctive=is_long)

    def _match_word(self, word: str, word_count: int) -> Fragment | None:
        if len(word) < _MIN_LENGTH:
            return None
        snapshot, stem = self._context.snapshot, stem_word(word)
        has_exact_match = word_count > 1 and snapshot.get_passage_frequency(stem) > _MAX_POSTING_LISTS
        if has_exact_match or self._is_term_visible(stem):
            # Longer words are added only to the few hits of a single long and uncommon word.
            if (
                word_count > 1
                or len(word) < _MIN_DISTINCTIVE_LENGTH
                or len(documents := snapshot.get_postings(stem).documents) > _MAX_RARE_WORD_DOCUMENTS
            ):
                return None
            passage_ids = snapshot.find_passages_containing(word, self._term_limit, words_only=True)
            passage_ids = passage_ids[
                ~np.isin(get_document_id(passage_ids), snapshot.document_ids[documents])
            ]
            if not len(passage_ids) or self._context.is_word(word):
                return None
            return Fragment(FragmentPhrase(word, re.escape(word)), passage_ids, is_word=True)
        fragment = self._create_fragment(word, re.escape(word), word, is_distinctive=False)
        return fragment and replace(fragment, is_word=self._context.is_word(word))

    def _match_pinyin(self, text: str, completed_prefix: str | None) -> Fragment | None:
        words = re.findall("[a-z]+", text)
        letters = "".join(words)
        is_spelling = is_pinyin_spelling(letters)
        if not (is_spelling or (len(words) == 1 and is_pinyin_initials(letters))):
            return None
        is_indexed = all(self._is_term_visible(stem_word(word)) for word in words)
        if is_indexed and not is_spelling:
            return None
        matches = self._context.selector.pinyin_index.find_names(
            letters, allow_initials=len(words) == 1 and not is_indexed
        )
        if not matches:
            return None
        names = list(dict.fromkeys(name for _, name in matches))[:_MAX_HIGHLIGHTED_NAMES]
        return Fragment(
            FragmentPhrase(text, "|".join(names)),
            np.array([make_passage_id(document_id, 0) for document_id, _ in matches], np.int64),
            is_verified=True,
            is_distinctive=len(letters) >= _MIN_DISTINCTIVE_LENGTH,
            is_word=is_indexed
            or text == completed_prefix
            or (not is_spelling and self._context.is_word(text)),
        )

    def _create_fragment(
        self, text: str, pattern: str, substring: str, is_distinctive: bool
    ) -> Fragment | None:
        passage_ids = self._context.snapshot.find_passages_containing(substring, self._term_limit)
        if not len(passage_ids):
            return None
        return Fragment(FragmentPhrase(text, pattern), passage_ids, is_distinctive=is_distinctive)


def _is_round_number(characters: str) -> bool:
    """Return whether `characters` is an amount such as 150000, which is no part of a longer number."""
    return characters.isdecimal() and characters.endswith("00") and len(characters.strip("0")) < _MIN_LENGTH


def is_part_of_fragment(word: str, fragments: Sequence[Fragment]) -> bool:
    return any(word.lower() in TOKEN.findall(fragment.phrase.text) for fragment in fragments)
