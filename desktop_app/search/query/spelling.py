"""Corrects and completes words from the vocabulary of the keyword index."""

from collections.abc import Callable
from itertools import islice

from rapidfuzz import distance, process

from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.store.keyword.reader import KeywordSnapshot
from desktop_app.text.terms import stem_word

_MAX_COMPLETIONS = 6
_MAX_COMPLETION_CANDIDATES = 80
_MAX_CHECKED_DOCUMENTS = 50
_MIN_CORRECTED_LENGTH = 5
_MAX_SINGLE_EDIT_LENGTH = 8  # longer words may have two edits
_SUFFIXES = {"", *"s es d ed ing ly y ies ied e er al ion ions ment ive ity ness able".split()}


class SpellingCorrector:
    """Suggests only words that occur in a document that `document_filter` accepts."""

    def __init__(
        self, snapshot: KeywordSnapshot, document_filter: DocumentFilter, is_word: Callable[[str], bool]
    ) -> None:
        self._snapshot, self._document_filter, self._is_word = snapshot, document_filter, is_word

    def is_term_visible(self, term: str) -> bool:
        documents = self._snapshot.get_postings(term).documents
        documents = documents[self._document_filter.candidate_mask[documents]]
        return any(
            self._document_filter.is_accepted(int(self._snapshot.document_ids[position]), position)
            for position in documents[:_MAX_CHECKED_DOCUMENTS].tolist()
        )

    def find_correction(self, word: str) -> str | None:
        """Return the indexed word nearest to the lowercase `word`, or None if no correction applies."""
        if len(word) < _MIN_CORRECTED_LENGTH or not (word.isascii() and word.isalpha()):
            return None
        is_stem_indexed = len(self._snapshot.get_postings(stem_word(word)).documents) > 0
        if is_stem_indexed and self._snapshot.has_word(word):
            return None

        # The first letter is rarely mistyped, except by transposition with the second.
        words = self._snapshot.find_words_with_prefix(word[0]) | self._snapshot.find_words_with_prefix(
            word[1] + word[0]
        )
        neighbors = process.extract(
            word,
            list(words),
            scorer=distance.OSA.distance,
            score_cutoff=1 + (len(word) > _MAX_SINGLE_EDIT_LENGTH),
            limit=None,
        )
        # An inflection of an indexed word is not a misspelling, and its stem already matches.
        if is_stem_indexed and any(
            stem_word(other) == stem_word(word) and _is_inflection(word, other)
            for other in words
            if other[:4] == word[:4]
        ):
            return None
        ranked = sorted(
            (edits, -self._snapshot.get_passage_frequency(stem_word(other)), other)
            for other, edits, _ in neighbors
            if edits
        )
        best = next((other for *_, other in ranked if self.is_term_visible(stem_word(other))), None)
        # A valid word is kept: "contract" must not become "contrast" because the contracts are in
        # Chinese.
        return best if best and not self._is_word(word) else None

    def find_completions(self, prefix: str) -> list[str]:
        """Return the stems of the most frequent indexed words that start with `prefix`."""
        stems = {
            stem_word(word)
            for word in sorted(
                self._snapshot.find_words_with_prefix(prefix), key=lambda word: (len(word), word)
            )[:_MAX_COMPLETION_CANDIDATES]
        }
        ranked = self._snapshot.sort_by_frequency(stems)
        return list(islice(filter(self.is_term_visible, ranked), _MAX_COMPLETIONS))


def _is_inflection(word: str, other: str) -> bool:
    prefix_length = distance.Prefix.similarity(word, other)
    return any(
        word[offset:] in _SUFFIXES and len(other) - offset <= 4
        for offset in (prefix_length, prefix_length - 1)
    )
