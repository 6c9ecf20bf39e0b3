"""A library written by the format 1 release opens complete. See fixtures/format_1/generate.py."""

import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from desktop_app import Library
from desktop_app.export import serialize_answer
from desktop_app.results import Answer, Citation
from tests.consistency import find_files_containing

PASSWORD = "quartzfalcon81"
ORIGINAL_ROOT = "/tmp/leafmark-format-1/files"


@pytest.fixture
def extracted_directory(tmp_path):
    with tarfile.open(Path(__file__).parent / "fixtures/format_1/library.tar.xz") as archive:
        archive.extractall(tmp_path / "format-1")
    return tmp_path / "format-1"


@pytest.fixture
def stored_library(extracted_directory, model_store):
    with Library(extracted_directory / "library", model_store) as library:
        yield library


def search_names(library, query, mode="keyword"):
    return [hit.document.name for hit in library.search(query, mode=mode).hits]


def relocate_folders(library, extracted_directory):
    for name in ("home", "work"):
        library.relocate_folder(f"{ORIGINAL_ROOT}/{name}", extracted_directory / "files" / name)


def edit_stored_index(extracted_directory, sql):
    with closing(sqlite3.connect(extracted_directory / "library/index.sqlite")) as connection:
        connection.executescript(sql)


def list_citations(library):
    turns = [
        turn for chat in library.conversations.list() for turn in library.conversations.list_turns(chat.id)
    ]
    return {Path(citation.path).name: citation for turn in turns for citation in turn.answer.citations}


def assert_user_data_is_complete(library):
    settings = library.settings
    assert settings.exclusions[0] == "*.log" and settings.exclusions[1].endswith("/home/diary")
    assert (settings.words, settings.synonyms) == (("阿波罗计划",), ("苹果手机 = iPhone",))
    assert settings.sensitive_terms == ("Nightjar",)
    assert (settings.language, settings.theme, settings.cpu) == ("zh", "dark", "low")
    assert (settings.ocr, settings.quotes_only, settings.shortcut) == (False, True, "Ctrl+Alt+K")
    assert {Path(folder.path).name: folder.collection for folder in library.status().folders} == {
        "work": "work",
        "home": "家",
    }

    chinese, english = library.conversations.list()
    assert (chinese.collection, english.collection) == ("家", "work")
    assert "十五日内退还" in library.conversations.list_turns(chinese.id)[0].answer.text
    deposit, order, refusal = (turn.answer for turn in library.conversations.list_turns(english.id))
    assert deposit.citations[0].quote == "The deposit is returned within 21 days of moving out."
    assert order.citations[0].headers == ("Order", "Customer", "Amount")
    assert not refusal.found

    stats = library.learning.stats(days=36_500)
    assert (stats.searches, stats.answers) == (1, 4)


def assert_indexes_are_complete(library):
    assert search_names(library, "greenhouse") == ["offer.txt"]
    assert search_names(library, "押金") == ["租房合同.txt"]
    assert search_names(library, "苹果手机") == ["phone.txt"]
    assert search_names(library, "Nightjar OR marmalade OR periwinkle") == []
    result = library.search("heating check", mode="fast")
    assert result.hits[0].document.name == "notice.eml" and "vector" in result.hits[0].ranks
    assert "21 days" in library.ask("When is the deposit returned?", collection="work").text
    reasons = {Path(file.path).name: file.reason for file in library.files(problems_only=True)}
    assert "Damaged" in reasons["truncated.pdf"] and "broken.pdf" in reasons["letters.zip"]


def test_library_opens_complete_while_its_folders_are_offline(stored_library):
    assert [folder.path for folder in stored_library.status().folders] == [
        f"{ORIGINAL_ROOT}/home",
        f"{ORIGINAL_ROOT}/work",
    ]
    assert_user_data_is_complete(stored_library)
    assert_indexes_are_complete(stored_library)
    stored_library.index()
    assert_indexes_are_complete(stored_library)
    assert [
        (folder.online, folder.pending, folder.awaiting_ocr) for folder in stored_library.status().folders
    ] == [(False, 0, 0)] * 2
    assert stored_library.list_matches("deposit").notices == []


def test_library_stays_complete_after_relocation_and_indexing(stored_library, extracted_directory):
    relocate_folders(stored_library, extracted_directory)
    assert stored_library.index().read == len(stored_library.files())
    assert stored_library.index().read == 0
    assert_user_data_is_complete(stored_library)
    assert_indexes_are_complete(stored_library)


def test_backup_restores_complete(library, extracted_directory):
    library.restore(extracted_directory / "backup.leafmark")
    assert_user_data_is_complete(library)


def test_citations_change_only_with_their_files(extracted_directory, model_store):
    # The stored text stands for that of a worse reader: the digests and offsets differ from today's.
    edit_stored_index(extracted_directory, "UPDATE documents SET digest = 'old' || digest")
    with closing(sqlite3.connect(extracted_directory / "library/user.sqlite")) as connection:
        connection.executescript(
            """UPDATE turns SET answer = replace(replace(answer, '"digest": "', '"digest": "old'),
            '"start": ', '"start": 1')"""
        )
    (extracted_directory / "files/work/orders.csv").write_text("Order,Customer,Amount\nA-17,Birch Cafe,9\n")
    with Library(extracted_directory / "library", model_store) as library:
        relocate_folders(library, extracted_directory)
        library.index(vectors=False)
        citations = list_citations(library)
        assert {name: c.changed for name, c in citations.items()} == {
            "lease.md": False,
            "租房合同.txt": False,
            "orders.csv": True,
        }
        citation = citations["lease.md"]
        preview = library.preview(library.document(citation.path))
        assert preview.document.digest == citation.digest
        assert "".join(passage.text for passage in preview.passages)[citation.start :].startswith(
            citation.quote
        )


def test_scanned_file_keeps_its_text_until_ocr_is_redone(extracted_directory, model_store):
    edit_stored_index(extracted_directory, "UPDATE files SET scanned = 1 WHERE instr(path, 'phone.txt')")
    with Library(extracted_directory / "library", model_store) as library:
        relocate_folders(library, extracted_directory)
        document = library.document(extracted_directory / "files/home/phone.txt")
        library.index(vectors=False)  # the fixture has OCR turned off
        assert library.document(document.path) == document
        result = library.list_matches("warranty")
        assert (result.total, result.notices) == (1, [])
        library.configure(ocr=True)
        library.index(vectors=False)
        assert library.document(document.path).id != document.id


def test_file_that_no_longer_parses_keeps_its_text(stored_library, extracted_directory):
    path = extracted_directory / "files/work/letters.zip"
    before = path.stat()
    path.write_bytes(b"PK" + bytes(before.st_size - 2))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    relocate_folders(stored_library, extracted_directory)
    stored_library.index(vectors=False)
    assert search_names(stored_library, "greenhouse") == ["offer.txt"]


@pytest.mark.parametrize("is_online", [False, True])
def test_stored_secret_is_withheld_at_once_and_then_erased(stored_library, extracted_directory, is_online):
    library = stored_library
    document = library._data_directory.index.find_document(f"{ORIGINAL_ROOT}/work/logins.csv", None)
    citation = Citation(1, document.path, None, PASSWORD, digest=document.digest)
    chat_id = library.conversations.start("Login", None)
    library.conversations.add(chat_id, "What is the password?", Answer(True, PASSWORD, PASSWORD, [citation]))
    library.backup(extracted_directory / "saved")
    library.restore(extracted_directory / "saved")

    def assert_password_is_withheld():
        assert search_names(library, PASSWORD) == []
        assert not library.search("quartzfalcom").reading.chips
        assert PASSWORD not in str(serialize_answer(library.ask("What is the password of ada?")))
        assert PASSWORD not in library.conversations.export_markdown(chat_id)

    assert_password_is_withheld()
    assert {"index.sqlite", "user.sqlite"} <= set(find_files_containing(library, PASSWORD.encode()))
    if is_online:
        relocate_folders(library, extracted_directory)
    report = library.index(vectors=False)
    assert_password_is_withheld()
    assert find_files_containing(library, b"quartzfalcon") == []
    assert [(Path(f.path).name, f.state) for f in report.problems if f.has_secrets] == [
        ("logins.csv", "skipped")
    ]
    assert len(library.conversations.list()) == 3
