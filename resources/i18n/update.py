"""Synchronizes the Chinese catalog of window labels with the source, and compiles it.

    python resources/i18n/update.py             prints the untranslated templates as JSON
    python resources/i18n/update.py NEW.json    first merges translations from {"English": "中文"}

The .ts file can also be edited in Qt Linguist. Templates are extracted here because lupdate does not
recognize `tr_plural`. Engine messages have their own catalogs in resources/messages.
"""

import ast
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree as xml

import PySide6

CATALOG_PATH = Path(__file__).with_name("leafmark_zh_CN.ts")
UI_DIRECTORY = Path(__file__).parents[2] / "desktop_app/ui"
CONTEXT = "window"
TEMPLATE_ARGUMENT_INDEXES = {"tr": [0], "tr_plural": [1, 2]}


def extract_templates() -> set[str]:
    """Return every string literal that the window passes to `tr` or `tr_plural` as a template."""
    templates = set()
    for path in UI_DIRECTORY.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                indexes = TEMPLATE_ARGUMENT_INDEXES.get(getattr(node.func, "id", ""), [])
                arguments = (node.args[index] for index in indexes)
                templates |= {argument.value for argument in arguments if isinstance(argument, ast.Constant)}
    return templates


def read_catalog() -> dict[str, str]:
    entries = xml.parse(CATALOG_PATH).iterfind("context/message")
    return {entry.findtext("source"): entry.findtext("translation") for entry in entries}


def write_catalog(translations: dict[str, str]) -> None:
    root = xml.Element("TS", version="2.1", language="zh_CN", sourcelanguage="en")
    context = xml.SubElement(root, "context")
    xml.SubElement(context, "name").text = CONTEXT
    for source, text in sorted(translations.items()):
        entry = xml.SubElement(context, "message")
        xml.SubElement(entry, "source").text = source
        xml.SubElement(entry, "translation", {} if text else {"type": "unfinished"}).text = text
    xml.indent(root)
    prolog = '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n'
    CATALOG_PATH.write_text(prolog + xml.tostring(root, encoding="unicode") + "\n", encoding="utf-8")


def main() -> int:
    existing = read_catalog()
    added = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")) if sys.argv[1:] else {}
    translations = {source: added.get(source) or existing.get(source, "") for source in extract_templates()}
    write_catalog(translations)
    subprocess.run([Path(PySide6.__file__).with_name("lrelease"), "-silent", CATALOG_PATH], check=True)
    missing = {source: "" for source, text in sorted(translations.items()) if not text}
    print(json.dumps(missing, ensure_ascii=False, indent=0))
    return bool(missing)


if __name__ == "__main__":
    sys.exit(main())
