"""Detects a party that takes the position that another party has in the source."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from desktop_app.answer.verification.alignment import ClaimTokens, contains_run, count_common_prefix, get_keys
from desktop_app.answer.verification.claims import FACT_KINDS
from desktop_app.answer.verification.lexicon import get_pattern
from desktop_app.text.scripts import has_han

_CONTEXT_TOKENS = 5
_MAX_PARTY_TOKENS = 8
_MIN_SINGLE_MARGIN = 5  # context weight by which one misplaced party suffices, without a second


class _Mention(NamedTuple):
    party: str
    before: ClaimTokens  # nearest first
    after: ClaimTokens


def has_misplaced_party(claim: ClaimTokens, sources: Sequence[ClaimTokens]) -> bool:
    """Return whether parties of `claim` have each other's context in `sources`."""
    source_mentions = [mention for source in sources for mention in _find_mentions(source)]
    replacements: set[tuple[str, str]] = set()
    for mention in _find_mentions(claim):
        scores: dict[str, int] = {}
        for other in source_mentions:
            scores[other.party] = max(scores.get(other.party, 0), _score_context(mention, other))
        if mention.party not in scores:
            continue
        for party, score in scores.items():
            margin = score - scores[mention.party]
            if margin >= _MIN_SINGLE_MARGIN:
                return True
            if margin > 0:
                replacements.add((mention.party, party))
    return any((second, first) in replacements for first, second in replacements)


def _find_mentions(tokens: ClaimTokens) -> list[_Mention]:
    """Return the names and role nouns of `tokens`. The parties of "A and B" share one context."""
    ranges = _find_party_ranges(tokens)
    party_indexes = {index for start, end in ranges for index in range(start, end)}
    mentions = []
    for start, end in ranges:
        first, last = start, end
        for other_start, other_end in reversed(ranges):
            if other_end < first and _is_conjunction(tokens[other_end:first]):
                first = other_start
        for other_start, other_end in ranges:
            if other_start > last and _is_conjunction(tokens[last:other_start]):
                last = other_end
        # Other parties are wildcards, because they may have been swapped too.
        before, after = (
            [
                tokens[i]._replace(key="", kind="link") if i in party_indexes else tokens[i]
                for i in side
                if tokens[i].key != "," and not (i in party_indexes and i - 1 in party_indexes)
            ][:_CONTEXT_TOKENS]
            for side in (range(first - 1, -1, -1), range(last, len(tokens)))
        )
        mentions.append(_Mention("".join(get_keys(tokens[start:end])), before, after))
    return mentions


def _is_conjunction(tokens: ClaimTokens) -> bool:
    return "".join(get_keys(tokens)) in ("and", "or", ",and", ",or") or (
        len(tokens) == 1 and tokens[0].kind == "and" and tokens[0].key != ","
    )


def _find_party_ranges(tokens: ClaimTokens) -> list[tuple[int, int]]:
    texts = [
        token.text if has_han(token.text) and (token.weight or token.key == "被") else f" {token.text} "
        for token in tokens
    ]
    ends = list(accumulate(map(len, texts)))
    roles = [
        (bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1) + 1)
        for match in get_pattern("party").finditer("".join(texts))
    ]
    is_role = {index for start, end in roles for index in range(start, end)}
    names = [
        list(run)
        for is_name, run in groupby(
            range(len(tokens)), lambda i: tokens[i].kind == "name" and i not in is_role
        )
        if is_name
    ]
    return sorted(roles + [(run[0], run[-1] + 1) for run in names])


def _score_context(mention: _Mention, other: _Mention) -> int:
    """Return the weight of the shared context, or 0 if only one of the two is in a passive clause."""
    if _is_passive(mention) != _is_passive(other):
        return 0
    score = 0
    for side, other_side in ((mention.before, other.before), (mention.after, other.after)):
        shared = side[: count_common_prefix(get_keys(side), get_keys(other_side))]
        score += sum(token.weight or 1 for token in shared) + (not side and not other_side)
    return score


def _is_passive(mention: _Mention) -> bool:
    return any(get_pattern("passive").fullmatch(t.key) for t in (*mention.before[:1], *mention.after[:3]))


def has_swapped_parties(claim: ClaimTokens, source: ClaimTokens) -> bool:
    """Return whether two parties around the same token sequence are in the opposite order in `source`."""
    claim_keys, source_keys = get_keys(claim), get_keys(source)
    for i in range(1, len(claim_keys) - 1):
        for j in range(1, len(source_keys) - 1):
            if claim_keys[i] != source_keys[j]:
                continue
            if claim_keys[i - 1] == source_keys[j - 1]:
                if (
                    _has_voice_mismatch(claim_keys[i + 1 : i + 3], source_keys[j + 1 : j + 3])
                    and claim[i].kind == "word"
                ):
                    return True
                continue
            size = count_common_prefix(claim_keys[i:], source_keys[j:])
            between = claim[i : i + size]
            if between[-1].kind == "and" or all(token.kind in (*FACT_KINDS, "and") for token in between):
                continue  # a reordered list
            # In a long sentence, a repeated word also aligns with its other occurrence.
            if contains_run(source_keys, claim_keys[i - 1 : i + size + 1]) or contains_run(
                claim_keys, source_keys[j - 1 : j + size + 1]
            ):
                continue
            if _is_crossed(claim_keys, i, source_keys, j, size) and _is_crossed(
                source_keys, j, claim_keys, i, size
            ):
                return True
    return False


def _is_crossed(keys: list[str], index: int, other_keys: list[str], other_index: int, size: int) -> bool:
    """Return whether the neighbors of a shared run of `size` keys are on opposite sides in `other_keys`."""
    after = other_keys[other_index + size : other_index + size + _MAX_PARTY_TOKENS]
    before = other_keys[max(0, other_index - _MAX_PARTY_TOKENS) : other_index]
    neighbors = [keys[index - 1], *keys[index + size : index + size + 1]]
    return len(neighbors) == 2 and "," not in neighbors and neighbors[0] in after and neighbors[1] in before


def _has_voice_mismatch(claim_keys: list[str], source_keys: list[str]) -> bool:
    """Return whether the keys after a verb differ in voice: "A employs B" and "A is employed by B"."""
    return any(
        a[:1] == ["by"] and a[1:] and a[1:] == b[:1]
        for a, b in ((claim_keys, source_keys), (source_keys, claim_keys))
    )
