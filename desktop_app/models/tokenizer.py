"""Tokenization without importing transformers."""

import threading
import weakref
from pathlib import Path
from typing import Any

from desktop_app.models.manifest import ModelManifest

# Keyed by file name, which is a content hash, so models with the same vocabulary share one instance.
_vocabulary_cache: weakref.WeakValueDictionary[str, _Vocabulary] = weakref.WeakValueDictionary()
_cache_lock = threading.Lock()


class _Vocabulary:
    def __init__(self, file: Path) -> None:
        self.sentencepiece: Any = None
        if file.suffix == ".spm":
            from sentencepiece import SentencePieceProcessor

            self.sentencepiece = SentencePieceProcessor(model_proto=file.read_bytes())
        else:
            import tokenizers

            self.tokenizer = tokenizers.Tokenizer.from_buffer(file.read_bytes())
            self.tokenizer.no_padding()
            self.tokenizer.no_truncation()
            self.tokenizer.encode_special_tokens = True  # encode a literal "[SEP]" as ordinary text


class Tokenizer:
    def __init__(self, directory: Path, manifest: ModelManifest) -> None:
        self._id_shift, self._unknown_id = manifest.id_shift, manifest.unknown_id
        with _cache_lock:
            self._vocabulary = _vocabulary_cache.get(manifest.tokenizer) or _Vocabulary(
                directory / manifest.tokenizer
            )
            _vocabulary_cache[manifest.tokenizer] = self._vocabulary

    def encode_text(self, text: str) -> list[int]:
        """Return the token ids of `text`, without truncation or special tokens."""
        text = text.encode(errors="replace").decode()  # a file name can contain lone surrogates
        processor = self._vocabulary.sentencepiece
        if processor is None:
            return self._vocabulary.tokenizer.encode(text, add_special_tokens=False).ids
        unknown_id = processor.unk_id()
        return [
            self._unknown_id if token_id == unknown_id else token_id + self._id_shift
            for token_id in processor.encode(text)
        ]
