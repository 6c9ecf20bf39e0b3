"""Measure the speed of computed answers, and the accuracy of the table engine.

python tests/benchmarks/tables.py speed WORK_DIRECTORY [ROW_COUNT...]
python tests/benchmarks/tables.py accuracy SET_DIRECTORY REMAINDERS [--verbose]

SET_DIRECTORY has `files/tableNN.csv` and `questions.jsonl`, whose questions start with `name:tableNN.csv`.
REMAINDERS selects tables by NN modulo 4, as in 0,2. WORK_DIRECTORY keeps the indexes for the next run.
"""

import json
import random
import re
import sys
import time
from collections import Counter
from decimal import Decimal
from itertools import groupby
from pathlib import Path

from desktop_app import Library
from desktop_app.readers import read_file
from desktop_app.tables.data import load_table
from desktop_app.tables.decision import decide_answer
from desktop_app.tables.linking import link_question
from desktop_app.text.structure import Table


def read_tables(path):
    """Yield a `TableData` for each run of rows in the file at `path`."""
    for part in read_file(str(path)):
        rows = [block for block in part.blocks if block.kind == "row"]
        for (sheet, _), group in groupby(rows, lambda block: (block.sheet, block.headers[:1])):
            blocks = list(group)
            table = Table(0, 0, max((block.headers for block in blocks), key=len), len(blocks), sheet=sheet)
            texts = [part.text[block.start : block.end] for block in blocks]
            yield load_table(table, [path.name], range(len(texts)), texts)


def normalize_answer(answer):
    text = answer.strip().lower()
    number = re.fullmatch(r"[$€£¥]?\s*(-?[\d,]*\.?\d+)\s*(%|[a-z. ]{0,12})", text)
    return round(float(number[1].replace(",", "")), 2) if number else re.sub(r"[\W_]+", "", text)


def measure_accuracy(directory, remainders, is_verbose):
    tables, verdicts = {}, Counter()
    for line in (directory / "questions.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        name, number, question = re.fullmatch(r"name:(\D+(\d+)\.csv) (.*)", case["text"], re.S).groups()
        if int(number) % 4 not in remainders:
            continue
        if name not in tables:
            tables[name] = list(read_tables(directory / "files" / name))
        candidates = [
            item for data in tables[name] for item in link_question(question, data, is_selected=True)
        ]
        decision = decide_answer(candidates)
        verdict = decision.kind
        if decision.kind == "answered":
            is_right = set(map(normalize_answer, decision.result.values)) == set(
                map(normalize_answer, case["answers"])
            )
            verdict = "right" if is_right else "wrong"
        verdicts[verdict] += 1
        if is_verbose:
            result, ignored = (
                decision.result,
                [candidate.ignored_words for candidate in decision.candidates[:1]],
            )
            print(
                verdict,
                number,
                question,
                case["answers"],
                result and (result.values[:3], result.reading),
                decision.message,
                ignored,
            )
    return {"count": verdicts.total()} | {
        name: round(count / verdicts.total(), 3) for name, count in verdicts.items()
    }


def measure_speed(directory, row_count):
    """Return the seconds that `Library.ask` takes for a table that is not loaded yet, and then for more."""
    generator = random.Random(0)
    categories = ["Fuel", "Meals", "Travel", "Software", "Postage"]
    rows = [
        (generator.choice(categories), Decimal(generator.randrange(10**7)) / 100) for _ in range(row_count)
    ]
    files_directory = directory / "files"
    if not files_directory.exists():
        files_directory.mkdir(parents=True)
        lines = (
            f"EX-{index},2026-{index % 12 + 1:02}-{index % 28 + 1:02},{category},£{amount:.2f}\n"
            for index, (category, amount) in enumerate(rows)
        )
        (files_directory / "expenses.csv").write_text(
            "Claim,Date,Category,Amount\n" + "".join(lines), "utf-8"
        )
        (files_directory / "stock.csv").write_text("Product,Quantity\nLamp,4\nDesk,7\nChair,9\n", "utf-8")
    expected = sum(amount for category, amount in rows if category == "Fuel")
    del rows
    timings = {"row_count": row_count}
    with Library(directory / "home") as library:
        library.index(files_directory, vectors=False)
        library.ask("name:stock.csv What is the total quantity?")  # imports and lexicons
        answers = []
        for name, question in (
            ("first", "How much did we spend on fuel?"),
            ("second", "Total for meals in March"),
        ):
            wall_start, cpu_start = time.perf_counter(), time.process_time()
            answers.append(library.ask(question))
            timings[f"{name}_wall"] = round(time.perf_counter() - wall_start, 2)
            timings[f"{name}_cpu"] = round(time.process_time() - cpu_start, 2)
    assert [answer.kind for answer in answers] == ["computed", "computed"]
    assert Decimal(answers[0].values[0].replace(",", "")) == expected
    return timings


if __name__ == "__main__":
    if sys.argv[1] == "speed":
        for count in map(int, sys.argv[3:] or (100_000, 1_000_000)):
            print(measure_speed(Path(sys.argv[2], str(count)), count), flush=True)
    else:
        remainders = set(map(int, sys.argv[3].split(",")))
        print(measure_accuracy(Path(sys.argv[2]), remainders, "--verbose" in sys.argv))
