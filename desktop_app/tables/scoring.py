"""Score a query by how well it accounts for the question."""

import re
from dataclasses import dataclass
from itertools import pairwise

from desktop_app.tables.data import TableData
from desktop_app.tables.lexicon import load_entries
from desktop_app.tables.query import Query
from desktop_app.tables.question import UNCERTAIN_COST, Mention
from desktop_app.tables.rules.interpretation import Interpretation
from desktop_app.tables.rules.ranking import RANK_CUES
from desktop_app.tables.selection import select_rows
from desktop_app.text.scripts import has_han

UNEXPLAINED_COST = 1.0
_OTHER_LANGUAGE_COST = 0.2
_MAX_ANCHOR_COST = 0.39  # a column that matches worse than this does not identify the table
_MAX_IGNORED_COUNT = 2
_MAX_COST_WITH_IGNORED_WORDS = 1.3
_MAX_RULE_COST = 0.6  # above this, the rules found no natural query
_CONJUNCTION_CUES = frozenset(["and", "or", "than", "compare"])
# A query may leave these cues unused without changing the question's meaning.
_HARMLESS_CUES = frozenset(["which", "rows", "position", "follow_up", "anaphora", "and", "polar"])


@dataclass(frozen=True, slots=True)
class QueryCandidate:
    data: TableData
    query: Query
    score: float  # 0 is a perfect match and each unexplained word costs 1; comparable between tables
    unexplained_words: tuple[str, ...] = ()
    ignored_words: tuple[str, ...] = ()  # taken to describe the table, which the user selected
    is_uncertain: bool = False  # it rests on a weak match, so it may be offered but not answered
    matched_word_count: int = 0  # of the mentions of the table's headers, cells and names


def score_query(
    state: Interpretation, query: Query, cost: float, ignorable_tokens: set[int]
) -> QueryCandidate:
    question = state.question
    used_columns = {query.column, *query.answer_columns, query.grouping and query.grouping.column}
    used_columns |= {item.column for item in query.all_conditions} | {item.column for item in query.operands}
    unexplained, ignored = list[Mention](), list[Mention]()
    has_unused_column = False
    for mention in state.mentions:
        if mention in state.used or mention.kind == "subject":
            continue
        if mention.kind == "unknown":
            is_ignorable = mention.start in ignorable_tokens and _is_ignorable(state, mention, query)
            (ignored if is_ignorable else unexplained).append(mention)
            cost -= 0.45 * is_ignorable
        elif column := state.get_column(mention):
            if column.index in used_columns or state.is_row_noun(mention):
                cost += 0.03
            elif "generic" in mention.cues or (
                column.kind == "text" and column.concepts & {"person", "name", "product"}
            ):
                cost += 0.2
            elif column.kind == "date" and query.operation == "top":
                cost += 0.3  # "who took office after X"
            elif column.kind == "text" and column.filled_fraction > 0.8:
                cost += 0.5
                has_unused_column = True
            else:
                unexplained.append(mention)
                cost += UNEXPLAINED_COST
        elif "optional" in mention.cues or (
            mention.cues & _HARMLESS_CUES and not mention.cues & {"count", "who", "group"}
        ):
            cost += 0 if mention.cues & {"optional", "which"} else 0.05
        else:
            unexplained.append(mention)
            cost += UNEXPLAINED_COST + 0.1

    def get_words(mentions: list[Mention]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(
                question.get_text(*question.get_word_range(mention.start, mention.end))
                for mention in mentions
            )
        )

    matches = [mention for mention in state.mentions if mention.kind in ("column", "value", "subject")]
    if has_han(question.text) != has_han("".join(state.data.table.headers)):
        cost += _OTHER_LANGUAGE_COST
    is_uncertain = state.cost >= _MAX_RULE_COST or any(match.cost >= UNCERTAIN_COST for match in matches)
    if (ignored or any(match.is_partial and match.kind == "value" for match in matches)) and not len(
        select_rows(state.data, query.conditions, allow_totals=True)
    ):
        cost += 0.25  # a partial match that selects nothing is probably a false one
        is_uncertain |= query.operation == "count"
    # Ignored words are safe only if few, and if the conditions alone single out what is shown.
    if ignored and query.operation == "lookup":
        is_uncertain |= not state.has_plural_noun and len(select_rows(state.data, query.conditions)) > 1
    is_uncertain |= len(ignored) > _MAX_IGNORED_COUNT or has_unused_column or _has_unlisted_alternative(state)
    is_uncertain |= bool(ignored) and cost + state.cost > _MAX_COST_WITH_IGNORED_WORDS

    if any(m.kind == "number" for m, _ in state.terms) and not len(select_rows(state.data, query.conditions)):
        cost += 0.25  # a threshold outside the column's range suggests another column or table
    return QueryCandidate(
        state.data,
        query,
        -round(cost + state.cost, 3),
        get_words(unexplained),
        get_words(ignored),
        is_uncertain,
        sum(match.kind != "column" or match.cost < _MAX_ANCHOR_COST for match in matches),
    )


def _has_unlisted_alternative(state: Interpretation) -> bool:
    """Return whether a partial match widens a condition, though no conjunction or comma lists it."""
    for (first, a), (second, b) in pairwise(state.terms):
        is_partial = any(m.kind == "value" and m.is_partial for m in (first, second))
        is_merged = (a.column, a.operator, a.is_negated) == (b.column, b.operator, b.is_negated)
        if is_partial and is_merged and set(a.values) != set(b.values) and first.end <= second.start:
            gap = state.question.text[
                state.question.spans[first.end - 1][1] : state.question.spans[second.start][0]
            ]
            between = [mention for mention in state.mentions if first.end <= mention.start < second.start]
            if not re.search("[,，、/]", gap) and not any(m.cues & _CONJUNCTION_CUES for m in between):
                return True
    return False


def _is_ignorable(state: Interpretation, mention: Mention, query: Query) -> bool:
    """Return whether the unknown word `mention`, in a question to a selected table, cannot be a condition.

    A table with a name such as "export3.csv" does not say what its rows are, so the noun that the question
    counts or asks for is taken to name them. A quoted row shows what it is about, so it tolerates more.
    """
    question = state.question
    word = question.get_text(mention.start, mention.end)
    overlapping = [m for m in question.mentions if m.start <= mention.start and mention.end <= m.end]
    if (
        word in question.proper_words
        or not word.isalpha()
        or len(word) == 1
        or any(m.kind != "filler" for m in overlapping)
    ):
        return False
    previous, following = state.get_previous(mention), state.get_next(mention)
    is_head = not (
        following
        and following.start == mention.end
        and following.kind in ("unknown", "column", "subject")
        and not word.endswith("s")
    )
    if previous and previous.end == mention.start and previous.kind == "column" and word.endswith("s"):
        return True  # "gold medals"
    is_anonymous = not _has_descriptive_name(state.data)
    preceding_word = question.words[mention.start - 1] if mention.start else ""
    if (
        is_anonymous
        and is_head
        and (
            preceding_word in load_entries("words")["demonstrative"]
            or (
                previous
                and previous.end == mention.start
                and previous.kind in ("value", "period")
                and not previous.is_partial
            )
        )
    ):
        return True  # "this actor", "the 2004 olympics"
    if query.operation in ("lookup", "top") and not query.grouping:
        is_object = preceding_word in load_entries("words")["preposition"]
        is_compared = following and (
            following.kind == "number" or following.cues & {"greater", "less", "at_least", "at_most"}
        )
        if (
            not is_object
            and not is_compared
            and (query.conditions or (is_anonymous and query.column is not None))
        ):
            return True
    while previous and (
        previous.kind in ("value", "period", "number")
        or (previous.cues & {"sum", "distinct", "more", "fewer"})
    ):
        previous = state.get_previous(previous)
    is_governed = previous is not None and bool(previous.cues & {"count", "which", *RANK_CUES})
    return is_head and is_governed and is_anonymous


def _has_descriptive_name(data: TableData) -> bool:
    generic = load_entries("words")["generic_name"]
    names = (*data.names[:1], data.table.caption, data.table.sheet or "")
    words = (word for name in names for word in re.findall(r"[^\W\d_]{2,}", name.rsplit(".", 1)[0].lower()))
    return any(word not in generic for word in words)
