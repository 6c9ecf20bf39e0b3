"""The manifest of an installed model. It is written last, so it marks the model as complete."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

# Increment when earlier conversions can no longer run; those models are then fetched again.
FORMAT_VERSION = 1
MANIFEST_FILE_NAME = "manifest.json"
GRAPH_FILE_NAME = "model.onnx"
WEIGHTS_FILE_NAME = "model.weights"
GGUF_FILE_NAME = "model.gguf"


@dataclass
class ModelManifest:
    role: str
    name: str
    format: int = FORMAT_VERSION
    stamp: str = ""  # fingerprint of a local source directory, to detect changes
    sizes: dict[str, int] = field(default_factory=dict)  # bytes per file, to detect truncation

    # Embedders and rerankers only.
    key: str = ""  # hash of the weights, pooling and prefixes
    window: int = 0
    tokenizer: str = ""  # file name, derived from the content hash
    id_shift: int = 0  # offset from a SentencePiece id to the model's token id
    unknown_id: int = 0
    frame: list[list[int]] = field(default_factory=list)  # special ids before, between and after the texts
    second_type: int = 0  # the token type of a pair's second text
    quantised: bool = False
    fidelity: float = 0.0  # minimum cosine to the source model; for a reranker, the score correlation

    # Embedders only.
    dimension: int = 0
    query_prefix: str = ""
    passage_prefix: str = ""
    unrelated: float = 0.0  # mean cosines of the unrelated and related probe pairs
    related: float = 1.0
    tokens_per_second: float = 0.0  # on one core of the machine that converted it

    def save(self, directory: Path) -> None:
        self.sizes = {
            file.name: file.stat().st_size for file in directory.iterdir() if file.name != MANIFEST_FILE_NAME
        }
        (directory / MANIFEST_FILE_NAME).write_text(json.dumps(asdict(self)), encoding="utf-8")


def read_manifest(directory: Path) -> ModelManifest | None:
    """Return the manifest in `directory`, or None if the model is incomplete or has another format."""
    try:
        manifest = ModelManifest(**json.loads((directory / MANIFEST_FILE_NAME).read_bytes()))
        is_complete = all((directory / name).stat().st_size == size for name, size in manifest.sizes.items())
    except OSError, ValueError, TypeError, AttributeError:
        return None
    return manifest if is_complete and manifest.format == FORMAT_VERSION else None
