"""Helpers that compare a library's index contents with those of a freshly built index."""

import os
import random
import subprocess
import sys
import time

import numpy as np
import psutil

from desktop_app import Library
from desktop_app.store import vector_index
from desktop_app.store.keyword.reader import KeywordIndex
from desktop_app.store.passage_ids import get_document_id, get_ordinal
from desktop_app.text.terms import extract_terms
from tests.polling import wait_until

WORDS = "lease deposit rent tenant invoice budget harbour walrus 押金 合同 报销 预算 会议 发票".split()


def generate_note(rng, paragraphs=3):
    return "\n\n".join(" ".join(rng.choices(WORDS, k=rng.randint(5, 60))) + "." for _ in range(paragraphs))


def read_index_contents(library):
    """Read all three stores directly, because a search would filter out stale entries."""
    home = library._data_directory
    documents = home.index.get_documents(home.index.list_document_ids())

    def get_location(passage_id):
        document = documents[get_document_id(passage_id)]
        return document.path, document.member, get_ordinal(passage_id)

    snapshot = KeywordIndex(home.keywords_path).get_snapshot()
    postings = {
        term: sorted(map(get_location, snapshot.passage_ids[snapshot.get_postings(term).passages].tolist()))
        for term in extract_terms(" ".join([*WORDS, "txt"]))
    }
    text = sorted(
        (*get_location(passage.id), passage.text)
        for document in documents
        for passage in home.index.get_passages(document)
    )
    connection = vector_index.connect_lancedb(home.vectors_path)
    rows = [
        row
        for path in home.vectors_path.glob("*.lance")
        for row in connection.open_table(path.stem).to_arrow().to_pylist()
    ]
    embedded = sorted((get_location(row["id"]), row["vector"]) for row in rows)
    return (library.files(), text, postings, [key for key, _ in embedded]), np.array(
        [vector for _, vector in embedded]
    )


def assert_contents_equal(actual, expected):
    assert actual[0] == expected[0]
    assert np.allclose(actual[1], expected[1], atol=0.02)


def build_index_contents(home, directory):
    with Library(home) as library:
        library.index(directory)
        return read_index_contents(library)


def kill_while_indexing(home, directory, rng: random.Random, max_delay):
    """Kill `index` or `compact` within `max_delay` seconds of its first write. False if it exits first."""
    command = ["compact"] if home.exists() and rng.random() < 0.15 else ["index", str(directory)]
    started = time.time()
    process = subprocess.Popen(
        [sys.executable, "-m", "desktop_app", *command],
        env=os.environ | {"LEAFMARK_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    running_marker = home / "unfinished"
    wait_until(
        lambda: (
            process.poll() is not None
            or (running_marker.exists() and running_marker.stat().st_mtime >= started)
        ),
        interval=0.005,
    )
    try:
        assert process.wait(rng.uniform(0, max_delay)) == 0
        return False
    except subprocess.TimeoutExpired:
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.wait()
    wait_until(lambda: not any(map(_is_running, children)))
    return True


def _is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def get_directory_size(path):
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def find_files_containing(library, needle):
    """Return the names of the files in the data directory whose bytes contain `needle`."""
    return [path.name for path in library.home.rglob("*") if path.is_file() and needle in path.read_bytes()]
