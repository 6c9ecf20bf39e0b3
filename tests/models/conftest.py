import hashlib
import json
import string
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from desktop_app import Library

REVISION = "a" * 40


class MockHub(ThreadingHTTPServer):
    """A loopback server with the Hugging Face endpoints that downloads use."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockHubHandler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.served = []
        self.corrupt = lambda content: content
        self.supports_range = True
        self.offsets = []  # the first byte of each file response
        self.revisions = []  # the revision of each listing request
        self.failures = []  # for the next requests: an HTTP status, 0 to disconnect, or None to succeed


class MockHubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.failures and (status := self.server.failures.pop(0)) is not None:
            if status:
                self.send_response(status)
                self.send_header("Retry-After", 20 if status == 429 else 0)
                self.send_header("Content-Length", 0)
                self.end_headers()
            return None
        path = self.path.split("?")[0].strip("/")
        repository, _, file = path.removeprefix("api/models/").partition(f"/resolve/{REVISION}/")
        repository, _, revision = repository.partition("/revision/")
        self.server.revisions += [] if file else [revision]
        files = self.server.repositories.get(repository)
        if files is None or revision not in ("", REVISION):
            return self.send_error(404)
        listing = {"id": repository, "sha": REVISION, "siblings": [{"rfilename": name} for name in files]}
        content = files[file] if file else json.dumps(listing).encode()
        requested_range = self.headers.get("Range", "") if self.server.supports_range else ""
        offset = int(requested_range.removeprefix("bytes=").removesuffix("-") or 0)
        self.send_response(206 if offset else 200)
        self.send_header("Content-Length", len(content) - offset)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        if self.command == "GET":
            self.server.served += [file] if file else []
            self.server.offsets += [offset] if file else []
            self.wfile.write(self.server.corrupt(content[offset:]) if file else content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with MockHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def empty_library(data_directory, tmp_path, hub):
    """A library with an empty model store, whose mirror is the mock hub."""
    with Library(data_directory, tmp_path / "store") as library:
        library.configure(mirror=hub.address)
        yield library


@pytest.fixture(scope="session")
def make_model(tmp_path_factory):
    """Return a function that saves a tiny model with random weights and returns its directory."""
    import torch
    import transformers
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    letters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    words += map(chr, range(0x4E00, 0x9FA6))

    def save_model(kind="bert", pooling="mean", dense=False, prompts=None, reranker=False):
        torch.manual_seed(0)
        directory = tmp_path_factory.mktemp("模型")
        dimensions = {
            "hidden_size": 64,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "intermediate_size": 128,
        }
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(words), num_labels=1, initializer_range=0.1, **dimensions
        )
        auto = transformers.AutoModelForSequenceClassification if reranker else transformers.AutoModel
        auto.from_config(config).save_pretrained(directory)
        transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(directory)
        if reranker:
            return directory
        steps = [modules.Transformer(str(directory), max_seq_length=200), modules.Pooling(64, pooling)]
        steps += [modules.Dense(64, 24)] if dense else []
        SentenceTransformer(modules=steps, prompts=prompts).save(
            str(directory / "st"), create_model_card=False
        )
        return directory / "st"

    return save_model
