"""Detects a claim that states a rule of its source without the rule's condition or exception."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from desktop_app.answer.verification.alignment import (
    ClaimTokens,
    contains_run,
    split_clauses,
    sum_matched_weight,
)
from desktop_app.answer.verification.claims import ClaimSource, ClaimToken, normalize_claim
from desktop_app.answer.verification.lexicon import get_pattern
from desktop_app.messages import Message

_MIN_RULE_SHARE = 0.5  # of the rule or of the claim, whichever is shorter
_MIN_CONDITION_SHARE = 0.6
_MIN_MARKED_CONDITION_SHARE = 0.2  # suffices if the answer has its own "if" or "unless"
_MAX_LABEL_CHARACTERS = 120


class _Condition(NamedTuple):
    is_exception: bool
    tokens: ClaimTokens
    rule: ClaimTokens  # the statement that it limits
    remainder: ClaimTokens  # its sentence without it


def find_dropped_condition(
    claim: ClaimTokens,
    context: ClaimTokens,
    sources: Sequence[ClaimSource],
    source_tokens: Sequence[ClaimTokens],
    cited: Sequence[int],
) -> Message | None:
    """Return an error for a condition that is in neither `claim` nor `context`.

    `context` holds the question and the answer's other sentences. `cited` indexes `sources`.
    """
    for index in cited:
        text = normalize_claim(sources[index].text)
        candidates = [(text, condition) for condition in _find_conditions(text, source_tokens[index])]
        for following in sources[index + 1 : index + 2]:
            following_text = normalize_claim(following.text)
            if following.context == sources[index].context and get_pattern("exception_sentence").match(
                following_text
            ):
                candidates.append(
                    (
                        following_text,
                        _Condition(
                            True, source_tokens[index + 1], source_tokens[index], source_tokens[index]
                        ),
                    )
                )
        for condition_text, condition in candidates:
            if _is_dropped(condition, claim, context):
                first, last = condition.tokens[0], condition.tokens[-1]
                return Message(
                    "verification.exception_dropped"
                    if condition.is_exception
                    else "verification.condition_dropped",
                    text=condition_text[first.start : last.start + len(last.text)][:_MAX_LABEL_CHARACTERS],
                )
    return None


def _is_dropped(condition: _Condition, claim: ClaimTokens, context: ClaimTokens) -> bool:
    rule_weight = min(_sum_weight(condition.rule), _sum_weight(claim))
    if not rule_weight or sum_matched_weight(claim, condition.rule) < _MIN_RULE_SHARE * rule_weight:
        return False
    words = [token for token in condition.tokens if token.weight]
    # A verbatim copy of the rule repeats words of the condition without stating it.
    claim_keys, remainder_keys, rule_keys = (
        [token.key for token in tokens if token.weight]
        for tokens in (claim, condition.remainder, condition.rule)
    )
    if contains_run(remainder_keys, claim_keys) and contains_run(claim_keys, rule_keys):
        return sum_matched_weight(words, context) < _MIN_CONDITION_SHARE * _sum_weight(words) and not (
            _has_marked_clause(context, words)
        )
    distinctive = [token for token in words if not token.is_in(condition.remainder)] or [
        token for token in words if not token.is_in(condition.rule)
    ]
    has_marker = _has_marked_clause(claim, distinctive) or _has_marked_clause(context, distinctive)
    min_share = _MIN_MARKED_CONDITION_SHARE if has_marker else _MIN_CONDITION_SHARE
    return sum_matched_weight(distinctive, [*claim, *context]) < min_share * _sum_weight(distinctive)


def _has_marked_clause(tokens: ClaimTokens, words: ClaimTokens) -> bool:
    """Return whether a conditional clause of `tokens` contains one of `words`."""
    return any(
        any(token.kind == "condition" for token in clause) and sum_matched_weight(words, clause)
        for clause in split_clauses(tokens)
    )


def _find_conditions(text: str, tokens: ClaimTokens) -> Iterator[_Condition]:
    """Yield the conditions in `tokens`. A semicolon in `text` ends the statement that one limits."""
    previous: list[ClaimToken] = []
    label_length = len(text) - len(get_pattern("clause_label").sub("", text))
    tokens = [token for token in tokens if token.start >= label_length]
    for _, group in groupby(tokens, lambda token: text.count(";", 0, token.start)):
        statement = list(group)
        for index, marker in enumerate(statement):
            if marker.kind != "condition":
                continue
            start, end = _find_scope(statement, index)
            before, after = statement[:start], statement[end:]
            is_leading = marker.key == "trailing_condition" or (
                marker.key != "trailing_exception" and (not before or before[-1].key in ("and", "or"))
            )
            if marker.key == "trailing_exception" or (after[1:2] and after[1].kind == "and"):
                after = []  # what follows is another statement
            rule = after if is_leading and _sum_weight(after) else before + after
            remainder = [token for token in tokens if token not in statement[start:end]]
            yield _Condition(
                "exception" in marker.key,
                statement[start:end],
                rule if _sum_weight(rule) else previous,
                remainder,
            )
        previous = statement


def _find_scope(statement: ClaimTokens, index: int) -> tuple[int, int]:
    """Return the range of the clause that the marker at `index` opens, or closes if it is a trailing one."""
    marker = statement[index]
    commas = [i for i, token in enumerate(statement) if token.key == ","]
    if marker.key.startswith("trailing"):
        return max((i + 1 for i in commas if i < index), default=0), index + 1
    # "If, at any time, ..." has an empty first clause.
    return index, next((i for i in commas if _sum_weight(statement[index:i])), len(statement))


def _sum_weight(tokens: ClaimTokens) -> int:
    return sum(token.weight for token in tokens)
