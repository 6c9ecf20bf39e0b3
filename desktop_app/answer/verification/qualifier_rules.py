"""Rules that detect a changed bound, comparative or modal verb, and a yes or no that does not follow."""

from collections.abc import Sequence
from itertools import takewhile

from desktop_app.answer.verification.alignment import (
    ClaimTokens,
    contains_run,
    count_common_prefix,
    get_keys,
    split_clauses,
    sum_matched_weight,
)
from desktop_app.answer.verification.claims import QUALIFIER_KINDS, ClaimToken
from desktop_app.answer.verification.lexicon import get_pattern
from desktop_app.messages import Message

_CONTEXT_TOKENS = 6
_MIN_RESTATED_SHARE = 0.8  # of the question's weight, above which a claim affirms the question
_CONFLICTS = [
    {"upper", "lower"},
    {"required", "permitted"},
    {"prohibited", "exempt"},
    {"condition", "exception"},
]


def find_qualifier_conflict(claim: ClaimTokens, sources: Sequence[ClaimTokens]) -> Message | None:
    """Return an error if a qualifier of `claim` aligns best with its opposite in `sources`."""
    claim, sources = _order_tokens(claim), list(map(_order_tokens, sources))
    for index, qualifier in enumerate(claim):
        if qualifier.kind not in QUALIFIER_KINDS:
            continue
        candidates = [
            (_score_alignment(claim, index, source, source_index), token.key == qualifier.key, token)
            for source in sources
            for source_index, token in enumerate(source)
            if token.key == qualifier.key or _is_conflict(qualifier, token)
        ]
        if not candidates:
            continue
        score, is_same, aligned = max(candidates, key=lambda candidate: candidate[:2])
        # The modal of a reworded or moved verb aligns with nothing, but must still be in the source.
        is_unmatched = (
            qualifier.kind == "modal"
            and not any(is_same for _, is_same, _ in candidates)
            and not any(_is_plain_verb(_get_context(claim, index, 1), source) for source in sources)
        )
        if not is_same and (score or is_unmatched):
            return _describe_conflict(qualifier, aligned)
    return None


def find_translation_error(claim: ClaimTokens, source: ClaimTokens) -> Message | None:
    """Return an error if `claim` has a bound or modal verb of which `source` has only the opposite."""
    for qualifier in claim:
        opposite = next((token for token in source if _is_conflict(qualifier, token)), None)
        if opposite and qualifier.kind != "condition" and qualifier.key not in get_keys(source):
            return _describe_conflict(qualifier, opposite)
    return None


def contradicts_yes_or_no(is_yes: bool, claim: ClaimTokens, question: ClaimTokens) -> bool:
    """Return whether `claim` denies `question` after a yes, or merely affirms it after a no."""
    if any(token.kind == "negation" for token in question):
        return False  # a yes to a negative question is ambiguous
    if is_yes:
        statement = list(
            takewhile(lambda token: token.kind != "condition", next(iter(split_clauses(claim)), []))
        )
        return any(
            token.kind == "negation" and any(t.is_in(question) for t in statement[index:] if t.weight)
            for index, token in enumerate(statement)
        )
    if any(
        token.kind in ("negation", "bound", "condition")
        or any(_is_conflict(token, other) for other in question)
        or (token.weight and not token.is_in(question) and (token.kind != "word" or token.key == "only"))
        for token in claim
    ):
        return False
    return sum_matched_weight(question, claim) > _MIN_RESTATED_SHARE * sum(t.weight for t in question)


def _is_plain_verb(verb_phrase: ClaimTokens, source: ClaimTokens) -> bool:
    """Return whether `source` has `verb_phrase` in a clause in which no modal verb precedes it.

    "The tenant pays" supports "the tenant must pay", whatever else the tenant may do.
    """
    subject_only = (list(takewhile(lambda t: t.kind != "modal", clause)) for clause in split_clauses(source))
    return any(contains_run(get_keys(tokens), get_keys(verb_phrase[:2])) for tokens in subject_only)


def _is_conflict(qualifier: ClaimToken, other: ClaimToken) -> bool:
    return qualifier.kind == other.kind != "word" and {qualifier.key, other.key} in _CONFLICTS


def _describe_conflict(qualifier: ClaimToken, expected: ClaimToken) -> Message:
    if qualifier.kind == "bound":
        return Message("verification.bound_reversed", expected=expected.text, actual=qualifier.text)
    return Message(
        "verification.modal_mismatch" if qualifier.kind == "modal" else "verification.condition_reversed"
    )


def _order_tokens(tokens: ClaimTokens) -> list[ClaimToken]:
    """Return the content words and qualifiers, with "10 or more" in the order of "at least 10"."""
    ordered: list[ClaimToken] = []
    for token in tokens:
        is_suffix = token.kind == "bound" and get_pattern("bound_suffix").match(token.text)
        if is_suffix and ordered and ordered[-1].kind == "quantity":
            ordered.insert(-1, token)
        elif token.weight or token.kind in QUALIFIER_KINDS:
            ordered.append(token)
    return ordered


def _get_context(tokens: ClaimTokens, index: int, step: int) -> list[ClaimToken]:
    side = tokens[index + 1 :] if step > 0 else tokens[:index][::-1]
    return list(side[:_CONTEXT_TOKENS])


def _find_bounded_quantity(following: ClaimTokens) -> ClaimToken | None:
    nearest = next((token for token in following[:3] if token.kind in ("quantity", "bound")), None)
    return nearest if nearest and nearest.kind == "quantity" else None


def _score_alignment(claim: ClaimTokens, index: int, source: ClaimTokens, source_index: int) -> float:
    """Return how much context two qualifiers share, or 0 if they do not qualify the same thing."""
    (before, source_before), (after, source_after) = (
        (_get_context(claim, index, step), _get_context(source, source_index, step)) for step in (-1, 1)
    )
    shared_before = count_common_prefix(get_keys(before), get_keys(source_before))
    shared_after = count_common_prefix(get_keys(after), get_keys(source_after))
    if claim[index].kind == "modal":
        is_anchored = any(token.is_in(source_after[:4]) for token in after[:2] if token.weight)
    elif quantity := _find_bounded_quantity(after):
        is_anchored = quantity.is_in(source_after[:3]) or shared_before > 1
    else:
        is_anchored = bool(shared_before or shared_after) and not (
            source_after and source_after[0].kind == "quantity" and shared_after == 0
        )
    nearby = sum(token.is_in(source_before + source_after) for token in before + after)
    return is_anchored * (shared_before + 2 * shared_after + nearby / 2)
