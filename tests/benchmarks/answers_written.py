"""Scores any GGUF's written answers, and times them beside stock's.

    python -m tests.benchmarks.answers_written [--gguf FILE] [--questions 20] [--stock]

An answer is right when its final text holds a gold answer as whole words. hotpotqa's yes-or-no questions
are left out, since that test cannot judge them. Models are loaded before anything is timed.
"""

import argparse
import os
import re
import statistics

from desktop_app import Library
from desktop_app.paths import get_default_model_directory
from tests import tiny_gguf
from tests.benchmarks import datasets, peers
from tests.benchmarks.answers import format_rate
from tests.benchmarks.stock import Stock


def is_correct(text, answers):
    return any(re.search(rf"(?<![a-z0-9]){re.escape(a.lower())}(?![a-z0-9])", text.lower()) for a in answers)


def compute_median(times):
    return statistics.median([time for time in times if time is not None] or [float("nan")])


def measure_leafmark(library: Library, gguf, queries):
    """Print the accuracy, and return the median milliseconds to the quote and to the first token."""
    library.configure(chat=str(gguf))
    try:
        for query in queries:  # until one has loaded the model
            library._answerer.clear_cache()
            if library.ask(query["text"]).timings_ms["first_token"]:
                break
        library._answerer.clear_cache()
        answers = [library.ask(query["text"]) for query in reversed(queries)][::-1]
    finally:
        library.configure(chat=None)
    correct = [a.found and is_correct(a.text, q["answers"]) for a, q in zip(answers, queries, strict=True)]
    generated = [
        outcome for outcome, answer in zip(correct, answers, strict=True) if answer.source == "model"
    ]
    quote_ms, first_token_ms = (
        compute_median(a.timings_ms[timing_name] for a in answers) for timing_name in ("quote", "first_token")
    )
    print(
        f"  Leafmark: right {format_rate(correct)}; of the generated ones {format_rate(generated)}; "
        f"refused {sum(not a.found for a in answers)}; "
        f"with a sentence dropped {sum(bool(a.unsupported) for a in answers)}; "
        f"quote {quote_ms:.0f} ms; first token {first_token_ms:.0f} ms"
    )
    return quote_ms, first_token_ms


def measure_stock(library: Library, gguf, queries):
    """Print the baseline's accuracy, and return its median milliseconds to the first token."""
    baseline = Stock(library.home.with_name(f"{library.home.name}-stock"), gguf)
    if not baseline.is_indexed:
        peers.build_stock_index(library.home, baseline.directory)
    baseline.ask(queries[-1]["text"], max_tokens=1)
    replies = [baseline.ask(query["text"]) for query in queries]
    correct = [is_correct(reply.text, q["answers"]) for reply, q in zip(replies, queries, strict=True)]
    first_token_ms = compute_median(reply.first_token_ms for reply in replies)
    print(f"  stock:    right {format_rate(correct)}; first token {first_token_ms:.0f} ms")
    return first_token_ms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gguf", type=os.path.abspath, help="by default, the tests' small model")
    parser.add_argument("--sets", nargs="+", default=["answers-zh", "answers-en", "hotpotqa"])
    parser.add_argument(
        "--questions", type=int, default=20, help="the first so many answerable ones of each set"
    )
    parser.add_argument("--stock", action="store_true", help="also run stock's ten-passage prompt")
    options = parser.parse_args()
    gguf = options.gguf or tiny_gguf.build_test_model(get_default_model_directory() / "test")
    for name in options.sets:
        queries = [q for q in datasets.load_dataset(name)[1] if q["answers"] not in ([], ["yes"], ["no"])]
        queries = queries[: options.questions]
        print(name, flush=True)
        with datasets.open_indexed_library(name) as library:
            quote_ms, first_token_ms = measure_leafmark(library, gguf, queries)
            if options.stock:
                stock_first_token_ms = measure_stock(library, gguf, queries)
                print(
                    f"  sooner than stock's first token: quote {stock_first_token_ms / quote_ms:.1f}x, "
                    f"first token {stock_first_token_ms / first_token_ms:.1f}x"
                )


if __name__ == "__main__":
    main()
