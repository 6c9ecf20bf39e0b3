"""Parses WordprocessingML. office-oxide is not used: it miscounts numbered clauses and drops ruby text."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import takewhile
from xml.etree.ElementTree import Element

from desktop_app.readers.inline_marks import join_runs
from desktop_app.readers.office.docx_runs import SKIPPED_TAGS, DocxStyles, RunFormat, is_enabled
from desktop_app.readers.office.numbering import ListNumbering, get_child_value
from desktop_app.readers.part_writer import PartWriter, capture_text
from desktop_app.readers.tables import TableCell, expand_merged_cells, is_layout_table, write_table

_HEADING = re.compile(r"(?:heading|标题) ?(\d)", re.IGNORECASE)
_TITLE = re.compile("title|标题", re.IGNORECASE)
_CONTENTS = re.compile(r"(?:toc|目录) ?\d", re.IGNORECASE)
_DEFAULT_FORMAT = RunFormat()


class DocxBodyWriter:
    """Writes Word paragraphs and tables. `write_reference` writes the part that a relationship id names."""

    def __init__(
        self, styles: Element, numbering: Element, write_reference: Callable[[PartWriter, str], None]
    ) -> None:
        self._styles = DocxStyles(styles)
        self._numbering = ListNumbering(numbering)
        self._write_reference = write_reference
        self._is_contents_style = cache(self._has_contents_name)
        self._get_inherited_value = cache(self._find_style_value)

    def write_elements(self, writer: PartWriter, elements: Iterable[Element]) -> None:
        for element in elements:
            if element.tag == "p":
                self._write_paragraph(writer, element)
            elif element.tag == "tbl":
                self._write_table(writer, element)
            elif element.tag in ("altChunk", "chart", "relIds"):
                self._write_reference(writer, element.get("r:id") or element.get("r:dm", ""))
            elif element.tag in ("docPr", "textpath"):  # a picture's description; WordArt
                writer.write_text(element.get("descr") or element.get("string", ""))
            elif element.tag not in SKIPPED_TAGS:
                self.write_elements(writer, element)

    def _write_paragraph(self, writer: PartWriter, paragraph: Element) -> None:
        drawings: list[Element] = []
        properties = paragraph.find("pPr")
        style = get_child_value(properties, "pStyle")
        run_format = self._styles.get_run_format(style, _DEFAULT_FORMAT)
        text = join_runs(self._styles.iter_runs(paragraph, run_format, drawings))

        def get_property(path: str) -> str:
            return get_child_value(properties, path) or self._get_inherited_value(style, path)

        is_deleted = not text and (
            paragraph.find("pPr/rPr/del") is not None or is_enabled(paragraph.find("pPr/rPr/vanish"))
        )
        if (list_id := get_property("numPr/numId")) and not is_deleted:
            label = self._numbering.generate_next_label(list_id, int(get_property("numPr/ilvl") or 0))
            text = label + text if text.strip() else text
        level = int(get_property("outlineLvl") or 9) + 1
        if level < 10:
            writer.write_heading(text, level)
        else:
            writer.write_text(text, role="contents" if self._is_contents_style(style) else "body")
        self.write_elements(writer, drawings)

    def _has_contents_name(self, style_id: str | None) -> bool:
        style = next(self._styles.iter_ancestors(style_id), None)
        return bool(_CONTENTS.fullmatch(get_child_value(style, "name") or ""))

    def _find_style_value(self, style_id: str | None, path: str) -> str:
        for depth, style in enumerate(self._styles.iter_ancestors(style_id)):
            if style_value := get_child_value(style, f"pPr/{path}"):
                return style_value
            if path == "outlineLvl":
                name = get_child_value(style, "name") or ""
                if match := _HEADING.fullmatch(name):
                    return str(int(match[1]) - 1)
                if depth == 0 and _TITLE.fullmatch(name):  # Subtitle may be based on Title
                    return "0"
        return ""

    def _write_table(self, writer: PartWriter, table: Element) -> None:
        rows = [
            (row, list(_iter_children(row, "tc")))
            for row in _iter_children(table, "tr")
            if row.find("trPr/del") is None
        ]
        if is_layout_table([cells for _, cells in rows]):
            self.write_elements(writer, (cell for _, cells in rows for cell in cells))
            return
        cell_rows: list[list[TableCell]] = []
        merge_origins: dict[int, tuple[list[TableCell], int]] = {}  # by column: row and index of the cell
        for row, cells in rows:
            column = int(get_child_value(row, "trPr/gridBefore") or 0)
            cell_rows.append(row_cells := [TableCell("", column)] if column else [])
            previous_origins, merge_origins = merge_origins, {}
            for cell in cells:
                text, width = (
                    capture_text(self.write_elements, cell),
                    int(get_child_value(cell, "tcPr/gridSpan") or 1),
                )
                if (
                    get_child_value(cell, "tcPr/vMerge") in ("", "continue")
                    and column in previous_origins
                    and not text
                ):
                    origin, index = merge_origins[column] = previous_origins[column]
                    origin[index] = origin[index]._replace(row_span=origin[index].row_span + 1)
                else:
                    merge_origins[column] = (row_cells, len(row_cells))
                    row_cells.append(TableCell(text, width))
                column += width
        header_rows = list(takewhile(is_enabled, (row.find("trPr/tblHeader") for row, _ in rows)))
        write_table(
            writer,
            expand_merged_cells(cell_rows),
            caption=get_child_value(table, "tblPr/tblCaption") or "",
            header_row_count=len(header_rows) if 0 < len(header_rows) < len(rows) else None,
        )


def _iter_children(parent: Element, tag: str) -> Iterator[Element]:
    """Yield the children of `parent` with `tag`, including those wrapped in a content control."""
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag in ("sdt", "sdtContent", "customXml"):
            yield from _iter_children(child, tag)
