"""Results come from a file's present content, and a partial result says so."""

import os
import sqlite3
from contextlib import closing

import pytest

from desktop_app import LeafmarkError, Library
from desktop_app.store.file_rows import FileSignature
from desktop_app.store.index_writer import IndexWriter

QUESTION = "What is the monthly rent?"


def rewrite_keeping_time(path, text):
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def execute_index_sql(data_directory, sql):
    with closing(sqlite3.connect(data_directory / "index.sqlite", isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def test_reused_inode_is_not_taken_for_a_move(library, documents_directory, write_document, find_names):
    path = write_document("a.txt", "walrus")
    library.index(documents_directory, vectors=False)
    rewrite_keeping_time(path.rename(documents_directory / "b.txt"), "badger")
    library.index(vectors=False)
    assert (find_names("walrus"), find_names("badger")) == ([], ["b.txt"])


def test_scanned_file_is_read_again_after_a_rewrite_but_not_a_chmod(
    library, documents_directory, write_document, find_names
):
    path = write_document("a.txt", "walrus")
    library.index(documents_directory, vectors=False)
    execute_index_sql(library.home, "UPDATE files SET scanned = 1")
    path.chmod(0o600)
    assert library.index(vectors=False).read == 0
    rewrite_keeping_time(path, "badger")
    library.index(vectors=False)
    assert (find_names("walrus"), find_names("badger")) == ([], ["a.txt"])


def test_listing_finds_a_date_in_every_spelling(library, documents_directory, write_document, find_names):
    spellings = ["2024-03-05", "5 March 2024", "2024年3月5日", "March 5, 2024", "二〇二四年三月五日"]
    for number, spelling in enumerate(spellings):
        write_document(f"{number}.txt", f"Signed {spelling}.")
    write_document("other.txt", "Signed 3 May 2024, with 5 copies, in March.")
    library.index(documents_directory, vectors=False)
    for query in (*spellings, "signed on 2024-03-05"):
        assert find_names(query) == [f"{number}.txt" for number in range(len(spellings))], query


def test_listing_says_when_files_are_unread(library, documents_directory, write_document):
    write_document("a.txt", "walrus")
    library.index(documents_directory, vectors=False)
    assert library.list_matches("walrus").notices == []
    with closing(IndexWriter(library._data_directory.index_path)) as index:
        index.queue_file(
            str(write_document("b.txt", "walrus")), str(documents_directory), FileSignature(6, 1, 1, "1")
        )
    result = library.list_matches("walrus")
    assert (result.total, [notice.code for notice in result.notices]) == (1, ["indexing.partial_count"])


@pytest.fixture
def lease_path(library, documents_directory, write_document):
    path = write_document("lease.md", "The monthly rent is 1,500.")
    library.index(documents_directory, vectors=False)
    return path


def test_answer_quotes_the_edited_file_without_a_watcher(library, lease_path):
    rewrite_keeping_time(lease_path, "The monthly rent is 1,650.")
    answers = [event.answer for event in library.ask_stream(QUESTION) if event.answer]
    assert {(answer.quote, answer.citations[0].changed) for answer in answers} == {
        ("The monthly rent is 1,650.", False)
    }
    lease_path.unlink()
    assert not library.ask(QUESTION).found


def test_answer_survives_a_replacement_during_its_search(library, lease_path, monkeypatch):
    provider = library._searcher._snapshot_provider
    create_context = provider.create_context

    def create_context_then_edit():
        monkeypatch.setattr(provider, "create_context", create_context)
        context = create_context()
        lease_path.write_text("The monthly rent is now 1,650.")
        library.index(vectors=False)
        return context

    monkeypatch.setattr(provider, "create_context", create_context_then_edit)
    assert "1,650" in library.ask(QUESTION).text


def test_answer_marks_a_file_that_cannot_be_read_again(library, lease_path):
    library.configure(paused=True)
    lease_path.write_text("The monthly rent is now 1,650.")
    answer = library.ask(QUESTION)
    assert answer.citations[0].changed
    assert "indexing.cited_file_changed" in [notice.code for notice in answer.notices]


def test_answer_cites_an_offline_folder_as_unchanged(library, lease_path, tmp_path):
    lease_path.parent.rename(tmp_path / "away")
    assert not library.ask(QUESTION).citations[0].changed


@pytest.mark.parametrize("repairer", ["index", "index after a search"])
def test_zeroed_page_is_repaired(data_directory, documents_directory, write_document, repairer):
    write_document("a.txt", "walrus")
    with Library(data_directory) as library:
        library.index(documents_directory, vectors=False)
    ((page,),) = execute_index_sql(
        data_directory, "SELECT rootpage FROM sqlite_schema WHERE name = 'passages'"
    )
    path = data_directory / "index.sqlite"
    before = path.stat()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    with Library(data_directory) as library:
        if repairer != "index":
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # as after a fault of the disk
            with pytest.raises(LeafmarkError, match="leafmark index"):
                library.search("walrus", mode="keyword")
        assert library.index(vectors=False).read == 1
        assert library.search("walrus", mode="keyword").hits
