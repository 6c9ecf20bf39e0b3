"""Finding, stepping through and copying the passages of long documents."""

import random
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from desktop_app.ui.rpc import matches
from tests.ui.driver import (
    WindowDriver,
    click_button,
    get_answer_view,
    get_visible_text,
    type_into,
    wait_for_clipboard,
    wait_until,
    write_pdf,
)

TERMINATION_CLAUSES = {
    "4.2": "Either party may terminate this Agreement on ninety days of notice.",
    "19.1": "The Customer may terminate an order that is more than a week late.",
    "33.5": "The Supplier may terminate at once if the Customer becomes insolvent.",
    "59.6": "A party that terminates must return every key, and may then terminate the licence.",
}
RESULTS_TABLE = """<h2>Results by region</h2><p>(in thousands of pounds)</p>
<table cellpadding=4 width=100% style="font-size: 6pt">
<tr><th align=left>Region<th align=right>Revenue<th align=right>Costs<th align=right>Profit
<tr><td>Northern<td align=right>4,310<td align=right>3,105<td align=right>1,205
<tr><td>Southern<td align=right>2,870<td align=right>2,240<td align=right>630
<tr><td>Western<td align=right>1,960<td align=right>1,515<td align=right>445</table>"""


def generate_contract():
    """Return a contract of over 300 kB, with sixty articles of eight clauses each."""
    generator = random.Random(20)
    nouns = "invoice pallet schedule report vehicle sample audit drawing permit warehouse".split()
    lines = ["# Haulage Framework Agreement"]
    for article in range(1, 61):
        lines.append(f"## {article}. Duties of stage {article}")
        for clause in range(1, 9):
            sentences = (
                "The Supplier shall check each {} against the {} and the {}.".format(
                    *generator.sample(nouns, 3)
                )
                for _ in range(9)
            )
            number = f"{article}.{clause}"
            lines.append(f"{number} {TERMINATION_CLAUSES.get(number) or ' '.join(sentences)}")
    return "\n\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def contract_driver(qapp, model_store, tmp_path_factory):
    directory = tmp_path_factory.mktemp("contracts")
    assert (directory / "framework.md").write_text(generate_contract(), encoding="utf-8") > 300_000
    write_pdf(directory / "report.pdf", ["<h1>Annual report</h1><p>It was a good year.</p>", RESULTS_TABLE])
    (directory / "rules.md").write_text(
        "# House rules\n\n## Dogs\n\nA dog must be kept on a lead.\n\n## Pets\n\nPuppies and other canine "
        "pets are welcome in the garden.\n\n## Rent\n\nInvoices are paid monthly by bank transfer.\n"
    )
    driver = WindowDriver(tmp_path_factory.mktemp("home"))
    driver.session.add_folders([str(directory)])
    driver.wait_until_indexed(3, timeout_seconds=300)
    yield driver
    driver.close()


@pytest.fixture
def driver(contract_driver):
    contract_driver.controller.show_window()
    contract_driver.window.activateWindow()
    wait_until(contract_driver.window.isActiveWindow)
    QGuiApplication.clipboard().clear()
    return contract_driver


def expand_first_hit(driver, query):
    page = driver.run_search(query)
    QTest.keyClick(page.query_input, Qt.Key_E, Qt.ControlModifier)
    wait_until(lambda: page.passages.list_view.excerpts)
    return page


def test_third_termination_clause_is_copied_with_citation(driver):
    page = expand_first_hit(driver, "terminate")
    assert page.passages.count_label.text().startswith("4 passages by word")
    for _ in range(2):
        QTest.keyClick(page.query_input, Qt.Key_Down)
    wait_until(lambda: page.preview.position.text() == "Match 3 of 5")
    QTest.keyClick(page.query_input, Qt.Key_C, Qt.ControlModifier | Qt.ShiftModifier)
    quote, citation = wait_for_clipboard().split("\n")
    assert quote == f"33.5 {TERMINATION_CLAUSES['33.5']}"
    assert citation.startswith("— Haulage Framework Agreement, clause 33.5 (Duties of stage 33), line ")

    click_button(page.passages, "Copy all passages")
    copied = wait_for_clipboard()
    offsets = [copied.index(f"{number} {text}") for number, text in TERMINATION_CLAUSES.items()]
    assert offsets == sorted(offsets) and "clause 59.6" in copied
    QTest.keyClick(page.query_input, Qt.Key_Escape)
    assert page.list_view.isVisible() and page.query_input.text() == "terminate"


def test_stepping_keeps_exact_count_and_copies_current_clause(driver):
    page, copied = driver.run_search("terminates"), {}
    wait_until(lambda: not page._preview_timer.isActive() and page.preview.navigator.match_starts)
    for _ in range(5):
        previous = page.preview.position.text()
        QTest.keyClick(page.query_input, Qt.Key_F3)
        wait_until(lambda previous=previous: page.preview.position.text() != previous)
        QTest.keyClick(page.query_input, Qt.Key_C, Qt.ControlModifier | Qt.ShiftModifier)
        copied[page.preview.position.text()] = wait_for_clipboard().split()[0]
    expected = [*TERMINATION_CLAUSES, "59.6"]
    assert copied == {f"Match {n} of 5": number for n, number in enumerate(expected, 1)}


def test_passage_without_query_word_is_listed_by_meaning(driver):
    page = driver.run_search("dog")
    row = page.list_view.visualRect(page.list_view.currentIndex())
    QTest.mouseClick(page.list_view.viewport(), Qt.LeftButton, pos=row.topRight() + QPoint(-40, 36))
    wait_until(lambda: page.passages.list_view.excerpts)
    assert page.passages.count_label.text() == "1 passage by word · 1 by meaning"
    assert "Puppies" in page.passages.list_view.excerpts[1].citation.quote


def test_outline_opens_section_by_keyboard(driver):
    preview = driver.run_search("insolvent").preview
    wait_until(lambda: preview.text.focused_text == "insolvent")
    QTest.keyClick(driver.window.focusWidget(), Qt.Key_G, Qt.ControlModifier)
    assert preview.outline.currentIndex().data().strip() == "33.5"
    QTest.keyClick(driver.window.focusWidget(), Qt.Key_End)
    QTest.keyClick(driver.window.focusWidget(), Qt.Key_Return)
    wait_until(lambda: "clause 60.8" in get_visible_text(preview))
    assert "60.8 The Supplier" in preview.text.toPlainText() and preview.text.hasFocus()


def test_figure_in_pdf_table_is_marked_and_opens_zoomed(driver):
    preview = driver.run_search("southern").preview
    wait_until(lambda: preview.navigator.preview and preview.name.text() == "report.pdf")
    click_button(preview, "Ask this document")
    chat = driver.open_page("chat")
    assert "Only in report.pdf" in chat.scope.findChild(type(chat.send_button)).accessibleName()
    type_into(chat.query_input, "What were the costs of the Southern region?")
    QTest.keyClick(chat.query_input, Qt.Key_Return)
    wait_until(lambda: not chat.active_call)
    quote = get_answer_view(chat.turns[-1])
    cursor = quote.document().find("2,240", quote.document().find("Profit"))
    cell = cursor.currentTable().cellAt(cursor)
    assert cursor.currentTable().cellAt(0, cell.column()).firstCursorPosition().block().text() == "Costs"
    assert cell.format().background().style() == Qt.SolidPattern
    wait_until(lambda: "in thousands" in quote.toPlainText())

    click_button(chat.turns[-1].sources, "report.pdf")
    wait_until(lambda: chat.preview.page_view.focus_rectangles)
    assert chat.preview.page == 2 and chat.preview.page_view.zoom > 1
    click_button(chat.preview, "Text")
    assert chat.preview.text.focused_text == "2,240"


def test_count_is_exact_across_chunks_and_past_excerpt_limit(library, write_document, monkeypatch):
    path = write_document("framework.md", text := generate_contract()[:60_000])
    library.index(path.parent, vectors=False)

    def find_matches():
        return matches.find_matches(library, library.document(path), "pallet", "en", threading.Event())

    whole = find_matches()
    monkeypatch.setattr(matches, "CHUNK_CHARACTERS", 7000)
    monkeypatch.setattr(matches, "MAX_EXCERPTS", 10)
    chunked = find_matches()
    assert list(chunked.starts) == [i for i in range(len(text)) if text.startswith("pallet", i)]
    assert chunked.excerpt_count == sum("pallet" in line for line in text.splitlines())
    assert chunked.excerpts == whole.excerpts[:10]
