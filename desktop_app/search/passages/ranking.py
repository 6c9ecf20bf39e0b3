"""Orders retrieved passages by their features, then has the reranker read the best of them."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from desktop_app.search.passages.candidates import PassageCandidate
from desktop_app.search.passages.weights import Features, apply_weights
from desktop_app.store.index import IndexStore
from desktop_app.store.vector_index import Floats, decode_vector_rows
from desktop_app.text.passages import estimate_tokens

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder, Reranker

RERANK_TOKEN_BUDGET = 2200
MIN_LONG_DOCUMENT_PASSAGES = 30
_MIN_NATIVE_COVERAGE = 0.65
_MIN_COVERAGE_LEAD = 0.3
_MIN_RERANKED = 3
_MAX_RERANKED = 20
_MAX_RERANK_GAP = 7.0  # in log odds; reranking does not lift a passage that far behind to the top
_MAX_EMBEDDED_ON_DEMAND = 16
_FEEDBACK_PASSAGE_COUNT = 3


def add_similarity_features(
    candidates: list[PassageCandidate], index: IndexStore, embedder: Embedder, query_vector: Floats
) -> list[PassageCandidate]:
    """Return the candidates that have a vector, after embedding the best of those that lack one."""
    rows = index.get_passage_vectors(embedder.key, [candidate.passage.id for candidate in candidates])
    vectors: dict[int, Floats] = {}
    if rows:
        ids, stored_matrix = decode_vector_rows(rows)
        vectors = dict(zip(ids.tolist(), stored_matrix.astype(np.float32), strict=True))
    ordered = sorted(candidates, key=lambda c: -c.features["bm25"] - c.features["expanded_bm25"])
    missing = [candidate.passage for candidate in ordered if candidate.passage.id not in vectors][
        :_MAX_EMBEDDED_ON_DEMAND
    ]
    embedded = embedder.embed_passages([passage.in_context for passage in missing])
    vectors |= {passage.id: vector for passage, vector in zip(missing, embedded, strict=True)}
    if not (candidates := [candidate for candidate in ordered if candidate.passage.id in vectors]):
        return []
    matrix = np.array([vectors[candidate.passage.id] for candidate in candidates])
    similarities = embedder.calibrate_cosines(matrix @ query_vector)
    # Pseudo-relevance feedback: the first passages are in the documents' own words, unlike the question.
    first = np.argsort(-similarities - [2 * candidate.features["expanded_bm25"] for candidate in candidates])
    centroid = matrix[first[:_FEEDBACK_PASSAGE_COUNT]].mean(axis=0)
    for candidate, similarity, feedback in zip(candidates, similarities, matrix @ centroid, strict=True):
        candidate.features |= {"similarity": float(similarity), "feedback_similarity": float(feedback)}
    return candidates


def add_relative_features(candidates: Sequence[PassageCandidate]) -> None:
    """Add the features that compare each candidate with the others."""
    for name in ("bm25", "expanded_bm25", "similarity"):
        ordered = sorted(candidates, key=lambda candidate: -candidate.features.get(name, 0.0))
        for rank, candidate in enumerate(ordered, 1):
            if name in candidate.features:
                best = max(ordered[0].features[name], 0.05)
                candidate.features[f"{name}_ratio"] = candidate.features[name] / best
                candidate.features[f"{name}_rank"] = math.log(rank)
    native = max(
        (candidate.features for candidate in candidates if not candidate.features["is_foreign"]),
        key=lambda features: features["coverage"],
        default={"coverage": 0.0},
    )
    native_coverage = native["coverage"]
    for candidate in candidates:
        # Words cannot match across languages, so meaning has to count for more there.
        features = candidate.features
        features["foreign_similarity"] = features["is_foreign"] * features.get("similarity", 0.0)
        features["native_alternative"] = features["is_foreign"] * native_coverage
        # A title page or preamble repeats the words that name the document, and the reranker likes that.
        features["has_fuller_alternative"] = features["title_only"] and (
            native_coverage >= features["coverage"] + _MIN_COVERAGE_LEAD
        )
        features["has_better_native"] = features["is_foreign"] and (
            native_coverage >= _MIN_NATIVE_COVERAGE
            and features["coverage"] < native_coverage
            and features["document_coverage"] <= native["document_coverage"]
        )


def sort_candidates(candidates: Sequence[PassageCandidate], weights: Features) -> list[PassageCandidate]:
    for candidate in candidates:
        candidate.score = apply_weights(weights, candidate.features) + _get_rule_score(candidate.features)
    return sorted(candidates, key=lambda c: (-c.score, c.document.path, c.passage.start))


def _get_rule_score(features: Mapping[str, float]) -> float:
    """Return the part of a score that is set by rule, because the fitting data has too few such cases."""
    return (
        2.5 * features.get("is_topic", 0)
        + 3.0 * features.get("user_votes", 0)
        - 4.0 * features["is_secondary"]
        - 2.0 * features["has_better_native"]
        - 3.0 * features["has_fuller_alternative"]
        - 3.0 * features["lacks_code"]
        - 3.0 * features.get("has_other_part_of_year", 0)
    )


def rerank_candidates(
    query: str, candidates: Sequence[PassageCandidate], reranker: Reranker, token_budget: int
) -> list[PassageCandidate]:
    """Add the reranker's logit to as many of the sorted `candidates` as fit the budget, and return those."""
    query_tokens = estimate_tokens(query)
    texts: dict[PassageCandidate, str] = {}
    for candidate in candidates[:_MAX_RERANKED]:
        text = candidate.format_for_reranker(candidate.body)
        token_budget -= 0 if text in texts.values() else query_tokens + min(estimate_tokens(text), 200)
        is_far_behind = candidate.score < candidates[0].score - _MAX_RERANK_GAP
        if len(texts) >= _MIN_RERANKED and (token_budget < 0 or is_far_behind):
            break
        texts[candidate] = text
    distinct = list(dict.fromkeys(texts.values()))
    logits = dict(zip(distinct, reranker.score_texts(query, distinct).tolist(), strict=True))
    for candidate, text in texts.items():
        # The reranker was trained on web passages, and may deserve another weight in long documents.
        is_long = candidate.document.passages >= MIN_LONG_DOCUMENT_PASSAGES
        candidate.features |= {"logit": logits[text], "long_document_logit": logits[text] * is_long}
    return list(texts)
