"""Measures the claim verifier's detection rate on mutated gold sentences, and its false positive rate.

    python -m tests.benchmarks.answers_checker [--sets cmrc2018 squad2] [--show]

Each sentence is checked against all the sentences of its document, as a model's would be.
"""

import argparse
import calendar
import random
import re
from collections import defaultdict
from itertools import pairwise

from desktop_app.answer.verification.claim_verifier import ClaimSource, verify_claim
from desktop_app.text.scripts import has_han
from desktop_app.text.sentences import find_sentence_spans
from tests.benchmarks import datasets

MONTHS = calendar.month_name[1:]
AUXILIARY = r"\b(is|are|was|were|can|could|will|would|may|must|should|has|have|had)\b"


def extract_names(text):
    """Return the names in `text`, independently of the verifier: by jieba's tagger, or by capitalization."""
    if has_han(text):
        from jieba import posseg

        return [w for w, tag in posseg.cut(text) if tag in ("nr", "nrt", "nrfg", "ns", "nt") and len(w) > 1]
    found = re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*", text)
    return [name for name in found if name not in MONTHS]


def mutate_number(text, rng):
    if not (matches := list(re.finditer(r"\d+(?![\d年月日])(?<!\b[12]\d{3})", text))):
        return None
    match = rng.choice(matches)
    value = int(match[0])
    mutated = rng.choice([value + 1, value * 10 + 10, value * 2 + 3])
    return f"{text[: match.start()]}{mutated}{text[match.end() :]}"


def mutate_date(text, rng):
    if not (matches := list(re.finditer(rf"\b[12]\d{{3}}\b|\d+(?=[年月日])|{'|'.join(MONTHS)}", text))):
        return None
    match = rng.choice(matches)
    mutated = (
        str(int(match[0]) + rng.randint(1, 3)) if match[0].isdigit() else MONTHS[MONTHS.index(match[0]) - 1]
    )
    return text[: match.start()] + mutated + text[match.end() :]


def mutate_name(text, name_pool, rng):
    names, others = extract_names(text), [name for name in name_pool if name not in text]
    return text.replace(rng.choice(names), rng.choice(others), 1) if names and others else None


def flip_negation(text):
    if has_han(text):
        changes = [
            ("没有", "有"),
            ("不(?=[是能可会再同])", ""),
            ("(?<![但于])(是|会|可以|能|属于|位于)", r"不\1"),
            ("(?<![所拥具含])有", "没有"),
        ]
    else:
        changes = [
            (r" (?:not|never)\b(?! only)", ""),
            (AUXILIARY, r"\1 not"),
            (r" ([a-z]{3,}ed)\b", r" never \1"),
        ]
    return next(
        (
            mutated
            for pattern, replacement in changes
            if (mutated := re.sub(pattern, replacement, text, count=1)) != text
        ),
        None,
    )


def swap_names(text):
    """Swap the first two names in `text` that are separated by words and are not items of a list."""
    names = list(dict.fromkeys(extract_names(text)))
    for first_name, second_name in pairwise(names):
        before, _, rest = text.partition(first_name)
        middle, found, after = rest.partition(second_name)
        if (
            found
            and re.search(r"\w", middle)
            and not re.search(r"(?:\band|\bor|[和与及或、,])(?: the)?\s*$", middle)
        ):
            return before + second_name + middle + first_name + after
    return None


def respell_values(text):
    """Return `text` with equivalent spellings of its numbers and dates, which must pass verification."""
    mutated = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    mutated = re.sub(rf"\b(\d\d?) ({'|'.join(MONTHS)}) (\d{{4}})", r"\2 \1, \3", mutated)
    mutated = re.sub(r"(\d{4})年(\d\d?)月(\d\d?)日", r"\1-\2-\3", mutated)
    mutated = re.sub(r"\d{4}(?=年)", lambda m: "".join("〇一二三四五六七八九"[int(d)] for d in m[0]), mutated)
    for value, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2):
        mutated = re.sub(rf"(?<= ){word}(?= )", str(value), mutated)
    return mutated if mutated != text else None


def iterate_gold_sentences(name):
    documents, queries = datasets.load_dataset(name)
    documents_by_id = {document["id"]: document for document in documents}
    for query in queries:
        for document_id in query["relevant"]:
            text, title = documents_by_id[document_id]["text"], documents_by_id[document_id].get("title", "")
            document_sentences = [text[start:end] for start, end in find_sentence_spans(text)]
            gold = [
                sentence
                for sentence in document_sentences
                if any(answer in sentence for answer in query["answers"])
            ]
            if gold:
                yield (
                    query["text"],
                    gold[0],
                    [ClaimSource(sentence, title) for sentence in document_sentences],
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=["cmrc2018", "squad2", "hotpotqa"])
    parser.add_argument("--show", action="store_true", help="print the wrong verdicts")
    options = parser.parse_args()
    for name in options.sets:
        rng = random.Random(0)
        cases = list(iterate_gold_sentences(name))
        name_pool = sorted({found for _, gold, _ in cases for found in extract_names(gold)})
        flagged = defaultdict(list)
        for question, gold, sources in cases:
            document_names = sorted({found for source in sources for found in extract_names(source.text)})
            variants = {
                "unchanged": gold,
                "respelled": respell_values(gold),
                "number": mutate_number(gold, rng),
                "date": mutate_date(gold, rng),
                "name": mutate_name(gold, name_pool, rng),
                "name from the same file": mutate_name(gold, document_names, rng),
                "negation": flip_negation(gold),
                "parties": swap_names(gold),
            }
            for kind, claim in variants.items():
                if claim:
                    verdict = verify_claim(claim, sources, question)
                    flagged[kind].append(not verdict.supported)
                    if options.show and verdict.supported != (kind in ("unchanged", "respelled")):
                        print(f"{kind}: {verdict.label}\n  {gold}\n  {claim}")
        print(name)
        for kind in variants:
            if outcomes := flagged[kind]:
                print(f"  {kind:<24} {sum(outcomes) / len(outcomes):6.1%} flagged of {len(outcomes)}")


if __name__ == "__main__":
    main()
