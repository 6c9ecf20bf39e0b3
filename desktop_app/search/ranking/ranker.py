"""Runs the ranking stages. A stage that is unavailable, fails or times out is skipped with a notice."""

import contextlib
import logging
import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from time import perf_counter
from typing import TYPE_CHECKING, Literal, NamedTuple

from desktop_app.comparison.lexicon import get_pattern
from desktop_app.errors import IndexCorruptionError, LeafmarkError
from desktop_app.messages import Message
from desktop_app.results import Mode
from desktop_app.search.config import RANKING
from desktop_app.search.context import SearchContext
from desktop_app.search.query.plan import QueryPlan, SearchRequest
from desktop_app.search.ranking.fusion import DocumentCandidate, enforce_order, fuse_rankings, sort_candidates
from desktop_app.search.ranking.inexact import add_inexact_matches
from desktop_app.search.ranking.multi_hop import expand_multi_hop
from desktop_app.search.ranking.quoted_mail import rank_originals_first
from desktop_app.search.ranking.relevance_threshold import apply_relevance_threshold
from desktop_app.search.ranking.reranking import rerank_candidates
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.search.retrieval.keyword_retriever import KeywordResult, retrieve_by_keywords
from desktop_app.search.retrieval.vector_retriever import VectorHit, VectorRetriever
from desktop_app.search.snapshot_provider import SnapshotProvider
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.passage_ids import get_ordinal
from desktop_app.text.normalization import normalize_text
from desktop_app.text.terms import make_query_key

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder

RETRIEVER_TIMEOUT_SECONDS = 4.0  # excludes model loading
_MAX_LOCATED_DOCUMENTS = 100  # of a listing, whose snippet is the passage with the tag or address

logger = logging.getLogger(__name__)

type RetrieverName = Literal["keyword", "vector"]


class DocumentRanking(NamedTuple):
    candidates: list[DocumentCandidate]
    idf: dict[str, float]  # of each query term; empty if keyword retrieval was skipped


class Ranker:
    def __init__(self, data_directory: DataDirectory, snapshot_provider: SnapshotProvider) -> None:
        self._data_directory, self._snapshot_provider, self._encoders = (
            data_directory,
            snapshot_provider,
            snapshot_provider.encoders,
        )
        self._vector_retriever = VectorRetriever(data_directory.vectors_path)
        self._pool = ThreadPoolExecutor(16, "search")
        self._loading_future: Future[None] | None = None

    def start_loading(self) -> Future[None]:
        """Start loading the models and the vector table, once, and return the future of that task."""

        def load_models() -> None:
            with contextlib.suppress(Exception):  # a search repeats the load and reports the error
                embedder = self._encoders.get_embedder()
                self._encoders.get_reranker()
                if embedder:
                    self._vector_retriever.open_table(self._data_directory.index, embedder.key)

        self._loading_future = self._loading_future or self._pool.submit(load_models)
        return self._loading_future

    def rank_documents(
        self, context: SearchContext, request: SearchRequest, plan: QueryPlan, limit: int, mode: Mode
    ) -> DocumentRanking:
        """Return the candidates for `plan`, best first. There may be more than `limit`."""
        reading = plan.reading
        if reading.intent == "smalltalk":
            context.notices.append(Message("search.small_talk"))
            return DocumentRanking([], {})
        if plan.document_filter.selection is not None and not len(plan.document_filter.selection):
            return DocumentRanking([], {})
        if not reading.terms:
            return DocumentRanking(list_filtered_documents(context, plan, limit), {})
        depth = max(limit, RANKING.keyword_depth if mode == "keyword" else RANKING.hybrid_depth)

        embedder = self._prepare_embedder(context) if mode != "keyword" else None
        if embedder:
            vector_future = self._submit_retriever(
                context,
                "vector",
                lambda: self._retrieve_by_vector(
                    context, plan.document_filter, reading.text, embedder, depth
                ),
            )
        keyword_future = self._submit_retriever(
            context, "keyword", lambda: retrieve_by_keywords(context, plan, depth)
        )
        # Phrase verification reads text and can be slow, but a timeout would wrongly report no match.
        timeout = RETRIEVER_TIMEOUT_SECONDS if embedder and not plan.document_filter.required else None
        keyword_result = self._wait_for_retriever(
            context, "keyword", keyword_future, timeout
        ) or KeywordResult([], {})
        vector_hits = (
            self._wait_for_retriever(context, "vector", vector_future, RETRIEVER_TIMEOUT_SECONDS)
            if embedder
            else None
        )
        candidates = fuse_rankings(
            plan, keyword_result, vector_hits or [], embedder.weight if embedder else 0
        )
        candidates = apply_relevance_threshold(
            plan, context.snapshot, candidates, embedder.count_tokens if embedder else None
        )
        if mode == "best" and candidates:
            candidates = self._run_reranker(context, plan, candidates)
            if reading.intent == "question" and keyword_result.hits:
                candidates = self._run_multi_hop(context, plan, candidates, keyword_result.idf)
        candidates = add_inexact_matches(context, plan, candidates, limit)
        candidates = _rank_latest_first(context, plan, rank_originals_first(context, plan, candidates))
        return DocumentRanking(self._apply_feedback(context, request, candidates), keyword_result.idf)

    def retrieve_nearest(
        self, context: SearchContext, document_filter: DocumentFilter, text: str, depth: int
    ) -> list[VectorHit]:
        """Return the passages nearest to `text` from about `depth` documents. A failure adds a notice."""
        if not (embedder := self._prepare_embedder(context)):
            return []
        try:
            return self._retrieve_by_vector(context, document_filter, text, embedder, depth)
        except Exception as error:
            self._report_retriever_error(context, "vector", error)
            return []

    def get_user_votes(
        self, context: SearchContext, request: SearchRequest
    ) -> dict[tuple[str, str | None], int]:
        """Return the net votes that the user gave each (path, member) for this query."""
        if not context.settings.feedback:
            return {}
        return self._data_directory.user.get_feedback_votes(make_query_key(request.query), request.collection)

    def _prepare_embedder(self, context: SearchContext) -> Embedder | None:
        """Return the embedder with its vector table open, or None after adding a notice."""
        start_time = perf_counter()
        try:
            if not (embedder := self._encoders.get_embedder()):
                context.notices.append(Message("search.embedder_not_installed"))
            elif not context.index.get_metadata(f"vectors {embedder.key}"):
                context.notices.append(Message("search.vectors_not_indexed"))
            else:
                self._vector_retriever.open_connection()
                with contextlib.suppress(Exception):  # retrieval retries and reports the error
                    self._vector_retriever.open_table(context.index, embedder.key)
                return embedder
        except Exception as error:
            self._report_retriever_error(context, "vector", error)
        finally:
            context.record_timing("load", start_time)
        return None

    def _retrieve_by_vector(
        self,
        context: SearchContext,
        document_filter: DocumentFilter,
        text: str,
        embedder: Embedder,
        depth: int,
    ) -> list[VectorHit]:
        vector = self._encoders.embed_query(embedder, text)
        return self._vector_retriever.retrieve_passages(context, document_filter, embedder, vector, depth)

    def _submit_retriever[T](
        self, context: SearchContext, name: RetrieverName, retrieve: Callable[[], T]
    ) -> Future[T]:
        def run_timed() -> T:
            start_time = perf_counter()
            result = retrieve()
            context.record_timing(name, start_time)
            return result

        return self._pool.submit(run_timed)

    def _wait_for_retriever[T](
        self, context: SearchContext, name: RetrieverName, future: Future[T], timeout: float | None
    ) -> T | None:
        """Return the result of `future`, or None with a notice if it fails or exceeds `timeout` seconds."""
        try:
            return future.result(timeout)
        except TimeoutError:
            context.notices.append(
                Message("search.keyword_timeout") if name == "keyword" else Message("search.vector_timeout")
            )
        except Exception as error:
            self._report_retriever_error(context, name, error)
        return None

    def _report_retriever_error(self, context: SearchContext, name: RetrieverName, error: Exception) -> None:
        if name == "keyword":
            self._snapshot_provider.disable_keywords(context, error)
        elif isinstance(error, IndexCorruptionError):
            self._snapshot_provider.request_repair()
            context.notices.append(Message("search.vector_index_corrupt"))
        elif isinstance(error, LeafmarkError):
            context.notices.append(Message("search.embedder_unavailable", problem=error.message))
        else:
            logger.exception("Vector retrieval failed", exc_info=error)
            context.notices.append(Message("search.vector_failed"))

    def _run_multi_hop(
        self,
        context: SearchContext,
        plan: QueryPlan,
        candidates: list[DocumentCandidate],
        idf: dict[str, float],
    ) -> list[DocumentCandidate]:
        start_time = perf_counter()
        try:
            candidates = expand_multi_hop(context, plan, candidates, idf)
        except IndexCorruptionError as error:
            self._snapshot_provider.disable_keywords(context, error)
        except Exception:
            logger.exception("Multi-hop retrieval failed")
            context.notices.append(Message("search.multi_hop_failed"))
        context.record_timing("hop", start_time)
        return candidates

    def _run_reranker(
        self, context: SearchContext, plan: QueryPlan, candidates: list[DocumentCandidate]
    ) -> list[DocumentCandidate]:
        start_time = perf_counter()
        try:
            reranker = self._encoders.get_reranker()
            context.record_timing("load", start_time)
            if not reranker:
                context.notices.append(Message("search.reranker_not_installed"))
                return candidates
            start_time = perf_counter()
            candidates = rerank_candidates(context, plan, reranker, candidates)
            context.record_timing("rerank", start_time)
        except LeafmarkError as error:
            context.notices.append(Message("search.reranker_unavailable", problem=error.message))
        except Exception:
            logger.exception("Reranking failed")
            context.notices.append(Message("search.rerank_failed"))
        return candidates

    def _apply_feedback(
        self, context: SearchContext, request: SearchRequest, candidates: list[DocumentCandidate]
    ) -> list[DocumentCandidate]:
        """Return `candidates`, best first, after applying the user's earlier votes for this query."""
        if candidates:
            votes = self.get_user_votes(context, request)
            top_score = candidates[0].score
            for candidate in candidates if votes else ():
                net_votes = sum(
                    votes.get((d.path, d.member), 0) for d in [candidate.document, *candidate.copies]
                )
                candidate.score = (
                    candidate.score + top_score * (1 + math.log(net_votes))
                    if net_votes > 0
                    else candidate.score / (1 - net_votes)
                )
        return sort_candidates(candidates)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _rank_latest_first(
    context: SearchContext, plan: QueryPlan, candidates: list[DocumentCandidate]
) -> list[DocumentCandidate]:
    """Return `candidates` with newer versions before older ones, if the query asks for the latest."""
    if not get_pattern("asks_latest").search(normalize_text(plan.reading.text)):
        return candidates
    from desktop_app.comparison.versions import order_latest_first  # slow to import

    order = order_latest_first(
        context.index, plan.reading.text, [candidate.document for candidate in candidates]
    )
    return candidates if order == sorted(order) else enforce_order([candidates[index] for index in order])


def list_filtered_documents(
    context: SearchContext, plan: QueryPlan, limit: int | None
) -> list[DocumentCandidate]:
    """Return up to `limit` documents that pass the filters and phrases of `plan`, newest first."""
    if not plan.reading.filters:
        return []
    selection = plan.document_filter.selection
    documents = context.index.get_documents(
        context.index.list_document_ids() if selection is None else selection.tolist()
    ).values()
    newest_first = sorted(documents, key=lambda document: (-document.modified, document.path))
    candidates = list(
        islice(
            (
                DocumentCandidate(document)
                for document in newest_first
                if plan.document_filter.is_accepted(document.id)
            ),
            limit,
        )
    )
    if plan.filter_phrases:
        locator = DocumentFilter(context.index, context.snapshot, None, [plan.filter_phrases])
        for candidate in candidates[:_MAX_LOCATED_DOCUMENTS]:
            document_id = candidate.document.id
            if locator.is_accepted(document_id) and (passage := locator.phrase_passages.get(document_id)):
                candidate.passages = {get_ordinal(passage.id): 1.0}
    return candidates
