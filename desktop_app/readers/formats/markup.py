"""XML, including what report generators save as .doc and .xls: the XML formats of Office 2003."""

import html
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from desktop_app.readers.decoding import read_text
from desktop_app.readers.office.docx import DocxBodyWriter
from desktop_app.readers.office.zip_package import parse_xml
from desktop_app.readers.part_writer import PartWriter, make_single_line, sanitize_text
from desktop_app.readers.source import SourceFile
from desktop_app.readers.tables import TableRow, write_table
from desktop_app.text.blocks import Block, Part


def read_parts(source: SourceFile) -> list[Part]:
    text = read_text(source)
    writer, head = PartWriter(), text[:4096]
    if "urn:schemas-microsoft-com:office:spreadsheet" in head:
        for writer.page, sheet in enumerate(parse_xml(text.lstrip()).iter("Worksheet"), 1):
            writer.sheet = make_single_line(sheet.get("Name", ""))
            writer.write_heading(writer.sheet, 1)
            write_table(writer, _iter_rows(sheet), numbered=True)
    elif "<w:wordDocument" in head or "<pkg:package" in head:
        root = parse_xml(text.lstrip())
        styles, numbering = (next(root.iter(tag), Element("")) for tag in ("styles", "numbering"))
        DocxBodyWriter(styles, numbering, lambda *_: None).write_elements(writer, root)
    else:
        unescaped = sanitize_text(html.unescape(text)) if "&" in text else text
        return [Part(unescaped, [Block(0, len(unescaped))], verbatim=unescaped == text)]
    return [writer.build_part()]


def _iter_rows(sheet: Element) -> Iterator[TableRow]:
    number = 0
    for row in sheet.iter("Row"):
        number = int(row.get("Index", number + 1))
        cells: list[str] = []
        for cell in row.iter("Cell"):
            cells += [""] * (min(int(cell.get("Index", 0)), 16384) - 1 - len(cells))
            cells.append(make_single_line("".join(cell.itertext())).removesuffix("T00:00:00.000"))
            cells += [""] * min(int(cell.get("MergeAcross", 0)), 256)
        yield TableRow(number, cells)
