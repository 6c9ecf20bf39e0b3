import errno
import logging
import queue
import shutil
import subprocess
import sys
import time

import pytest
from watchdog import events

from desktop_app.indexing import watcher
from desktop_app.indexing.indexer import Indexer
from desktop_app.store.rules import PathRules
from tests.polling import wait_until


def test_writes_moves_and_deletions_are_indexed(
    start_watcher, library, documents_directory, write_document, find_names, tmp_path
):
    start_watcher()
    note = write_document("sub/note.txt", "walrus")
    wait_until(lambda: find_names("walrus") == ["note.txt"])
    for number in range(60):
        if number % 3 == 0:
            write_document("sub/.note.tmp", f"draft{number}").replace(note)
        elif number % 3 == 1:
            note.unlink()
        note.write_text(f"version v{number}")
    wait_until(lambda: find_names("v59") == ["note.txt"])
    assert (find_names("version"), find_names("walrus")) == (["note.txt"], [])
    (documents_directory / "sub").rename(documents_directory / "SUB")
    wait_until(
        lambda: [file.path for file in library.files()] == [str(documents_directory / "SUB" / "note.txt")]
    )
    (documents_directory / "SUB").rename(tmp_path / "out")
    wait_until(lambda: not find_names("version"))
    (tmp_path / "out").rename(documents_directory / "back")
    wait_until(lambda: any("vector" in hit.ranks for hit in library.search("version v59", mode="fast").hits))
    wait_until(lambda: not library.status().activity)


def test_remounted_drive_is_watched_again(
    start_watcher, library, documents_directory, write_document, find_names, tmp_path
):
    write_document("a.txt", "walrus")
    start_watcher()
    documents_directory.rename(tmp_path / "away")
    library.index()
    assert find_names("walrus") == ["a.txt"]
    shutil.copytree(tmp_path / "away", tmp_path / "again").rename(documents_directory)
    write_document("b.txt", "walrus too")
    wait_until(lambda: find_names("walrus") == ["a.txt", "b.txt"])
    write_document("c.txt", "walrus three")
    wait_until(lambda: len(find_names("walrus")) == 3)


def test_pause_suspends_indexing_until_resumed(
    start_watcher, library, write_document, find_names, monkeypatch
):
    start_watcher()
    library.configure(paused=True)
    library.retry()  # returns once the indexer has seen the setting
    paused_steps = []
    run_step = Indexer.run_step

    def record_step(indexer, *, paused):
        run_step(indexer, paused=paused)
        # Only a step that leaves an event unhandled shows that the pause had an effect.
        if indexer._watcher.has_pending_events:
            paused_steps.append(time.monotonic())

    monkeypatch.setattr(Indexer, "run_step", record_step)
    write_document("a.txt", "walrus")
    wait_until(lambda: paused_steps and paused_steps[-1] - paused_steps[0] > 2 * watcher._DEBOUNCE_SECONDS)
    assert (library.files(), find_names("walrus")) == ([], [])
    library.configure(paused=False)
    wait_until(lambda: find_names("walrus"))


def test_recent_files_are_extracted_first(library, documents_directory, write_document):
    import os

    for number in range(5):
        os.utime(write_document(f"{number}.txt", f"walrus {number}"), (1e9 + number, 1e9 + number))
    library.configure(cpu="low")
    library.index(documents_directory, vectors=False)
    hits = sorted(library.search("walrus", mode="keyword").hits, key=lambda hit: hit.document.id)
    assert [hit.document.name for hit in hits] == [f"{number}.txt" for number in (4, 3, 2, 1, 0)]


def test_requests_reach_writer_in_another_process(
    library, documents_directory, write_document, find_names, tmp_path
):
    write_document("a.txt", "walrus")
    library.start_watching()
    wait_until(lambda: library.status().running)
    command = [sys.executable, "-m", "desktop_app", "index", str(documents_directory)]
    others = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [other.wait() for other in others] == [0, 0]
    assert "vector" in library.search("walrus").hits[0].ranks
    library.remove_folder(documents_directory)
    assert (library.files(), library.status().running) == ([], True)


@pytest.fixture
def folder_watcher(library, documents_directory):
    library.add_folder(documents_directory)
    folder_watcher = watcher.Watcher(lambda: None)
    yield (
        folder_watcher,
        lambda: (
            folder_watcher.watch_roots(PathRules(library._data_directory), [str(documents_directory)])
            or folder_watcher.take_due_paths()
        ),
    )
    folder_watcher.close()


@pytest.mark.parametrize("cause", ["overflow", "flood", "sleep", "limit"])
def test_lost_events_trigger_full_scan(folder_watcher, documents_directory, cause, monkeypatch):
    folder_watcher, start = folder_watcher
    assert (start(), folder_watcher.take_due_paths()) == ([str(documents_directory)], [])
    if cause == "overflow":
        logging.getLogger("watchdog.observers.inotify_c").warning("Inotify queue overflowed")
        folder_watcher.dispatch(events.EventsLostEvent(str(documents_directory)))
    elif cause == "flood":
        for number in range(50_000):
            folder_watcher.dispatch(events.FileCreatedEvent(f"{documents_directory}/{number}.txt"))
    elif cause == "sleep":
        later = time.time() + 3600
        monkeypatch.setattr(time, "time", lambda: later)
    else:
        logging.getLogger("watchdog.observers.inotify").warning("Unable to watch %r: %s", "a", "limit")
    due_paths = folder_watcher.take_due_paths()
    assert str(documents_directory) in due_paths
    assert len(due_paths) <= 10_002
    assert bool(folder_watcher.get_notices()) == (cause == "limit")


@pytest.mark.parametrize("cause", ["limit", "slow root", "network"])
def test_polling_replaces_unavailable_events(folder_watcher, documents_directory, cause, monkeypatch):
    def raise_watch_limit(_):
        raise OSError(errno.ENOSPC, "inotify watch limit reached") if cause == "limit" else queue.Empty

    folder_watcher, start = folder_watcher
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0)
    if cause != "network":
        monkeypatch.setattr(watcher.Observer, "start", raise_watch_limit)
    else:
        mount = type("Mount", (), {"mountpoint": str(documents_directory), "fstype": "cifs", "opts": ""})
        monkeypatch.setattr(watcher.psutil, "disk_partitions", lambda all: [mount])
    assert start() == folder_watcher.take_due_paths() == [str(documents_directory)]
    assert bool(folder_watcher.get_notices()) == (cause != "network")
