"""Synchronizes one embedder's LanceDB table with the index database."""

import heapq
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np

from desktop_app.models.encoders import Embedder
from desktop_app.models.manifest import ModelManifest
from desktop_app.store.index_writer import IndexWriter
from desktop_app.store.vector_index import VectorWriter
from desktop_app.text.normalization import simplify_chinese

_BATCH_SIZE = 64  # about half a second of work, which bounds the latency of pausing
_MAX_BATCH_DOCUMENTS = 200
_COMMIT_SECONDS = 10
_COMMIT_ROWS = 20_000


class VectorSync:
    """`load_embedder` is called only when there is text to embed. If `serving`, searches use this table."""

    def __init__(
        self,
        directory: Path,
        index: IndexWriter,
        manifest: ModelManifest,
        load_embedder: Callable[[], Embedder],
        *,
        serving: bool,
        verify: bool,
    ) -> None:
        self._index, self._load_embedder, self._serving = index, load_embedder, serving
        self.key = manifest.key
        self.table = VectorWriter(directory, self.key, manifest.dimension, verify=verify)
        self._queue: list[tuple[float, int, int]] = []  # a heap, the most recently modified first
        self._uncommitted: dict[int, int] = {}  # passage counts of embedded documents not yet in the table
        self._commit_time = 0.0
        self._current_batch: Iterator[None] | None = None
        self.done = self.total = self.embedded_count = 0
        stored = set(index.list_document_ids())
        if serving:
            index.mark_embedded(stored - self.table.documents, embedded=False)
            index.mark_embedded(self.table.documents)
        self._max_initial_id = 0
        self.apply_changes(stored - self.table.documents, self.table.documents - stored)
        self._max_initial_id = max(stored, default=0)
        self._publish_version()

    def apply_changes(self, added: Collection[int], removed: Collection[int]) -> None:
        if self.table.documents.intersection(removed):
            self.table.remove_documents(removed)
            self._publish_version()
        for document_id, modified, passage_count in self._index.list_embeddable_documents(added):
            if document_id > self._max_initial_id:  # lower ids were queued when the table was opened
                heapq.heappush(self._queue, (-modified, document_id, passage_count))
                self.total += passage_count

    def run_step(self) -> bool:
        """Embed at most one batch. Return False if the queue was empty."""
        if not self._current_batch:
            if not self._queue:
                self.done = self.total = 0
                return False
            self._current_batch = self._embed_next_documents()
        if next(self._current_batch, True):
            self._current_batch = None
            if (
                not self._queue
                or time.monotonic() - self._commit_time > _COMMIT_SECONDS
                or sum(self._uncommitted.values()) > _COMMIT_ROWS
            ):
                self._commit_vectors()
        return True

    def _embed_next_documents(self) -> Iterator[None]:
        documents: dict[int, int] = {}
        missing: dict[bytes, list[int]] = {}
        while self._queue and len(missing) < _BATCH_SIZE and len(documents) < _MAX_BATCH_DOCUMENTS:
            _, document_id, passage_count = heapq.heappop(self._queue)
            if document_id not in self.table.documents and document_id not in self._uncommitted:
                documents[document_id] = passage_count
                for digest, passage_id in self._index.find_unembedded_passages(self.key, document_id).items():
                    missing.setdefault(digest, []).append(passage_id)
        self.done += sum(documents.values()) - len(missing)
        digests = list(missing)
        for start in range(0, len(digests), _BATCH_SIZE):
            batch = digests[start : start + _BATCH_SIZE]
            # Passages may have been deleted since they were queued.
            passages_by_id = self._index.get_passages_by_id(
                passage_id for digest in batch for passage_id in missing[digest]
            )
            texts = {
                digest: simplify_chinese(passages_by_id[passage_id].in_context)
                for digest in batch
                for passage_id in missing[digest]
                if passage_id in passages_by_id
            }
            if texts:
                vectors = self._load_embedder().embed_passages(list(texts.values())).astype(np.float16)
                self._index.save_vectors(self.key, zip(texts, map(np.ndarray.tobytes, vectors), strict=True))
            self.embedded_count += len(texts)
            self.done += len(batch)
            yield
        self._uncommitted |= documents

    def _commit_vectors(self) -> None:
        if self._uncommitted:
            self.table.add_rows(
                [
                    row
                    for document_id in self._uncommitted
                    for row in self._index.get_vectors(self.key, document_id)
                ]
            )
            if self._serving:
                self._index.mark_embedded(self._uncommitted)
            self._publish_version()
        self._uncommitted, self._commit_time = {}, time.monotonic()

    def optimize_table(self) -> None:
        if self.table.optimize_table():
            self._publish_version()

    def rewrite_table(self) -> None:
        self.table.rewrite_table(
            self._index.get_vectors(self.key, document_id) for document_id in sorted(self.table.documents)
        )
        self._publish_version()

    def _publish_version(self) -> None:
        """Make readers reopen the table at its new version."""
        with self._index.transaction():
            self._index.set_metadata(f"vectors {self.key}", time.time_ns())
            self._index.update_revision()
