"""Measures how many articles and numbered clauses are sections with the right number and extent.

    LEAFMARK_DATA=/path/to/data python tests/benchmarks/sections.py

The expected clauses come from one regular expression for each file's layout, with no product code.
A clause runs to the next one that is not its sub-clause, a heading, the signatures or the end of the file.
"""

import os
import re
from collections import Counter
from pathlib import Path

from desktop_app.readers import read_file

STATUTE_PATTERN = r"(?m)^(?P<label>第[零一二三四五六七八九十百千]+条)(?=\s)|^#"
CLOSING_PATTERN = r"|IN WITNESS WHEREOF"
# By the start of the file name. The other contracts have no numbers, or numbers detached from their text.
CONTRACT_PATTERNS = {
    "CopAcc": r"(?m)^(?P<label>\d+) [A-Z][^.\n]{3,80}$",
    "Cubic": r"(?P<label>ARTICLE [IVX]+(?=\s+[A-Z]{3})|Section \d\.\d\d(?=\s{5})|SECTION \d\.\d+)",
    "Data Use": r"(?m)^(?P<label>[IVX]+\.) [A-Z]{2}",
    "EFCA": r"(?m)^(?P<label>\d\.\d?)\s",
    "Fulucai": r"(?:(?<=\s\s)|(?<=[a-z]\. ))(?P<label>\d\d?\.)\.?\s+[A-Z]",
    "Ideanomics": r"(?m)^(?P<label>\d\d?\.)\s+[A-Z]",
}
CHINESE_DIGITS = "零一二三四五六七八九"
ROMAN_NUMERALS = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX".split()


def parse_number(label):
    written = label.split()[-1].strip("第条.")
    if written in ROMAN_NUMERALS:
        return str(ROMAN_NUMERALS.index(written) + 1)
    if written.isascii():
        return ".".join(str(int(part)) for part in written.split("."))
    terms = re.findall("([一二三四五六七八九]?)([十百千]?)", written)
    return str(
        sum(
            CHINESE_DIGITS.index(digit or "一") * {"十": 10, "百": 100, "千": 1000, "": 1}[unit]
            for digit, unit in terms
            if digit or unit
        )
    )


def score_file(path, pattern):
    """Return the number of expected clauses in `path`, and the labels of those that are wrong."""
    part = read_file(str(path))[0]
    sections = {section.start: section for section in part.structure.sections}
    matches = list(re.finditer(pattern + CLOSING_PATTERN, part.text))
    count, failures = 0, []
    for index, match in enumerate(matches):
        if not match["label"]:
            continue
        count += 1
        number = parse_number(match["label"])
        ends = (
            other.start()
            for other in matches[index + 1 :]
            if not (other["label"] and parse_number(other["label"]).startswith(f"{number}."))
        )
        expected_end = len(part.text[: next(ends, None)].rstrip())
        section = sections.get(match.start())
        if not section or (section.number, section.end) != (number, expected_end):
            failures.append(match["label"])
    return count, failures


def main():
    documents = Path(os.environ["LEAFMARK_DATA"], "documents")
    totals, correct = Counter(), Counter()
    for collection in ("statutes", "contracts"):
        for path in sorted((documents / collection / "files").iterdir()):
            patterns = [value for prefix, value in CONTRACT_PATTERNS.items() if path.name.startswith(prefix)]
            for pattern in [STATUTE_PATTERN] if collection == "statutes" else patterns:
                count, failures = score_file(path, pattern)
                totals[collection] += count
                correct[collection] += count - len(failures)
                print(f"{path.name[:30]}: {count - len(failures)} of {count}", *failures[:12])
    for collection, total in totals.items():
        print(f"{collection}: {correct[collection]} of {total} ({correct[collection] / total:.1%})")


if __name__ == "__main__":
    main()
