"""Library, Settings and Insights."""

import json
from types import SimpleNamespace

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QPlainTextEdit

from desktop_app.ui.formatting import format_size
from desktop_app.ui.rpc.procedures import Procedures
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.settings.chat_model_offer import ChatModelOffer
from desktop_app.ui.widgets.inputs import ListSettingEditor
from tests.ui.driver import (
    accept_next_dialog,
    click_button,
    get_hit_names,
    get_visible_text,
    trigger_menu_action,
    wait_until,
)


def open_settings_section(driver, name):
    page = driver.open_page("settings")
    page.show_section(name)
    return page.sections[name]


def replace_lines(lines, text):
    lines.selectAll()
    lines.insertPlainText(text + "\n")
    lines.save_setting()


def test_corrupt_file_is_listed_with_reason_and_can_be_retried(driver):
    skipped = driver.open_page("library").skipped
    wait_until(skipped.model.rowCount)
    assert skipped.model.index(0, 0).data() == "broken.pdf"
    assert "Damaged" in skipped.model.index(0, 1).data()
    skipped.table.selectAll()
    click_button(skipped, "Retry selected")
    wait_until(lambda: driver.notifications == ["They will be read again."])


def test_pause_and_resume_update_status(driver):
    library = driver.open_page("library")
    click_button(library, "Pause")
    wait_until(lambda: driver.window.sidebar.status_label.text() == "Indexing is paused")
    click_button(library, "Resume")
    assert not driver.call_and_wait(remote_library.status).paused


def test_sensitive_term_hides_result_and_preview(driver):
    page = driver.run_search("receipt")
    wait_until(lambda: "receipt" in page.preview.text.toPlainText())
    terms = open_settings_section(driver, "privacy").findChild(ListSettingEditor)
    replace_lines(terms, "hotel")
    driver.open_page("search")
    wait_until(
        lambda: "expenses.txt" not in get_hit_names(page) and "receipt" not in page.preview.text.toPlainText()
    )
    replace_lines(terms, "")
    wait_until(lambda: "expenses.txt" in get_hit_names(page))


def test_backup_restore_and_compact(driver, set_dialog_path, tmp_path):
    dictionary = open_settings_section(driver, "vocabulary").findChild(ListSettingEditor)
    replace_lines(dictionary, "阿波罗计划")
    driver.call_and_wait(remote_library.status)
    maintenance = open_settings_section(driver, "maintenance")
    set_dialog_path(tmp_path / "copy.backup")
    click_button(maintenance, "Back up")
    wait_until(lambda: driver.notifications)
    replace_lines(dictionary, "")
    driver.call_and_wait(remote_library.status)
    accept_next_dialog()
    click_button(maintenance, "Restore")
    wait_until(lambda: dictionary.toPlainText() == "阿波罗计划")
    click_button(maintenance, "Compact")
    wait_until(lambda: "Deleted text has been erased." in driver.notifications)


def test_diagnostics_display_findings(driver):
    maintenance = open_settings_section(driver, "maintenance")
    click_button(maintenance, "Check now")
    findings = driver.call_and_wait(remote_library.doctor, queue_name="test")
    labels = {"ok": "Fine", "repaired": "Repaired", "problem": "Problem"}
    wait_until(lambda: get_visible_text(maintenance.findings))
    lines = get_visible_text(maintenance.findings).split("\n")
    assert len(findings) > 1
    assert list(zip(lines[::3], lines[2::3], strict=True)) == [
        (finding.subject, labels[finding.state]) for finding in findings
    ]


def test_invalid_model_file_leaves_settings_unchanged(driver, set_dialog_path):
    models = open_settings_section(driver, "models")
    wait_until(lambda: "In use" in get_visible_text(models.model_lists["embedder"]))
    set_dialog_path(driver.directory / "lease.md")
    trigger_menu_action(
        next(b for b in models.findChildren(QAbstractButton) if b.text() == "Another model"), "From this"
    )
    wait_until(lambda: driver.notifications)
    assert (
        "not a GGUF" in driver.notifications[0]
        and driver.session.settings.chat is None
        and not driver.session.jobs
    )


def test_switching_the_embedder_shows_the_cost_first(driver):
    models = open_settings_section(driver, "models")
    observed = accept_next_dialog()
    models.select_model("embedder", driver.session.status.models["embedder"])
    wait_until(lambda: observed and not driver.session.jobs)
    assert "Passages to index again: 0" in observed[0]


def test_insights_show_usage_stats_and_evaluation(driver, set_dialog_path, tmp_path):
    driver.call_and_wait(remote_library.learning.clear, queue_name="feedback")
    QTest.keyClick(driver.run_search("lanterns").query_input, Qt.Key_Return)
    click_button(driver.ask_question("How much is the rent?"), "Helpful")
    insights = driver.open_page("insights")
    wait_until(lambda: insights.stats and insights.stats.thumbs_up)
    assert (insights.stats.searches, insights.stats.answers, insights.stats.first_opened_rate) == (1, 1, 1)
    assert not insights.grab().isNull()

    insights.quality.start_tuning(None)
    wait_until(lambda: "Too little feedback" in get_visible_text(insights.quality))
    questions = [
        {"question": q, "document": "lease.md"} for q in ("rent", "monthly rent", "lease", "pounds", "days")
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, questions)))
    insights.quality.start_evaluation(str(tmp_path / "q.jsonl"))
    wait_until(lambda: "5 questions" in get_visible_text(insights.quality))
    assert "100%" in get_visible_text(insights.quality.scores)


def test_controls_have_accessible_names_and_labels_are_plain_text(driver):
    for name in driver.window.sidebar.buttons:
        driver.open_page(name)
    for name in ("general", "models", "vocabulary", "privacy", "maintenance"):
        open_settings_section(driver, name)
    for kind in (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit):
        for control in driver.window.findChildren(kind):
            part_of_another = control.focusPolicy() == Qt.NoFocus or control.parent().accessibleName()
            assert control.accessibleName() or part_of_another, control
    assert {label.textFormat() for label in driver.window.findChildren(QLabel) if label.text()} == {
        Qt.PlainText
    }


@pytest.mark.parametrize("memory_gigabytes", [1, 4, 16])
def test_chat_model_offer_fits_memory(driver, library, monkeypatch, memory_gigabytes):
    memory_bytes = memory_gigabytes * 2**30
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=memory_bytes))
    offer = driver.open_page("chat").findChild(ChatModelOffer)
    wait_until(lambda: get_visible_text(offer))
    model, reported_bytes = Procedures(library).get_recommended_chat_model()
    offer.show_offer(model, reported_bytes)
    wait_until(lambda: f"{memory_gigabytes} GB of memory" in get_visible_text(offer))
    if memory_gigabytes == 1:
        assert "No chat model" in get_visible_text(offer) and not offer.accept_button.isVisible()
    else:
        assert 0 < model.size < memory_bytes / 2 and offer.accept_button.isVisible()
        assert f"({format_size(model.size)}) is recommended" in get_visible_text(offer)
