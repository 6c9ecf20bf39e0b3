import pytest

from desktop_app import LeafmarkError
from desktop_app.readers.office.numbering import format_list_number
from tests.readers import file_builders
from tests.readers.file_builders import (
    build_drawing_paragraph,
    build_shape,
    build_shape_tree,
    build_word_paragraph,
    build_word_run,
    build_xml,
)

RTF = (
    r"{\rtf1\ansi\ansicpg936 {\header top line\par}Deposit \'d1\'ba\'bd\'f0{\*\annotation ask her} ends\par}"
)


def test_all_docx_parts_are_extracted(text):
    box = f"<w:r><w:pict><w:txbxContent>{build_word_paragraph('boxed')}</w:txbxContent></w:pict></w:r>"
    body = (
        f"<w:p>{build_word_run('The rent ')}{box}<w:del>{build_word_run('was ')}</w:del>"
        f"<w:ins>{build_word_run('is ')}</w:ins>"
        f"<w:r><w:ruby><w:rt>{build_word_run('di')}</w:rt><w:rubyBase>{build_word_run('低')}</w:rubyBase></w:ruby></w:r></w:p>"
        f"<w:sdt><w:sdtContent>{build_word_paragraph('filled in')}</w:sdtContent></w:sdt>"
        '<w:p><w:r><w:drawing><c:chart r:id="r1"/></w:drawing></w:r></w:p><w:altChunk r:id="r2"/>'
    )
    content = file_builders.build_docx(
        body,
        (
            "chart",
            "charts/c.xml",
            build_xml("c:chartSpace", build_drawing_paragraph("charted") + "<c:cat><c:v>North</c:v></c:cat>"),
        ),
        ("aFChunk", "chunk.html", "<p>merged"),
        (
            "footnotes",
            "f.xml",
            build_xml("w:footnotes", f"<w:footnote>{build_word_paragraph('noted')}</w:footnote>"),
        ),
        (
            "comments",
            "c.xml",
            build_xml("w:comments", f'<w:comment w:author="Li">{build_word_paragraph("why")}</w:comment>'),
        ),
        ("header", "h1.xml", build_xml("w:hdr", build_word_paragraph("top"))),
        ("header", "h2.xml", build_xml("w:hdr", build_word_paragraph("top"))),
    )
    expected = "The rent is 低|boxed|filled in|charted\nNorth|merged|noted|Li: why|top|"
    assert text("a.docx", content).replace("\n\n", "|") == expected


def test_clause_numbers_match_word_numbering(passages):
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/>{}</w:lvl>'
    levels = level.format(0, "chineseCounting", "第%1条", "") + level.format(
        1, "decimal", "%1.%2", "<w:isLgl/>"
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'.format
    style = f'<w:style w:styleId="1"><w:name w:val="heading 1"/><w:pPr>{item(0)}</w:pPr></w:style>'
    clause = (
        build_word_paragraph("押金", '<w:pStyle w:val="1"/>')
        + (build_word_paragraph("款", item(1)) + build_word_paragraph("说明")) * 2
    )
    content = file_builders.build_docx(
        clause * 12,
        ("numbering", "n.xml", build_xml("w:numbering", numbering)),
        ("styles", "s.xml", build_xml("w:styles", style)),
    )
    last = passages("a.docx", content)[-1]
    assert (last.heading, last.body.split()) == ("第十二条 押金 › 12.2 款", ["说明"])


def test_format_list_number_supports_each_style():
    assert [format_list_number(n, "chineseCounting") for n in (1, 10, 20, 101, 110)] == [
        "一",
        "十",
        "二十",
        "一百零一",
        "一百一十",
    ]
    assert (format_list_number(14, "upperRoman"), format_list_number(28, "lowerLetter")) == ("XIV", "bb")


def test_vertically_merged_cell_repeats_in_each_row(rows):
    cell = "<w:tc><w:tcPr>{}</w:tcPr>{}</w:tc>".format
    lines = [("", "Method", "Test"), ('<w:vMerge w:val="restart"/>', "blood", "A"), ("<w:vMerge/>", "", "B")]
    table = "".join(
        f"<w:tr>{cell(m, build_word_paragraph(a))}{cell('', build_word_paragraph(b))}</w:tr>"
        for m, a, b in lines
    )
    assert rows("a.docx", file_builders.build_docx(f"<w:tbl>{table}</w:tbl>")) == [
        f"Method: blood; Test: {t}" for t in "AB"
    ]


def test_embedded_workbook_is_a_member(parts):
    content = file_builders.build_docx(
        build_word_paragraph("see"),
        ("package", "embeddings/Book.xlsx", file_builders.build_xlsx({"S": [["inside"]]})),
    )
    assert [(part.member, "inside" in part.text) for part in parts("a.docx", content)][1] == (
        "Book.xlsx",
        True,
    )


def test_all_slide_parts_get_the_slide_number(passages):
    third = (
        f"<p:grpSp>{build_shape('grouped')}</p:grpSp>" + build_shape("Plan", "title"),
        ("notesSlide", "notes/n.xml", build_shape_tree("p:notes", build_shape("spoken", "body"))),
        ("diagramData", "diagrams/d.xml", build_xml("dgm:dataModel", build_drawing_paragraph("smart"))),
        ("comments", "comments/c.xml", build_xml("p:cmLst", "<p:cm><p:text>remark</p:text></p:cm>")),
        (
            "slideLayout",
            "layouts/l.xml",
            build_shape_tree("p:sldLayout", build_shape("firm") + build_shape("Click", "title")),
        ),
    )
    result = passages("a.pptx", file_builders.build_pptx([(build_shape("first"),), ("",), third]))
    assert [(p.page, p.heading, " ".join(p.body.split())) for p in result] == [
        (1, "", "first"),
        (3, "Plan", "grouped spoken smart remark firm"),
    ]


def test_opendocument_text_and_slides_are_extracted(text, passages):
    note = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>noted</text:p>"
    body = f"<text:p>The{note}</text:note-body></text:note><text:s/>rent</text:p>"
    master = "<style:master-page><style:footer><text:p>foot</text:p></style:footer></style:master-page>"
    assert (
        text("a.odt", file_builders.build_opendocument("text", body, master))
        == "The rent\n\nnoted\n\nfoot\n\n"
    )
    slides = (
        "<draw:page/><draw:page><presentation:notes><text:p>spoken</text:p></presentation:notes></draw:page>"
    )
    assert [
        (passage.page, passage.shown)
        for passage in passages("a.odp", file_builders.build_opendocument("presentation", slides))
    ] == [(2, "spoken")]


def test_rtf_header_and_comment_are_extracted(text):
    assert text("a.rtf", RTF) == "Deposit 押金 ends\n\ntop line\n\nask her\n\n"


def test_epub_is_read_in_spine_order(passages):
    result = passages(
        "a.epub", file_builders.build_epub("Book", ["<h1>One</h1><p>first", "<h1>Two</h1><p>second"])
    )
    assert [(p.heading, p.body.strip()) for p in result] == [
        ("Book › One", "first"),
        ("Book › Two", "second"),
    ]


def test_ofd_joins_fragments_of_one_line(passages):
    result = passages(
        "a.ofd", file_builders.build_ofd([[(10, 10, "首页")], [(22, 10, "一千元"), (10, 10, "金额：")]])
    )
    assert [(p.page, p.shown) for p in result] == [(1, "首页"), (2, "金额：一千元")]


WORD_2003 = (
    '<?xml version="1.0"?><w:wordDocument xmlns:w="w">'
    f"{build_word_paragraph('Deposit 押金')}</w:wordDocument>"
)
EXCEL_2003 = (
    '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet>'
    "<Row><Cell><Data>Deposit 押金</Data></Cell></Row></Worksheet></Workbook>"
)
MISNAMED_FILES = {
    "old.DOC": file_builders.build_doc(["Deposit 押金"]),
    "writer.wps": file_builders.build_doc(["Deposit 押金"]),
    "new.wps": file_builders.build_docx(build_word_paragraph("Deposit 押金")),
    "show.dps": file_builders.build_pptx([(build_shape("Deposit 押金"),)]),
    "old.docx": file_builders.build_doc(["Deposit 押金"]),
    "new.doc": file_builders.build_docx(build_word_paragraph("Deposit 押金")),
    "rich.doc": RTF,
    "page.doc": "<html><body>Deposit 押金".encode("utf-16"),
    "saved.doc": "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n<p>Deposit 押金",
    "bare.doc": "Deposit 押金",
    "report.doc": WORD_2003,
    "report.xls": EXCEL_2003,
    "print.docx": file_builders.build_pdf([[(50, 700, "Deposit 押金")]]),
}


@pytest.mark.parametrize("name", MISNAMED_FILES)
def test_format_is_detected_from_content(text, name):
    assert text(name, MISNAMED_FILES[name]).startswith("Deposit 押金")


KEY = f"<{'00' * 32}>"
ENCRYPTED_FILES = {
    "a.docx": file_builders.build_ole_file({"EncryptionInfo": b"x", "EncryptedPackage": b"x"}),
    "a.xls": file_builders.build_ole_file(
        {
            "Workbook": file_builders.build_biff_record(0x809, bytes(16))
            + file_builders.build_biff_record(0x2F, bytes(6))
        }
    ),
    "a.odt": file_builders.build_opendocument("text", "", manifest="<manifest:encryption-data/>"),
    "a.pdf": file_builders.build_pdf(
        [[]], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{KEY}/U{KEY}>>/ID[<00><00>]"
    ),
}


@pytest.mark.parametrize("name", ENCRYPTED_FILES)
def test_encrypted_file_reports_password(parts, name):
    with pytest.raises(LeafmarkError, match="password"):
        parts(name, ENCRYPTED_FILES[name])


@pytest.mark.parametrize("name", ["old.DOC", "new.wps", "show.dps", "print.docx"])
def test_truncated_file_reports_corruption(parts, name):
    with pytest.raises(LeafmarkError, match="Damaged"):
        parts(name, MISNAMED_FILES[name][:300])


@pytest.mark.parametrize("kind", ["pdf", "docx", "xlsx", "pptx", "zip", "png", "epub", "odt", "msg", "ipynb"])
def test_invalid_content_reports_corruption(parts, kind):
    with pytest.raises(LeafmarkError, match="Damaged"):
        parts(f"a.{kind}", "nothing of the kind")
