import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from desktop_app.ui import launch
from desktop_app.ui.search.results import get_hit_key
from tests.ui.conftest import MARKUP
from tests.ui.driver import (
    click_button,
    get_hit_names,
    get_visible_text,
    trigger_menu_action,
    type_into,
    wait_for_clipboard,
    wait_until,
)


def test_enter_opens_and_ctrl_enter_reveals(driver, opened_paths):
    page = driver.run_search("lanterns")
    QTest.keyClick(page.query_input, Qt.Key_Return)
    QTest.keyClick(page.query_input, Qt.Key_Return, Qt.ControlModifier)
    assert opened_paths[0] == str(driver.directory / "orders.csv")
    assert len(opened_paths) == 2


def test_enter_is_deferred_until_results_arrive(driver, opened_paths):
    page = driver.run_search("lanterns")
    page.query_input.setText("receipt")
    QTest.keyClick(page.query_input, Qt.Key_Return)
    wait_until(lambda: opened_paths)
    assert opened_paths == [str(driver.directory / "expenses.txt")]


def test_superseded_queries_are_discarded(driver):
    page, shown = driver.run_search(""), []
    page.search_controller.result_ready.connect(
        record_result := lambda result, _: shown.append(result.reading.text)
    )
    type_into(page.query_input, "receipt")
    driver.wait_for_final_result(page).search_controller.result_ready.disconnect(record_result)
    assert set(shown) == {"receipt"}


def test_script_is_revealed_and_not_run(driver, opened_paths):
    QTest.keyClick(driver.run_search("marmoset").query_input, Qt.Key_Return)
    assert opened_paths == [str(driver.directory)]
    assert "could run as a program" in driver.notifications[0]


@pytest.mark.parametrize("name", ["search", "chat"])
def test_enter_is_ignored_during_input_method_composition(driver, opened_paths, name):
    driver.run_search("deposit")
    page = driver.open_page(name)
    page.query_input.setText("deposit")
    QApplication.sendEvent(page.query_input, QInputMethodEvent("ya jin", []))
    for key in (Qt.Key_Return, Qt.Key_Escape):
        QTest.keyClick(page.query_input, key)
    assert page.query_input.text() == "deposit" and not opened_paths and not driver.window.pages["chat"].turns
    commit = QInputMethodEvent()
    commit.setCommitString(" 押金")
    QApplication.sendEvent(page.query_input, commit)
    assert page.query_input.text() == "deposit 押金"
    QTest.keyClick(page.query_input, Qt.Key_Return)
    wait_until(lambda: opened_paths or driver.window.pages["chat"].turns)


def test_refined_results_keep_selected_hit_in_its_row(driver):
    page = driver.run_search("deposit")
    QTest.keyClick(page.query_input, Qt.Key_Down)
    selected, hits = page.list_view.current_hit, list(page.list_view.hits)
    page.list_view.show_hits([selected, *(hit for hit in hits if hit is not selected)], is_new_query=False)
    assert get_hit_key(page.list_view.current_hit) == get_hit_key(selected)
    assert page.list_view.currentIndex().row() == 1


def test_correction_is_a_chip_that_can_be_removed(driver):
    page = driver.run_search("reimbursment ")
    assert get_hit_names(page)[0] == "expenses.txt"
    click_button(page.chips, "reimbursment → reimbursement")
    assert driver.wait_for_final_result(page).search_controller.result.reading.chips == []
    assert not page.chips.isVisible()


def test_filter_without_matches_shows_empty_state(driver):
    page = driver.run_search("deposit")
    trigger_menu_action(page.date_filter.menu_button, "Over a year ago")
    wait_until(lambda: "Nothing matches with these filters" in get_visible_text(page))
    click_button(page, "Clear filters")
    trigger_menu_action(page.date_filter.menu_button, "Past week")
    assert "lease.md" in get_hit_names(driver.wait_for_final_result(page))
    trigger_menu_action(page.date_filter.menu_button, "Any time")


def test_open_command_requires_click(driver, opened_paths):
    page = driver.run_search("open the lease")
    assert not opened_paths
    click_button(page.action_panel, "Open")
    assert opened_paths == [str(driver.directory / "lease.md")]


def test_listing_exporting_copying_and_dragging(driver, set_dialog_path, tmp_path):
    page = driver.run_search("deposit")
    click_button(page, "List all")
    assert sorted(get_hit_names(driver.wait_for_final_result(page))) == ["expenses.txt", "lease.md"]
    assert page.count_label.text() == "2 files"
    set_dialog_path(tmp_path / "out.csv")
    trigger_menu_action(page.menu_button, "Export")
    wait_until(lambda: driver.notifications)
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == get_hit_names(page)
    click_button(page, "List all")
    hit = driver.wait_for_final_result(page).list_view.current_hit
    QGuiApplication.clipboard().clear()
    trigger_menu_action(page.menu_button, "Copy with citation")
    quote, citation = wait_for_clipboard().rsplit("\n— ", 1)
    assert "deposit" in quote and hit.document.name.partition(".")[0] in citation.lower()
    model = page.list_view.model()
    assert model.mimeData([page.list_view.currentIndex()]).urls()[0].toLocalFile() == hit.path
    assert model.supportedDragActions() == Qt.CopyAction


def test_more_like_this_and_asking_about_a_file(driver):
    page = driver.run_search("receipt")
    trigger_menu_action(page.menu_button, "More like this")
    assert "expenses.txt" not in get_hit_names(driver.wait_for_final_result(page))
    click_button(page.chips, "Like expenses.txt")
    trigger_menu_action(driver.wait_for_final_result(page).menu_button, "Ask about this file")
    cited = driver.ask_question("Is the deposit for a hotel covered?").answer.citations
    assert {citation.path for citation in cited} == {str(driver.directory / "expenses.txt")}


@pytest.mark.parametrize("word", ["猫", "伟明"])
def test_highlights_are_exact_after_emoji_and_crlf(driver, word):
    preview = driver.run_search(word).preview
    wait_until(lambda: preview.text.focused_text == word)


def test_next_match_visits_every_match_in_long_file(driver):
    preview = driver.run_search("walrus").preview
    wait_until(lambda: preview.text.focused_text == "walrus")
    observed = set()
    for _ in range(3):
        marks = preview.text.extraSelections()
        observed.add(marks[-1].cursor.block().text())
        click_button(preview, "Next match")
    assert observed == {f"Line {n} walrus the log." for n in (7, 907, 1807)}


def test_scrolling_renders_long_file_to_end(driver):
    text = driver.run_search("walrus").preview.text
    wait_until(lambda: text.focused_text == "walrus")
    assert text.document().blockCount() < 1000
    for _ in range(100):
        text.verticalScrollBar().setValue(text.verticalScrollBar().maximum())
    assert text.toPlainText().endswith("Line 1999 of the log.")


def test_markup_is_displayed_as_plain_text(driver):
    page = driver.run_search("quokka")
    wait_until(lambda: MARKUP in page.preview.text.toPlainText())
    assert page.preview.name.text() == page.list_view.current_hit.document.name
    assert "<b>" not in page.list_view.currentIndex().data(Qt.ToolTipRole)
    turn = driver.ask_question("What does it say about the quokka?")
    assert '<img src="tracker.png">' in turn.body.quote.toPlainText()
    for view in (page.preview.text, turn.body.quote):
        assert "<img" not in view.toHtml() and 'href="file:' not in view.toHtml()


def test_second_launch_shows_popup(driver, opened_paths):
    driver.controller.listen_for_launches(launch.get_socket_name(driver.client.data_directory))
    launch.forward_request(driver.client.data_directory, "popup")
    popup = driver.controller.popup
    wait_until(popup.isVisible)
    type_into(popup.query_input, "ladders")
    QTest.keyClick(popup.query_input, Qt.Key_Return)
    wait_until(lambda: opened_paths)
    assert opened_paths == [str(driver.directory / "orders.csv")] and not popup.isVisible()
