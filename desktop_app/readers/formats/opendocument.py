"""OpenDocument text, spreadsheets, presentations and drawings, zipped or flat."""

import re
from xml.etree.ElementTree import Element

from desktop_app.readers.equations import format_mathml
from desktop_app.readers.format_detection import ZIP_SIGNATURE
from desktop_app.readers.office import number_formats
from desktop_app.readers.office.odf_body import OUT_OF_LINE_TAGS, OdfBodyWriter, iter_rows
from desktop_app.readers.office.sheet_notes import SheetNote
from desktop_app.readers.office.zip_package import ZipPackage, parse_xml
from desktop_app.readers.part_writer import PartWriter, capture_text, make_single_line
from desktop_app.readers.source import SourceFile, make_password_error
from desktop_app.readers.tables import expand_merged_cells, write_table
from desktop_app.text.blocks import Part

_HEADER_FOOTER_TAG = re.compile(r"(?:header|footer)(?:-left|-first)?")

# Only comments, drawings, formatted numbers, hidden rows and unsaved formulas need a second parse.
_NEEDS_XML_PARSE = re.compile(
    rb'<office:annotation|<draw:|"percentage"|"currency"|visibility="(?:collapse|filter)"'
    rb'|office:value="([^"]*)"[^<]*<text:p>(?!\1<)|table:formula="[^"]*"/>'
)


def read_parts(source: SourceFile) -> list[Part]:
    writer = PartWriter()
    if source.read_head(4) != ZIP_SIGNATURE:
        root = parse_xml(source.read_bytes())
        _write_document(writer, root, root, {})
        return [writer.build_part()]
    package = ZipPackage(source)
    manifest = "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read_entry(manifest):
        raise make_password_error()
    content = package.read_entry("content.xml")
    if b"<office:spreadsheet" in content:
        from desktop_app.readers.formats.sheets import read_workbook

        if not _NEEDS_XML_PARSE.search(content):
            return [read_workbook(source, {}, {}, load_merges=False)]
        root = parse_xml(content)
        return [
            read_workbook(
                source, _read_sheet_notes(root), number_formats.read_ods_formats(root), load_merges=False
            )
        ]
    root = parse_xml(content)
    objects = {  # charts, formulas and other embedded objects
        name.removesuffix("/content.xml"): package.read_xml(name)
        for name, entry in package.entries.items()
        if name.endswith("/content.xml") and entry.file_size
    }
    equations = {name: format_mathml(item) for name, item in objects.items() if item.tag == "math"}
    _write_document(
        writer, root, package.read_xml("styles.xml") if "styles.xml" in package else root, equations
    )
    writer.page = None
    for item in objects.values():
        OdfBodyWriter(item, item, {}).write_elements(writer, item.iterfind("body"))
    return [writer.build_part()]


def _write_document(writer: PartWriter, content: Element, styles: Element, equations: dict[str, str]) -> None:
    body = OdfBodyWriter(content, styles, equations)
    # Automatic styles of the two files may have the same names.
    master_body = OdfBodyWriter(styles, styles, equations)
    masters = {master.get("name"): master for master in styles.iter("master-page")}
    declarations = {
        element.get("name"): element.text or ""
        for element in content.iterfind("body/presentation/*")
        if element.tag in ("header-decl", "footer-decl")
    }
    if pages := content.findall("body/*/page"):
        for writer.page, page in enumerate(pages, 1):
            body.write_elements(writer, page)
            for name in ("use-header-name", "use-footer-name"):
                writer.write_once(declarations.get(page.get(name), ""))
            for shape in masters.get(page.get("master-page-name"), ()):
                # The other classes are placeholders, such as "Click to edit the title".
                if shape.tag != "notes" and shape.get("class") in (None, "header", "footer"):
                    writer.write_once(capture_text(master_body.write_elements, [shape]))
        return
    if sheets := content.findall("body/spreadsheet/table"):
        for writer.page, sheet in enumerate(sheets, 1):
            writer.sheet = make_single_line(sheet.get("name", ""))
            write_table(writer, expand_merged_cells(map(body.iter_cells, iter_rows(sheet))), numbered=True)
        return
    body.write_elements(writer, content.iterfind("body"))
    for master in masters.values():
        for header_footer in master:
            if _HEADER_FOOTER_TAG.fullmatch(header_footer.tag):
                writer.write_once(capture_text(master_body.write_elements, header_footer), role="running")


def _read_sheet_notes(content: Element) -> dict[int, list[SheetNote]]:
    notes: dict[int, list[SheetNote]] = {}
    body = OdfBodyWriter(content, content, {})
    for index, sheet in enumerate(content.iterfind("body/spreadsheet/table")):
        notes[index] = [SheetNote(capture_text(body.write_elements, sheet.iterfind("shapes")))]
        row_number = 1
        for row in iter_rows(sheet):
            notes[index] += [
                SheetNote(capture_text(body.write_elements, [element]), row_number)
                for element in row.iterfind("*/*")
                if element.tag in OUT_OF_LINE_TAGS
            ]
            row_number += int(row.get("number-rows-repeated", 1))
        notes[index] = [note for note in notes[index] if note.text]
    return notes
