"""Retries, resumption, revisions and proxies, against a mock hub and SOCKS proxy on loopback."""

import functools
import hashlib
import os
import select
import socket
import socketserver
import threading

import pytest

from desktop_app import LeafmarkError
from desktop_app.models import catalog, download
from desktop_app.models import hub as hub_client
from desktop_app.models.store import ModelStore

CONTENT = b"GGUF" + bytes(range(256)) * 40
NAME = "some/chat"


@pytest.fixture(autouse=True)
def repository(hub):
    hub.repositories[NAME] = {"a.gguf": CONTENT}


@pytest.fixture
def delays(monkeypatch):
    recorded = []
    monkeypatch.setattr(hub_client, "sleep", recorded.append)
    return recorded


@pytest.fixture
def download_content(hub, tmp_path, delays):
    """Return a function that downloads the model in this process and returns its bytes."""

    def download_content():
        download.download_model(
            lambda _: None, NAME, "chat", hub.address, tmp_path / "partial", tmp_path / "out"
        )
        return (tmp_path / "out" / "model.gguf").read_bytes()

    return download_content


@pytest.mark.parametrize("successful_request_count", [0, 1, 2], ids=["listing", "metadata", "content"])
def test_transient_errors_are_retried_with_backoff(hub, download_content, delays, successful_request_count):
    hub.failures = [None] * successful_request_count + [503, 0, 429, 0, 500]
    assert download_content() == CONTENT
    assert delays == [1, 2, 20, 8, 16]


def test_permanent_error_is_not_retried(hub, download_content, delays):
    hub.failures = [None, None, 403]
    with pytest.raises(LeafmarkError, match="HTTP 403"):
        download_content()
    assert delays == []


def test_unresponsive_hub_is_reported_after_one_retry(hub, download_content, delays):
    hub.failures = [0] * 10
    with pytest.raises(LeafmarkError, match="Check the connection"):
        download_content()
    assert delays == [1]


def test_backoff_restarts_while_bytes_arrive(hub, download_content, delays):
    hub.corrupt = lambda content: content[:1000]
    assert download_content() == CONTENT
    assert hub.offsets == list(range(0, len(CONTENT), 1000))
    assert set(delays) == {1}


def interrupt_download(hub, download_content):
    hub.corrupt, hub.failures = lambda content: content[:1000], [None] * 3 + [503] * 6
    with pytest.raises(LeafmarkError, match="cut short"):
        download_content()
    hub.corrupt = lambda content: content


@pytest.mark.parametrize(("supports_range", "expected_offsets"), [(True, [0, 1000]), (False, [0, 0])])
def test_later_call_resumes_partial_file(hub, download_content, tmp_path, supports_range, expected_offsets):
    interrupt_download(hub, download_content)
    hub.supports_range = supports_range
    assert download_content() == CONTENT
    assert hub.offsets == expected_offsets
    assert not (tmp_path / "partial").exists()


def test_partial_file_of_other_content_is_discarded(hub, download_content):
    interrupt_download(hub, download_content)
    hub.repositories[NAME] = {"a.gguf": CONTENT[::-1]}
    assert download_content() == CONTENT[::-1]
    assert hub.offsets == [0, 0]


def test_cancelled_download_resumes_in_new_process(hub, tmp_path):
    hub.corrupt, cancel = lambda content: content[:1000], threading.Event()
    with pytest.raises(LeafmarkError, match="Cancelled"):
        store = ModelStore(tmp_path / "store", hub.address)
        store.fetch_model("chat", NAME, lambda progress: progress.done and cancel.set(), cancel)
    hub.corrupt = lambda content: content
    store = ModelStore(tmp_path / "store", hub.address)
    store.fetch_model("chat", NAME)
    assert store.get_chat_model_path(NAME).read_bytes() == CONTENT
    assert hub.offsets.count(0) == 1 < len(hub.offsets)


def test_only_expired_partial_downloads_are_deleted(tmp_path):
    paths = [tmp_path / ".partial" / name / "file" for name in ("expired", "recent")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_bytes(b"x")
    os.utime(paths[0], (0, 0))
    with ModelStore(tmp_path).open_workspace("chat", NAME):
        assert [path.exists() for path in paths] == [False, True]


def pin_revision(monkeypatch, revision, sha256=None):
    entry = catalog.CatalogEntry("chat", NAME, revision=revision, sha256=sha256)
    monkeypatch.setattr(
        catalog,
        catalog.load_catalog_entries.__name__,
        functools.wraps(catalog.load_catalog_entries)(lambda: (entry,)),
    )


def test_pinned_revision_is_requested(hub, download_content, monkeypatch):
    pin_revision(monkeypatch, "a" * 40)
    assert download_content() == CONTENT
    assert hub.revisions == ["a" * 40]


def test_missing_revision_falls_back_only_with_pinned_checksum(download_content, monkeypatch):
    pin_revision(monkeypatch, "b" * 40)
    with pytest.raises(LeafmarkError, match="No public model"):
        download_content()
    pin_revision(monkeypatch, "b" * 40, hashlib.sha256(CONTENT).hexdigest())
    assert download_content() == CONTENT


class SocksHandler(socketserver.StreamRequestHandler):
    """A SOCKS5 CONNECT handler that records the requested port and always relays to the mock hub."""

    rbufsize = 0

    def handle(self):
        _, method_count = self.rfile.read(2)
        self.rfile.read(method_count)
        self.wfile.write(b"\x05\x00")
        self.server.requested_ports.append(int.from_bytes(self.rfile.read(10)[-2:]))
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection(self.server.hub_address) as upstream:
            peers = {self.request: upstream, upstream: self.request}
            while data := (source := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[source].sendall(data)


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_download_uses_socks_proxy(hub, tmp_path, monkeypatch, scheme):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    store = ModelStore(tmp_path / "store", hub.address)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), SocksHandler) as proxy:
        proxy.hub_address, proxy.requested_ports = hub.server_address, []
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        try:
            store.fetch_model("chat", NAME)
        finally:
            proxy.shutdown()
    assert store.get_chat_model_path(NAME).read_bytes() == CONTENT
    assert proxy.requested_ports == [hub.server_port] * 3  # listing, metadata and content
