"""Each kind of answer, from the question to the opened source."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from desktop_app.ui.chat.group_chart import GroupChart
from desktop_app.ui.chat.redline import RedlineView
from tests.ui.driver import (
    WindowDriver,
    click_button,
    get_visible_text,
    trigger_menu_action,
    type_into,
    wait_for_clipboard,
    wait_until,
)

AGREEMENT = """# {party} Supply Agreement

This agreement is between Tolland Bakery Ltd and {party} Ltd.

## 1. Delivery

1.1 The Supplier shall deliver the goods to the bakery before six in the morning.

## 2. Payment

2.1 The Customer shall pay each invoice within {days} days.

## 3. Governing law

3.1 This agreement is governed by the law of {country}.
"""
FILE_CONTENTS = {
    "Marlow supply v1.md": AGREEMENT.format(party="Marlow", days=30, country="Scotland"),
    "Marlow supply v2.md": AGREEMENT.format(party="Marlow", days=45, country="Scotland"),
    "Penrith supply.md": AGREEMENT.format(party="Penrith", days=14, country="Ireland"),
    "spending.csv": "Date,Category,Amount\n2026-01-05,Fuel,40\n2026-01-09,Flour,300\n2026-02-02,Fuel,55\n",
}


@pytest.fixture(scope="module")
def office_driver(qapp, model_store, tmp_path_factory):
    directory = tmp_path_factory.mktemp("office")
    for name, text in FILE_CONTENTS.items():
        (directory / name).write_text(text, encoding="utf-8")
    driver = WindowDriver(tmp_path_factory.mktemp("home"))
    driver.directory = directory
    driver.session.add_folders([str(directory)])
    driver.wait_until_indexed(len(FILE_CONTENTS))
    yield driver
    driver.close()


@pytest.fixture
def driver(office_driver):
    office_driver.open_page("chat").start_new_conversation()
    QGuiApplication.clipboard().clear()
    return office_driver


def wait_for_turn(driver, turn_count):
    chat = driver.open_page("chat")
    wait_until(lambda: len(chat.turns) == turn_count and not chat.active_call)
    return chat.turns[-1]


def test_hit_is_compared_with_previous_version(driver):
    page = driver.run_search('"within 45 days"')
    trigger_menu_action(page.menu_button, "Compare with the previous version")
    turn = wait_for_turn(driver, 1)
    document = turn.findChild(RedlineView).document()
    assert (
        document.find("30").charFormat().fontStrikeOut() and document.find("45").charFormat().fontUnderline()
    )
    assert "v1" in turn.body.text.toPlainText() and "invoice" not in turn.body.text.toPlainText()


def test_answer_is_copied_with_clause_and_scope_chip_is_removed(driver):
    turn = driver.ask_question("What is the governing law of the Penrith agreement?")
    click_button(turn, "Copy with citations")
    assert "[1] Penrith Supply Agreement, clause 3" in wait_for_clipboard()
    click_button(turn.chips, "Only in Penrith supply.md")
    assert wait_for_turn(driver, 2).answer.chips == []


def test_abstention_shows_words_of_closest_passages(driver):
    turn = driver.ask_question("How much does delivery cost under the Penrith agreement?")
    assert not turn.answer.found
    wait_until(lambda: "deliver the goods to the bakery" in get_visible_text(turn.sources))


def test_table_of_documents_gets_another_column_and_opens_cell(driver):
    panel = driver.ask_question("What is the governing law of each supply agreement?").body.table
    type_into(panel.column_input, "Within how many days must an invoice be paid?")
    QTest.keyClick(panel.column_input, Qt.Key_Return)
    view = wait_for_turn(driver, 2).body.table.view
    model = view.model()
    row = next(row for row in range(model.rowCount()) if "Penrith" in model.index(row, 0).data())
    assert "Ireland" in model.index(row, 1).data() and "14 days" in model.index(row, 2).data()
    view.setCurrentIndex(model.index(row, 2))
    QTest.keyClick(view, Qt.Key_Return)
    wait_until(lambda: "14 days" in driver.open_page("chat").preview.text.focused_text)


def test_computed_answer_opens_rows_and_its_reading_is_corrected(driver):
    turn = driver.ask_question("What is the total amount for fuel?")
    assert turn.answer.values == ["95"]
    click_button(turn.sources, "spending.csv")
    preview = driver.open_page("chat").preview
    wait_until(lambda: preview.text.focused_text == "40")
    assert preview.position.text() == "Match 1 of 2"
    trigger_menu_action(next(b for b in turn.chips.findChildren(QPushButton) if "Sum" in b.text()), "Average")
    assert wait_for_turn(driver, 2).answer.values == ["47.5"]


def test_groups_are_charted(driver):
    turn = driver.ask_question("What is the total amount by category?")
    assert sorted(turn.findChild(GroupChart).values) == [95, 300]
