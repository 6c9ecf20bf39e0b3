"""Finds the tables that a question may be about, and caches their rows and embeddings."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from desktop_app.results import Document
from desktop_app.search.context import SearchContext
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.store.index import IndexStore
from desktop_app.store.table_rows import find_passage_ids, load_rows, select_documents_with_tables
from desktop_app.tables.question import analyze_question
from desktop_app.tables.screening import list_content_words, score_overlap
from desktop_app.text.structure import Table
from desktop_app.text.terms import extract_terms

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder
    from desktop_app.tables.data import TableData

_MAX_RANKED_DOCUMENTS = 200
_MAX_SCREENED_DOCUMENTS = 24
_MAX_LINKED_TABLES = 8
_MAX_MISSING_WORDS = 2
_MAX_SCORE_GAP = 3  # a word that one table has and another lacks counts 2
_MIN_ROW_FRACTION = 0.75  # of the passages of a document that is one table
_MAX_CACHED_CHARACTERS = 32_000_000  # the table that was used last is kept whatever its size
_TABLE_OVERHEAD = 20_000  # in characters
_MAX_CACHED_DOCUMENTS = 128
_MAX_CACHED_EMBEDDINGS = 4096


@dataclass(frozen=True)
class TableSource:
    document: Document
    table_index: int  # in the document's structure
    table: Table
    passage_ids: range
    names: tuple[str, ...]  # of the document, its directory and its parties, and the heading above the table

    @property
    def is_sheet(self) -> bool:
        """Whether the table stands alone, and is not a part of a prose document."""
        return bool(self.table.sheet) or self.table.row_count >= _MIN_ROW_FRACTION * self.document.passages


class LruCache[K, V]:
    """Evicts the least recently used values while their total size is above `max_size`."""

    def __init__(self, max_size: int) -> None:
        self._max_size, self._size = max_size, 0
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get_value(self, key: K, compute: Callable[[], V], size: int = 1) -> V:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = compute(), size
                self._size += size
            self._entries.move_to_end(key)
            while self._size > self._max_size and len(self._entries) > 1:
                self._size -= self._entries.popitem(last=False)[1][1]
            return self._entries[key][0]


class TableCache:
    """The text under a document id never changes, so no entry becomes stale."""

    def __init__(self) -> None:
        self.sources = LruCache[Document, list[TableSource]](_MAX_CACHED_DOCUMENTS)
        self.data: LruCache[TableSource, TableData] = LruCache(_MAX_CACHED_CHARACTERS)


_get_terms = lru_cache(1024)(extract_terms)
_table_caches: WeakKeyDictionary[IndexStore, TableCache] = WeakKeyDictionary()
_embedding_caches: WeakKeyDictionary[Embedder, LruCache[str, NDArray[np.float32]]] = WeakKeyDictionary()


def list_tables(index: IndexStore, document: Document) -> list[TableSource]:
    def locate_tables() -> list[TableSource]:
        profile = index.get_profiles([document.id])[document.id]
        directory_name = Path(document.path).parent.name
        names = (document.name, document.title, profile.title, directory_name, *profile.parties)
        sources = []
        for table_index, table in enumerate(index.get_structure(document.id).tables):
            ids = find_passage_ids(index, document, table)
            headings = [passage.heading for passage in index.get_passages_by_id(ids[-1:]).values()]
            sources.append(TableSource(document, table_index, table, ids, (*names, *headings)))
        return sources

    return _table_caches.setdefault(index, TableCache()).sources.get_value(document, locate_tables)


def load_table_data(index: IndexStore, source: TableSource) -> TableData:
    from desktop_app.tables.data import load_table

    return _table_caches.setdefault(index, TableCache()).data.get_value(
        source,
        lambda: load_table(source.table, source.names, *load_rows(index, source.passage_ids)),
        source.table.end - source.table.start + _TABLE_OVERHEAD,
    )


def embed_texts(embedder: Embedder, texts: Sequence[str]) -> NDArray[np.float32]:
    vectors = _embedding_caches.setdefault(embedder, LruCache(_MAX_CACHED_EMBEDDINGS))
    return np.stack([vectors.get_value(text, partial(embedder.embed_query, text)) for text in texts])


def is_only_document(plan: QuestionPlan, document: Document) -> bool:
    """Return whether the user restricted the question to `document`, by a filter or by its file name."""
    selection = plan.query.document_filter.selection
    return plan.reading.files == [document] or (selection is not None and selection.tolist() == [document.id])


def find_tables(context: SearchContext, plan: QuestionPlan, text: str) -> list[TableSource]:
    """Return the tables that have enough of the words of the question `text`, best first."""
    words, snapshot = list_content_words(analyze_question(text, date.today())), context.snapshot

    @cache
    def get_passage_ids(term: str) -> NDArray[np.int64]:
        return np.sort(snapshot.passage_ids[snapshot.get_postings(term).passages], kind="stable")

    def has_text(ids: range, phrase: str) -> bool:
        bounds = (get_passage_ids(term).searchsorted([ids.start, ids.stop]) for term in _get_terms(phrase))
        return bool(_get_terms(phrase)) and all(first < last for first, last in bounds)

    scores = {}
    for document in _find_documents(context, plan):
        scope_words = [plan.scope.text] if document in plan.scope.documents else []
        for source in list_tables(context.index, document):
            table = source.table
            if source.is_sheet and is_only_document(plan, document):
                scores[source] = 0
                continue
            labels = (*table.headers, table.caption, table.sheet or "", *source.names, *scope_words)
            # Only a sheet is matched by embedding or offered as a loose reading, so others need every word.
            max_missing = _MAX_MISSING_WORDS if source.is_sheet else 0
            score = score_overlap(words, labels, partial(has_text, source.passage_ids), max_missing)
            if score is not None:
                scores[source] = score
    ranked = sorted(scores, key=lambda source: -scores[source])[:_MAX_LINKED_TABLES]
    return [source for source in ranked if scores[source] >= scores[ranked[0]] - _MAX_SCORE_GAP]


def _find_documents(context: SearchContext, plan: QuestionPlan) -> list[Document]:
    """Return the accepted documents that have tables: those of the scope, then the best by keyword."""
    document_filter, snapshot = plan.query.document_filter, context.snapshot
    ids = [document.id for document in plan.scope.documents]
    if not plan.scope.is_bound:
        scores = np.zeros(len(snapshot.document_ids), np.float32)
        for term, weight in plan.reading.terms.items():
            postings = snapshot.get_postings(term)
            scores[postings.documents] += weight * postings.document_scores
        # A score of 0 is kept, because a table can match through synonyms alone.
        positions = np.flatnonzero(document_filter.candidate_mask)
        best = positions[np.argsort(-scores[positions], kind="stable")[:_MAX_RANKED_DOCUMENTS]]
        ids = list(dict.fromkeys(ids + snapshot.document_ids[best].tolist()))
    with_tables = select_documents_with_tables(context.index, ids)
    ids = [document_id for document_id in ids if document_id in with_tables][:_MAX_SCREENED_DOCUMENTS]
    documents = context.index.get_documents(filter(document_filter.is_accepted, ids))
    # Of several copies of a file, the first stands for all.
    distinct: dict[str, Document] = {}
    for document in filter(None, map(documents.get, ids)):
        distinct.setdefault(document.digest, document)
    return list(distinct.values())
