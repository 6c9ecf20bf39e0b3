"""The entry points of search: ranked search, exhaustive listing, similar documents and preview."""

import dataclasses
import os
import re
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, get_args

from desktop_app.errors import IndexCorruptionError, LeafmarkError
from desktop_app.messages import Message
from desktop_app.results import Document, Hit, Mode, Preview, SearchResult, Turn
from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.hits import build_hits
from desktop_app.search.query.inferred_filters import is_listing_request
from desktop_app.search.query.plan import QueryPlan, SearchRequest
from desktop_app.search.query.planner import plan_query
from desktop_app.search.ranking.fusion import make_candidate
from desktop_app.search.ranking.inexact import add_inexact_matches
from desktop_app.search.ranking.ranker import DocumentRanking, Ranker, list_filtered_documents
from desktop_app.search.retrieval.keyword_retriever import get_content_key, retrieve_by_keywords
from desktop_app.search.snapshot_provider import SnapshotProvider
from desktop_app.store.data_directory import DataDirectory
from desktop_app.text.words import segment_words

if TYPE_CHECKING:
    from desktop_app.search.passages.question_search import QuestionSearch


class Searcher:
    def __init__(self, data_directory: DataDirectory, **overrides: Any) -> None:
        self._snapshot_provider = SnapshotProvider(data_directory, overrides)
        self.encoders = self._snapshot_provider.encoders
        self._ranker = Ranker(data_directory, self._snapshot_provider)

    def warm_up(self) -> None:
        self._snapshot_provider.create_context()
        segment_words("预热")
        self._ranker.start_loading().result()

    def search(
        self,
        query: str,
        n: int = 10,
        mode: Mode = "best",
        history: Sequence[Turn] = (),
        collection: str | None = None,
        within: Sequence[str] = (),
        *,
        typing: bool = False,
        without: frozenset[str] = frozenset(),
        passages: bool = False,
    ) -> SearchResult:
        if mode not in get_args(Mode):
            raise LeafmarkError(Message("search.unknown_mode", mode=mode))
        if n < 1:
            raise LeafmarkError(Message("search.invalid_result_count"))
        # Search-as-you-type does not block on model loading.
        if typing and mode == "fast" and not self._ranker.start_loading().done():
            mode = "keyword"
        request = SearchRequest(query, history, collection, tuple(within), typing, without)
        if passages:
            return self._search_passages(request, n, mode)
        return self._search_documents(request, n, mode)

    def _search_documents(self, request: SearchRequest, limit: int, mode: Mode) -> SearchResult:
        return self._run_search(
            request,
            lambda context, plan: self._ranker.rank_documents(context, request, plan, limit, mode),
            limit,
        )

    def open_question(self, request: SearchRequest, mode: Mode = "best") -> QuestionSearch:
        from desktop_app.search.passages.question_search import QuestionSearch

        return QuestionSearch(
            self._snapshot_provider.create_context(), request, mode, self._ranker, self.encoders
        )

    def _search_passages(self, request: SearchRequest, limit: int, mode: Mode) -> SearchResult:
        start_time = perf_counter()
        search = self.open_question(request, mode)
        plan = search.plan_request(request)
        hits = search.build_hits(
            search.rank_candidates(plan, search.retrieve_candidates(plan, max(24, limit))), limit
        )
        # Passage ranking needs whole words, so these queries get the best passage of each document.
        if not plan.reading.terms or not all(
            fragment.is_word or any(fragment.phrase.find_spans(hit.text) for hit in hits)
            for fragment in plan.query.fragments
        ):
            return self._search_documents(request, limit, mode)
        period = next((chip for chip in plan.chips if chip.kind == "date"), None)
        if period and not hits:
            result = self._search_passages(
                dataclasses.replace(request, without=request.without | {period.key}), limit, mode
            )
            result.notices.append(Message("search.date_filter_dropped", period=period.read_as))
            return result
        search.context.record_timing("total", start_time)
        notices = search.context.notices + ([] if hits else self._snapshot_provider.explain_empty_result())
        reading = dataclasses.replace(plan.reading, chips=plan.chips)
        return SearchResult(hits, list(dict.fromkeys(notices)), reading, timings_ms=search.context.timings_ms)

    def list_matches(
        self, query: str, collection: str | None, within: Sequence[str], without: frozenset[str], sort: str
    ) -> SearchResult:
        def rank_plan(context: SearchContext, plan: QueryPlan) -> DocumentRanking:
            if plan.reading.terms:
                hits, idf = retrieve_by_keywords(context, plan, None)
                candidates = [make_candidate(hit, hit.score) for hit in hits]
                candidates = add_inexact_matches(context, plan, candidates, None)
            else:
                candidates, idf = list_filtered_documents(context, plan, None), {}
            if sort == "date":
                candidates.sort(key=lambda candidate: -candidate.document.modified)
            return DocumentRanking(candidates, idf)

        result = self._run_search(
            SearchRequest(query, (), collection, tuple(within), without=without, exhaustive=True), rank_plan
        )
        result.total = len(result.hits)
        if result.hits:  # an empty result already names the unread files
            result.notices += self._snapshot_provider.explain_partial_count()
        return result

    def find_similar(self, hit: Hit, n: int, collection: str | None) -> SearchResult:
        """Return up to `n` other documents that resemble the passage of `hit`."""
        words = " ".join(re.findall(r"\b(?!OR\b)\w+", hit.passage.in_context or hit.document.name))
        request = SearchRequest(words, (), collection, literal=True)

        def rank_plan(context: SearchContext, plan: QueryPlan) -> DocumentRanking:
            candidates, idf = self._ranker.rank_documents(context, request, plan, n + 1, "fast")
            source_key = get_content_key(hit.document)
            return DocumentRanking(
                [candidate for candidate in candidates if get_content_key(candidate.document) != source_key],
                idf,
            )

        result = self._run_search(request, rank_plan, n)
        result.hits = [dataclasses.replace(other, highlights=[]) for other in result.hits]
        return result

    def get_document(self, path: str, member: str | None, collection: str | None) -> Document:
        """Return the document at `path`. Raise `LeafmarkError` if it is not indexed or is filtered out."""
        context = self._snapshot_provider.create_context()
        document = context.index.find_document(path, member) or context.index.find_document(
            os.path.realpath(path), member
        )
        if not document or not plan_query(
            context, SearchRequest("", (), collection)
        ).document_filter.is_accepted(document.id):
            raise LeafmarkError(Message("search.document_not_found", path=path))
        return document

    def build_preview(self, document: Document, around: int, query: str, size: int) -> Preview:
        document = self.get_document(document.path, document.member, None)
        context = self._snapshot_provider.create_context()
        passages = context.index.get_passages_around(document.id, around, size)
        spans = []
        if query.strip() and passages:
            highlighter = plan_query(context, SearchRequest(query, typing=True)).create_highlighter()
            start = passages[0].start
            spans = [
                (start + a, start + b)
                for a, b in highlighter.find_spans("".join(passage.text for passage in passages))
            ]
        return Preview(
            document,
            passages,
            spans,
            context.index.get_boxes(document.id),
            context.index.get_structure(document.id),
        )

    def _run_search(
        self,
        request: SearchRequest,
        rank_plan: Callable[[SearchContext, QueryPlan], DocumentRanking],
        limit: int | None = None,
    ) -> SearchResult:
        """Plan `request`, rank it with `rank_plan`, and return the first `limit` documents.

        If an inferred date filter leaves no relevant candidate, the search is repeated without it.
        """
        search_start = perf_counter()
        context = self._snapshot_provider.create_context()
        try:
            plan = plan_query(context, request)
        except Exception as error:
            if isinstance(error, LeafmarkError) and not isinstance(error, IndexCorruptionError):
                raise
            # An error that did not come from the keyword index recurs in the second attempt.
            self._snapshot_provider.disable_keywords(context, error)
            plan = plan_query(context, request)
        context.record_timing("understand", search_start)
        candidates, idf = rank_plan(context, plan)
        candidates = candidates[:limit]
        period = next((chip for chip in plan.reading.chips if chip.kind == "date"), None)
        if period and not plan.reading.terms and is_listing_request(request):
            if not candidates:
                context.notices.append(Message("search.no_files_in_period", period=period.read_as))
        elif period and not any(
            candidate.coverage > RANKING.date_filter_min_coverage
            or candidate.similarity > RANKING.date_filter_min_similarity
            or not candidate.ranks
            for candidate in candidates
        ):
            result = self._run_search(
                dataclasses.replace(request, without=request.without | {period.key}), rank_plan, limit
            )
            result.notices.append(Message("search.date_filter_dropped", period=period.read_as))
            return result
        stage_start = perf_counter()
        hits, matches = build_hits(context, plan, candidates)
        context.record_timing("present", stage_start)
        context.record_timing("total", search_start)
        notices = context.notices + ([] if hits else self._snapshot_provider.explain_empty_result())
        return SearchResult(
            hits,
            list(dict.fromkeys(notices)),
            dataclasses.replace(plan.reading, rarity=idf),
            matches,
            None,
            context.timings_ms,
        )

    def close(self) -> None:
        self._ranker.close()
