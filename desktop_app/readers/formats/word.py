"""Word and WPS Writer."""

from xml.etree.ElementTree import Element

from desktop_app.readers.format_detection import ZIP_SIGNATURE
from desktop_app.readers.members import MemberReader
from desktop_app.readers.office import legacy, ooxml
from desktop_app.readers.office.docx import DocxBodyWriter
from desktop_app.readers.office.zip_package import ZipPackage
from desktop_app.readers.part_writer import PartWriter, capture_text
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part


def read_parts(source: SourceFile) -> list[Part]:
    return _read_docx(source) if source.read_head(4) == ZIP_SIGNATURE else [_read_doc(source)]


def _read_doc(source: SourceFile) -> Part:
    writer, sections = PartWriter(), legacy.read_sections(source, "doc")
    legacy.add_list_labels(source, sections)
    for section in sections:
        legacy.write_nodes(writer, section.get("elements", ()))
    for section in sections:
        for name, header_footer in section.items():
            if name.endswith(("header", "footer")) and header_footer:
                writer.write_once(capture_text(legacy.write_nodes, [header_footer]), role="running")
    return writer.build_part()


def _read_docx(source: SourceFile) -> list[Part]:
    package = ZipPackage(source)
    main_part = ooxml.find_main_part(package, "word/document.xml")
    relationships = package.get_relationships(main_part)

    def read_related_parts(kind: str) -> list[Element]:
        return [package.read_xml(name) for part_type, name in relationships.values() if part_type == kind]

    def write_reference(writer: PartWriter, relationship_id: str) -> None:
        kind, name = relationships.get(relationship_id, ("", ""))
        if kind in ooxml.DRAWING_TYPES:
            writer.write_text("\n".join(filter(None, ooxml.iter_drawing_text(package, name))))
        elif kind == "aFChunk":  # a web page or another document, which Word merges in when it opens the file
            chunks = MemberReader(source)
            chunks.add_bytes("chunk.doc", package.read_entry(name))
            writer.write_text("".join(part.text for part in chunks.build_parts(Part())))

    styles, numbering = (
        next(iter(read_related_parts(kind)), Element("")) for kind in ("styles", "numbering")
    )
    writer, body = PartWriter(), DocxBodyWriter(styles, numbering, write_reference)
    body.write_elements(writer, package.read_xml(main_part))
    for kind in ("footnotes", "endnotes", "comments"):
        for note in (note for part in read_related_parts(kind) for note in part):
            text = capture_text(body.write_elements, note)
            writer.write_text(f"{note.get('author')}: {text}" if note.get("author") else text)
    for header_footer in (*read_related_parts("header"), *read_related_parts("footer")):
        writer.write_once(capture_text(body.write_elements, header_footer), role="running")
    return ooxml.add_embedded_parts(source, package, writer.build_part())
