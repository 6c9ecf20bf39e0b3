"""Coded file reasons, and their migration from index format 1."""

import os
from contextlib import closing

import pytest

from desktop_app.messages import decode_message
from desktop_app.store import format_1_reasons
from desktop_app.store.database import Database
from desktop_app.store.index import MIGRATIONS, IndexStore

PASSWORD_REASON = "Protected by a password. Save a copy without one to search its text."
SIZE_REASON = "Too large: over the limit of 200 MB. Split it to search its text."


@pytest.mark.parametrize(("code", "template"), format_1_reasons._TEMPLATES.items())
def test_every_format_1_template_maps_to_its_code(code, template):
    text = template.format(cause="a: b", name="x", **dict.fromkeys(format_1_reasons._NUMERIC_FIELDS, 7))
    reason = decode_message(format_1_reasons.parse_reason(text))
    assert reason.code == code
    assert reason.localize("zh") != text


def test_migration_encodes_nested_and_unknown_reasons(tmp_path):
    files = {
        "a.pdf": ("failed", PASSWORD_REASON),
        "b.zip": ("indexed", f"2 parts could not be read. re: x.pdf: {PASSWORD_REASON}"),
        "c.zip": ("indexed", f"password.txt: {SIZE_REASON}"),
        "d.bin": ("failed", "Unknown {text}"),
        "e.txt": ("pending", None),
    }
    with closing(Database(tmp_path / "index.sqlite", MIGRATIONS[:1], durable=False)) as database:
        for name, (state, reason) in files.items():
            sql = "INSERT INTO files VALUES (NULL, ?, ?, 0, 0, 0, '0', ?, ?, 0, 0)"
            database.execute_write(sql, os.fsencode(tmp_path / name), os.fsencode(tmp_path), state, reason)
    with closing(IndexStore(tmp_path / "index.sqlite")) as index:
        statuses = index.list_file_statuses(problems_only=False)
        assert [(status.state, status.reason) for status in statuses] == list(files.values())
        assert statuses[1].reason.parameters["first"].parameters["member"] == "re: x.pdf"
        expected = {"indexed": 2, "pending": 1, "locked": 2, "unreadable": 2}
        assert index.count_files_by_state(str(tmp_path), str(tmp_path)) == expected
        assert not index.count_files_by_state(str(tmp_path), "/other")
