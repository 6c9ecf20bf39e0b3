"""Tests of components that need no RPC server."""

import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.errors import LeafmarkError
from desktop_app.text.passages import Passage
from desktop_app.ui import formatting, launch
from desktop_app.ui.platform import desktop
from desktop_app.ui.preview.text import DocumentTextView
from desktop_app.ui.search.snippet import build_snippet

linux = pytest.mark.skipif(sys.platform != "linux", reason="about Linux desktops")
TEXT = st.text("ab 猫😀\r\n#|<&\t", max_size=300)


@pytest.mark.parametrize(
    ("name", "content", "opens"),
    [
        ("Report.PDF", "%PDF", True),
        ("notes.txt", "hello", True),
        ("notes.txt", "#!/bin/sh\nrm x", False),
        ("notes.md", "[Desktop Entry]\nExec=x", False),
        *((name, "x", False) for name in ("a.sh", "a.py", "a.pdf.exe", "a.js", "a.lnk", "a.docm", "README")),
    ],
)
def test_only_documents_are_opened(write_document, name, content, opens):
    assert desktop.open_file(str(write_document(name, content))) == opens


@linux
def test_symlink_is_classified_by_target(write_document, documents_directory):
    (documents_directory / "notes.txt").symlink_to(write_document("run.py", "print()"))
    assert not desktop.is_document(str(documents_directory / "notes.txt"))


def test_missing_file_raises_error(documents_directory):
    with pytest.raises(LeafmarkError, match="not there now"):
        desktop.open_file(str(documents_directory / "gone.pdf"))


def test_fcitx_uses_ibus_and_child_environment_is_restored(monkeypatch):
    before = {"DISPLAY": ":0", "QT_IM_MODULE": "fcitx", "LD_LIBRARY_PATH": "/mine"}
    env = {**before, "LD_LIBRARY_PATH": "/bundle", "LD_LIBRARY_PATH_ORIG": "/mine", "_PYI_LEVEL": "1"}
    launch.prepare_linux_environment(env)
    assert env["QT_IM_MODULE"] == "ibus"
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", env)
        patch.setattr(sys, "frozen", True, raising=False)
        assert desktop.get_user_environment() == before


def test_missing_display_raises_error():
    with pytest.raises(LeafmarkError, match="no display"):
        launch.prepare_linux_environment({})


@linux
def test_autostart_entry_is_created_and_removed(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    entry = tmp_path / "autostart/leafmark.desktop"
    desktop.set_start_at_login(True)
    assert '"--hidden"' in entry.read_text()
    desktop.set_start_at_login(False)
    assert not entry.exists()


def test_control_characters_in_file_name_are_replaced():
    assert formatting.format_file_name("/a/bad\udcff\nname\u202efdp.exe") == "bad\ufffd name\ufffdfdp.exe"


@pytest.mark.parametrize("separator", ["\t", " | ", " "])
def test_table_rows_are_not_unwrapped(separator):
    rows = [["Revenue from contracts with customers", "4,310", "3,105"], ["Costs", "2,870", "2,240"]]
    text = "\n".join(map(separator.join, rows))
    assert formatting.unwrap_lines(text) == text
    wrapped = "The tenant must give the landlord at least 30\ndays of notice."
    assert formatting.unwrap_lines(wrapped) == wrapped.replace("\n", " ")


@given(TEXT, TEXT, st.integers(20, 200))
def test_snippet_has_highlight_within_visible_columns(before, after, columns):
    runs = build_snippet(f"{before}needle{after}", [(len(before), len(before) + 6)], columns)
    assert [text for text, marked in runs if marked] == ["needle"]
    assert "".join(text for text, _ in runs).index("needle") < columns


@given(st.lists(TEXT, max_size=4), TEXT, TEXT, st.booleans())
def test_preview_highlights_exact_span(qapp, earlier, before, after, row):
    if row:
        before, after = (" ".join(part.split()) for part in (before, after))
    passages, start = [], 0
    for text in filter(None, earlier):
        passages.append(Passage(start, text))
        start += len(text)
    passages.append(Passage(start, f"{before}needle{after}", headers=("A", "B") if row else ()))
    view = DocumentTextView()
    view.set_passages(passages, [])
    view.scroll_to_span((start + len(before), start + len(before) + 6), start)
    assert view.focused_text == "needle"


def test_window_does_not_import_engine_modules():
    modules = {"numpy", "whoosh", "lancedb", "desktop_app.library"}
    check = f"import sys, desktop_app.ui.app; print(*{modules} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""
