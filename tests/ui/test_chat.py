import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from desktop_app.results import Answer, AnswerEvent, Citation, Sentence
from desktop_app.ui.chat.turn import AskInput, TurnView
from desktop_app.ui.rpc.stubs import remote_library
from tests.ui.driver import (
    accept_next_dialog,
    click_button,
    get_visible_text,
    type_into,
    wait_for_clipboard,
    wait_until,
)


def get_text_position(view, text):
    cursor = view.document().find(text)
    cursor.setPosition(cursor.selectionStart() + 1)
    return view.cursorRect(cursor).center() + QPoint(2, 0)


def test_citation_opens_page_with_quote_highlighted(driver):
    turn, chat = driver.ask_question("How often must the boiler be serviced?"), driver.open_page("chat")
    QTest.qWait(20)
    QTest.mouseMove(turn.body.quote.viewport(), get_text_position(turn.body.quote, "[1]"))
    wait_until(chat.card.isVisible)
    assert "p. 137" in get_visible_text(chat.card) and "eighteen" in get_visible_text(chat.card)
    assert chat.card.quote_label.height() >= chat.card.quote_label.heightForWidth(
        chat.card.quote_label.width()
    )
    QTest.mouseClick(turn.body.quote.viewport(), Qt.LeftButton, pos=get_text_position(turn.body.quote, "[1]"))
    wait_until(lambda: chat.preview.page_view.focus_rectangles)
    assert "137 / 200" in get_visible_text(chat.preview)
    click_button(chat.preview, "Text")
    assert "eighteen" in chat.preview.text.focused_text
    click_button(chat.preview, "Text")


def test_citation_is_keyboard_accessible(driver):
    driver.ask_question("How much is the rent?")
    chat = driver.open_page("chat")
    driver.window.activateWindow()
    wait_until(chat.query_input.hasFocus)
    for _ in range(5):  # past retry, both votes and copy
        QTest.keyClick(driver.window.focusWidget(), Qt.Key_Backtab)
    QTest.keyClick(driver.window.focusWidget(), Qt.Key_Return)
    wait_until(lambda: chat.preview.text.focused_text)
    assert chat.preview.name.text() == "lease.md"


def test_abstention_has_no_citation(driver):
    turn = driver.ask_question("Who won the chess championship in 1972?")
    assert not turn.answer.found and not turn.body.quote.isVisible()
    assert turn.body.text.toPlainText() and "[1]" not in turn.body.text.toPlainText()


def test_unsupported_sentence_is_shown_apart_with_reason(driver, qtbot):
    good = Sentence("The rent is 1,250.", (1,), "checked", "Its numbers are in the cited text.")
    bad = Sentence("The deposit is 9,000.", (), "unsupported", "9,000 is not in the cited text.")
    cited = [Citation(1, "/lease.md", None, good.text)]
    answer = Answer(True, good.text, f"{good.text} [1]", cited, [bad.text], source="model")
    answer.sentences, answer.missing = [good, bad], "parking space"
    qtbot.addWidget(turn := TurnView(driver.session, driver.open_page("chat").card, AskInput("How much?")))
    turn.show()
    turn.handle_event(AnswerEvent("writing", "The rent"))
    assert turn.body.text.toPlainText() == "The rent" and "not checked" in turn.phase.text()
    turn.handle_event(AnswerEvent("done", answer=answer))
    assert turn.body.text.toPlainText() == "The rent is 1,250. ✓ [1]"
    wait_until(lambda: f"Left out as not supported: “{bad.text}”\n{bad.label}" in get_visible_text(turn))
    QGuiApplication.clipboard().clear()
    click_button(turn, "Copy")
    assert wait_for_clipboard() == "The rent is 1,250. [1]\n\n[1] lease"
    click_button(turn, "Search for it")
    assert (
        driver.window.current_page == "search"
        and driver.open_page("search").query_input.text() == "parking space"
    )


def test_conversations_are_searched_exported_and_deleted(driver, set_dialog_path, tmp_path):
    driver.ask_question("What is the amount for the lanterns?")
    history = driver.open_page("chat").history
    type_into(history.filter_input, "lanterns")
    wait_until(lambda: history.list_view.count() == 1 and history.list_view.currentRow() == 0)
    set_dialog_path(tmp_path / "chat.md")
    history.export_conversation()
    wait_until(lambda: driver.notifications)
    assert "1500" in (tmp_path / "chat.md").read_text(encoding="utf-8")
    accept_next_dialog()
    history.delete_conversation()
    wait_until(lambda: history.list_view.count() == 0)
    history.filter_input.clear()


def test_generation_streams_cancels_and_can_be_disabled(driver, request):
    pytest.importorskip("llama_cpp")
    driver.call_and_wait(remote_library.models.use, "chat", str(request.getfixturevalue("gguf")))
    chat = driver.open_page("chat")
    try:
        click_button(chat, "Quotes only")
        assert driver.ask_question("How much is the rent?").answer.timings_ms["first_token"] is None
        chat.start_new_conversation()
        assert driver.ask_question("How much is the rent?").answer.timings_ms["first_token"] is not None
        chat.start_new_conversation()
        chat.ask_question(AskInput("When is the deposit returned?"))
        click_button(chat, "Stop")
        wait_until(lambda: not chat.active_call)
        assert chat.turns[0].answer.source != "model"
        click_button(chat.turns[0], "Ask again")
        wait_until(lambda: not chat.active_call)
        assert "14 days" in chat.turns[1].body.quote.toPlainText()
    finally:
        driver.call_and_wait(remote_library.models.use, "chat", None)
