"""Scanning: changes made while no indexer runs, and unusual files."""

import os
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from desktop_app import Library
from desktop_app.indexing import walker
from tests.consistency import (
    assert_contents_equal,
    build_index_contents,
    generate_note,
    get_directory_size,
    read_index_contents,
)


def get_file_states(library):
    return {Path(file.path).name: file.state for file in library.files()}


def test_scan_detects_offline_changes(library, documents_directory, write_document, find_names):
    kept, moved, deleted = (
        write_document(f"{name}.txt", f"walrus {name}") for name in ("kept", "moved", "deleted")
    )
    library.index(documents_directory)
    before = kept.stat()
    kept.write_text("narwhal abc")
    os.utime(kept, ns=(before.st_atime_ns, before.st_mtime_ns))
    moved.rename(documents_directory / "renamed.txt")
    deleted.unlink()
    write_document("sub/new.txt", "walrus new")
    assert library.index().read == 2
    assert (find_names("walrus"), find_names("narwhal"), find_names("renamed")) == (
        ["new.txt", "renamed.txt"],
        ["kept.txt"],
        ["renamed.txt"],
    )
    assert library.index().read == 0


def test_only_changed_passages_are_embedded(library, documents_directory, write_document):
    rng = random.Random(1)
    texts = [generate_note(rng, 12) for _ in range(12)]
    for number, text in enumerate(texts):
        write_document(f"old/{number}.txt", text)
    assert library.index(documents_directory).embedded > 60
    write_document("old/3.txt", texts[3].replace(".", " and one more thing.", 1))
    assert 1 <= library.index().embedded <= 3
    (documents_directory / "old").rename(documents_directory / "new")
    report = library.index()
    assert (report.read, report.embedded) == (0, 0)
    shutil.copytree(documents_directory / "new", documents_directory / "copy")
    assert library.index().embedded == 0
    directory_names = [Path(hit.path).parent.name for hit in library.list_matches("walrus").hits]
    assert sorted(directory_names) == ["copy"] * 12 + ["new"] * 12


def test_rewriting_files_does_not_grow_index(library, documents_directory, write_document, tmp_path):
    rng = random.Random(2)
    for _ in range(12):
        for number in range(60):
            write_document(f"{number}.txt", generate_note(rng, 1))
        library.index(documents_directory)
    build_index_contents(tmp_path / "fresh", documents_directory)
    assert get_directory_size(library.home) <= 1.5 * get_directory_size(tmp_path / "fresh")


def test_failed_file_is_reported_and_retried_only_on_request(
    library, documents_directory, write_document, find_names
):
    write_document("good.txt", "walrus")
    write_document("cut.pdf", b"%PDF-1.7\n1 0 obj")
    write_document("tune.xyz", b"\0\1")
    report = library.index([documents_directory, documents_directory / "absent"], vectors=False)
    assert get_file_states(library) == {"good.txt": "indexed", "cut.pdf": "failed", "tune.xyz": "skipped"}
    assert (len(report.problems), len(report.missing), find_names("tune"), find_names("cut")) == (
        2,
        1,
        ["tune.xyz"],
        ["cut.pdf"],
    )
    assert library.index(vectors=False).read == 0
    library.retry()
    assert library.index(vectors=False).read == 1


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_unmounted_folder_is_offline_and_keeps_documents(
    library, documents_directory, write_document, find_names, tmp_path, mount_point_stays
):
    write_document("a.txt", "walrus")
    library.index(documents_directory)
    documents_directory.rename(tmp_path / "away")
    if mount_point_stays:
        documents_directory.mkdir()
    assert "offline" in library.index(documents_directory if mount_point_stays else ()).notices[0]
    assert (library.status().folders[0].online, find_names("walrus")) == (False, ["a.txt"])
    if mount_point_stays:
        documents_directory.rmdir()
    (tmp_path / "away").rename(documents_directory)
    report = library.index()
    assert (report.read, report.embedded, report.notices) == (0, 0, [])


def test_emptied_folder_loses_documents(library, documents_directory, write_document, find_names):
    note = write_document("a.txt", "walrus")
    library.index(documents_directory, vectors=False)
    note.unlink()
    library.index(vectors=False)
    assert (library.status().folders[0].online, find_names("walrus")) == (True, [])


def test_relocated_folder_keeps_embeddings(library, documents_directory, write_document, tmp_path):
    write_document("sub/a.txt", "walrus")
    library.index(documents_directory, collection="work")
    moved = documents_directory.rename(tmp_path / "moved")
    library.relocate_folder(documents_directory, moved)
    assert [hit.path for hit in library.search("walrus", collection="work").hits] == [
        str(moved / "sub" / "a.txt")
    ]
    assert library.index().embedded == 0


def test_symlinks_fifos_nested_roots_and_data_directory(
    documents_directory, write_document, tmp_path, model_store
):
    write_document("inner/a.txt", "walrus")
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "b.txt").write_text("walrus outside")
    (documents_directory / "loop").symlink_to(documents_directory)
    (documents_directory / "elsewhere").symlink_to(tmp_path / "outside")
    (tmp_path / "link").symlink_to(documents_directory)
    os.mkfifo(documents_directory / "pipe.txt")
    with Library(documents_directory / "data", model_store) as library:
        library.index([tmp_path / "link", documents_directory, documents_directory / "inner"], vectors=False)
        assert get_file_states(library) == {"a.txt": "indexed", "elsewhere": "skipped", "pipe.txt": "skipped"}
        library.remove_folder(documents_directory / "inner")
        assert len(library.search("walrus", mode="keyword").hits) == 1


def test_unusual_file_names(library, documents_directory, write_document):
    names = [
        'it\'s "100%".txt',
        "<b>x.txt",
        "two\nlines.txt",
        "cafe\u0301.txt",
        "caf\u00e9.txt",
        "\udcff\udcfe.txt",
        "/".join(["d" * 100] * 3) + ".txt",
    ]
    paths = [write_document(name, f"walrus {number}") for number, name in enumerate(names)]
    library.index(documents_directory)
    assert sorted(hit.path for hit in library.search("walrus", 20).hits) == sorted(map(str, paths))
    for path in paths[1:]:
        path.unlink()
    library.index()
    assert [hit.path for hit in library.search("walrus").hits] == [str(paths[0])]


def test_cloud_placeholder_is_listed_but_not_opened(
    library, documents_directory, write_document, find_names, monkeypatch
):
    evicted = write_document("evicted.txt", "walrus")
    library.index(documents_directory, vectors=False)
    in_cloud = {evicted.stat().st_ino, write_document("never.txt", "narwhal").stat().st_ino}
    monkeypatch.setattr(walker, "is_placeholder", lambda info: info.st_ino in in_cloud)
    report = library.index(vectors=False)
    assert (report.read, find_names("walrus"), find_names("narwhal"), find_names("never")) == (
        0,
        ["evicted.txt"],
        [],
        ["never.txt"],
    )
    assert all("cloud" in file.reason for file in report.problems)
    in_cloud.clear()
    assert not library.index(vectors=False).problems
    assert find_names("narwhal") == ["never.txt"]


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("st_flags", 0x40000000, True),
        ("st_file_attributes", 0x400020, True),
        ("st_file_attributes", 0x20, False),
    ],
)
def test_placeholder_detection_from_stat_flags(field, value, expected):
    assert walker.is_placeholder(type("Stat", (), {field: value})) is expected


def test_unreadable_directory_keeps_documents(
    library, documents_directory, write_document, find_names, monkeypatch
):
    write_document("locked/a.txt", "walrus")
    library.index(documents_directory, vectors=False)
    scandir = os.scandir

    def scandir_with_denial(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir_with_denial)
        assert "Permission denied" in library.index(vectors=False).problems[0].reason
    assert find_names("walrus") == ["a.txt"]
    assert not library.index(vectors=False).problems


def test_any_edit_sequence_matches_fresh_index(tmp_path_factory, model_store):
    names = st.sampled_from(["a.txt", "b.txt", "x/a.txt", "x/c.md", "y/d.txt"])

    class EditStateMachine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.base = tmp_path_factory.mktemp("history")
            self.folder = self.base / "files"
            self.folder.mkdir()
            self.library = Library(self.base / "home")
            self.library.add_folder(self.folder)
            for seed, name in enumerate(["a.txt", "x/a.txt", "x/c.md"]):
                self.save_file(name, seed)
            self.library.index()

        @rule(name=names, seed=st.integers(0, 5))
        def save_file(self, name, seed):
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(generate_note(random.Random(seed)), encoding="utf-8")

        @rule(old=names, new=names)
        def rename(self, old, new):
            if (self.folder / old).exists():
                (self.folder / new).parent.mkdir(exist_ok=True)
                (self.folder / old).replace(self.folder / new)

        @rule()
        def swap_folders(self):
            for old, new in ("xz", "yx", "zy"):
                if (self.folder / old).exists():
                    (self.folder / old).rename(self.folder / new)

        @rule(name=names)
        def delete_file(self, name):
            (self.folder / name).unlink(missing_ok=True)

        @rule(vectors=st.booleans())
        def restart_library(self, vectors):
            self.library.close()
            self.library = Library(self.base / "home")
            self.library.index(vectors=vectors)

        def teardown(self):
            with self.library:
                self.library.index()
                assert_contents_equal(
                    read_index_contents(self.library), build_index_contents(self.base / "fresh", self.folder)
                )

    run_state_machine_as_test(EditStateMachine, settings=settings(max_examples=8, stateful_step_count=12))
