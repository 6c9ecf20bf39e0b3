"""The fine-tuning loop. Runs in a child process."""

import random
from pathlib import Path

import torch
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models.build.convert import get_prefixes, load_source_model
from desktop_app.results import OnProgress, Progress

TrainingPair = tuple[str, str]
BATCH_SIZE = 16
EPOCHS = 3
MAX_STEPS = 400
LEARNING_RATE = 3e-5
MAX_TOKENS = 256


def train_embedder(
    report_progress: OnProgress, name: str, source: Path, pairs: list[TrainingPair], output_directory: Path
) -> None:
    torch.manual_seed(0)
    if not (steps := build_batches(pairs)):
        raise LeafmarkError(Message("models.too_few_training_pairs"))
    report_progress(Progress("tune", 0, len(steps), name))
    model = load_source_model("embedder", name, source)
    query_prefix, passage_prefix = get_prefixes(name, model)
    window, model.max_seq_length = model.max_seq_length, min(model.max_seq_length, MAX_TOKENS)
    # Freeze the embedding table: it is most of a multilingual model, and few of its rows get a gradient.
    model[0].model.get_input_embeddings().requires_grad_(False)
    trainable_parameters = [weights for weights in model.parameters() if weights.requires_grad]
    loss, optimizer = (
        MultipleNegativesRankingLoss(model),
        torch.optim.AdamW(trainable_parameters, lr=LEARNING_RATE),
    )
    warmup_steps = max(1, len(steps) // 10)
    scheduler = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warmup_steps, 1 - step / len(steps))
    )
    for step_count, batch in enumerate(steps, 1):
        questions = model.preprocess([query_prefix + question for question, _ in batch])
        passages = model.preprocess([passage_prefix + passage for _, passage in batch])
        loss([questions, passages], None).backward()
        torch.nn.utils.clip_grad_norm_(trainable_parameters, 1.0)
        optimizer.step()
        scheduler.step()
        optimizer.zero_grad()
        report_progress(Progress("tune", step_count, len(steps), name))
    # The tuned model has no catalog entry, so it stores its own prefixes.
    model.prompts, model.max_seq_length = {"query": query_prefix, "document": passage_prefix}, window
    model.save(str(output_directory), create_model_card=False)
    for vocabulary in source.glob("s*piece*.model"):
        (output_directory / vocabulary.name).write_bytes(vocabulary.read_bytes())


def build_batches(pairs: list[TrainingPair]) -> list[list[TrainingPair]]:
    """Return shuffled batches with no false in-batch negatives, as the loss requires."""
    rng, positive_pairs, steps = random.Random(0), set(pairs), []
    for _ in range(EPOCHS):
        open_batches: list[list[TrainingPair]] = []
        for question, passage in rng.sample(
            sorted(positive_pairs), min(len(positive_pairs), MAX_STEPS * BATCH_SIZE)
        ):
            compatible_batches = (
                batch
                for batch in open_batches
                if all({(question, p), (q, passage)}.isdisjoint(positive_pairs) for q, p in batch)
            )
            if (batch := next(compatible_batches, None)) is None:
                open_batches.append(batch := [])
            batch.append((question, passage))
            if len(batch) == BATCH_SIZE:
                steps.append(open_batches.pop(open_batches.index(batch)))
        steps += [batch for batch in open_batches if len(batch) > 1]
    return steps[:MAX_STEPS]
