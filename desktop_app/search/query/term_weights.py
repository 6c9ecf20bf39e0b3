"""Converts the words of a query to weighted index terms."""

import re
from collections.abc import Sequence
from itertools import pairwise

from desktop_app.search.config import RANKING
from desktop_app.text.matching import Phrase
from desktop_app.text.normalization import normalize_keeping_case, normalize_text
from desktop_app.text.terms import (
    extract_han_terms,
    extract_numeric_terms,
    extract_token_terms,
    join_identifier_parts,
    split_token,
)
from desktop_app.text.words import Word, is_stop_word, segment_words

_PROPER_NOUN_TAGS = ("nr", "ns", "nt", "nz")  # jieba's person, location, organization and other proper noun

TermWeights = dict[str, float]


def is_identifier(word: Word) -> bool:
    """Return whether `word` is an identifier, amount or date, which needs an exact match."""
    return word.tag == "eng" and not word.text.isalpha() and bool(re.search(r"[\d_+#]", word.text))


def is_entity(word: Word) -> bool:
    if word.tag != "eng":
        return word.tag.startswith(_PROPER_NOUN_TAGS) and len(word.text) > 1
    is_capitalized = word.text[0].isupper() and (word.start > 0 or not word.text[1:].islower())
    return is_identifier(word) or (is_capitalized and not is_stop_word(word.text))


def merge_term_weights(weights: TermWeights, additions: TermWeights, scale: float = 1.0) -> None:
    """Merge `additions`, multiplied by `scale`, into `weights`, keeping the larger weight of each term."""
    for term, weight in additions.items():
        weights[term] = max(weights.get(term, 0), weight * scale)


def weight_words(text: str, words: Sequence[Word]) -> TermWeights:
    """Return the term weights of the normalized `text`, whose segmentation is `words`."""
    weights: TermWeights = {}
    for word in words:
        scale = (
            RANKING.stop_word_weight
            if is_stop_word(word.text)
            else RANKING.entity_weight
            if is_entity(word)
            else 1.0
        )
        if word.tag == "eng":
            merge_term_weights(weights, dict.fromkeys(extract_token_terms(word.text), 1.0), scale)
        else:
            merge_term_weights(
                weights,
                {
                    term: RANKING.character_weight if len(term) == 1 else RANKING.bigram_weight
                    for term in extract_han_terms(word.text)
                },
                scale,
            )
    for left, right in pairwise(words):
        if "eng" not in (left.tag, right.tag) and left.end == right.start:
            has_stop_word = is_stop_word(left.text) or is_stop_word(right.text)
            merge_term_weights(
                weights,
                {left.text[-1] + right.text[0]: RANKING.boundary_bigram_weight},
                RANKING.stop_word_bigram_scale if has_stop_word else 1.0,
            )
    for *_, terms in extract_numeric_terms(text):
        merge_term_weights(weights, dict.fromkeys(terms, 1.0))
    return weights


def weight_joined_identifiers(words: Sequence[Word]) -> TermWeights:
    """Return the terms of identifiers that were typed with spaces, such as "dec 0054" for DEC-0054."""
    weights = {}
    for size in (2, 3):
        for run in zip(*(words[i:] for i in range(size)), strict=False):
            is_plain = all(word.tag == "eng" and not is_stop_word(word.text) for word in run)
            if is_plain and (len(words) <= 4 or any(map(is_identifier, run))):
                weights[join_identifier_parts([part for word in run for part in split_token(word.text)])] = (
                    RANKING.joined_identifier_weight
                )
    return weights


def weight_text(text: str, user_words: Sequence[str] = ()) -> TermWeights:
    text = normalize_keeping_case(text)
    return weight_words(text, segment_words(text, user_words))


def find_synonyms(text: str, groups: Sequence[str]) -> dict[str, list[str]]:
    """Map each member of the synonym `groups` that occurs in `text` to the other members of its group."""
    synonyms: dict[str, list[str]] = {}
    normalized = normalize_text(text)
    for group in groups:
        members = [member.strip() for member in re.split("[=＝,，;；]", group) if member.strip()]
        for member in members:
            if normalize_text(member)[:2] in normalized and Phrase(member).find_spans(text):
                synonyms.setdefault(member, []).extend(other for other in members if other != member)
    return synonyms
