"""Decide whether the scored queries answer the question."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from desktop_app.messages import Message
from desktop_app.tables.execution import execute_query
from desktop_app.tables.results import QueryResult
from desktop_app.tables.scoring import QueryCandidate

_CLOSE_SCORE_MARGIN = 0.095
_OFFER_SCORE_MARGIN = 0.5
_MAX_OFFERED_COUNT = 4
_MAX_UNEXPLAINED_COUNT = 2


@dataclass(frozen=True, slots=True)
class Decision:
    """What to tell the user.

    answered: `result` holds the answer of `candidates[0]`.
    ambiguous: `candidates` are close or weak readings. Offer them and claim no number.
    incomplete: the same, but some words match nothing, so a passage may answer the question better.
    not_found: the question is understood, and the table lacks the period, the value or the rows.
    unrelated: the question is not about these tables.
    """

    kind: Literal["answered", "ambiguous", "incomplete", "not_found", "unrelated"]
    candidates: tuple[QueryCandidate, ...] = ()
    result: QueryResult | None = None
    message: str = ""  # why there is no answer


def _get_result_key(candidate: QueryCandidate, result: QueryResult) -> Hashable:
    """Return what a reading claims. Lists of the same rows are alike, since whole rows are shown."""
    is_list = candidate.query.operation == "lookup" and len(result.row_ids) > 1
    return (candidate.data, result.row_ids) if is_list else frozenset(result.values)


def decide_answer(candidates: Iterable[QueryCandidate]) -> Decision:
    """Return the decision for the `candidates` of one question, from any number of tables."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    if not ranked:
        return Decision("unrelated")
    best = ranked[0]
    offered = tuple(c for c in ranked if c.score >= best.score - _OFFER_SCORE_MARGIN)[:_MAX_OFFERED_COUNT]
    if best.unexplained_words:
        if best.is_uncertain and len(best.unexplained_words) > 1:
            return Decision("unrelated")
        if len(best.unexplained_words) > min(_MAX_UNEXPLAINED_COUNT, best.matched_word_count):
            return Decision("unrelated")
        return Decision(
            "incomplete", offered, message=Message("tables.unexplained_words", words=best.unexplained_words)
        )
    if best.is_uncertain:
        return Decision("incomplete", offered, message=Message("tables.uncertain_reading"))
    close = [c for c in ranked if c.score > best.score - _CLOSE_SCORE_MARGIN and not c.unexplained_words]
    results = [(candidate, execute_query(candidate.data, candidate.query)) for candidate in close]
    found = [(candidate, result) for candidate, result in results if result.is_found]
    if not found:
        return Decision("not_found", (best,), results[0][1], results[0][1].statement)
    # Readings that agree on the result need no choice.
    distinct = {_get_result_key(candidate, result): candidate for candidate, result in reversed(found)}
    if len(distinct) > 1:
        readings = tuple(c for c, _ in found if c in distinct.values())[:_MAX_OFFERED_COUNT]
        return Decision("ambiguous", readings, message=Message("tables.several_readings"))
    candidate, result = found[0]
    if candidate.ignored_words:
        result = replace(
            result, notices=(*result.notices, Message("tables.ignored_words", words=candidate.ignored_words))
        )
    return Decision("answered", (candidate, *(c for c in offered if c is not candidate)), result)
