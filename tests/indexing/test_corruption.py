"""Recovery from killed processes, corrupt index files and a full disk."""

import errno
import random
import shutil
import sqlite3
from contextlib import closing
from unittest.mock import Mock

import pytest

from desktop_app import LeafmarkError, Library
from desktop_app.indexing import recovery
from desktop_app.store import user
from desktop_app.store.keyword import segments
from desktop_app.store.passage_ids import make_passage_id
from desktop_app.store.vector_index import VectorWriter
from tests.consistency import (
    assert_contents_equal,
    build_index_contents,
    generate_note,
    kill_while_indexing,
    read_index_contents,
)
from tests.polling import wait_until


@pytest.fixture
def notes(write_document):
    rng = random.Random(3)
    return [write_document(f"{number}.txt", generate_note(rng)) for number in range(20)]


def test_killed_indexer_loses_and_duplicates_nothing(
    model_store, data_directory, documents_directory, notes, tmp_path
):
    rng = random.Random(4)
    kill_count = 0
    for max_delay in (0.0, 0.3, 0.6, 1.5, 2.5, 2.5):
        rng.choice(notes).write_text(generate_note(rng), encoding="utf-8")
        kill_count += kill_while_indexing(data_directory, documents_directory, rng, max_delay)
    assert kill_count
    assert_contents_equal(
        build_index_contents(data_directory, documents_directory),
        build_index_contents(tmp_path / "fresh", documents_directory),
    )


@pytest.mark.parametrize(
    "pattern",
    [
        "keywords/*.toc",
        "keywords/*.pst",
        "keywords/*.trm",
        "vectors/*/_versions/*.manifest",
        "vectors/*/data/*",
    ],
)
def test_corrupt_derived_index_is_skipped_then_rebuilt_without_embedding(
    model_store, data_directory, documents_directory, notes, pattern
):
    with Library(data_directory) as library:
        library.configure(synonyms=["a = b"])
        library.index(documents_directory)
        before = read_index_contents(library)
    max(data_directory.glob(pattern), key=lambda path: path.stat().st_mtime_ns).write_bytes(b"")
    with Library(data_directory) as library:
        result = library.search("walrus deposit", mode="fast")
        assert result.hits
        assert "damaged" in result.notices[0]
        report = library.index()
        assert (report.read, report.embedded, "rebuilt" in report.notices[0]) == (0, 0, True)
        assert_contents_equal(read_index_contents(library), before)
        assert (library.search("walrus deposit").notices, library.settings.synonyms) == ([], ("a = b",))


@pytest.mark.parametrize("intact_bytes", [0, 8192])
def test_corrupt_index_database_is_rebuilt_from_files(
    model_store, data_directory, documents_directory, notes, intact_bytes
):
    before = build_index_contents(data_directory, documents_directory)
    data = (data_directory / "index.sqlite").read_bytes()
    (data_directory / "index.sqlite").write_bytes(data[:intact_bytes] + b"\xaa" * (len(data) - intact_bytes))
    with Library(data_directory) as library:
        with pytest.raises(LeafmarkError, match="damaged"):
            library.search("walrus")
        assert library.index().read == len(notes)
        assert_contents_equal(read_index_contents(library), before)


@pytest.mark.parametrize("error", [OSError(errno.EMFILE, "Too many open files"), MemoryError()])
def test_environment_failure_does_not_delete_keyword_index(
    library, documents_directory, notes, monkeypatch, error
):
    library.index(documents_directory, vectors=False)
    expected = sorted(library.home.glob("keywords/*"))
    monkeypatch.setattr(segments.index.TOC, "read", Mock(side_effect=error))
    with pytest.raises(type(error)):
        library.index(vectors=False)
    assert sorted(library.home.glob("keywords/*")) == expected


@pytest.mark.parametrize(
    "error", [TypeError("a bug"), RuntimeError("lance error: Too many open files (os error 24)")]
)
def test_ordinary_exception_does_not_delete_vector_table(tmp_path, monkeypatch, error):
    VectorWriter(tmp_path, "model", 2, verify=True).add_rows([(make_passage_id(1, 1), bytes(4))])
    with monkeypatch.context() as patch:
        patch.setattr("lancedb.table.LanceTable.search", Mock(side_effect=error))
        with pytest.raises(type(error)):
            VectorWriter(tmp_path, "model", 2, verify=True)
    assert VectorWriter(tmp_path, "model", 2, verify=True).documents == {1}


def test_doctor_repairs_corrupt_indexes(library, documents_directory, notes):
    library.index(documents_directory)
    assert {finding.state for finding in library.doctor()} == {"ok"}
    next(library.home.glob("keywords/*.pst")).write_bytes(b"junk")
    shutil.rmtree(next(library.home.glob("vectors/*/data")))
    assert [finding.state for finding in library.doctor() if finding.state != "ok"] == ["repaired"] * 2
    assert {"keyword", "vector"} <= library.search("walrus deposit").hits[0].ranks.keys()


def test_watcher_repairs_corruption_detected_by_search(start_watcher, library, notes):
    start_watcher()
    next(library.home.glob("keywords/*.pst")).write_bytes(b"")
    assert "damaged" in library.search("walrus", mode="keyword").notices[0]
    wait_until(lambda: library.search("walrus", mode="keyword").hits)


def test_full_disk_pauses_indexing_but_not_search(
    start_watcher, library, write_document, find_names, monkeypatch
):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_document("a.txt", "walrus")
    start_watcher()
    monkeypatch.setattr(recovery, "_RETRY_SECONDS", 0.5)
    with monkeypatch.context() as patch:
        patch.setattr(segments, "write_segment", raise_disk_full)
        write_document("b.txt", "walrus too")
        wait_until(lambda: any("is full" in notice for notice in library.status().notices))
        assert find_names("walrus") == ["a.txt"]
    wait_until(lambda: find_names("walrus") == ["a.txt", "b.txt"] and not library.status().notices)


@pytest.mark.parametrize("name", ["user.sqlite", "index.sqlite"])
def test_newer_format_is_rejected_unmodified(data_directory, name):
    Library(data_directory).close()
    with closing(sqlite3.connect(data_directory / name)) as database:
        database.execute("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in data_directory.iterdir()}
    with pytest.raises(LeafmarkError, match="newer"):
        Library(data_directory)
    assert {path: path.read_bytes() for path in data_directory.iterdir()} == before


def test_migration_creates_backup_and_is_atomic(data_directory, monkeypatch):
    with Library(data_directory) as library:
        library.configure(words=["叶签"])
    released = list(user.MIGRATIONS)
    monkeypatch.setattr(user, "MIGRATIONS", [*released, "DELETE FROM settings; this is not SQL"])
    with pytest.raises(LeafmarkError):
        Library(data_directory)
    monkeypatch.setattr(user, "MIGRATIONS", [*released, "ALTER TABLE folders ADD colour TEXT"])
    with Library(data_directory) as library:
        assert library.settings.words == ("叶签",)
    with closing(sqlite3.connect(data_directory / f"user.sqlite.v{len(released)}.backup")) as backup:
        assert backup.execute("PRAGMA user_version").fetchone() == (len(released),)


def test_backup_and_restore(library, documents_directory, write_document, tmp_path):
    write_document("a.txt", "The deposit is returned in ten days.")
    library.index(documents_directory)
    library.configure(synonyms=["bond = deposit"])
    chat = library.conversations.start("Deposit", None)
    library.conversations.add(chat, "When?", library.ask("When is the deposit returned?"))
    library.backup(tmp_path / "saved")
    with Library(tmp_path / "other") as other:
        for invalid_backup in (
            write_document("junk", "not a backup"),
            write_document("empty", ""),
            tmp_path / "absent",
        ):
            with pytest.raises(LeafmarkError):
                other.restore(invalid_backup)
        other.restore(tmp_path / "saved")
        other.index(vectors=False)
        assert other.search("bond", mode="keyword").hits
        assert "ten days" in other.conversations.list_turns(chat)[0].answer.quote
