"""A search request, and the immutable plan that retrieval and ranking execute."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from desktop_app.results import Reading, Turn
from desktop_app.search.config import RANKING
from desktop_app.search.query.fragments import Fragment
from desktop_app.search.query.term_weights import TermWeights, is_identifier, weight_text
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.text.matching import Highlighter, Phrase
from desktop_app.text.normalization import normalize_text
from desktop_app.text.scripts import has_han
from desktop_app.text.terms import extract_han_terms, extract_numeric_terms
from desktop_app.text.words import Word

_HIGHLIGHT_WEIGHT_RATIO = 0.4  # of the largest term weight
_COMPOUND_NUMBER = re.compile(r"\d+(?:[-./]\d+)+")


@dataclass(frozen=True)
class SearchRequest:
    query: str
    history: Sequence[Turn] = ()
    collection: str | None = None
    within: tuple[str, ...] = ()
    typing: bool = False
    without: frozenset[str] = frozenset()
    exhaustive: bool = False  # every word is required
    literal: bool = False  # the query is document text, so nothing is corrected or inferred


@dataclass(frozen=True)
class QueryPlan:
    reading: Reading
    document_filter: DocumentFilter
    words: Sequence[Word]  # without stop words, unless the query has no other words
    core_terms: Mapping[str, float]  # the terms that a hit should cover: no synonyms or completions
    synonyms: Sequence[str]
    topic_document_ids: Sequence[int]  # the documents that a follow-up refers to
    background: TermWeights  # terms of earlier turns, which score documents but not passages
    fragments: Sequence[Fragment] = ()  # the partial words, grouped numbers and pinyin that have matches
    fragment_filter: DocumentFilter | None = (
        None  # for their matches, if `document_filter` requires them whole
    )
    filter_phrases: Sequence[Phrase] = ()  # the tags and mail addresses of filters, for highlighting

    def get_word_terms(self) -> list[str]:
        """Return the terms of whole query words: no stop words or characters of longer words."""
        standalone = (
            {word.text for word in self.words}
            if len(self.words) < 3 or all(len(word.text) == 1 for word in self.words)
            else set()
        )
        min_weight = min(RANKING.content_term_weight, max(self.reading.terms.values()))
        return [
            term
            for term, weight in self.reading.terms.items()
            if weight >= min_weight and (len(term) > 1 or term in standalone or not has_han(term))
        ] or list(self.reading.terms)

    def compute_coverage(self, terms: Iterable[str], idf: Mapping[str, float]) -> float:
        """Return the fraction of the IDF-weighted `core_terms` that is in `terms`."""
        weighted_idf = {term: weight * idf.get(term, 0) for term, weight in self.core_terms.items()}
        return sum(weighted_idf.get(term, 0) for term in set(terms)) / (sum(weighted_idf.values()) or 1)

    @property
    def has_identifier(self) -> bool:
        return any(map(is_identifier, self.words))

    def create_highlighter(self) -> Highlighter:
        # A clause number is highlighted whole, through its canonical term, and never by its parts.
        text = normalize_text(self.reading.text)
        clause_numbers = " ".join(
            text[start:end]
            for start, end, terms in extract_numeric_terms(text)
            if any(term.startswith("第") for term in terms)
        )
        chinese = [word for word in self.words if word.tag != "eng" and word.text not in clause_numbers]
        # Single characters are highlighted only in short queries, because they match too often.
        highlighted = [word.text for word in chinese if len(word.text) > 1 or len(self.words) < 3]
        highlighted += [
            bigram
            for word in highlighted
            if len(word) > 2
            for bigram in extract_han_terms(word)
            if len(bigram) == 2
        ]
        highlighted += [a.text + b.text for a, b in pairwise(chinese) if a.end == b.start]
        highlighted += [normalize_text(synonym) for synonym in self.synonyms if has_han(synonym)]
        min_weight = max(self.reading.terms.values(), default=0) * _HIGHLIGHT_WEIGHT_RATIO
        terms = {term for term, weight in self.reading.terms.items() if weight >= min_weight}
        numbers = " ".join([normalize_text(clause_numbers, numerals=True), *_COMPOUND_NUMBER.findall(text)])
        terms -= set(re.findall(r"\d+", numbers))
        phrases = [phrase for group in self.document_filter.required for phrase in group]
        if phrases and not any(phrase.is_single_stem for phrase in phrases):
            quoted = {term for phrase in phrases for term in weight_text(phrase.text)}
            terms -= quoted
            highlighted = [word for word in highlighted if word[:2] not in quoted]
        phrases += [*self.filter_phrases, *(fragment.phrase for fragment in self.fragments)]
        return Highlighter(terms, set(highlighted), phrases)
