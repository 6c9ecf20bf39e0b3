"""Extracts the current text of WordprocessingML runs, with their styles applied."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from desktop_app.readers.equations import format_omml
from desktop_app.readers.inline_marks import Run, Script, decode_symbols, format_check_box, is_symbol_font
from desktop_app.readers.office.numbering import get_child_value

# Deleted text, pronunciation guides, the second copy of a drawing, and formatting.
SKIPPED_TAGS = {"del", "moveFrom", "rt", "Fallback", "pPr", "rPr", "sdtPr", "sectPr", "tblPr", "tcPr"}
_CHARACTER_BY_TAG = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SCRIPTS: dict[str, Script] = {"superscript": "super", "subscript": "sub"}
_FORMAT_TAGS = {"rStyle", "vertAlign", "rFonts", "strike", "dstrike", "vanish"}
_MAX_STYLE_DEPTH = 20  # style inheritance may be cyclic


class RunFormat(NamedTuple):
    script: Script = ""
    font: str | None = None  # only a symbol font is recorded
    hiding_tags: frozenset[str] = frozenset()  # those of strike, dstrike and vanish that are on


def is_enabled(element: Element | None) -> bool:
    """Return whether the on/off property `element` is present and on."""
    return element is not None and element.get("val") not in ("0", "false", "off")


class DocxStyles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId"): style for style in root.iterfind("style")}
        self.get_run_format = cache(self._resolve_run_format)

    def iter_ancestors(self, style_id: str | None) -> Iterator[Element]:
        """Yield the style `style_id`, then each style that it is based on."""
        for _ in range(_MAX_STYLE_DEPTH):
            if style_id is None or (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = get_child_value(style, "basedOn")

    def iter_runs(self, element: Element, inherited: RunFormat, drawings: list[Element]) -> Iterator[Run]:
        """Yield the runs under `element`, and append its drawings and nested blocks to `drawings`."""
        for child in element:
            tag = child.tag
            if tag == "t":
                yield decode_symbols(child.text or "", inherited.font), inherited.script
            elif tag == "r":
                run_format = self.apply_properties(child.find("rPr"), inherited)
                if not run_format.hiding_tags:
                    yield from self.iter_runs(child, run_format, drawings)
            elif tag in SKIPPED_TAGS:
                continue
            elif tag in _CHARACTER_BY_TAG:
                yield _CHARACTER_BY_TAG[tag], ""
            elif tag == "sym":
                character = chr(int(child.get("char") or "20", 16))
                yield decode_symbols(character, child.get("font")), inherited.script
            elif tag == "checkBox":  # a legacy form field; a content control stores its glyph as text
                state = child.find("checked")
                yield format_check_box(is_enabled(child.find("default") if state is None else state)), ""
            elif tag == "ddList":
                entries = [entry.get("val", "") for entry in child.iterfind("listEntry")]
                index = int(get_child_value(child, "result") or get_child_value(child, "default") or 0)
                yield "".join(entries[index : index + 1]), ""
            elif tag in ("oMath", "oMathPara"):
                yield format_omml(child), "math"
            elif tag in ("drawing", "pict", "object", "p", "tbl"):
                drawings.append(child)  # written after the paragraph, so as not to break its sentence
            else:
                yield from self.iter_runs(child, inherited, drawings)

    def apply_properties(self, properties: Element | None, run_format: RunFormat) -> RunFormat:
        """Return `run_format` overridden by the rPr element `properties`."""
        for element in () if properties is None else properties:
            tag = element.tag
            if tag not in _FORMAT_TAGS:
                continue
            if tag == "rStyle":
                run_format = self.get_run_format(element.get("val"), run_format)
            elif tag == "vertAlign":
                run_format = run_format._replace(script=_SCRIPTS.get(element.get("val", ""), ""))
            elif tag == "rFonts":
                font = element.get("ascii", run_format.font)
                if run_format.font or is_symbol_font(font):
                    run_format = run_format._replace(font=font if is_symbol_font(font) else None)
            else:
                tags = run_format.hiding_tags
                run_format = run_format._replace(
                    hiding_tags=tags | {tag} if is_enabled(element) else tags - {tag}
                )
        return run_format

    def _resolve_run_format(self, style_id: str | None, run_format: RunFormat) -> RunFormat:
        for style in reversed(list(self.iter_ancestors(style_id))):
            properties = Element("rPr")
            properties.extend(item for item in style.iterfind("rPr/*") if item.tag != "rStyle")
            run_format = self.apply_properties(properties, run_format)
        return run_format
