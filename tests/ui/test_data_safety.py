"""Secrets, removed folders, overwriting files, and recovery from a damaged user database."""

import sqlite3
from contextlib import closing

import pytest
from PySide6.QtWidgets import QFileDialog

from desktop_app.errors import UserDataError
from desktop_app.ui.app import create_controller, get_application
from desktop_app.ui.rpc.client import RpcClient
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.widgets import dialogs
from desktop_app.ui.widgets.inputs import ListSettingEditor
from tests.ui.driver import accept_next_dialog, click_button, get_hit_names, wait_until
from tests.ui.test_pages import open_settings_section, replace_lines

PASSWORD_EXPORT = "name,url,username,password\n" + "".join(
    f"site{n},https://site{n}.example,quokka{n},Zx9!vT{n}qLm2\n" for n in range(5)
)


def find_editor(driver, name):
    editors = open_settings_section(driver, "privacy").findChildren(ListSettingEditor)
    return next(editor for editor in editors if editor.accessibleName() == name)


def test_file_with_secrets_is_included_and_inclusion_is_revoked(
    start_window, write_document, documents_directory
):
    write_document("broken.pdf", "%PDF-1.7 cut short")
    write_document("export.csv", PASSWORD_EXPORT)
    driver = start_window()
    driver.session.add_folders([str(documents_directory)])
    driver.wait_until_indexed(2)
    page = driver.run_search('"quokka3"')
    assert get_hit_names(page) == []

    skipped = driver.open_page("library").skipped
    wait_until(lambda: skipped.model.rowCount() == 2)
    skipped.table.setCurrentIndex(
        skipped.model.index([file.has_secrets for file in skipped.model.files].index(False), 0)
    )
    assert not skipped.include_button.isEnabled()
    skipped.table.selectAll()
    observed = accept_next_dialog()
    click_button(skipped, "Include")
    assert "export.csv" in observed[0]
    driver.open_page("search")
    wait_until(lambda: get_hit_names(page) == ["export.csv"])

    editor = find_editor(driver, "Included files")
    wait_until(lambda: editor.toPlainText() == str(documents_directory / "export.csv"))
    replace_lines(editor, "")
    driver.open_page("search")
    wait_until(lambda: get_hit_names(page) == [])


def test_removed_folder_is_indexed_again_when_its_line_is_deleted(
    start_window, library, write_document, documents_directory
):
    write_document("private/diary.txt", "The quokka visited.")
    library.add_folder(documents_directory)
    library.add_folder(documents_directory / "private", "home")
    library.remove_folder(documents_directory / "private")
    library.close()
    driver = start_window()
    page = driver.run_search("quokka")
    assert get_hit_names(page) == []
    editor = find_editor(driver, "Removed folders")
    assert editor.toPlainText() == str(documents_directory / "private")
    replace_lines(editor, "")
    driver.open_page("search")
    wait_until(lambda: get_hit_names(page) == ["diary.txt"])


def test_backup_overwrites_file_that_save_dialog_confirmed(driver, set_dialog_path, tmp_path):
    (output_path := tmp_path / "old.backup").write_text("not a backup")
    set_dialog_path(output_path)
    click_button(open_settings_section(driver, "maintenance"), "Back up")
    wait_until(lambda: driver.notifications)
    assert driver.notifications == ["Saved old.backup"]
    with closing(sqlite3.connect(output_path)) as connection:
        assert connection.execute("SELECT count(*) FROM folders").fetchone() == (1,)


@pytest.mark.parametrize(
    ("typed_names", "is_confirmed", "expected_name", "expected_prompt_count"),
    [
        (["new"], False, "new.xlsx", 0),
        (["v1.2"], False, "v1.2.xlsx", 0),
        (["NEW.XLSX"], False, "NEW.XLSX", 0),
        (["old.xlsx"], False, "old.xlsx", 0),  # the file dialog has confirmed it
        (["old"], True, "old.xlsx", 1),
        (["old", "new"], False, "new.xlsx", 1),
        (["old", ""], False, "", 1),
    ],
)
def test_appended_extension_overwrites_only_after_confirmation(
    qapp, monkeypatch, tmp_path, typed_names, is_confirmed, expected_name, expected_prompt_count
):
    (tmp_path / "old.xlsx").touch()
    paths, prompts = (name and str(tmp_path / name) for name in typed_names), []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (next(paths), ""))
    monkeypatch.setattr(dialogs, "ask_confirmation", lambda *args: prompts.append(args) or is_confirmed)
    output_path = dialogs.select_output_file(None, "Save", "table.xlsx")
    assert output_path == (expected_name and str(tmp_path / expected_name))
    assert len(prompts) == expected_prompt_count


@pytest.fixture
def backup_path(library, data_directory, tmp_path):
    """A backup of a library whose user database is then corrupted."""
    library.configure(words=["quokka"])
    library.backup(tmp_path / "copy.backup")
    library.close()
    (data_directory / "user.sqlite").write_bytes(b"corrupt" * 1000)
    return tmp_path / "copy.backup"


def test_corrupt_user_database_is_restored_at_startup(backup_path, start_window, monkeypatch, tmp_path):
    (invalid_path := tmp_path / "notes.txt").write_text("not a backup")
    paths, titles = iter([invalid_path, backup_path]), []
    monkeypatch.setattr(dialogs, "select_input_file", lambda *_: str(next(paths)))
    monkeypatch.setattr(dialogs, "ask_confirmation", lambda _, title, *args: titles.append(title) or True)
    driver = start_window()
    assert titles == ["Leafmark cannot open its library", "That backup could not be restored"]
    assert driver.session.settings.words == ("quokka",)
    assert driver.call_and_wait(remote_library.status).folders == []


def test_declined_restore_leaves_user_database_unchanged(qapp, backup_path, data_directory, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_confirmation", lambda *_: False)
    client = RpcClient(data_directory)
    with pytest.raises(UserDataError):
        create_controller(get_application(), client)
    client.stop_server()
    assert (data_directory / "user.sqlite").read_bytes() == b"corrupt" * 1000
