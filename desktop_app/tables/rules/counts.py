"""Decide what "how many" counts."""

from desktop_app.tables.columns import Column
from desktop_app.tables.lexicon import load_entries
from desktop_app.tables.query import Aggregate
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.focus import find_head_noun
from desktop_app.tables.rules.interpretation import (
    PERIOD_UNITS,
    Interpretation,
    NoInterpretationError,
    is_entity_column,
)
from desktop_app.tables.selection import select_rows

type Aggregation = tuple[Aggregate, Column | None]


def choose_aggregation(state: Interpretation, options: list[tuple[Aggregation, float]]) -> Aggregation:
    return state.choose(options)


def choose_counted(state: Interpretation, cue: Mention) -> Aggregation:
    """Return what "how many" asks for: the rows, the different values of a column, or a sum."""
    noun = find_head_noun(
        state, cue, ("sum", "distinct", "more", "fewer", "count", "average", "not", "first", "top")
    )
    if (
        noun
        and (previous := state.get_previous(noun))
        and previous.kind == "value"
        and previous.end < noun.start
    ):
        noun = None  # the value is the noun, as in "how many chairs are in stock"
    column = state.get_column(noun) if noun not in state.used else None
    is_distinct = state.take("distinct") or "distinct" in cue.cues
    if "rows" in cue.cues or (noun and "rows" in noun.cues and noun.kind == "cue"):
        column = None
    elif noun is None or (noun.kind in ("unknown", "subject") and not column):
        # 多少 can follow its noun, and "how many medals of gold" puts the column later.
        mentions = state.list_columns(
            lambda c: c.is_measure and not any(item.column == c.index for _, item in state.terms)
        )
        mentions = [
            mention for mention in mentions if "generic" not in mention.cues or "how_much" in cue.cues
        ]
        totals = [
            column
            for column in state.data.columns
            if column.is_measure and column.header.lower() in load_entries("labels")["total"]
        ]
        if (
            not mentions
            and totals
            and noun
            and noun.kind == "unknown"
            and is_each_row_named(state)
            and len({item.column for item in state.conditions}) == 1
        ):
            return "sum", totals[0]  # "how many medals did X win"
        if (
            mentions
            and not (noun and noun.kind == "subject")
            and (not state.data.columns[mentions[0].column].is_money or "how_much" in cue.cues)
        ):
            noun, column = mentions[0], state.data.columns[mentions[0].column]
        elif noun is None and is_distinct and (texts := state.list_columns(lambda c: c.kind == "text")):
            noun, column = texts[-1], state.data.columns[texts[-1].column]
    if (
        noun
        and column
        and column.is_money
        and "how_much" not in cue.cues
        and noun.is_partial
        and "generic" not in noun.cues
    ):
        state.consume(noun)  # "how many sales"
        return "count", None
    if noun and column and column.is_measure and not is_distinct:
        return "sum", state.use_column(noun)
    if noun and column:
        state.consume(noun)
        if is_distinct:
            return "distinct_count", column
        if column.is_identifier and len(set(column.sample)) == len(column.sample):
            return "count", None
        if state.is_fixed(column) or column.kind == "number":
            return "count", None
        state.cost += 0.12 * (noun.is_partial and not column.is_unique)
        is_entity = is_entity_column(column)
        return choose_aggregation(
            state,
            [
                (
                    ("distinct_count", column),
                    0
                    if is_entity
                    else 0.15
                    if column is state.data.subject_column or column.is_unique
                    else 0.05,
                ),
                (("count", column if column.filled_fraction < 1 else None), 0.2 if is_entity else 0),
            ],
        )
    if noun and (unit := noun.cues.intersection(PERIOD_UNITS)) and noun not in state.used:
        dates = [
            column
            for column in state.data.columns
            if column.kind == "date" and column.has_months == (unit != {"year"})
        ]
        if not dates or unit & {"month", "quarter"}:
            raise NoInterpretationError
        state.consume(noun)
        state.cost += 0.15  # a column of days or years is the likelier meaning
        return "distinct_count", dates[0]
    if is_distinct:
        return "distinct_count", state.choose(
            (column, 0.3)
            for column in state.data.columns
            if column.kind == "text" and not column.is_identifier
        )
    quantities = [
        column for column in state.data.columns if column.is_measure and "quantity" in column.concepts
    ]
    if noun is None and not state.question.words[cue.start].isascii():  # 合同有几份
        noun = state.get_previous(cue)
    if (
        quantities
        and noun
        and "goods" in noun.cues
        and any("sum" in mention.cues for mention in state.mentions)
    ):
        return "sum", state.choose((column, 0) for column in quantities)  # "how many items altogether"
    if quantities and "rows" not in cue.cues and not state.is_row_noun(noun):  # "how many laptops"
        has_product = any(
            state.data.columns[item.column].concepts & {"product", "category", "name"}
            for _, item in state.terms
        )
        return choose_aggregation(
            state, [*((("sum", c), 0.05) for c in quantities), (("count", None), 0.3 if has_product else 0)]
        )
    return "count", None


def take_count_cue(state: Interpretation) -> Mention | None:
    cue = state.find("count")
    if cue and "how_much" in cue.cues:  # 多少 counts only the noun that follows it
        noun = state.get_next(cue)
        column = state.get_column(noun)
        has_measure = bool(state.list_columns(lambda c: c.is_measure))
        if (column and column.kind == "number") or (
            (noun is None or noun.start > cue.end + bool(column))
            and (has_measure or "有" not in state.question.words)
        ):
            return None
    return state.consume(cue)


def is_each_row_named(state: Interpretation) -> bool:
    named = [
        item
        for item in state.conditions
        if item.operator in ("is", "equals")
        and not item.is_negated
        and state.data.columns[item.column].is_unique
        and state.data.columns[item.column].kind != "date"
    ]
    return (
        bool(named)
        and len(select_rows(state.data, named)) <= len(state.terms)
        and not any("rows" in mention.cues for mention in state.mentions)
    )
