"""HTML. Nothing that a page refers to is loaded."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser, LexborNode

from desktop_app.readers.decoding import read_text
from desktop_app.readers.equations import format_mathml
from desktop_app.readers.html_styles import Style, StyleSheet, is_hidden_or_struck
from desktop_app.readers.inline_marks import (
    BULLET,
    Run,
    Script,
    decode_symbols,
    format_check_box,
    join_runs,
)
from desktop_app.readers.office.numbering import format_list_number
from desktop_app.readers.part_writer import PartWriter, capture_text, make_single_line
from desktop_app.readers.source import SourceFile
from desktop_app.readers.tables import TableCell, expand_merged_cells, is_layout_table, write_table
from desktop_app.text.blocks import Part

type Attributes = Mapping[str, str | None]
# Receives the tag and attributes of a block element, and the span of the text that it produced.
type BlockListener = Callable[[str, Attributes, int, int], None]

_SKIPPED_TAGS = frozenset(
    "script style template head title rt rp xml iframe noembed datalist del s strike -comment".split()
)
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = frozenset(
    """address article aside blockquote body button caption center dd dl dt details div fieldset figcaption
    figure footer form header hr legend li main nav ol ul option p section summary table td th tr text
    textarea h1 h2 h3 h4 h5 h6""".split()
)
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
_SCRIPTS: dict[str, Script] = {"sup": "super", "super": "super", "sub": "sub"}  # by tag or vertical-align
_NUMBER_STYLES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_VALUELESS_INPUT_TYPES = ("hidden", "password", "submit", "reset", "button", "image", "file")
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")
# XHTML's empty elements, which an HTML parser would leave open over the rest of the page.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|textarea|iframe|del|s|su[bp])\b[^<>]*/>", re.IGNORECASE)
_MAX_CELL_LENGTH = 2000


def read_parts(source: SourceFile) -> list[Part]:
    writer = PartWriter()
    title = write_html(writer, read_text(source))
    return [writer.build_part(title)]


def write_html(writer: PartWriter, html: str, on_block: BlockListener | None = None) -> str:
    """Write the body of `html` to `writer`, and return the page title."""
    page = LexborHTMLParser(_SELF_CLOSED.sub("", html))
    if page.body:
        _NodeWriter(writer, StyleSheet(page), on_block).write_children(page.body)
    title = page.css_first("title")
    return title.text() if title else ""


class _NodeWriter:
    """Traverses a subtree without recursion, because unclosed tags nest thousands deep."""

    def __init__(self, writer: PartWriter, styles: StyleSheet, on_block: BlockListener | None = None) -> None:
        self._writer, self._styles, self._on_block = writer, styles, on_block
        self._runs: list[Run] = []
        self._label = ""  # the list marker of the next paragraph
        self._list_labels: list[Iterator[str]] = []
        # A node with its inherited script and font, or an action for the end of an element.
        self._stack: list[tuple[LexborNode, Script, str | None] | Callable[[], object]] = []

    def write_children(self, root: LexborNode) -> None:
        self._push_children(root, "", self._styles.get_style(root.attributes).get("font-family"))
        while self._stack:
            entry = self._stack.pop()
            if not isinstance(entry, tuple):
                entry()
                continue
            node, script, font = entry
            if (tag := node.tag or "") == "-text":
                self._runs.append((decode_symbols(_SPACES.sub(" ", node.text_content or ""), font), script))
            elif tag not in _SKIPPED_TAGS:
                self._write_element(node, tag, script)
        self._end_paragraph()

    def _write_element(self, node: LexborNode, tag: str, script: Script) -> None:
        attributes = node.attributes
        style = self._styles.get_style(attributes) if attributes else {}
        if is_hidden_or_struck(style):
            if tag == "li" and self._list_labels and style.get("display") != "none":
                next(self._list_labels[-1], "")  # a struck item keeps its number
        elif (text := _get_replaced_text(node, tag, attributes)) is not None:
            self._runs.append((text, ""))
        elif tag in _HEADING_LEVELS and node.css_first("p, div, table") is None:
            self._end_paragraph()
            title = self._capture_text(node).strip().rstrip("¶")
            self._writer.write_heading(self._pop_label() + title, _HEADING_LEVELS[tag])
        elif tag == "pre" and node.css_first("br, div, p, del, s, sup, sub") is None:
            self._end_paragraph()
            self._writer.write_text(self._pop_label() + node.text())
        elif tag == "table" and (rows := self._get_data_rows(node)):
            self._end_paragraph()
            self._write_table(node, rows)
        else:
            if tag in _BLOCK_TAGS or style.get("display") in _BLOCK_DISPLAYS:
                self._start_block(node, tag, attributes, style)
                script = ""
            script = _SCRIPTS.get(style.get("vertical-align", tag), script)
            self._push_children(node, script, style.get("font-family"))

    def _start_block(self, node: LexborNode, tag: str, attributes: Attributes, style: Style) -> None:
        self._end_paragraph()
        if on_block := self._on_block:
            start = self._writer.length
            self._stack.append(lambda: on_block(tag, attributes, start, self._writer.length))
        if tag in ("ol", "ul"):
            self._list_labels.append(self._iter_list_labels(node, style))
            self._stack.append(self._list_labels.pop)
        elif tag == "li":
            label = next(self._list_labels[-1], BULLET) if self._list_labels else BULLET
            self._label = "" if "none" in style.get("list-style", "") else label
            self._stack.append(self._pop_label)
        self._stack.append(self._end_paragraph)

    def _iter_list_labels(self, node: LexborNode, style: Style) -> Iterator[str]:
        attributes = node.attributes
        items = [
            item_attributes
            for item in node.iter()
            if item.tag == "li"
            and self._styles.get_style(item_attributes := item.attributes).get("display") != "none"
        ]
        list_style = style.get("list-style") or _NUMBER_STYLES.get(attributes.get("type") or "", "")
        number_style = next(iter(list_style.replace("latin", "alpha").split()), "decimal")
        step = -1 if "reversed" in attributes else 1
        number = _parse_integer(attributes.get("start"), len(items) if step < 0 else 1)
        for item_attributes in items:
            number = _parse_integer(item_attributes.get("value"), number)
            if "none" in list_style:
                yield ""
            elif node.tag == "ul":
                yield BULLET
            elif "chinese" in number_style or "cjk" in number_style:
                yield f"{format_list_number(number, 'chineseCounting')}、"
            else:
                yield f"{format_list_number(number, number_style)}. "
            number += step

    def _push_children(self, node: LexborNode, script: Script, font: str | None) -> None:
        self._stack += reversed([(child, script, font) for child in node.iter(include_text=True)])

    def _pop_label(self) -> str:
        label, self._label = self._label, ""
        return label

    def _end_paragraph(self) -> None:
        if self._runs:
            if text := join_runs(self._runs).strip():
                self._writer.write_text(self._pop_label() + re.sub(" ?\n ?", "\n", re.sub("  +", " ", text)))
            self._runs.clear()

    def _capture_text(self, node: LexborNode) -> str:
        return capture_text(lambda writer, root: _NodeWriter(writer, self._styles).write_children(root), node)

    def _write_table(self, table: LexborNode, rows: list[list[TableCell]]) -> None:
        caption = " ".join(self._capture_text(child) for child in table.iter() if child.tag == "caption")
        self._writer.write_text(caption)
        header_row_count = len(table.css("thead > tr"))
        write_table(
            self._writer,
            expand_merged_cells(rows),
            caption=make_single_line(caption),
            header_row_count=header_row_count if 0 < header_row_count < len(rows) else None,
        )

    def _get_data_rows(self, table: LexborNode) -> list[list[TableCell]]:
        """Return the rows of `table`, or an empty list if it is a layout table."""
        if table.css_first("td table, th table, td h1, td h2") is not None:
            return []
        rows = [
            list(self._iter_cells(row))
            for row in table.css("tr")
            if not is_hidden_or_struck(self._styles.get_style(row.attributes))
        ]
        if is_layout_table(rows):
            return []
        has_long_cell = any(len(cell.text) > _MAX_CELL_LENGTH for cells in rows for cell in cells)
        return [] if has_long_cell and len(rows) < 10 and table.css_first("th") is None else rows

    def _iter_cells(self, row: LexborNode) -> Iterator[TableCell]:
        for cell in row.iter():
            if cell.tag in ("td", "th"):
                attributes = cell.attributes
                style = self._styles.get_style(attributes)
                if style.get("display") != "none":
                    yield TableCell(
                        "" if is_hidden_or_struck(style) else self._capture_text(cell),
                        *map(partial(_parse_integer, default=1), map(attributes.get, ("colspan", "rowspan"))),
                    )


def _parse_integer(value: str | None, default: int) -> int:
    return int(value[:6]) if value and value.isdecimal() else default


def _get_replaced_text(node: LexborNode, tag: str, attributes: Attributes) -> str | None:
    """Return the text of a line break, image, form control or equation, and None for any other `tag`."""
    match tag:
        case "br":
            return "\n"
        case "img":
            return f" {alt_text} " if len(alt_text := attributes.get("alt") or "") > 1 else ""
        case "input":
            input_type = (attributes.get("type") or "").lower()
            if input_type in ("checkbox", "radio"):
                return " " + format_check_box("checked" in attributes)
            return "" if input_type in _VALUELESS_INPUT_TYPES else f" {attributes.get('value') or ''} "
        case "select":
            options = node.css("option[selected]") or node.css("option")[:1]
            return f" {', '.join(option.text(strip=True) for option in options)} "
        case "math":
            return f" {format_mathml(_convert_to_element(node))} "
    return None


def _convert_to_element(node: LexborNode) -> Element:
    element = Element(node.tag or "", {name: value or "" for name, value in node.attributes.items()})
    element.text = node.text(deep=False)
    element.extend(_convert_to_element(child) for child in node.iter() if child.tag != "-comment")
    return element
