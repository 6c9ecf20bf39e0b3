"""Link a question to a table: enumerate the queries that fit, and score them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from desktop_app.tables.data import TableData
from desktop_app.tables.matching.context import get_tokens
from desktop_app.tables.matching.matcher import Matcher
from desktop_app.tables.matching.semantic import EmbedTexts, match_by_meaning
from desktop_app.tables.query import Query
from desktop_app.tables.question import MAX_TOKEN_COUNT, Mention, Question, analyze_question
from desktop_app.tables.rules.composition import compose_query
from desktop_app.tables.rules.interpretation import Interpretation, NoInterpretationError
from desktop_app.tables.scoring import UNEXPLAINED_COST, QueryCandidate, score_query

_BEAM_WIDTH = 32
_MAX_PATH_COUNT = 16
_MAX_CANDIDATE_COUNT = 8
_MAX_MATCH_COST = 0.4
_MENTION_COST = 0.02  # prefers one long mention to several short ones
_MISALIGNED_COST = 0.08  # for each end of a mention that is inside a word


def link_question(
    text: str,
    data: TableData,
    *,
    embed: EmbedTexts | None = None,
    explained_words: Sequence[str] = (),
    previous: Query | None = None,
    is_selected: bool = False,
    today: date | None = None,
) -> list[QueryCandidate]:
    """Return the best queries of `data` for the question `text`, best first.

    `explained_words` are those that the caller matched to the document. `previous` is the last query of
    this table in the conversation. `is_selected` means that the user restricted the question to this table.
    """
    question = analyze_question(text, today or date.today())
    if not 0 < len(question.words) <= MAX_TOKEN_COUNT or not data.is_data.any() or not data.columns:
        return []
    mentions = [*question.mentions, *Matcher(question, data, explained_words).find_mentions()]
    if embed:
        mentions += match_by_meaning(question, data, mentions, embed)
    # A word that the table has is never taken to describe the table as a whole.
    matched_tokens = get_tokens(
        mention
        for mention in mentions
        if mention.kind in ("column", "value") and mention.cost < _MAX_MATCH_COST
    )
    ignorable_tokens = set(range(len(question.words))) - matched_tokens if is_selected else set()
    best: dict[Query, QueryCandidate] = {}
    for cost, sequence in _segment_question(question, mentions):
        for state, query in _enumerate_queries(question, data, sequence, previous):
            candidate = score_query(state, query, cost, ignorable_tokens)
            is_anchored = (
                candidate.matched_word_count or is_selected or (previous and not candidate.unexplained_words)
            )
            if is_anchored and (query not in best or candidate.score > best[query].score):
                best[query] = candidate
    return sorted(best.values(), key=lambda candidate: -candidate.score)[:_MAX_CANDIDATE_COUNT]


def _segment_question(question: Question, mentions: list[Mention]) -> list[tuple[float, tuple[Mention, ...]]]:
    """Return the cheapest sequences of mentions that cover the question, with their costs."""
    token_count = len(question.words)
    cheapest: dict[object, Mention] = {}
    for m in sorted(mentions, key=lambda mention: mention.cost):
        cheapest.setdefault((m.start, m.end, m.kind, m.column, m.values, m.is_negated), m)
    fillers = {
        (mention.start, mention.end)
        for mention in mentions
        if mention.kind == "filler" or "optional" in mention.cues
    }
    unknown = {
        (i, end) for i in range(token_count) for end in (i + 1, question.get_word_range(i, i + 1)[1])
    } - fillers
    options = [
        *cheapest.values(),
        *(Mention(*span, "unknown", UNEXPLAINED_COST) for span in sorted(unknown)),
    ]
    beams: list[list[tuple[float, tuple[Mention, ...]]]] = [[(0, ())]]
    for end in range(1, token_count + 1):
        extended = []
        for mention in (option for option in options if option.end == end):
            cost = (
                mention.cost
                + _MENTION_COST
                + _MISALIGNED_COST * len({mention.start, end} - question.boundaries)
            )
            extended += [(total + cost, (*sequence, mention)) for total, sequence in beams[mention.start]]
        # Sequences that differ only in their fillers give the same queries.
        distinct: dict[tuple[Mention, ...], tuple[float, tuple[Mention, ...]]] = {}
        for item in sorted(extended, key=lambda item: item[0]):
            distinct.setdefault(tuple(m for m in item[1] if m.kind != "filler"), item)
        beams.append(list(distinct.values())[:_BEAM_WIDTH])
    return [item for item in beams[-1] if item[0] <= beams[-1][0][0] + 1.5]


def _enumerate_queries(
    question: Question, data: TableData, sequence: tuple[Mention, ...], previous: Query | None
) -> Iterator[tuple[Interpretation, Query]]:
    """Yield the query for each combination of the choices that the rules make."""
    paths: list[list[int]] = [[]]
    for path in paths:
        state = Interpretation(question, data, sequence, path, previous)
        if not state.mentions:
            return
        with suppress(NoInterpretationError):
            yield state, compose_query(state)
        for depth, count in enumerate(state.option_counts[len(path) :], len(path)):
            paths += [[*state.path[:depth], option] for option in range(1, count)][
                : _MAX_PATH_COUNT - len(paths)
            ]
