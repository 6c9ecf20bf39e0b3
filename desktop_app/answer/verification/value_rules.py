"""Detects a value that the sources give for another period, row or column than the claim does."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from desktop_app.answer.verification.alignment import ClaimTokens, is_comparable
from desktop_app.answer.verification.claims import FACT_KINDS, ClaimSource, ClaimToken, normalize_claim
from desktop_app.messages import Message
from desktop_app.text.periods import Period, PeriodMention, find_periods

_CELL = re.compile(r"(?:^|; )(?:(?P<header>(?:(?!; ).)*?): )?(?P<value>.*?)(?=; |$)")


class _Cell(NamedTuple):
    tokens: ClaimTokens
    labels: ClaimTokens  # its header, and all cells of its row


class _Value(NamedTuple):
    token: ClaimToken
    period: Period | None
    cell: _Cell | None = None


def find_value_error(
    claim: ClaimTokens,
    claim_text: str,
    question: ClaimTokens,
    question_text: str,
    sources: Sequence[ClaimSource],
    source_tokens: Sequence[ClaimTokens],
) -> Message | None:
    """Return an error for a value of `claim` if another one in `sources` fits its period or labels."""
    if not any(token.kind in FACT_KINDS for token in claim):
        return None
    values = [
        value
        for source, tokens in zip(sources, source_tokens, strict=True)
        for value in (_find_cell_values if source.is_row else _find_prose_values)(
            tokens, source.text, source.context
        )
    ]
    for fact, period, _ in _find_prose_values(claim, claim_text, question_text):
        if period and _is_from_other_period(fact, period, values):
            return Message("verification.other_period", fact=fact.text)
    # If the claim joins statements, only a value's own one says which cell is meant.
    statements = [list(group) for _, group in groupby(claim, lambda token: token.kind == "and")]
    for statement in statements:
        for fact in (token for token in statement if token.kind in FACT_KINDS):
            has_peer = any(t.kind == "quantity" and t not in statement for t in claim) and any(
                t.weight and t.kind != "quantity" for t in statement
            )
            if _is_from_other_cell(fact, claim, question, values) and (
                not has_peer or _is_from_other_cell(fact, statement, question, values)
            ):
                return Message("verification.other_cell", fact=fact.text)
    return None


def remove_other_periods(tokens: ClaimTokens, text: str, claim_text: str) -> list[ClaimToken]:
    """Return the `tokens` of `text` without the periods that `claim_text` omits, and without their values."""
    claimed = [mention.period for mention in find_periods(normalize_claim(claim_text))]
    mentions = find_periods(normalize_claim(text))
    omitted = [mention for mention in mentions if not any(map(mention.period.overlaps, claimed))]
    if not claimed or len(omitted) in (0, len(mentions)):
        return list(tokens)
    periods = [mention.period for mention in omitted]
    values = [value.token for value in _find_prose_values(tokens, text, "") if value.period in periods]
    return [
        token for token in tokens if not values or (token not in values and not _is_period(token, omitted))
    ]


def _is_from_other_period(fact: ClaimToken, period: Period, values: Sequence[_Value]) -> bool:
    own = [value.period for value in values if fact.matches(value.token)]
    others = [v.period for v in values if not fact.matches(v.token) and is_comparable(fact, v.token)]
    return (
        bool(own)
        and all(other and not other.overlaps(period) for other in own)
        and any(other and other.overlaps(period) for other in others)
    )


def _is_from_other_cell(
    fact: ClaimToken, claim: ClaimTokens, question: ClaimTokens, values: Sequence[_Value]
) -> bool:
    own = [value.cell for value in values if fact.matches(value.token)]
    if not own or None in own:
        return False
    words = [token for token in claim if token.weight and token != fact]
    best = max(_score_labels(cell, words, question) for cell in own if cell)
    return any(
        _score_labels(cell, words, question) > best
        for token, _, cell in values
        if cell
        and is_comparable(fact, token)
        and not any(token.is_in(claim) for token in cell.tokens if token.weight)
    )


def _score_labels(cell: _Cell, words: ClaimTokens, question: ClaimTokens) -> tuple[int, int]:
    """Return the weight of the `words`, and then of the `question`, that the labels of `cell` contain."""
    claim_weight, question_weight = (
        sum({token.key: token.weight for token in tokens if token.is_in(cell.labels)}.values())
        for tokens in (words, question)
    )
    return claim_weight, question_weight


def _find_prose_values(tokens: ClaimTokens, text: str, context: str) -> Iterator[_Value]:
    """Yield the quantities of a sentence with their periods. `context` supplies one if `text` has none."""
    mentions = find_periods(normalize_claim(text))
    values = [token for token in tokens if token.kind == "quantity" and not _is_period(token, mentions)]
    for token in values:
        peers = [value for value in values if _get_unit(value) == _get_unit(token)]
        clause = [t for t in tokens if t.clause == token.clause]
        local = [mention for mention in mentions if any(_is_period(t, [mention]) for t in clause)]
        if len(peers) == len(mentions):  # "90 in 2022 and 100 in 2023", or a list with "respectively"
            yield _Value(token, mentions[peers.index(token)].period)
        else:
            yield _Value(token, _get_single_period(local or mentions or find_periods(context)))


def _find_cell_values(tokens: ClaimTokens, text: str, context: str) -> Iterator[_Value]:
    text = normalize_claim(text)
    cells = list(_CELL.finditer(text))
    mentions = find_periods(text)
    cell_tokens = [
        [token for token in tokens if cell.start("value") <= token.start < cell.end()] for cell in cells
    ]
    row_periods = [
        mention
        for mention in mentions
        if any(cell.start("value") <= mention.start < cell.end() for cell in cells)
    ]
    for cell, own in zip(cells, cell_tokens, strict=True):
        header = [token for token in tokens if cell.start() <= token.start < cell.start("value")]
        labels = header + [token for other in cell_tokens for token in other]
        header_periods = [
            mention for mention in mentions if cell.start() <= mention.start < cell.start("value")
        ]
        period = _get_single_period(header_periods or row_periods or find_periods(context))
        for token in own:
            if token.kind in FACT_KINDS:
                yield _Value(token, period, _Cell(own, labels))


def _is_period(token: ClaimToken, mentions: Sequence[PeriodMention]) -> bool:
    return any(mention.start <= token.start < mention.end for mention in mentions)


def _get_unit(token: ClaimToken) -> str:
    return token.quantity.unit if token.quantity else ""


def _get_single_period(mentions: Sequence[PeriodMention]) -> Period | None:
    periods = {mention.period for mention in mentions}
    return periods.pop() if len(periods) == 1 else None
