"""Compose the queries that rank rows or groups by a figure."""

from dataclasses import replace

from desktop_app.tables.columns import Column
from desktop_app.tables.lexicon import load_entries
from desktop_app.tables.query import Grouping, Query
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.adjacency import rank_by_time
from desktop_app.tables.rules.focus import find_choice, find_head_noun, find_implied_measure, take_focus
from desktop_app.tables.rules.interpretation import (
    Interpretation,
    NoInterpretationError,
    is_additive,
    is_entity_column,
)
from desktop_app.tables.selection import select_rows

RANK_CUES = ("maximum", "minimum", "latest", "earliest", "first", "last", "top", "bottom")
_DESCENDING_CUES = frozenset(["maximum", "latest", "last", "top", "more"])
_TEMPORAL_CUES = frozenset(["latest", "earliest", "first", "last"])


def take_rank_number(state: Interpretation) -> tuple[int, int]:
    """Consume the number in "top 3" or "second largest", and return the limit and the offset."""
    for mention in state.mentions:
        if (
            mention.kind != "number"
            or not mention.values[0].isdecimal()
            or not 1 <= int(mention.values[0]) <= 100
        ):
            continue
        number, previous, following = (
            int(mention.values[0]),
            state.get_previous(mention),
            state.get_next(mention),
        )
        if mention.unit == "ordinal":
            if state.has_cue(following, *RANK_CUES, "more", "fewer") or state.has_cue(previous, "bottom"):
                state.consume(mention)
                return 1, number - 1
        elif not mention.unit and (
            state.has_cue(previous, *RANK_CUES, "which") or state.has_cue(following, *RANK_CUES)
        ):
            state.consume(mention)
            return number, 0
        elif (
            (column := state.get_column(following))
            and column.kind == "text"
            and len(set(column.sample)) == number
        ):
            state.consume(mention)  # "the five stores"
    return 1, 0


def compose_ranking(state: Interpretation, cue: Mention, limit: int, offset: int) -> Query:
    state.consume(cue)
    if cue.cues & {"top", "bottom", "first"} and (
        specific := state.take("maximum", "minimum", "latest", "earliest")
    ):
        cue = specific  # "top 3 cheapest"
    elif cue.cues & {"maximum", "minimum"}:
        state.take("top", "bottom")
    is_descending = bool(cue.cues & _DESCENDING_CUES)
    noun = find_head_noun(state, cue, ("sum", "average", "count", "distinct"))
    # A light word after the cue is a noun that the table lacks, as in "the highest score".
    is_noun_skipped = all(mention.start != cue.end for mention in state.mentions) and any(
        mention.start == cue.end and mention.kind == "filler" and mention.cost
        for mention in state.question.mentions
    )
    choice = find_choice(state)

    asked = state.find("count", "how_much")
    asked = (
        asked
        if asked and asked.end != cue.start and (asked.start < cue.start or "how_much" in asked.cues)
        else None
    )
    if choice and not asked and any("or" in mention.cues for mention in state.mentions):
        state.take("who", "when", "where")
        focus: Grouping | None = choice
    else:
        focus = take_focus(state) or (None if asked else choice)
    query = Query("top", None, state.conditions, limit=limit, offset=offset, is_descending=is_descending)
    if cue.cues & _TEMPORAL_CUES:
        return rank_by_time(state, cue, query, focus, asked)

    focus_column = state.data.columns[focus.column] if focus else None
    named = state.list_columns(
        lambda column: column.kind == "number" and (column.is_measure or "rank" in column.concepts)
    )
    named.sort(key=lambda m: ("generic" in m.cues, m is not noun, abs(m.start - cue.start)))
    is_count = (
        "frequency" in cue.cues
        or state.has_cue(state.get_previous(cue), "count")
        or (state.find("count") not in (None, asked) and not (named and named[0] is noun))
    )
    is_count |= (
        "cumulative" in cue.cues
        and state.is_row_noun(noun)
        and not (named and noun and named[0].start == noun.end)
    )
    measure: Column | None = None
    if named and not is_count:
        measure = state.use_column(named[0])
    elif (
        focus_column
        and focus_column.kind == "number"
        and not is_count
        and (noun is None or noun.column == focus_column.index)
    ):
        measure, focus, focus_column = focus_column, None, None  # "what is the highest salary"
    elif not is_count:
        measure = find_implied_measure(state, cue)
    if (
        focus is None
        and noun
        and noun not in state.used
        and (column := state.get_column(noun))
        and column.kind != "number"
    ):
        focus, focus_column = state.get_grouping(noun), column  # "top 3 customers"
    if focus is None and (others := state.list_columns(lambda c: c.kind == "text" and not state.is_fixed(c))):
        focus_column = state.get_column(others[-1])
        state.cost += 0.15 * state.asks_which
        focus = state.get_grouping(others[-1])
    if measure is None and not is_count:
        amounts = [option for option in state.list_default_measures() if option[0].is_money]
        totals = amounts or [
            (c, 0.05)
            for c, _ in state.list_default_measures()
            if c.concepts & {"quantity", "duration", "distance", "weight"}
        ]
        if cue.cues & {"top", "bottom"} and (not amounts or state.find("position")):
            return replace(
                query,
                answer_columns=(focus.column if focus else state.data.subject_column.index,),
                is_descending=not is_descending,
            )
        if "cumulative" not in cue.cues:
            state.cost += 0.4 * (is_noun_skipped and not amounts)
            # The largest department has the most rows, unless the table has amounts to add up.
            is_group = (
                focus_column and not focus_column.is_unique and not any(is_additive(c) for c, _ in amounts)
            )
            measure = state.choose(
                [
                    *state.list_default_measures(),
                    *([(None, 0.15)] if is_group and not state.is_row_noun(noun) else []),
                ]
            )
        elif amounts and focus is None:  # "the most that anyone has claimed"
            measure = state.choose(amounts)
        elif totals and (noun is None or noun.column == (focus and focus.column)):
            measure = state.choose([(None, 0.1), *totals])
    if measure is None:
        state.take("count")
        state.take("sum")
        if len(state.terms) == len(select_rows(state.data, state.conditions)):  # each alternative has one row
            raise NoInterpretationError
        if focus is None or (
            focus_column
            and focus_column.is_unique
            and not focus.period_unit
            and len(set(focus_column.sample)) == len(focus_column.sample)
        ):
            raise NoInterpretationError
        counted = state.get_column(noun)
        if (
            noun
            and counted
            and counted is not focus_column
            and counted.kind == "text"
            and not counted.is_unique
            and not state.is_fixed(counted)
        ):
            state.consume(noun)
            if state.choose([(True, 0 if is_entity_column(counted) else 0.15), (False, 0.05)]):
                return replace(query, operation="distinct_count", column=counted.index, grouping=focus)
        return replace(query, operation="count", grouping=focus)

    if limit > 1 and focus is None and state.find("sum", "average"):  # an aggregate of the top rows
        raise NoInterpretationError
    state.take("count")
    state.take("how_much")
    if "rank" in measure.concepts and "rank_inverting" in cue.cues:
        query = replace(query, is_descending=not is_descending)
    query = replace(query, column=measure.index)
    if (
        asked
        and (others := state.list_columns(lambda c: c.is_measure and c is not measure))
        and "generic" not in others[0].cues
    ):
        return replace(query, answer_columns=(state.use_column(others[0]).index,))
    is_averaged, is_summed = state.find("average"), state.take("sum")
    if focus is None:
        is_row_asked = (is_noun_skipped and not named) or (
            state.is_row_noun(noun) or (noun and noun.kind == "unknown") or _has_subject_noun(state, cue)
        )
        is_value_asked = not state.asks_which and (asked or not (is_row_asked or limit > 1))

        state.cost += (
            0 if is_value_asked else 0.15 if state.data.has_row_names or state.is_row_noun(noun) else 0.6
        )
        if is_value_asked and measure.is_measure and limit == 1 and not offset:
            return Query("maximum" if query.is_descending else "minimum", measure.index, state.conditions)
        return replace(
            query, answer_columns=(measure.index if is_value_asked else state.data.subject_column.index,)
        )
    assert focus_column
    if focus_column is measure and measure.is_measure and limit == 1 and not offset:
        return Query("maximum" if query.is_descending else "minimum", measure.index, state.conditions)

    by_row = replace(query, answer_columns=(focus.column,))
    if not focus.period_unit and focus_column.is_unique and not is_summed:
        return by_row
    by_group = replace(query, operation="average" if state.consume(is_averaged) else "sum", grouping=focus)
    if is_averaged or is_summed:
        return by_group
    if (
        not is_additive(measure)
        or (state.is_row_noun(noun) and "cumulative" not in cue.cues)
        or "implies_price" in cue.cues
    ):
        is_department = "cumulative" in cue.cues and measure.is_money and "price" not in measure.concepts
        return state.choose([(by_row, 0), (by_group, 0.05 if is_department else 0.3)])
    if measure.is_money or "cumulative" in cue.cues or (focus.period_unit and focus.period_unit != "day"):
        return state.choose([(by_group, 0), (by_row, 0.2 if measure.is_money or measure.concepts else 0.05)])
    return state.choose(
        [(by_row, 0), (by_group, 0.05 if measure.concepts & {"quantity", "weight", "duration"} else 0.2)]
    )


def _has_subject_noun(state: Interpretation, cue: Mention) -> bool:
    """Return whether a noun that is no column comes before `cue`, as in "what station has the most power"."""
    which = next(
        (mention for mention in state.mentions if "which" in mention.cues and mention.start < cue.start), None
    )
    stop_words = load_entries("words")["stop"]
    return bool(
        which
        and any(word not in stop_words for word in state.question.words[which.end : cue.start][:3])
        and state.question.words[which.start].isascii()
    )
