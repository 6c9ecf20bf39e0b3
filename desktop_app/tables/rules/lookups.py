"""Compose the queries that show cells of the matching rows."""

import numpy as np

from desktop_app.tables.columns import Column
from desktop_app.tables.query import Condition, Query
from desktop_app.tables.rules.focus import find_choice, find_implied_measure, take_focus
from desktop_app.tables.rules.interpretation import Interpretation, NoInterpretationError, Term, is_additive
from desktop_app.tables.selection import select_rows


def is_summable(state: Interpretation, column: Column) -> bool:
    """Return whether asking for `column` over several rows means their sum."""
    period = state.data.columns[-2] if state.data.is_unpivoted else None
    return is_additive(column) and not (
        period and not period.has_months and not any(item.column == period.index for item in state.conditions)
    )


def take_answer_columns(state: Interpretation, *, is_strict: bool = False) -> tuple[int, ...]:
    """Consume the question words and the columns that they ask for. `is_strict` omits other named columns."""
    answers = []
    while state.find("which", "who", "when", "where"):
        focus = take_focus(state, defaults_to_subject=True)
        if focus and not state.asks_which and _is_predicate(state, focus.column):
            continue  # "what is due before May" asks for the rows
        if (focus and not state.is_fixed(state.data.columns[focus.column])) or (
            focus
            and any(m.is_partial or m.is_negated for m, item in state.terms if item.column == focus.column)
        ):
            answers.append(focus.column)
    if (asked := state.take("how_much")) and (
        state.list_columns(lambda column: column.is_measure)
        or not state.list_columns(lambda c: not state.is_fixed(c))
    ):
        answers.append((find_implied_measure(state, asked) or state.choose_measure()).index)
    elif asked and "implies_duration" in asked.cues:
        raise NoInterpretationError
    conditioned = {item.column for item in state.conditions}
    for mention in sorted(
        state.list_columns(lambda column: column.index not in conditioned), key=lambda m: m.start
    ):
        is_listed = any("and" in m.cues and abs(m.start - mention.start) <= 3 for m in state.mentions)
        is_specific = (
            answers
            and state.data.columns[answers[0]].is_identifier
            and state.data.columns[mention.column].is_measure
        )
        if (
            not answers
            and mention.is_partial
            and "generic" not in mention.cues
            and state.data.columns[mention.column].is_measure
            and state.asks_which
        ):
            continue
        is_unit = (
            mention.is_partial and (previous := state.get_previous(mention)) and previous.kind == "number"
        )
        if is_listed or (not is_strict and not is_unit and (not answers or is_specific)):
            answers = [] if is_specific and not is_listed else answers
            answers.append(state.use_column(mention).index)
    return tuple(dict.fromkeys(answers))


def _is_predicate(state: Interpretation, column: int) -> bool:
    """Return whether `column` only states a condition, and is not asked for as in "the date of"."""
    words = state.question.words
    is_noun = any(
        mention.column == column and words[mention.end : mention.end + 1] == ("of",)
        for mention in state.mentions
    )
    return not is_noun and any(item.column == column for item in state.conditions)


def compose_lookup(state: Interpretation) -> Query:
    if len(state.terms) > 1 and state.find("which", "where", "when"):
        state.take("both")  # "which position did X and Y both play"
    is_asked = bool(state.find("which", "who", "when", "where", "how_much"))
    choice = (
        find_choice(state)
        if any("or" in mention.cues for mention in state.mentions) and state.find("polar")
        else None
    )
    answers = (choice.column,) if choice else take_answer_columns(state)
    for mention in state.list_columns(
        lambda c: c.is_measure and not any(item.column == c.index for item in state.conditions)
    ):
        if (
            answers and not mention.is_partial and not state.data.columns[answers[0]].is_measure
        ):  # "which nations won gold"
            state.terms.append(
                Term(mention, Condition(state.use_column(mention).index, "blank", is_negated=True))
            )
    rows = select_rows(state.data, state.conditions, allow_totals=True)
    if (
        len(answers) == 1
        and len(rows) > 1
        and not state.asks_which
        and is_summable(state, column := state.data.columns[answers[0]])
    ):
        query = Query("sum", column.index, state.conditions)
        is_ledger = column.is_money or bool(column.concepts & {"quantity", "weight", "duration"})
        return state.choose(
            [(query, 0.05), (Query("lookup", None, state.conditions, answers), 0.3 if is_ledger else 0.05)]
        )
    if not state.conditions:
        if not answers or not any(word.endswith("s") or word in "些出" for word in state.question.words[1:]):
            raise NoInterpretationError
        state.cost += 0.6
    if not answers:
        # The question asked for a column that its own conditions fix, so it was misread.
        focuses = [
            state.get_column(state.get_next(mention)) for mention in state.mentions if "which" in mention.cues
        ]
        state.cost += 0.5 * any(
            c and state.is_fixed(c) and not c.is_identifier and c.kind == "text" for c in focuses
        )
        subject = state.data.subject_column
        answers = (subject.index,)
        if (
            is_asked
            and len(rows) == 1
            and subject.is_identifier
            and (
                state.is_fixed(subject)
                or not (
                    state.asks_which
                    or any(
                        mention.column == subject.index or mention.kind == "subject"
                        for mention in state.mentions
                    )
                )
            )
        ):  # "what was EX-1 for"
            described = [
                column.index
                for column in state.data.columns
                if column.concepts & {"product", "category", "note", "name"} and not state.is_fixed(column)
            ]
            answers, state.cost = tuple(described) or answers, state.cost + 0.3
        else:
            state.cost += 0.6 if state.is_fixed(subject) or not is_asked else 0.1
    bound = next(
        (
            condition
            for condition in state.conditions
            if condition.operator in ("<", ">") and state.data.columns[condition.column].kind == "date"
        ),
        None,
    )
    if (
        bound
        and len(rows) > 1
        and not state.has_plural_noun
        and (not state.data.columns[bound.column].has_months or answers == (bound.column,))
    ):
        # "Which team came after 1990" asks for one row.
        nearest = Query(
            "top", bound.column, state.conditions, answers, limit=1, is_descending=bound.operator == "<"
        )
        return state.choose(
            [
                (nearest, 0),
                (
                    Query("lookup", None, state.conditions, answers),
                    0.05 if any("who" in mention.cues for mention in state.mentions) else 0.2,
                ),
            ]
        )
    if (
        len(rows) > 1
        and not state.has_plural_noun
        and any(word in ("which", "what") for word in state.question.words)
    ):
        # A singular question with several answers has probably lost a condition.
        state.cost += 0.6 * (len(np.unique(state.data.columns[answers[0]].codes[rows])) > 1)
    return Query("lookup", None, state.conditions, answers)


def compose_verification(state: Interpretation) -> Query:
    """Answer "Is order X paid?" with the row's own cell."""
    keys = [
        item
        for item in (*state.inherited, *(term.condition for term in state.terms))
        if state.data.columns[item.column].is_unique and item.operator in ("is", "equals")
    ]
    others = [item.column for _, item in state.terms if item not in keys and item.operator == "is"]
    if len(keys) != 1 or len(set(others)) != 1:
        raise NoInterpretationError
    state.take("not")
    return Query("lookup", None, tuple(keys), tuple(dict.fromkeys(others)))
