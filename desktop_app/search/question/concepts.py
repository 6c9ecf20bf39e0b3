"""The things that a question asks about, each with the spellings by which a passage can mention it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from desktop_app.search.query.term_weights import is_identifier
from desktop_app.search.question.lexicon import get_words
from desktop_app.search.question.thesaurus import Thesaurus, find_word_synonyms, make_match_key
from desktop_app.text.scripts import has_han
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import Word, is_stop_word

SYNONYM_WEIGHT = 0.8
_CHARACTER_WEIGHT = 0.4  # of a Chinese word whose characters occur, but not together
_VALUE_NOUN_WEIGHT = 0.3
_NAME_TAGS = ("nr", "ns", "nt")
_MAX_NAME_FREQUENCY = 300  # jieba tags many common words as names
_QUESTION_WORDS = frozenset(
    "long old far often large big high soon 多久 多长 多大 几个 几天 几周 多少钱".split()
)


@dataclass(frozen=True)
class Concept:
    text: str
    terms: tuple[str, ...]  # index terms; of a Chinese word, its bigrams
    match_key: str
    synonyms: Mapping[str, str] = field(hash=False)  # spellings by match key
    is_name: bool
    is_code: bool

    @property
    def weight(self) -> float:
        """Less for a noun such as "period", which names the type of the answer and need not be in it."""
        return _VALUE_NOUN_WEIGHT if self.text.lower() in get_words("value_noun") else 1.0

    def measure_presence(self, terms: Collection[str], match_key: str) -> float:
        """Return, from 0 to 1, how fully a text with `terms` and `match_key` mentions the concept."""
        if self.match_key in match_key:
            return 1.0
        presence = sum(term in terms for term in self.terms) / len(self.terms)
        if presence < 1 and len(self.text) > 1 and has_han(self.text):
            character_share = sum(character in terms for character in self.text) / len(self.text)
            presence = max(presence, _CHARACTER_WEIGHT * character_share)
        if presence < SYNONYM_WEIGHT and any(synonym in match_key for synonym in self.synonyms):
            return SYNONYM_WEIGHT
        return presence


def get_key_terms(match_key: str) -> list[str]:
    """Return the index terms that every passage with the phrase `match_key` has."""
    units = match_key.split()
    if len(units) > 1 and all(map(has_han, units)):
        return [first + second for first, second in pairwise(units)]
    return units


def is_proper_name(word: Word) -> bool:
    if word.tag == "eng":
        return (
            word.text[0].isupper() and (word.start > 0 or not word.text[1:].islower()) and len(word.text) > 1
        )
    return len(word.text) > 1 and (
        not word.frequency or (word.tag.startswith(_NAME_TAGS) and word.frequency < _MAX_NAME_FREQUENCY)
    )


def _split_guessed_word(word: Word) -> list[Word]:
    """Return the characters of `word` if the segmenter made it up from a stop word and its neighbor."""
    if word.tag == "eng" or word.frequency or not any(map(is_stop_word, word.text)):
        return [word]
    return [Word(character, word.start + offset, "x") for offset, character in enumerate(word.text)]


def build_concepts(
    words: Sequence[Word], thesauri: Sequence[Thesaurus], ignored_spans: Sequence[tuple[int, int]]
) -> list[Concept]:
    """Return a concept for each content word of `words` that starts outside `ignored_spans`."""
    concepts: dict[str, Concept] = {}
    words = [part for word in words for part in _split_guessed_word(word)]
    for index, (word, synonyms) in enumerate(zip(words, find_word_synonyms(words, thesauri), strict=True)):
        text = word.text.lower()
        follows_how = has_han(text) or (index > 0 and words[index - 1].text.lower() == "how")
        if (
            (is_stop_word(text) and not (word.text.isupper() and len(text) > 1))
            or text in get_words("framing")
            or (text in _QUESTION_WORDS and follows_how)
            or any(start <= word.start < end for start, end in ignored_spans)
        ):
            continue
        terms = extract_terms(word.text)
        if has_han(text) and len(text) > 1:
            terms = [term for term in terms if len(term) > 1]
        if terms:
            is_code = is_identifier(word)
            is_name = not is_code and not synonyms and is_proper_name(word)
            concept = Concept(word.text, tuple(terms), make_match_key(text), synonyms, is_name, is_code)
            concepts.setdefault(concept.match_key, concept)
    return list(concepts.values())
