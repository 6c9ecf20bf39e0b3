"""The type of answer that a question expects, and whether a text contains one."""

import re
from collections.abc import Sequence
from typing import Literal, get_args

from desktop_app.search.question.lexicon import get_pattern
from desktop_app.text.quantities import Quantity, extract_quantities

AnswerType = Literal[
    "duration", "amount", "identifier", "number", "date",
    "steps", "items", "person", "place", "reason", "yes_no", "other"
]  # fmt: skip
QUANTITY_TYPES: tuple[AnswerType, ...] = ("duration", "amount", "identifier", "number", "date")
# These are answered by a rule or an explanation, which need not repeat the words of the question.
OPEN_TYPES: tuple[AnswerType, ...] = ("steps", "items", "reason", "yes_no")

_TIME_UNITS = frozenset(["year", "month", "week", "day", "hour", "minute", "time"])
_IDENTIFIER = re.compile(r"(?<![$£€¥,.\d])\d{3,}(?![\d%元]|[,.]\d)|[A-Za-z]-?\d|\d-?[A-Z]")
_LEADING_LABEL = re.compile(r"\s*(?:\d+(?:\.\d+)*\.?\s|第\w{1,8}条)")


def classify_answer_type(normalized_question: str) -> AnswerType:
    answer_types: Sequence[AnswerType] = get_args(AnswerType)[:-1]
    return next((name for name in answer_types if get_pattern(name).search(normalized_question)), "other")


def has_answer_type(text: str, answer_type: AnswerType, given: Sequence[Quantity]) -> bool:
    """Return whether `text` has a value of `answer_type` other than the question's own `given` ones."""
    if answer_type not in QUANTITY_TYPES:
        return True
    if label := _LEADING_LABEL.match(text):
        text = text[label.end() :]
    if answer_type == "identifier":
        return bool(_IDENTIFIER.search(text))
    if answer_type in ("duration", "date") and get_pattern("time_expression").search(text.lower()):
        return True
    values = [
        quantity
        for quantity in extract_quantities(text)
        if quantity.certain and not any(quantity.is_entailed_by(other) for other in given)
    ]
    if answer_type == "amount":
        return any(
            not value.days and value.unit not in _TIME_UNITS and value.unit != "ordinal" for value in values
        )
    return bool(values)
