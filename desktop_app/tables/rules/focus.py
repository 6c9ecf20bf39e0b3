"""Find what a question asks for: the column after "which", or the one that "who" or "when" implies."""

from desktop_app.tables.columns import Column
from desktop_app.tables.query import Grouping
from desktop_app.tables.question import Mention
from desktop_app.tables.rules.interpretation import PERIOD_UNITS, Interpretation, NoInterpretationError
from desktop_app.text.cells import DURATION_UNIT

_MODIFIER_CUES = (
    "maximum",
    "minimum",
    "latest",
    "earliest",
    "first",
    "last",
    "top",
    "bottom",
    "next",
    "previous",
    "distinct",
    "follow_up",
    "position",
    "which",
)
_LOCATION_CONCEPTS = frozenset(["location", "store", "region", "country", "department"])


def find_choice(state: Interpretation, *, needs_conjunction: bool = True) -> Grouping | None:
    """Return the column of the alternatives in "A or B"."""
    if needs_conjunction and not any(
        "or" in mention.cues or "than" in mention.cues or "and" in mention.cues for mention in state.mentions
    ):
        return None
    terms = [
        term.condition
        for term in state.terms
        if term.condition.operator in ("is", "equals") and not term.condition.is_negated
    ]
    for condition in terms:
        if sum(other.column == condition.column for other in terms) > 1:
            if condition.operator == "equals" and state.data.columns[condition.column].kind == "date":
                period = condition.values[0]
                unit = (
                    "year"
                    if period.isdecimal()
                    else "quarter"
                    if "Q" in period
                    else "month"
                    if len(period.lstrip("-").split("-")) + period.startswith("-") == 2
                    else "day"
                )
                return Grouping(condition.column, unit)  # type: ignore[arg-type]
            return Grouping(condition.column)
    return None


def find_implied_measure(state: Interpretation, cue: Mention) -> Column | None:
    """Return the column that an adjective such as "cheapest" or "tallest" ranks by."""
    concepts = {name.removeprefix("implies_") for name in cue.cues if name.startswith("implies_")}
    numbers = [column for column in state.data.columns if column.kind == "number"]
    found = [
        c for c in numbers if c.concepts & concepts or ("duration" in concepts and DURATION_UNIT in c.units)
    ]
    if found:
        return state.choose((column, 0.05) for column in found)
    if "price" in concepts:
        return state.choose(
            option for option in state.list_default_measures() if "salary" not in option[0].concepts
        )
    if concepts - {"age", "quantity"}:
        raise NoInterpretationError
    return None


def find_head_noun(
    state: Interpretation, cue: Mention, skipped_cues: tuple[str, ...] = _MODIFIER_CUES
) -> Mention | None:
    """Return the noun that `cue` governs, such as "claim" in "which hotel claim"."""
    for mention in state.get_following(cue):
        following = state.get_next(mention)
        if mention.kind in ("value", "number", "period", "unit") or (
            mention.kind == "cue" and mention.cues.intersection(skipped_cues) and "rows" not in mention.cues
        ):
            continue
        is_compound = bool(
            following
            and following.start == mention.end
            and following.kind == "column"
            and following not in state.used
        )
        column, next_column = state.get_column(mention), state.get_column(following)
        if (
            mention.kind == "subject"
            and is_compound
            and following
            and not following.is_partial
            and not state.question.words[mention.end - 1].endswith("s")
        ):
            continue
        if (
            column
            and next_column
            and (
                ("name" in column.concepts and "generic" in mention.cues)
                or (
                    is_compound
                    and column.is_identifier
                    and next_column.is_measure
                    and not state.question.words[mention.end - 1].endswith("s")
                    and not state.asks_which
                )
            )
        ):
            state.consume(mention)
            continue
        return mention
    return None


def take_focus(state: Interpretation, *, defaults_to_subject: bool = False) -> Grouping | None:
    """Consume the first question word, and return the column or period unit that it asks for.

    With `defaults_to_subject`, a noun for the rows, as in "which child", asks for the subject column.
    """
    cue = (
        state.take("who", "when", "where")
        if not state.find("which")
        else state.take("which", "who", "when", "where")
    )
    if cue is None:
        return None
    if "which" not in cue.cues:
        return Grouping(choose_implied_column(state, cue).index)
    noun = find_head_noun(state, cue)
    if noun and (noun.kind == "column" or noun.cues.intersection(PERIOD_UNITS)):
        column = state.get_column(noun)
        state.cost += 0.2 * bool(column and column.is_measure and noun.is_partial and "selective" in cue.cues)
        return state.get_grouping(noun)
    if defaults_to_subject and noun and noun.kind == "unknown" and noun.start == cue.end:
        state.cost += 0.6 * (not state.data.has_row_names)
        return Grouping(state.data.subject_column.index)
    return None


def choose_implied_column(state: Interpretation, cue: Mention) -> Column:
    """Return the column that the "who", "when" or "where" in `cue` asks for."""
    if "when" in cue.cues:
        column = state.choose_date_column()
        state.used.update(state.list_columns(lambda other: other is column))
        return column
    if "where" in cue.cues:
        places = [
            column
            for column in state.data.columns
            if column.kind == "text" and column.concepts & _LOCATION_CONCEPTS and not state.is_fixed(column)
        ]
        return state.choose((column, 0.15 * bool(rank)) for rank, column in enumerate(places))
    noun = find_head_noun(state, cue)
    named = state.get_column(noun)
    if noun and named and named.kind == "text" and not named.is_identifier and not state.is_fixed(named):
        is_verb = noun.start == cue.end and noun.is_partial  # "who bought"
        if not is_verb and not named.concepts & (_LOCATION_CONCEPTS | {"product", "category", "status"}):
            return state.use_column(noun)
    return state.choose_person_column()
