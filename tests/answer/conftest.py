import contextlib
import re

import pytest

from desktop_app.answer import pipeline
from desktop_app.models.chat.protocol import TokenUsage


class ScriptedModel:
    """Chat model stub that returns `replies` in order and then repeats the last one."""

    pid, prompt_tokens_per_second, available_tokens = 1, 500.0, 3000

    def __init__(self):
        self.replies = []
        self.requests = []

    def open_session(self, cancel):
        return contextlib.nullcontext()

    def count_tokens(self, texts):
        return [len(text) // 3 for text in texts]

    def generate_reply(self, request, limit, cancel):
        self.requests.append(request)
        yield from re.findall(r"\s*\S+", self.replies.pop(0) if len(self.replies) > 1 else self.replies[0])
        yield TokenUsage(len(request) // 3, 10, False)

    def close(self):
        pass


@pytest.fixture
def script_replies(library, tmp_path, monkeypatch):
    """Return a function that sets the chat model's next replies and returns the model."""
    model = ScriptedModel()
    (tmp_path / "scripted.gguf").write_bytes(b"GGUF")
    library.configure(chat=str(tmp_path / "scripted.gguf"))
    monkeypatch.setattr(pipeline, "ChatModel", lambda *_: model)

    def script_replies(*replies):
        model.replies = list(replies)
        return model

    return script_replies


@pytest.fixture
def index_files(library, documents_directory, write_document):
    """Return a function that writes files, indexes them and returns their paths."""

    def index_files(files, **options):
        paths = [write_document(name, content) for name, content in files.items()]
        library.index(documents_directory, **options)
        return paths

    return index_files
