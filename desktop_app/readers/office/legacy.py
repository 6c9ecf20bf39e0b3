"""Reads the binary Word and PowerPoint formats through the document tree of office-oxide."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import anydoc
import office_oxide

from desktop_app.readers.formats.rtf import iter_labeled_blocks
from desktop_app.readers.inline_marks import BULLET, Run, Script, decode_symbols, join_runs
from desktop_app.readers.part_writer import PartWriter, capture_text, remove_whitespace
from desktop_app.readers.source import SourceFile, make_password_error
from desktop_app.readers.tables import TableCell, expand_merged_cells, is_layout_table, write_table

OfficeNode = dict[str, Any]  # a key is left out where it has its default
_SCRIPTS: dict[str, Script] = {"superscript": "super", "subscript": "sub"}


def read_sections(source: SourceFile, kind: Literal["doc", "ppt"]) -> list[OfficeNode]:
    """Return the sections of a Word file, or the slides of a presentation."""
    try:
        return list(office_oxide.Document.from_bytes(source.read_bytes(), kind).to_ir().get("sections", ()))
    except office_oxide.OfficeOxideError as error:
        if re.search("encrypted|password", str(error)):
            raise make_password_error() from error
        raise


def add_list_labels(source: SourceFile, sections: list[OfficeNode]) -> None:
    """Set "label" on the list paragraphs in `sections`, from anydoc. office-oxide omits list numbers."""
    paragraphs = list(
        _iter_list_paragraphs(node for section in sections for node in section.get("elements", ()))
    )
    if not paragraphs:
        return
    try:
        blocks = anydoc.to_document(source.read_bytes(), "doc").blocks
    except anydoc.ConvertError:  # such as Word 6; the items keep a bullet
        return
    labels: defaultdict[str, deque[str]] = defaultdict(deque)
    for label, block in iter_labeled_blocks(blocks, enters_tables=True):
        if label:
            labels[remove_whitespace(_get_unformatted_text(block.content))].append(label)
    for paragraph in paragraphs:
        text = "".join(run.get("text", "") for run in paragraph.get("content", ()))
        if matches := labels.get(remove_whitespace(text)):
            paragraph["label"] = matches.popleft()


def _get_unformatted_text(runs: Iterable[anydoc.Inline] | None) -> str:
    return "".join(run.text or _get_unformatted_text(run.content) for run in runs or ())


def _iter_list_paragraphs(nodes: Iterable[OfficeNode], is_in_list: bool = False) -> Iterator[OfficeNode]:
    for node in nodes:
        if node.get("type") in ("heading", "paragraph"):
            yield from [node] * is_in_list
        elif not isinstance(node.get("content"), str):
            children = [*_get_children(node), *node.get("rows", ()), *node.get("cells", ())]
            yield from _iter_list_paragraphs(children, is_in_list or "items" in node)


def _get_children(node: OfficeNode) -> list[OfficeNode]:
    return [*node.get("content", ()), *node.get("items", ()), *filter(None, [node.get("nested")])]


def _iter_runs(runs: Iterable[OfficeNode]) -> Iterator[Run]:
    for run in runs:
        if run["type"] == "line_break":
            yield "\n", ""
        elif not run.get("strikethrough"):
            text = decode_symbols(run.get("text", ""), run.get("font_name"))
            yield text, _SCRIPTS.get(run.get("vertical_align", ""), "")


def write_nodes(writer: PartWriter, nodes: Iterable[OfficeNode], default_label: str = "") -> None:
    for node in nodes:
        kind, content = node.get("type"), node.get("content", ())
        if kind in ("heading", "paragraph"):
            text = join_runs(_iter_runs(content))
            text = node.get("label", default_label) + text if text.strip() else ""
            if kind == "heading":
                writer.write_heading(text, node.get("level", 1))
            else:
                writer.write_text(text)
        elif kind == "table":
            rows = [row.get("cells", ()) for row in node.get("rows", ())]
            if is_layout_table(rows):
                write_nodes(writer, (cell for cells in rows for cell in cells))
            else:
                write_table(writer, expand_merged_cells(map(_convert_cell, cells) for cells in rows))
        elif isinstance(content, str):
            writer.write_text(content)
        else:  # a text box, note, comment, list or list item
            write_nodes(writer, _get_children(node), BULLET if "items" in node else default_label)


def _convert_cell(cell: OfficeNode) -> TableCell:
    return TableCell(
        capture_text(write_nodes, cell.get("content", ())), cell.get("col_span", 1), cell.get("row_span", 1)
    )
