"""The LanceDB index: one table for each embedder, holding only ids and vectors."""

import contextlib
import importlib.util
import logging
import math
import os
import re
import shutil
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktop_app.errors import IndexCorruptionError, LeafmarkError
from desktop_app.messages import Message
from desktop_app.store.passage_ids import get_document_id

# Below this row count, exact in-memory search is faster than an ANN index.
ANN_INDEX_MIN_ROWS = 16_000
_ROWS_PER_PARTITION = 400
_MAX_PARTITIONS = 1024

# LanceDB has no exception type for corruption, so its errors are classified by their text.
_LANCE_DATA_ERROR = re.compile(r"lance error|LanceError|panicked|^Table '.*' was not found")
# Any OS error except a missing path (2, 3) or a corrupt offset (22) is a failure of the environment.
_NON_DATA_ERROR = re.compile(
    r"os error (?!(2|3|22)\b)|Permission denied|Resources exhausted|^lance error: Invalid user input"
)

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]
Rows = list[tuple[int, bytes]]


@contextlib.contextmanager
def _detect_corruption() -> Iterator[None]:
    """Raise `IndexCorruptionError` if LanceDB finds a table's files missing or undecodable."""
    try:
        yield
    except Exception as error:
        if _LANCE_DATA_ERROR.search(str(error)) and not _NON_DATA_ERROR.search(str(error)):
            raise IndexCorruptionError from error
        raise


def connect_lancedb(directory: Path) -> Any:
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    # Importing LanceDB on an x86 processor without AVX2 raises SIGILL.
    if features.get("SSE2") and not features.get("AVX2"):
        raise LeafmarkError(Message("store.avx2_required"))
    os.environ.setdefault("LANCEDB_LOG", "error")
    _defer_package_init("lance_namespace_urllib3_client")
    import lancedb

    # The default cache may grow to several gigabytes.
    session = lancedb.Session(index_cache_size_bytes=640 << 20, metadata_cache_size_bytes=32 << 20)
    return lancedb.connect(directory, session=session)


def _defer_package_init(package: str) -> None:
    """Make the submodules of `package` importable, and run its `__init__` on first attribute access.

    LanceDB imports a few types from a remote catalog client, whose `__init__` is slow to import.
    """
    if package in sys.modules or not (spec := importlib.util.find_spec(package)):
        return
    module = importlib.util.module_from_spec(spec)

    def complete_import(name: str) -> Any:
        del module.__dict__["__getattr__"]
        return getattr(importlib.reload(module), name)

    module.__dict__["__getattr__"] = complete_import
    sys.modules.setdefault(package, module)


def decode_vector_rows(rows: Rows) -> tuple[Ids, NDArray[np.float16]]:
    """Return the passage ids and the float16 matrix of (passage id, vector bytes) `rows`."""
    vectors = np.frombuffer(b"".join(vector for _, vector in rows), np.float16)
    return np.array([passage for passage, _ in rows], np.int64), vectors.reshape(len(rows), -1 if rows else 0)


def find_nearest_exact(ids: Ids, matrix: NDArray[Any], vector: Floats, count: int) -> tuple[Ids, Floats]:
    """Return the ids and cosines of the `count` rows of `matrix` nearest to `vector`, unordered."""
    if not len(ids):
        return ids, np.empty(0, np.float32)
    # Not `@`: it would wake BLAS threads that then spin against the encoders.
    cosines = np.einsum("ij,j->i", matrix, vector).astype(np.float32)
    top_positions = np.argpartition(-cosines, count)[:count] if len(ids) > count else np.arange(len(ids))
    return ids[top_positions], cosines[top_positions]


def _build_document_filter(documents: Iterable[int]) -> str:
    return f"document IN ({','.join(str(int(document)) for document in documents)})"


def _extract_columns(table: Any) -> tuple[Ids, NDArray[np.float16]]:
    vectors = table["vector"].combine_chunks()
    return table["id"].to_numpy(), vectors.flatten().to_numpy().reshape(len(vectors), vectors.type.list_size)


class VectorIndex:
    """A read-only version of one table. Its methods raise `IndexCorruptionError` for corrupt data."""

    @_detect_corruption()
    def __init__(self, connection: Any, model: str) -> None:
        self._table = connection.open_table(model)
        self.row_count: int = self._table.count_rows()
        self._in_memory: tuple[Ids, Floats] | None = None
        if self.row_count < ANN_INDEX_MIN_ROWS:
            ids, matrix = _extract_columns(
                self._table.search().select(["id", "vector"]).limit(None).to_arrow()
            )
            self._in_memory = ids, matrix.astype(np.float32)

    @property
    def is_exact(self) -> bool:
        return self._in_memory is not None

    def start_prewarming(self) -> None:
        """Load the ANN index in the background, so that the first searches do not wait for its partitions."""
        import asyncio

        from lancedb.background_loop import LOOP

        async def prewarm_index() -> None:
            try:
                await self._table._table.prewarm_index("vector_idx")
            except Exception:  # the index may not exist yet, and a search reports any corruption
                logging.getLogger(__name__).debug("Prewarming the vector index failed", exc_info=True)

        if not self.is_exact and LOOP.loop:  # opening the table started the loop
            asyncio.run_coroutine_threadsafe(prewarm_index(), LOOP.loop)

    @_detect_corruption()
    def find_nearest(self, vector: Floats, count: int, documents: Ids | None = None) -> tuple[Ids, Floats]:
        """Return the ids and cosines of the `count` nearest passages, unordered, within any `documents`."""
        if self._in_memory:
            ids, matrix = self._in_memory
            if documents is not None:
                allowed = np.isin(get_document_id(ids), documents)
                ids, matrix = ids[allowed], matrix[allowed]
            return find_nearest_exact(ids, matrix, vector, count)
        from lancedb.background_loop import LOOP

        probe_count = round(4 * math.sqrt(min(self.row_count / _ROWS_PER_PARTITION, _MAX_PARTITIONS)))
        # The blocking API wraps this one, and adds a third to the time by asking for the schema again.
        query = self._table._table.query().nearest_to(vector).column("vector").distance_type("l2")
        query = query.select(["id", "_distance"]).limit(count).nprobes(probe_count)
        if documents is not None:
            # Partitions beyond `probe_count` are searched only if the filter leaves too few rows.
            query = query.where(_build_document_filter(documents.tolist())).maximum_nprobes(probe_count * 4)
        result = LOOP.run(query.to_arrow())
        return result["id"].to_numpy(), 1 - result["_distance"].to_numpy() / 2


class VectorWriter:
    """A document's rows are added in one commit, so a table has all of them or none."""

    def __init__(self, directory: Path, model: str, dimension: int, *, verify: bool) -> None:
        import pyarrow as pa

        self._connection, self._model = connect_lancedb(directory), model
        self._schema = pa.schema(
            [("id", pa.int64()), ("document", pa.int64()), ("vector", pa.list_(pa.float16(), dimension))]
        )
        self._path = directory / f"{model}.lance"
        self.rebuilt = False
        self.documents: set[int] = set()
        try:
            with _detect_corruption():
                self._table = self._connection.open_table(model)
                self._scan_documents(verify)
        except IndexCorruptionError:
            logging.getLogger(__name__).debug("Creating the vector table %s", self._path, exc_info=True)
            self.rebuilt = self._path.exists()
            shutil.rmtree(self._path, ignore_errors=True)
            self._connection = connect_lancedb(directory)
            self._table = self._connection.create_table(model, schema=self._schema)
            self.documents = set()

    def _scan_documents(self, verify: bool) -> None:
        # A row count reads only metadata, so detecting a truncated data file takes a scan.
        for batch in (
            self._table.search()
            .select(["document", "vector"] if verify else ["document"])
            .limit(None)
            .to_batches()
        ):
            self.documents.update(np.unique(batch["document"].to_numpy()).tolist())
        if self._table.list_indices():
            self._table.search(np.ones(self._schema.field("vector").type.list_size)).limit(1).to_arrow()

    def _build_batches(self, groups: Iterable[Rows]) -> Iterator[Any]:
        import pyarrow as pa

        for rows in groups:
            if rows:
                ids, matrix = decode_vector_rows(rows)
                vectors = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
                yield pa.record_batch([ids, get_document_id(ids), vectors], schema=self._schema)

    def add_rows(self, rows: Rows) -> None:
        import pyarrow as pa

        if rows:
            self._table.add(pa.Table.from_batches(self._build_batches([rows])))
            self.documents.update(get_document_id(passage) for passage, _ in rows)

    def remove_documents(self, documents: Collection[int]) -> None:
        if present := self.documents.intersection(documents):
            self._table.delete(_build_document_filter(present))
            self.documents -= present

    def rewrite_table(self, groups: Iterable[Rows]) -> None:
        """Replace the table with `groups`, which is the only way to erase deleted rows from disk."""
        import pyarrow as pa

        self._table.add(
            pa.RecordBatchReader.from_batches(self._schema, self._build_batches(groups)), mode="overwrite"
        )
        self.documents = set()
        self._scan_documents(verify=False)
        self.optimize_table(thorough=True)

    def optimize_table(self, *, thorough: bool = False) -> bool:
        """Train or extend the ANN index, merge fragments and drop old versions. Return False if not due."""
        from lancedb.index import BTree, IvfSq

        rows = self._table.count_rows()
        stats = self._table.index_stats("vector_idx")
        training_size_path = self._path / "trained-on"
        training_row_count = (
            int(training_size_path.read_text() or 0) if stats and training_size_path.exists() else 0
        )
        # Retrain when the table has tripled, because the centroids no longer fit the data.
        if rows >= ANN_INDEX_MIN_ROWS and rows > 3 * training_row_count:
            # Given a number of partitions and no size, LanceDB later joins them into a few huge ones.
            size = max(_ROWS_PER_PARTITION, rows // _MAX_PARTITIONS)
            config = IvfSq(distance_type="l2", target_partition_size=size, max_iterations=12, sample_rate=64)
            self._table.create_index("vector", config=config, replace=True)
            self._table.create_index("document", config=BTree(), replace=True)
            training_size_path.write_text(str(rows))
        elif not thorough:
            version_count = len(list((self._path / "_versions").iterdir()))
            if version_count < (4 if rows < ANN_INDEX_MIN_ROWS else 40) and not (
                stats and stats.num_unindexed_rows > 2000
            ):
                return False
        # LanceDB warns that readers of an old version will fail. Leafmark's readers then reopen.
        with warnings.catch_warnings(action="ignore"):
            # `optimize` deletes old files before it rewrites the index, so the old index needs a second call.
            for _ in range(2 if rows >= ANN_INDEX_MIN_ROWS else 1):
                self._table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)
        return True
