"""The answer pipeline: plan the question, run the first operation that applies, then write and verify."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from desktop_app.answer.abstention import build_abstention
from desktop_app.answer.builder import build_remark_answer
from desktop_app.answer.generation import generator, prompt
from desktop_app.answer.generation.cache import AnswerCache, CachedAnswer, get_fingerprint, make_key
from desktop_app.answer.operations.protocol import AnswerRequest, OperationResult
from desktop_app.answer.operations.registry import OPERATIONS
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models.chat.model import ChatModel, GenerationCancelledError
from desktop_app.models.store import ModelStore
from desktop_app.results import Answer, AnswerEvent
from desktop_app.search.query.plan import SearchRequest
from desktop_app.store.data_directory import DataDirectory

if TYPE_CHECKING:
    from desktop_app.search.searcher import Searcher

_NEAREST_HIT_COUNT = 3


class AnswerPipeline:
    def __init__(self, data_directory: DataDirectory, get_searcher: Callable[[], Searcher]) -> None:
        self._data_directory = data_directory
        self._get_searcher = get_searcher
        self._cache = AnswerCache(
            data_directory.path / "answers.sqlite",
            lambda path, member: data_directory.index.find_document(path, member),
        )
        self._chat: tuple[object, ChatModel] | None = None  # (file identity, model)
        self._model_lock = threading.Lock()

    def answer_question(
        self,
        search_request: SearchRequest,
        use_model: bool,
        cancel: threading.Event,
        extend: Answer | None,
        reading: str | None,
    ) -> Iterator[AnswerEvent]:
        start_time = time.perf_counter()
        timings: dict[str, float | None] = {"quote": None, "first_token": None, "total": None}

        def record_timing(stage: str) -> None:
            timings[stage] = timings[stage] or round(1000 * (time.perf_counter() - start_time), 1)

        yield AnswerEvent("searching")
        search = self._get_searcher().open_question(search_request)
        # "Last month" is more often part of the question than a filter on file times, so operations decide.
        plan = search.plan_request(replace(search_request, without=search_request.without | {"date"}))
        request = AnswerRequest(self._data_directory, search, plan, cancel, extend, reading)
        extractive = yield from self._run_operations(request)
        answer = extractive.answer
        answer.notices = list(dict.fromkeys([*search.context.notices, *answer.notices]))
        # A comparison names its two documents itself, and one of them may be outside the scope.
        answer.chips = answer.chips or (plan.reading.chips if answer.kind == "diff" else plan.chips)
        record_timing("quote")
        if answer.found:
            yield AnswerEvent("quoted", answer=replace(answer, timings_ms=dict(timings)))
        settings = self._data_directory.user.get_settings()
        if (
            use_model
            and settings.chat
            and not settings.quotes_only
            and generator.is_generation_useful(plan, extractive)
        ):
            try:
                for event in self._generate_answer(settings.chat, request, extractive):
                    if event.phase == "writing":
                        record_timing("first_token")
                    if event.answer:
                        answer = event.answer
                    else:
                        yield event
            except GenerationCancelledError:
                answer = replace(answer, notices=[*answer.notices, Message("answer.generation_cancelled")])
            except LeafmarkError as error:
                answer = replace(answer, notices=[*answer.notices, error.message])
        record_timing("total")
        yield AnswerEvent("done", answer=replace(answer, timings_ms=timings))

    def clear_cache(self) -> None:
        self._cache.clear()

    def evict_stale_answers(self) -> None:
        self._cache.evict_stale()

    def close(self) -> None:
        if self._chat:
            self._chat[1].close()

    def _run_operations(self, request: AnswerRequest) -> Generator[AnswerEvent, None, OperationResult]:
        plan = request.plan
        if plan.reading.intent == "smalltalk":
            return OperationResult(build_remark_answer([Message("answer.smalltalk").localize(plan.language)]))
        if plan.reading.intent == "command":
            return OperationResult(self._answer_command(request))
        if name := plan.scope.missing_name:
            return OperationResult(build_abstention(request, Message("answer.no_such_name", name=name)))
        for operation in OPERATIONS:
            result = None
            for result in operation(request):
                if result.is_partial:
                    yield AnswerEvent("partial", answer=result.answer)
            if result:
                return result
        nearest = request.search.build_hits(request.evidence.ranking, _NEAREST_HIT_COUNT)
        return OperationResult(build_abstention(request, nearest=nearest))

    def _answer_command(self, request: AnswerRequest) -> Answer:
        """Return the files that a command such as "open the lease" can mean."""
        query = request.search.request
        result = self._get_searcher().search(
            query.query, _NEAREST_HIT_COUNT, "fast", query.history, query.collection, query.within
        )
        if not result.hits:
            return build_abstention(request)
        remark = Message("answer.best_match", name=result.hits[0].document.name).localize(
            request.plan.language
        )
        return replace(build_remark_answer([remark]), action=result.reading.action, nearest=result.hits)

    def _generate_answer(
        self, name: str, request: AnswerRequest, extractive: OperationResult
    ) -> Iterator[AnswerEvent]:
        """Yield the generation events, then a "done" event with the answer."""
        cancel = request.cancel
        if cancel.is_set():
            raise GenerationCancelledError
        question, embedder = request.plan, request.search.embedder
        identity, model = self._get_chat_model(name)
        key = make_key(
            question,
            extractive.evidence,
            embedder,
            identity,
            prompt.VERSION,
            request.search.request.collection,
        )
        if cached := self._cache.get(key, embedder):
            evidence_spans = [
                span for span in extractive.evidence if get_fingerprint(span) in cached.fingerprints
            ]
            generation = generator.verify_sentences(cached.sentences, evidence_spans, question, embedder)
        else:
            generation = yield from generator.generate_answer(
                model, question, extractive.evidence, embedder, cancel, extractive.answer.kind == "summary"
            )
            # `missing` can repeat the question, which must not be stored.
            if not (generation.missing or generation.truncated):
                self._cache.put(
                    key, CachedAnswer(generation.supported, list(map(get_fingerprint, generation.evidence)))
                )
        remarks = extractive.describe_evidence(generation.evidence)
        yield AnswerEvent(
            "done", answer=generation.build_answer(extractive, remarks, "cache" if cached else "model")
        )

    def _get_chat_model(self, name: str) -> tuple[object, ChatModel]:
        path = ModelStore(self._data_directory.models).get_chat_model_path(name)
        file_stat = path.stat()
        identity = (str(path), file_stat.st_size, file_stat.st_mtime_ns)
        with self._model_lock:
            if not self._chat or self._chat[0] != identity:
                self.close()
                self._chat = (identity, ChatModel(path, prompt.PROMPT_PREFIX))
            return self._chat
