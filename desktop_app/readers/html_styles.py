"""Resolves the CSS properties that change the text of an HTML element."""

import re
from collections.abc import Mapping
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser

type Style = Mapping[str, str]

_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|text-decoration|vertical-align|font-family|list-style)"
    r"(?:-line|-type)?\s*:([^;!]*)"
)
_CLASS_SELECTOR = re.compile(r"\.([\w-]+)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)


class StyleSheet:
    """The page's own rules for single classes. Other selectors and linked style sheets are ignored."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._class_styles: dict[str, dict[str, str]] = {}
        css = _COMMENT.sub("", " ".join(node.text() for node in page.css("style")))
        displayed_classes: set[str] = set()
        depth = 0
        for rule in css.split("}"):
            *selectors, declarations = rule.split("{")
            depth += len(selectors)
            if selectors and (style := _parse_declarations(declarations)):
                if style.get("display", "none") != "none" or style.get("visibility") == "visible":
                    displayed_classes.update(_CLASS_SELECTOR.findall(selectors[-1]))
                for selector in selectors[-1].split(",") if depth == 1 else ():  # not inside @media
                    if match := _CLASS_SELECTOR.fullmatch(selector.strip()):
                        self._class_styles.setdefault(match[1], {}).update(style)
            depth = max(0, depth - 1)
        # A class that another rule displays is a tab or a collapsed panel, whose text is current.
        for name in displayed_classes & self._class_styles.keys():
            self._class_styles[name].pop("visibility", None)
            if self._class_styles[name].get("display") == "none":
                del self._class_styles[name]["display"]

    def get_style(self, attributes: Mapping[str, str | None]) -> Style:
        style: dict[str, str] = {}
        if self._class_styles:
            for name in (attributes.get("class") or "").split():
                style.update(self._class_styles.get(name, ()))
        if "hidden" in attributes and attributes["hidden"] != "until-found":
            style["display"] = "none"
        if face := attributes.get("face"):
            style["font-family"] = face
        if declarations := attributes.get("style"):
            style.update(_parse_declarations(declarations))
        return style


def is_hidden_or_struck(style: Style) -> bool:
    return bool(style) and (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or "line-through" in style.get("text-decoration", "")
    )


@lru_cache(maxsize=1024)
def _parse_declarations(declarations: str) -> Style:
    return {name: value.strip() for name, value in _DECLARATION.findall(declarations.lower())}
