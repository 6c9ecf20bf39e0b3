"""Tests of the readers through `Library`: indexing, search and the problem list."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from desktop_app.indexing import extraction
from desktop_app.readers import pool
from tests.readers import file_builders


def search_file_pages(library, query):
    return [(Path(hit.path).name, hit.page) for hit in library.search(query, 20, mode="keyword").hits]


def test_truncated_pdf_is_listed_found_by_name_and_not_retried(library, documents_directory, write_document):
    for n in range(100):
        write_document(f"note {n}.txt", f"good note {n}")
    complete_pdf = file_builders.build_pdf([[(50, 700, "mended at last")]])
    write_document("quarterly.pdf", complete_pdf[:200])
    report = library.index(documents_directory, vectors=False)
    assert [(Path(problem.path).name, "Damaged" in problem.reason) for problem in report.problems] == [
        ("quarterly.pdf", True)
    ]
    assert sum(file.state == "indexed" for file in library.files()) == 100
    assert search_file_pages(library, "quarterly") == [("quarterly.pdf", None)]
    assert library.index(vectors=False).read == 0
    write_document("quarterly.pdf", complete_pdf)
    assert not library.index(vectors=False).problems and search_file_pages(library, "mended") == [
        ("quarterly.pdf", 1)
    ]


def test_text_page_and_scanned_page_are_searchable(library, documents_directory, write_document):
    write_document(
        "a.pdf",
        file_builders.build_pdf(
            [
                [(50, 700, "typed preamble")],
                [file_builders.build_text_image(["scanned appendix"], (850, 1100))],
            ]
        ),
    )
    library.index(documents_directory, vectors=False)
    assert (search_file_pages(library, "preamble"), search_file_pages(library, '"scanned appendix"')) == (
        [("a.pdf", 1)],
        [("a.pdf", 2)],
    )


def test_phrases_match_across_line_breaks_and_hyphens(library, documents_directory, write_document):
    lines = ["ask for a full reim-", "bursement of", "costs", "押金于退租后十", "五日内退还"]
    write_document(
        "a.pdf", file_builders.build_pdf([[], [(50, 700 - 13 * n, line) for n, line in enumerate(lines)]])
    )
    library.index(documents_directory, vectors=False)
    assert (
        search_file_pages(library, '"full reimbursement of costs"')
        == search_file_pages(library, '"十五日内"')
        == [("a.pdf", 2)]
    )


def test_one_row_is_found_among_five_thousand(library, documents_directory, write_document):
    write_document(
        "orders.xlsx",
        file_builders.build_xlsx(
            {"订单": [["订单表"], ["订单号", "金额"], *([f"PO-{n}", n * 3] for n in range(5000))]}
        ),
    )
    library.index(documents_directory, vectors=False)
    passage = library.search("PO-4321", mode="keyword").hits[0].passage
    assert (passage.shown, passage.sheet, passage.row) == ("订单号: PO-4321; 金额: 12963", "订单", 4324)


def test_members_are_found_by_text_and_by_name(library, documents_directory, write_document):
    write_document(
        "a.zip",
        file_builders.build_zip(
            {
                "采购合同.docx": file_builders.build_docx(file_builders.build_word_paragraph("penalty")),
                "录音.mp3": "x",
                ".env": "token",
            }
        ),
    )
    library.index(documents_directory, vectors=False)
    for query, members in (("penalty", ["采购合同.docx"]), ("录音", ["录音.mp3"]), ("token", [])):
        assert [hit.document.member for hit in library.search(query, mode="keyword").hits] == members


HANGING_WORKER = """
import time
from desktop_app.readers import registry
from desktop_app.readers.worker import serve_read_requests
read_source = registry.read_source
registry.read_source = lambda source: time.sleep(600) if source.name == "hung.txt" else read_source(source)
"""


def test_truncated_pdf_and_parser_timeout_do_not_stop_indexing(
    library, documents_directory, write_document, tmp_path, monkeypatch
):
    (tmp_path / "hanging.py").write_text(HANGING_WORKER)
    monkeypatch.setitem(pool.ENVIRONMENT, "PYTHONPATH", str(tmp_path))
    child = pool.ChildProcess
    monkeypatch.setattr(
        pool,
        "ChildProcess",
        lambda _, *args, **options: child("hanging:serve_read_requests", *args, **options),
    )
    monkeypatch.setattr(extraction, "ReaderPool", partial(pool.ReaderPool, timeout_seconds=6))
    for n in range(100):
        write_document(f"{n}.txt", f"Note {n} is fine.")
    failing_paths = {
        str(write_document("hung.txt", "never read")),
        str(write_document("cut.pdf", b"%PDF-1.4 cut")),
    }
    assert {
        problem.path for problem in library.index(documents_directory, vectors=False).problems
    } == failing_paths
    assert library.list_matches("fine").total == 100
    assert library.index(vectors=False).read == 0
    write_document("cut.pdf", b"%PDF-1.4 still cut")
    assert library.index(vectors=False).read == 1


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set with setrlimit")
def test_large_file_and_long_line_are_read_under_memory_limit(write_document):
    paths = [
        write_document("big.txt", "An ordinary line of a long log, 还有中文.\n" * 1_530_000 + "final words"),
        write_document("line.txt", "x" * 25_000 + "final"),
    ]
    code = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from desktop_app.readers.pool import ReaderPool
pool = ReaderPool(1)
for path in sys.argv[1:]:
    pool.submit_file(path)
    while not (results := pool.collect_results()):
        time.sleep(0.05)
    print(results[0].problem or results[0].parts[0][1][-1].text[-5:])
"""
    assert subprocess.check_output([sys.executable, "-c", code, *paths], text=True).split() == [
        "words",
        "final",
    ]


@pytest.mark.skipif("LEAFMARK_DATA" not in os.environ, reason="needs the sample documents in LEAFMARK_DATA")
def test_sample_document_phrases_are_found(library):
    samples = Path(os.environ["LEAFMARK_DATA"], "formats")
    manifest = [json.loads(line) for line in (samples / "manifest.jsonl").read_text("utf-8").splitlines()]
    report = library.index(samples / "files", vectors=False)
    encrypted = {Path(problem.path).name for problem in report.problems if "password" in problem.reason}
    assert encrypted == {entry["file"] for entry in manifest if entry["expect"] == "password"}
    phrases = [
        (entry["file"], phrase)
        for entry in manifest
        if entry["file"] not in encrypted
        for phrase in entry["phrases"]
    ]
    missed = [
        (name, phrase["text"])
        for name, phrase in phrases
        if not any(
            file == name and phrase["page"] in (None, page)
            for file, page in search_file_pages(library, f'"{phrase["text"]}"')
        )
    ]
    print(f"{len(phrases) - len(missed)} of {len(phrases)} phrases found; missed: {missed}")
    assert len(missed) <= 0.02 * len(phrases), missed
