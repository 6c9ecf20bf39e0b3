"""Messages between `ChatModel` and its worker process."""

from dataclasses import dataclass
from typing import Any

type ChatMessages = list[Any]  # {"role": ..., "content": ...} dictionaries, as llama_cpp takes them


@dataclass(frozen=True)
class TokenUsage:
    prompt_tokens: int
    completion_tokens: int
    truncated: bool  # generation stopped before the end-of-generation token


@dataclass(frozen=True)
class CountTokens:
    texts: list[str]


@dataclass(frozen=True)
class Generate:
    text: str
    max_tokens: int


@dataclass(frozen=True)
class StopGeneration:
    pass


@dataclass(frozen=True)
class ModelLoaded:
    prompt_tokens_per_second: float
    available_tokens: int  # context capacity for a request and its reply


@dataclass(frozen=True)
class TokenCounts:
    counts: list[int]


@dataclass(frozen=True)
class TextChunk:
    text: str


@dataclass(frozen=True)
class GenerationFinished:
    usage: TokenUsage
    prompt_tokens_per_second: float  # 0 if the prompt was too short to measure


@dataclass(frozen=True)
class ContextOverflow:
    """The prompt and `Generate.max_tokens` exceed the context size."""


type ChatWorkerRequest = CountTokens | Generate | StopGeneration
type ChatWorkerResponse = ModelLoaded | TokenCounts | TextChunk | GenerationFinished | ContextOverflow
