"""Cache of generated answers, keyed by evidence. Questions are stored only as hashes and vectors."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from desktop_app.answer.spans import SentenceSpan
from desktop_app.answer.verification.claims import FACT_KINDS, QUALIFIER_KINDS, tokenize_claims
from desktop_app.results import Document
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.store.answer_cache import AnswerCacheRow, AnswerCacheStore
from desktop_app.text.normalization import normalize_text

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder

MAX_ENTRIES = 500
MAX_AGE_SECONDS = 30 * 24 * 3600
_MAX_RELATEDNESS_GAP = (
    0.35  # maximum distance from an identical question, on the calibrated relatedness scale
)


class AnswerCacheKey(NamedTuple):
    evidence: str  # hash of every field that must match exactly
    question: str
    vector: bytes | None  # question embedding, matched by similarity
    documents: str


class CachedAnswer(NamedTuple):
    sentences: list[str]  # verified sentences
    fingerprints: list[str]  # of the spans that fitted in the token budget


def get_fingerprint(span: SentenceSpan) -> str:
    return _hash_json([span.topic, span.single_line_text])[:24]


def make_key(
    question: QuestionPlan, spans: Sequence[SentenceSpan], embedder: Embedder | None, *context: object
) -> AnswerCacheKey:
    """Return the cache key of `question`.

    `context` holds the other inputs: model, prompt version and collection.
    """
    question_tokens, *sources = tokenize_claims(
        [question.standalone_text, *(span.single_line_text for span in spans)]
    )
    source_keys = {token.key for source in sources for token in source}
    exact_fields = [
        sorted(map(get_fingerprint, spans)),
        [
            (token.key, token.quantity and token.quantity.unit)
            for token in question_tokens
            if token.kind in (*FACT_KINDS, *QUALIFIER_KINDS, "negation")
        ],
        # Embeddings of "the rent" and "the deposit" are close, and one sentence can contain both.
        [token.key for token in question_tokens if token.weight and token.key in source_keys],
        [
            question.language,
            question.answer_type,
            question.reading.filters,
            embedder and embedder.key,
            *context,
        ],
    ]
    return AnswerCacheKey(
        _hash_json(exact_fields),
        _hash_json(normalize_text(question.standalone_text).split()),
        embedder.embed_query(question.standalone_text).tobytes() if embedder else None,
        json.dumps(list({(p.document.path, p.document.member, p.document.digest) for p in spans})),
    )


class AnswerCache:
    def __init__(self, path: Path, find_document: Callable[[str, str | None], Document | None]) -> None:
        self._store = AnswerCacheStore(path)
        self._find_document = find_document

    def get(self, key: AnswerCacheKey, embedder: Embedder | None) -> CachedAnswer | None:
        for row in self._store.find_entries(key.evidence, key.question, time.time() - MAX_AGE_SECONDS):
            if row.question_hash == key.question or (
                embedder
                and key.vector
                and row.question_vector
                and _is_similar(embedder, row.question_vector, key.vector)
            ):
                return CachedAnswer(*json.loads(row.entry_json))
        return None

    def put(self, key: AnswerCacheKey, entry: CachedAnswer) -> None:
        row = AnswerCacheRow(
            key.evidence, key.question, key.vector, time.time(), key.documents, json.dumps(entry)
        )
        self._store.save_entry(row)
        self.evict_stale()

    def evict_stale(self) -> None:
        """Evict expired and excess entries, and entries whose source document changed or was deleted."""
        self._store.evict_entries(MAX_ENTRIES, time.time() - MAX_AGE_SECONDS, self._are_documents_current)

    def clear(self) -> None:
        self._store.delete_all_entries()

    def _are_documents_current(self, documents_json: str) -> bool:
        return all(self._is_current(*document) for document in json.loads(documents_json))

    def _is_current(self, path: str, member: str | None, digest: str) -> bool:
        document = self._find_document(path, member)
        return document is not None and document.digest == digest


def _hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _is_similar(embedder: Embedder, vector: bytes, other_vector: bytes) -> bool:
    cosine = np.frombuffer(vector, np.float32) @ np.frombuffer(other_vector, np.float32)
    maximum, actual = embedder.calibrate_cosines([1.0, float(cosine)])
    return bool(maximum - actual <= _MAX_RELATEDNESS_GAP)
