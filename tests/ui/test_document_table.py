"""A per-document table in the window: progressive rows, cancellation and export."""

import itertools

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton
from python_calamine import CalamineWorkbook

from tests.ui.driver import WindowDriver, trigger_menu_action, type_into, wait_until

QUESTION = "What is the governing law of each supply agreement?"
PARTIES = [
    "".join(parts)
    for parts in itertools.product(
        ("Ash", "Bram", "Cold", "Dun", "Elm", "Fen", "Gar", "Hol"), ("ford", "wick", "bury", "stead", "mere")
    )
]
COUNTRIES = dict(zip(PARTIES, itertools.cycle(("Scotland", "Ireland", "France")), strict=False))


@pytest.fixture(scope="module")
def driver(qapp, model_store, tmp_path_factory):
    directory = tmp_path_factory.mktemp("agreements")
    for party, country in COUNTRIES.items():
        (directory / f"{party} supply.md").write_text(
            f"# {party} Supply Agreement\n\n## 1. Governing law\n\n"
            f"1.1 This agreement with {party} Ltd is governed by the law of {country}.\n"
        )
    driver = WindowDriver(tmp_path_factory.mktemp("home"))
    driver.session.add_folders([str(directory)])
    driver.wait_until_indexed(len(PARTIES))
    yield driver
    driver.close()


def ask_and_count_rows(driver, should_cancel):
    """Return the finished turn, and the number of rows that it displayed after each partial answer."""
    chat, row_counts = driver.open_page("chat"), []
    chat.start_new_conversation()
    type_into(chat.query_input, QUESTION)
    QTest.keyClick(chat.query_input, Qt.Key_Return)
    turn = chat.turns[-1]

    def record_row_count(event):
        if event.phase == "partial":
            row_counts.append(turn.body.table.view.model().rowCount())
            if should_cancel and len(row_counts) == 1:
                QTest.keyClick(chat.query_input, Qt.Key_Escape)

    chat.active_call.add_item_callback(chat, record_row_count)
    wait_until(lambda: not chat.active_call)
    return turn, row_counts


def test_escape_cancels_table_and_keeps_its_rows(driver):
    turn, _ = ask_and_count_rows(driver, should_cancel=True)
    row_count = turn.body.table.view.model().rowCount()
    assert 0 < row_count < len(PARTIES)
    assert f"{row_count} of {len(PARTIES)}" in turn.body.text.toPlainText()
    assert not turn.phase.isVisible() and driver.open_page("chat").send_button.isVisible()


def test_rows_appear_progressively_and_are_saved_as_workbook(driver, set_dialog_path, tmp_path):
    turn, row_counts = ask_and_count_rows(driver, should_cancel=False)
    assert row_counts == list(range(1, len(PARTIES)))
    set_dialog_path(tmp_path / "laws.xlsx")
    save_button = next(button for button in turn.body.table.findChildren(QPushButton) if button.menu())
    trigger_menu_action(save_button, "Excel")
    wait_until(lambda: driver.notifications)
    assert driver.notifications == [f"Saved {len(PARTIES)} rows"]
    workbook = CalamineWorkbook.from_path(tmp_path / "laws.xlsx")
    header, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert header == ["File", "Governing law"]
    assert sorted(name for name, _ in rows) == sorted(f"{party} supply.md" for party in PARTIES)
    assert all(COUNTRIES[name.split()[0]] in law for name, law in rows)
