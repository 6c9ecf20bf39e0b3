import pytest

from desktop_app.models.chat.recommendation import recommend_chat_model


@pytest.mark.parametrize(
    ("gibibytes", "expected"),
    [(2, None), (4, "Qwen/Qwen3-0.6B-GGUF"), (8, "Qwen/Qwen3-1.7B-GGUF"), (64, "Qwen/Qwen3-1.7B-GGUF")],
)
def test_recommended_model_fits_memory(gibibytes, expected):
    entry = recommend_chat_model(gibibytes * 2**30)
    assert (entry and entry.name) == expected
