"""Measures the claim verifier on changed and on faithfully reworded clauses of contracts and statutes.

    python -m tests.benchmarks.answers_clauses [--half tuning|held-out] [--cases 100] [--show]

A sentence's CRC-32 assigns it to a half, and is its key in answers_paraphrases.json (model-written).
Each claim is checked against the sentence and its two neighbours. Rows come from the CSV tables.
"""

import argparse
import csv
import json
import random
import re
import zlib
from collections import defaultdict
from pathlib import Path

from desktop_app.answer.verification.claim_verifier import ClaimSource, verify_claim
from desktop_app.text.scripts import has_han
from desktop_app.text.sentences import find_sentence_spans
from tests.benchmarks import datasets

# These lists are independent of the verifier's lexicon.
OPPOSITE_BOUNDS = {
    "at least": "up to",
    "up to": "at least",
    "more than": "less than",
    "less than": "more than",
    "greater than": "less than",
    "later than": "earlier than",
    "within(?= \\S+ (?:\\S+ )?(?:days|hours))": "after",
    "prior to": "after",
    "before": "after",
    "after": "before",
    "maximum": "minimum",
    "minimum": "maximum",
    "in excess of": "below",
    "以上": "以下",
    "以下": "以上",
    "不得超过": "不得少于",
    "超过": "不足",
    "低于": "高于",
    "高于": "低于",
    "少于": "多于",
    "(?<=[日月年])内": "后",
    "之前": "之后",
    "(?<=届满)前": "后",
    "至少": "至多",
}
OPPOSITE_MODALS = {
    "may(?! not)": "must",
    "(?:shall|must)(?! not| have the right| be entitled)": "may",
    "can(?! not)": "has to",
    "(?:shall|must|may) not": "need not",
    "(?<!不)可以(?!不)": "必须",
    "(?<!不)(?:应当|必须)": "可以",
    "(?<![所享没])有权(?!利)": "应当",
    "不得": "不必",
}
CONDITIONS = [
    r"^(?:If|In the event|Subject to|Where|When)\b[^,]+, (?=[^,]*\b(?:shall|may|will)\b)",
    r",? (?:only )?(?:(?<!as )(?<!even )if|provided that|so long as) [^,;]{12,}(?=[.;]$)",
    r"^[^，；]{6,}[的时]，(?=[^，]*(?:应当|可以|不得|有权))",
]
EXCEPTIONS = [
    r"^(?:Except|Unless)\b[^,]+, (?=[^,]*\b(?:shall|may|will)\b)",
    r",? (?:unless|except|other than|without the (?:prior|express)) [^,;]{12,}(?=[.;]$)",
    r"[，；]但是?[^；]*除外",
    r"(?:^|(?<=，))除[^，；]+外，",
]
PARTIES = re.compile(
    r"\b(?:Licens(?:or|ee)|Parent|(?<!Material )Company(?! [A-Z])|MA|"
    r"Mentor|Organiser|DOHMH|Data Recipient|Producer|ConvergTV)\b"
    "|出卖人|买受人|出租人|承租人|债权人|债务人|保证人|被保险人|保险人|投保人|用人单位|劳动者|委托人|受托人"
    "|抵押权人|抵押人|旅行社|旅游者|承揽人|定作人|贷款人|借款人|发包人|承包人|质权人|出质人|赠与人|受赠人"
)
SYNONYMS = {
    "shall not": ["must not", "may not", "is not allowed to"],
    "shall(?! not| have| be entitled)": ["must", "has to", "will"],
    "may(?! not)": ["can", "is entitled to", "has the right to"],
    "prior to": ["before"],
    "at least": ["no less than"],
    "In the event that": ["If"],
    "in accordance with": ["under"],
    "pursuant to": ["under"],
    "[Tt]his Agreement": ["the Agreement"],
    r"within(?= \S+ \(\d)": ["no later than"],
    "such": ["that"],
    "provided that": ["as long as"],
    "upon": ["on"],
    "应当": ["必须", "应该", "须", "应"],
    "(?<!不)可以": ["有权", "可"],
    "不得(?!超过)": ["不能", "不可以"],
    "或者": ["或"],
    "不得超过": ["不能多于", "最多为"],
    "(?<=[日月年])内": ["之内", "以内"],
    "按照": ["依照", "根据"],
}
REORDERINGS = [
    (
        r"^(If|Unless|Except)\b([^,]+), ([^,]*\b(?:shall|may|will)\b.*)\.$",
        lambda m: f"{m[3]}, {m[1].lower()}{m[2]}.",
    ),
    (r"^([^,;]+),? (if|unless) ([^,;]+)\.$", lambda m: f"{m[2].title()} {m[3]}, {m[1]}."),
    (r"^([^；]+)[，；]但是([^，；]+)的除外。$", r"除非\2，\1。"),
    (r"^([^，；]{6,})的，", r"如果\1，"),
]
NUMBER = re.compile(r"(?<=\()\d+(?=\) (?:day|month|year))|\b\d+(?=%| days)|[二三五六十]+(?=日|个月|年)")
LABEL = re.compile(r"^(?:第\w{1,9}条 |\(\w{1,3}\) |[\d.]+ )")


def compute_key(text):
    return zlib.crc32(text.encode())


def replace_one(text, replacements, rng):
    options = [
        (match, replacement)
        for pattern, replacement in replacements.items()
        for match in re.finditer(pattern if has_han(pattern) else rf"\b{pattern}\b", text)
    ]
    if not options:
        return None
    match, replacement = rng.choice(options)
    return text[: match.start()] + replacement + text[match.end() :]


def remove_first(text, patterns):
    return next(
        (re.sub(pattern, "", text, count=1) for pattern in patterns if re.search(pattern, text)), None
    )


def swap_parties(text):
    """Exchange the first two parties throughout `text`, unless they are listed together."""
    parties = list(dict.fromkeys(PARTIES.findall(text)))[:2]
    party = PARTIES.pattern
    if len(parties) < 2 or re.search(
        rf"(?:{party})(?:,|,? (?:and|n?or|and/or)|[、和与]|或者?) ?(?:the )?(?:{party})", text
    ):
        return None
    exchanged = dict(zip(parties, reversed(parties), strict=True))
    return PARTIES.sub(lambda match: exchanged.get(match[0], match[0]), text)


def reword_sentence(text, rng):
    for pattern, replacement in REORDERINGS:
        if rng.random() < 0.7 and (reordered := re.sub(pattern, replacement, text)) != text:
            text = reordered
            break
    for pattern, synonyms in SYNONYMS.items():
        text = re.sub(pattern if has_han(pattern) else rf"\b{pattern}\b", rng.choice(synonyms), text)
    return text


def mutate_sentence(text, rng):
    return {
        "bound or comparative": replace_one(text, OPPOSITE_BOUNDS, rng),
        "may against must": replace_one(text, OPPOSITE_MODALS, rng),
        "dropped condition": remove_first(text, CONDITIONS),
        "dropped exception": remove_first(text, EXCEPTIONS),
        "swapped parties": swap_parties(text),
    }


def iterate_sentence_cases(name, parity, rng):
    """Yield the kind, claim and sources of each case. The kind of a true claim starts with "faithful"."""
    paraphrases = json.loads(Path(__file__).with_name("answers_paraphrases.json").read_text("utf-8"))
    for path in sorted((datasets.get_dataset_directory() / "documents" / name / "files").iterdir()):
        text = path.read_text("utf-8")
        sentences = [" ".join(text[start:end].split()) for start, end in find_sentence_spans(text)]
        for index, sentence in enumerate(sentences):
            key, claim = compute_key(sentence), LABEL.sub("", sentence)
            if key % 2 != parity or not 20 < len(sentence) < (150 if has_han(sentence) else 500):
                continue
            sources = [
                ClaimSource(sentence)
                for sentence in sentences[max(0, index - 1) : index + 2]
                if len(sentence) < 900
            ]
            for kind, mutated in mutate_sentence(claim, rng).items():
                yield kind, mutated, sources
            if (reworded := reword_sentence(claim, rng)) != claim:
                yield "faithful, scripted", reworded, sources
            if paraphrase := paraphrases.pop(f"{key:08x}", None):
                yield "faithful, model-written", paraphrase, sources
                for mutated in mutate_sentence(paraphrase, rng).values():
                    yield "model-written, then changed", mutated, sources
            if NUMBER.search(claim):
                template = "{}年，{}" if has_han(claim) else "In {}, {}"
                other = NUMBER.sub("四十七" if has_han(claim) else "47", claim, count=1)
                sources = [ClaimSource(template.format(*pair)) for pair in ((2022, claim), (2023, other))]
                yield "another period", template.format(2023, claim), sources
                yield "faithful, period", template.format(2022, reworded), sources


def iterate_row_cases(parity, rng):
    for path in sorted((datasets.get_dataset_directory() / "documents/tables/files").glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            headers, *rows = ([" ".join(cell.split()) for cell in row] for row in csv.reader(file))
        rows = [row for row in rows if len(row) == len(headers)]
        if compute_key(path.name) % 2 != parity or len(rows) < 3:
            continue
        rows = rng.sample(rows, 3)
        columns = [list(column) for column in zip(*rows, strict=True)]
        distinct = [i for i, column in enumerate(columns) if len(set(column)) == 3 and headers[i]]
        numeric = [i for i in distinct if all(re.fullmatch(r"[\d,.]+", cell) for cell in columns[i])]
        label = next((i for i in distinct if all(re.match(r"[^\W\d]{2}", cell) for cell in columns[i])), None)
        sources = [
            ClaimSource("; ".join(map(": ".join, zip(headers, row, strict=True))), "", True) for row in rows
        ]
        for column in numeric if label is not None else ():
            template = rng.choice(
                ["The {0} of {1} is {2}.", "{1} has {2} as its {0}.", "For {1}, {0} was {2}."]
            )
            values = {"faithful, row": rows[0][column], "another row": rows[1][column]}
            values["another column"] = next(
                (rows[0][i] for i in numeric if rows[0][i] != rows[0][column]), None
            )
            for kind, value in values.items():
                yield kind, value and template.format(headers[column], rows[0][label], value), sources


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--cases", type=int, default=100, help="the maximum for each kind and set")
    parser.add_argument("--show", action="store_true", help="print the wrong verdicts")
    options = parser.parse_args()
    parity, rng = int(options.half == "held-out"), random.Random(0)
    for name in ("contracts", "statutes", "tables"):
        cases = defaultdict(list)
        iterator = (
            iterate_row_cases(parity, rng) if name == "tables" else iterate_sentence_cases(name, parity, rng)
        )
        for kind, claim, sources in iterator:
            if claim:
                cases[kind].append((claim, sources))
        print(name)
        for kind, group in sorted(cases.items()):
            sample, flagged_count = rng.sample(group, min(len(group), options.cases)), 0
            for claim, sources in sample:
                verdict = verify_claim(claim, sources)
                flagged_count += not verdict.supported
                if options.show and verdict.supported != kind.startswith("faithful"):
                    source = max(
                        sources,
                        key=lambda s: (
                            len(set(s.text.split()) & set(claim.split())) + len(set(s.text) & set(claim))
                        ),
                    )
                    print(f"    > {verdict.label[:70]}\n      {source.text}\n      {claim}")
            print(f"  {kind:<28} {flagged_count / len(sample):6.1%} flagged of {len(sample)}", flush=True)


if __name__ == "__main__":
    main()
