"""Builds PDFs from content stream operators. Pages are 612 by 792 points, with y from the bottom."""

# Courier glyphs are all 0.6 em wide, so tests can align text without font metrics.
FONTS = {
    "regular": "Courier",
    "bold": "Courier-Bold",
    "italic": "Courier-Oblique",
    "symbol": "Symbol",
    "wingdings": "Wingdings",
}
CHINESE_FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)"
    "/Supplement 2>>>>]>>"
)
IMAGE = "q 612 0 0 792 0 0 cm BI /W 1/H 1/CS/G/BPC 8/F/AHx ID f0> EI Q\n"


def draw_text(x, y, text, font="regular", size=10, align="left", state=""):
    if max(text, default="") > "\xff":
        font, data, width = "chinese", text.encode("gbk"), size * len(text.encode("gbk")) / 2
    else:
        data, width = text.encode("latin-1"), 0.6 * size * len(text)
    x -= width * {"left": 0, "center": 0.5, "right": 1}[align]
    return f"q BT {state} /{font} {size} Tf {x} {y} Td <{data.hex()}> Tj ET Q\n"


def draw_lines(y, lines, x=50, spacing=13, **style):
    return "".join(draw_text(x, y - spacing * index, line, **style) for index, line in enumerate(lines))


def draw_rule(left, bottom, right, top):
    return f"{left} {bottom} m {right} {top} l S\n"


def draw_rows(y, rows, right_edges=(330, 430, 530), **style):
    """Draw `rows` with the first cell at the left margin, and the others aligned to `right_edges`."""
    return "".join(
        draw_text(50, y - 14 * index, label, **style)
        + "".join(
            draw_text(edge, y - 14 * index, cell, align="right", **style)
            for edge, cell in zip(right_edges, cells, strict=False)
        )
        for index, (label, *cells) in enumerate(rows)
    )


def draw_grid(y, rows, edges=(50, 200, 350, 500), row_height=30):
    """Draw `rows` in stroked cells. None extends the cell on its left, and a newline wraps text."""
    content = ""
    for index, row in enumerate(rows):
        top = y - row_height * index
        starts = [column for column, cell in enumerate(row) if cell is not None]
        for start, end in zip(starts, [*starts[1:], len(row)], strict=True):
            content += f"{edges[start]} {top - row_height} {edges[end] - edges[start]} {row_height} re S\n"
            content += draw_lines(top - 12, row[start].split("\n"), edges[start] + 3, 11)
    return content


def build_pdf(*pages, annotations=(), bookmarks=(), title=""):
    """`annotations` are dictionary entries on the first page. `bookmarks` are (title, page index) pairs."""
    objects = ["", ""]

    def add_object(body):
        objects.append(body)
        return f"{len(objects)} 0 R"

    fonts = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in FONTS.items())
    resources = add_object(f"<</Font<<{fonts}/chinese {CHINESE_FONT}>>>>")
    annotation_list = " ".join(add_object(f"<</Type/Annot{entries}>>") for entries in annotations)
    page_references = []
    for content in pages:
        stream = add_object(f"<</Length {len(content)}>>stream\n{content}\nendstream")
        entries = (
            f"/Contents {stream}/Resources {resources}/Annots[{'' if page_references else annotation_list}]"
        )
        page_references.append(add_object(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{entries}>>"))
    following = "null"
    for name, index in reversed(bookmarks):
        following = add_object(f"<</Title({name})/Dest[{page_references[index]}/Fit]/Next {following}>>")
    objects[0] = (
        f"<</Type/Catalog/Pages 2 0 R/Outlines<</First {following}>>/AcroForm<</Fields[{annotation_list}]>>>>"
    )
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(page_references)}]>>"
    info = add_object(f"<</Title({title})>>")
    data, xref = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        xref += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info {info}>>\nstartxref\n{len(data)}\n%%EOF\n"
    return (data + xref + trailer).encode()
