"""Extracts from a sentence the short value that a question asks for."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from desktop_app.answer.across.lexicon import get_pattern
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.normalization import normalize_characters
from desktop_app.text.quantities import extract_quantities
from desktop_app.text.scripts import HAN

type ValueType = Literal[
    "law", "forum", "parties", "percent", "date", "duration", "amount", "person", "place", "number", "text",
    "row_amount",
]  # fmt: skip

_NAMED_TYPES: tuple[ValueType, ...] = ("law", "forum", "person", "place")
_NOUN_TYPES: tuple[ValueType, ...] = ("date", "percent", "duration", "amount", "person", "place")
_PREPOSITION = re.compile(r" (?:for|of|on|in|during|under|if|after) ")
_CURRENCIES = ("dollar", "yuan", "euro", "pound")
_DURATION_UNITS = ("year", "month", "week", "day", "hour", "minute")
# The types that can stand in for a type, as "30% of the price" does for an amount.
_SUBSTITUTE_TYPES: dict[ValueType, tuple[ValueType, ...]] = {
    "amount": ("percent",),
    "row_amount": ("amount", "number"),  # a table states the currency in a header
    "number": ("amount", "percent", "duration"),
}
_CLAUSE_BOUNDARY = re.compile(r"[,;] |(?<!\d),|[;。]| and | but ")
_LEADING_LABEL = re.compile(r"\s*(?:\d+(?:\.\d+)+\.?|\d+[.)]|第\w{1,8}条)\s")


class Value(NamedTuple):
    start: int
    end: int
    type: ValueType


def classify_value_type(plan: QuestionPlan) -> ValueType:
    def find_type(*value_types: ValueType) -> ValueType | None:
        return next((t for t in value_types if get_pattern(f"asks_{t}").search(plan.asking_text)), None)

    if plan.answer_type in ("yes_no", "reason", "steps"):
        return "text"
    if plan.answer_type == "duration":
        return "duration"
    if value_type := find_type("law", "forum", "parties"):
        return value_type
    if plan.answer_type in ("person", "place"):
        return "person" if plan.answer_type == "person" else "place"
    if plan.answer_type == "amount":
        return find_type("percent") or "amount"
    if plan.answer_type == "date":
        return "date"
    # The last noun of a compound is its head: "rent-free period" is a duration, and "notice fee" an amount.
    for text in (_PREPOSITION.split(plan.asking_text)[0], plan.asking_text):
        ends = {
            value_type: match.end()
            for value_type in _NOUN_TYPES
            for match in get_pattern(f"asks_{value_type}").finditer(text)
        }
        if ends:
            return max(ends, key=ends.__getitem__)
    return "number" if plan.answer_type == "number" else "text"


def join_lines(text: str) -> str:
    """Return `text` on one line. A line such as "Due date: 4 May" stays a clause of its own."""
    text = re.sub(r"\n(?=[^\n:：]{1,30}[:：])", "; ", text)
    return " ".join(re.sub(rf"(?<=[{HAN}])\r?\n(?=[{HAN}])", "", text).split())


def find_values(text: str, value_type: ValueType) -> list[Value]:
    """Return the values of `value_type` in the single-line `text`, or else those of a substitute type."""
    text = normalize_characters(text)
    if value_type in _NAMED_TYPES:
        matches = get_pattern(f"{value_type}_value").finditer(text)
        return [Value(*match.span(match.lastindex or 0), value_type) for match in matches]
    values = list(iter_quantity_values(text))
    return [value for value in values if value.type == value_type] or [
        value for value in values if value.type in _SUBSTITUTE_TYPES.get(value_type, ())
    ]


def extract_value(text: str, value_type: ValueType, rate_context: Callable[[str], float]) -> str | None:
    """Return the value of `value_type` in `text`, or None if there is none or it is ambiguous.

    Among several values, the one wins whose clause `rate_context` rates highest.
    """
    boundaries = [0, *(m.end() for m in _CLAUSE_BOUNDARY.finditer(normalize_characters(text))), len(text)]
    ratings: dict[str, float] = {}
    for start, end, _ in find_values(text, value_type):
        low, high = (
            max(boundary for boundary in boundaries if boundary <= start),
            min(boundary for boundary in boundaries if boundary >= end),
        )
        value = text[start:end]
        ratings[value] = max(ratings.get(value, 0), rate_context(text[low:high]))
    best = [value for value, rating in ratings.items() if rating == max(ratings.values())]
    return best[0] if len(best) == 1 else None


def iter_quantity_values(text: str) -> Iterator[Value]:
    """Yield the quantities of `text` with their currency signs and units, except for a clause's number."""
    label = _LEADING_LABEL.match(text)
    for previous, quantity in pairwise([None, *extract_quantities(text)]):
        assert quantity
        start, end = quantity.start, quantity.end
        prefix = get_pattern("value_prefix").search(text, max(0, start - 5), start)
        if (
            not (quantity.certain or prefix)
            or quantity.unit in ("ordinal", "time")
            or (label and start < label.end())
        ):
            continue
        value_type: ValueType = "number"
        if quantity.days:
            value_type = "date"
        elif quantity.unit == "percent" or (prefix and prefix[0].endswith("之")):
            value_type = "percent"
        elif quantity.unit in _CURRENCIES:
            value_type = "amount"
        elif quantity.unit in _DURATION_UNITS:
            value_type = "duration"
        elif unit := get_pattern("time_unit").match(text, end):  # "ninety (90) days"
            value_type, end = "duration", unit.end()
            if previous and previous.value == quantity.value and text[previous.end : start].strip() == "(":
                start = previous.start
        if value_type != "date" and (suffix := get_pattern("value_suffix").match(text, end)):
            end = suffix.end()
        yield Value(prefix.start() if prefix else start, end, value_type)
