import pytest
from PySide6.QtCore import QCoreApplication

from desktop_app.messages import Message
from desktop_app.ui import i18n
from resources.i18n import update
from tests.test_messages import get_field_names

CATALOG = update.read_catalog()
UPDATE_HINT = "Run: python resources/i18n/update.py"


@pytest.fixture
def chinese(qapp):
    i18n.set_language("zh")
    yield
    i18n.set_language("en")


def test_catalog_has_no_untranslated_or_unused_template():
    assert update.extract_templates() == {source for source, text in CATALOG.items() if text}, UPDATE_HINT


def test_compiled_catalog_is_current_and_keeps_every_field(chinese):
    for source, text in CATALOG.items():
        assert QCoreApplication.translate(update.CONTEXT, source) == text, UPDATE_HINT
        assert get_field_names(text) == get_field_names(source)


def test_plain_string_is_not_translated(chinese):
    english_text = str(Message("ui.server_stopped"))
    assert i18n.localize_message(english_text) == english_text


def test_message_is_localized_after_crossing_signals(driver, chinese):
    error = Message("ui.path_not_found", path="Models")  # "Models" is also a translated window label
    received = []
    search_controller = driver.open_page("search").search_controller
    search_controller.failed.connect(record_error := lambda value: received.append(value))
    search_controller.failed.emit(error)
    search_controller.failed.disconnect(record_error)
    driver.client.failed.emit(received[0])
    assert driver.notifications == ["Models 目前不存在，它所在的驱动器可能已拔出。"]
