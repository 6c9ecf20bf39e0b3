"""Computes Word's list numbers, which are not stored in the file but are used to cite clauses."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from desktop_app.readers.inline_marks import format_bullet

_ROMAN_NUMERALS = (
    ("m", 1000),
    ("cm", 900),
    ("d", 500),
    ("cd", 400),
    ("c", 100),
    ("xc", 90),
    ("l", 50),
    ("xl", 40),
    ("x", 10),
    ("ix", 9),
    ("v", 5),
    ("iv", 4),
    ("i", 1),
)
_CHINESE_STYLE = re.compile("(?:chinese|japanese|taiwanese)(?:Counting|Legal)")


class _NumberingLevel(NamedTuple):
    start: int = 1
    style: str = "decimal"
    pattern: str = ""  # such as "第%1条" or "%1.%2"
    is_legal: bool = False  # the numbers of the levels above are shown in digits
    font: str | None = None


def get_child_value(element: Element | None, path: str) -> str | None:
    """Return the `val` attribute of the descendant of `element` at `path`, or None if there is none."""
    child = None if element is None else element.find(path)
    return None if child is None else child.get("val", "")


class ListNumbering:
    """Counts list paragraphs (ECMA-376 part 1, 17.9). Call `generate_next_label` in document order."""

    def __init__(self, root: Element) -> None:
        self._definitions = {
            definition.get("abstractNumId"): definition for definition in root.iterfind("abstractNum")
        }
        self._definition_ids_by_style = {
            get_child_value(definition, "styleLink"): definition_id
            for definition_id, definition in self._definitions.items()
        }
        self._lists = {element.get("numId"): element for element in root.iterfind("num")}
        self._levels: dict[str, tuple[str | None, dict[int, _NumberingLevel]]] = {}
        self._counts: dict[str | None, dict[int, int]] = {}  # lists with one definition count together
        self._restarts: dict[tuple[str, int], int] = {}

    def generate_next_label(self, list_id: str, depth: int) -> str:
        if list_id not in self._lists:
            return ""
        if list_id not in self._levels:
            self._levels[list_id] = self._resolve_levels(list_id)
        definition_id, levels = self._levels[list_id]
        level = levels.get(depth, _NumberingLevel())
        previous_counts = self._counts.get(definition_id, {})
        counts = {
            level_index: previous_counts.get(level_index, levels.get(level_index, _NumberingLevel()).start)
            for level_index in range(min(depth, 9))
        }
        counts[depth] = self._restarts.pop((list_id, depth), previous_counts.get(depth, level.start - 1) + 1)
        self._counts[definition_id] = counts

        def format_placeholder(match: re.Match[str]) -> str:
            level_index = int(match[1]) - 1
            return format_list_number(
                counts.get(level_index, 1),
                "decimal" if level.is_legal else levels.get(level_index, _NumberingLevel()).style,
            )

        if level.style == "bullet":
            return format_bullet(level.pattern, level.font)
        return re.sub(r"%(\d)", format_placeholder, level.pattern) + " "

    def _resolve_levels(self, list_id: str) -> tuple[str | None, dict[int, _NumberingLevel]]:
        list_element = self._lists[list_id]
        definition_id = get_child_value(list_element, "abstractNumId")
        if style := get_child_value(self._definitions.get(definition_id), "numStyleLink"):
            definition_id = self._definition_ids_by_style.get(style)
        for override in list_element.iterfind("lvlOverride"):
            if start := get_child_value(override, "startOverride"):
                self._restarts[list_id, int(override.get("ilvl", 0))] = int(start)
        return definition_id, {
            int(level.get("ilvl", 0)): _NumberingLevel(
                int(get_child_value(level, "start") or 0),
                get_child_value(level, ".//numFmt") or "decimal",
                get_child_value(level, "lvlText") or "",
                level.find("isLgl") is not None,
                next((fonts.get("ascii") for fonts in level.iterfind("rPr/rFonts")), None),
            )
            for level in (
                *self._definitions.get(definition_id, Element("")).iterfind("lvl"),
                *list_element.iterfind("*/lvl"),
            )
        }


def format_list_number(number: int, style: str) -> str:
    """Return `number` in a `style` such as "upperRoman", "lowerLetter" or "chineseCounting"."""
    if style == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if _CHINESE_STYLE.match(style):
        digits = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
        text = "".join("零一二三四五六七八九"[int(d)] + unit * (d != "0") for d, unit in digits).strip("零")
        return text.removeprefix("一") if 10 <= number < 20 else text.replace("零零", "零")
    if style.startswith("decimalEnclosedCircle") and number <= 20:
        return chr(ord("①") + number - 1)
    if style.lower().endswith(("letter", "alpha")):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.lower().endswith("roman"):
        text = ""
        for letters, value in _ROMAN_NUMERALS:
            count, number = divmod(number, value)
            text += letters * count
    else:
        return f"{number:02}" if style == "decimalZero" else str(number)
    return text.upper() if style.startswith("upper") else text
