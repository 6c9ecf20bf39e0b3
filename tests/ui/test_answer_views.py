"""The display of long and structured answers. They are built by hand to control their size and content."""

import csv
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from desktop_app.results import Answer, AnswerEvent, AnswerTable, Change, Citation, Sentence
from desktop_app.text.blocks import format_labeled_row
from desktop_app.ui.chat.answer_text import AnswerText
from desktop_app.ui.chat.group_chart import create_group_chart
from desktop_app.ui.chat.redline import RedlineView
from desktop_app.ui.chat.turn import AskInput
from tests.ui.conftest import MARKUP
from tests.ui.driver import click_button, trigger_menu_action, wait_for_clipboard, wait_until


@pytest.fixture
def chat(driver):
    return driver.open_page("chat")


def add_turn(chat, answer, phase="done"):
    turn = chat._add_turn(AskInput("Question"))
    turn.handle_event(AnswerEvent(phase, answer=answer))
    chat._update_widgets()
    QTest.qWait(50)
    return turn


def create_list_answer(count):
    citations = [Citation(n, f"/{n % 2}.pdf", n, f"Clause {n} says so.") for n in range(1, count + 1)]
    sentences = [Sentence(citation.quote, (citation.n,)) for citation in citations]
    text = "\n".join(f"{sentence.text} [{sentence.citations[0]}]" for sentence in sentences)
    return Answer(True, sentences[0].text, text, citations, sentences=sentences, kind="list")


def test_long_answer_is_shown_from_its_start_with_sources_by_file(chat):
    add_turn(chat, create_list_answer(20))
    turn = add_turn(chat, create_list_answer(2000))
    wait_until(lambda: turn.mapTo(chat._scroll.viewport(), QPoint()).y() == 0)
    assert turn.body.quote.document().blockCount() == 25
    buttons = [button for button in turn.sources.findChildren(QPushButton) if button.isVisible()]
    assert [button.accessibleName().split(" · ")[0] for button in buttons] == [
        "1.pdf",
        "Show 1,000 citations",
        "0.pdf",
        "Show 1,000 citations",
    ]
    click_button(turn, "Show more (1975 left)")
    click_button(turn, "Show more (1950 left)")
    assert any("Clause 75 " in view.toPlainText() for view in turn.findChildren(AnswerText))


def test_answering_cell_is_marked_in_answer_and_preview(driver, chat):
    (cited,) = driver.ask_question("What is the amount for the ladders?").answer.citations
    sentence = Sentence(format_labeled_row(cited.quote, cited.headers), (1,))
    turn = add_turn(chat, Answer(True, cited.quote, "", [replace(cited, column=2)], sentences=[sentence]))
    cursors = [turn.body.quote.document().find(text) for text in ("Ladders", "900")]
    brushes = [cursor.currentTable().cellAt(cursor).format().background().style() for cursor in cursors]
    assert brushes == [Qt.NoBrush, Qt.SolidPattern]
    click_button(turn.sources, "orders.csv")
    wait_until(lambda: chat.preview.text.focused_text == "900")


def test_redline_has_material_changes_first_and_cites_both_sides(chat):
    citations = [
        Citation(1, "/old.docx", None, "Pay in 30 days"),
        Citation(2, "/new.pdf", 1, "Pay in 45 days"),
    ]
    changes = [Change("added", f"Note {n}", "", MARKUP) for n in range(500)]
    changes.append(
        Change("changed", "4 Payment", "Pay in 30 days", "Pay in 45 days", [(7, 9)], [(7, 9)], 1, 2, True)
    )
    turn = add_turn(chat, Answer(True, None, "501 changes.", citations, kind="diff", changes=changes))
    (view,) = turn.findChildren(RedlineView)
    text = view.toPlainText()
    assert text.index("old.docx") < text.index("4 Payment") < text.index("Note 0") and "Note 7" not in text
    assert "30 days [1]" in text and "45 days [2]" in text and MARKUP in text and "<img" not in view.toHtml()
    deletion, insertion = view.document().find("30"), view.document().find("45")
    assert deletion.charFormat().fontStrikeOut() and insertion.charFormat().fontUnderline()
    assert [cursor.currentTable().cellAt(cursor).column() for cursor in (deletion, insertion)] == [0, 1]
    click_button(turn, "493 more changes")
    assert len(turn.findChildren(RedlineView)) == 2


def test_table_fills_in_opens_cells_and_is_exported_as_text(driver, chat, set_dialog_path, tmp_path):
    lease = Citation(1, str(driver.directory / "lease.md"), None, "The rent is 1,250 pounds a month.", 9)
    rows, columns = [["lease.md", "1,250"], ["=cmd()", MARKUP]], ["File", "Rent"]

    def create_answer(row_count):
        table = AnswerTable(columns, rows[:row_count], [[None, 1], [None, None]][:row_count])
        return Answer(True, None, "Rents", [lease], kind="table", table=table)

    turn = add_turn(chat, create_answer(1), "partial")
    panel = turn.body.table
    assert panel.view.model().rowCount() == 1 and not panel.column_input.isVisible()
    turn.handle_event(AnswerEvent("done", answer=create_answer(2)))
    assert panel.view.model().index(1, 1).data() == MARKUP and panel.column_input.isVisible()
    panel.view.setCurrentIndex(panel.view.model().index(0, 1))
    QTest.keyClick(panel.view, Qt.Key_Return)
    wait_until(lambda: chat.preview.text.focused_text == lease.quote)

    expected = [columns, rows[0], ["'=cmd()", MARKUP]]
    driver.notifications.clear()
    set_dialog_path(tmp_path / "table.csv")
    trigger_menu_action(next(b for b in panel.findChildren(QPushButton) if b.menu()), "CSV")
    wait_until(lambda: driver.notifications)
    with open(tmp_path / "table.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == expected
    QApplication.clipboard().clear()
    click_button(panel, "Copy table")
    assert list(csv.reader(wait_for_clipboard().split("\n"), delimiter="\t")) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["£1,250.5", "-£3"], [1250.5, -3]),
        (["12 万元", "3 万元"], [12, 3]),
        (["£5", "$5"], None),
        (["5", "2026-01-05"], None),
        (["5"], None),
    ],
)
def test_only_numbers_in_one_unit_are_charted(qapp, cells, expected):
    chart = create_group_chart(AnswerTable(["Group", "Sum"], [["a", cell] for cell in cells]))
    assert (chart and chart.values) == expected
