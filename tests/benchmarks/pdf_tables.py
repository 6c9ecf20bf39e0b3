"""Draws a seeded sample of table rows from PDFs, for comparison with their page images.

    python -m tests.benchmarks.pdf_tables DIRECTORY OUTPUT_DIRECTORY [SEED [COUNT]]

The population is independent of the reader: every line of Poppler's `pdftotext -layout` that ends with a
number after a wide gap. It includes lines that are no table rows, which the judge skips. For each line, the
script prints the reader's best matching row with its headers, and writes the page image. It also prints
the CPU time that reading took.
"""

import random
import re
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from pathlib import Path

from desktop_app.readers import read_file
from desktop_app.text.blocks import format_labeled_row

ROW_END = re.compile(r"\S {3,}[$ (]*(?:\d[\d,.]*|[—-])[ )%]*$")
TOKEN = re.compile(r"\d[\d,.]*|[^\W\d]+")


def iter_candidate_lines(path):
    output = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)
    for number, page in enumerate(output.split("\f"), 1):
        for line in page.splitlines():
            if ROW_END.search(line):
                yield path, number, re.sub(" {2,}", " | ", line.strip())


def count_tokens(text):
    return Counter(TOKEN.findall(unicodedata.normalize("NFKC", text)))


def find_row(part, page, line):
    """Return the labeled row of `page` that has all the numbers of `line` and most of its words."""
    tokens = count_tokens(line)
    numbers = Counter({token: count for token, count in tokens.items() if token[0].isdigit()})
    rows = [
        (count_tokens(text := part.text[block.start : block.end]), text, block.headers)
        for block in part.blocks
        if block.page == page and block.headers
    ]
    rows = [row for row in rows if (numbers - row[0]).total() <= numbers.total() // 4]
    if not rows:
        return "NO ROW"
    _, text, headers = max(rows, key=lambda row: ((row[0] & tokens).total(), -row[0].total()))
    return format_labeled_row(text, headers)


def main(directory, output_directory, seed="1", count="120"):
    paths = sorted(Path(directory).glob("*.pdf"))
    start = time.process_time()
    parts = {path: read_file(str(path), False)[0] for path in paths}
    print(f"Read {len(paths)} files in {time.process_time() - start:.2f} s of CPU time")
    population = [line for path in paths for line in iter_candidate_lines(path)]
    sample = random.Random(int(seed)).sample(population, int(count))
    print(f"{len(sample)} of {len(population)} lines, numbered in drawing order")
    for index, (path, page, line) in sorted(enumerate(sample, 1), key=lambda item: item[1]):
        print(f"#{index} {path.stem[:8]} p{page}: {line}\n    {find_row(parts[path], page, line)}")
    Path(output_directory).mkdir(parents=True, exist_ok=True)
    for path, page in {line[:2] for line in sample}:
        pages = ["-f", str(page), "-l", str(page), "-singlefile"]
        output = Path(output_directory, f"{path.stem}-{page:03}")
        subprocess.run(["pdftoppm", "-png", "-r", "90", *pages, path, output], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
