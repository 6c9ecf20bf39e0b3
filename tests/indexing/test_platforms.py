"""Windows and macOS behavior, simulated on any platform."""

import contextlib
import os
import stat
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from desktop_app import Library, file_access, system_resources
from desktop_app.indexing import scanner
from desktop_app.store.file_rows import FileSignature
from desktop_app.store.index_writer import IndexWriter
from desktop_app.store.rules import PathRules

WINDOWS = SimpleNamespace(platform="win32")


def scan_event_paths(library, *paths):
    """Scan `paths` as the watcher does after events, and return each file's name and state."""
    with contextlib.closing(IndexWriter(library._data_directory.index_path)) as index:
        scanner.scan_paths(index, PathRules(library._data_directory), map(str, paths))
    return [(Path(file.path).name, file.state) for file in library.files()]


@pytest.fixture
def case_insensitive_paths(monkeypatch):
    """Make `stat` find a path whatever the case of its last component."""

    def ignore_case(function):
        def call(path, **options):
            parent, name = os.path.split(path)
            with contextlib.suppress(OSError, StopIteration):
                path = os.path.join(parent, next(n for n in os.listdir(parent) if n.lower() == name.lower()))
            return function(path, **options)

        return call

    monkeypatch.setattr(os, "stat", ignore_case(os.stat))
    monkeypatch.setattr(os, "lstat", ignore_case(os.lstat))


@pytest.mark.parametrize(
    "attributes", [{"st_file_attributes": stat.FILE_ATTRIBUTE_HIDDEN}, {"st_flags": stat.UF_HIDDEN}]
)
def test_hidden_attribute_excludes_a_directory(
    library, documents_directory, write_document, find_names, monkeypatch, attributes
):
    def add_attributes(function):
        def call(path, **options):
            result = function(path, **options)
            fields = {name: getattr(result, name) for name in dir(result) if name.startswith("st_")}
            return SimpleNamespace(**fields | attributes) if str(path).endswith("AppData") else result

        return call

    hidden_path = write_document("AppData/a.txt", "walrus")
    write_document("b.txt", "walrus")
    library.index(documents_directory, vectors=False)
    monkeypatch.setattr(os, "stat", add_attributes(os.stat))
    monkeypatch.setattr(os, "lstat", add_attributes(os.lstat))
    library.index(vectors=False)
    assert (find_names("walrus"), scan_event_paths(library, hidden_path)) == (
        ["b.txt"],
        [("b.txt", "indexed")],
    )


def test_rename_that_changes_only_case_leaves_no_duplicate(
    library, documents_directory, write_document, case_insensitive_paths
):
    path = write_document("note.txt", "walrus")
    library.index(documents_directory, vectors=False)
    renamed = path.rename(path.with_name("Note.txt"))
    assert scan_event_paths(library, path, renamed) == [("Note.txt", "indexed")]


def test_folder_typed_in_another_case_is_stored_as_listed(
    library, documents_directory, case_insensitive_paths
):
    typed_path = documents_directory.with_name(documents_directory.name.upper())
    library.add_folder(typed_path)
    assert [folder.path for folder in library.status().folders] == [str(documents_directory)]
    library.remove_folder(typed_path)
    assert library.status().folders == []


def test_rewrite_is_noticed_where_ctime_is_the_creation_time(
    library, documents_directory, write_document, monkeypatch
):
    monkeypatch.setattr(FileSignature, "from_stat", lambda s: FileSignature(s.st_size, 1, 1, str(s.st_ino)))
    path = write_document("a.txt", "walrus")
    library.index(documents_directory, vectors=False)
    assert scan_event_paths(library, path) == [("a.txt", "indexed")]
    path.write_text("badger")
    assert scan_event_paths(library, path) == [("a.txt", "pending")]


def test_corrupt_index_is_rebuilt_without_deleting_the_open_file(
    data_directory, documents_directory, write_document
):
    write_document("a.txt", "walrus")
    with Library(data_directory) as library:
        library.index(documents_directory, vectors=False)
    with (
        (data_directory / "index.sqlite").open("r+b", buffering=0) as file,
        Library(data_directory) as reader,
    ):
        file.seek(4096)
        file.write(b"\xaa" * 8192)
        with Library(data_directory) as writer:
            assert writer.index(vectors=False).read == 1
        assert os.fstat(file.fileno()).st_nlink == 1
        assert reader.list_matches("walrus").total == 1


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"C:\a\b.txt", r"\\?\C:\a\b.txt"),
        (r"\\nas\share\b.txt", r"\\?\UNC\nas\share\b.txt"),
        (r"\\?\C:\a", r"\\?\C:\a"),
    ],
)
def test_windows_paths_use_the_extended_form(monkeypatch, path, expected):
    monkeypatch.setattr(file_access, "sys", WINDOWS)
    assert file_access.get_system_path(path) == expected


def test_windows_file_is_opened_with_delete_sharing(write_document, monkeypatch):
    path, winapi = write_document("a.txt", "walrus"), Mock()
    monkeypatch.setattr(file_access, "sys", WINDOWS)
    monkeypatch.setitem(sys.modules, "_winapi", winapi)
    monkeypatch.setitem(sys.modules, "msvcrt", Mock(open_osfhandle=lambda _, flags: os.open(path, flags)))
    with file_access.open_shared(path) as file:
        assert file.read() == b"walrus"
    system_path, _, share_mode, *_ = winapi.CreateFile.call_args.args
    assert (system_path, share_mode & 0x4) == (f"\\\\?\\{path}", 0x4)


def test_windows_disk_full_error_is_recognized(monkeypatch):
    error = RuntimeError("lance error: 磁盘空间不足。 (os error 112)")
    monkeypatch.setattr(system_resources, "sys", WINDOWS)
    assert system_resources.is_disk_full(error)
