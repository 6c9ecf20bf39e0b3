"""Aligns the tokens of a claim with those of its sources. The rule modules share these functions."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from desktop_app.answer.verification.claims import FACT_KINDS, ClaimToken

ClaimTokens = Sequence[ClaimToken]


def select_covering_sources(
    claim: ClaimTokens, sources: Sequence[ClaimTokens], max_sources: int, min_gain: int
) -> list[int]:
    """Return the indexes of a greedy cover of `claim`.

    Each source after the first must add `min_gain` weight.
    """
    selected: list[int] = []
    uncovered = [token for token in claim if token.weight]
    bigrams = {(a.key, b.key) for a, b in pairwise(claim)}

    def compute_gain(source: ClaimTokens) -> int:
        return sum(
            token.weight * (1 + (token.kind in FACT_KINDS)) for token in uncovered if token.is_in(source)
        )

    def score_source(index: int) -> tuple[float, int]:
        source = sources[index]
        shared_bigram_count = len(bigrams & {(a.key, b.key) for a, b in pairwise(source)})
        return compute_gain(source) + shared_bigram_count * (0.01 if selected else 0.5), -len(source)

    while sources and uncovered and len(selected) < max_sources:
        best = max(range(len(sources)), key=score_source)
        if compute_gain(sources[best]) < (min_gain if selected else 1):
            break
        selected.append(best)
        uncovered = [token for token in uncovered if not token.is_in(sources[best])]
    return selected


def sum_matched_weight(tokens: ClaimTokens, source: ClaimTokens) -> int:
    return sum(token.weight for token in tokens if token.is_in(source))


def is_verbatim(claim: list[ClaimToken], evidence: list[list[ClaimToken]]) -> bool:
    keys = get_keys(claim)
    return any(contains_run(get_keys(s), keys) for s in evidence)


def contains_run(keys: Sequence[str], run: Sequence[str]) -> bool:
    return "\0".join(["", *run, ""]) in "\0".join(["", *keys, ""])


def get_keys(tokens: ClaimTokens) -> list[str]:
    return [token.key for token in tokens]


def count_common_prefix(keys: Iterable[str], other_keys: Iterable[str]) -> int:
    count = 0
    for a, b in zip(keys, other_keys, strict=False):
        if a != b:
            break
        count += 1
    return count


def split_clauses(tokens: ClaimTokens) -> list[list[ClaimToken]]:
    return [
        [token for token in clause if token.key != ","]
        for _, clause in groupby(tokens, lambda token: token.clause)
    ]


def is_comparable(fact: ClaimToken, source_token: ClaimToken) -> bool:
    if fact.kind != source_token.kind or not (fact.quantity and source_token.quantity):
        return fact.kind == source_token.kind
    units = {fact.quantity.unit, source_token.quantity.unit} - {""}
    return bool(fact.quantity.days) == bool(source_token.quantity.days) and len(units) < 2
