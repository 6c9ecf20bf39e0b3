"""Compose the query for one sequence of mentions."""

from dataclasses import replace

from desktop_app.tables.query import Condition, Query
from desktop_app.tables.rules.adjacency import bind_adjacency, compose_adjacent
from desktop_app.tables.rules.aggregates import compose_aggregate, take_grouping
from desktop_app.tables.rules.comparisons import compose_difference, compose_share, compose_time_span
from desktop_app.tables.rules.conditions import bind_column_comparison, bind_conditions, bind_row_references
from desktop_app.tables.rules.focus import find_choice, take_focus
from desktop_app.tables.rules.groups import (
    compose_longest_run,
    compose_size_filter,
    compose_total_filter,
    take_size_threshold,
)
from desktop_app.tables.rules.interpretation import Interpretation, NoInterpretationError, Term
from desktop_app.tables.rules.lookups import compose_lookup, compose_verification, take_answer_columns
from desktop_app.tables.rules.polar import compose_comparison
from desktop_app.tables.rules.ranking import RANK_CUES, compose_ranking, take_rank_number

_OPERATION_CUES = (
    *RANK_CUES,
    "count",
    "how_much",
    "sum",
    "average",
    "median",
    "difference",
    "share",
    "who",
    "when",
    "where",
)


def compose_query(state: Interpretation) -> Query:
    """Return the query, or raise `NoInterpretationError`. Mentions that it does not use stay unconsumed."""
    previous = state.previous
    is_continuation = previous is not None and bool(
        state.find("follow_up", "anaphora") or "and" in state.mentions[0].cues
    )
    if previous:
        state.inherited = previous.conditions
    if state.find("implies_duration") and state.find("how_much"):
        state.take("last")  # "how long did it last"
    limit, offset = take_rank_number(state)
    if (
        limit > 1
        and (top := state.find("top"))
        and state.question.words[: top.start][-2:] == ("in", "the")
        and all(
            mention.start < top.start - 2
            for mention in state.mentions
            if mention.cues & {"maximum", "minimum"}
        )
    ):
        rank = state.choose(
            (column, 0)
            for column in state.data.columns
            if column.kind == "number" and "rank" in column.concepts
        )
        state.terms.append(
            Term(state.consume(top), Condition(rank.index, "<=", (str(limit),)))
        )  # "in the top 10"
        limit = 1
    size_filter = take_size_threshold(state)
    bind_conditions(state)
    bind_column_comparison(state)
    if size_filter:
        return compose_size_filter(state, *size_filter)

    if (
        (relative := state.find("where"))
        and relative.start
        and state.terms
        and relative.start < state.terms[0].mention.start
        and state.find("sum", "count", "average", "which")
    ):
        state.consume(relative)  # "the sum where region is Wales"

    if previous:
        if follow_up := _compose_follow_up(state, previous):
            return follow_up
        if not is_continuation and (state.terms or state.find(*RANK_CUES, "count", "sum", "average")):
            state.inherited = ()
    if query := compose_longest_run(state) or compose_comparison(state) or compose_total_filter(state):
        return query
    if query := compose_difference(state) or compose_share(state):
        return query
    if query := compose_time_span(state):
        return query
    bind_row_references(state)
    is_last = bind_adjacency(state)
    if is_last is not None and not state.find("count", "sum", "average", "maximum", "minimum", "last"):
        return compose_adjacent(state, is_last)
    grouping = take_grouping(state)
    cue = state.find(*RANK_CUES) or (state.find("more", "fewer") if find_choice(state) or offset else None)
    if (
        cue
        and grouping
        and cue.cues & {"maximum", "minimum"}
        and limit == 1
        and not state.find("who")
        and not state.is_row_noun(state.get_next(cue))
    ):
        state.consume(cue)
        return Query(
            "maximum" if "maximum" in cue.cues else "minimum",
            state.choose_measure().index,
            state.conditions,
            grouping=grouping,
        )
    if cue:
        if grouping:
            raise NoInterpretationError
        query = compose_ranking(state, cue, limit, offset)
        if query.operation == "top" and state.find("who", "when", "where"):  # "..., and whose is it?"
            return replace(
                query,
                answer_columns=tuple(
                    dict.fromkeys(query.answer_columns + take_answer_columns(state, is_strict=True))
                ),
            )
        return query
    if state.find("next") and not state.terms:  # "when is the next delivery"
        cue, column = state.take("next"), state.choose_date_column(needs_months=True)
        upcoming = Condition(column.index, ">=", (state.question.today.isoformat(),))
        focus = take_focus(state)
        return Query(
            "top",
            column.index,
            (upcoming,),
            (focus.column if focus else state.data.subject_column.index,),
            limit=1,
            is_descending=False,
        )
    if (
        state.find("polar")
        and not find_choice(state)
        and not state.find("count", "how_much", "which", "who", "sum")
    ):
        return compose_verification(state)
    if grouping is None and state.find("compare", "group") and (grouping := find_choice(state)):
        state.take("compare", "group")
    return compose_aggregate(state, grouping) or compose_lookup(state)


def _compose_follow_up(state: Interpretation, previous: Query) -> Query | None:
    """Return `previous` with the new conditions or column, if the question names no operation of its own."""
    if state.find("polar") and state.find("anaphora"):  # "has it been paid"
        return None
    columns = state.list_columns(
        lambda column: not any(item.column == column.index for _, item in state.terms)
    )
    if (
        (
            previous.operation == "top"
            and not state.terms
            and not state.find(*RANK_CUES, "sum", "average", "group")
        )
        and state.find("anaphora", "who", "when", "where")
        and (answers := take_answer_columns(state))
    ):
        return replace(previous, answer_columns=answers)
    if (
        (cue := state.find("maximum", "minimum", "latest", "earliest"))
        and not columns
        and not state.terms
        and len(state.mentions) <= 3
        and not state.find("which", "who")
    ):
        is_descending = bool(cue.cues & {"maximum", "latest"})
        is_temporal = previous.column is not None and state.data.columns[previous.column].kind == "date"
        if previous.limit and is_temporal == bool(cue.cues & {"latest", "earliest"}):
            state.consume(cue)
            return replace(previous, is_descending=is_descending)
    if (
        state.find(*_OPERATION_CUES)
        or any(mention.cues & {"group"} for mention in state.mentions)
        or previous.operands
    ):
        return None
    if not columns:
        return replace(previous, conditions=state.conditions) if state.terms else None
    column = state.data.columns[columns[0].column]
    if column.is_measure and previous.column is not None and not state.find("which"):
        state.consume(columns[0])
        return replace(previous, column=column.index, conditions=state.conditions)
    if state.terms and state.is_row_noun(columns[0]) and not state.find("which"):
        return replace(previous, conditions=state.conditions)
    return None
