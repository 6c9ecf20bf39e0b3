"""Compose counts, sums and averages, with or without groups."""

from dataclasses import replace

from desktop_app.tables.lexicon import find_phrases, load_phrase_index, split_words
from desktop_app.tables.query import Aggregate, Condition, Grouping, Query
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.counts import (
    Aggregation,
    choose_aggregation,
    choose_counted,
    is_each_row_named,
    take_count_cue,
)
from desktop_app.tables.rules.focus import find_implied_measure
from desktop_app.tables.rules.interpretation import (
    PERIOD_UNITS,
    Interpretation,
    NoInterpretationError,
    Term,
    is_additive,
)
from desktop_app.tables.rules.lookups import is_summable, take_answer_columns
from desktop_app.tables.rules.ranking import RANK_CUES
from desktop_app.tables.selection import select_rows


def take_grouping(state: Interpretation) -> Grouping | None:
    for cue in [mention for mention in state.mentions if state.has_cue(mention, "group")]:
        noun = cue if cue.cues.intersection(PERIOD_UNITS) else state.get_next(cue)
        column = state.get_column(noun)
        if column and (
            column.is_measure
            or state.is_fixed(column)
            or (state.is_row_noun(noun) and state.find("average", *RANK_CUES))
        ):
            state.consume(cue)  # "per order", "by value"
            state.cost += 0.2 * (
                state.is_fixed(column) and state.get_next(noun) not in [m for m, _ in state.terms]
            )
        elif noun and "per" in cue.cues and _is_rate_period(state, noun):
            state.used.update((cue, noun))
        elif (
            noun
            and noun.cues.intersection(PERIOD_UNITS)
            and not any(column.kind == "date" for column in state.data.columns)
        ):
            continue
        elif grouping := state.get_grouping(noun):
            state.used.update(
                mention
                for mention in state.mentions
                if mention.cues & {"group", "compare"} and not mention.cues.intersection(PERIOD_UNITS)
            )
            return grouping
        elif noun and (noun.kind == "unknown" or state.is_row_noun(noun)) and "per" in cue.cues:
            state.consume(cue)
    loose_cue = next(
        (
            mention
            for mention in state.mentions
            if state.has_cue(mention, "group")
            and "optional" not in mention.cues
            and "per" not in mention.cues
        ),
        None,
    )
    if loose_cue and (
        mentions := state.list_columns(
            lambda c: c.kind == "text" and not c.is_unique and not state.is_fixed(c)
        )
    ):
        state.consume(loose_cue)  # "the category breakdown"
        return state.get_grouping(mentions[0])
    return None


def _is_rate_period(state: Interpretation, mention: Mention) -> bool:
    """Return whether a header already has the period unit of `mention`, as "Monthly pay" and 月薪 do."""
    index = load_phrase_index("cues", is_stemmed=False)
    headers = [split_words(column.header) for column in state.data.columns if column.is_money]
    return any(
        keys & mention.cues & set(PERIOD_UNITS)
        for header in headers
        for *_, keys in find_phrases(header, index)
    )


def _take_aggregate(state: Interpretation) -> Aggregation | None:
    cue = take_count_cue(state)
    statistic = state.take("average", "median")
    name: Aggregate = "sum" if statistic is None else "average" if "average" in statistic.cues else "median"
    asked = state.take("how_much")
    if cue:
        state.take("sum")
        state.take("count")
        if (pronoun := state.find("who")) and pronoun.start > cue.start:  # "the number of people who"
            state.consume(pronoun)
        aggregate, column = choose_counted(state, cue)
        named = state.list_columns(
            lambda c: c.is_measure and all(item.column != c.index for item in state.conditions)
        )
        if aggregate != "sum" and named and "generic" not in named[0].cues and not statistic:
            measure = state.data.columns[named[0].column]
            if "rows" in cue.cues and state.question.words[cue.end - 1] in measure.header:
                return "sum", state.use_column(named[0])  # 迟到了几次, of the column 迟到次数
            if len(select_rows(state.data, [Condition(measure.index, "blank")])):  # "tenants in arrears"
                state.terms.append(
                    Term(state.consume(named[0]), Condition(measure.index, "blank", is_negated=True))
                )
                state.cost += 0.2
        if statistic and aggregate != "sum":
            state.used.discard(statistic)
        return (name if aggregate == "sum" else aggregate), column
    is_summed = state.take("sum")
    state.take("sum")  # "the total ... altogether"
    if not (statistic or is_summed or asked):
        return None
    if measures := state.list_columns(lambda column: column.is_measure):
        is_money = state.data.columns[measures[0].column].is_money
        if is_money and asked and "implies_duration" in asked.cues:  # "take" is no revenue after "how long"
            raise NoInterpretationError
        return name, state.choose_measure()
    if not (statistic or is_summed or (asked and "implies_duration" in asked.cues)) and state.list_columns(
        lambda c: (
            not state.is_fixed(c)
            and (not c.is_identifier or "identifier" in c.concepts)
            and (c.kind != "text" or bool(asked and "count" in asked.cues))
        )
    ):
        return None  # 工号是多少
    if (
        adjective := asked
        or next((mention for mention in state.mentions if "implies_salary" in mention.cues), None)
    ) and (implied := find_implied_measure(state, adjective)):
        return name, implied
    options: list[tuple[Aggregation, float]] = [
        ((name, c), cost) for c, cost in state.list_default_measures()
    ]
    if is_summed and not statistic and not asked and any(map(state.is_row_noun, state.mentions)):
        options.append((("count", None), 0.25))
    return state.choose(options)


def compose_aggregate(state: Interpretation, grouping: Grouping | None) -> Query | None:
    opening = state.find("who", "when", "where", "count")
    is_count_first = opening is not None and "count" in opening.cues and "how_much" not in opening.cues
    if (
        not (grouping or is_count_first)
        and state.find("who", "when", "where")
        and not state.find("sum", "average", "median")
    ):
        return None
    is_summed, is_averaged = bool(state.find("sum")), bool(state.find("average"))
    found = _take_aggregate(state)
    if found is None and grouping is None:
        return None
    if found is None:
        if state.list_columns(lambda column: column.is_measure):
            column = state.choose_measure()
            found = choose_aggregation(
                state, [(("sum", column), 0), (("average", column), 0.3 if is_additive(column) else 0.05)]
            )
        elif state.previous and state.previous.operation in ("sum", "count", "average"):
            index = state.previous.column
            found = (state.previous.operation, None if index is None else state.data.columns[index])
        else:
            amounts: list[tuple[Aggregation, float]] = [
                (("sum", c), cost) for c, cost in state.list_default_measures() if is_additive(c)
            ]
            found = choose_aggregation(
                state,
                [
                    *amounts,
                    (
                        ("count", None),
                        0.15 if any(map(state.is_row_noun, state.mentions)) and not amounts else 0.35,
                    ),
                ],
            )
    aggregate, measure = found
    query = Query(aggregate, measure.index if measure else None, state.conditions, grouping=grouping)
    if (
        grouping
        and is_averaged
        and any("per" in mention.cues for mention in state.mentions)
        and aggregate != "distinct_count"
    ):
        state.take("average")
        mean_total = replace(query, operation="average_total")
        if measure is None:
            return mean_total
        has_row_noun = any(
            state.is_row_noun(mention) and mention.kind != "subject" for mention in state.mentions
        )
        is_total = grouping.period_unit and is_additive(measure) and not has_row_noun
        return state.choose([(mean_total, 0 if is_total else 0.3), (query, 0.2 if is_total else 0)])
    if not grouping and not state.conditions and aggregate == "count" and _has_skipped_outcome(state):
        state.cost += 0.7
    if grouping or (not state.conditions and measure is None):
        return query
    if aggregate in ("count", "distinct_count") and is_each_row_named(state):
        state.cost += 0.7  # named rows need no counting, so the noun is probably an unmatched column
    if aggregate != "sum" or measure is None:
        return query
    rows = select_rows(state.data, state.conditions, allow_totals=True)
    if len(rows) == 1 or (not is_summed and not is_summable(state, measure)):
        if not state.conditions and len(rows) > 1:
            raise NoInterpretationError
        others = () if is_summed else take_answer_columns(state, is_strict=True)
        return Query("lookup", None, state.conditions, tuple(dict.fromkeys((measure.index, *others))))
    return query


def _has_skipped_outcome(state: Interpretation) -> bool:
    """Return whether a verb such as "won" was passed over, though the table records outcomes."""
    index = load_phrase_index("values")
    matched = {
        i
        for mention in state.mentions
        if mention.kind != "unknown"
        for i in range(mention.start, mention.end)
    }
    has_verb = any(
        "win" in index.get((stem,), ()) for i, stem in enumerate(state.question.stems) if i not in matched
    )
    return has_verb and any(column.concepts & {"status", "rank", "score"} for column in state.data.columns)
