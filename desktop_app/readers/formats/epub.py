"""EPUB books."""

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.readers.decoding import decode_text
from desktop_app.readers.formats import web
from desktop_app.readers.office.zip_package import ZipPackage, iter_texts, resolve_reference
from desktop_app.readers.part_writer import PartWriter
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part


def read_parts(source: SourceFile) -> list[Part]:
    package = ZipPackage(source)
    name = resolve_reference(
        "", next(package.read_xml("META-INF/container.xml").iter("rootfile")).attrib["full-path"]
    )
    book = package.read_xml(name)
    pages = {
        item.get("id"): resolve_reference(name, item.get("href", ""))
        for item in book.iter("item")
        if "html" in item.get("media-type", "")
    }
    spine = [pages[item.get("idref")] for item in book.iter("itemref") if item.get("idref") in pages]
    if "META-INF/encryption.xml" in package:  # it may cover only the fonts
        references = package.read_xml("META-INF/encryption.xml").iter("CipherReference")
        if {resolve_reference("", reference.get("URI", "")) for reference in references} & set(spine):
            raise LeafmarkError(Message("readers.drm_protected"))
    writer = PartWriter()
    for page in dict.fromkeys([*spine, *pages.values()]):  # notes may be outside the spine
        if page in package:
            source.context.on_progress()
            web.write_html(writer, decode_text(package.read_entry(page)))
    return [writer.build_part(title=next(iter_texts(book, "title"), ""))]
