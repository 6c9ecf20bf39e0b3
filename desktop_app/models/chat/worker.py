"""The child process in which llama.cpp runs."""

import codecs
import ctypes
import time
from collections import Counter
from typing import assert_never

import llama_cpp
import psutil

from desktop_app.child_process import Channel
from desktop_app.models.chat.protocol import (
    ChatMessages,
    ChatWorkerRequest,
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
from desktop_app.models.chat.template import ChatTemplate
from desktop_app.system_resources import count_available_cores

CONTEXT_TOKENS = 4096
_MIN_TIMED_TOKENS = 32  # a shorter prompt gives an unreliable speed measurement
_MAX_THREADS = 16
_TOKEN_BUFFER_BYTES = 1024
_REPETITION_NGRAM_SIZE = 20  # generation stops at the third occurrence of an n-gram of this size


def serve_requests(channel: Channel, path: str, prompt_prefix: ChatMessages) -> None:
    model = _load_model(path)
    template = ChatTemplate(model, prompt_prefix)
    start_time = time.perf_counter()
    model.eval(template.prefix_tokens)
    speed = len(template.prefix_tokens) / (time.perf_counter() - start_time)
    context_size = min(CONTEXT_TOKENS, llama_cpp.llama_model_n_ctx_train(model.model))
    channel.send_message(
        ModelLoaded(speed, context_size - len(template.prefix_tokens) - len(template.suffix_tokens))
    )
    while True:
        request: ChatWorkerRequest = channel.receive_message()
        match request:
            case CountTokens(texts):
                channel.send_message(TokenCounts([len(template.tokenize_text(text)) for text in texts]))
            case Generate(text, max_tokens):
                prompt = template.tokenize_prompt(text)
                fits = len(prompt) + max_tokens <= context_size
                channel.send_message(
                    _generate_reply(channel, model, template, prompt, max_tokens)
                    if fits
                    else ContextOverflow()
                )
            case StopGeneration():
                pass  # generation has already stopped
            case _:
                assert_never(request)


def _load_model(path: str) -> llama_cpp.Llama:
    # llama.cpp's threads synchronize at barriers, so more threads than physical cores is slower.
    thread_count = min(psutil.cpu_count(logical=False) or 1, count_available_cores(), _MAX_THREADS)

    def create_llama(gpu_layers: int) -> llama_cpp.Llama:
        return llama_cpp.Llama(
            path,
            n_ctx=CONTEXT_TOKENS,
            n_gpu_layers=gpu_layers,
            n_threads=thread_count,
            n_threads_batch=thread_count,
            verbose=False,
        )

    if llama_cpp.llama_supports_gpu_offload():
        try:
            return create_llama(-1)
        except ValueError:  # the model does not fit in GPU memory
            pass
    return create_llama(0)


def _generate_reply(
    channel: Channel, model: llama_cpp.Llama, template: ChatTemplate, prompt: list[int], max_tokens: int
) -> GenerationFinished:
    """Send the reply as `TextChunk` messages, and return the final message."""
    # Prompt evaluation does not return to Python, so llama.cpp polls for a stop request.
    abort_callback = llama_cpp.ggml_abort_callback(lambda _: channel.has_message())
    llama_cpp.llama_set_abort_callback(model.ctx, abort_callback, None)
    cached_token_count = model.longest_token_prefix(model.eval_tokens, prompt)
    tokens = model.generate(prompt, temp=0.0)
    start_time = time.perf_counter()
    try:
        token = next(tokens)
    except RuntimeError:
        if not channel.has_message():
            raise
        return GenerationFinished(TokenUsage(0, 0, truncated=True), 0.0)
    finally:
        llama_cpp.llama_set_abort_callback(model.ctx, llama_cpp.ggml_abort_callback(), None)
    evaluated_token_count = len(prompt) - cached_token_count
    speed = (
        evaluated_token_count / (time.perf_counter() - start_time)
        if evaluated_token_count >= _MIN_TIMED_TOKENS
        else 0.0
    )

    decoder = codecs.getincrementaldecoder("utf-8")("ignore")  # a character may take several tokens
    buffer = ctypes.create_string_buffer(_TOKEN_BUFFER_BYTES)
    generated: list[int] = []
    ngram_counts: Counter[tuple[int, ...]] = Counter()
    while not llama_cpp.llama_vocab_is_eog(template.vocabulary, token):
        generated.append(token)
        ngram_counts[ngram := tuple(generated[-_REPETITION_NGRAM_SIZE:])] += 1
        size = llama_cpp.llama_token_to_piece(
            template.vocabulary, token, buffer, _TOKEN_BUFFER_BYTES, 0, False
        )
        if text := decoder.decode(buffer.raw[: max(size, 0)]):
            channel.send_message(TextChunk(text))
        if len(generated) == max_tokens or ngram_counts[ngram] > 2 or channel.has_message():
            return GenerationFinished(TokenUsage(len(prompt), len(generated), truncated=True), speed)
        token = next(tokens)
    return GenerationFinished(TokenUsage(len(prompt), len(generated), truncated=False), speed)
