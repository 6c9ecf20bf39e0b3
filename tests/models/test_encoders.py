"""The default encoders, as converted on this machine."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.models.catalog import resolve_model_name
from desktop_app.models.store import ModelStore

TEXTS = ["押金在退房后七天内退还。", "The cat sleeps on the warm roof all afternoon.", "Revenue rose.", ""]


@pytest.fixture(scope="module")
def embedder(model_store):
    return ModelStore(model_store).load_embedder(resolve_model_name("embedder", None), 2)


@pytest.fixture(scope="module")
def reranker(model_store):
    return ModelStore(model_store).load_reranker(resolve_model_name("reranker", None), 2)


def test_default_encoders_are_quantized_and_share_tokenizer(model_store):
    store = ModelStore(model_store)
    manifests = [
        store.require_model(role, resolve_model_name(role, None))[1] for role in ("embedder", "reranker")
    ]
    assert all(manifest.quantised and manifest.fidelity > 0.98 for manifest in manifests)
    assert manifests[0].tokenizer == manifests[1].tokenizer
    assert manifests[0].tokenizer.endswith(".spm")


def test_cross_language_answer_ranks_first(embedder, reranker):
    question = "When do I get my deposit back?"
    related = embedder.calibrate_cosines(embedder.embed_passages(TEXTS[:3]) @ embedder.embed_query(question))
    assert related[0] > 0.6 > 0.4 > related[1]
    assert reranker.score_texts(question, TEXTS).argmax() == 0


def test_result_is_independent_of_batch_and_thread(embedder, reranker):
    with ThreadPoolExecutor(4) as pool:
        vectors = list(pool.map(lambda text: embedder.embed_passages([text])[0], TEXTS))
        scores = list(pool.map(lambda text: reranker.score_texts("cat", [text])[0], TEXTS))
    assert np.array_equal(vectors, embedder.embed_passages(TEXTS))
    assert np.array_equal(scores, reranker.score_texts("cat", TEXTS))


def test_text_beyond_window_affects_embedding(embedder):
    start = "The committee met and approved the minutes. " * 20
    endings = ["Volcanoes erupt with lava and ash. " * 10, "Pianists practise scales daily. " * 10]
    volcano, piano = embedder.embed_passages([start + ending for ending in endings])
    query = embedder.embed_query("volcanic eruption")
    assert volcano @ query > piano @ query + 0.1


def test_empty_input_returns_empty_array(embedder, reranker):
    assert embedder.embed_passages([]).shape == (0, 384)
    assert reranker.score_texts("cat", []).shape == (0,)


def test_long_query_is_truncated_before_text(reranker):
    scores = reranker.score_texts("where does the cat sleep " * 300, TEXTS[:2], max_tokens=4000)
    assert scores[1] > scores[0]


@settings(max_examples=30)
@given(st.text(st.characters(), max_size=200) | st.just("a\udcff\x00</s>"))
def test_arbitrary_text_gives_unit_vector(embedder, text):
    assert np.linalg.norm(embedder.embed_query(text)) == pytest.approx(1, abs=1e-4)


def test_heavy_libraries_are_imported_lazily(model_store):
    code = """
import pathlib, sys
import desktop_app.services.model_manager
from desktop_app.models.catalog import resolve_model_name
from desktop_app.models.store import ModelStore
assert not {"numpy", "onnxruntime"} & sys.modules.keys()
ModelStore(pathlib.Path(sys.argv[1])).load_embedder(resolve_model_name("embedder", None)).embed_query("cat")
assert not {"torch", "transformers", "huggingface_hub"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code, model_store], check=True)
