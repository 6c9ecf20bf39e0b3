"""Model directories that Windows cannot rename, because a process has a file in them open."""

from pathlib import Path

import pytest

from desktop_app.models.manifest import GGUF_FILE_NAME, ModelManifest
from desktop_app.models.store import ModelStore


@pytest.fixture
def locked_directories(monkeypatch):
    directories, rename = set(), Path.rename

    def rename_unless_locked(path, target):
        if path in directories:
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_unless_locked)
    return directories


def install_chat_model(store, name, content):
    with store.open_workspace("chat", name) as workspace:
        (build_directory := workspace / "built").mkdir()
        (build_directory / GGUF_FILE_NAME).write_bytes(content)
        ModelManifest("chat", name).save(build_directory)
        store.install_model("chat", name, build_directory)
    return store.get_chat_model_path(name)


@pytest.mark.parametrize("remove_first", [False, True])
def test_loaded_model_can_be_removed_or_replaced(tmp_path, locked_directories, remove_first):
    store = ModelStore(tmp_path / "models")
    loaded_file = install_chat_model(store, "a/b", b"old")
    locked_directories.add(loaded_file.parent)
    if remove_first:
        store.remove_model("chat", "a/b")
        assert not store.find_model("chat", "a/b")
    assert install_chat_model(store, "a/b", b"new").read_bytes() == b"new"
    assert loaded_file.read_bytes() == b"old"

    locked_directories.clear()
    install_chat_model(store, "c/d", b"other")
    assert not loaded_file.parent.exists()
    assert store.get_chat_model_path("a/b").read_bytes() == b"new"
