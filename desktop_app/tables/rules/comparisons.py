"""Compose differences and shares."""

from dataclasses import replace

from desktop_app.tables.columns import Column
from desktop_app.tables.periods import YEAR_FACTOR
from desktop_app.tables.query import Aggregate, Grouping, Operand, PeriodUnit, Query
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.focus import find_choice, find_implied_measure
from desktop_app.tables.rules.interpretation import (
    PERIOD_UNITS,
    Interpretation,
    NoInterpretationError,
    is_additive,
)
from desktop_app.tables.selection import select_rows

_MIN_SPAN_YEARS = 3  # from which "how long" is answered in years


def _get_span_unit(mention: Mention | None) -> PeriodUnit:
    units: tuple[PeriodUnit, ...] = ("day", "month", "year")
    return next((unit for unit in units if mention and unit in mention.cues), "")


def compose_difference(state: Interpretation) -> Query | None:
    asked, comparative = state.find("count", "how_much"), state.find("more", "fewer", "latest", "earliest")
    is_comparison = (
        asked and comparative and comparative in (state.get_next(asked), state.get_previous(asked))
    )
    cue = state.take("difference") or (state.consume(comparative) if is_comparison else None)
    if cue is None and asked and (order := state.find("after", "before", "between")):
        # "How many days after X was Y" names two rows, and asks for the time between them.
        noun = state.get_next(asked)
        is_temporal = "implies_duration" in asked.cues or state.has_cue(noun, *PERIOD_UNITS)
        is_pair = len(state.terms) == 2 and all(term.mention.kind == "value" for term in state.terms)
        if is_temporal and is_pair and order in (noun, state.get_next(noun)):
            cue = state.consume(order)
    if cue is None:
        return None
    span_unit: PeriodUnit = ""
    state.used.update(
        mention
        for mention in state.mentions
        if mention.cues & {"than", "between", "compare", "range", "sum"}
        or (mention.cues & {"greater", "less"})
    )
    state.consume(asked)
    aggregate: Aggregate = "average" if state.take("average") else "sum"
    choice = find_choice(state) or next(
        (
            Grouping(a.column)
            for _, a in state.terms
            for _, b in state.terms
            if a is not b and a.column == b.column
        ),
        None,
    )
    pair = [term for term in state.terms if choice and term.condition.column == choice.column]
    measures = list(
        {m.column: m for m in state.list_columns(lambda c: c.is_measure) if "generic" not in m.cues}.values()
    )
    if len(pair) == 2:
        state.terms = [term for term in state.terms if term not in pair]
        dates = state.list_columns(
            lambda column: column.kind == "date" and column.index != pair[0].condition.column
        )
        counted = state.take("count") or (asked if asked and "how_much" not in asked.cues else None)
        is_repeated = any(len(select_rows(state.data, [term.condition])) > 1 for term in pair)
        column: Column | None
        if measures or (state.list_columns(lambda c: c.is_measure) and not counted):
            column = state.choose_measure()
        elif (
            dates
            or state.find(*PERIOD_UNITS)
            or cue.cues & {"latest", "earliest", "after", "before", "between"}
        ):
            unit = state.take(*PERIOD_UNITS)
            column, aggregate = state.choose_date_column(), "minimum"
            is_in_years = bool(unit and "year" in unit.cues) or any(
                "year" in state.data.columns[m.column].concepts for m in dates
            )
            if is_repeated:
                raise NoInterpretationError
            span_unit = "year" if is_in_years else _get_span_unit(unit)
            state.used.update(dates)
        elif counted and is_repeated:
            column, aggregate = None, "count"
        else:
            column = find_implied_measure(state, cue) or state.choose_measure()
        index = column.index if column else None
        operands = tuple(Operand(aggregate, index, (term.condition,)) for term in pair)
    elif len(measures) == 2:
        operands = tuple(Operand(aggregate, state.use_column(mention).index) for mention in measures)
    elif (
        state.find("maximum", "top") and state.find("minimum", "bottom")
    ) or "range" in state.question.words:
        state.take("maximum", "top")
        state.take("minimum", "bottom")
        index = state.choose_measure().index
        operands = (Operand("maximum", index), Operand("minimum", index))
    else:
        raise NoInterpretationError
    return Query("difference", None, state.conditions, operands=operands, span_unit=span_unit)


def compose_share(state: Interpretation) -> Query | None:
    cue = state.find("share")
    if cue is None:
        return None
    if not state.terms:
        raise NoInterpretationError
    state.used.update(
        mention for mention in state.mentions if mention.cues & {"share", "sum", "how_much", "count"}
    )
    # "X占Y的比例" and "X as a share of Y" name the part first; "what share of Y is X" names it last.
    before = [term for term in state.terms if term.mention.start < cue.start]
    is_part_first = before and (len(before) < len(state.terms) or len(before) == 1)
    part_column = (before if is_part_first else state.terms)[-1].condition.column
    if not is_part_first and len(state.terms) > 1 and state.data.columns[part_column].kind == "date":
        part_column = state.terms[-2].condition.column  # a trailing period limits both
    conditions = state.conditions
    part = tuple(item for item in conditions if item.column == part_column)
    column: Column | None = None
    if state.list_columns(lambda c: c.is_measure and c.index != part_column):
        column = state.choose_measure()
    elif not any(
        state.is_row_noun(mention)
        and (mention.kind != "subject" or state.question.words[mention.end - 1].isascii())
        for mention in state.mentions
    ):
        amounts = [
            option
            for option in state.list_default_measures()
            if option[0].is_money and is_additive(option[0])
        ]
        column = state.choose([(None, 0.25), *amounts])
    whole = Operand("sum", column.index) if column else Operand("count")
    return Query(
        "share",
        None,
        tuple(item for item in conditions if item not in part),
        operands=(replace(whole, conditions=part), whole),
    )


def compose_time_span(state: Interpretation) -> Query | None:
    """Compose "how long did X take" as the difference between the two date columns of X's row."""
    dates = [column for column in state.data.columns if column.kind == "date"]
    asked = state.find("count", "how_much")
    has_duration = any("duration" in column.concepts for column in state.data.columns)
    if len(dates) != 2 or not asked or has_duration or not state.terms:
        return None
    unit = state.get_next(asked)
    if "implies_duration" in asked.cues:
        unit = None
    elif not state.has_cue(unit, "year", *(("day", "month") if all(c.has_months for c in dates) else ())):
        return None
    if len(rows := select_rows(state.data, state.conditions)) != 1:
        return None
    is_long = abs(dates[0].get_keys(rows) - dates[1].get_keys(rows))[0] >= _MIN_SPAN_YEARS * YEAR_FACTOR
    state.consume(asked)
    state.consume(unit)
    state.used.update(state.list_columns(lambda column: column in dates))
    return Query(
        "difference",
        None,
        state.conditions,
        operands=tuple(Operand("minimum", c.index) for c in dates),
        span_unit=_get_span_unit(unit) or ("year" if is_long else ""),
    )
