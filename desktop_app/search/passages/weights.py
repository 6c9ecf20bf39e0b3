"""The linear models of passage ranking and answering, as `tests/benchmarks/fit_answers.py` fitted them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from desktop_app.paths import get_resource_path

WEIGHTS_FILE = "answer_weights.json"

type Features = dict[str, float]


@dataclass(frozen=True)
class AnswerWeights:
    retrieval: Features  # orders the passages before reranking
    ranking: Features  # orders them after it
    sentence: Features  # orders the sentences of the best passages
    decision: Features  # gives the log odds that the best passages answer


def get_configuration_name(has_embedder: bool, has_reranker: bool) -> str:
    return "keywords" + "+embedder" * has_embedder + "+reranker" * has_reranker


@cache
def load_weights(has_embedder: bool, has_reranker: bool) -> AnswerWeights:
    configurations = json.loads(get_resource_path(WEIGHTS_FILE).read_bytes())
    return AnswerWeights(**configurations[get_configuration_name(has_embedder, has_reranker)])


def apply_weights(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weight * features.get(name, 0.0) for name, weight in weights.items())
