"""No command replaces a file that it did not make, and damaged user data costs nothing else."""

import errno
import sqlite3
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from click.testing import CliRunner
from filelock import FileLock

from desktop_app import LeafmarkError, Library
from desktop_app.cli.maintenance import backup, restore


@pytest.mark.parametrize("command", ["backup", "export"])
def test_output_replaces_only_its_own_kind_of_file(library, write_document, monkeypatch, command):
    # One small file stands in for the models, whose archive is large.
    model_file = write_document("tiny.gguf", "GGUF")
    monkeypatch.setattr(
        library.models, "list", lambda: [SimpleNamespace(role="chat", name=str(model_file), installed=True)]
    )
    write_output = library.backup if command == "backup" else library.models.export
    thesis, draft = (
        write_document("thesis.txt", "Chapter 1"),
        write_document("thesis.txt.partial", "Chapter 2"),
    )
    with pytest.raises(LeafmarkError, match="--overwrite"):
        write_output(thesis)
    assert thesis.read_text() == "Chapter 1"
    write_output(thesis, overwrite=True)
    write_output(thesis)
    assert (b"Chapter" in thesis.read_bytes(), draft.read_text()) == (False, "Chapter 2")


def test_backup_does_not_replace_another_database(library, tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes.db")) as connection:
        connection.execute("CREATE TABLE settings (name)")
    Library(tmp_path / "other").close()
    for path in (tmp_path / "notes.db", tmp_path / "other/user.sqlite"):
        with pytest.raises(LeafmarkError, match="already exists"):
            library.backup(path)
    assert CliRunner().invoke(backup, [str(tmp_path / "notes.db"), "--overwrite"]).exit_code == 0


def test_each_restore_keeps_its_own_undo_copy(library, tmp_path):
    library.backup(tmp_path / "empty")
    library.configure(words=["叶签"])
    for _ in range(2):
        library.restore(tmp_path / "empty")
    assert library.settings.words == ()
    library.restore(library.home / "before-restore.backup")
    assert library.settings.words == ("叶签",)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"\xaa" * path.stat().st_size),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\0")),
    ],
    ids=["missing", "emptied", "garbled", "zeroed pages"],
)
def test_damaged_user_data_removes_nothing_and_can_be_restored(
    data_directory, documents_directory, write_document, tmp_path, damage
):
    write_document("a.txt", "walrus")
    with Library(data_directory) as library:
        library.index(documents_directory, vectors=False)
        library.backup(tmp_path / "saved")
    damage(data_directory / "user.sqlite")
    for _ in range(2):
        with (
            pytest.raises(LeafmarkError, match=r"user\.sqlite.*leafmark restore"),
            Library(data_directory) as library,
        ):
            library.index(vectors=False)
    assert CliRunner().invoke(restore, [str(tmp_path / "saved")]).exit_code == 0
    with Library(data_directory) as library:
        assert (library.index(vectors=False).read, library.list_matches("walrus").total) == (0, 1)


def test_read_only_library_is_named_as_such(library, monkeypatch):
    # Simulated, because file permissions do not bind a superuser.
    library._data_directory.user.fetch_rows("PRAGMA query_only = ON")
    with pytest.raises(LeafmarkError, match="read-only"):
        library.configure(words=["a"])
    lock = Mock(FileLock, lock_file=str(library.home / "write.lock"))
    lock.acquire.side_effect = OSError(errno.EROFS, "Read-only file system")
    monkeypatch.setattr(library._data_directory, "create_write_lock", lambda: lock)
    with pytest.raises(LeafmarkError, match="read-only"):
        library.index()
