"""Exports a sentence-transformers model as an ONNX graph with batch size 1.

Modules are replaced with simplified and int8 versions before tracing, because matching them in the traced
graph breaks whenever transformers changes a layer.
"""

import copy
import io
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions

from desktop_app.models.manifest import GRAPH_FILE_NAME, WEIGHTS_FILE_NAME

_BERT_LIKE = ("bert", "roberta", "xlm-roberta", "camembert")


def write_graph(source_model: Any, role: str, output_directory: Path, quantized: bool) -> None:
    shared = {id(weights): weights for weights in source_model.parameters()}
    modules = copy.deepcopy(nn.Sequential(*source_model), shared)
    network, config = modules[0].model, modules[0].config
    if config.model_type in _BERT_LIKE and not config.is_decoder:
        pooling = getattr(modules[1], "pooling_mode", None) if len(modules) > 1 else None
        first_token_only = role == "reranker" or pooling == "cls"
        network.base_model.encoder = _UnpaddedBertEncoder(network.base_model.encoder.layer, first_token_only)
    if quantized:
        _quantize_network(network.base_model)
    ids, names, stream = torch.arange(5, 14)[None], ["input_ids", "token_type_ids"], io.BytesIO()
    torch.onnx.export(
        _ExportWrapper(modules, "sentence_embedding" if role == "embedder" else "scores").eval(),
        (ids, torch.zeros_like(ids)),
        stream,
        input_names=names,
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=20,
        custom_opsets={"com.microsoft": 1},
        dynamo=False,
    )
    # External weights are memory-mapped, so only the embedding rows in use are resident.
    (output_directory / WEIGHTS_FILE_NAME).unlink(missing_ok=True)
    onnx.save(
        onnx.load_from_string(stream.getvalue()),
        output_directory / GRAPH_FILE_NAME,
        save_as_external_data=True,
        location=WEIGHTS_FILE_NAME,
    )


class _ExportWrapper(nn.Module):
    def __init__(self, modules: nn.Sequential, output: str) -> None:
        super().__init__()
        self.steps, self.output = modules, output

    def forward(self, ids: Tensor, types: Tensor) -> Tensor:
        features = {"input_ids": ids, "token_type_ids": types, "attention_mask": torch.ones_like(ids)}
        return self.steps(features)[self.output].reshape(1, -1)


class _UnpaddedBertEncoder(nn.Module):
    """BERT layers for one unpadded text. With `first_token_only`, the last layer outputs one token."""

    def __init__(self, layers: Any, first_token_only: bool) -> None:
        super().__init__()
        self.layers, self.first_token_only = layers, first_token_only

    def forward(self, states: Tensor, *_: object, **__: object) -> Any:
        for layer in self.layers:
            query_states = states[:, :1] if self.first_token_only and layer is self.layers[-1] else states
            states = layer.attention.output(
                _compute_attention(layer.attention.self, query_states, states), query_states
            )
            states = layer.output(layer.intermediate(states), states)
        return BaseModelOutputWithPastAndCrossAttentions(last_hidden_state=states)


def _compute_attention(attention: Any, query_states: Tensor, states: Tensor) -> Tensor:
    heads, size = attention.num_attention_heads, attention.attention_head_size
    queries = attention.query(query_states).reshape(-1, heads, size).permute(1, 0, 2)
    keys = attention.key(states).reshape(-1, heads, size).permute(1, 2, 0)
    values = attention.value(states).reshape(-1, heads, size).permute(1, 0, 2)
    probabilities = (queries @ keys * size**-0.5).softmax(dim=-1)
    return (probabilities @ values).permute(1, 0, 2).reshape(1, -1, heads * size)


class _QuantizedEmbedding(nn.Module):
    """An int8 embedding table with one scale per row."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        scales = table.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
        self.register_buffer("scales", scales)
        self.register_buffer("rows", (table / scales).round_().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows).float() * nn.functional.embedding(ids, self.scales)


class _QuantizedLinear(nn.Module):
    """An int8 linear layer with one scale per output channel."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights = linear.weight.detach().T
        # x86 processors without VNNI sum adjacent products in 16 bits. Limiting the sum of each pair of
        # weights to 128 prevents overflow, so a converted model is correct on every processor.
        largest = torch.maximum(weights.abs().amax(dim=0), (weights[::2] + weights[1::2]).abs().amax(dim=0))
        scales = largest.clamp(min=1e-12) / 127
        self.register_buffer("scales", scales)
        self.register_buffer("weights", (weights / scales).round().to(torch.int8).contiguous())
        self.register_buffer("zeros", torch.zeros_like(scales, dtype=torch.int8))
        self.bias = nn.Parameter(torch.zeros_like(scales)) if linear.bias is None else linear.bias

    def forward(self, states: Tensor) -> Tensor:
        return _QuantizedMatMul.apply(states, self.weights, self.scales, self.zeros, self.bias)


class _QuantizedMatMul(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, states: Tensor, weights: Tensor, scales: Tensor, __: Tensor, bias: Tensor) -> Tensor:
        return states @ (weights * scales) + bias

    @staticmethod
    def symbolic(graph: Any, states: Any, *others: Any) -> Any:
        result, input_type = graph.op("com.microsoft::DynamicQuantizeMatMul", states, *others), states.type()
        return result.setType(
            input_type.with_sizes([None] * input_type.dim()) if input_type.dim() else input_type
        )


def _quantize_network(network: Any) -> None:
    network.set_input_embeddings(_QuantizedEmbedding(network.get_input_embeddings().weight.detach()))
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, _QuantizedLinear(child))
