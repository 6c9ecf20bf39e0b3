"""Builds the chat model that the tests use: `python -m tests.tiny_gguf [OUT]`.

SmolLM2-135M-Instruct (Apache-2.0) is downloaded from Hugging Face and written as a GGUF of 145 MB.
It is good enough to test with, and too small to answer well.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from desktop_app.paths import get_default_model_directory

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILE = "SmolLM2-135M-Instruct-Q8_0.gguf"


def build_test_model(directory: Path) -> Path:
    """Return the path of the GGUF file in `directory`, building it on first use."""
    directory.mkdir(parents=True, exist_ok=True)
    target = directory / FILE
    with FileLock(directory / "build.lock"):
        if not target.exists():
            from desktop_app.models.download import download_model

            with tempfile.TemporaryDirectory(dir=directory) as workspace:
                # An encoder's file selection (configuration, tokenizer and weights) is also what this needs.
                download_model(
                    lambda _: None, REPOSITORY, "embedder", "", directory / "partial", Path(workspace)
                )
                write_gguf(Path(workspace), Path(workspace) / FILE)
                (Path(workspace) / FILE).rename(target)
    return target


def write_gguf(source: Path, target: Path) -> None:
    import gguf

    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(REPOSITORY.split("/")[1])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_vocabulary(writer, source, config)
    add_weights(writer, source, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_vocabulary(writer, source, config):
    from gguf import TokenType

    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType.CONTROL if token in special else TokenType.NORMAL for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((source / "tokenizer_config.json").read_bytes())["chat_template"])


def add_weights(writer, source, config):
    import gguf
    from safetensors.torch import load_file

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    quantization = gguf.GGMLQuantizationType.Q8_0
    for name, tensor in load_file(source / "model.safetensors").items():
        weights = tensor.float().numpy()
        if head_count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows together, where transformers pairs a head's two halves.
            weights = (
                weights.reshape(head_count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
            )
        name = names.get_name(name, try_suffixes=[".weight"])
        if weights.ndim == 2:
            writer.add_tensor(name, gguf.quantize(weights, quantization), raw_dtype=quantization)
        else:
            writer.add_tensor(name, weights)


if __name__ == "__main__":
    model_path = build_test_model(get_default_model_directory() / "test")
    print(shutil.copy(model_path, sys.argv[1]) if len(sys.argv) > 1 else model_path)
