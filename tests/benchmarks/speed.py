"""Leafmark beside stock, Recoll and txtai, as a Markdown table.

    LEAFMARK_DATA=... python -m tests.benchmarks.speed [--work FOLDER] [--txtai FOLDER]

Each system runs in its own process, one at a time. The systems search the same passages and vectors,
with queries that the process has not seen. Indexes are kept in --work: remove one to have it built again.
Recoll is measured if `recollindex` is installed, and txtai if it is given a folder of its own:

    python -m pip install --no-deps --target FOLDER txtai faiss-cpu msgpack
"""

import argparse
import contextlib
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import psutil

from desktop_app.learning.stats import compute_latency
from tests.benchmarks import workload
from tests.benchmarks.datasets import get_work_directory
from tests.benchmarks.peers import time_call

LEAFMARK_COMMAND = [sys.executable, "-m", "desktop_app"]
PEERS_COMMAND = [sys.executable, "-m", "tests.benchmarks.peers"]
SECTIONS = ("search", "txtai", "start", "oneoff", "keywords", "index", "save")


class QueryServer:
    """A subprocess that replies to each JSON line on its stdin."""

    def __init__(self, process):
        self.process = process

    def send_query(self, query):
        """Return the reply to `query`, and the round-trip time in seconds."""
        start_time = time.perf_counter()
        print(json.dumps({"query": query}), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert "error" not in reply, reply
        return reply, time.perf_counter() - start_time

    def measure_memory(self):
        process = psutil.Process(self.process.pid)
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])


class SpeedBenchmark:
    def __init__(self, options):
        self.options = options
        self.work_directory = (options.work or get_work_directory() / "speed").resolve()
        self.work_directory.mkdir(parents=True, exist_ok=True)
        self.corpus_directory = workload.extract_sample(self.work_directory, options.megabytes)
        self.queries = workload.build_queries(self.corpus_directory, options.queries)
        self.log = (self.work_directory / "log.txt").open("w")

    def start_process(self, command, data_directory=None, **variables):
        if data_directory:
            variables["LEAFMARK_HOME"] = str(data_directory)
        return subprocess.Popen(
            [*map(str, command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            encoding="utf-8",
            cwd=Path(__file__).parents[2],
            env={**os.environ, "HF_HUB_OFFLINE": "1", **variables},
        )

    def run_command(self, command, data_directory=None, **variables):
        process = self.start_process(command, data_directory, **variables)
        stdout, _ = process.communicate()
        if process.returncode not in ((0, 1) if "search" in command else (0,)):
            sys.exit(f"{command} failed: see {self.log.name}")
        return stdout

    def run_job(self, *arguments, **variables):
        return json.loads(self.run_command([*PEERS_COMMAND, *arguments], **variables))

    def clear_directory(self, name):
        shutil.rmtree(self.work_directory / name, ignore_errors=True)
        return self.work_directory / name

    def get_index_directory(self, name):
        return self.work_directory / f"{name}-{self.options.megabytes:g}"

    @cached_property
    def models(self):
        self.run_command(
            [*LEAFMARK_COMMAND, "models", "fetch"], self.clear_directory("scratch"), HF_HUB_OFFLINE="0"
        )
        return self.run_job("download_stock_models", HF_HUB_OFFLINE="0")

    @cached_property
    def library(self):
        self.run_command(
            [*LEAFMARK_COMMAND, "index", self.corpus_directory],
            self.get_index_directory("leafmark"),
            HF_HUB_OFFLINE="0",
        )
        return self.get_index_directory("leafmark")

    def get_peer_index(self, system, **variables):
        """Return the directory of `system`'s index, built if missing, and the result of its build job."""
        data_directory, record = (
            self.get_index_directory(system),
            self.get_index_directory(system) / "built.json",
        )
        if not record.exists():
            assert self.models
            record.write_text(
                json.dumps(self.run_job(f"build_{system}_index", self.library, data_directory, **variables))
            )
        return data_directory, json.loads(record.read_text())

    @contextlib.contextmanager
    def start_server(self, system, mode):
        variables = {"PYTHONPATH": str(self.options.txtai.resolve())} if system == "txtai" else {}
        data_directory = (
            self.get_peer_index(system, **variables)[0] if system in ("stock", "txtai") else self.library
        )
        jsonl_command = [*LEAFMARK_COMMAND, "search", "--jsonl", "--mode", mode]
        command = (
            jsonl_command
            if system == "jsonl"
            else [*PEERS_COMMAND, "serve_queries", system, data_directory, mode]
        )
        with self.start_process(command, self.library, **variables) as process:
            try:
                yield QueryServer(process)
            finally:
                process.kill()

    def measure_queries(self, system, mode):
        """Return (p50, p95) in milliseconds, and [peak memory after a query] in MB."""
        times, memory, nonempty_count = [], 0, 0
        with self.start_server(system, mode) as server:
            for query in workload.WARM_UP_QUERIES:
                server.send_query(query)
            for query in self.queries:
                reply, round_trip = server.send_query(query)
                times.append(reply.get("seconds", round_trip) * 1000)
                memory = max(memory, server.measure_memory())
                nonempty_count += bool(reply["hits"])
        print(f"{system} {mode}: {nonempty_count} of {len(times)} queries found something", file=sys.stderr)
        return compute_latency(times)[:2], [memory / 1e6]

    def compute_median(self, run_once):
        return [statistics.median(run_once(number) for number in range(self.options.repeat))]

    def measure_search(self):
        for mode in ("keyword", "fast", "best"):
            stock, stock_memory = self.measure_queries("stock", mode)
            yield format_row(
                f"`{mode}` in Python, p50 / p95",
                "ms",
                self.measure_queries("python", mode)[0],
                "stock",
                stock,
            )
            times, memory = self.measure_queries("jsonl", mode)
            yield format_row(f"`{mode}` through `--jsonl`, p50 / p95", "ms", times, "stock", stock)
        yield format_row("memory in `best`, all processes", "MB", memory, "stock", stock_memory)

    def measure_txtai(self):
        if self.options.txtai:
            leafmark_values, peer_values = (
                self.measure_queries("python", "fast"),
                self.measure_queries("txtai", "fast"),
            )
            yield format_row(
                "`fast` in Python, p50 / p95", "ms", leafmark_values[0], "txtai hybrid", peer_values[0]
            )
            yield format_row(
                "memory in `fast`, all processes", "MB", leafmark_values[1], "txtai hybrid", peer_values[1]
            )

    def measure_start(self):
        def time_first_result(system, number):
            with self.start_server(system, "best") as server:
                return server.send_query(self.queries[number])[1]

        leafmark_values, stock = (
            self.compute_median(lambda n, s=system: time_first_result(s, n)) for system in ("jsonl", "stock")
        )
        yield format_row("start to first `best` result", "s", leafmark_values, "stock", stock)

    def measure_oneoff(self):
        data_directory = self.library
        for mode in ("keyword", "best"):
            times = [
                time_call(
                    self.run_command, [*LEAFMARK_COMMAND, "search", query, "--mode", mode], data_directory
                )[0]
                for query in self.queries[:10]
            ]
            yield format_row(
                f"one-off `{mode}` search, median / worst", "s", [statistics.median(times), max(times)]
            )
        yield format_row(
            "`status`",
            "s",
            self.compute_median(
                lambda _: time_call(self.run_command, [*LEAFMARK_COMMAND, "status"], data_directory)[0]
            ),
        )

    def measure_keywords(self):
        command = [*LEAFMARK_COMMAND, "index", self.corpus_directory, "--no-vectors"]
        leafmark_values = self.compute_median(
            lambda _: time_call(self.run_command, command, self.clear_directory("scratch"))[0]
        )

        def time_recoll(_):
            data_directory = self.clear_directory("recoll")
            data_directory.mkdir()
            (data_directory / "recoll.conf").write_text(
                f'topdirs = "{self.corpus_directory}"\nnoaspell = 1\nloglevel = 2\n'
            )
            return time_call(self.run_command, ["recollindex", "-c", data_directory])[0]

        if shutil.which("recollindex"):
            yield format_row(
                "searchable by keyword", "s", leafmark_values, "Recoll", self.compute_median(time_recoll)
            )
        yield format_row(
            "searchable by keyword", "s", leafmark_values, "stock", [self.get_peer_index("stock")[1]]
        )

    def measure_index(self):
        assert self.models
        size = min(self.options.small, self.options.megabytes)
        directory = workload.extract_sample(self.work_directory, size)
        stock = self.run_job("time_stock_indexing", directory, self.clear_directory("scratch"))
        embedding = self.run_job("time_leafmark_embedding", directory)
        yield format_row(
            f"embedding {stock['passages']:,} passages", "s", [embedding], "stock", [stock["embedding"]]
        )
        seconds, _ = time_call(
            self.run_command, [*LEAFMARK_COMMAND, "index", directory], self.clear_directory("scratch")
        )
        yield format_row(f"full index of {size:g} MB", "s", [seconds], "stock", [stock["seconds"]])

    def measure_save(self):
        notes = [self.corpus_directory / f"saved-{number}.md" for number in range(11)]
        times = []
        with (
            self.start_server("jsonl", "fast") as server,
            self.start_process([*LEAFMARK_COMMAND, "watch"], self.library) as watch,
        ):
            try:
                for note in notes:
                    word, start_time = f"memo{time.time_ns()}", time.perf_counter()
                    note.write_text(f"The reference is {word}.")
                    while str(note) not in [hit["path"] for hit in server.send_query(word)[0]["hits"]]:
                        assert time.perf_counter() - start_time < 120, "the note was never found"
                        time.sleep(0.02)
                    times.append(time.perf_counter() - start_time)
                    time.sleep(1)
            finally:
                watch.terminate()
                for note in notes:
                    note.unlink(missing_ok=True)
        del times[0]  # both processes were starting
        yield format_row(
            "from saving a note to finding it, median / worst", "s", [statistics.median(times), max(times)]
        )


def format_row(label, unit, leafmark_values, peer="", peer_values=()):
    def format_values(values):
        return (
            " / ".join(f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values) + f" {unit}"
        )

    if not peer:
        return f"| {label} | {format_values(leafmark_values)} | | |"
    ratios = " / ".join(
        f"{other / own:.1f}x" for own, other in zip(leafmark_values, peer_values, strict=True)
    )
    return f"| {label} | {format_values(leafmark_values)} | {peer} {format_values(peer_values)} | {ratios} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", type=Path, help="where samples and indexes are kept")
    parser.add_argument("--megabytes", type=float, default=25)
    parser.add_argument("--small", type=float, default=0.5, help="megabytes for the full index")
    parser.add_argument("--queries", type=int, default=100, help="at most 100")
    parser.add_argument("--repeat", type=int, default=3, help="runs behind each median of a whole command")
    parser.add_argument("--txtai", type=Path, help="the folder that txtai is installed in")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    benchmark = SpeedBenchmark(parser.parse_args())
    size = f"{benchmark.options.megabytes:g} MB"
    if benchmark.options.only != ["index"]:
        [directory] = json.loads(
            benchmark.run_command([*LEAFMARK_COMMAND, "status", "--json"], benchmark.library)
        )["folders"]
        size += f", {directory['files']:,} files, {directory['passages']:,} passages"
    print(f"{size}; {len(benchmark.queries)} queries; {os.cpu_count()} cores, {platform.machine()}\n")
    print("| | Leafmark | Baseline | Baseline ÷ Leafmark |\n|---|---|---|---|")
    for section in benchmark.options.only:
        for line in getattr(benchmark, f"measure_{section}")():
            print(line, flush=True)


if __name__ == "__main__":
    main()
