"""Splits a question about several documents into the questions of a table's columns."""

import re
from typing import NamedTuple

from desktop_app.answer.across.lexicon import get_pattern
from desktop_app.text.lexicon import load_lexicon
from desktop_app.text.scripts import has_han


class QuestionColumn(NamedTuple):
    label: str
    question: str  # as it would be asked of one document


def parse_columns(asking_text: str) -> list[QuestionColumn]:
    text = get_pattern("table_request").sub("", asking_text).strip(" ,:")
    text = re.sub(r"\bdo(?= each\b)", "does", get_pattern("task_prefix").sub("", text))
    text = get_pattern("distributive").sub(_replace_marker, text)
    columns = []
    for part in get_pattern("question_separator").split(text):
        question = " ".join(part.split()).strip(" ,:.。!").lstrip("的")
        if not any(map(str.isalnum, question)):
            continue
        match = get_pattern("noun_question").match(question)
        if not match:
            label = question[0].upper() + question[1:] + ("？" if has_han(question) else "?")
            # A space keeps the segmenter from joining 是 to the word before it.
            columns.append(
                QuestionColumn(
                    label, re.sub("(?=是[多几什谁哪])", " ", re.sub(r"(?i)\beach one\b", "it", label))
                )
            )
            continue
        for noun in filter(
            None, get_pattern("noun_separator").split(match["nouns"] or match["chinese_nouns"])
        ):
            if match["nouns"]:
                columns.append(QuestionColumn(noun[0].upper() + noun[1:], f"What is the {noun}?"))
            else:
                columns.append(
                    QuestionColumn(noun, f"{noun} {question[match.end('chinese_nouns') :] or '是什么'}？")
                )
    rewordings = load_lexicon("operations")["column_questions"]
    return [
        QuestionColumn(label, rewordings.get(label.lower(), question))
        for label, question in dict.fromkeys(columns)
    ]


def _replace_marker(match: re.Match[str]) -> str:
    """Return "each one" for an "each" that is the subject of its question, and nothing for other markers."""
    text = match.string
    if not match[0].lower().endswith("each") or get_pattern("bare_each").search(text):
        return "each one" if match[0].lower().startswith("each") else ""
    return match[0]  # it qualifies a noun of the question, as in "the credit for each failure"
