"""Runs the table engine on the tables of a question, with the query of the turn before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from desktop_app.answer.operations.compute_tables import (
    TableSource,
    embed_texts,
    find_tables,
    is_only_document,
    load_table_data,
)
from desktop_app.results import Turn
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.tables.query import Query
from desktop_app.tables.question import is_dependent_question, is_table_question

if TYPE_CHECKING:
    from desktop_app.tables.data import TableData
    from desktop_app.tables.decision import Decision

_MAX_REPLAYED_TURNS = 4


class TableQuery(NamedTuple):
    source: TableSource
    query: Query


@dataclass(frozen=True)
class LinkedQuestion:
    decision: Decision
    sources: dict[TableData, TableSource]

    def list_readings(self) -> list[TableQuery]:
        return [TableQuery(self.sources[item.data], item.query) for item in self.decision.candidates]


def link_tables(search: QuestionSearch, plan: QuestionPlan, history: Sequence[Turn]) -> LinkedQuestion | None:
    """Return the engine's decision for `plan`, or None if no table is a candidate."""
    is_dependent = bool(history) and is_dependent_question(plan.text)
    if not (is_table_question(plan.text) or is_dependent) or plan.scope.missing_name:
        return None
    sources = find_tables(search.context, plan, plan.text)
    # A reference to an earlier turn must not be resolved by a table that the turn was not about.
    can_stand_alone = plan.scope.is_bound or not (plan.previous and is_dependent)
    standalone = _link_sources(search, plan, plan.text, sources) if can_stand_alone else None
    is_answered = standalone and standalone.decision.kind == "answered"
    if not history or (is_answered and not is_dependent and not plan.previous):
        return standalone
    follow_up = None
    if previous := _find_previous_query(search, plan, history[-_MAX_REPLAYED_TURNS:]):
        sources = list(dict.fromkeys([previous.source, *([] if is_dependent else sources)]))
        follow_up = _link_sources(search, plan, plan.text, sources, previous)
    if follow_up and follow_up.decision.kind in ("answered", "ambiguous", "not_found"):
        return follow_up
    if previous and plan.previous and not is_answered and plan.periods != plan.previous.periods:
        # "And in Q2?" can need the like table of another report, so the completed question is linked anew.
        text = plan.standalone_text
        return _link_sources(search, plan, text, find_tables(search.context, plan, text)) or follow_up
    return standalone or follow_up


def _find_previous_query(
    search: QuestionSearch, plan: QuestionPlan, history: Sequence[Turn]
) -> TableQuery | None:
    """Return the query of the last turn of `history`, if `plan` can continue it."""
    previous_plan = plan.previous or search.plan_request(
        replace(
            search.request,
            query=history[-1].question,
            history=history[:-1],
            without=search.request.without | {"date"},
        )
    )
    linked = link_tables(search, previous_plan, history[:-1])
    if not linked or linked.decision.kind not in ("answered", "not_found"):
        return None
    previous, scope = linked.list_readings()[0], plan.scope
    document = previous.source.document
    has_new_scope = scope.is_bound and scope.documents != previous_plan.scope.documents
    if has_new_scope and document not in scope.documents:
        return None
    return previous if plan.query.document_filter.is_accepted(document.id) else None


def _link_sources(
    search: QuestionSearch,
    plan: QuestionPlan,
    text: str,
    sources: Sequence[TableSource],
    previous: TableQuery | None = None,
) -> LinkedQuestion | None:
    if not sources:
        return None
    from desktop_app.tables.decision import decide_answer
    from desktop_app.tables.linking import link_question

    tables = {load_table_data(search.context.index, source): source for source in sources}

    def decide_question(uses_embeddings: bool) -> Decision:
        embedder = search.embedder if uses_embeddings else None
        return decide_answer(
            candidate
            for data, source in tables.items()
            for candidate in link_question(
                text,
                data,
                embed=partial(embed_texts, embedder) if embedder else None,
                explained_words=[plan.scope.text] if source.document in plan.scope.documents else [],
                previous=previous.query if previous and previous.source == source else None,
                is_selected=source.is_sheet and is_only_document(plan, source.document),
            )
        )

    decision = decide_question(uses_embeddings=False)
    # Embedding a table's labels is slow, so it is kept for the words that no spelling explains.
    if decision.kind in ("incomplete", "unrelated") and any(source.is_sheet for source in sources):
        decision = decide_question(uses_embeddings=True)
    return LinkedQuestion(decision, tables)
