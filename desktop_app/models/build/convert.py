"""Converts a sentence-transformers model to ONNX. Runs in a child process."""

import hashlib
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models import catalog
from desktop_app.models.build.graph import write_graph
from desktop_app.models.encoders import Embedder, FloatArray, Reranker
from desktop_app.models.manifest import ModelManifest
from desktop_app.models.tokenizer import Tokenizer
from desktop_app.paths import get_resource_path
from desktop_app.results import OnProgress, Progress

MAX_WINDOW_TOKENS = 512
MIN_FIDELITY = 0.97  # minimum cosine, or score correlation, between a converted model and its source

_PROBES: dict[str, list[list[str]]] = tomllib.loads(
    get_resource_path("probes.toml").read_text(encoding="utf-8")
)
_QUESTIONS = [question for pairs in _PROBES.values() for question, _ in pairs]
_PASSAGES = [passage for pairs in _PROBES.values() for _, passage in pairs]


def load_source_model(role: str, name: str, source: Path) -> Any:
    model_class = SentenceTransformer if role == "embedder" else CrossEncoder
    try:
        model = model_class(
            str(source),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"attn_implementation": "eager", "dtype": torch.float32},
        )
    except ValueError as error:
        if "trust_remote_code" in str(error):
            raise LeafmarkError(Message("models.remote_code", name=name)) from error
        raise
    return model.eval()


def get_prefixes(name: str, model: Any) -> tuple[str, str]:
    """Return the (query, passage) prefixes from the catalog, or else from the model's prompts."""
    entry, prompts = catalog.get_catalog_entry("embedder", name), model.prompts
    default = prompts.get(model.default_prompt_name) or ""
    passage_prefix = next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), default)
    return entry.query_prefix or prompts.get("query") or default, entry.passage_prefix or passage_prefix


def convert_model(
    report_progress: OnProgress, name: str, role: str, source: Path, output_directory: Path, stamp: str
) -> None:
    report_progress(Progress("convert", 0, 3, name))
    output_directory.mkdir()
    model = load_source_model(role, name, source)
    _check_role(role, name, model)
    window = catalog.get_catalog_entry(role, name).window or model.max_seq_length or MAX_WINDOW_TOKENS
    manifest = ModelManifest(role, name, stamp=stamp, window=min(window, MAX_WINDOW_TOKENS))
    if role == "embedder":
        manifest.query_prefix, manifest.passage_prefix = get_prefixes(name, model)
        manifest.key = _compute_embedder_key(model, manifest)
    _save_tokenizer(model.tokenizer, source, output_directory, manifest)

    report_progress(Progress("convert", 1, 3, name))
    expected = _compute_reference_outputs(model, manifest)
    manifest.dimension = expected.shape[1] if role == "embedder" else 0
    report_progress(Progress("convert", 2, 3, name))
    # Fall back to fp32 if int8 quantization loses too much fidelity.
    for manifest.quantised in (True, False):
        write_graph(model, role, output_directory, manifest.quantised)
        measure_fidelity = _measure_embedder_fidelity if role == "embedder" else _measure_reranker_fidelity
        manifest.fidelity = measure_fidelity(output_directory, manifest, expected)
        if manifest.fidelity >= MIN_FIDELITY:
            manifest.save(output_directory)
            report_progress(Progress("convert", 3, 3, name))
            return
    raise LeafmarkError(Message("models.conversion_mismatch", name=name))


def _check_role(role: str, name: str, model: Any) -> None:
    """Raise if `model` does not have `role`.

    Both loaders accept either type and randomize missing weights.
    """
    is_classifier = any(a.endswith("SequenceClassification") for a in model[0].config.architectures or [])
    if role == "embedder" and is_classifier:
        raise LeafmarkError(Message("models.not_an_embedder", name=name))
    if role == "reranker" and not (is_classifier and model.num_labels == 1):
        raise LeafmarkError(Message("models.not_a_reranker", name=name))


def _compute_embedder_key(model: Any, manifest: ModelManifest) -> str:
    settings = [manifest.query_prefix, manifest.passage_prefix, manifest.window]
    settings += [getattr(module, "pooling_mode", "") for module in model]
    digest = hashlib.sha256(ascii(settings).encode())
    for name, weights in sorted(model.state_dict().items()):
        if ".pooler." not in name:  # unused, and randomly initialized if the checkpoint omits it
            digest.update(weights.contiguous().numpy())
    return digest.hexdigest()[:12]


def _save_tokenizer(reference: Any, source: Path, output_directory: Path, manifest: ModelManifest) -> None:
    _record_special_tokens(reference, manifest)
    texts = [*_QUESTIONS, *_PASSAGES, "Ｆｕｌｌ　width, café\tnaïve\n\n2,048 ㎡ ① 🙂 𠮷"]
    expected = reference(texts, add_special_tokens=False)["input_ids"]
    for suffix, content in _iter_tokenizer_files(reference, source, manifest):
        manifest.tokenizer = hashlib.sha256(content).hexdigest()[:16] + suffix
        (output_directory / manifest.tokenizer).write_bytes(content)
        if (
            suffix == ".json"
            or list(map(Tokenizer(output_directory, manifest).encode_text, texts)) == expected
        ):
            return
        (output_directory / manifest.tokenizer).unlink()


def _iter_tokenizer_files(
    reference: Any, source: Path, manifest: ModelManifest
) -> Iterator[tuple[str, bytes]]:
    """Yield (suffix, content) candidates.

    SentencePiece is first because it loads faster and uses less memory.
    """
    from sentencepiece import SentencePieceProcessor

    for file in source.glob("s*piece*.model"):
        content = file.read_bytes()
        processor = SentencePieceProcessor(model_proto=content)
        last_id = processor.get_piece_size() - 1
        manifest.id_shift = reference.convert_tokens_to_ids(processor.id_to_piece(last_id)) - last_id
        manifest.unknown_id = reference.unk_token_id
        yield ".spm", content
    yield ".json", reference.backend_tokenizer.to_str().encode()


def _record_special_tokens(reference: Any, manifest: ModelManifest) -> None:
    """Store in `manifest` the special tokens that `reference` adds around a text or a text pair."""
    texts = ["one"] if manifest.role == "embedder" else ["one", "two"]
    encoding = reference(*texts, return_token_type_ids=True)
    manifest.frame, slot = [[], [], []], 0
    for token, text in zip(encoding["input_ids"], encoding.sequence_ids(), strict=True):
        if text is None:
            manifest.frame[slot].append(token)
        else:
            slot = 2 if text == len(texts) - 1 else 1
    manifest.second_type = encoding["token_type_ids"][-1]


def _build_probe_pairs() -> list[tuple[str, list[str]]]:
    """Return each probe question with its relevant passage and one irrelevant passage."""
    return [(question, [_PASSAGES[i], _PASSAGES[i - 1]]) for i, question in enumerate(_QUESTIONS)]


def _compute_reference_outputs(model: Any, manifest: ModelManifest) -> FloatArray:
    if manifest.role == "reranker":
        pairs = [(question, text) for question, texts in _build_probe_pairs() for text in texts]
        return model.predict(pairs, batch_size=8, activation_fn=torch.nn.Identity())
    groups = [(_QUESTIONS, manifest.query_prefix), (_PASSAGES, manifest.passage_prefix)]
    return np.concatenate(
        [model.encode(t, prompt=p, batch_size=8, normalize_embeddings=True) for t, p in groups]
    )


def _measure_reranker_fidelity(
    output_directory: Path, manifest: ModelManifest, expected: FloatArray
) -> float:
    reranker = Reranker(output_directory, manifest, threads=1)
    scores = np.concatenate(
        [reranker.score_texts(question, texts) for question, texts in _build_probe_pairs()]
    )
    return float(np.corrcoef(scores, expected)[0, 1])


def _measure_embedder_fidelity(
    output_directory: Path, manifest: ModelManifest, expected: FloatArray
) -> float:
    """Return the minimum cosine to `expected`, and store the speed and cosine calibration in `manifest`."""
    embedder = Embedder(output_directory, manifest, threads=1)
    questions = np.array([embedder.embed_query(question) for question in _QUESTIONS])
    start_time = time.thread_time()
    passages = embedder.embed_passages(_PASSAGES)
    seconds = max(time.thread_time() - start_time, 1e-3)
    manifest.tokens_per_second = (
        sum(map(len, map(Tokenizer(output_directory, manifest).encode_text, _PASSAGES))) / seconds
    )
    manifest.unrelated, manifest.related = _calibrate_cosines(questions, passages)
    return float((np.concatenate([questions, passages]) * expected).sum(axis=1).min())


def _calibrate_cosines(questions: FloatArray, passages: FloatArray) -> tuple[float, float]:
    """Return the mean cosines of unrelated and related pairs, over the languages that the model separates."""
    scales, start = [], 0
    for pairs in _PROBES.values():
        rows = slice(start, start := start + len(pairs))
        cosines, diagonal = questions[rows] @ passages[rows].T, np.eye(len(pairs), dtype=bool)
        scales.append((cosines[~diagonal].mean(), cosines[diagonal].mean()))
    widest_gap = max(high - low for low, high in scales)
    low, high = np.mean(
        [scale for scale in scales if scale[1] - scale[0] >= min(widest_gap, 0.7 * widest_gap)], axis=0
    )
    return float(low), float(max(high, low + 0.01))
