"""Applies seeded edits to a document's paragraphs, and checks the reported changes against them."""

import random
import re
import textwrap
from typing import NamedTuple

from desktop_app.comparison.differences import Content
from desktop_app.comparison.documents import compare_contents
from desktop_app.text.analysis import analyze_part
from desktop_app.text.blocks import Block, Part
from desktop_app.text.numerals import parse_numeral
from desktop_app.text.passages import split_passages
from desktop_app.text.scripts import detect_language, has_han

EDIT_KINDS = ("value", "negation", "insertion", "deletion", "move")
_VALUE = re.compile(
    r"(?<=[a-z] )\d+(?= [a-z])|(?<=\()\d\d(?=\) [a-z])"
    r"|(?<![第零一二三四五六七八九十百千])[二三五六]十?(?=[日年倍]|个月)"
)
_MODAL = re.compile(r"\b(?:shall|will|may) (?!not)|应当|可以")
_ARTICLE = re.compile(r"第([零一二三四五六七八九十百千]+)条")
_SECTION = re.compile(r"(?:(?<=Section\s)|^)(\d+)(?=\.\d+\b)")


class Edit(NamedTuple):
    kind: str
    before: int | None  # paragraph index
    after: int | None


def make_content(text):
    part = Part(text, [Block(0, len(text))], is_prose=True)
    analyze_part(part, "document.txt")
    return Content(split_passages(part), part.structure, part.profile)


def split_paragraphs(text):
    text = re.sub(r"(?m)(?:^|(?<=\s\s))(\(\w{1,4}\)|Section\s\d+\.\d+)\s{2,}(?=[A-Za-z])", r"\1 ", text)
    return [" ".join(part.split()) for part in re.split(r"\n|\s{3,}", text) if part.strip()]


def wrap_paragraph(paragraph):
    if paragraph.count(" ") < len(paragraph) / 15 and has_han(paragraph):
        return "\n".join(paragraph[start : start + 38] for start in range(0, len(paragraph), 38))
    return textwrap.fill(paragraph, 88)


def renumber_paragraphs(paragraphs):
    """Shift each article or section number that the document has, in its label and in references to it."""
    articles = {match[0] for text in paragraphs if (match := _ARTICLE.match(text))}
    sections = {match[1] for text in paragraphs if (match := re.match(r"(?:Section )?(\d+\.\d+)[. ]", text))}

    def shift_article(match):
        return f"第{parse_numeral(match[1]) + 1}条" if match[0] in articles else match[0]

    def shift_section(match):
        number = re.match(r"\d+\.\d+", match.string[match.start() :])[0]
        return str(int(match[1]) + 1) if number in sections else match[0]

    return [_SECTION.sub(shift_section, _ARTICLE.sub(shift_article, text)) for text in paragraphs]


def apply_edits(paragraphs, seed, edit_count):
    """Return the edited paragraphs and the edits. Only whole, distinct sentences are edited."""
    generator = random.Random(seed)
    is_chinese = detect_language("".join(paragraphs)) == "zh"
    eligible = [
        index
        for index in range(1, len(paragraphs) - 1)
        if len(paragraphs[index]) > (30 if is_chinese else 80)
        and not paragraphs[index][0].islower()
        and all(text.endswith((".", "。")) for text in paragraphs[index - 1 : index + 1])
        and paragraphs.count(paragraphs[index]) == 1
    ]
    generator.shuffle(eligible)
    entries = [[(index, text, None)] for index, text in enumerate(paragraphs)]
    edits, used = [], set()
    for index in eligible:
        if len(used) >= edit_count:
            break
        kind, text = EDIT_KINDS[len(used) % len(EDIT_KINDS)], paragraphs[index]
        if kind == "value" and not _VALUE.search(text):
            kind = "negation"
        if used & {index - 1, index, index + 1} or (kind == "negation" and not _MODAL.search(text)):
            continue
        if kind == "value":
            entries[index] = [(index, _VALUE.sub("九十七" if is_chinese else "97", text, 1), kind)]
        elif kind == "negation":
            entries[index] = [(index, _MODAL.sub("不得" if is_chinese else r"\g<0>not ", text, 1), kind)]
        elif kind == "insertion":
            code = generator.randrange(10**6)
            added = (
                f"灯塔看守每晚登记潮位编号{code}。"
                if is_chinese
                else f"Lighthouse keepers log tide gauge {code} nightly."
            )
            entries[index].append((None, added, kind))
        elif kind == "deletion":
            entries[index] = []
            edits.append(Edit(kind, index, None))
        else:
            targets = [i for i in eligible if abs(i - index) > 5 and not used & {i - 1, i, i + 1}]
            if not targets:
                continue
            entries[index] = []
            entries[targets[-1]].append((index, text, kind))
            used.add(targets[-1])
        used.add(index)
    flat = [entry for group in entries for entry in group]
    edits += [Edit(kind, index, position) for position, (index, _, kind) in enumerate(flat) if kind]
    return [text for _, text, _ in flat], edits


def find_errors(paragraphs, seed, *, edit_count=12, is_wrapped=False, is_renumbered=False):
    """Return the edits, those that were not reported as their kind, and the changes that match no edit."""
    edited, edits = apply_edits(paragraphs, seed, edit_count)
    if is_renumbered:
        edited = renumber_paragraphs(edited)
    separator = "\n" if is_wrapped else "\n\n"
    edited = [wrap_paragraph(text) for text in edited] if is_wrapped else edited
    differences = compare_contents(
        make_content("\n\n".join(paragraphs)), make_content(separator.join(edited))
    )
    spans = _list_spans(paragraphs, 2), _list_spans(edited, len(separator))
    expected_kinds = {"insertion": "added", "deletion": "removed", "move": "moved"}
    missed, explained = [], set()
    for edit in edits:
        matching = [
            position
            for position, (change, *sides) in enumerate(differences)
            if change.kind == expected_kinds.get(edit.kind, "changed")
            and (change.is_material or edit.kind in expected_kinds)
            and all(
                index is None or (side[0] < spans[n][index][1] and side[1] > spans[n][index][0])
                for n, (side, index) in enumerate(zip(sides, edit[1:], strict=True))
            )
        ]
        explained.update(matching)
        if not matching:
            missed.append((edit.kind, edited[edit.after] if edit.before is None else paragraphs[edit.before]))
    return edits, missed, [d.change for position, d in enumerate(differences) if position not in explained]


def _list_spans(paragraphs, separator_length):
    spans, offset = [], 0
    for text in paragraphs:
        spans.append((offset, offset + len(text)))
        offset += len(text) + separator_length
    return spans
