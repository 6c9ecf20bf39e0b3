"""Bind number and period mentions to conditions."""

from decimal import Decimal

import numpy as np

from desktop_app.tables.columns import Column
from desktop_app.tables.lexicon import split_words
from desktop_app.tables.periods import YEAR_FACTOR, add_year, get_period_bounds, has_year, remove_year
from desktop_app.tables.query import Condition, Operator
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.interpretation import (
    MAX_OFFERED_COUNT,
    Interpretation,
    NoInterpretationError,
    Term,
    take_negation,
)
from desktop_app.tables.selection import select_rows
from desktop_app.text.cells import CURRENCY_SPELLINGS, DURATION_UNIT

NUMBER_PREFIXES: dict[str, Operator] = {"greater": ">", "less": "<", "at_least": ">=", "at_most": "<="}
_PERIOD_PREFIXES: dict[str, Operator] = {"after": ">", "before": "<", "since": ">=", "until": "<="}
_SUFFIXES: dict[str, Operator] = {"or_more": ">=", "or_less": "<=", "after_suffix": ">", "before_suffix": "<"}


def _find_range_end(state: Interpretation, mention: Mention) -> Mention | None:
    other = next(
        (m for m in state.get_following(mention) if m.kind != "unit" and "range" not in m.cues), None
    )
    if not other or other.kind not in ("number", "period") or state.find("difference", "than", "compare"):
        return None
    between = [m for m in state.mentions if mention.end <= m.start < other.start]
    gap = state.question.text[state.question.spans[mention.end - 1][1] : state.question.spans[other.start][0]]
    if (
        gap.strip() in ("-", "–", "~", "—")
        or any("range" in m.cues for m in between)
        or (between and state.find("between"))
    ):
        state.used.update(between)
        state.take("between")
        return state.consume(other)
    return None


def bind_comparison(state: Interpretation, mention: Mention) -> None:
    state.consume(mention)
    first, last = mention, _find_range_end(state, mention) or mention
    values = mention.values if last is mention else (mention.values[0], last.values[-1])
    is_period = last.kind == "period"
    if mention.kind != last.kind:  # "from 1 to 15 March", "3到5月"
        if not (
            is_period
            and values[0].isdecimal()
            and len(values[0]) <= 2
            and values[1][-3:-2] == "-"
            and values[1][-2:].isdecimal()
        ):
            raise NoInterpretationError
        values = (f"{values[1][:-2]}{int(values[0]):02}", values[1])
    operator: Operator = "between" if len(values) == 2 else "equals"
    previous, following = state.get_previous(mention), state.get_next(last)
    noun = following if state.get_column(following) else None
    if (
        not is_period
        and state.get_column(previous)
        and state.has_cue(state.get_previous(previous), *NUMBER_PREFIXES)
    ):
        noun, previous = previous, state.get_previous(previous)  # "above rank 5"
    prefixes = _PERIOD_PREFIXES if is_period else NUMBER_PREFIXES
    if is_period and state.find("position") and state.find("next", "previous"):
        prefixes = {}  # "the next one listed after 7 August" follows the order of the rows
    for candidate, table in ((previous, prefixes), (following, _SUFFIXES), (state.get_next(noun), _SUFFIXES)):
        cue = next((cue for cue in table if state.has_cue(candidate, cue)), None)
        if candidate and cue and operator in ("equals", "between") and last is mention:
            operator, first = table[cue], min(first, state.consume(candidate), key=lambda m: m.start)
            values = (values[-1] if operator in (">", "<=") else values[0],)
    if is_period and values[0].isdecimal() and state.has_cue(previous, "year"):
        state.consume(previous)  # "in the year 1944"
    if is_period:
        column = state.choose_date_column(needs_months=not all(map(str.isdecimal, values)))
        values = _resolve_years(state, column, operator, values)
    else:
        column = _choose_number_column(state, mention, operator, noun, state.get_previous(first))
        if "scaled" in mention.cues or mention.unit in CURRENCY_SPELLINGS:
            values = tuple(f"{Decimal(value) / column.header_quantity.value:f}" for value in values)
        elif (
            mention.unit == DURATION_UNIT
            and 0 < np.nanmax(column.parsed.keys, initial=0) < float(values[0]) / 20
        ):
            values = tuple(
                f"{Decimal(value) / 60:f}" for value in values
            )  # 2:01 is in minutes, as the cells are
        elif DURATION_UNIT in column.units and mention.unit != DURATION_UNIT:
            text = state.question.get_text(mention.start, last.end)
            factors = [
                factor
                for unit, factor in (("hour", 3600), ("小时", 3600), ("min", 60), ("分", 60))
                if unit in text
            ]
            factor = state.choose((factor, 0) for factor in factors)
            values = tuple(f"{Decimal(value) * factor:f}" for value in values)
        if mention.unit in column.cell_units and len(column.cell_units) > 1:
            state.terms.append(Term(mention, Condition(column.index, "unit", (mention.unit,))))
    state.terms.append(
        Term(
            mention,
            Condition(column.index, operator, values, take_negation(state, first, last, column.index)),
        )
    )


def _resolve_years(
    state: Interpretation, column: Column, operator: Operator, periods: tuple[str, ...]
) -> tuple[str, ...]:
    """Return `periods` with the year that the question, the previous query or the column implies."""
    if not column.has_years:
        stated = {period[:4] for period in periods if has_year(period)}
        if any(map(str.isdecimal, periods)) or not all(year in " ".join(state.data.names) for year in stated):
            raise NoInterpretationError
        return tuple(map(remove_year, periods))
    if all(map(has_year, periods)):
        return periods
    context = [
        *periods,
        *(v for mention in state.mentions if mention.kind == "period" for v in mention.values),
    ]
    context += [value for item in state.inherited if item.column == column.index for value in item.values]
    year = next((period[:4] for period in context if has_year(period)), None)
    if year is None:
        keys = column.parsed.keys
        if operator == "equals":
            low, high = get_period_bounds(periods[0])
            keys = keys[(keys % YEAR_FACTOR >= low) & (keys % YEAR_FACTOR <= high)]
        years = [str(int(y)) for y in np.unique(keys[keys >= YEAR_FACTOR] // YEAR_FACTOR)[::-1]]
        if not 1 <= len(years) <= MAX_OFFERED_COUNT or "birth_date" in column.concepts:
            return periods
        year = state.choose([*((y, 0) for y in years), *([("", 0.01)] if len(years) > 1 else [])])
        if not year:
            return periods
    resolved = [add_year(period, year) for period in periods]
    if len(resolved) == 2 and get_period_bounds(resolved[0])[0] > get_period_bounds(resolved[1])[1]:
        # "November to February" ends in the next year.
        if has_year(periods[1]):
            resolved[0] = add_year(periods[0], int(year) - 1)
        else:
            resolved[1] = add_year(periods[1], int(year) + 1)
    return tuple(resolved)


def _choose_number_column(
    state: Interpretation,
    mention: Mention,
    operator: Operator,
    noun: Mention | None,
    previous: Mention | None,
) -> Column:
    options: dict[Column, tuple[Mention | None, float]] = {}
    is_currency = mention.unit in CURRENCY_SPELLINGS
    if operator == "equals":
        for column in (column for column in state.data.columns if column.kind == "number"):
            is_key = not column.is_measure or column.index == 0
            if mention.unit == "ordinal" and "rank" in column.concepts:
                options[column] = (None, 0.1)
            elif len(select_rows(state.data, [Condition(column.index, "equals", mention.values)])):
                options[column] = (None, 0.25 if is_key or (is_currency and column.is_money) else 0.5)
    else:
        options = {column: (None, 0.1 + cost) for column, cost in state.list_default_measures()}
        options |= {
            state.data.columns[m.column]: (None, 0.12) for m in state.list_columns(lambda c: c.is_measure)
        }
    if (cue := state.get_previous(mention)) and operator != "equals":  # "taller than 600"
        options |= {
            column: (None, 0.1)
            for column in state.data.columns
            if column.kind == "number" and any(f"implies_{name}" in cue.cues for name in column.concepts)
        }
    unit_words = {mention.unit, *state.question.words[mention.start : mention.end + 1]} - {""}
    options |= {
        column: (None, 0.1)
        for column in state.data.columns
        if column.kind == "number" and column.units & unit_words and not is_currency
    }
    if (
        state.terms and state.data.columns[state.terms[-1].condition.column].kind == "number"
    ):  # "over 5 and under 9", "rank 1 and 3"
        options[state.data.columns[state.terms[-1].condition.column]] = (None, 0.08)
    # In "revenue over 5 thousand PLN", the words after the number only resemble a header.
    is_noun_weak = noun is None or (
        noun.is_partial and (named := state.get_column(previous)) and named.kind == "number"
    )
    for neighbour, cost in ((previous, 0 if is_noun_weak else 0.12), (noun, 0.25 if is_noun_weak else 0)):
        if (named := state.get_column(neighbour)) and named.kind == "number":
            options[named] = min(
                options.get(named, (None, 1)), (neighbour, cost), key=lambda option: option[1]
            )
    if (
        mention.end - mention.start > 1
        and not mention.unit
        and (
            with_unit := {
                c: o
                for c, o in options.items()
                if state.question.words[mention.end - 1] in split_words(c.header) or o[0]
            }
        )
    ):
        options = with_unit  # "150 kg" is no amount of money
    if is_currency:
        options = {c: option for c, option in options.items() if mention.unit in c.units or not c.units}
    column, source = state.choose(((column, source), cost) for column, (source, cost) in options.items())
    if source is noun or operator == "equals":
        state.consume(source)
    return column
