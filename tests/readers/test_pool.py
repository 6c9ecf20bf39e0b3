import os
import subprocess
import sys

import psutil
import pytest

from desktop_app.readers import limits
from desktop_app.readers.pool import ReaderPool
from tests.polling import wait_until

requires_named_pipes = pytest.mark.skipif(
    not hasattr(os, "mkfifo"), reason="a named pipe simulates a hung parser"
)


@pytest.fixture
def pool():
    pools = []
    yield lambda *args, **options: pools.append(ReaderPool(*args, **options)) or pools[-1]
    for created_pool in pools:
        created_pool.close()


def collect_results(pool, remaining_count=0):
    """Collect from `pool` until `remaining_count` files are pending, and return the results by file name."""
    results = {}

    def has_collected_enough():
        for result in pool.collect_results():
            assert os.path.basename(result.path) not in results
            results[os.path.basename(result.path)] = result
        return pool.pending_count <= remaining_count

    wait_until(has_collected_enough, timeout=120)
    return results


def create_blocking_file(documents_directory, name):
    os.mkfifo(documents_directory / name)
    return str(documents_directory / name)


def test_results_contain_passages_or_reasons(pool, write_document, documents_directory):
    readers = pool(2)
    for path in (
        write_document("a.md", "# Rent\nDue."),
        write_document("b.pdf", "%PDF-"),
        documents_directory / "gone.txt",
        documents_directory / "c.mp3",
    ):
        readers.submit_file(str(path), False)
    results = collect_results(readers)
    [(part, [passage])] = results["a.md"].parts
    assert (part.text, passage.heading, results["a.md"].problem) == ("", "Rent", None)
    assert "Damaged" in results["b.pdf"].problem and "opened" in results["gone.txt"].problem
    assert [name for name, result in results.items() if result.unsupported] == ["c.mp3"]


def test_oversized_file_is_rejected_before_reading(pool, write_document):
    os.truncate(path := write_document("huge.txt", ""), limits.MAX_TEXT_BYTES + 1)
    (readers := pool(1)).submit_file(str(path), False)
    assert "Too large" in collect_results(readers)["huge.txt"].problem


@requires_named_pipes
def test_parser_timeout_fails_only_its_file(pool, write_document, documents_directory):
    readers = pool(1, timeout_seconds=6)
    readers.submit_file(create_blocking_file(documents_directory, "hung.txt"), False)
    for n in range(40):
        readers.submit_file(str(write_document(f"{n}.txt", "fine")), False)
    results = collect_results(readers)
    assert "stopped after 6 seconds" in results.pop("hung.txt").problem
    assert len(results) == 40 and all(result.parts for result in results.values())


@requires_named_pipes
@pytest.mark.parametrize("ocr", [False, True])
def test_long_job_does_not_block_text_files(pool, write_document, documents_directory, ocr):
    readers = pool(1)
    readers.submit_file(create_blocking_file(documents_directory, "scan.pdf"), ocr)
    assert readers.free_slot_count
    readers.submit_file(str(write_document("note.txt", "saved")), False)
    assert list(collect_results(readers, remaining_count=1)) == ["note.txt"]
    assert (readers.pending_count, readers.collect_results()) == (1, [])


@requires_named_pipes
def test_crash_fails_only_its_file_and_close_kills_workers(pool, write_document, documents_directory):
    existing_children = set(psutil.Process().children())
    readers = pool(1)
    readers.submit_file(create_blocking_file(documents_directory, "crash.txt"), False)
    readers.submit_file(str(write_document("next.txt", "fine")), False)
    (worker,) = set(psutil.Process().children()) - existing_children
    worker.kill()
    results = collect_results(readers)
    assert "crashed" in results["crash.txt"].problem and results["next.txt"].parts
    readers.close()
    assert set(psutil.Process().children()) <= existing_children
    readers.submit_file(str(documents_directory / "next.txt"), False)
    assert collect_results(readers)["next.txt"].parts


def test_memory_limit_fails_only_the_large_file(pool, write_document):
    readers = pool(1, memory_limit=200 * limits.MB)
    readers.submit_file(str(write_document("wide.csv", "a,b,c,d\n" * 2_000_000)), False)
    readers.submit_file(str(write_document("next.txt", "fine")), False)
    results = collect_results(readers)
    assert "oo large" in results["wide.csv"].problem and results["next.txt"].parts


def test_pool_and_renderer_import_no_parser():
    code = "import sys, desktop_app.readers.pool, desktop_app.readers.pages; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "PIL", "pypdfium2", "chardet"} & set(modules.split())
