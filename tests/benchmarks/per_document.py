"""Speed and accuracy of one question over many contracts: python -m tests.benchmarks.per_document

With --documents DIRECTORY, each contract gets one of that directory's .txt files as a schedule.
"""

import argparse
import tempfile
import time
from pathlib import Path

from desktop_app import Library
from desktop_app.paths import get_default_model_directory
from tests.answer.sample_contracts import make_english_contract

QUESTIONS = {
    "What is the monthly fee in each of our supplier contracts?": "${fee:,}",
    "How much notice must we give to end each of our supplier contracts?": "{days} days",
}


def write_contracts(directory, count, schedules):
    terms = {f"Firm{index:03}": {"fee": 1000 + 37 * index, "days": 20 + index} for index in range(count)}
    for index, (name, own) in enumerate(terms.items()):
        text = make_english_contract(name, f"${own['fee']:,}", own["days"], "Ohio")
        # The name keeps the schedules' passages distinct, so that no model output is reused.
        schedule = schedules[index % len(schedules)].replace(" party", f" {name} party") if schedules else ""
        (directory / f"{name}.md").write_text(f"{text}\n# Schedule\n\n{schedule}", "utf-8")
    return terms


def measure_question(library, question, template, terms):
    start, start_cpu, first_row = time.perf_counter(), time.process_time(), None
    for event in library.ask_stream(question, use_model=False):
        if event.answer and first_row is None:
            first_row = time.perf_counter() - start
    rows = event.answer.table.rows
    correct_count = sum(template.format(**terms[Path(name).stem]) in value for name, value in rows)
    print(
        f"{question}\n  first row {first_row:.2f} s, all {time.perf_counter() - start:.1f} s "
        f"({time.process_time() - start_cpu:.1f} CPU s), {correct_count} of {len(rows)} cells correct"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--documents", type=Path)
    arguments = parser.parse_args()
    paths = sorted(arguments.documents.glob("*.txt")) if arguments.documents else []
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory, "files")
        directory.mkdir()
        terms = write_contracts(
            directory, arguments.count, [path.read_text("utf-8")[:20_000] for path in paths]
        )
        with Library(Path(temporary_directory, "home"), get_default_model_directory()) as library:
            library.index(directory)
            library.ask("Who repairs the ovens?", use_model=False)  # loads the models
            for question, template in QUESTIONS.items():
                measure_question(library, question, template, terms)


if __name__ == "__main__":
    main()
