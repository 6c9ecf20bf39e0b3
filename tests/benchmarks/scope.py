"""The time that resolving a question's scope takes, and how often it is right, among generated contracts.

python -m tests.benchmarks.scope [--files 50000]
"""

import argparse
import random
import statistics
import time

from desktop_app import Library
from desktop_app.search.query.plan import SearchRequest
from desktop_app.search.query.planner import plan_query
from desktop_app.search.scope.resolver import resolve_scope
from tests.benchmarks import datasets

SYLLABLES = "bra cor del fen gar hol jun kes lom mar nor pel quin ros sel tor ul ver wes yar".split()
TYPES = ("Supply Agreement", "Lease", "Invoice", "Annual Report", "Privacy Policy")
QUESTION_COUNT = 200


def describe_file(index):
    """Return the party and the type of the file numbered `index`."""
    name = "".join(SYLLABLES[index // len(SYLLABLES) ** power % len(SYLLABLES)] for power in range(4))
    return name.title(), TYPES[index % len(TYPES)]


def write_files(directory, file_count):
    for index in range(file_count):
        party, document_type = describe_file(index)
        path = directory / str(index // 500) / f"{index}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"{document_type}\n\nThis is made between Orchard Dental Ltd and {party} Ltd.\n\n"
            f"1. Charges\n\nThe fee is ${index} a month.\n\n2. Law\n\nThe law of Ontario governs it.\n"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    file_count = parser.parse_args().files
    directory = datasets.get_work_directory() / f"scope-{file_count}"
    if not directory.exists():
        write_files(directory / "files", file_count)
    times_ms, right_count = [], 0
    with Library(directory / "home") as library:
        library.index(directory / "files", vectors=False)
        for index in random.Random(0).sample(range(file_count), QUESTION_COUNT):
            party, document_type = describe_file(index)
            request = SearchRequest(f"What is the fee in the {party} {document_type.lower()}?")
            context = library._searcher.open_question(request).context
            document_filter = plan_query(context, request).document_filter
            start_time = time.perf_counter()
            scope, _ = resolve_scope(context, document_filter, request.query, ())
            times_ms.append(1000 * (time.perf_counter() - start_time))
            right_count += [document.name for document in scope.documents] == [f"{index}.txt"]
    print(
        f"{file_count} files: right for {right_count} of {QUESTION_COUNT}; median "
        f"{statistics.median(times_ms):.1f} ms, p95 {statistics.quantiles(times_ms, n=20)[-1]:.1f} ms"
    )


if __name__ == "__main__":
    main()
