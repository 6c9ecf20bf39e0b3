"""Writes the paragraphs, lists and tables of OpenDocument content."""

from collections.abc import Iterable, Iterator, Mapping
from xml.etree.ElementTree import Element

from desktop_app.readers.equations import format_mathml
from desktop_app.readers.inline_marks import Run, decode_symbols, format_check_box, join_runs
from desktop_app.readers.office.odf_styles import ListCounter, OdfStyles, TextFormat
from desktop_app.readers.part_writer import PartWriter, capture_text
from desktop_app.readers.tables import TableCell, expand_merged_cells, write_table

# These stand inside a paragraph, and are written after it so as not to break its sentence.
OUT_OF_LINE_TAGS = {"note", "annotation", "frame", "custom-shape", "g", "rect", "text-box"}
_SKIPPED_TAGS = frozenset(
    "tracked-changes binary-data page-number page-count note-citation ruby-text number forms".split()
)
_MAX_CELL_REPEATS = 1024
_DEFAULT_FORMAT = TextFormat()


class OdfBodyWriter:
    """`equations` maps the directory of each embedded formula to its text."""

    def __init__(self, content: Element, styles: Element, equations: Mapping[str, str]) -> None:
        self._styles, self._equations = OdfStyles(styles, content), equations
        self._check_boxes = {
            control.get("id"): format_check_box(
                control.get("current-state") == "checked" or control.get("current-selected") == "true"
            )
            for forms in content.iter("forms")
            for control in forms.iter()
            if control.tag in ("checkbox", "radio")
        }

    def write_elements(self, writer: PartWriter, elements: Iterable[Element]) -> None:
        for element in elements:
            if element.tag in ("p", "h"):
                self._write_paragraph(writer, element)
            elif element.tag == "list":
                self._write_list(writer, element, self._styles.get_list_counter(element), 1)
            elif element.tag == "table" and len(rows := list(iter_rows(element))) > 1:
                header_row_count = len(element.findall("table-header-rows/table-row"))
                write_table(
                    writer,
                    expand_merged_cells(map(self.iter_cells, rows)),
                    header_row_count=header_row_count if 0 < header_row_count < len(rows) else None,
                )
            elif element.tag == "frame" and element.get("class") == "title":
                writer.write_heading(capture_text(self.write_elements, element), 1)
            elif element.tag in ("title", "desc") and element.text:
                writer.write_text(element.text)
            elif element.tag in ("frame", "math") and (equation := self._get_equation(element)):
                writer.write_text(equation)
            elif element.tag not in _SKIPPED_TAGS and element.get("display") != "none":
                self.write_elements(writer, element)

    def iter_cells(self, row: Element) -> Iterator[TableCell]:
        for cell in row.iterfind("table-cell"):
            spans = (int(cell.get(f"number-{axis}-spanned", 1)) for axis in ("columns", "rows"))
            repeat_count = min(int(cell.get("number-columns-repeated", 1)), _MAX_CELL_REPEATS)
            text = cell.get("date-value") or capture_text(self.write_elements, cell)
            yield from [TableCell(text, *spans)] * repeat_count

    def _write_list(self, writer: PartWriter, element: Element, counter: ListCounter, depth: int) -> None:
        for item in element:
            for index, child in enumerate(item):
                if child.tag == "list":
                    self._write_list(writer, child, counter, depth + 1)
                elif child.tag not in ("p", "h"):
                    self.write_elements(writer, [child])
                elif item.tag == "list-item" and all(
                    other.tag in ("number", "soft-page-break") for other in item[: min(index, 3)]
                ):
                    is_outline = child.tag == "h" and not counter.has_level(depth)
                    label = (
                        None if is_outline else counter.generate_next_label(depth, item.get("start-value"))
                    )
                    self._write_paragraph(writer, child, label)
                else:
                    self._write_paragraph(writer, child, "")

    def _write_paragraph(self, writer: PartWriter, paragraph: Element, label: str | None = None) -> None:
        """Write `paragraph` after `label`. If `label` is None, a heading gets its outline number."""
        if (marker := paragraph.find("hidden-paragraph")) is not None and marker.get("is-hidden") == "true":
            return
        deferred: list[Element] = []
        text = join_runs(self._iter_runs(paragraph, _DEFAULT_FORMAT, deferred))
        style = paragraph.get("style-name")
        level = int(paragraph.get("outline-level") or 1) if paragraph.tag == "h" else 0
        if (
            label is None
            and level
            and self._styles.outline.has_level(level)
            and paragraph.get("is-list-header") != "true"
            and self._styles.get_attribute(style, "list-style-name") != ""
        ):
            label = self._styles.outline.generate_next_label(level, paragraph.get("start-value"))
        if label and text.strip():
            text = label + text
        if level or "Title" in (style, self._styles.get_attribute(style, "parent-style-name")):
            writer.write_heading(text, level)
        else:
            writer.write_text(text)
        self.write_elements(writer, deferred)

    def _iter_runs(self, element: Element, inherited: TextFormat, deferred: list[Element]) -> Iterator[Run]:
        text_format = self._styles.get_text_format(element.get("style-name"), inherited)
        script, font, is_struck, is_hidden = text_format
        is_current = not (is_struck or is_hidden)
        if element.text and is_current:
            yield decode_symbols(element.text, font), script
        for child in element:
            tag = child.tag
            if tag == "frame" and (equation := self._get_equation(child)):
                yield equation * is_current, "math"
            elif tag in OUT_OF_LINE_TAGS or (tag != "a" and child.find("p") is not None):
                deferred += [child] * is_current
            elif tag in ("s", "tab", "line-break"):
                yield "\n" if tag == "line-break" else " ", ""
            elif tag == "control":
                yield self._check_boxes.get(child.get("control"), "") * is_current, ""
            elif tag == "fieldmark" and child.get("type", "").endswith("FORMCHECKBOX"):
                is_checked = child.find("param[@name='Checkbox_Checked'][@value='true']") is not None
                yield format_check_box(is_checked) * is_current, ""
            elif tag not in _SKIPPED_TAGS and child.get("is-hidden") != "true":
                yield from self._iter_runs(child, text_format, deferred)
            if child.tail and is_current:
                yield decode_symbols(child.tail, font), script

    def _get_equation(self, frame: Element) -> str:
        if (math := frame if frame.tag == "math" else frame.find("object/math")) is not None:
            return format_mathml(math)
        link = frame.find("object")
        return (
            ""
            if link is None
            else self._equations.get(link.get("href", "").removeprefix("./").rstrip("/"), "")
        )


def iter_rows(table: Element) -> Iterator[Element]:
    for child in table:
        if child.tag == "table-row":
            yield child
        elif child.tag in ("table-header-rows", "table-rows", "table-row-group"):
            yield from iter_rows(child)
