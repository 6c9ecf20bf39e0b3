"""Builds posting lists for a batch of texts with numpy. The terms equal those of `extract_terms`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.text.normalization import encode_code_points, normalize_keeping_case
from desktop_app.text.scripts import HAN_RANGES
from desktop_app.text.terms import MAX_TERM_LENGTH, TOKEN, extract_numeric_terms, extract_token_terms

MAX_TEXTS = 1 << 16
# A Chinese word has about 1.6 characters. Counting words keeps BM25 fair between the languages.
_WORDS_PER_CHARACTER = 0.6
_WORD_KEY_BASE = 1 << 44  # term keys below this are one or two code points of 18 bits


class PostingsBatch(NamedTuple):
    terms: list[str]  # in no particular order
    bounds: NDArray[np.int64]  # term i has the postings bounds[i]:bounds[i + 1]
    text_indices: NDArray[np.int64]  # ascending within a term
    counts: NDArray[np.int64]
    lengths: NDArray[np.int64]  # of each text, in words
    words: list[str]  # lowercase and unstemmed, for spelling correction and completion


def build_postings(
    texts: Sequence[str], extract_extra_terms: Callable[[str], Iterable[str]] = lambda _: ()
) -> PostingsBatch:
    """Return the posting lists of `texts`, of which there may be at most `MAX_TEXTS`.

    `extract_extra_terms` returns more terms for a normalized text. They do not count towards its length.
    """
    assert len(texts) <= MAX_TEXTS
    texts = [normalize_keeping_case(text) for text in texts]
    han_keys, han_lengths = _build_han_keys(texts)
    word_keys, word_lengths, word_terms, words = _build_word_keys(texts, extract_extra_terms)
    keys = np.concatenate([*han_keys, word_keys])
    keys.sort()
    posting_starts = _find_run_starts(keys)
    postings = keys[posting_starts[:-1]]
    bounds = _find_run_starts(postings >> 16)
    term_keys = postings[bounds[:-1]] >> 16
    han_term_count = int(np.searchsorted(term_keys, _WORD_KEY_BASE))
    bigrams = np.stack(
        [term_keys[:han_term_count] >> 18, term_keys[:han_term_count] & 0x3FFFF], axis=1
    ).astype(np.uint32)
    terms = bigrams.view("U2").ravel().tolist() + [
        word_terms[i] for i in (term_keys[han_term_count:] - _WORD_KEY_BASE).tolist()
    ]
    lengths = word_lengths + np.ceil(han_lengths * _WORDS_PER_CHARACTER).astype(np.int64)
    return PostingsBatch(
        terms, bounds, postings & 0xFFFF, np.diff(posting_starts), np.maximum(lengths, 1), words
    )


def _find_run_starts(sorted_values: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the start index of each run of equal `sorted_values`, followed by the array's length."""
    edges = np.ones(len(sorted_values) + 1, bool)
    np.not_equal(sorted_values[1:], sorted_values[:-1], out=edges[1:-1])
    return np.flatnonzero(edges)


def _build_han_keys(texts: list[str]) -> tuple[list[NDArray[np.int64]], NDArray[np.int64]]:
    """Return the (term, text index) keys of Han characters and bigrams, and the Han count per text."""
    compact_texts = ["" if text.isascii() else "".join(text.split()) for text in texts]
    codes = encode_code_points("\0".join(compact_texts) + "\0")
    is_han = np.zeros(0x110000, bool)
    for first, last in HAN_RANGES:
        is_han[first : last + 1] = True
    han = is_han[codes]
    offsets = np.flatnonzero(han)
    text_indices = np.repeat(
        np.arange(len(texts), dtype=np.int32), [len(text) + 1 for text in compact_texts]
    )[offsets]
    unigrams = codes[offsets].astype(np.int64) << 34 | text_indices
    has_next = han[offsets + 1]
    bigrams = unigrams[has_next] | codes[offsets[has_next] + 1].astype(np.int64) << 16
    return [unigrams, bigrams], np.bincount(text_indices, minlength=len(texts))


def _build_word_keys(
    texts: list[str], extract_extra_terms: Callable[[str], Iterable[str]]
) -> tuple[NDArray[np.int64], NDArray[np.int64], list[str], list[str]]:
    """Return the keys of non-Han terms, each text's token count, the terms by id, and the distinct words."""
    token_ids: defaultdict[str, int] = defaultdict(count().__next__)
    term_ids: defaultdict[str, int] = defaultdict(count().__next__)
    tokens: list[int] = []
    lengths: list[int] = []
    numeric_keys: list[int] = []
    for text_index, text in enumerate(texts):
        text_tokens = TOKEN.findall(text)
        tokens += map(token_ids.__getitem__, text_tokens)
        lengths.append(len(text_tokens))
        for *_, terms in extract_numeric_terms(text):
            numeric_keys += (term_ids[term] << 16 | text_index for term in terms)
        numeric_keys += (term_ids[term] << 16 | text_index for term in extract_extra_terms(text))
    # Each distinct token is expanded into terms once, and the result is gathered for each occurrence.
    expansions = [extract_token_terms(token) for token in token_ids]
    sizes = np.fromiter(map(len, expansions), np.int64, len(expansions))
    flat_term_ids = np.fromiter(map(term_ids.__getitem__, chain.from_iterable(expansions)), np.int64)
    occurrences = np.array(tokens, np.int64)
    repeats = sizes[occurrences]
    offsets = np.repeat(sizes.cumsum()[occurrences] - repeats.cumsum(), repeats) + np.arange(repeats.sum())
    text_indices = np.repeat(np.repeat(np.arange(len(texts)), lengths), repeats)
    keys = np.concatenate([flat_term_ids[offsets] << 16 | text_indices, np.array(numeric_keys, np.int64)]) + (
        _WORD_KEY_BASE << 16
    )
    words = {token.lower() for token in token_ids if token.isalpha() and 2 < len(token) <= MAX_TERM_LENGTH}
    return keys, np.array(lengths, np.int64), list(term_ids), sorted(words)
