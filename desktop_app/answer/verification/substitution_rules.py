"""Detects a number or name that the sources contain, but in another context than the claim gives it."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, dropwhile, pairwise

from desktop_app.answer.verification.alignment import (
    ClaimTokens,
    count_common_prefix,
    get_keys,
    is_comparable,
    split_clauses,
    sum_matched_weight,
)
from desktop_app.answer.verification.claims import FACT_KINDS, ClaimToken
from desktop_app.text.scripts import has_han

_CONTEXT_TOKENS = 4
_CONTEXT_WEIGHT = 10  # token weight on each side of a number, from which the claim must retain a word
_MAX_NAME_TOKENS = 8


def find_misplaced_fact(claim: ClaimTokens, sources: Sequence[ClaimTokens]) -> ClaimToken | None:
    """Return a fact whose context has another value in `sources`, such as the deposit stated as the rent."""
    for index, fact in enumerate(claim):
        if fact.kind not in FACT_KINDS:
            continue
        match_score = mismatch_score = 0
        for source in sources:
            for source_index, source_token in enumerate(source):
                if fact.matches(source_token) or source_token.matches(fact):
                    match_score = max(match_score, _score_context_match(claim, index, source, source_index))
                elif is_comparable(fact, source_token) and not _is_kept_party(source_token, claim, source):
                    mismatch_score = max(
                        mismatch_score, _score_context_match(claim, index, source, source_index)
                    )
        if mismatch_score > match_score + (fact.kind == "name") and mismatch_score >= 2:
            return fact
    return None


def find_misattributed_number(claim: ClaimTokens, sources: Sequence[ClaimTokens]) -> ClaimToken | None:
    """Return a number that `sources` attribute to another subject than `claim` does, or None."""
    words = [token for token in claim if token.weight and token.kind != "quantity"]
    for clause in split_clauses(claim):
        clause_words = [token for token in clause if token in words] or words
        for fact in (token for token in clause if token.kind == "quantity"):
            occurrences = [
                (source, index) for source in sources for index, t in enumerate(source) if fact.matches(t)
            ]
            if not (clause_words and occurrences):
                continue
            contexts = [_get_nearby_words(source, index) for source, index in occurrences]
            if all(context and not any(token.is_in(words) for token in context) for context in contexts):
                return fact
            matched_weight = max(sum_matched_weight(clause_words, source) for source, _ in occurrences)
            if any(
                sum_matched_weight(clause_words, other) >= matched_weight + 2
                and any(is_comparable(fact, r) and not r.is_in(claim) for r in other)
                for other in sources
            ):
                return fact
    return None


def _get_nearby_words(source: ClaimTokens, index: int) -> list[ClaimToken]:
    """Return the content words within `_CONTEXT_WEIGHT` on each side of `source[index]`."""
    nearby_words: list[ClaimToken] = []
    for side in (source[:index][::-1], source[index + 1 :]):
        words = [token for token in side if token.weight and token.kind != "quantity"]
        sizes = accumulate(token.weight for token in words)
        nearby_words += (token for token, size in zip(words, sizes, strict=True) if size <= _CONTEXT_WEIGHT)
    return nearby_words


def find_substituted_name(claim: ClaimTokens, source: ClaimTokens) -> str | None:
    """Return out-of-vocabulary Chinese text that replaces a name of `source` in `claim`, or None."""
    claim_keys, source_keys = ["^", *get_keys(claim), "$"], ["^", *get_keys(source), "$"]
    for operation, i, j, first, last in SequenceMatcher(
        None, claim_keys, source_keys, autojunk=False
    ).get_opcodes():
        inserted, replaced = claim[i - 1 : j - 1], source[first - 1 : last - 1]
        is_name = len(replaced) <= _CONTEXT_TOKENS and any(token.kind == "name" for token in replaced)
        if operation == "replace" and len(inserted) <= _MAX_NAME_TOKENS and is_name:
            context_length = count_common_prefix(
                reversed(claim_keys[:i]), reversed(source_keys[:first])
            ) + count_common_prefix(claim_keys[j:], source_keys[last:])
            text = "".join(token.text for token in inserted)
            unknown = has_han(text) and text not in "".join(token.text for token in source)
            if (
                context_length >= _CONTEXT_TOKENS
                and unknown
                and not any(token.is_in(claim) for token in replaced)
            ):
                return text
    return None


def find_relabeled_number(
    claim: ClaimTokens, source: ClaimTokens, others: Sequence[ClaimTokens]
) -> ClaimToken | None:
    """Return a number whose label was replaced by a word of `others` ("rent" for "deposit"), or None."""
    matcher = SequenceMatcher(None, get_keys(claim), get_keys(source), autojunk=False)
    for (operation, i, j, first, last), (_, _, end, _, _) in pairwise(matcher.get_opcodes()):
        inserted, replaced = (
            [token for token in tokens if token.kind == "word"] for tokens in (claim[i:j], source[first:last])
        )
        if (
            operation != "replace"
            or not inserted
            or not replaced
            or replaced[-1].is_in(claim)
            or inserted[-1].is_in(source)
        ):
            continue
        if any(map(inserted[-1].is_in, others)):
            following = claim[j : min(end, j + 2)]
            if fact := next((t for t in following if t.quantity and t.clause == inserted[-1].clause), None):
                return fact
    return None


def _is_kept_party(source_token: ClaimToken, claim: ClaimTokens, source: ClaimTokens) -> bool:
    """Return whether `source_token` is a name that `claim` retains.

    `has_swapped_parties` checks its order.
    """
    return source_token.kind == "name" and get_keys(claim).count(source_token.key) >= get_keys(source).count(
        source_token.key
    )


def _score_context_match(claim: ClaimTokens, index: int, source: ClaimTokens, source_index: int) -> int:
    """Return the weight of the context that two facts share. Items of one list share a context."""
    score = 0
    for step in (-1, 1):
        claim_context, source_context = (
            _get_adjacent_tokens(claim, index, step),
            _get_adjacent_tokens(source, source_index, step),
        )
        shared = claim_context[: count_common_prefix(get_keys(claim_context), get_keys(source_context))]
        if any(token.weight for token in shared):
            score += sum(token.weight or 1 for token in shared)
    return score


def _get_adjacent_tokens(tokens: ClaimTokens, index: int, step: int) -> list[ClaimToken]:
    kind = tokens[index].kind
    side = list(tokens[index + 1 :] if step > 0 else reversed(tokens[:index]))
    if kind == "name" or (side and side[0].kind == "and"):
        side = list(dropwhile(lambda token: token.kind in (kind, "and"), side))
    return [token for token in side if token.kind != "and"][:_CONTEXT_TOKENS]
