"""Finds the documents that a text mentions, by file name or by title."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from desktop_app.store.document_queries import find_names_in_text, find_titles_in_text
from desktop_app.store.index import IndexStore
from desktop_app.text.matching import is_mentioned, normalize_for_title_match
from desktop_app.text.normalization import normalize_text
from desktop_app.text.scripts import HAN

_MAX_DOCUMENTS_PER_NAME = 20  # a title shared by more documents, such as "Introduction", identifies none
# Captures every two- or three-character prefix at which a title could start.
_TITLE_PREFIX = re.compile(rf"(?=([{HAN}].|(?<![a-z0-9])[^{HAN} ](?:[{HAN}]|..)))")


class DocumentMention(NamedTuple):
    text: str
    start: int
    documents: list[int]


def _select_longest_mentions(
    text: str, rows: list[tuple[str, int]], is_accepted: Callable[[int], bool]
) -> list[DocumentMention]:
    """Return the names of `rows` that occur in `text` as whole words, in text order.

    A name that occurs only inside a longer name is omitted.
    """
    ids_by_name: dict[str, list[int]] = {}
    for name, document in rows:
        ids_by_name.setdefault(name, []).append(document)
    matches: list[DocumentMention] = []
    for name in sorted(ids_by_name, key=lambda name: (-len(name), name)):
        if not is_mentioned(name, text):
            continue
        documents = [
            document
            for document in ids_by_name[name][: 10 * _MAX_DOCUMENTS_PER_NAME]
            if is_accepted(document)
        ]
        if 0 < len(documents) <= _MAX_DOCUMENTS_PER_NAME:
            matches.append(DocumentMention(name, text.rindex(name), documents))
            text = text.replace(name, "\0" * len(name))
    return sorted(matches, key=lambda mention: mention.start)


def find_file_mentions(
    index: IndexStore, text: str, is_accepted: Callable[[int], bool], *, extension_optional: bool
) -> list[DocumentMention]:
    """Return the file names that `text` mentions. With `extension_optional`, a name's stem also matches."""
    text = normalize_text(text)
    rows = find_names_in_text(index, text, extension_optional=extension_optional)
    return _select_longest_mentions(
        text, [(name if name in text else os.path.splitext(name)[0], i) for name, i in rows], is_accepted
    )


def find_title_mentions(
    index: IndexStore, text: str, is_accepted: Callable[[int], bool]
) -> list[DocumentMention]:
    text = normalize_for_title_match(text)
    prefixes = sorted(set(_TITLE_PREFIX.findall(text)))
    return _select_longest_mentions(text, find_titles_in_text(index, text, prefixes), is_accepted)
