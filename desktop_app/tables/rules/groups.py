"""Compose the queries that filter groups by their size or total, and those on runs of rows."""

from dataclasses import replace

from desktop_app.tables.query import Grouping, Query, Threshold
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.focus import find_head_noun, take_focus
from desktop_app.tables.rules.interpretation import Interpretation, NoInterpretationError, is_additive
from desktop_app.tables.rules.thresholds import NUMBER_PREFIXES


def take_size_threshold(state: Interpretation) -> tuple[Threshold, Mention] | None:
    """Consume "more than 5" in "more than 5 orders", and return it with the noun that it counts."""
    for number in (
        mention
        for mention in state.mentions
        if mention.kind == "number" and not mention.unit and mention not in state.used
    ):
        cue, noun = state.get_previous(number), state.get_next(number)
        name = next((name for name in NUMBER_PREFIXES if state.has_cue(cue, name)), None)
        column = state.get_column(noun)
        is_countable = state.is_row_noun(noun) or (column and column.kind == "text")
        if name and noun and noun.start == number.end and is_countable:
            # "Attended more than 6 times" is a bound on a column of counts, if the question names one.
            counts = state.list_columns(lambda other: other.is_measure and not other.is_money)
            is_column_bound = bool(counts) and state.choose([(True, 0.0), (False, 0.15)])
            if is_column_bound:
                return None
            state.consume(cue)
            return Threshold(NUMBER_PREFIXES[name], state.consume(number).values[0]), noun
    return None


def compose_size_filter(state: Interpretation, threshold: Threshold, noun: Mention) -> Query:
    column = None if state.is_row_noun(noun) else state.get_column(noun)
    state.consume(noun)
    query = _take_groups(state, Query("count", None, state.conditions, threshold=threshold))
    return replace(query, operation="distinct_count", column=column.index) if column else query


def compose_total_filter(state: Interpretation) -> Query | None:
    """Compose "which customers spent over 500 in total", where the bound applies to each one's sum."""
    bounds = [
        term
        for term in state.terms
        if term.condition.operator in NUMBER_PREFIXES.values()
        and not term.condition.is_negated
        and state.data.columns[term.condition.column].is_measure
    ]
    cue = state.find("which", "who", "count")
    if len(bounds) != 1 or not cue or state.find("maximum", "minimum", "first", "last", "group"):
        return None
    noun, bound = find_head_noun(state, cue), bounds[0].condition
    focus, measure = state.get_column(noun), state.data.columns[bound.column]
    if "who" in cue.cues:
        focus = next(
            (column for column in state.data.columns if column.concepts & {"person", "owner", "customer"}),
            None,
        )
    if not focus or focus.kind != "text" or focus.is_unique or state.is_fixed(focus):
        return None
    # "Who spent over 500" can also mean in one row. With "an order over 500" it does.
    statistic = state.find("sum", "average")
    has_verb = any(m.column == measure.index and m.is_partial for m in state.list_columns())
    if statistic and statistic.start < cue.start:  # "the total number of"
        return None
    if not statistic and (
        not (has_verb and is_additive(measure) and measure.is_money)
        or any(map(state.is_row_noun, state.mentions))
        or state.choose([(False, 0), (True, 0.05)])
    ):
        return None
    state.consume(statistic)
    state.terms.remove(bounds[0])
    return _take_groups(
        state,
        Query(
            "average" if statistic and "average" in statistic.cues else "sum",
            measure.index,
            state.conditions,
            threshold=Threshold(bound.operator, bound.values[0]),
        ),
    )


def _take_groups(state: Interpretation, query: Query) -> Query:
    """Consume "which X" or "how many X", and return `query` grouped by X."""
    grouping: Grouping | None
    if cue := state.take("count"):
        state.take("sum")
        grouping = state.get_grouping(find_head_noun(state, cue))
    else:
        grouping = take_focus(state)
    if not grouping or (state.data.columns[grouping.column].is_unique and not grouping.period_unit):
        raise NoInterpretationError
    return replace(query, grouping=grouping, counts_groups=bool(cue))


def compose_longest_run(state: Interpretation) -> Query | None:
    """Compose "the most consecutive wins" and "the longest losing streak"."""
    if not state.find("consecutive"):
        return None
    if not state.terms or state.asks_which or not state.find("count", "maximum", "how_much"):
        raise NoInterpretationError
    cues = {"consecutive", "count", "maximum", "how_much", "sum", "year"}
    state.used.update(mention for mention in state.mentions if mention.cues & cues)
    state.used.update(state.list_columns(lambda column: column.kind == "date"))
    return Query("longest_run", None, state.conditions)
