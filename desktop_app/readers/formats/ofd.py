"""OFD (GB/T 33190), the format of Chinese electronic invoices and official documents."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from desktop_app.readers.office.zip_package import ZipPackage, iter_texts, resolve_reference
from desktop_app.readers.pages import layout
from desktop_app.readers.pages.document import DocumentWriter
from desktop_app.readers.pages.page import Page
from desktop_app.readers.source import SourceFile, make_password_error
from desktop_app.text.blocks import Part


def read_parts(source: SourceFile) -> list[Part]:
    package = ZipPackage(source)
    if "Encryptions.xml" in package:
        raise make_password_error()
    pages: list[Page] = []
    for root in iter_texts(package.read_xml("OFD.xml"), "DocRoot"):
        for fragments in _iter_pages(package, resolve_reference("", root)):
            source.context.on_progress()
            height = max((fragment.bottom for fragment in fragments), default=0)
            pages.append(Page(len(pages) + 1, height, layout.sort_by_line(fragments)))
    writer = DocumentWriter()
    return [writer.build_part(writer.write_pages(pages, source.context.on_progress))]


def _iter_pages(package: ZipPackage, name: str) -> Iterator[list[layout.TextFragment]]:
    document = package.read_xml(name)
    templates = {
        page.get("ID"): list(
            _iter_fragments(package.read_xml(resolve_reference(name, page.attrib["BaseLoc"])))
        )
        for page in document.iter("TemplatePage")
    }
    annotations = {
        page.get("PageID"): resolve_reference(index_name, page.findtext("FileLoc", ""))
        for index_name in (resolve_reference(name, text) for text in iter_texts(document, "Annotations"))
        if index_name in package
        for page in package.read_xml(index_name).iter("Page")
    }
    for page in document.iterfind("Pages/Page"):
        content = package.read_xml(resolve_reference(name, page.attrib["BaseLoc"]))
        fragments = list(_iter_fragments(content))
        for template in content.iter("Template"):
            fragments += templates.get(template.get("TemplateID"), ())
        if (annotations_name := annotations.get(page.get("ID"), "")) in package:
            page_bottom = max((fragment.bottom for fragment in fragments), default=0)
            for line, text in enumerate(
                iter_texts(package.read_xml(annotations_name), "Remark", "TextCode"), 1
            ):
                fragments.append(
                    layout.TextFragment(text, 0, page_bottom + 10 * line, 1, page_bottom + 10 * line + 4)
                )
        yield fragments


def _iter_fragments(page: Element) -> Iterator[layout.TextFragment]:
    for shape in page.iter("TextObject"):
        left, top, *_ = map(float, shape.get("Boundary", "0 0").split())
        scale_x, _, _, scale_y, offset_x, offset_y = map(float, shape.get("CTM", "1 0 0 1 0 0").split())
        size = float(shape.get("Size", 4)) * (abs(scale_y) or 1)
        x = y = 0.0
        for code in shape.iter("TextCode"):
            x, y = float(code.get("X") or x), float(code.get("Y") or y)
            text = code.text or ""
            start, baseline = left + offset_x + x * scale_x, top + offset_y + y * scale_y
            # DeltaX is each step to the next character, with "g 3 1.5" for three steps of 1.5.
            steps = re.findall(r"(?:g\s+(\d+)\s+)?(-?[\d.]+)", code.get("DeltaX", ""))
            widths = [size if character > "\u2e7f" else size / 2 for character in text] or [0]
            advance_width = (
                sum(int(count or 1) * float(step) for count, step in steps) * abs(scale_x) + widths[-1]
            )
            yield layout.TextFragment(
                text,
                start,
                baseline - size,
                start + min(max(advance_width, sum(widths)), 2 * sum(widths)),
                baseline,
                size=size,
            )
