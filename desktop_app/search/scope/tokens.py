"""Splits a question into the tokens from which references to documents are made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from desktop_app.search.query.term_weights import is_identifier
from desktop_app.search.question.concepts import is_proper_name
from desktop_app.search.question.lexicon import get_pattern, get_words
from desktop_app.text.periods import Period, find_periods
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import Word, is_stop_word, segment_words

type TokenKind = Literal["stop", "word", "name", "type", "period", "draft", "signed", "section"]


@dataclass(frozen=True)
class ScopeToken:
    text: str  # in lower case
    start: int
    end: int
    kind: TokenKind
    is_han: bool = False
    terms: tuple[str, ...] = ()
    is_rare: bool = False  # not an ordinary word of the language, so it can be a name even in lower case
    is_acronym: bool = False
    is_place: bool = False
    period: Period | None = None
    starts_clause: bool = False  # punctuation separates it from the token before it


def tokenize_question(
    text: str, user_words: Sequence[str], is_word: Callable[[str], bool]
) -> list[ScopeToken]:
    """Return the tokens of `text`. A Chinese word that is not in the dictionary gives one per character."""
    tokens = [
        ScopeToken(text[start:end].lower(), start, end, "period", period=period)
        for start, end, period in find_periods(text)
        # The digits of a code such as INV-2024 are no period.
        if not text[max(0, start - 2) : start].endswith("-")
    ]
    tokens += (
        ScopeToken(match[0], *match.span(), "section")
        for match in get_pattern("section_reference").finditer(text.lower())
    )
    characters = list(text)
    for token in tokens:
        characters[token.start : token.end] = " " * (token.end - token.start)
    remainder = "".join(characters)
    chinese_statuses = [word for key in ("draft", "signed") for word in get_words(key) if not word.isascii()]
    for word in segment_words(remainder, [*user_words, *chinese_statuses]):
        tokens += _tokenize_english(word, is_word) if word.tag == "eng" else _tokenize_chinese(word)
    tokens.sort(key=lambda token: token.start)
    for index, (previous, token) in enumerate(pairwise(list(tokens)), 1):
        tokens[index] = replace(
            token, starts_clause=_has_clause_break(text[previous.end : token.start], token)
        )
    return tokens


def _has_clause_break(separator: str, token: ScopeToken) -> bool:
    # In English a comma also separates the parts of a name, as in "Acme, Inc.".
    return any(mark in separator for mark in (";:?!。,》" if token.is_han else ";:?!。"))


def _classify_word(text: str) -> TokenKind:
    if text in get_words("draft"):
        return "draft"
    if text in get_words("signed"):
        return "signed"
    if text in get_words("document_type") or text.removesuffix("s") in get_words("document_type"):
        return "type"
    return "stop" if is_stop_word(text) else "word"


def _tokenize_english(word: Word, is_word: Callable[[str], bool]) -> list[ScopeToken]:
    text = word.text.lower()
    kind = _classify_word(text)
    if kind == "stop" and word.start and word.text.istitle() and len(text) > 1:
        kind = "word"  # part of a name, as in "Bank Of Ireland"
    is_code = is_identifier(word) and not text.isdigit()
    is_rare = kind == "word" and not text.isdigit() and (is_code or not is_word(text))
    if kind == "word" and (
        is_code or (is_proper_name(word) and not is_stop_word(text)) or (is_rare and word.text[0].isupper())
    ):
        kind = "name"
    is_acronym = sum(map(str.isupper, word.text)) > 1
    return [
        ScopeToken(text, word.start, word.end, kind, False, tuple(extract_terms(text)), is_rare, is_acronym)
    ]


def _tokenize_chinese(word: Word) -> list[ScopeToken]:
    token = ScopeToken(word.text, word.start, word.end, _classify_word(word.text), True)
    if token.kind != "word":
        return [token]
    if len(word.text) > 1 and not word.frequency:
        # The segmenter guesses the boundaries of an unknown word, and often joins a name to its neighbor.
        parts = (Word(character, word.start + offset, "x") for offset, character in enumerate(word.text))
        return [part_token for part in parts for part_token in _tokenize_chinese(part)]
    for length in (3, 2, 1):
        if len(word.text) > length + 1 and word.text[-length:] in get_words("document_type"):
            split = word.end - length
            return [
                replace(token, text=word.text[:-length], end=split),
                ScopeToken(word.text[-length:], split, word.end, "type", True),
            ]
    is_name = is_proper_name(word)
    return [
        replace(
            token,
            kind="name" if is_name else "word",
            is_rare=is_name or len(word.text) == 1,
            is_place=word.tag == "ns",
        )
    ]
