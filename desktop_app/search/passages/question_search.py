"""Runs passage retrieval and ranking for one question, on one state of the library."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.results import Document, Hit, Mode
from desktop_app.search.context import SearchContext
from desktop_app.search.encoders import EncoderCache
from desktop_app.search.passages import ranking
from desktop_app.search.passages.candidates import ConceptMatcher, PassageCandidate
from desktop_app.search.passages.retrieval import RetrievedPassages, retrieve_passages
from desktop_app.search.passages.weights import AnswerWeights, load_weights
from desktop_app.search.passages.widening import MAX_EXCERPT_CHARACTERS, Excerpt, widen_passage
from desktop_app.search.query.plan import SearchRequest
from desktop_app.search.query.planner import plan_query
from desktop_app.search.query.term_weights import weight_text
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.search.question.planner import plan_question, restrict_plan
from desktop_app.search.question.thesaurus import load_thesaurus, make_match_key
from desktop_app.search.ranking.ranker import Ranker
from desktop_app.search.retrieval.document_filter import DocumentFilter
from desktop_app.search.retrieval.vector_retriever import VectorHit

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder, Reranker

logger = logging.getLogger(__name__)

_MIN_RELEVANT_COVERAGE = 0.25
_MIN_RELEVANT_SIMILARITY = 0.6


class PassageRanking(NamedTuple):
    plan: QuestionPlan
    candidates: list[PassageCandidate]  # best first
    scored_count: int  # the first candidates, whose scores are comparable: the reranked ones, or else all
    matcher: ConceptMatcher
    reranker_query: str


class QuestionSearch:
    """A stage that is unavailable or fails is left out, with a notice in `context.notices`."""

    def __init__(
        self,
        context: SearchContext,
        request: SearchRequest,
        mode: Mode,
        ranker: Ranker,
        encoders: EncoderCache,
    ) -> None:
        self.context, self.request = context, request
        self._mode, self._ranker, self._encoders = mode, ranker, encoders
        self.get_structure = cache(context.index.get_structure)

    def plan_request(self, request: SearchRequest) -> QuestionPlan:
        def is_known_word(word: str) -> bool:  # so that a lay word is not corrected to one of the library's
            return make_match_key(word) in load_thesaurus() or self.context.is_word(word)

        return plan_question(
            self.context, request, plan_query(replace(self.context, is_word=is_known_word), request)
        )

    def restrict_plan(
        self, plan: QuestionPlan, documents: Sequence[Document], asking_text: str | None = None
    ) -> QuestionPlan:
        return restrict_plan(self.context, plan, tuple(documents), asking_text)

    @cached_property
    def embedder(self) -> Embedder | None:
        if self._mode == "keyword":
            return None
        try:
            if not (embedder := self._encoders.get_embedder()):
                self.context.notices.append(Message("search.embedder_not_installed"))
            return embedder
        except LeafmarkError as error:
            self.context.notices.append(Message("search.embedder_unavailable", problem=error.message))
            return None

    @cached_property
    def reranker(self) -> Reranker | None:
        if self._mode != "best":
            return None
        try:
            if not (reranker := self._encoders.get_reranker()):
                self.context.notices.append(Message("search.reranker_not_installed"))
            return reranker
        except LeafmarkError as error:
            self.context.notices.append(Message("search.reranker_unavailable", problem=error.message))
            return None

    @cached_property
    def weights(self) -> AnswerWeights:
        return load_weights(bool(self.embedder), bool(self.reranker))

    def retrieve_candidates(self, plan: QuestionPlan, depth: int = 24) -> RetrievedPassages:
        """Return passages with all the features that need no reranker, `depth` from each retriever."""
        context, embedder = self.context, self.embedder

        def retrieve_by_vector(document_filter: DocumentFilter) -> list[VectorHit]:
            if not embedder:
                return []
            return self._ranker.retrieve_nearest(context, document_filter, plan.asking_text, depth // 3)

        if plan.scope.missing_name or not plan.asking_text.strip():
            return RetrievedPassages([], ConceptMatcher((), ()), "")
        retrieved = retrieve_passages(context, plan, retrieve_by_vector, depth)
        candidates = retrieved.candidates
        if embedder:
            vector = self._encoders.embed_query(embedder, plan.asking_text)
            candidates = ranking.add_similarity_features(candidates, context.index, embedder, vector)
        votes = self._ranker.get_user_votes(context, self.request)
        for candidate in candidates if votes else ():
            net_votes = votes.get((candidate.document.path, candidate.document.member), 0)
            candidate.features["user_votes"] = max(-1, min(1, net_votes))
        return retrieved._replace(candidates=candidates)

    def rank_candidates(
        self,
        plan: QuestionPlan,
        retrieved: RetrievedPassages,
        token_budget: int = ranking.RERANK_TOKEN_BUDGET,
    ) -> PassageRanking:
        ranking.add_relative_features(retrieved.candidates)
        candidates = ranking.sort_candidates(retrieved.candidates, self.weights.retrieval)
        if not (self.reranker and candidates):
            return PassageRanking(
                plan, candidates, len(candidates), retrieved.matcher, retrieved.reranker_query
            )
        try:
            reranked = ranking.rerank_candidates(
                retrieved.reranker_query, candidates, self.reranker, token_budget
            )
        except Exception:
            logger.exception("Reranking failed")
            self.context.notices.append(Message("search.rerank_failed"))
            self.reranker, self.weights = None, load_weights(bool(self.embedder), False)
            return self.rank_candidates(plan, retrieved)
        ordered = ranking.sort_candidates(reranked, self.weights.ranking) + candidates[len(reranked) :]
        return PassageRanking(plan, ordered, len(reranked), retrieved.matcher, retrieved.reranker_query)

    def rank_passages(
        self, plan: QuestionPlan, token_budget: int = ranking.RERANK_TOKEN_BUDGET
    ) -> PassageRanking:
        return self.rank_candidates(plan, self.retrieve_candidates(plan), token_budget)

    def iter_excerpts(
        self, candidates: Sequence[PassageCandidate]
    ) -> Iterator[tuple[PassageCandidate, Excerpt]]:
        """Yield each candidate with its widened text, unless an earlier one's text contains or repeats it."""
        spans: list[tuple[int, int, int]] = []
        bodies = set()
        for candidate in candidates:
            passage, document_id = candidate.passage, candidate.document.id
            middle = passage.start + len(passage.text) - len(passage.body) // 2 - 1
            key = (candidate.body, candidate.document.title)
            if key in bodies or any(i == document_id and start <= middle < end for i, start, end in spans):
                continue
            excerpt = widen_passage(self.context.index, passage, self.get_structure(document_id).sections)
            spans.append((document_id, excerpt.start, excerpt.end))
            bodies.add(key)
            yield candidate, excerpt

    def build_hits(self, passage_ranking: PassageRanking, limit: int) -> list[Hit]:
        """Return up to `limit` widened passages, without those that are unrelated to the question."""
        plan = passage_ranking.plan
        asking_terms = weight_text(plan.asking_text, self.context.settings.words)
        words = [word for word in plan.query.words if word.text in plan.asking_text]
        highlighter = replace(
            plan.query, reading=replace(plan.reading, terms=asking_terms), words=words
        ).create_highlighter()
        hits: list[Hit] = []
        for candidate, excerpt in self.iter_excerpts(list(filter(is_relevant, passage_ranking.candidates))):
            if len(hits) == limit:
                break
            passage = candidate.passage
            text = (passage.shown if passage.headers else excerpt.text.strip())[:MAX_EXCERPT_CHARACTERS]
            score = round(
                1 / (len(hits) + 1), 6
            )  # reranked and other passages are scored on different scales
            hits.append(
                Hit(
                    candidate.document.path,
                    passage.page,
                    text,
                    score,
                    highlighter.find_spans(text),
                    candidate.document,
                    passage,
                )
            )
        return hits


def is_relevant(candidate: PassageCandidate) -> bool:
    features = candidate.features
    return (
        features["coverage"] >= _MIN_RELEVANT_COVERAGE
        or features.get("similarity", 0) >= _MIN_RELEVANT_SIMILARITY
    )
