"""Tokenization, and the phrase index of `resources/lexicons/tables.*.toml`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from desktop_app.text.lexicon import LANGUAGES, load_lexicon
from desktop_app.text.normalization import normalize_text
from desktop_app.text.scripts import HAN
from desktop_app.text.terms import stem_word

type Phrase = tuple[str, ...]  # stems; a Han character is one stem

TOKEN = re.compile(rf"[{HAN}]|\d+(?:[.,]\d+)*|[^\W\d_{HAN}]+|[%#<>≥≤£$€¥]=?")
MONEY_CONCEPTS = frozenset(["amount", "cost", "revenue", "price", "salary", "profit", "balance", "budget"])
_MAX_ENTRY_LENGTH = 6
_REWRITES = {"can't": "can not", "won't": "will not", "n't": " not", "&": " and "}
_REWRITE = re.compile("|".join(_REWRITES) + r"|'s\b")


def normalize_phrase(text: str) -> str:
    """Return `text` in lower case and simplified characters, without accents, contractions or possessives."""
    if not text.isascii():
        letters = unicodedata.normalize("NFD", normalize_text(text).replace("’", "'"))
        text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))
    return _REWRITE.sub(lambda match: _REWRITES.get(match[0], ""), text.lower())


@lru_cache(maxsize=50_000)
def split_phrase(text: str) -> Phrase:
    return tuple(stem_word(word) for word in TOKEN.findall(normalize_phrase(text)))


def split_words(text: str) -> Phrase:
    return tuple(TOKEN.findall(normalize_phrase(text)))


@cache
def load_entries(section: str) -> dict[str, tuple[str, ...]]:
    """Return the comma-separated entries of each key of `section`, in all languages."""
    entries: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for language in LANGUAGES:
        for key, text in load_lexicon(f"tables.{language}")[section].items():
            entries[key] += tuple(entry.strip() for entry in text.split(",") if entry.strip())
    return dict(entries)


@cache
def load_phrase_index(section: str, *, is_stemmed: bool = True) -> dict[Phrase, frozenset[str]]:
    """Return the keys of `section` under which each phrase is listed."""
    index: dict[Phrase, frozenset[str]] = defaultdict(frozenset)
    for key, entries in load_entries(section).items():
        for entry in entries:
            index[split_phrase(entry) if is_stemmed else split_words(entry)] |= {key}
    return dict(index)


def find_concepts(header: str) -> frozenset[str]:
    """Return the concepts of the longest phrase that ends `header`, or failing that, that starts it."""
    phrase = split_phrase(re.sub(r"[(（\[].*", "", header))
    index = load_phrase_index("concepts")
    if phrase not in index and "of" in phrase[1:]:  # the head of "Date of sale" comes first
        phrase = phrase[: phrase.index("of", 1)]
        if "identifier" in index.get(phrase, ()):  # "Number of staff"
            return frozenset(["quantity"])
    if phrase not in index and (owner := index.get(phrase[:-1])) and phrase[-1:] == ("name",):
        return owner | {"name"}  # "Donor name"
    parts = [phrase[start:] for start in range(len(phrase))]
    parts += [phrase[:end] for end in range(len(phrase) - 1, 0, -1)]
    return next((index[part] for part in parts if part in index), frozenset())


def is_person_header(header: str) -> bool:
    """Return whether `header` ends in an occupation. These are not synonyms of each other."""
    return "".join(split_words(header)[-1:]).removesuffix("s") in load_entries("labels")["occupation"]


def find_phrases(
    phrase: Phrase, index: dict[Phrase, frozenset[str]]
) -> Iterator[tuple[int, int, frozenset[str]]]:
    """Yield the start, end and keys of each entry of `index` that occurs in `phrase`."""
    for start in range(len(phrase)):
        for end in range(start + 1, min(len(phrase), start + _MAX_ENTRY_LENGTH) + 1):
            if keys := index.get(phrase[start:end]):
                yield start, end, keys
