"""Resolves OpenDocument character styles and computes list and heading numbers."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from desktop_app.readers.inline_marks import BULLET, Script, format_bullet
from desktop_app.readers.office.numbering import format_list_number

_NUMBER_STYLES = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "一": "chineseCounting",
    "①": "decimalEnclosedCircle",
}
_MAX_STYLE_DEPTH = 20  # style inheritance may be cyclic


class TextFormat(NamedTuple):
    script: Script = ""
    font: str | None = None
    is_struck: bool = False
    is_hidden: bool = False


class ListCounter:
    """Counts the items of one list, or the headings of a document, with the list or outline `style`."""

    def __init__(self, style: Iterable[Element]) -> None:
        self._levels = {int(level.get("level", 1)): level for level in style}
        self._counts: dict[int, int] = {}

    def generate_next_label(self, depth: int, start_value: str | None = None) -> str:
        level = self._levels.get(depth)
        if level is None or level.tag not in ("list-level-style-number", "outline-level-style"):
            if level is None:
                return BULLET
            font = next((child.get("font-name") for child in level.iterfind("text-properties")), None)
            return format_bullet(level.get("bullet-char", ""), font)
        count = int(start_value or self._counts.get(depth, self._get_start(depth) - 1) + 1)
        self._counts = {key: value for key, value in self._counts.items() if key < depth} | {depth: count}
        if not level.get("num-format"):
            return ""
        first = max(1, depth + 1 - int(level.get("display-levels", 1)))
        number = ".".join(filter(None, map(self._format_count, range(first, depth + 1))))
        return f"{level.get('num-prefix', '')}{number}{level.get('num-suffix', '')}".strip() + " "

    def has_level(self, depth: int) -> bool:
        return depth in self._levels

    def _get_start(self, depth: int) -> int:
        return int(self._levels[depth].get("start-value", 1))

    def _format_count(self, depth: int) -> str:
        if depth not in self._levels:
            return ""
        style = _NUMBER_STYLES.get(self._levels[depth].get("num-format", "")[:1], "decimal")
        return format_list_number(self._counts.get(depth, self._get_start(depth)), style)


class OdfStyles:
    """The styles under `roots`. A later root overrides an earlier one."""

    def __init__(self, *roots: Element) -> None:
        definitions = [
            style
            for root in roots
            for group in root
            if group.tag in ("styles", "automatic-styles")
            for style in group
        ]
        self._styles = {style.get("name"): style for style in definitions if style.tag == "style"}
        self._list_styles = {style.get("name"): style for style in definitions if style.tag == "list-style"}
        self.outline = ListCounter(next((style for style in definitions if style.tag == "outline-style"), ()))
        self.get_text_format = cache(self._resolve_text_format)
        self.get_attribute = cache(self._find_attribute)
        self._counters: dict[tuple[str, str | None], ListCounter] = {}

    def get_list_counter(self, element: Element) -> ListCounter:
        """Return the counter of the top-level list `element`, which may continue an earlier list."""
        name = element.get("style-name")
        if name is None and (paragraph := element.find("*/*[@style-name]")) is not None:
            name = self.get_attribute(paragraph.get("style-name"), "list-style-name")
        counter = self._counters.get(("id", element.get("continue-list", "")))
        if counter is None and element.get("continue-numbering") == "true":
            counter = self._counters.get(("style", name))
        counter = counter or ListCounter(self._list_styles.get(name, ()))
        self._counters["style", name] = self._counters["id", element.get("id")] = counter
        return counter

    def _get_ancestors(self, name: str | None) -> list[Element]:
        ancestors: list[Element] = []
        while name in self._styles and len(ancestors) < _MAX_STYLE_DEPTH:
            ancestors.append(self._styles[name])
            name = ancestors[-1].get("parent-style-name")
        return ancestors

    def _find_attribute(self, name: str | None, key: str) -> str | None:
        return next((style.get(key) for style in self._get_ancestors(name) if key in style.attrib), None)

    def _resolve_text_format(self, name: str | None, inherited: TextFormat) -> TextFormat:
        properties = {
            key: value
            for style in reversed(self._get_ancestors(name))
            for element in style.iterfind("text-properties")
            for key, value in element.items()
        }
        script, font, is_struck, is_hidden = inherited
        if position := properties.get("text-position", "").partition(" ")[0]:
            script = "sub" if position.startswith(("sub", "-")) else "super" if position.strip("0.%") else ""
        if line := properties.get("text-line-through-style"):
            is_struck = line != "none"
        if display := properties.get("display"):
            is_hidden = display == "none"
        font = properties.get("font-family") or properties.get("font-name") or font
        return TextFormat(script, font, is_struck, is_hidden)
