"""Lazily loads the embedder and the reranker."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from desktop_app.models import catalog
from desktop_app.models.store import ModelStore
from desktop_app.models.tokenizer import Tokenizer
from desktop_app.results import Role
from desktop_app.settings import Settings
from desktop_app.system_resources import count_available_cores

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder, Reranker


class EncoderCache:
    """Caches the configured models. A getter returns None if its model is not installed."""

    def __init__(self, models_directory: Path, get_settings: Callable[[], Settings]) -> None:
        self._store, self._get_settings = ModelStore(models_directory), get_settings
        self._lock = threading.Lock()
        self._loaded_models: dict[Role, tuple[object, Any]] = {}
        self._tokenizer: Tokenizer | None = None  # this reference keeps the vocabulary cached
        self._embed_cached = lru_cache(maxsize=64)(lambda embedder, text: embedder.embed_query(text))

    def get_embedder(self) -> Embedder | None:
        embedder: Embedder | None = self._load_model(
            "embedder", self._get_settings().embedder, self._store.load_embedder
        )
        return embedder

    def get_reranker(self) -> Reranker | None:
        reranker: Reranker | None = self._load_model(
            "reranker", self._get_settings().reranker, self._store.load_reranker
        )
        return reranker

    def embed_query(self, embedder: Embedder, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._embed_cached(embedder, text)
        return vector

    def is_word(self, word: str) -> bool:
        """Return whether `word` is one token in the embedder's vocabulary, as common words are."""
        installed = self._store.find_model(
            "embedder", catalog.resolve_model_name("embedder", self._get_settings().embedder)
        )
        try:
            self._tokenizer = installed and Tokenizer(*installed)
        except Exception:  # vector retrieval reports a corrupt model
            return False
        return bool(self._tokenizer and len(self._tokenizer.encode_text(word)) == 1)

    def _load_model(self, role: Role, configured_name: str | None, load: Callable[[str, int], Any]) -> Any:
        name = catalog.resolve_model_name(role, configured_name)
        if not (installed := self._store.find_model(role, name)):
            return None
        with self._lock:
            if self._loaded_models.get(role, [None])[0] != installed[1]:
                self._embed_cached.cache_clear()
                self._loaded_models[role] = installed[1], load(name, min(count_available_cores(), 8))
            return self._loaded_models[role][1]
