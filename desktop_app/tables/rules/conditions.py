"""Bind the value, number and period mentions of an interpretation to conditions."""

from dataclasses import replace

import numpy as np

from desktop_app.tables.aggregation import partition_rows
from desktop_app.tables.query import Condition, Grouping, Operator
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.focus import find_implied_measure
from desktop_app.tables.rules.interpretation import (
    MAX_OFFERED_COUNT,
    Interpretation,
    NoInterpretationError,
    Term,
    take_negation,
)
from desktop_app.tables.rules.thresholds import bind_comparison
from desktop_app.tables.selection import select_rows
from desktop_app.text.cells import CURRENCY_SPELLINGS

_INDIVIDUAL_CONCEPTS = frozenset(["person", "owner", "customer", "supplier"])


def bind_conditions(state: Interpretation) -> None:
    for mention in state.mentions:
        if mention in state.used:
            continue
        if mention.kind == "value":
            _bind_value(state, mention)
        elif mention.kind in ("number", "period"):
            bind_comparison(state, mention)
    for first, second in zip(state.terms, state.terms[1:], strict=False):
        if first.condition.column == second.condition.column:
            state.used.update(
                mention
                for mention in state.mentions
                if "or" in mention.cues and first.mention.end <= mention.start < second.mention.start
            )
    if len(state.terms) > 1 and not state.find("difference"):
        state.take("between")  # "the total between Ann and Bo"
        if len({item.column for _, item in state.terms}) > 1 or state.find("sum"):
            state.take("both")
    for mention in state.mentions:
        if mention.kind == "unit":
            _bind_unit(state, mention)
        elif state.has_cue(mention, "depleted"):
            column = state.choose(
                (column, 0) for column in state.data.columns if "quantity" in column.concepts
            )
            state.terms.append(Term(state.consume(mention), Condition(column.index, "blank")))
        elif state.has_cue(mention, "not") and (
            named := state.get_column(following := state.get_next(mention))
        ):
            state.consume(mention)
            state.consume(following)
            state.cost += 0.15 if len(select_rows(state.data, [Condition(named.index, "blank")])) else 0.6
            state.terms.append(Term(mention, Condition(named.index, "blank")))


def _bind_value(state: Interpretation, mention: Mention) -> None:
    column = state.data.columns[mention.column]
    labels, last = mention.values, mention
    while (other := state.get_next(last)) and other.kind == "value" and other.column == column.index:
        is_adjacent = (
            state.question.text[
                state.question.spans[last.end - 1][1] : state.question.spans[other.start][0]
            ].strip()
            == ""
        )
        shared = tuple(label for label in labels if label in other.values)
        if shared and (last.is_partial or other.is_partial):  # "Marlowe Cafe" for "Marlowe Books Cafe"
            labels, last = shared, state.consume(other)
        elif is_adjacent and (last.is_partial or other.is_partial):
            raise NoInterpretationError
        else:
            break
    if mention.is_partial and 1 < len(labels) <= MAX_OFFERED_COUNT and column.concepts & _INDIVIDUAL_CONCEPTS:
        labels = state.choose([(labels, 0), *(((label,), 0.01) for label in labels)])
    neighbours = [state.get_previous(mention), state.get_next(last)]
    if any(state.get_column(neighbour) is column for neighbour in neighbours):
        state.cost -= 0.15 + max(0, mention.cost - 0.25)
    elif any(state.get_column(other) is column for other in state.mentions):
        state.cost -= 0.05
    is_negated = take_negation(state, mention, last, column.index) != mention.is_negated
    state.terms.append(
        Term(
            state.consume(mention),
            Condition(column.index, "blank" if "blank" in mention.cues else "is", labels, is_negated),
        )
    )


def _bind_unit(state: Interpretation, mention: Mention) -> None:
    """Consume a currency that the amounts are in. Conversion is never attempted."""
    amounts = [column for column in state.data.columns if column.is_money]
    for column in amounts:
        if mention.unit in column.cell_units and len(column.cell_units) > 1:
            state.terms.append(Term(state.consume(mention), Condition(column.index, "unit", (mention.unit,))))
            return
    if (unit_column := state.data.unit_column) and "currency" in unit_column.concepts:
        spellings = CURRENCY_SPELLINGS[mention.unit].split()
        if labels := tuple(label for label in unit_column.labels.to_pylist() if label.lower() in spellings):
            state.terms.append(Term(state.consume(mention), Condition(unit_column.index, "is", labels)))
    elif any(mention.unit in column.units or not column.units for column in amounts):
        state.consume(mention)


def bind_column_comparison(state: Interpretation) -> None:
    """Bind "spent more than the budget" and "below the reorder level", which compare two cells of a row."""
    cue = state.find("greater", "less") or (state.find("than") and state.find("more", "fewer"))
    if not cue or state.find("count", "how_much") is state.get_previous(cue) is not None:
        return
    pivot = state.find("than") or cue
    mentions = sorted(state.list_columns(lambda column: column.is_measure), key=lambda m: m.start)
    right = state.get_next(pivot)
    if right not in mentions or any(term.mention.start > pivot.start for term in state.terms):
        return
    assert right
    other = state.data.columns[right.column]
    if left := next((mention for mention in reversed(mentions) if mention.column != right.column), None):
        column = state.use_column(left)
    else:
        column = state.choose(
            (column, 0.2)
            for column in state.data.columns
            if column.is_measure and column is not other and column.is_money == other.is_money
        )
    if column.units != other.units or column.header_quantity.value != other.header_quantity.value:
        raise NoInterpretationError
    state.used.update((cue, pivot, right))
    operator: Operator = ">column" if cue.cues & {"greater", "more"} else "<column"
    state.terms.append(Term(cue, Condition(column.index, operator, (str(other.index),))))


def bind_row_references(state: Interpretation) -> None:
    """Replace the term in "the same region as X" or "more gold than X" by the cell of X's row."""
    cue = (
        state.find("same")
        or (state.find("than") and state.find("more", "fewer"))
        or state.find("greater", "less")
    )
    anchors = [term for term in state.terms if term.condition.operator in ("is", "equals")]
    if cue and "same" in cue.cues and len(anchors) == 1 and anchors[0].mention.kind != "value":
        state.consume(cue)  # "the same year as 1974"
        return
    if not cue or not anchors or len({term.condition.column for term in anchors}) < len(anchors):
        return
    anchor = next((term for term in anchors if term.mention.start > cue.start), anchors[-1])
    mentions = state.list_columns(
        lambda c: c.index != anchor.condition.column and ("same" in cue.cues or c.kind == "number")
    )
    rows = select_rows(state.data, [anchor.condition])
    if len(rows) != 1:
        return
    if "same" in cue.cues and state.has_cue(unit := state.get_next(cue), "year", "month"):
        assert unit
        dates = state.choose_date_column(needs_months="month" in unit.cues)
        (period,) = partition_rows(
            state.data, Grouping(dates.index, "year" if "year" in unit.cues else "month"), rows
        )
        if not period.label:
            raise NoInterpretationError
        state.used.update((cue, unit, *state.list_columns(lambda column: column is dates)))
        state.terms.remove(anchor)
        state.terms.append(Term(cue, Condition(dates.index, "equals", (period.label,))))
        state.terms.append(Term(anchor.mention, replace(anchor.condition, is_negated=True)))
        return
    mention = min(mentions, key=lambda m: abs(m.start - cue.end), default=None)
    column = state.use_column(mention) if mention else find_implied_measure(state, cue)
    if column is None:
        return
    if state.has_cue(counter := state.get_next(cue), "count"):  # "the same number of floors"
        state.consume(counter)
    state.consume(cue)
    state.take("than")
    state.terms.remove(anchor)
    if "same" in cue.cues:
        state.terms.append(Term(cue, Condition(column.index, "is", (column.get_label(rows[0]),))))
        state.terms.append(Term(anchor.mention, replace(anchor.condition, is_negated=True)))
    elif not np.isnan(key := column.get_keys(rows)[0]):
        is_greater = bool(cue.cues & {"more", "greater"}) != (
            "rank" in column.concepts and "rank_inverting" in cue.cues
        )
        state.terms.append(Term(cue, Condition(column.index, ">" if is_greater else "<", (f"{key:.15g}",))))
    else:
        raise NoInterpretationError
