"""The converted encoders against sentence-transformers: `python -m tests.benchmarks.encoders`.

Passages and questions come from LEAFMARK_DATA. Both sides run on one core, and are timed in CPU seconds.
"""

import argparse
import itertools
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from desktop_app.models.catalog import resolve_model_name
from desktop_app.models.store import ModelStore
from desktop_app.paths import get_default_model_directory

PREFIX_LENGTHS = {"cmrc2018": 150, "squad2": 400}  # characters taken from each document, by set


def read_json_lines(file, count):
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in itertools.islice(lines, count)]


def build_pairs(count):
    """Return `count` (query, passage) pairs: half with the relevant document, half with another."""
    pairs = []
    for name, length in PREFIX_LENGTHS.items():
        directory = Path(os.environ["LEAFMARK_DATA"], "eval", name)
        texts = {
            document["id"]: document["text"][:length]
            for document in read_json_lines(directory / "corpus.jsonl", None)
        }
        for query, other_text in zip(
            read_json_lines(directory / "queries.jsonl", count // 4), texts.values(), strict=False
        ):
            pairs += [(query["text"], texts[next(iter(query["relevant"]))]), (query["text"], other_text)]
    return pairs


def measure_cpu_time(function):
    start_time = time.process_time()
    return np.array(function()), time.process_time() - start_time


def main():
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--embedder", default=resolve_model_name("embedder", None))
    parser.add_argument("--reranker", default=resolve_model_name("reranker", None))
    options = parser.parse_args()
    torch.set_num_threads(1)
    store, query_passage_pairs = ModelStore(get_default_model_directory()), build_pairs(options.pairs)

    def load_original(model_class, role, name):
        store.fetch_model(role, name)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work_directory:
            return model_class(
                str(store.fetch_source(role, name, Path(work_directory), None, None)), device="cpu"
            )

    model, converted = (
        load_original(SentenceTransformer, "embedder", options.embedder),
        store.load_embedder(options.embedder),
    )
    prefix = store.require_model("embedder", options.embedder)[1].passage_prefix
    # The original truncates text beyond the token window, and Leafmark does not.
    passages = [
        text
        for _, text in query_passage_pairs
        if len(model.tokenizer(prefix + text)["input_ids"]) <= converted.window
    ]
    expected, original_seconds = measure_cpu_time(
        lambda: model.encode(passages, prompt=prefix, normalize_embeddings=True)
    )
    vectors, converted_seconds = measure_cpu_time(lambda: converted.embed_passages(passages))
    cosines = (vectors * expected).sum(axis=1)
    print(
        f"embedder: cosine {cosines.mean():.3f}, least {cosines.min():.3f}; "
        f"{original_seconds / converted_seconds:.1f}x less CPU"
    )

    model, converted = (
        load_original(CrossEncoder, "reranker", options.reranker),
        store.load_reranker(options.reranker),
    )
    expected, original_seconds = measure_cpu_time(
        lambda: model.predict(query_passage_pairs, activation_fn=torch.nn.Identity())
    )
    scores, converted_seconds = measure_cpu_time(
        lambda: [converted.score(question, [passage])[0] for question, passage in query_passage_pairs]
    )
    print(
        f"reranker: correlation {np.corrcoef(scores, expected)[0, 1]:.3f}; "
        f"{original_seconds / converted_seconds:.1f}x less CPU"
    )


if __name__ == "__main__":
    main()
