"""Fine-tunes the embedder, and keeps the model only if it improves on held-out questions."""

import contextlib
import hashlib
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.errors import LeafmarkError
from desktop_app.learning.evaluation import RANK_CUTOFF, compute_ndcg
from desktop_app.learning.examples import LabeledQuestion
from desktop_app.messages import Message
from desktop_app.models import catalog
from desktop_app.models.jobs import raise_if_cancelled, require_torch
from desktop_app.models.store import ModelStore
from desktop_app.models.tuning import tune_embedder as train_embedder
from desktop_app.results import OnProgress, Progress
from desktop_app.store.data_directory import DataDirectory
from desktop_app.system_resources import count_available_cores

if TYPE_CHECKING:
    from desktop_app.models.encoders import Embedder
    from desktop_app.search.searcher import Searcher

MIN_QUESTIONS = 40
MAX_QUESTIONS = 2000
HELD_OUT_FRACTION = 0.25
DISTRACTOR_COUNT = 2000  # sampled passages added to the relevant ones for evaluation
MIN_NET_IMPROVED_QUESTIONS = 2
BATCH_SIZE = 64
MIN_NDCG_GAIN = 0.01  # a smaller gain does not justify embedding the library again


@dataclass(frozen=True)
class Tuning:
    model: str | None  # the directory for `models.use("embedder", ...)`; None if it did not improve
    before: float  # nDCG@10 of the held-out questions, by vectors alone
    after: float
    trained: int  # number of training questions
    held_out: int
    notices: list[str]


def tune_embedder(
    data_directory: DataDirectory,
    searcher: Searcher,
    examples: Sequence[LabeledQuestion],
    notices: list[str],
    progress: OnProgress,
    cancel: threading.Event,
) -> Tuning:
    require_torch()
    settings = data_directory.user.get_settings()
    store, base_model = (
        ModelStore(data_directory.models, settings.mirror),
        catalog.resolve_model_name("embedder", settings.embedder),
    )
    store.fetch_model("embedder", base_model, progress, cancel)
    thread_count = 1 if settings.cpu == "low" else count_available_cores()

    passage_grades: dict[str, dict[str, float]] = {}  # question -> passage text -> grade
    # Order by hash, so that the split is unbiased and mostly stable as questions are added.
    shuffled = sorted(examples, key=lambda example: hashlib.sha256(ascii(example.question).encode()).digest())
    for done, example in enumerate(shuffled[:MAX_QUESTIONS]):
        raise_if_cancelled(cancel)
        progress(Progress("read", done, min(len(shuffled), MAX_QUESTIONS)))
        for path, grade in example.relevant.items():
            if text := _find_best_passage(data_directory, searcher, example, path):
                passage_grades.setdefault(example.question, {})[text] = grade
    if len(passage_grades) < MIN_QUESTIONS:
        raise LeafmarkError(
            Message("learning.too_few_questions_with_text", count=len(passage_grades), needed=MIN_QUESTIONS)
        )
    questions, held_out_count = list(passage_grades), round(len(passage_grades) * HELD_OUT_FRACTION)
    held_out = {question: passage_grades[question] for question in questions[:held_out_count]}
    pairs = [(question, text) for question in questions[held_out_count:] for text in passage_grades[question]]
    relevant_texts = [text for texts in passage_grades.values() for text in texts]
    corpus = list(dict.fromkeys([*relevant_texts, *data_directory.index.sample_texts(DISTRACTOR_COUNT)]))

    # Saved in the data directory, because the weights are derived from the library's text.
    (data_directory.path / "tuned").mkdir(exist_ok=True)
    output_directory = Path(
        tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=data_directory.path / "tuned")
    )
    is_improved = False
    try:
        train_embedder(store, base_model, pairs, output_directory, progress, cancel)
        store.fetch_model("embedder", str(output_directory), progress, cancel)
        before = _compute_ndcgs(
            store.load_embedder(base_model, thread_count), held_out, corpus, progress, cancel
        )
        after = _compute_ndcgs(
            store.load_embedder(str(output_directory), thread_count), held_out, corpus, progress, cancel
        )
        is_improved = is_improvement(before, after)
    finally:
        if not is_improved:
            with contextlib.suppress(LeafmarkError):
                store.remove_model("embedder", str(output_directory))
            shutil.rmtree(output_directory)
    model = str(output_directory) if is_improved else None
    return Tuning(
        model,
        statistics.fmean(before),
        statistics.fmean(after),
        len(questions) - held_out_count,
        held_out_count,
        notices,
    )


def is_improvement(before: Sequence[float], after: Sequence[float]) -> bool:
    """Return whether the per-question nDCG values `after` beat `before`.

    Both the mean and the number of improved questions must rise, so that one outlier is not enough.
    """
    deltas = [new - old for old, new in zip(before, after, strict=True)]
    net_improved_count = sum(delta > 0 for delta in deltas) - sum(delta < 0 for delta in deltas)
    return statistics.fmean(deltas) >= MIN_NDCG_GAIN and net_improved_count >= MIN_NET_IMPROVED_QUESTIONS


def _find_best_passage(
    data_directory: DataDirectory, searcher: Searcher, example: LabeledQuestion, path: str
) -> str | None:
    """Return the passage of `path` that ranks highest for `example`, or its first if none matches."""
    result = searcher.search(example.question, 1, "best", example.history, example.collection, [path])
    if result.hits:
        return result.hits[0].passage.in_context
    try:
        document = searcher.get_document(path, None, example.collection)
    except LeafmarkError:  # deleted, or withheld for a sensitive term
        return None
    return next(
        (passage.in_context for passage in data_directory.index.get_passages(document.id, 0, 0)), None
    )


def _compute_ndcgs(
    embedder: Embedder,
    questions: dict[str, dict[str, float]],
    corpus: list[str],
    progress: OnProgress,
    cancel: threading.Event,
) -> list[float]:
    import numpy as np

    batches = []
    for start in range(0, len(corpus), BATCH_SIZE):
        raise_if_cancelled(cancel)
        progress(Progress("evaluate", start, len(corpus)))
        batches.append(embedder.embed_passages(corpus[start : start + BATCH_SIZE]))
    vectors = np.concatenate(batches)
    return [
        compute_ndcg(
            [
                corpus[index]
                for index in np.argsort(-(vectors @ embedder.embed_query(question)))[:RANK_CUTOFF]
            ],
            relevant,
        )
        for question, relevant in questions.items()
    ]
