"""Tunes the embedder on half of stard's questions, and measures it on the other half.

LEAFMARK_DATA=... python -m tests.benchmarks.tuning
"""

import json
import random
import shutil
import statistics
import tempfile
from pathlib import Path
from unittest import mock

from desktop_app import Library
from desktop_app.learning import Configuration, tuning
from desktop_app.learning.evaluation import compute_ndcg
from desktop_app.models.store import ModelStore
from desktop_app.paths import get_default_model_directory
from tests.benchmarks import datasets
from tests.benchmarks.peers import load_leafmark_passages


def evaluate_library(library: Library, queries, file):
    """Return the mean nDCG@10 of vector retrieval alone, of `fast` and of `best`."""
    passages, vectors = load_leafmark_passages(library.home)
    embedder = ModelStore(get_default_model_directory()).load_embedder(
        library.models.get_active_models()["embedder"]
    )
    vector_ndcgs = []
    for query in queries:
        nearest = (-vectors @ embedder.embed_query(query["text"])).argsort()[:200]
        vector_ndcgs.append(
            compute_ndcg([Path(passages[index][0]).stem for index in nearest], query["relevant"])
        )
    fused = library.learning.evaluate(file, Configuration("fast"), Configuration("best"))
    return statistics.fmean(vector_ndcgs), *(score.ndcg for score in fused.scores)


def main():
    queries = datasets.load_dataset("stard").queries
    random.Random(0).shuffle(queries)
    halves = queries[: len(queries) // 2], queries[len(queries) // 2 :]
    with tempfile.TemporaryDirectory() as work_directory:
        train, test = Path(work_directory, "train.jsonl"), Path(work_directory, "test.jsonl")
        for file, half in zip((train, test), halves, strict=True):
            file.write_text("\n".join(map(json.dumps, half)))
        # A copy, since other benchmarks use the library.
        with datasets.open_indexed_library("stard") as original:
            data_directory = shutil.copytree(original.home, Path(work_directory, "home"))
        with Library(data_directory) as library:
            before = evaluate_library(library, halves[1], test)
            # The model is measured whether or not Leafmark would have offered it.
            with mock.patch.object(tuning, "is_improvement", return_value=True) as is_improvement_mock:
                result = library.learning.tune(train)
            try:
                library.models.use("embedder", result.model)
                library.index()
                after = evaluate_library(library, halves[1], test)
            finally:
                ModelStore(get_default_model_directory()).remove_model("embedder", result.model)
    print(
        f"Trained on {result.trained} questions. On the {result.held_out} that it held out itself: "
        f"{result.before:.3f} to {result.after:.3f}; "
        f"offered: {tuning.is_improvement(*is_improvement_mock.call_args.args)}.\n"
    )
    print(f"| nDCG@10 on {len(halves[1])} others | vectors alone | `fast` | `best` |\n|---|---|---|---|")
    for name, scores in (("default embedder", before), ("tuned", after)):
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in scores)} |")


if __name__ == "__main__":
    main()
