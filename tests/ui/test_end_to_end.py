"""End-to-end window tests, each with its own library."""

import subprocess
import sys

import psutil
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

from desktop_app.ui import theme
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.settings.chat_model_offer import ChatModelOffer
from tests.ui.driver import (
    TIMEOUT_SECONDS,
    accept_next_dialog,
    click_button,
    get_answer_view,
    get_hit_names,
    get_visible_text,
    trigger_menu_action,
    wait_until,
)

ELM = "# Elm Street lease\n\nThe rent at Elm Street is 1,250 pounds.\n\nThe deposit is 1,440 pounds.\n"
OAK = "The rent at Oak Avenue is 900 pounds.\n\nThe deposit is 1,000 pounds.\n"


def test_first_run_and_restart_preserve_conversation(
    start_window, write_document, documents_directory, set_dialog_path
):
    lease = write_document("elm.md", ELM)
    write_document("oak.txt", OAK)
    write_document("prices.csv", "Item,Cost\nGarage rent,80\n")
    driver = start_window()
    assert driver.window.current_page == "welcome"
    offer = driver.window.pages["welcome"].findChild(ChatModelOffer)
    wait_until(lambda: "GB of memory" in get_visible_text(offer))
    set_dialog_path(documents_directory)
    click_button(driver.window, "Choose a folder")
    wait_until(lambda: driver.window.current_page == "search")
    driver.wait_until_indexed(3)

    page = driver.run_search("rent")
    assert sorted(get_hit_names(page)) == ["elm.md", "oak.txt", "prices.csv"]
    trigger_menu_action(page.kind_filter.menu_button, "Spreadsheets")
    assert get_hit_names(driver.wait_for_final_result(page)) == ["prices.csv"]
    wait_until(lambda: page.preview.name.text() == "prices.csv" and page.preview.text.focused_text == "rent")

    assert "1,250" in get_answer_view(driver.ask_question("What is the rent at Elm Street?")).toPlainText()
    turn = driver.ask_question("And the deposit?")
    assert "1,440" in get_answer_view(turn).toPlainText()
    click_button(turn.sources, "elm.md")
    preview = driver.open_page("chat").preview
    wait_until(lambda: "1,440" in preview.text.focused_text)
    assert driver.notifications == []

    lease.write_text("A new first line.\n\n" + ELM)
    driver = start_window()
    wait_until(lambda: driver.call_and_wait(remote_library.search, '"new first line"', mode="keyword").hits)
    chat = driver.open_page("chat")
    wait_until(lambda: chat.history.list_view.count() == 1)
    chat.history.list_view.setCurrentRow(0)
    wait_until(lambda: len(chat.turns) == 2)
    assert chat.turns[1].question == "And the deposit?"
    wait_until(lambda: "A source has changed" in get_visible_text(chat.turns[1]))
    click_button(chat.turns[1].sources, "elm.md")
    wait_until(lambda: "1,440" in chat.preview.text.focused_text)
    assert "has changed since it was cited" in get_visible_text(chat.preview)


def test_collections_moving_and_removing_folders(
    start_window, write_document, documents_directory, set_dialog_path
):
    data_directory, work = (
        write_document("home/elm.md", ELM).parent,
        write_document("work/oak.txt", OAK).parent,
    )
    driver = start_window()
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(path)) for path in (data_directory, work)])
    drop = QDropEvent(QPointF(), Qt.MoveAction | Qt.CopyAction, dropped, Qt.LeftButton, Qt.ShiftModifier)
    driver.window.dropEvent(drop)
    assert drop.dropAction() == Qt.CopyAction
    driver.wait_until_indexed(2)
    library = driver.open_page("library")
    accept_next_dialog("Work")
    trigger_menu_action(library.cards[str(work)].collection, "New collection")
    wait_until(lambda: driver.session.collections == ["Work"])

    assert driver.ask_question("What is the rent at Elm Street?").answer.found
    chat = driver.open_page("chat")
    QTest.keyClick(driver.window.sidebar.collection, Qt.Key_Down)
    assert driver.session.collection == "Work" and chat.turns == []
    assert [
        citation.path for citation in driver.ask_question("How much is the deposit?").answer.citations
    ] == [str(work / "oak.txt")]
    wait_until(lambda: chat.history.list_view.count() == 1)
    assert get_hit_names(driver.run_search("rent")) == ["oak.txt"]
    driver.session.select_collection(None)

    moved = work.rename(documents_directory / "office")
    card = driver.open_page("library").cards[str(work)]
    wait_until(card.offline_notice.isVisible)
    set_dialog_path(moved)
    click_button(card, "Locate")
    wait_until(lambda: str(moved) in library.cards and not driver.session.jobs)
    assert driver.run_search("Oak Avenue").list_view.hits[0].path == str(moved / "oak.txt")

    accept_next_dialog(check_checkbox=True)
    driver.open_page("library").cards[str(data_directory)].request_removal()
    wait_until(lambda: list(library.cards) == [str(moved)])
    wait_until(
        lambda: (
            [chat.history.list_view.item(0).text()] * chat.history.list_view.count()
            == ["How much is the deposit?"]
        )
    )
    assert "elm.md" not in get_hit_names(driver.run_search("rent"))


def test_preview_loads_passages_beyond_initial_range(start_window, write_document, documents_directory):
    filler = "Nothing of note was written on this line of the diary.\n" * 5000
    write_document("diary.txt", f"First walrus.\n{filler}Second walrus.\n{filler}Third walrus.\n")
    driver = start_window()
    driver.session.add_folders([str(documents_directory)])
    wait_until(lambda: any(each.passages for each in driver.session.status.folders))
    preview = driver.run_search("walrus").preview

    def get_focused_line():
        marks = preview.text.extraSelections()
        return marks and marks[-1].cursor.block().text()

    wait_until(get_focused_line)
    start_index = ["First walrus.", "Second walrus.", "Third walrus."].index(get_focused_line())
    for direction, expected in [(1, "Second walrus."), (1, "Third walrus."), (-1, "Second walrus.")][
        start_index:
    ]:
        preview.navigator.step_to_match(direction)
        wait_until(lambda expected=expected: get_focused_line() == expected)


def test_chinese_locale_dark_theme_and_server_restart(start_window, write_document, documents_directory):
    write_document("elm.md", ELM)
    write_document("broken.pdf", "%PDF-1.7 cut short")
    driver = start_window()
    click_button(driver.window, "简体中文")
    wait_until(lambda: "存过的资料" in get_visible_text(driver.window))
    standard_buttons = QDialogButtonBox(QDialogButtonBox.Cancel)
    assert standard_buttons.buttons()[0].text().startswith("取消")
    driver.session.add_folders([str(documents_directory / "absent"), str(documents_directory)])
    wait_until(lambda: driver.notifications)
    assert driver.notifications == [f"文件夹 {documents_directory / 'absent'} 不存在。"]
    driver.wait_until_indexed(2)
    skipped = driver.open_page("library").skipped.model
    wait_until(skipped.rowCount)
    assert "损坏" in skipped.index(0, 1).data()

    driver.session.update_settings(theme="dark")
    wait_until(lambda: theme.get_color("page").lightness() < 60)
    assert driver.window.grab().toImage().pixelColor(1270, 5).lightness() < 60

    first = driver.client.pid
    psutil.Process(first).kill()
    wait_until(lambda: driver.client.pid != first)
    assert get_hit_names(driver.run_search("deposit")) == ["elm.md"]


def test_second_launch_forwards_and_server_exits_with_window(data_directory, model_store):
    command = [sys.executable, "-m", "desktop_app"]
    first = psutil.Popen([*command, "--hidden"])
    try:
        wait_until((data_directory / "window.lock").exists)
        assert subprocess.run([*command, "show"], timeout=TIMEOUT_SECONDS).returncode == 0
        assert first.poll() is None
        client = first.children()
    finally:
        first.kill()
        first.wait()
    assert len(client) == 1
    wait_until(lambda: not client[0].is_running() or client[0].status() == psutil.STATUS_ZOMBIE)
