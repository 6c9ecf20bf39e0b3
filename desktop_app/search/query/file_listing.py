"""Recognizes a request for a list of files, such as "files I edited last week"."""

import re
from functools import cache
from typing import NamedTuple

from desktop_app.text.lexicon import LANGUAGES, load_lexicon, load_pattern
from desktop_app.text.normalization import normalize_text
from desktop_app.text.words import is_stop_word, segment_words

_MAX_LENGTH = 120


class FileListing(NamedTuple):
    file_types: list[str]  # values of the `type:` filter
    topic: str  # the words that the files must contain
    recency_word: str  # "recently", if the request has such a word


@cache
def _get_pattern(key: str) -> re.Pattern[str]:
    return re.compile(load_pattern(key), re.ASCII)


def parse_file_listing(text: str, has_period: bool) -> FileListing | None:
    """Return what `text` asks to list, or None. `has_period` tells whether a period was removed from it."""
    text = normalize_text(text)
    recency = None if has_period else _get_pattern("recently").search(text)
    if len(text) > _MAX_LENGTH or not (has_period or recency):
        return None
    if _get_pattern("content_question").search(text):
        return None
    file_types = []
    for language in LANGUAGES:
        for file_type, regex in load_lexicon(language)["file_nouns"].items():
            text, count = re.subn(regex, " ", text, flags=re.ASCII)
            file_types += [file_type] * bool(count)
    counts = {}
    for key in ("recently", "edit_verb", "write_verb", "first_person", "listing_filler"):
        text, counts[key] = _get_pattern(key).subn(" ", text)
    topic = " ".join(word.text for word in segment_words(text) if not is_stop_word(word.text))
    has_verb = counts["edit_verb"] or counts["write_verb"]
    if topic:
        is_listing = file_types and has_verb and counts["first_person"]
    elif file_types == ["text"]:  # "last week's notes" asks for their content
        is_listing = counts["edit_verb"]
    else:
        is_listing = file_types or (counts["edit_verb"] and counts["first_person"])
    if not is_listing:
        return None
    return FileListing([name for name in file_types if name != "any"], topic, recency[0] if recency else "")
