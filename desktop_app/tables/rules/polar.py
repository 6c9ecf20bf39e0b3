"""Compose the yes-or-no questions that compare figures."""

from desktop_app.tables.query import Aggregate, Operand, Query, Threshold
from desktop_app.tables.rules.focus import find_choice, find_implied_measure
from desktop_app.tables.rules.interpretation import Interpretation, NoInterpretationError, is_additive
from desktop_app.tables.rules.thresholds import NUMBER_PREFIXES
from desktop_app.tables.selection import select_rows


def compose_comparison(state: Interpretation) -> Query | None:
    """Compose "did X earn more than Y" and "did X earn more than 500"."""
    if not state.find("polar") or state.find("or", "which", "who", "when", "where", "count", "how_much"):
        return None
    comparative = state.find("more", "fewer") if state.find("than") else state.find("greater", "less")
    query = _compare_with_number(state) if comparative is None else None
    if comparative is None or not (choice := find_choice(state, needs_conjunction=False)):
        return query
    pair = [term for term in state.terms if term.condition.column == choice.column]
    if len(pair) != 2:
        raise NoInterpretationError
    state.terms = [term for term in state.terms if term not in pair]
    state.consume(comparative)
    state.take("than")
    state.take("sum")
    aggregate: Aggregate = "average" if state.take("average") else "sum"
    is_repeated = any(len(select_rows(state.data, [term.condition])) > 1 for term in pair)
    if named := state.list_columns(lambda column: column.kind == "number" and column.index != choice.column):
        column = state.use_column(named[0])
    elif not (column := find_implied_measure(state, comparative)):  # type: ignore[assignment]
        amounts = [option for option in state.list_default_measures() if option[0].is_money]
        is_counted = is_repeated and (not amounts or state.is_row_noun(state.get_next(comparative)))
        column = None if is_counted else state.choose(amounts)  # type: ignore[assignment]
    if column and is_repeated and aggregate == "sum" and not is_additive(column):
        raise NoInterpretationError
    is_inverted = bool(column and "rank" in column.concepts and "rank_inverting" in comparative.cues)
    is_greater = bool(comparative.cues & {"more", "greater"}) != is_inverted
    operands = tuple(
        Operand(aggregate, column.index, (term.condition,))
        if column
        else Operand("count", None, (term.condition,))
        for term in pair
    )
    threshold = Threshold(">" if is_greater else "<")
    return Query("comparison", None, state.conditions, operands=operands, threshold=threshold)


def _compare_with_number(state: Interpretation) -> Query | None:
    bounds = [
        term
        for term in state.terms
        if term.condition.operator in NUMBER_PREFIXES.values()
        and not term.condition.is_negated
        and state.data.columns[term.condition.column].is_measure
    ]
    if len(bounds) != 1 or len(state.terms) < 2:
        return None
    bound, others = bounds[0].condition, [term.condition for term in state.terms if term not in bounds]
    is_one_row = len(select_rows(state.data, others)) == 1
    statistic = state.take("sum", "average")
    if not is_one_row and not statistic:
        raise NoInterpretationError
    state.terms.remove(bounds[0])
    operand = Operand("average" if statistic and "average" in statistic.cues else "sum", bound.column)
    threshold = Threshold(bound.operator, bound.values[0])
    return Query("comparison", None, state.conditions, operands=(operand,), threshold=threshold)
