"""Client of the chat worker process, which starts on demand and exits when idle."""

import contextlib
import importlib.util
import threading
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import assert_never

from desktop_app.child_process import ChannelClosedError, ChildProcess
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models.chat.protocol import (
    ChatMessages,
    ChatWorkerRequest,
    ChatWorkerResponse,
    ContextOverflow,
    CountTokens,
    Generate,
    GenerationFinished,
    ModelLoaded,
    StopGeneration,
    TextChunk,
    TokenCounts,
    TokenUsage,
)

IDLE_TIMEOUT_SECONDS = 300.0
RESPONSE_TIMEOUT_SECONDS = 600.0  # a worker that sends nothing for this long is considered hung
_STOP_TIMEOUT_SECONDS = 0.6  # time that a worker has to stop generating before it is killed
_POLL_INTERVAL_SECONDS = 0.05

_SPEED_SMOOTHING = 0.3  # weight of the latest measurement in the moving average


class GenerationCancelledError(Exception):
    """The caller's cancel event was set."""


class ChatModel:
    """A GGUF chat model. Every request follows `prompt_prefix`, which stays in the KV cache."""

    def __init__(self, path: Path, prompt_prefix: ChatMessages) -> None:
        self.path = path
        self.prompt_tokens_per_second = 0.0  # measured on this machine
        self.available_tokens = 0  # context capacity for a request and its reply
        self._prompt_prefix = prompt_prefix
        self._child: ChildProcess | None = None
        self._session_lock = threading.Lock()
        self._idle_timer: threading.Timer | None = None

    @property
    def pid(self) -> int | None:
        """The worker's process id, or None if the model is not loaded."""
        child = self._child
        return child.pid if child and child.is_alive else None

    @contextlib.contextmanager
    def open_session(self, cancel: threading.Event) -> Iterator[None]:
        """Lock and load the model. `count_tokens` and `generate_reply` require an open session."""
        while not self._session_lock.acquire(timeout=_POLL_INTERVAL_SECONDS):
            if cancel.is_set():
                raise GenerationCancelledError
        try:
            if self._idle_timer:
                self._idle_timer.cancel()
            if self.pid is None:
                self._start_worker(cancel)
            yield
        except ChannelClosedError:
            self.close()
            raise LeafmarkError(Message("models.chat_crashed")) from None
        finally:
            if self._child:
                self._idle_timer = threading.Timer(IDLE_TIMEOUT_SECONDS, self._unload_if_idle)
                self._idle_timer.daemon = True
                self._idle_timer.start()
            self._session_lock.release()

    def count_tokens(self, texts: list[str]) -> list[int]:
        """Return the number of tokens in each of `texts`."""
        self._send_request(CountTokens(texts))
        response = self._receive_response(threading.Event())
        assert isinstance(response, TokenCounts), response
        return response.counts

    def generate_reply(
        self, request: str, max_tokens: int, cancel: threading.Event
    ) -> Generator[str | TokenUsage]:
        """Yield the reply as text chunks, at most `max_tokens` tokens in total, then its `TokenUsage`."""
        self._send_request(Generate(request, max_tokens))
        try:
            while isinstance(response := self._receive_response(cancel), TextChunk):
                yield response.text
        except BaseException:  # includes GeneratorExit, when the caller abandons the reply
            self._stop_generation()
            raise
        match response:
            case GenerationFinished(usage, speed):
                if speed:
                    self.prompt_tokens_per_second += _SPEED_SMOOTHING * (
                        speed - self.prompt_tokens_per_second
                    )
                yield usage
            case ContextOverflow():
                raise LeafmarkError(Message("models.question_too_long"))
            case ModelLoaded() | TokenCounts():
                raise AssertionError(f"unexpected response to Generate: {response}")
            case _:
                assert_never(response)

    def close(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        child, self._child = self._child, None
        if child:
            child.kill()

    def _start_worker(self, cancel: threading.Event) -> None:
        if importlib.util.find_spec("llama_cpp") is None:
            raise LeafmarkError(Message("models.llama_cpp_missing"))
        try:
            # Without GGML_NO_BACKTRACE, a failed assertion in llama.cpp starts a debugger.
            self._child = ChildProcess(
                "desktop_app.models.chat.worker:serve_requests",
                str(self.path),
                self._prompt_prefix,
                env={"GGML_NO_BACKTRACE": "1"},
            )
            loaded = self._receive_response(cancel)
            assert isinstance(loaded, ModelLoaded), loaded
            self.prompt_tokens_per_second, self.available_tokens = (
                loaded.prompt_tokens_per_second,
                loaded.available_tokens,
            )
        except GenerationCancelledError:
            self.close()
            raise
        except ChannelClosedError, OSError:
            self.close()
            raise LeafmarkError(
                Message(
                    "models.chat_load_failed",
                    name=self.path.name,
                )
            ) from None

    def _send_request(self, request: ChatWorkerRequest) -> None:
        if not (child := self._child):
            raise ChannelClosedError
        child.send_message(request)

    def _receive_response(
        self, cancel: threading.Event, timeout: float = RESPONSE_TIMEOUT_SECONDS
    ) -> ChatWorkerResponse:
        deadline = time.monotonic() + timeout
        while (child := self._child) and time.monotonic() < deadline:
            if cancel.is_set():
                raise GenerationCancelledError
            with contextlib.suppress(TimeoutError):
                return child.receive_message(_POLL_INTERVAL_SECONDS)
        raise ChannelClosedError

    def _stop_generation(self) -> None:
        """Stop generation. Kill the worker if it does not stop within `_STOP_TIMEOUT_SECONDS`."""
        deadline = time.monotonic() + _STOP_TIMEOUT_SECONDS
        try:
            self._send_request(StopGeneration())
            while isinstance(
                self._receive_response(threading.Event(), deadline - time.monotonic()), TextChunk
            ):
                pass
        except ChannelClosedError:
            self.close()

    def _unload_if_idle(self) -> None:
        if self._session_lock.acquire(blocking=False):
            try:
                self.close()
            finally:
                self._session_lock.release()
