"""Conversion and tuning, on small models of several shapes, against sentence-transformers' own output."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentence_transformers import CrossEncoder, SentenceTransformer
from torch.nn import Identity

from desktop_app import LeafmarkError
from desktop_app.models.build import convert, training
from desktop_app.models.encoders import Embedder, Reranker
from desktop_app.models.manifest import read_manifest
from desktop_app.models.store import ModelStore
from desktop_app.models.tuning import tune_embedder

# torch warns of every branch that it traces, and that this exporter is the older of its two.
pytestmark = pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")

TEXTS = ["a", "The rent is due on the first of the month.", "租金每月一号支付。" * 12]


def convert_model(role, source, output_directory):
    convert.convert_model(lambda _: None, str(source), role, source, output_directory, "")
    return output_directory, read_manifest(output_directory)


@pytest.mark.parametrize(
    "shape",
    [
        {"pooling": "cls", "dense": True},
        {"prompts": {"query": "query: ", "passage": "passage: "}},
        {"kind": "distilbert", "pooling": "max"},
        {"kind": "mpnet"},
    ],
    ids=str,
)
def test_converted_embedder_matches_source(make_model, tmp_path, shape):
    source = make_model(**shape)
    directory, manifest = convert_model("embedder", source, tmp_path / "out")
    embedder, original = Embedder(directory, manifest, 1), SentenceTransformer(str(source))
    prompts = shape.get("prompts", {})
    passages = original.encode(TEXTS, prompt=prompts.get("passage"), normalize_embeddings=True)
    query = original.encode("b", prompt=prompts.get("query"), normalize_embeddings=True)
    assert manifest.quantised
    assert (embedder.embed_passages(TEXTS) * passages).sum(axis=1).min() > 0.998
    assert embedder.embed_query("b") @ query > 0.998


def test_converted_reranker_matches_source(make_model, tmp_path):
    source = make_model(reranker=True)
    scores = Reranker(*convert_model("reranker", source, tmp_path / "out"), 1).score_texts("rent", TEXTS)
    expected = CrossEncoder(str(source)).predict([("rent", text) for text in TEXTS], activation_fn=Identity())
    assert scores == pytest.approx(expected, abs=0.03)


def test_low_int8_fidelity_falls_back_to_fp32(make_model, tmp_path, monkeypatch):
    source = make_model()
    _, small = convert_model("embedder", source, tmp_path / "small")
    monkeypatch.setattr(convert, "MIN_FIDELITY", (1 + small.fidelity) / 2)
    _, full = convert_model("embedder", source, tmp_path / "full")
    assert not full.quantised and full.fidelity > small.fidelity
    assert full.key == small.key


def test_wrong_role_is_rejected(make_model, tmp_path):
    with pytest.raises(LeafmarkError, match="not an embedder"):
        convert_model("embedder", make_model(reranker=True), tmp_path / "one")
    with pytest.raises(LeafmarkError, match="not a cross-encoder"):
        convert_model("reranker", make_model(), tmp_path / "two")


def test_remote_code_is_not_executed(make_model, tmp_path):
    source, marker_path = make_model(), tmp_path / "ran"
    (source / "own.py").write_text(f"open({str(marker_path)!r}, 'w')")
    config = json.loads((source / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (source / "config.json").write_text(json.dumps(config))
    with pytest.raises(LeafmarkError, match="code of its own"):
        convert_model("embedder", source, tmp_path / "out")
    assert not marker_path.exists()


def test_embedder_is_fetched_by_name_and_activated(empty_library, hub, make_model):
    source = make_model(dense=True)
    files = {f.relative_to(source).as_posix(): f.read_bytes() for f in source.rglob("*") if f.is_file()}
    ignored_files = ["pytorch_model.bin", "onnx/model.onnx", "onnx/config.json", "tf_model.h5", "own.py"]
    hub.repositories["some/one"] = files | dict.fromkeys(ignored_files, b"x")
    progress_events = []
    empty_library.models.use("embedder", "some/one", progress_events.append)
    assert empty_library.models.get_active_models()["embedder"] == "some/one"
    assert sorted(hub.served) == sorted(files)
    assert {step.stage for step in progress_events if step.done == step.total > 0} == {"download", "convert"}


def test_tuning_increases_similarity_margin(make_model, tmp_path):
    source = make_model(prompts={"query": "q: "})
    pairs = [(chr(0x4E00 + n) * 3, chr(0x6000 + n) * 5) for n in range(64)]
    tune_embedder(ModelStore(tmp_path / "store"), str(source), pairs, tmp_path / "tuned")

    def compute_margin(directory):
        model = SentenceTransformer(str(directory))
        questions, passages = zip(*pairs, strict=True)
        cosines = model.similarity(model.encode_query(list(questions)), model.encode(list(passages))).numpy()
        assert model.prompts["query"] == "q: "
        return np.diag(cosines).mean() - cosines.mean()

    assert compute_margin(tmp_path / "tuned") > compute_margin(source)


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("uvwxyz"))))
def test_batches_have_no_false_negatives(pairs):
    for batch in training.build_batches(pairs):
        for question, positive in batch:
            assert [passage for _, passage in batch if (question, passage) in pairs] == [positive]
