"""Detects a claim that adds a negation to its source, or drops one."""

from collections.abc import Sequence

from desktop_app.answer.verification.alignment import (
    ClaimTokens,
    get_keys,
    is_verbatim,
    select_covering_sources,
    split_clauses,
)
from desktop_app.answer.verification.claims import ClaimToken
from desktop_app.messages import Message


def find_negation_error(claim: list[ClaimToken], evidence: list[list[ClaimToken]]) -> Message | None:
    is_mismatch = not is_verbatim(claim, evidence) and _has_scope_mismatch(claim, evidence)
    return Message("answer.negation_mismatch") if is_mismatch else None


def has_negation(tokens: Sequence[ClaimToken]) -> bool:
    return any(token.kind == "negation" for token in tokens)


def _has_scope_mismatch(claim: ClaimTokens, sources: Sequence[ClaimTokens]) -> bool:
    """Return whether a clause of `claim` adds a negation, or drops one while retaining its scope."""
    source_clauses = [clause for source in sources for clause in split_clauses(source)]
    for clause in split_clauses(claim):
        if get_keys(clause) in map(get_keys, source_clauses):
            continue
        aligned = [
            source_clauses[index]
            for index in select_covering_sources(clause, source_clauses, max_sources=3, min_gain=3)
        ]
        negation_count = len(_find_negation_scopes(clause))
        scopes = [scope for source in aligned for scope in _find_negation_scopes(source)]
        retained_count = sum(
            not scope or scope[0].is_in(clause) or _is_mostly_in(scope, clause) for scope in scopes
        )
        if negation_count < retained_count or (
            negation_count > len(scopes) and any(token.weight for token in clause)
        ):
            return True
    return False


def _find_negation_scopes(clause: ClaimTokens) -> list[list[ClaimToken]]:
    """Return the first three content words after each negation in `clause`."""
    return [
        [token for token in clause[index + 1 :] if token.weight][:3]
        for index, negation in enumerate(clause)
        if negation.kind == "negation"
    ]


def _is_mostly_in(tokens: ClaimTokens, clause: ClaimTokens) -> bool:
    return 2 * sum(token.is_in(clause) for token in tokens) >= len(tokens)
