"""Synonyms and translations for the words of a question, from `resources/lexicons/thesaurus.txt`."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from desktop_app.paths import get_resource_path
from desktop_app.search.question.lexicon import get_words
from desktop_app.text.normalization import normalize_text
from desktop_app.text.scripts import HAN
from desktop_app.text.terms import LETTER, stem_word
from desktop_app.text.words import Word

_UNIT = re.compile(f"[{HAN}]|[{LETTER}]+")
_MAX_PHRASE_WORDS = 5

type Thesaurus = dict[str, dict[str, str]]
"""By a phrase's match key, the match key and the spelling of each of its synonyms."""


def make_match_key(text: str) -> str:
    """Return the stems and Han characters of `text` between spaces, so that `in` tests for a phrase."""
    return f" {' '.join(map(_reduce_word, _UNIT.findall(normalize_text(text))))} "


@lru_cache(maxsize=20_000)
def _reduce_word(word: str) -> str:
    return stem_word(_load_base_forms().get(word, word))


@cache
def _load_base_forms() -> dict[str, str]:
    return dict(entry.split(":") for entry in get_words("irregular_forms"))


def build_thesaurus(entries: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Thesaurus:
    """Return a thesaurus that maps each source phrase of an entry to its target phrases."""
    thesaurus: Thesaurus = {}
    for sources, targets in entries:
        spellings = {key: target.strip() for target in targets if (key := make_match_key(target)).strip()}
        for source_key in spellings if sources is targets else map(make_match_key, sources):
            thesaurus.setdefault(source_key, {}).update(
                item for item in spellings.items() if item[0] != source_key
            )
    return thesaurus


@cache
def load_thesaurus() -> Thesaurus:
    lines = get_resource_path("lexicons/thesaurus.txt").read_text("utf-8").splitlines()
    entries = ([side.split("|") for side in line.split(">")] for line in lines if line[:1] not in "#")
    return build_thesaurus((sides[0], sides[-1]) for sides in entries)


def find_word_synonyms(words: Sequence[Word], thesauri: Sequence[Thesaurus]) -> list[dict[str, str]]:
    """Return, for each of `words`, the synonyms of every phrase that contains it."""
    keys = [make_match_key(word.text)[:-1] for word in words]
    synonyms: list[dict[str, str]] = [{} for _ in words]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MAX_PHRASE_WORDS, len(words)) + 1):
            phrase = "".join(keys[start:end]) + " "
            for thesaurus in thesauri:
                for index in range(start, end) if phrase in thesaurus else ():
                    synonyms[index] |= thesaurus[phrase]
    return synonyms
