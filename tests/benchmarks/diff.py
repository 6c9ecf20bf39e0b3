"""Accuracy and speed of comparing two versions: python -m tests.benchmarks.diff DATA_DIRECTORY

DATA_DIRECTORY has documents/contracts/files/ and documents/statutes/files/.
"""

import argparse
import random
import time
from pathlib import Path

from desktop_app.comparison.documents import compare_contents
from tests.comparison.seeded_edits import (
    apply_edits,
    find_errors,
    make_content,
    renumber_paragraphs,
    split_paragraphs,
    wrap_paragraph,
)

CONTRACT_BYTES = 300_000


def measure_accuracy(paths, seeds):
    edit_count = missed_count = spurious_count = 0
    for path in paths:
        paragraphs = split_paragraphs(path.read_text("utf-8"))
        for seed in seeds:
            edits, missed, spurious = find_errors(paragraphs, seed, is_wrapped=seed % 2, is_renumbered=True)
            edit_count += len(edits)
            missed_count += len(missed)
            spurious_count += len(spurious)
            for error in missed + spurious:
                print(f"  {path.name}, seed {seed}: {error}")
    print(f"{edit_count} edits, {missed_count} missed, {spurious_count} changes that match no edit")


def measure_speed(paths):
    paragraphs, size = [], 0
    for path in sorted(paths, key=lambda path: -path.stat().st_size):
        for paragraph in split_paragraphs(path.read_text("utf-8")):
            if (size := size + len(paragraph.encode())) <= CONTRACT_BYTES:
                paragraphs.append(paragraph)
    edited = renumber_paragraphs(apply_edits(paragraphs, 0, 100)[0])
    shuffled = random.Random(0).sample(edited, len(edited))
    before = make_content("\n\n".join(paragraphs))
    for name, version in (("edited, renumbered and wrapped", edited), ("also shuffled", shuffled)):
        after = make_content("\n".join(map(wrap_paragraph, version)))
        start_time = time.process_time()
        change_count = len(compare_contents(before, after))
        print(f"300 kB, {name}: {change_count} changes in {time.process_time() - start_time:.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[100, 101, 102, 103])
    arguments = parser.parse_args()
    for name in ("contracts", "statutes"):
        print(name)
        paths = sorted((arguments.data_directory / "documents" / name / "files").iterdir())
        measure_accuracy(paths, arguments.seeds)
        measure_speed(paths)
