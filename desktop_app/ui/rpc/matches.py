"""Finds all matches of a query in one document. It runs in the server."""

import threading
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from desktop_app.messages import Language
from desktop_app.results import Citation, Document, Preview, Span
from desktop_app.ui.preview.excerpts import (
    MAX_CLAUSE_LENGTH,
    DocumentMatches,
    PreviewExcerpt,
    cite_span,
    find_excerpt_span,
    find_passage_index,
    select_spans,
)

if TYPE_CHECKING:
    from desktop_app.library import Library

CHUNK_CHARACTERS = 1_000_000
MAX_EXCERPTS = 1000
RANKED_PASSAGE_COUNT = 5
_NAVIGATION_ROLES = ("contents", "running")


def cite_offset(library: Library, document: Document, offset: int, language: Language) -> Citation | None:
    """Return the citation of the clause, row or passage at `offset`, or None if `document` has no text."""
    preview = library.preview(document, offset, "", 4 * MAX_CLAUSE_LENGTH)
    return cite_span(preview, find_excerpt_span(preview, offset), language) if preview.passages else None


def find_matches(
    library: Library, document: Document, query: str, language: Language | None, cancel: threading.Event
) -> DocumentMatches:
    """Return the word matches of `query`, and their excerpts unless `language` is None."""
    matches, excerpt_end = DocumentMatches(), 0
    for preview, spans in _iter_chunks(library, document, query, cancel):
        matches.starts.extend(start for start, _ in spans)
        if language is None:
            continue
        for start, _ in spans:
            if start < excerpt_end or _is_navigation_text(preview, start):
                continue
            span = find_excerpt_span(preview, start)
            excerpt_end = span[1]
            matches.excerpt_count += 1
            if len(matches.excerpts) < MAX_EXCERPTS:
                # A matching heading stands for the clause below it, which may have no highlight itself.
                highlights = select_spans(preview.highlights, start, span[1])
                matches.excerpts.append(PreviewExcerpt(cite_span(preview, span, language), highlights))
    return matches


def add_ranked_excerpts(
    library: Library, document: Document, query: str, language: Language, matches: DocumentMatches
) -> None:
    """Rank the excerpts of `matches` that a search finds, and add those that it finds by meaning alone."""
    if _is_exact_query(query):
        return
    excerpts = matches.excerpts
    result = library.search(query, RANKED_PASSAGE_COUNT, within=[document.path], passages=True)
    for rank, hit in enumerate(hit for hit in result.hits if hit.document.id == document.id):
        passage = hit.passage
        # A passage may span several clauses, of which `hit.text` is the one that matched.
        text_offset = passage.text.find(hit.text[:40])
        offset = passage.start + (
            text_offset if text_offset >= 0 else len(passage.text) - len(passage.body.lstrip())
        )
        if not (citation := cite_offset(library, document, offset, language)):
            continue
        index = bisect_left(excerpts, citation.start, key=_get_start)
        if index < len(excerpts) and _get_start(excerpts[index]) < citation.start + len(citation.quote):
            if excerpts[index].rank is None:
                excerpts[index] = replace(excerpts[index], rank=rank)
        elif not hit.highlights and passage.role not in _NAVIGATION_ROLES:
            excerpts.insert(index, PreviewExcerpt(citation, [], rank))
            matches.excerpt_count += 1


def _is_exact_query(query: str) -> bool:
    """Return whether `query` is a clause number or has only codes and numbers, which have no paraphrase."""
    from desktop_app.text.terms import extract_numeric_terms

    has_clause_number = any(term[0] == "第" for *_, terms in extract_numeric_terms(query) for term in terms)
    return has_clause_number or all(word.isascii() and any(map(str.isdigit, word)) for word in query.split())


def _get_start(excerpt: PreviewExcerpt) -> int:
    return excerpt.citation.start


def _is_navigation_text(preview: Preview, offset: int) -> bool:
    return preview.passages[find_passage_index(preview.passages, offset)].role in _NAVIGATION_ROLES


def _iter_chunks(
    library: Library, document: Document, query: str, cancel: threading.Event
) -> Iterator[tuple[Preview, list[Span]]]:
    """Yield previews that cover `document`, each with the highlights that no other one yields."""
    start = 0
    while not cancel.is_set():
        end = start + CHUNK_CHARACTERS
        # Chunks overlap, so that no phrase or clause is cut.
        preview = library.preview(document, (start + end) // 2, query, end - start + 2 * MAX_CLAUSE_LENGTH)
        yield preview, select_spans(preview.highlights, start, end)
        if not preview.passages or preview.passages[-1].start + len(preview.passages[-1].text) <= end:
            return
        start = end
