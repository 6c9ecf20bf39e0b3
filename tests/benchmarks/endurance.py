"""Checks index consistency after kills at random times, and after many edits with concurrent searches.

python -m tests.benchmarks.endurance [--kills 200] [--edits 10000]
"""

import argparse
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

import psutil

from desktop_app import Library
from tests.consistency import (
    WORDS,
    assert_contents_equal,
    build_index_contents,
    generate_note,
    get_directory_size,
    kill_while_indexing,
    read_index_contents,
)

FILE_COUNT = 100


def mutate_random_file(directory, rng):
    path, other = (directory / f"{rng.randrange(FILE_COUNT)}.txt" for _ in range(2))
    sample = rng.random()
    if sample < 0.05:
        path.unlink(missing_ok=True)
    elif sample < 0.1 and path.exists():
        path.replace(other)
    else:
        path.write_text(generate_note(rng, 1), encoding="utf-8")


def run_kill_trial(work_directory, count):
    rng, kill_count, check_count = random.Random(0), 0, 0
    while kill_count < count:
        for _ in range(25):
            mutate_random_file(work_directory / "files", rng)
        # Half of them early, while text and keywords are written, and half across the whole run.
        if kill_while_indexing(work_directory / "home", work_directory / "files", rng, rng.choice([0.6, 3])):
            kill_count += 1
            if kill_count % 20 == 0 or kill_count == count:
                check_count += 1
                assert_contents_equal(
                    *(
                        build_index_contents(work_directory / name, work_directory / "files")
                        for name in ("home", f"fresh{kill_count}")
                    )
                )
    print(
        f"{kill_count} kills: no orphan process, and equal to a fresh index at each of {check_count} checks\n"
    )


def run_edit_trial(work_directory, count):
    rng, done = random.Random(0), threading.Event()
    times, errors = [], []
    with Library(work_directory / "home") as library:

        def search_until_done():
            while not done.wait(0.02):
                start_time = time.perf_counter()
                try:
                    errors.extend(library.search(" ".join(random.sample(WORDS, 3)), mode="fast").notices)
                except Exception as error:
                    errors.append(repr(error))
                times.append(time.perf_counter() - start_time)

        for _ in range(FILE_COUNT):
            mutate_random_file(work_directory / "files", rng)
        library.index(work_directory / "files")
        library.start_watching()
        search_thread = threading.Thread(target=search_until_done)
        search_thread.start()
        print("| edits | disk, MB | memory of all processes, MB | `fast` p50, ms |\n|---|---|---|---|")
        try:
            for number in range(1, count + 1):
                mutate_random_file(work_directory / "files", rng)
                time.sleep(0.02)
                if number % (count // 5) == 0:
                    library.index()
                    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
                    memory = sum(process.memory_info().rss for process in processes)
                    measurements = (
                        get_directory_size(library.home) / 1e6,
                        memory / 1e6,
                        statistics.median(times) * 1000,
                    )
                    print(
                        f"| {number:,} | " + "{:.1f} | {:,.0f} | {:.0f} |".format(*measurements), flush=True
                    )
                    times.clear()
        finally:
            done.set()
            search_thread.join()
        assert_contents_equal(
            read_index_contents(library),
            build_index_contents(work_directory / "fresh", work_directory / "files"),
        )
    print(f"\n{len(errors)} errors or notices {set(errors) or ''}; equal to a fresh index at the end")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--edits", type=int, default=10_000)
    options = parser.parse_args()
    for trial, count in ((run_kill_trial, options.kills), (run_edit_trial, options.edits)):
        with tempfile.TemporaryDirectory() as work_directory:
            Path(work_directory, "files").mkdir()
            if count:
                trial(Path(work_directory), count)


if __name__ == "__main__":
    main()
