"""The jobs that `speed.py` runs, each in a process of its own.

A job prints one line of JSON. `serve_queries` speaks the protocol of `leafmark search --jsonl`, and adds the
time that the call itself took.
"""

import json
import os
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.benchmarks import stock


def time_call(function, *arguments):
    start_time = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start_time, result


def serve_queries(system, data_directory, mode):
    if system == "stock":
        baseline = stock.Stock(data_directory)

        def run_search(query):
            return [hit.path for hit in baseline.search(query, 10, mode)]

    elif system == "txtai":
        from txtai import Embeddings

        embeddings = Embeddings().load(data_directory)

        def run_search(query):
            return [hit["id"] for hit in embeddings.search(query, 10)]

    else:
        from desktop_app import Library

        library = Library(data_directory)

        def run_search(query):
            return [hit.path for hit in library.search(query, 10, mode).hits]

    for line in sys.stdin:
        seconds, hits = time_call(run_search, json.loads(line)["query"])
        print(json.dumps({"hits": hits, "seconds": seconds}), flush=True)


def load_leafmark_passages(data_directory):
    """Return Leafmark's (path, text) passages and their vectors, so that all systems index the same."""
    import numpy as np

    from desktop_app.models.store import ModelStore
    from desktop_app.paths import get_default_model_directory
    from desktop_app.services.model_manager import ModelManager
    from desktop_app.store.data_directory import DataDirectory

    passages, vectors = [], []
    with closing(DataDirectory(Path(data_directory), get_default_model_directory())) as stores:
        key = ModelStore(stores.models).get_embedder_key(ModelManager(stores).get_active_models()["embedder"])
        index = stores.index
        for document in index.get_documents(index.list_document_ids()).values():
            texts = {passage.id: passage.in_context for passage in index.get_passages(document.id)}
            for passage, vector in index.get_vectors(key, document.id):
                passages.append((document.path, texts[passage]))
                vectors.append(np.frombuffer(vector, "float16"))
    return passages, np.array(vectors, "float32")


def download_stock_models():
    """Download the baseline's models, so that the timed jobs can run offline."""
    baseline = stock.Stock(".")
    return bool(baseline.embedder and baseline.reranker)


def build_stock_index(library_directory, data_directory):
    """Index Leafmark's passages with the baseline, and return the seconds spent on the keyword index."""
    passages, vectors = load_leafmark_passages(library_directory)
    baseline = stock.Stock(data_directory)
    seconds, _ = time_call(baseline.write_keywords, passages)
    baseline.write_vectors(passages, vectors)
    return seconds


def build_txtai_index(library_directory, data_directory):
    import numpy as np
    from txtai import Embeddings

    passages, vectors = load_leafmark_passages(library_directory)
    vectors_by_text = {text: vector for (_, text), vector in zip(passages, vectors, strict=True)}
    embeddings = Embeddings(path=stock.EMBEDDER, hybrid=True, content=True)
    # Only while indexing: `serve_queries` embeds queries with the model itself.
    embeddings.model.encode = lambda texts, category=None: np.array(
        [vectors_by_text[text] for text in texts], "float32"
    )
    embeddings.index(text for _, text in passages)
    embeddings.save(data_directory)
    return len(passages)


def time_stock_indexing(directory, data_directory):
    """Index `directory` with the baseline, and return the timings without imports and model loading."""
    import lancedb  # noqa: F401

    baseline = stock.Stock(data_directory)
    baseline.embed_texts(["warm"])
    start_time = time.perf_counter()
    passages = stock.read_passages(directory)
    baseline.write_keywords(passages)
    embedding_seconds, vectors = time_call(baseline.embed_texts, [text for _, text in passages])
    baseline.write_vectors(passages, vectors)
    return {
        "seconds": time.perf_counter() - start_time,
        "embedding": embedding_seconds,
        "passages": len(passages),
    }


def time_leafmark_embedding(directory):
    """Return the seconds that Leafmark's embedder takes on the baseline's passages of `directory`."""
    from desktop_app.models.store import ModelStore
    from desktop_app.paths import get_default_model_directory

    embedder = ModelStore(get_default_model_directory()).load_embedder(stock.EMBEDDER, os.cpu_count())
    embedder.embed_passages(["warm"])
    return time_call(embedder.embed_passages, [text for _, text in stock.read_passages(directory)])[0]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
