import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
from hypothesis import settings

from desktop_app import Library
from desktop_app.paths import get_default_model_directory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model_store():
    """The shared model directory, with the default embedder and reranker downloaded."""
    from desktop_app.models import catalog
    from desktop_app.models.store import ModelStore

    store = ModelStore(get_default_model_directory())
    for role in ("embedder", "reranker"):
        store.fetch_model(role, catalog.resolve_model_name(role, None))
    return get_default_model_directory()


@pytest.fixture(scope="session")
def gguf():
    from tests import tiny_gguf

    return tiny_gguf.build_test_model(get_default_model_directory() / "test")


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    """A temporary data directory, so that no test uses the user's own library."""
    monkeypatch.setenv("LEAFMARK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def documents_directory(tmp_path):
    path = tmp_path / "files"
    path.mkdir()
    return path


@pytest.fixture
def write_document(documents_directory):
    def write_file(name, content):
        path = documents_directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def library(data_directory, model_store):
    with Library(data_directory, model_store) as library:
        yield library
