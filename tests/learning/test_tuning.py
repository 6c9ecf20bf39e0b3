import json
import threading

import pytest

from desktop_app import LeafmarkError, Library
from desktop_app.learning import tuning


def test_tuning_rejects_too_little_feedback(library, write_document, documents_directory, data_directory):
    note = write_document("a.md", "The deposit.")
    library.index(documents_directory, vectors=False)
    library.learning.record_choice("open", "deposit", str(note), rank=1)
    before = library.settings
    with pytest.raises(LeafmarkError, match=r"Too little feedback.* 1 .* 40 "):
        library.learning.tune()
    assert library.settings == before and not (data_directory / "tuned").exists()


def test_improvement_requires_more_than_one_question():
    before = [0.5] * 10
    assert tuning.is_improvement(before, [1, 1, *before[2:]])
    assert not tuning.is_improvement(before, [1, *before[1:]])
    assert not tuning.is_improvement(before, [0.501] * 10)
    assert not tuning.is_improvement(before, [1, 1, 0.4, 0.4, 0.4, *before[5:]])


@pytest.fixture
def questions_file(library, write_document, documents_directory, tmp_path):
    """Each question equals its document's text, so tuning cannot improve nDCG."""
    nouns = ("car", "house", "apple", "river", "book", "horse", "shirt", "door", "lamp", "ship")
    texts = [f"the {colour} {noun}" for colour in ("red", "blue", "green", "old") for noun in nouns]
    lines = [
        json.dumps({"question": text, "document": write_document(f"{index}.txt", text).name})
        for index, text in enumerate(texts)
    ]
    library.index(documents_directory, vectors=False)
    (tmp_path / "questions.jsonl").write_text("\n".join(lines))
    return tmp_path / "questions.jsonl"


def assert_no_tuned_model(library: Library):
    assert not list((library.home / "tuned").iterdir())
    assert not [model for model in library.models.list() if str(library.home) in model.name]
    assert library.settings.embedder is None and library.settings.pending_embedder is None


def test_model_without_improvement_is_discarded(library, questions_file):
    result = library.learning.tune(questions_file)
    assert (result.model, result.trained, result.held_out, result.before) == (None, 30, 10, 1)
    assert_no_tuned_model(library)


def test_cancelled_tuning_leaves_no_model(library, questions_file):
    cancel = threading.Event()
    with pytest.raises(LeafmarkError, match="Cancelled"):
        library.learning.tune(
            questions_file, cancel=cancel, progress=lambda progress: progress.done == 39 and cancel.set()
        )
    assert_no_tuned_model(library)
