"""PowerPoint and WPS Presentation. Each slide is a page."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from desktop_app.readers.format_detection import ZIP_SIGNATURE
from desktop_app.readers.inline_marks import BULLET, format_bullet
from desktop_app.readers.office import legacy, ooxml
from desktop_app.readers.office.numbering import format_list_number
from desktop_app.readers.office.zip_package import ZipPackage, iter_texts
from desktop_app.readers.part_writer import PartWriter, capture_text
from desktop_app.readers.source import SourceFile
from desktop_app.readers.tables import TableCell, expand_merged_cells, write_table
from desktop_app.text.blocks import Part

_NUMBER_SCHEME = re.compile(r"(alpha|roman)([LU])c")
_NUMBER_PATTERNS = {"ParenBoth": "({}) ", "ParenR": "{}) ", "Plain": "{} "}


def read_parts(source: SourceFile) -> list[Part]:
    return _read_pptx(source) if source.read_head(4) == ZIP_SIGNATURE else [_read_ppt(source)]


def _read_ppt(source: SourceFile) -> Part:
    writer = PartWriter()
    for number, slide in enumerate(legacy.read_sections(source, "ppt"), 1):
        writer.page = None if slide.get("title") == "Slide Master" else number
        # Each slide's title replaces the last one's, whatever its size.
        legacy.write_nodes(writer, ({**node, "level": 1} for node in slide.get("elements", ())))
        legacy.write_nodes(writer, slide.get("speaker_notes", ()))
    return writer.build_part()


def _read_pptx(source: SourceFile) -> list[Part]:
    package, writer = ZipPackage(source), PartWriter()
    main_part = ooxml.find_main_part(package, "ppt/presentation.xml")
    slides = package.get_relationships(main_part)
    visited: set[str] = set()
    for writer.page, slide_id in enumerate(package.read_xml(main_part).iterfind("sldIdLst/sldId"), 1):
        source.context.on_progress()
        if slide := slides.get(slide_id.get("r:id", "")):
            shapes = sorted(
                package.read_xml(slide[1]).iterfind("cSld/spTree/*"), key=lambda s: not _is_title(s)
            )
            _write_elements(writer, shapes, has_bullets=True)
            for text in _iter_related_text(package, slide[1], visited):
                writer.write_text(text)
    return ooxml.add_embedded_parts(source, package, writer.build_part())


def _iter_related_text(package: ZipPackage, name: str, visited: set[str]) -> Iterator[str]:
    """Yield the charts, notes and comments of slide `name`, and its layout's text if not in `visited`."""
    for kind, target in package.get_relationships(name).values():
        if target in visited:
            continue
        if kind in ooxml.DRAWING_TYPES:
            yield "\n".join(filter(None, ooxml.iter_drawing_text(package, target)))
        elif kind == "notesSlide":
            yield capture_text(_write_elements, package.read_xml(target))
        elif kind == "comments":
            comments = package.read_xml(target)
            yield from (*iter_texts(comments, "text"), *map(ooxml.get_paragraph_text, comments.iter("p")))
        elif kind in ("slideLayout", "slideMaster"):
            visited.add(target)
            # Skip placeholders, such as "Click to edit the title".
            shapes = package.read_xml(target).iterfind("cSld/spTree/*")
            yield capture_text(
                _write_elements,
                (
                    shape
                    for shape in shapes
                    if shape.tag != "pic" and _get_placeholder_type(shape) in (None, "ftr")
                ),
            )
            if kind == "slideLayout":
                yield from _iter_related_text(package, target, visited)


def _get_placeholder_type(shape: Element) -> str | None:
    placeholder = shape.find("*/nvPr/ph")
    return None if placeholder is None else placeholder.get("type", "")


def _is_title(shape: Element) -> bool:
    return _get_placeholder_type(shape) in ("title", "ctrTitle")


def _write_elements(writer: PartWriter, elements: Iterable[Element], has_bullets: bool = False) -> None:
    """Write `elements`. With `has_bullets`, the paragraphs of a body placeholder default to a bullet."""
    for element in elements:
        if element.find("*/cNvPr[@hidden='1']") is not None:
            continue
        if element.tag == "txBody":
            writer.write_text(_get_shape_text(element))
        elif element.tag == "sp" and has_bullets and _get_placeholder_type(element) in ("", "body", "obj"):
            writer.write_text(_get_shape_text(element, BULLET))
        elif element.tag == "tbl":
            write_table(writer, expand_merged_cells(map(_iter_cells, element.iterfind("tr"))))
        elif element.tag == "sp" and _is_title(element):
            writer.write_heading(_get_shape_text(element), 1)
        elif element.tag == "cNvPr":
            writer.write_text(element.get("descr", ""))
        elif element.tag not in ("Fallback", "spPr", "timing"):
            _write_elements(writer, element, has_bullets)


def _get_shape_text(element: Element, default_marker: str = "") -> str:
    paragraphs = [
        (item, text) for item in element.iter("p") if (text := ooxml.get_paragraph_text(item)).strip()
    ]
    lines: list[str] = []
    counts: dict[int, int] = {}  # by indent level
    for paragraph, text in paragraphs:
        properties = next(paragraph.iterfind("pPr"), Element("pPr"))
        level = int(properties.get("lvl", 0))
        previous_count = counts.get(level)
        counts = {key: count for key, count in counts.items() if key < level}
        if (numbering := properties.find("buAutoNum")) is not None:
            counts[level] = previous_count + 1 if previous_count else int(numbering.get("startAt", 1))
            marker = _format_number(counts[level], numbering.get("type", ""))
        elif (bullet := properties.find("buChar")) is not None:
            font = next((font.get("typeface") for font in properties.iterfind("buFont")), None)
            marker = format_bullet(bullet.get("char", ""), font)
        else:
            marker = default_marker if len(paragraphs) > 1 and properties.find("buNone") is None else ""
        lines.append(marker + text)
    return "\n\n".join(lines)


def _format_number(number: int, scheme: str) -> str:
    """Return the list marker for `number` in a DrawingML `scheme`, such as "alphaLcParenR"."""
    if scheme.startswith("ea1"):
        return f"{format_list_number(number, 'chineseCounting')}、"
    match = _NUMBER_SCHEME.match(scheme)
    style = f"{'upper' if match[2] == 'U' else 'lower'}-{match[1]}" if match else "decimal"
    pattern = next(
        (pattern for suffix, pattern in _NUMBER_PATTERNS.items() if scheme.endswith(suffix)), "{}. "
    )
    return pattern.format(format_list_number(number, style))


def _iter_cells(row: Element) -> Iterator[TableCell]:
    for cell in row.iterfind("tc"):
        if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
            yield TableCell(_get_shape_text(cell), int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))
