"""Estimate whether a question is about a table, without loading its rows."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from desktop_app.tables.lexicon import (
    MONEY_CONCEPTS,
    Phrase,
    find_phrases,
    load_entries,
    load_phrase_index,
    split_phrase,
)
from desktop_app.tables.question import Question
from desktop_app.text.scripts import has_han


class ContentWord(NamedTuple):
    stems: Phrase
    concepts: frozenset[str]  # a header with one of these matches the word
    spellings: tuple[str, ...]  # a row with one of these matches the word
    is_optional: bool  # a cue, filler, quantity or concept, which a table need not have


def list_content_words(question: Question) -> list[ContentWord]:
    """Return the words of `question` other than stop words and periods, the required ones first."""
    concept_spans = list(find_phrases(question.stems, load_phrase_index("concepts")))
    value_spans = list(find_phrases(question.stems, load_phrase_index("values")))
    optional, ignored = {i for start, end, _ in concept_spans for i in range(start, end)}, set[int]()
    for m in question.mentions:
        optional.update(range(m.start, m.end))
        if "optional" in m.cues or m.kind == "period" or (m.kind == "filler" and not m.cost):
            ignored.update(range(m.start, m.end))
    words = []
    for start, end in sorted({question.get_word_range(i, i + 1) for i in range(len(question.words))}):
        tokens, text = set(range(start, end)), question.get_text(start, end)
        concepts, values = (
            frozenset(key for a, b, keys in spans if a < end and b > start for key in keys)
            for spans in (concept_spans, value_spans)
        )
        if tokens <= ignored or (len(text) == 1 and not concepts and not values):
            continue
        # The segmenter can join a Chinese word to its neighbour, so a part of it is enough.
        spellings = [text[i : i + 2] for i in range(len(text) - 1)] if has_han(text) else [text]
        spellings += (entry for key in values for entry in load_entries("values")[key] if len(entry) > 1)
        stems = question.stems[start:end]
        words.append(ContentWord(stems, concepts, tuple(spellings), tokens <= optional or len(text) == 1))
    return sorted(words, key=lambda word: word.is_optional)


def score_overlap(
    words: Sequence[ContentWord], labels: Sequence[str], has_text: Callable[[str], bool], max_missing: int
) -> int | None:
    """Return the matched `words` minus the missing ones, or None if none matches or too many are missing.

    `labels` are the table's headers and names. `has_text` tests whether a row has a word or phrase.
    """
    stems = {stem for label in labels for stem in split_phrase(label)}
    concepts = {concept for label in labels for concept in _find_label_concepts(label)}
    missing_count = matched_count = 0
    for word in words:
        if word.concepts & concepts or stems.issuperset(word.stems) or any(map(has_text, word.spellings)):
            matched_count += 1
        elif not word.is_optional and (missing_count := missing_count + 1) > max_missing:
            return None
    return matched_count - missing_count if matched_count else None


@lru_cache(maxsize=8192)
def _find_label_concepts(label: str) -> frozenset[str]:
    concepts = frozenset(
        key
        for section in ("concepts", "topics")
        for *_, keys in find_phrases(split_phrase(label), load_phrase_index(section))
        for key in keys
    )
    return concepts | MONEY_CONCEPTS if concepts & MONEY_CONCEPTS else concepts
