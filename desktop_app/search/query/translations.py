"""Translates a short query by the thesaurus, when the library has its subject only in the other language."""

from collections.abc import Sequence

from desktop_app.search.question.concepts import get_key_terms
from desktop_app.search.question.thesaurus import find_word_synonyms, load_thesaurus
from desktop_app.store.keyword.reader import KeywordSnapshot
from desktop_app.text.scripts import has_han
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import Word

_MAX_WORDS = 4  # the embedder translates a longer query well enough
_MAX_TRANSLATIONS = 2  # of one word


def find_translations(snapshot: KeywordSnapshot, words: Sequence[Word]) -> list[str]:
    """Return indexed translations of the content `words`, if one that is not indexed itself has any."""
    missing = [not snapshot.has_all_terms(extract_terms(word.text)) for word in words[: _MAX_WORDS + 1]]
    if len(words) > _MAX_WORDS or not any(missing):
        return []
    translations = [
        [
            spelling
            for key, spelling in synonyms.items()
            if has_han(spelling) != has_han(word.text) and snapshot.has_all_terms(get_key_terms(key))
        ][:_MAX_TRANSLATIONS]
        for word, synonyms in zip(words, find_word_synonyms(words, [load_thesaurus()]), strict=True)
    ]
    is_needed = any(is_missing and found for is_missing, found in zip(missing, translations, strict=True))
    return [spelling for found in translations for spelling in found] if is_needed else []
