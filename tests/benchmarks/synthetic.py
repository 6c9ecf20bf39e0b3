"""Synthetic vectors, for libraries that would take an hour to embed."""

from contextlib import closing

import numpy as np

from desktop_app import Library
from desktop_app.store import vector_index
from desktop_app.store.index_writer import IndexWriter
from tests.benchmarks import workload
from tests.benchmarks.datasets import get_work_directory


def load_real_vectors():
    """Return the data directory, embedder key and (ids, vectors) of the 25 MB library of `speed`."""
    (speed_directory := get_work_directory() / "speed").mkdir(exist_ok=True)
    with Library(speed_directory / "leafmark-25") as library:
        library.index(workload.extract_sample(speed_directory, 25))
        embedder_key, index = next(library.home.glob("vectors/*.lance")).stem, library._data_directory.index
        rows = [
            row for document in index.list_document_ids() for row in index.get_vectors(embedder_key, document)
        ]
        return library.home, embedder_key, vector_index.decode_vector_rows(rows)


def synthesize_vectors(data_directory, embedder_key, real_matrix):
    """Assign each passage a random row of `real_matrix` plus Gaussian noise."""
    rng = np.random.default_rng(0)
    with closing(IndexWriter(data_directory / "index.sqlite")) as index:
        hashes = sorted({row[0] for row in index.fetch_rows("SELECT hash FROM passages")})
        for start in range(0, len(hashes), 100_000):
            batch = hashes[start : start + 100_000]
            noise = 0.02 * rng.standard_normal((len(batch), real_matrix.shape[1]), np.float32)
            matrix = real_matrix[rng.integers(len(real_matrix), size=len(batch))] + noise
            matrix = (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype(np.float16)
            index.save_vectors(embedder_key, zip(batch, map(np.ndarray.tobytes, matrix), strict=True))
