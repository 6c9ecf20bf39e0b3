"""Nearest-neighbor retrieval of passages by embedding."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from desktop_app.results import Document
from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.store import vector_index
from desktop_app.store.document_queries import count_document_passages
from desktop_app.store.index import IndexStore
from desktop_app.store.passage_ids import get_document_id
from desktop_app.store.vector_index import Floats, Ids, VectorIndex
from desktop_app.text.passages import Passage

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder

_EXACT_UP_TO = 3000  # a selection with at most this many passages is searched exactly
_POST_FILTER_FRACTION = 0.05  # a selection with more of all passages is applied after the search
_MAX_POST_FILTER_OVERFETCH = 20
_SIZE_SAMPLE_DOCUMENTS = 2000
_MAX_ATTEMPTS = 3


class VectorHit(NamedTuple):
    document: Document
    passage: Passage
    similarity: float  # the cosine, calibrated for the embedder


class VectorRetriever:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = threading.Lock()
        self._connection: Any = None
        self._search_count = 0
        self._cached_table: tuple[object, VectorIndex] | None = None

    def open_connection(self) -> None:
        with self._lock:
            if self._connection is None:  # `bool(connection)` would list the tables
                self._connection = vector_index.connect_lancedb(self._directory)

    def open_table(self, index: IndexStore, key: str, *, reconnect: bool = False) -> VectorIndex | None:
        """Return the table of embedder `key`, or None if it has no vectors.

        `reconnect` discards cached handles.
        """
        if not (version := index.get_metadata(f"vectors {key}")):
            return None
        if reconnect:
            self._connection = None
        self.open_connection()
        with self._lock:
            if reconnect or not self._cached_table or self._cached_table[0] != (key, version):
                self._cached_table = (key, version), VectorIndex(self._connection, key)
            return self._cached_table[1]

    def retrieve_passages(
        self,
        context: SearchContext,
        document_filter: DocumentFilter,
        embedder: Embedder,
        vector: Floats,
        depth: int,
    ) -> list[VectorHit]:
        """Return the passages nearest to `vector`, best first, from about `depth` documents."""
        hits: list[VectorHit] = []
        # One long document or many duplicates can fill the first batch, so a larger one may follow.
        for count in (factor * depth for factor in RANKING.vector_overfetch_factors):
            ids, cosines = self._find_nearest(context.index, document_filter, embedder.key, vector, count)
            documents = context.index.get_documents(set(get_document_id(ids).tolist()))
            if len(ids) < count or len({document.digest for document in documents.values()}) >= depth // 4:
                break
        accepted = {
            document_id: document
            for document_id, document in documents.items()
            if document_filter.is_accepted(document_id)
        }
        passages = context.index.get_passages_by_id(ids.tolist())
        for passage_id, similarity in zip(
            ids.tolist(), embedder.calibrate_cosines(cosines).tolist(), strict=True
        ):
            if passage_id in passages and (document := accepted.get(get_document_id(passage_id))):
                hits.append(VectorHit(document, passages[passage_id], round(similarity, 5)))
        return sorted(hits, key=lambda hit: (-hit.similarity, hit.document.path, hit.passage.start))

    def _find_nearest(
        self, index: IndexStore, document_filter: DocumentFilter, key: str, vector: Floats, count: int
    ) -> tuple[Ids, Floats]:
        for attempt in range(_MAX_ATTEMPTS):
            try:
                table = self.open_table(index, key, reconnect=attempt > 0)
                if not table:
                    break
                self._search_count += 1
                if self._search_count == 2:  # a one-shot command does not benefit from prefetching
                    table.start_prewarming()
                return _find_nearest_in_selection(
                    index, table, key, vector, count, document_filter.get_candidate_ids()
                )
            except Exception:
                # The indexer may have just deleted the table version that was open.
                if attempt == _MAX_ATTEMPTS - 1:
                    raise
        return np.empty(0, np.int64), np.empty(0, np.float32)


def _find_nearest_in_selection(
    index: IndexStore, table: VectorIndex, key: str, vector: Floats, count: int, selection: Ids | None
) -> tuple[Ids, Floats]:
    if selection is None or table.is_exact:
        return table.find_nearest(vector, count, selection)
    sample_size = count_document_passages(index, selection[:_SIZE_SAMPLE_DOCUMENTS].tolist())
    passage_count = sample_size * max(1, len(selection) / _SIZE_SAMPLE_DOCUMENTS)
    if passage_count <= _EXACT_UP_TO:
        rows = [row for document in selection.tolist() for row in index.get_vectors(key, document)]
        ids, matrix = vector_index.decode_vector_rows(rows)
        return vector_index.find_nearest_exact(ids, matrix.astype(np.float32), vector, count)
    # Prefiltering by many ids is slow, and a large selection contains enough of the unfiltered neighbors.
    if passage_count > _POST_FILTER_FRACTION * table.row_count:
        ids, cosines = table.find_nearest(
            vector, int(count * min(table.row_count / passage_count, _MAX_POST_FILTER_OVERFETCH)) + count
        )
        is_selected = np.isin(get_document_id(ids), selection)
        if is_selected.sum() >= count // 2:
            return ids[is_selected], cosines[is_selected]
    return table.find_nearest(vector, count, selection)
