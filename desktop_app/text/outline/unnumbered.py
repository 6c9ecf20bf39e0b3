"""Finds sections without a number or a style: plain headings, questions and groups of labelled values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from desktop_app.text.outline.lines import Line, get_width, has_terminator, is_title, is_title_case
from desktop_app.text.outline.nodes import Node
from desktop_app.text.structure_lexicon import get_pattern

_UNDERLINE = re.compile(r"([=~^*-])\1{2,}")
_FIELD = re.compile(
    r"(?:[-*] )?[*_]{0,2}([^\W\d][\w /]{0,24}?)[*_]{0,2}(?::[*_]{0,2}(?:\s+|$)|：[*_]{0,2}\s*)"
)
_MAX_QUESTION_LENGTH = 200
_MAX_GROUP_LINES = 40


def iter_plain_headings(lines: Sequence[Line], has_styles: bool) -> Iterator[Node]:
    """Yield the lines that are headings by their layout. With `has_styles`, only those of known meaning."""
    underlines: dict[str, int] = {}
    closing = get_pattern("closing")
    for index, (line, following) in enumerate(pairwise(lines)):
        text = line.text
        if line.level:
            continue
        if closing.match(text):
            yield Node(line.start, line.start)
        elif len(text) > 80:
            continue
        elif get_pattern("references_heading").match(text):
            yield Node(line.start, line.end, title=text.rstrip(":："), depth=1)
        elif has_styles:
            continue
        elif not following.starts_paragraph and _UNDERLINE.fullmatch(following.text):
            if is_title(text) and abs(len(following.text) - get_width(text)) <= max(3, len(text)):
                depth = underlines.setdefault(following.text[0], len(underlines) + 1)
                yield Node(line.start, following.end, title=text, depth=depth)
        elif index and _is_plain_heading(lines, index):
            yield Node(line.start, line.end, title=text.strip("*_"), depth=8 if text.isupper() else 9)


def _is_plain_heading(lines: Sequence[Line], index: int) -> bool:
    previous, line, following = lines[index - 1 : index + 2]
    text = line.text
    is_separated = line.starts_paragraph and not previous.text.endswith((":", "：", ","))
    if not (is_separated or previous.text.endswith((".", "。"))) or text.endswith("."):
        return False
    if (
        following.text[0].islower()
        or re.search(r"[:|@$£€=]|\d\d|^\W*\d|^\[|-\d$", text)
        or not is_title(text)
    ):
        return False
    if get_pattern("salutation").search(text) or get_pattern("cover_line").match(text) or get_width(text) < 4:
        return False
    if not is_title_case(text) and (get_width(text) > 40 or not (is_separated or len(following.text) > 100)):
        return False
    # A heading is followed by prose, unlike a line of an address, a list or a signature.
    if text.isupper() and re.match(r"1(?:\.1)?\.?\s", following.text):
        return True
    if following.text[0].isdigit() and not following.starts_paragraph:
        return False
    width = get_width(following.text)
    return "\t" not in following.text and (
        (width >= 60 and not is_title_case(following.text))
        or (width >= 24 and has_terminator(following.text) and not is_title(following.text))
    )


def iter_questions(lines: Sequence[Line]) -> Iterator[Node]:
    """Yield each question that has a label, or that has its own line in a list of questions."""
    question_label, answer_label = get_pattern("question_label"), get_pattern("answer_label")
    unlabelled = []
    for index, (line, following) in enumerate(pairwise(lines)):
        if line.level:
            continue
        is_question = line.text.rstrip("*_").endswith(("?", "？"))
        if label := question_label.match(line.text):
            answer_index = next(
                (
                    other
                    for other in range(index + 1, min(index + 5, len(lines)))
                    if answer_label.match(lines[other].text)
                ),
                index + 1 if is_question else None,
            )
            if answer_index is None and not re.search("[?？]", line.text):
                continue  # such as "Q1: revenue rose"
            question = lines[index : answer_index or index + 1]
            title = " ".join(member.text for member in question)[label.end() :].strip("*_ ")
            has_own_line = answer_index and len(title) <= _MAX_QUESTION_LENGTH
            body_start = question[-1].end if has_own_line else line.start
            yield Node(line.start, body_start, "question", title[:_MAX_QUESTION_LENGTH])
        elif (
            is_question
            and len(line.text) <= _MAX_QUESTION_LENGTH
            and re.match(r"[*_]{0,2}[^\W\da-z]", line.text)
            and (line.starts_paragraph or has_terminator(lines[index - 1].text))
            and not (following.level or following.text.endswith(("?", "？")) or _FIELD.match(line.text))
        ):
            unlabelled.append(Node(line.start, line.end, "question", line.text.strip("*_")))
    if unlabelled:
        faq = get_pattern("faq")
        start = next(
            (
                line.start
                for line in lines
                if len(line.text) < 80 and faq.search(line.text) and not has_terminator(line.text)
            ),
            None,
        )
        if start is not None or (len(unlabelled) >= 3 and len(unlabelled) * 6 >= len(lines)):
            yield from (node for node in unlabelled if node.start >= (start or 0))


def iter_field_groups(lines: Sequence[Line]) -> Iterator[Node]:
    """Yield each repetition of a group of labelled values, such as symptom, cause and fix."""
    fields = [
        (index, match)
        for index, line in enumerate(lines)
        if not line.level and (":" in line.text or "：" in line.text) and (match := _FIELD.match(line.text))
    ]
    names = [match[1].lower() for _, match in fields]
    counts = Counter(names)
    leader = ""
    starts: list[int] = []
    for position, name in enumerate(names):
        is_adjacent = position and fields[position][0] - fields[position - 1][0] <= _MAX_GROUP_LINES
        # After a label that does not recur and is far from the last leader, another label may lead.
        is_new_series = (
            not leader or not is_adjacent or (counts[names[position - 1]] < 2 and position - starts[-1] >= 6)
        )
        if counts[name] > 1 and (name == leader or is_new_series):
            leader = name
            starts.append(position)
    groups = [(start, frozenset(names[start:end][:12])) for start, end in pairwise([*starts, len(names)])]
    leader_counts = Counter(names[start] for start, members in groups if len(members) > 1)
    for start, members in groups:
        index, match = fields[start]
        is_problem = get_pattern("problem_label").search(names[start])
        repeated_count = sum(counts[name] > 1 for name in members)
        if leader_counts[names[start]] > 1 and repeated_count >= (2 if is_problem else 3):
            line = lines[index]
            title = (line.text[match.end() :] or lines[min(index + 1, len(lines) - 1)].text).rstrip("。.")
            yield Node(line.start, line.start, "question" if is_problem else "item", title[:80])
