"""Leafmark at 50,000 files and a million passages, and the vector index's recall.

    LEAFMARK_DATA=... python -m tests.benchmarks.scale [--files N] [--only SECTION...]

The files are random slices of the prose corpus. Their vectors are synthetic: real ones from the 25 MB
library of `speed`, with noise. Recall is measured on that library, where every vector is real.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import numpy as np
import psutil

from desktop_app import Library
from desktop_app.learning.stats import compute_latency
from desktop_app.store import vector_index
from tests.benchmarks import workload
from tests.benchmarks.datasets import get_work_directory
from tests.benchmarks.peers import time_call
from tests.benchmarks.synthetic import load_real_vectors, synthesize_vectors
from tests.consistency import get_directory_size

SECTIONS = ("recall", "build", "search", "partial", "start", "watch")
FILE_BYTES = 5400
FILTERS = {"half of the files": "type:md", "one folder in 50": "in:part7", "a few files": "name:note1234"}
SEARCH_SCRIPT = """
import sys, psutil, desktop_app
library = desktop_app.Library(sys.argv[1])
for number, query in enumerate(sys.argv[2:]):
    library.search(query, mode="fast" if number % 10 else "best")
print(psutil.Process().memory_info().rss)
"""


class ScaleBenchmark:
    def __init__(self, file_count):
        self.file_count = file_count
        self.work_directory = get_work_directory() / f"scale-{file_count}"
        self.directory, self.data_directory = self.work_directory / "files", self.work_directory / "home"
        self.real_data_directory, self.embedder_key, self.real_embeddings = load_real_vectors()
        self.queries = workload.build_queries(
            workload.extract_sample(self.real_data_directory.parent, 25), 100
        )

    def measure_recall(self):
        table = vector_index.VectorIndex(
            vector_index.connect_lancedb(self.real_data_directory / "vectors"), self.embedder_key
        )
        assert not table.is_exact
        ids, matrix = self.real_embeddings[0], self.real_embeddings[1].astype(np.float32)
        recalls = []
        with Library(self.real_data_directory) as library:
            for query in self.queries:
                vector = library._searcher.encoders.get_embedder().embed_query(query)
                exact = dict(zip(ids.tolist(), (matrix @ vector).tolist(), strict=True))
                passage_ids, cosines = table.find_nearest(vector, 10)
                # Passages with the same text tie, and any of them is right.
                tenth_score = sorted(exact.values())[-10]
                recalls.append(
                    sum(exact[passage] >= tenth_score - 1e-6 for passage in passage_ids.tolist())
                    / len(cosines)
                )
        yield f"recall@10 against exact search, {len(ids):,} real vectors", f"{statistics.mean(recalls):.3f}"

    def write_files(self, directory, numbers):
        source = workload.extract_sample(get_work_directory() / "speed", 75)
        texts = [
            data
            for path in sorted(source.rglob("*.*"))
            if path.is_file() and len(data := path.read_bytes()) > FILE_BYTES
        ]
        rng = random.Random(numbers.start)
        for number, text in zip(
            numbers, rng.choices(texts, list(map(len, texts)), k=len(numbers)), strict=True
        ):
            start = rng.randrange(len(text) - FILE_BYTES)
            path = directory / f"part{number % 50}" / f"note{number}.{'md' if number // 50 % 2 else 'txt'}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(
                f"# Note {number}\n\n" + text[start : start + FILE_BYTES].decode(errors="ignore"), "utf-8"
            )

    def measure_build(self):
        if not self.directory.exists():
            self.write_files(self.directory, range(self.file_count))
        with Library(self.data_directory) as library:
            seconds, report = time_call(lambda: library.index(self.directory, vectors=False))
            if report.read:
                yield "searchable by keyword", f"{seconds:.0f} s"
                synthesize_vectors(self.data_directory, self.embedder_key, self.real_embeddings[1])
                yield "filling LanceDB and training its index", f"{time_call(library.index)[0]:.0f} s"
            (status,) = library.status().folders
        yield "files, passages", f"{status.files:,}, {status.passages:,}"
        yield (
            "text, library on disk",
            f"{get_directory_size(self.directory) / 1e6:,.0f} MB, "
            f"{get_directory_size(self.data_directory) / 1e6:,.0f} MB",
        )

    @contextmanager
    def open_warm_library(self):
        with Library(self.data_directory) as library:
            for query in workload.WARM_UP_QUERIES:
                library.search(query)
            yield library

    def measure_latency(self, library: Library, mode="fast", prefix=""):
        durations = [
            time_call(library.search, f"{prefix} {query}", 10, mode)[0] * 1000 for query in self.queries
        ]
        return "{:.0f} / {:.0f} ms".format(*compute_latency(durations)[:2])

    def measure_search(self):
        cases = [(f"`{mode}`", mode, "") for mode in ("keyword", "fast", "best")]
        for label, mode, prefix in cases + [
            (f"`fast` in {name}", "fast", text) for name, text in FILTERS.items()
        ]:
            with self.open_warm_library() as library:
                yield f"{label}, p50 / p95", self.measure_latency(library, mode, prefix)

    def measure_partial(self):
        """Search for the ends of words and numbers that are sampled from the files."""
        rng = random.Random(0)
        paths = rng.sample(sorted(self.directory.glob("part*/*")), min(self.file_count, 2000))
        text = " ".join(path.read_text("utf-8") for path in paths)
        with self.open_warm_library() as library:
            for label, pattern in (("words", r"[a-z]{10,}"), ("numbers", r"[0-9]{6,}")):
                tokens = sorted(set(re.findall(pattern, text)))
                queries = [token[len(token) // 3 :] for token in rng.sample(tokens, min(len(tokens), 100))]
                durations, found_count = [], 0
                for query in queries:
                    start_time = time.process_time()
                    found_count += bool(library.search(query, mode="keyword").hits)
                    durations.append((time.process_time() - start_time) * 1000)
                yield (
                    f"partial {label}, CPU time p50 / p95 / worst",
                    "{:.0f} / {:.0f} / {:.0f} ms, {} of {} found".format(
                        *compute_latency(durations)[:2], max(durations), found_count, len(queries)
                    ),
                )

    def measure_start(self):
        def time_command(*arguments):
            command_line = [sys.executable, "-m", "desktop_app", *arguments]
            run_command = partial(
                subprocess.check_output,
                command_line,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"LEAFMARK_HOME": str(self.data_directory)},
            )
            return f"{statistics.median(time_call(run_command)[0] for _ in range(3)):.2f} s"

        yield "`leafmark index` with no changes", time_command("index")
        yield "`leafmark status`", time_command("status")
        yield "one-off `keyword` search", time_command("search", "annual report", "--mode", "keyword")

    def measure_watch(self):
        backlog = self.directory / "backlog"
        with self.open_warm_library() as library:
            library.start_watching()
            while not library.status().running:
                time.sleep(0.1)
            library.index()
            (indexer,) = psutil.Process().children()
            time.sleep(3)
            cpu_seconds = sum(indexer.cpu_times()[:2])
            time.sleep(15)
            yield "idle indexer's CPU", f"{(sum(indexer.cpu_times()[:2]) - cpu_seconds) / 15:.1%} of a core"
            yield "from saving a note to finding it, median / worst", self.measure_save_latency(library)
            try:
                self.write_files(backlog, range(self.file_count, self.file_count + 2000))
                while not any(stage.stage == "embed" for stage in library.status().activity):
                    time.sleep(0.2)
                yield "`fast` during indexing, p50 / p95", self.measure_latency(library)
                yield "from saving to finding during indexing", self.measure_save_latency(library)
                worker_memory = sum(
                    child.memory_info().rss for child in psutil.Process().children(recursive=True)
                )
                yield "memory of the indexer and its workers", f"{worker_memory / 1e6:,.0f} MB"
                yield "memory of a searching process", self.measure_searcher_memory()
                library.configure(paused=True)
                yield "from Pause to an idle CPU", f"{time_call(_wait_until_idle, indexer)[0]:.1f} s"
            finally:
                for path in backlog.rglob("*.*"):
                    path.unlink()
                library.configure(paused=False)
                library.index()

    def measure_save_latency(self, library: Library):
        note, durations = self.directory / "saved.md", []
        for _ in range(7):
            word, start_time = f"memo{time.time_ns()}", time.perf_counter()
            note.write_text(f"The reference is {word}.")
            while not library.search(f'"{word}"', mode="keyword").hits:
                time.sleep(0.03)
            durations.append(time.perf_counter() - start_time)
            time.sleep(0.5)
        note.unlink()
        return f"{statistics.median(durations):.2f} / {max(durations):.2f} s"

    def measure_searcher_memory(self):
        """Measure in a new process, because this one holds the benchmark's data."""
        rss_bytes = subprocess.check_output(
            [sys.executable, "-c", SEARCH_SCRIPT, self.data_directory, *self.queries]
        )
        return f"{int(rss_bytes) / 1e6:,.0f} MB"


def _wait_until_idle(process):
    while process.cpu_percent(0.2) > 10:
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    options = parser.parse_args()
    scale = ScaleBenchmark(options.files)
    print("| | Leafmark |\n|---|---|")
    for section in options.only:
        for label, value in getattr(scale, f"measure_{section}")():
            print(f"| {label} | {value} |", flush=True)


if __name__ == "__main__":
    main()
