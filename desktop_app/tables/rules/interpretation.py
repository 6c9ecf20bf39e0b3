"""The state of one attempt to turn a sequence of mentions into a query."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from desktop_app.tables.columns import Column
from desktop_app.tables.data import TableData
from desktop_app.tables.lexicon import load_entries
from desktop_app.tables.query import Condition, Grouping, Query
from desktop_app.tables.question import Mention, Question

MAX_OFFERED_COUNT = 3
PERIOD_UNITS = ("day", "month", "quarter", "year")
_NON_ADDITIVE_CONCEPTS = frozenset(["price", "salary", "percentage", "age", "height", "rank", "balance"])
_IMPERSONAL_CONCEPTS = frozenset(["location", "region", "status", "category", "note", "score"])
_PERSON_CONCEPTS = ("person", "owner", "customer", "supplier", "opponent")


class NoInterpretationError(Exception):
    """The mentions, under the choices made so far, form no query."""


class Term(NamedTuple):
    mention: Mention
    condition: Condition


class Interpretation:
    """Rules consume mentions and call `choose`. Replaying them with another `path` gives another query."""

    def __init__(
        self,
        question: Question,
        data: TableData,
        mentions: Sequence[Mention],
        path: Sequence[int],
        previous: Query | None,
    ) -> None:
        self.question, self.data, self.previous = question, data, previous
        self.mentions = [mention for mention in mentions if mention.kind != "filler"]
        # Cues that are also stop words, such as "by" and "it", do not separate their neighbours.
        self._content = [mention for mention in self.mentions if "optional" not in mention.cues]
        self.used: set[Mention] = set()
        self.terms: list[Term] = []
        self.inherited: tuple[Condition, ...] = ()
        self.cost = 0.0
        self.path, self.option_counts = list(path), list[int]()

    def choose[T](self, options: Iterable[tuple[T, float]]) -> T:
        """Return the option that `path` selects, or past its end the cheapest, and add its cost."""
        ranked = sorted(options, key=lambda option: option[1])
        if not ranked:
            raise NoInterpretationError
        if len(self.path) == len(self.option_counts):
            self.path.append(0)
        value, cost = ranked[self.path[len(self.option_counts)]]
        self.option_counts.append(sum(option[1] <= ranked[0][1] + 0.35 for option in ranked[:4]))
        self.cost += cost
        return value

    def find(self, *cues: str) -> Mention | None:
        """Return the first unused mention that has one of `cues`."""
        return next((mention for mention in self.mentions if self.has_cue(mention, *cues)), None)

    def take(self, *cues: str) -> Mention | None:
        return self.consume(self.find(*cues))

    def consume[T: Mention | None](self, mention: T) -> T:
        if mention is not None:
            self.used.add(mention)
        return mention

    def has_cue(self, mention: Mention | None, *cues: str) -> bool:
        return mention is not None and mention not in self.used and not mention.cues.isdisjoint(cues)

    def get_following(self, mention: Mention) -> list[Mention]:
        return [m for m in self._content if m.start >= mention.end]

    def get_next(self, mention: Mention | None) -> Mention | None:
        return next(iter(self.get_following(mention)), None) if mention else None

    def get_previous(self, mention: Mention | None) -> Mention | None:
        return next((m for m in reversed(self._content) if m.end <= mention.start), None) if mention else None

    def get_column(self, mention: Mention | None) -> Column | None:
        return self.data.columns[mention.column] if mention and mention.kind == "column" else None

    def list_columns(self, predicate: Callable[[Column], object] = lambda _: True) -> list[Mention]:
        """Return the unused column mentions whose column meets `predicate`, the specific ones first."""
        found = [
            mention
            for mention in self.mentions
            if mention not in self.used and (c := self.get_column(mention)) and predicate(c)
        ]
        return sorted(found, key=lambda mention: "generic" in mention.cues)

    def use_column(self, mention: Mention) -> Column:
        return self.data.columns[self.consume(mention).column]

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The terms, with the alternatives for one column merged, after the inherited conditions."""
        merged: dict[object, Condition] = {}
        for _, item in self.terms:
            key = (item.column, item.operator, item.is_negated) if item.operator in ("is", "equals") else item
            values = (*merged[key].values, *item.values) if key in merged else item.values
            merged[key] = item if key is item else replace(item, values=tuple(dict.fromkeys(values)))
        columns = {item.column for item in merged.values()}
        kept = [item for item in self.inherited if item.column not in columns]
        return (*kept, *sorted(merged.values(), key=lambda item: item.column))

    @property
    def asks_which(self) -> bool:
        """Whether the question asks for rows or groups, and so not for a figure alone."""
        return any(mention.cues & {"who", "when", "where", "selective"} for mention in self.mentions)

    @property
    def has_plural_noun(self) -> bool:
        """Whether the question can be asking for several rows, as far as its first words show."""
        words = self.question.words[:5]
        return (
            not words[0].isascii()
            or any(
                len(word) > 3 and word.endswith("s") and word not in load_entries("words")["stop"]
                for word in words
            )
            or "are" in words
        )

    def is_fixed(self, column: Column) -> bool:
        """Return whether a condition names the value of `column`, so that asking for it tells nothing."""
        return any(
            condition.column == column.index
            and condition.operator in ("is", "equals")
            and not condition.is_negated
            and column.kind != "date"
            for condition in self.conditions
        )

    def list_default_measures(self) -> list[tuple[Column, float]]:
        """Return the columns that an unqualified "how much" can mean, with their costs."""
        measures = [column for column in self.data.columns if column.is_measure]
        options = []
        for column in measures:
            if self.previous and self.previous.column == column.index:
                cost = 0.0
            elif "amount" in column.concepts:
                cost = 0.05 if len(column.header.split("(")[0].split()) == 1 else 0.18
            elif column.concepts & {"cost", "revenue"} and "price" not in column.concepts:
                cost = 0.18
            else:
                cost = (
                    0.3
                    if len(measures) == 1 or (column.is_money and "salary" not in column.concepts)
                    else 0.45
                )
            options.append((column, cost))
        return options

    def choose_measure(self) -> Column:
        """Return the number column that the question names, or a default one."""
        if mentions := self.list_columns(lambda column: column.is_measure):
            return self.use_column(mentions[0])
        return self.choose(self.list_default_measures())

    def choose_date_column(self, *, needs_months: bool = False) -> Column:
        dates = [
            column
            for column in self.data.columns
            if column.kind == "date" and (column.has_months or not needs_months)
        ]
        named = {mention.column for mention in self.mentions if mention.kind == "column"} & {
            c.index for c in dates
        }
        named = named or {item.column for item in self.inherited} & {c.index for c in dates}
        dates = [column for column in dates if column.index in named] or dates
        column = self.choose((column, 0.15 * bool(rank)) for rank, column in enumerate(dates))
        return column

    def choose_person_column(self) -> Column:
        texts = [column for column in self.data.columns if column.kind == "text" and not column.is_identifier]
        options = [
            (
                column,
                0.12 * min(_PERSON_CONCEPTS.index(concept) for concept in concepts)
                + 0.5 * self.is_fixed(column),
            )
            for column in texts
            if (concepts := column.concepts.intersection(_PERSON_CONCEPTS))
        ]
        subject = self.data.subject_column
        if not options or all(self.is_fixed(column) for column, _ in options):
            options += [
                (
                    c,
                    (
                        0.15
                        if c is subject and not c.concepts & _IMPERSONAL_CONCEPTS
                        else 0.6
                        if c.concepts & _IMPERSONAL_CONCEPTS
                        else 0.3
                    )
                    + 0.5 * self.is_fixed(c),
                )
                for c in texts
            ]
        return self.choose(options)

    def get_grouping(self, mention: Mention | None) -> Grouping | None:
        """Return the grouping that `mention` names, if it is a column or a period unit, and consume it."""
        if mention is None or mention in self.used:
            return None
        if mention.kind == "column":
            return Grouping(self.use_column(mention).index)
        for unit in PERIOD_UNITS:
            if unit in mention.cues:
                self.consume(mention)
                return Grouping(self.choose_date_column(needs_months=unit != "year").index, unit)  # type: ignore[arg-type]
        return None

    def is_row_noun(self, mention: Mention | None) -> bool:
        """Return whether `mention` refers to the rows themselves, as "orders" does in a list of orders."""
        column = self.get_column(mention)
        if column:
            return column.is_identifier or (column.kind == "text" and column.is_unique)
        return mention is not None and (
            (mention.kind == "subject" and "topic" not in mention.cues) or "rows" in mention.cues
        )


def take_negation(state: Interpretation, first: Mention, last: Mention, column: int) -> bool:
    """Consume a negation of the mentions `first` to `last`, and return whether there is one."""
    previous = state.get_previous(first)
    if state.has_cue(previous, "or") and "not" not in previous.cues:  # type: ignore[union-attr]
        previous = state.get_previous(previous)
    if state.terms and state.terms[-1].mention is previous and state.terms[-1].condition.column == column:
        return state.terms[-1].condition.is_negated != previous.is_negated
    while previous and (previous.kind in ("column", "subject") or "rows" in previous.cues):
        previous = state.get_previous(previous)
    prefix = state.consume(previous) if state.has_cue(previous, "not") else None
    following = state.get_next(last)
    suffix = state.consume(following) if state.has_cue(following, "not_suffix") else None
    return bool(prefix or suffix)


def is_additive(column: Column) -> bool:
    is_rate = "%" in column.units or (
        column.concepts & _NON_ADDITIVE_CONCEPTS and not column.concepts & {"cost", "revenue"}
    )
    return column.is_measure and not is_rate


def is_entity_column(column: Column) -> bool:
    """Return whether `column` refers to things that exist apart from the rows, as customers do."""

    return not column.is_unique and bool(column.concepts - {"date", "year", "name", "note"})
