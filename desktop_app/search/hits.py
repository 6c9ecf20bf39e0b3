"""Builds the hits and passage matches of a result from ranked candidates."""

import re

from desktop_app.results import Hit, Match
from desktop_app.search.context import SearchContext
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.ranking.fusion import DocumentCandidate
from desktop_app.store.passage_ids import make_passage_id
from desktop_app.text.passages import Passage

_MATCHES_PER_DOCUMENT = 4
_MAX_MULTI_MATCH_DOCUMENTS = 20
_MAX_SNIPPET_LENGTH = 1500
_NAVIGATION_ROLES = ("contents", "running")
# A colon, a question mark, or the last cell of a table's header row.
_LEAD_IN_END = re.compile(r"(?:[:：?？|]|\t[^\t\n]*)\Z")


def build_snippet_text(context: SearchContext, passage: Passage) -> str:
    """Return the text of `passage`, with the next passage if it ends in a heading, lead-in or question."""
    body = passage.body.strip()
    if not passage.id or passage.headers or (body and not _LEAD_IN_END.search(body)):
        return passage.shown
    following = context.index.get_passages_by_id([passage.id + 1]).get(passage.id + 1)
    return f"{passage.shown}\n{following.shown}"[:_MAX_SNIPPET_LENGTH] if following else passage.shown


def build_hits(
    context: SearchContext, plan: QueryPlan, candidates: list[DocumentCandidate]
) -> tuple[list[Hit], list[Match]]:
    """Return one hit per candidate, and the best passages of all candidates in score order."""
    # A document that matched only by name shows its first passage.
    ordinal_lists = [
        c.rank_passages()[: _MATCHES_PER_DOCUMENT if rank < _MAX_MULTI_MATCH_DOCUMENTS else 1] or [1]
        for rank, c in enumerate(candidates)
    ]
    passages = context.index.get_passages_by_id(
        make_passage_id(c.document.id, ordinal)
        for c, ordinals in zip(candidates, ordinal_lists, strict=True)
        for ordinal in ordinals
    )
    highlighter = plan.create_highlighter()
    hits, matches = [], []
    for candidate, ordinals in zip(candidates, ordinal_lists, strict=True):
        document = candidate.document
        loaded_passages = [
            (n, passages[i]) for n in ordinals if (i := make_passage_id(document.id, n)) in passages
        ]
        if document.passages and not loaded_passages:
            continue  # deleted during this search
        best_passage = min(
            (passage for _, passage in loaded_passages),
            key=lambda passage: passage.role in _NAVIGATION_ROLES,
            default=Passage(0, ""),
        )
        if phrase_passage := plan.document_filter.phrase_passages.get(document.id):
            phrases = [phrase for group in plan.document_filter.required for phrase in group]
            best_passage = next(
                (p for _, p in loaded_passages if any(phrase.find_spans(p.text) for phrase in phrases)),
                phrase_passage,
            )
        text = build_snippet_text(context, best_passage)
        copies = sorted({copy.path for copy in candidate.copies} - {document.path})
        score = round(candidate.score, 6)
        hits.append(
            Hit(
                document.path,
                best_passage.page,
                text,
                score,
                highlighter.find_spans(text),
                document,
                best_passage,
                copies,
                candidate.ranks,
            )
        )
        if best_passage.id and best_passage.id not in [passage.id for _, passage in loaded_passages]:
            matches.append(Match(document, best_passage, score))
        top_score = max(candidate.passages.values(), default=0) or 1
        for ordinal, passage in loaded_passages:
            score_ratio = candidate.passages.get(ordinal, top_score) / top_score
            matches.append(
                Match(document, passage, score * score_ratio**2, candidate.rerank_logits.get(ordinal))
            )
    return hits, sorted(matches, key=lambda match: -match.score)
