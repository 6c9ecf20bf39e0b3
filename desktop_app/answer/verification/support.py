"""Decides whether a claim's tokens occur in its sources, or can be computed from them."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

from desktop_app.answer.verification.claims import ClaimToken
from desktop_app.text.scripts import has_han

_MAX_OPERANDS = 12


def compute_overlap(claim: Sequence[ClaimToken], sources: Sequence[Sequence[ClaimToken]]) -> float:
    source_tokens = [token for source in sources for token in source]
    total = sum(token.weight for token in claim)
    supported_weight = sum(token.weight for token in claim if is_supported(token, source_tokens))
    return supported_weight / total if total else 0.0


def is_supported(token: ClaimToken, source_tokens: Sequence[ClaimToken]) -> bool:
    return (
        token.is_in(source_tokens)
        or _is_split_date(token, source_tokens)
        or _is_spelled_in(token, source_tokens)
    )


def _is_spelled_in(fact: ClaimToken, source_tokens: Sequence[ClaimToken]) -> bool:
    """Return whether `fact` occurs with other token boundaries: 北京 in 北京市, "DEC 0054" as "DEC-0054"."""
    if has_han(fact.key):
        return fact.key in "".join(token.text for token in source_tokens)
    written = fact.text.lower()
    if fact.kind == "code":
        return fact.key in (a.text.lower() + b.text for a, b in pairwise(source_tokens))
    return any(
        token.kind == "code" and written in re.findall(r"\d+|[a-z]+", token.key) for token in source_tokens
    )


def _is_split_date(fact: ClaimToken, source_tokens: Sequence[ClaimToken]) -> bool:
    """Return whether `fact` is a date whose year occurs separately: "In 2024 ... on 5 March"."""
    quantities = [token.quantity for token in source_tokens if token.quantity]
    return any(
        any((None, month, day) in quantity.days for quantity in quantities)
        and any(
            quantity.value == year or year in (other[0] for other in quantity.days) for quantity in quantities
        )
        for year, month, day in (fact.quantity.days if fact.quantity else ())
        if year
    )


def find_operand_sources(fact: ClaimToken, texts: Sequence[Sequence[ClaimToken]]) -> list[int]:
    """Return the indexes of the `texts` whose numbers have `fact` as their sum or difference."""
    if not fact.quantity or fact.quantity.value is None:
        return []
    numbers = [
        (index, token.quantity.value)
        for index, tokens in enumerate(texts)
        for token in tokens
        if token.kind == "quantity" and token.quantity and token.quantity.value
        if token.quantity.unit == fact.quantity.unit or not (token.quantity.unit and fact.quantity.unit)
    ][:_MAX_OPERANDS]
    for size in sorted({2, 3, 4, max(2, len(numbers))}):
        for group in combinations(numbers, size):
            values = [value for _, value in group]
            if fact.quantity.value in (sum(values), abs(values[0] - values[1]) if size == 2 else None):
                return [index for index, _ in group]
    return []
