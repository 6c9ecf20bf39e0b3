"""nDCG@10 on the public evaluation sets, through `Library`.

python -m tests.benchmarks.ranking [SET...] [--modes keyword,fast,best] [--stock]
"""

import argparse
import math
import statistics
import time
from pathlib import Path

from tests.benchmarks import datasets

SETS = ["capretrieval", "stard", "cmrc2018", "scifact", "squad2", "zh-asks-en", "hotpotqa", "kdconv"]


def compute_ndcg(paths, relevant):
    """Return nDCG@10 with linear gain. The stem of each path is its document's id."""

    def compute_dcg(grades):
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))

    return compute_dcg([relevant.get(Path(path).stem, 0) for path in paths]) / compute_dcg(
        sorted(relevant.values())[::-1]
    )


def evaluate_queries(queries, search_paths):
    scores, seconds = [], []
    for query in queries:
        start_time = time.perf_counter()
        paths = search_paths(query)
        seconds.append(time.perf_counter() - start_time)
        scores.append(compute_ndcg(paths, query["relevant"]))
    return f"{statistics.mean(scores):.3f} ({statistics.median(seconds) * 1000:.0f} ms)"


def evaluate_leafmark(name, modes):
    with datasets.open_indexed_library(name) as library:
        library.warm_up()
        for mode in modes:

            def search_paths(query, mode=mode):
                return [
                    hit.path
                    for hit in library.search(query["text"], 10, mode, history=query.get("history", ())).hits
                ]

            yield evaluate_queries(datasets.load_dataset(name).queries, search_paths)


def evaluate_stock(name, modes):
    from tests.benchmarks.stock import Stock

    stock = Stock(datasets.get_work_directory() / name / "stock")
    if not stock.is_indexed:
        stock.build_index(datasets.write_corpus_files(name))
    for mode in modes:

        def search_paths(query, mode=mode):
            return [hit.path for hit in stock.search(query["text"], 10, mode)]

        yield evaluate_queries(datasets.load_dataset(name).queries, search_paths)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--modes", default="keyword,fast,best", type=lambda text: text.split(","))
    parser.add_argument("--stock", action="store_true", help="measure the stock baseline too, which is slow")
    options = parser.parse_args()
    columns = options.modes + [f"stock {mode}" for mode in options.modes if options.stock]
    print("| set | " + " | ".join(columns) + " |\n|" + "---|" * (len(columns) + 1))
    for name in options.sets:
        cells = [
            *evaluate_leafmark(name, options.modes),
            *(evaluate_stock(name, options.modes) if options.stock else ()),
        ]
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
