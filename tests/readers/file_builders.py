"""Builds documents for the tests and the benchmark, following each format's specification."""

import io
import struct
import zipfile
from email.message import EmailMessage
from xml.sax.saxutils import escape

from PIL import Image, ImageDraw, ImageFont

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:a="{OFFICE}/drawingml/2006/main" '
    f'xmlns:p="{OFFICE}/presentationml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships" '
    f'xmlns:c="{OFFICE}/drawingml/2006/chart" xmlns:dgm="{OFFICE}/drawingml/2006/diagram" '
    f'xmlns:wp="{OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:v="urn:schemas-microsoft-com:vml" '
    f'xmlns="{OFFICE}/spreadsheetml/2006/main"'
)


def build_zip(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def build_xml(root, body):
    return f'<?xml version="1.0" encoding="UTF-8"?><{root} {NAMESPACES}>{body}</{root}>'


def build_relationships(*pairs):
    """Relationships, given as (type, target). Their ids are r1, r2 and so on."""
    items = "".join(
        f'<Relationship Id="r{n}" Target="{target}" '
        f'Type="{OFFICE}/officeDocument/2006/relationships/{kind}"/>'
        for n, (kind, target) in enumerate(pairs, 1)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{items}</Relationships>'


def _build_package(main, kind, entries):
    types = (
        f'<Types xmlns="{OFFICE}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="text/xml"/>'
        f'<Override PartName="/{main}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.{kind}.main+xml"/>'
        "</Types>"
    )
    return build_zip(
        {
            "[Content_Types].xml": types,
            "_rels/.rels": build_relationships(("officeDocument", main)),
            **entries,
        }
    )


def build_word_run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def build_word_paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{build_word_run(text)}</w:p>"


def build_word_table(rows):
    cells = ("".join(f"<w:tc>{build_word_paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def build_docx(body, *parts):
    """Each part is (type, name under word/, content)."""
    entries = {f"word/{name}": content for _, name, content in parts}
    entries["word/document.xml"] = build_xml("w:document", f"<w:body>{body}</w:body>")
    entries["word/_rels/document.xml.rels"] = build_relationships(*((kind, name) for kind, name, _ in parts))
    return _build_package("word/document.xml", "wordprocessingml.document", entries)


def build_drawing_paragraph(text):
    return f"<a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p>"


def build_shape(text, placeholder=""):
    role = f'<p:ph type="{placeholder}"/>' if placeholder else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="2" name=""/><p:cNvSpPr/><p:nvPr>{role}</p:nvPr></p:nvSpPr><p:spPr/>'
        f"<p:txBody><a:bodyPr/>{build_drawing_paragraph(text)}</p:txBody></p:sp>"
    )


def build_shape_tree(root, body):
    return build_xml(root, f"<p:cSld><p:spTree>{body}</p:spTree></p:cSld>")


def build_pptx(slides):
    """Each slide is its shapes, then its parts as (type, name under ppt/, content)."""
    entries = {}
    for n, (body, *parts) in enumerate(slides, 1):
        entries[f"ppt/slides/slide{n}.xml"] = build_shape_tree("p:sld", body)
        entries[f"ppt/slides/_rels/slide{n}.xml.rels"] = build_relationships(
            *((kind, f"../{name}") for kind, name, _ in parts)
        )
        entries |= {f"ppt/{name}": content for _, name, content in parts}
    numbers = range(1, len(slides) + 1)
    references = "".join(f'<p:sldId id="{255 + n}" r:id="r{n}"/>' for n in numbers)
    entries["ppt/presentation.xml"] = build_xml("p:presentation", f"<p:sldIdLst>{references}</p:sldIdLst>")
    entries["ppt/_rels/presentation.xml.rels"] = build_relationships(
        *(("slide", f"slides/slide{n}.xml") for n in numbers)
    )
    return _build_package("ppt/presentation.xml", "presentationml.presentation", entries)


def _build_cell(value, reference):
    if isinstance(value, str):
        return f'<c r="{reference}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
    if isinstance(value, int | float):
        return f'<c r="{reference}"><v>{value}</v></c>'
    return f'<c r="{reference}" s="1"><v>{value.toordinal() - 693594}</v></c>'  # a date


def build_xlsx(sheets, trailing_content="", parts=()):
    """Return a workbook. `trailing_content` follows the first sheet's cells; `parts` are (type, name,
    content).
    """
    entries = {f"xl/{name}": content for _, name, content in parts}
    entries["xl/worksheets/_rels/sheet1.xml.rels"] = build_relationships(
        *((kind, f"../{name}") for kind, name, _ in parts)
    )
    for n, rows in enumerate(sheets.values(), 1):
        data = "".join(
            f'<row r="{r}">'
            + "".join(_build_cell(v, f"{chr(65 + c)}{r}") for c, v in enumerate(row))
            + "</row>"
            for r, row in enumerate(rows, 1)
        )
        entries[f"xl/worksheets/sheet{n}.xml"] = build_xml(
            "worksheet", f"<sheetData>{data}</sheetData>{trailing_content * (n == 1)}"
        )
    references = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1)
    )
    entries["xl/workbook.xml"] = build_xml("workbook", f"<sheets>{references}</sheets>")
    entries["xl/_rels/workbook.xml.rels"] = build_relationships(
        *(("worksheet", f"worksheets/sheet{n + 1}.xml") for n in range(len(sheets)))
    )
    entries["xl/styles.xml"] = build_xml(
        "styleSheet", '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
    )
    return _build_package("xl/workbook.xml", "spreadsheetml.sheet", entries)


def build_opendocument(kind, body, masters="", manifest=""):
    """`kind` is text, spreadsheet or presentation."""
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "draw", "style", "presentation", "manifest")
    )
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return build_zip(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {namespaces}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {namespaces}>{masters}</office:document-styles>",
            "META-INF/manifest.xml": f"<manifest:manifest {namespaces}>{manifest}</manifest:manifest>",
        }
    )


def build_opendocument_table(name, rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    return f'<table:table table:name="{name}">{lines}</table:table>'


def build_epub(title, chapters, extra=None):
    numbers = range(len(chapters))
    items = "".join(
        f'<item id="c{n}" href="c%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers[::-1]
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return build_zip(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
            "book/book.opf": f"<package><title>{title}</title>{items}{spine}</package>",
            **{
                f"book/c {n}.xhtml": f"<html><head><title/></head><body>{chapters[n]}</body></html>"
                for n in numbers
            },
            **(extra or {}),
        }
    )


def build_ofd(pages):
    """Each page is a list of (x, y, text), in millimetres."""
    template = '<TextObject Boundary="{} {} 99 5" Size="4"><TextCode X="0" Y="4">{}</TextCode></TextObject>'
    references = "".join(f'<Page ID="{n}" BaseLoc="Pages/{n}.xml"/>' for n in range(len(pages)))
    entries = {
        f"Doc_0/Pages/{n}.xml": f"<Page>{''.join(template.format(*text) for text in page)}</Page>"
        for n, page in enumerate(pages)
    }
    entries["OFD.xml"] = (
        '<OFD xmlns="http://www.ofdspec.org/2016"><DocRoot>Doc_0/Document.xml</DocRoot></OFD>'
    )
    entries["Doc_0/Document.xml"] = f"<Document><Pages>{references}</Pages></Document>"
    return build_zip(entries)


def build_mail(subject, body, attachments=()):
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = subject, "张伟 <wei@example.com>", "li@example.com"
    message["Date"] = "Tue, 05 Mar 2024 12:00:00 +0000"
    message.set_content(body)
    for name, data in attachments:
        if isinstance(data, EmailMessage):
            message.add_attachment(data)
        else:
            message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message


def build_text_image(lines, size=(900, 300), font=None):
    image = Image.new("RGB", size, "white")
    for n, line in enumerate(lines):
        ImageDraw.Draw(image).text((60, 50 + 70 * n), line, "black", font or ImageFont.load_default(36))
    return image


def encode_image(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def build_pdf(pages, page_entries="", catalogue="", trailer=""):
    """A page, 612 by 792, is a list of (x, y from the bottom, text) and of pictures, which fill it."""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalogue}>>".encode(),
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font"
        b"/Subtype/CIDFontType0/BaseFont/STSong-Light"
        b"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>",
    ]

    def add_stream(entries, data):
        objects.append(f"<<{entries}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream")
        return len(objects)

    page_references = []
    for page in pages:
        content = pictures = ""
        for item in page:
            if isinstance(item, Image.Image):
                dictionary = (
                    f"/Width {item.width}/Height {item.height}/ColorSpace/DeviceRGB/BitsPerComponent 8"
                )
                number = add_stream(
                    f"/Subtype/Image{dictionary}/Filter/DCTDecode", encode_image(item, "JPEG")
                )
                pictures += f"/I{number} {number} 0 R"
                content += f"q 612 0 0 792 0 0 cm /I{number} Do Q\n"
            else:
                x, y, text = item
                font = "A" if text.isascii() else "B"
                content += f"BT /{font} 11 Tf {x} {y} Td <{text.encode('gbk').hex()}> Tj ET\n"
        resources = f"/Resources<</Font<</A 3 0 R/B 4 0 R>>/XObject<<{pictures}>>>>"
        dictionary = (
            f"/MediaBox[0 0 612 792]{resources}/Contents {add_stream('', content.encode())} 0 R{page_entries}"
        )
        objects.append(f"<</Type/Page/Parent 2 0 R{dictionary}>>".encode())
        page_references.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Count {len(page_references)}/Kids[{' '.join(page_references)}]>>".encode()
    data, xref = bytearray(b"%PDF-1.4\n"), f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        xref += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    ending = f"trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF\n"
    return bytes(data) + (xref + ending).encode()


def build_ole_file(tree):
    """An OLE compound file of up to 6 MB. `tree` maps names to bytes, or to more such maps."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    large, small = (bytearray(), []), (bytearray(), [])

    def store_stream(data, area, unit):
        sectors, chain = area
        first, count = len(chain), -(-len(data) // unit)
        sectors += data.ljust(count * unit, b"\0")
        chain += [*range(first + 1, first + count), end][:count]
        return first if count else end

    entries = [["Root Entry", 5, free, free, end, 0]]  # name, type, next, child, start, size

    def add_entries(children, parent):
        previous = None
        for name in sorted(children, key=lambda name: (len(name), name.upper())):
            entry, value = [name, 1, free, free, 0, 0], children[name]
            (previous or parent)[2 if previous else 3] = len(entries)
            entries.append(previous := entry)
            if isinstance(value, dict):
                add_entries(value, entry)
            else:
                entry[1], entry[5] = 2, len(value)
                entry[4] = (
                    store_stream(value, small, 64) if len(value) < 4096 else store_stream(value, large, 512)
                )

    def pack_table(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers) + b"\xff" * (-4 * len(numbers) % 512)

    add_entries(tree, entries[0])
    entries[0][4:] = store_stream(bytes(small[0]), large, 512), len(small[0])
    small_table = store_stream(pack_table(small[1]), large, 512)
    listing = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, *rest)
        for name, kind, *rest in entries
    )
    directory = store_stream(listing, large, 512)
    used, count = len(large[1]), -(-len(large[1]) // 127)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<8I", count, directory, 0, 4096, small_table, -(-len(small[1]) // 128), end, 0)
    header += struct.pack(f"<{count}I", *range(used, used + count))
    return header.ljust(512, b"\xff") + bytes(large[0]) + pack_table(large[1] + [0xFFFFFFFD] * count)


def build_outlook_item(texts, header_size=32, **more):
    """The streams of a .msg file's mail or attachment. `texts` maps property ids to strings or bytes."""
    streams = {"__properties_version1.0": bytes(header_size), **more}
    for key, value in texts.items():
        kind, data = ("001F", value.encode("utf-16-le")) if isinstance(value, str) else ("0102", value)
        streams[f"__substg1.0_{key:04X}{kind}"] = data
    return streams


def build_biff_record(kind, body=b""):
    return struct.pack("<HH", kind, len(body)) + body


def build_xls(name, rows, trailing_content=b"", styles=b""):
    """Return an Excel 97 workbook with one sheet of strings. `trailing_content` holds more records for it."""

    def build_bof_record(kind):
        return build_biff_record(0x809, struct.pack("<HH12x", 0x600, kind))

    def build_globals(offset):
        sheet = struct.pack("<IHBB", offset, 0, len(name), 1) + name.encode("utf-16-le")
        return (
            build_bof_record(5)
            + build_biff_record(0x42, struct.pack("<H", 1200))
            + styles
            + build_biff_record(0x85, sheet)
            + build_biff_record(0xA)
        )

    cells = b"".join(
        build_biff_record(0x204, struct.pack("<4HB", r, c, 0, len(text), 1) + text.encode("utf-16-le"))
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    )
    return build_ole_file(
        {
            "Workbook": build_globals(len(build_globals(0)))
            + build_bof_record(0x10)
            + cells
            + trailing_content
            + build_biff_record(0xA)
        }
    )


def build_doc(paragraphs):
    """A Word 97 file whose text is one piece."""
    text = "".join(f"{line}\r" for line in paragraphs).encode("utf-16-le")
    pieces = struct.pack("<BI2IHIH", 2, 16, 0, len(text) // 2, 0, 1024, 0)
    head = bytearray(1024)
    for offset, layout, values in (
        (0, "<HH", (0xA5EC, 0xC1)),
        (32, "<H28xH", (14, 22)),
        (76, "<I", (len(text) // 2,)),
        (152, "<H", (93,)),
        (418, "<II", (0, len(pieces))),
    ):
        struct.pack_into(layout, head, offset, *values)
    return build_ole_file({"WordDocument": bytes(head) + text, "0Table": pieces})
