"""Embedders and rerankers on onnxruntime.

Each text runs alone on one thread, and threads take different texts. This needs no padding or
synchronization, and makes a text's result independent of its batch.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

from desktop_app.models import catalog
from desktop_app.models.manifest import GRAPH_FILE_NAME, ModelManifest
from desktop_app.models.tokenizer import Tokenizer

FloatArray = NDArray[np.float32]
EncoderInput = tuple[list[int], int]  # token ids, and the offset of a pair's second text


def open_session(graph_path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it would cache an allocation plan per input length
    # SkipLayerNormalization is several times slower than the two operators that it fuses.
    return onnxruntime.InferenceSession(
        str(graph_path), options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


class Encoder:
    def __init__(self, directory: Path, manifest: ModelManifest, threads: int) -> None:
        self.name = manifest.name
        self.window = manifest.window
        self._manifest = manifest
        self._tokenizer = Tokenizer(directory, manifest)
        self._session = open_session(directory / GRAPH_FILE_NAME)
        self._has_token_types = len(self._session.get_inputs()) > 1
        self._pool = ThreadPoolExecutor(threads, manifest.role) if threads > 1 else None

    def _run_inference(self, tokens: EncoderInput) -> FloatArray:
        ids, second_segment_start = tokens
        inputs = {"input_ids": np.array([ids], np.int64)}
        if self._has_token_types:
            inputs["token_type_ids"] = types = np.zeros((1, len(ids)), np.int64)
            types[0, second_segment_start:] = self._manifest.second_type
        return self._session.run(None, inputs)[0][0]

    def _run_batch(self, inputs: Sequence[EncoderInput]) -> FloatArray:
        if not self._pool or len(inputs) == 1:
            return np.array([self._run_inference(tokens) for tokens in inputs])
        # Schedule the longest inputs first to balance the threads.
        order = sorted(range(len(inputs)), key=lambda i: -len(inputs[i][0]))
        return np.array(list(self._pool.map(self._run_inference, [inputs[i] for i in order])))[
            np.argsort(order)
        ]


class Embedder(Encoder):
    def __init__(self, directory: Path, manifest: ModelManifest, threads: int) -> None:
        super().__init__(directory, manifest, threads)
        self.key = manifest.key
        self.dimension = manifest.dimension
        self.weight = catalog.get_catalog_entry("embedder", manifest.name).weight

    def embed_query(self, text: str) -> FloatArray:
        return self._embed_texts([text], self._manifest.query_prefix)[0]

    def embed_passages(self, texts: Sequence[str]) -> FloatArray:
        """Return one unit vector per text. The windows of a text longer than `window` are averaged."""
        return self._embed_texts(texts, self._manifest.passage_prefix)

    def count_tokens(self, word: str) -> int:
        """Return the number of tokens in `word`. A word in the model's vocabulary has few."""
        return len(self._tokenizer.encode_text(word))

    def calibrate_cosines(self, cosines: ArrayLike) -> FloatArray:
        """Rescale `cosines` so that 0 is a typical unrelated pair and 1 a question with its answer."""
        low, high = self._manifest.unrelated, self._manifest.related
        return (np.asarray(cosines, np.float32) - low) / (high - low)

    def _embed_texts(self, texts: Sequence[str], prefix: str) -> FloatArray:
        vectors = np.zeros((len(texts), self.dimension), np.float32)
        windows = [
            (row, window) for row, text in enumerate(texts) for window in self._split_windows(text, prefix)
        ]
        if windows:
            outputs = _normalize_vectors(self._run_batch([(ids, len(ids)) for _, ids in windows]))
            for (row, ids), output in zip(windows, outputs, strict=True):
                vectors[row] += len(ids) * output
        return _normalize_vectors(vectors)

    def _split_windows(self, text: str, prefix: str) -> list[list[int]]:
        prefix_ids, _, suffix_ids = self._manifest.frame
        ids = self._tokenizer.encode_text(prefix + text)
        if len(prefix_ids) + len(ids) + len(suffix_ids) <= self.window:
            return [prefix_ids + ids + suffix_ids]
        prefix_ids, ids = prefix_ids + self._tokenizer.encode_text(prefix), self._tokenizer.encode_text(text)
        window_count = math.ceil(len(ids) / (self.window - len(prefix_ids) - len(suffix_ids)))
        window_size = math.ceil(len(ids) / window_count)
        return [
            prefix_ids + ids[start : start + window_size] + suffix_ids
            for start in range(0, len(ids), window_size)
        ]


class Reranker(Encoder):
    def score_texts(self, query: str, texts: Sequence[str], max_tokens: int = 256) -> FloatArray:
        """Return a logit per text. Each pair is truncated to `max_tokens`, of which `query` may use half."""
        if not texts:
            return np.zeros(0, np.float32)
        prefix_ids, separator_ids, suffix_ids = self._manifest.frame
        available_tokens = max(
            2, min(max_tokens, self.window) - len(prefix_ids) - len(separator_ids) - len(suffix_ids)
        )
        query_ids = self._tokenizer.encode_text(query)
        pairs = []
        for text in texts:
            ids = self._tokenizer.encode_text(text)
            truncated_query_ids = query_ids[: max(available_tokens // 2, available_tokens - len(ids))]
            first_segment = prefix_ids + truncated_query_ids + separator_ids
            pairs.append(
                (
                    first_segment + ids[: available_tokens - len(truncated_query_ids)] + suffix_ids,
                    len(first_segment),
                )
            )
        return self._run_batch(pairs)[:, 0]


def _normalize_vectors(vectors: FloatArray) -> FloatArray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
