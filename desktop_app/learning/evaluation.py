"""Evaluates search configurations on questions with known relevant documents."""

import math
import statistics
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from desktop_app.errors import LeafmarkError
from desktop_app.learning.examples import LabeledQuestion
from desktop_app.messages import Message
from desktop_app.models.store import ModelStore
from desktop_app.results import Mode, OnProgress, Progress
from desktop_app.store.data_directory import DataDirectory

RANK_CUTOFF = 10


@dataclass(frozen=True)
class Configuration:
    mode: Mode = "best"
    settings: Mapping[str, object] = field(default_factory=dict)  # fields of `Settings` that differ


@dataclass(frozen=True)
class Score:
    configuration: Configuration
    ndcg: float  # nDCG@10 of the files found, with linear gain
    first: float  # fraction of questions whose first hit is relevant
    top_ten: float  # fraction of questions with a relevant hit in the top ten
    median_ms: float
    missed: list[str]  # questions with no relevant hit in the top ten


@dataclass(frozen=True)
class Evaluation:
    questions: int
    scores: list[Score]  # one for each configuration
    better: list[str]  # questions on which the second configuration beat the first
    worse: list[str]
    notices: list[str]


def compute_ndcg(ranking: Sequence[str], relevant: Mapping[str, float]) -> float:
    """Return the nDCG@10 of `ranking` with linear gain. `relevant` maps each relevant item to its grade."""

    def compute_dcg(grades: Sequence[float]) -> float:
        return sum(grade / math.log2(rank) for rank, grade in enumerate(grades[:RANK_CUTOFF], 2))

    # An archive can be found once for each member, and counts once.
    grades = [relevant.get(path, 0) for path in dict.fromkeys(ranking)]
    return compute_dcg(grades) / compute_dcg(sorted(relevant.values(), reverse=True))


def _check_vectors(data_directory: DataDirectory, configuration: Configuration) -> None:
    """Raise `LeafmarkError` if the embedder of `configuration` has not embedded the library.

    Without vectors, the score would measure only keyword retrieval.
    """
    if not (name := configuration.settings.get("embedder")):
        return
    key = ModelStore(data_directory.models).get_embedder_key(str(name))
    # Compacting drops the vector index of an embedder that is not in use.
    if (
        data_directory.index.count_missing_vectors(key)
        or not (data_directory.vectors_path / f"{key}.lance").exists()
    ):
        raise LeafmarkError(Message("learning.embedder_has_no_vectors", name=name))


def compare_configurations(
    data_directory: DataDirectory,
    examples: Sequence[LabeledQuestion],
    configurations: Sequence[Configuration],
    notices: list[str],
    progress: OnProgress,
    cancel: threading.Event,
) -> Evaluation:
    from desktop_app.search.searcher import Searcher

    for configuration in configurations:
        _check_vectors(data_directory, configuration)
    scores, ndcgs_by_configuration = [], []
    for configuration_index, configuration in enumerate(configurations):
        ndcgs, times_ms, first_hit_count = [], [], 0
        # Disable feedback, which would boost the same files that serve as labels.
        with closing(Searcher(data_directory, **{**configuration.settings, "feedback": False})) as searcher:
            for done, example in enumerate(examples, configuration_index * len(examples)):
                if cancel.is_set():
                    raise LeafmarkError(Message("learning.evaluation_cancelled"))
                progress(Progress("evaluate", done, len(examples) * len(configurations)))
                start_time = time.perf_counter()
                result = searcher.search(
                    example.question, RANK_CUTOFF, configuration.mode, example.history, example.collection, ()
                )
                times_ms.append((time.perf_counter() - start_time) * 1000 - result.timings_ms.get("load", 0))
                # A hit gets the highest grade among its duplicate files.
                ranking = [
                    max([hit.path, *hit.copies], key=lambda path: example.relevant.get(path, 0))
                    for hit in result.hits
                ]
                ndcgs.append(compute_ndcg(ranking, example.relevant))
                first_hit_count += bool(ranking) and ranking[0] in example.relevant
                if not result.reading.chips:  # skip notices about the interpretation of one query
                    notices += result.notices
        missed = [example.question for example, ndcg in zip(examples, ndcgs, strict=True) if not ndcg]
        scores.append(
            Score(
                configuration,
                ndcg=statistics.fmean(ndcgs),
                first=first_hit_count / len(examples),
                top_ten=1 - len(missed) / len(examples),
                median_ms=statistics.median(times_ms),
                missed=missed,
            )
        )
        ndcgs_by_configuration.append(ndcgs)
    comparisons = list(zip(examples, ndcgs_by_configuration[0], ndcgs_by_configuration[-1], strict=True))
    return Evaluation(
        len(examples),
        scores,
        better=[example.question for example, before, after in comparisons if after > before],
        worse=[example.question for example, before, after in comparisons if after < before],
        notices=list(dict.fromkeys(notices)),
    )
