import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from desktop_app import LeafmarkError, Library
from desktop_app.models.catalog import resolve_model_name
from desktop_app.models.store import ModelStore

GGUF_CONTENT = b"GGUF" + bytes(range(256)) * 40
DEFAULT_EMBEDDER = resolve_model_name("embedder", None)


def list_installed_names(library):
    return [model.name for model in library.models.list() if model.installed]


def assert_rejected(library, expected, action, *arguments):
    """Assert that `action` raises a one-line error that matches `expected`, and changes no state."""
    before = library.settings, list_installed_names(library)
    with pytest.raises(LeafmarkError, match=expected) as error:
        action(*arguments)
    assert "\n" not in str(error.value)
    assert (library.settings, list_installed_names(library)) == before


def test_local_gguf_file_is_used_in_place(empty_library, write_document):
    file = write_document("我的 model.GGUF", GGUF_CONTENT)
    empty_library.models.use("chat", file)
    assert empty_library.status().models["chat"] == str(file)
    empty_library.models.remove("chat", file)
    assert empty_library.settings.chat is None and file.exists()


def test_invalid_model_is_rejected(empty_library, write_document, documents_directory):
    assert_rejected(
        empty_library, "not a GGUF", empty_library.models.use, "chat", write_document("notes.gguf", "text")
    )
    assert_rejected(empty_library, "not a GGUF", empty_library.models.use, "chat", documents_directory)
    assert_rejected(empty_library, "not there", empty_library.models.use, "chat", "missing.gguf")
    assert_rejected(
        empty_library,
        "not a sentence-transformers",
        empty_library.models.use,
        "embedder",
        documents_directory,
    )
    assert_rejected(
        empty_library, "No public model is named no/such", empty_library.models.use, "reranker", "no/such"
    )
    assert_rejected(empty_library, "No public model", empty_library.models.use, "embedder", "not a name!")
    assert_rejected(empty_library, "not painter", empty_library.models.use, "painter", "x")
    assert_rejected(empty_library, "nothing to undo", empty_library.models.undo_switch)


def test_concurrent_callers_share_one_download(empty_library, hub, tmp_path):
    hub.repositories["some/chat"] = {
        "a-F16.gguf": GGUF_CONTENT * 2,
        "a-Q4_K_M.gguf": GGUF_CONTENT,
        "README.md": b"",
    }
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: empty_library.models.use("chat", "some/chat"), range(2)))
    assert hub.served == ["a-Q4_K_M.gguf"]
    assert ModelStore(tmp_path / "store").get_chat_model_path("some/chat").read_bytes() == GGUF_CONTENT
    empty_library.models.remove("chat", "some/chat")
    assert list_installed_names(empty_library) == [] and empty_library.settings.chat is None


def test_corrupt_download_leaves_no_files(empty_library, hub, tmp_path):
    hub.repositories["some/chat"], hub.corrupt = {"a.gguf": GGUF_CONTENT}, lambda data: data[:-1] + b"!"
    assert_rejected(empty_library, "checksum", empty_library.models.use, "chat", "some/chat")
    assert [f for f in (tmp_path / "store").rglob("*") if f.is_file() and f.suffix != ".lock"] == []


def test_catalog_checksum_overrides_mirror_checksum(empty_library, hub):
    hub.repositories["Qwen/Qwen3-1.7B-GGUF"] = {"Qwen3-1.7B-Q8_0.gguf": GGUF_CONTENT}
    assert_rejected(empty_library, "checksum", empty_library.models.use, "chat", "qwen3-1.7b-gguf")


def test_unreachable_hub_error_suggests_alternatives(empty_library, hub):
    hub.shutdown()
    hub.server_close()
    assert_rejected(empty_library, "set a mirror, or import", empty_library.models.fetch, "embedder")


def test_download_can_be_cancelled(empty_library, hub):
    hub.repositories["some/chat"], cancel = {"a.gguf": GGUF_CONTENT}, threading.Event()
    assert_rejected(
        empty_library,
        "Cancelled",
        empty_library.models.use,
        "chat",
        "some/chat",
        lambda _: cancel.set(),
        cancel,
    )


@pytest.fixture(scope="module")
def exported_archive(model_store, tmp_path_factory):
    from desktop_app.models.transfer import export_models

    directory = tmp_path_factory.mktemp("exported")
    (directory / "own.gguf").write_bytes(GGUF_CONTENT)
    models = [("embedder", DEFAULT_EMBEDDER), ("chat", str(directory / "own.gguf"))]
    export_models(ModelStore(model_store), models, directory / "models.zip")
    return directory / "models.zip"


def test_imported_models_work_offline(empty_library, exported_archive, tmp_path):
    assert sorted(empty_library.models.import_(exported_archive)) == ["own.gguf", DEFAULT_EMBEDDER]
    empty_library.models.use("chat", "own.gguf")
    store = ModelStore(tmp_path / "store")
    assert store.get_chat_model_path(empty_library.settings.chat).read_bytes() == GGUF_CONTENT
    assert store.load_embedder(DEFAULT_EMBEDDER).embed_query("cat").shape == (384,)
    assert_rejected(empty_library, "in use", empty_library.models.remove, "embedder", DEFAULT_EMBEDDER)


def test_corrupt_archive_installs_nothing(empty_library, write_document, tmp_path):
    with Library(tmp_path / "other", tmp_path / "other-store") as other:
        other.models.use("chat", write_document("own.gguf", GGUF_CONTENT))
        other.models.export(tmp_path / "models.zip")
    data = (tmp_path / "models.zip").read_bytes()
    for content in (b"", data[:-100], data.replace(b"GGUF", b"GGUX")):
        assert_rejected(
            empty_library,
            "Export them again",
            empty_library.models.import_,
            write_document("bad.zip", content),
        )
    with zipfile.ZipFile(tmp_path / "stray.zip", "w") as archive:
        archive.writestr("0/manifest.json", json.dumps({"role": "chat", "name": "x", "sizes": {"../x": 1}}))
        archive.writestr("0/../x", "x")
    assert_rejected(empty_library, "other files", empty_library.models.import_, tmp_path / "stray.zip")


def test_embedder_switch_is_pending_until_indexed_and_can_be_undone(
    empty_library, exported_archive, make_model, write_document, documents_directory
):
    empty_library.models.import_(exported_archive)
    write_document("lease.txt", "The deposit is returned within two weeks.")
    empty_library.index(documents_directory)
    other = str(make_model())
    cost = empty_library.models.switch_cost(other)
    assert cost.passages == 1 and cost.seconds > 0

    empty_library.models.use("embedder", other)
    assert (
        empty_library.models.get_active_models()["embedder"],
        empty_library.settings.pending_embedder,
    ) == (
        DEFAULT_EMBEDDER,
        other,
    )
    empty_library.models.undo_switch()
    assert empty_library.settings.pending_embedder is None

    empty_library.models.use("embedder", other)
    empty_library.index()
    assert (empty_library.settings.embedder, empty_library.settings.pending_embedder) == (other, None)
    assert empty_library.models.switch_cost(DEFAULT_EMBEDDER).passages == 0
    empty_library.models.undo_switch()
    empty_library.index()
    assert empty_library.models.get_active_models()["embedder"] == DEFAULT_EMBEDDER


def test_stale_workspace_is_deleted(tmp_path):
    store, stale = ModelStore(tmp_path), tmp_path / ".work" / "killed"
    with store.open_workspace("chat", "busy") as locked:
        stale.mkdir()
        with store.open_workspace("chat", "next"):
            assert locked.exists() and not stale.exists()
