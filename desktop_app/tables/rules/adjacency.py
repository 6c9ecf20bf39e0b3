"""Compose the queries that depend on the order of rows: next, previous, first and latest."""

from dataclasses import replace

import numpy as np

from desktop_app.tables.columns import Column
from desktop_app.tables.query import Condition, Grouping, Query
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.focus import take_focus
from desktop_app.tables.rules.interpretation import Interpretation, NoInterpretationError, Term
from desktop_app.tables.selection import select_rows

_FORWARD_CUES = ("next", "after", "after_suffix")
_BACKWARD_CUES = ("previous", "before", "before_suffix")


def _get_date_direction(state: Interpretation) -> int:
    """Return 1 or -1 if the table is sorted by its first date column, and otherwise 0."""
    column = next((column for column in state.data.columns if column.kind == "date"), None)
    if column is None:
        return 1
    keys = column.get_keys(np.flatnonzero(state.data.is_data))
    steps = np.diff(keys[~np.isnan(keys)])
    # Without years, a season that runs from autumn to spring has one step back.
    return 1 if (steps < 0).sum() <= (not column.has_years) else -1 if (steps <= 0).all() else 0


def bind_adjacency(state: Interpretation) -> bool | None:
    """Turn "after X" into a row condition. Return whether the nearest row is the last that meets it."""
    cue = state.find(*_FORWARD_CUES, *_BACKWARD_CUES)
    if cue is None:
        return None
    is_forward = bool(cue.cues.intersection(_FORWARD_CUES))
    cues = [
        mention
        for mention in state.mentions
        if state.has_cue(mention, *(_FORWARD_CUES if is_forward else _BACKWARD_CUES))
    ]
    terms = [
        term
        for term in state.terms
        if term.condition.operator in ("is", "equals") and not term.condition.is_negated
    ]
    bounded = [term for term in state.terms if term.condition.operator == (">" if is_forward else "<")]
    if bounded and cue.cues & {"next", "previous"}:  # "the next one after 3 May"
        state.consume(cue)
        return is_forward == (_get_date_direction(state) < 0)
    if not terms:
        return None
    if (
        state.get_column(state.get_next(cue))
        and cue.cues & {"less"}
        and all(term.mention.start < cue.start for term in terms)
    ):
        state.consume(cue)  # "listed under the Gold column"
        return None
    if state.find("count") and state.question.words[cue.start] == "under" and not state.find("position"):
        state.consume(cue)  # "how many are under the CBS network"
        return None
    anchor = next((term for term in terms if term.mention.start > cues[-1].start), terms[-1])
    column = state.data.columns[anchor.condition.column]
    rows = select_rows(state.data, [anchor.condition])
    between = [m for m in state.get_following(cues[-1]) if m.start < anchor.mention.start]
    if not len(rows) or any(m.cues & {"count", "how_much", "which"} for m in between):
        return None
    state.cost += 0.6 * bool((np.diff(rows) > 1).any())  # scattered rows have no single neighbour
    is_spatial = state.find("position") or cues[-1].cues & {"greater", "less"}
    if not is_spatial and _get_date_direction(state) < 0:
        is_forward = not is_forward
    state.used.update(cues)
    if state.has_cue(ordinal := state.get_previous(anchor.mention), "last" if is_forward else "first"):
        state.consume(ordinal)  # "before the first X"
    # "Before Dhol in 2007": the other terms that the anchor row meets only describe it.
    described = [
        term
        for term in terms
        if term.mention.start > anchor.mention.start
        and np.isin(rows, select_rows(state.data, [term.condition])).any()
    ]
    state.terms = [
        term for term in state.terms if term.condition != anchor.condition and term not in described
    ]
    labels = tuple(dict.fromkeys(column.get_label(row) for row in rows[:50]))
    state.terms.append(
        Term(anchor.mention, Condition(column.index, "after_row" if is_forward else "before_row", labels))
    )
    return not is_forward


def compose_adjacent(state: Interpretation, is_last: bool) -> Query:
    focus = take_focus(state, defaults_to_subject=True)
    state.take("first")
    anchor = state.data.columns[state.terms[-1].condition.column]
    if focus is None and (mentions := state.list_columns()):
        focus = state.get_grouping(mentions[0])
    is_person_guess = (
        focus
        and anchor.kind == "text"
        and not state.data.columns[focus.column].concepts
        and not any(mention.column == focus.column for mention in state.mentions)
    )
    column = (
        focus.column
        if focus and not is_person_guess
        else anchor.index
        if anchor.kind == "text"
        else state.data.subject_column.index
    )
    state.cost += 0.6 * (not focus and anchor.kind != "text" and not state.data.has_row_names)
    return Query("top", None, state.conditions, (column,), limit=1, is_descending=is_last)


def rank_by_time(
    state: Interpretation, cue: Mention, query: Query, focus: Grouping | None, asked: Mention | None
) -> Query:
    ages = [column for column in state.data.columns if column.kind == "number" and "age" in column.concepts]
    has_dates = any(column.kind == "date" for column in state.data.columns)
    column: Column | None = None
    is_positional = bool(cue.cues & {"first", "last"})
    if "implies_age" in cue.cues and ages:
        column, query = ages[0], replace(query, is_descending=not query.is_descending)
    elif births := [
        column
        for column in state.data.columns
        if "implies_age" in cue.cues and column.kind == "date" and "birth_date" in column.concepts
    ]:
        column = births[0]
    elif "implies_start_date" in cue.cues:
        column = state.choose(
            (column, 0)
            for column in state.data.columns
            if column.kind == "date" and "start_date" in column.concepts
        )
    elif (
        is_positional
        and not state.list_columns(lambda c: c.kind == "date")
        and (state.find("position") or _get_date_direction(state) > 0)
    ):
        column = None
    elif has_dates:
        column = state.choose_date_column()
        state.used.update(state.list_columns(lambda other: other is column))
    elif not is_positional:
        raise NoInterpretationError
    if asked and "rows" in asked.cues:
        raise NoInterpretationError
    if asked and query.limit == 1:
        state.consume(asked)
        answer = state.choose_measure().index
    elif focus:
        answer = focus.column
        if state.data.columns[answer].is_money and any(
            mention.column == answer and mention.is_partial for mention in state.mentions
        ):
            state.cost += 0.25  # "the latest expense" is a row
    elif mentions := state.list_columns(lambda c: not state.is_fixed(c)):
        answer = state.use_column(mentions[0]).index
    else:
        answer = state.data.subject_column.index
        is_guess = not state.data.has_row_names and any(
            mention.kind == "unknown" for mention in state.mentions
        )
        state.cost += 0.1 + 0.5 * (is_guess or state.is_fixed(state.data.subject_column))
    return replace(query, column=column.index if column else None, answer_columns=(answer,))
