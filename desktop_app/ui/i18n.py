"""Translates the window's labels with the Qt Linguist catalog, and localizes engine messages."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from desktop_app.messages import Language, localize_text
from desktop_app.paths import get_resource_path

CATALOG_PATH = "i18n/leafmark_zh_CN"
_installed_translators: list[QTranslator] = []


def set_language(language: str) -> None:
    if language == "system":
        language = "zh" if QLocale.system().uiLanguages()[0].startswith("zh") else "en"
    while _installed_translators:
        QCoreApplication.removeTranslator(_installed_translators.pop())
    QLocale.setDefault(QLocale("zh_CN" if language == "zh" else "en_GB"))
    if language == "zh":
        qt_catalog = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath) + "/qtbase_zh_CN.qm"
        for file in (qt_catalog, str(get_resource_path(CATALOG_PATH + ".qm"))):
            translator = QTranslator()
            translator.load(file)
            QCoreApplication.installTranslator(translator)
            _installed_translators.append(translator)


def is_chinese() -> bool:
    return bool(_installed_translators)


def get_language() -> Language:
    return "zh" if is_chinese() else "en"


def tr(template: str, /, **values: object) -> str:
    """Translate `template` and insert `values`. Pass a literal: templates are extracted from the source."""
    return QCoreApplication.translate("window", template).format(**values)


def tr_plural(count: int, singular: str, plural: str) -> str:
    """Translate the literal `singular` if `count` is 1, and otherwise `plural`. {n} stands for `count`."""
    return tr(singular if count == 1 else plural, n=f"{count:,}")


def localize_message(text: str) -> str:
    """Return `text` in the window's language if it is a `Message`, and otherwise unchanged."""
    return localize_text(text, get_language())
