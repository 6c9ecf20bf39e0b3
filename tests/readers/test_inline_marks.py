import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.readers.equations import format_latex
from desktop_app.readers.inline_marks import join_runs
from desktop_app.readers.office import legacy
from desktop_app.readers.office.numbering import format_list_number
from desktop_app.readers.part_writer import capture_text
from desktop_app.text.normalization import NormalizedText, normalize_text
from tests.readers import file_builders
from tests.readers.file_builders import build_word_paragraph, build_word_run, build_xml

# Each case has its runs as (text, mark), and the expected text.
CASES = {
    "superscript": ([("$50", ""), ("1", "super"), ("2", "super"), (" due", "")], "$50¹² due"),
    "subscript": ([("CO", ""), ("2", "sub"), (" V", ""), ("max", "sub")], "CO₂ V_(max)"),
    "ordinal": ([("May 1", ""), ("st", "super")], "May 1st"),
    "struck": ([("rent ", ""), ("900", "strike"), ("950", "")], "rent 950"),
    "hidden": ([("price", ""), (" floor", "hidden"), (" 100", "")], "price 100"),
    "symbol": ([("5 ", ""), ("m", "symbol"), ("g", "")], "5 μg"),
    "dingbat": ([("\uf0fe", "dingbat"), (" Yes ", ""), ("o", "dingbat"), (" No", "")], "☑ Yes ☐ No"),
}
WORD_MARKS = {
    "super": '<w:vertAlign w:val="superscript"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
    "strike": "<w:strike/>",
    "hidden": '<w:rStyle w:val="Secret"/>',
    "symbol": '<w:rFonts w:ascii="Symbol"/>',
    "dingbat": '<w:rFonts w:ascii="Wingdings"/>',
    "": '<w:strike w:val="0"/>',
}
SLIDE_MARKS = {
    "super": 'baseline="30000">',
    "sub": 'baseline="-25000">',
    "strike": 'strike="sngStrike">',
    "symbol": '><a:latin typeface="Symbol"/>',
    "dingbat": '><a:latin typeface="Wingdings"/>',
    "": 'baseline="0"><a:sym typeface="Wingdings"/>',
}
HTML_MARKS = {
    "super": "<sup>{}</sup>",
    "sub": '<span style="vertical-align: sub">{}</span>',
    "strike": "<del>{}</del>",
    "hidden": '<span class="secret">{}</span>',
    "symbol": '<font face="Symbol">{}</font>',
    "dingbat": '<span style="font-family:Wingdings">{}</span>',
    "": "<b>{}</b>",
}
ODF_MARKS = {
    "super": 'style:text-position="super 58%"',
    "sub": 'style:text-position="-33% 58%"',
    "strike": 'style:text-line-through-style="solid"',
    "hidden": 'text:display="none"',
    "symbol": 'style:font-name="Symbol"',
    "dingbat": 'style:font-name="Wingdings"',
    "": 'style:text-position="0% 100%"',
}
RTF_MARKS = {
    "super": "super",
    "sub": "sub",
    "strike": "strike",
    "hidden": "v",
    "symbol": "f1",
    "dingbat": "f2",
    "": "b",
}
RTF_HEADER = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2\fnil Wingdings;}}"
OMML = (
    "<m:oMath xmlns:m='m'><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
    "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
)
MATHML = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"


def build_styled_docx(body):
    styles = (
        '<w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Secret"><w:basedOn w:val="Base"/></w:style>'
        '<w:style w:styleId="a3"><w:name w:val="Title"/></w:style>'
    )
    return file_builders.build_docx(body, ("styles", "s.xml", build_xml("w:styles", styles)))


def build_slide(paragraphs):
    return file_builders.build_pptx([(f"<p:sp><p:txBody>{paragraphs}</p:txBody></p:sp>",)])


def build_odt(body, styles=""):
    return file_builders.build_opendocument("text", body, f"<office:styles>{styles}</office:styles>")


def build_marked_file(extension, runs):
    match extension:
        case "docx":
            content = "".join(
                f"<w:r><w:rPr>{WORD_MARKS[mark]}</w:rPr><w:t>{text}</w:t></w:r>" for text, mark in runs
            )
            return build_styled_docx(f"<w:p>{content}</w:p>")
        case "pptx":
            content = "".join(
                f"<a:r><a:rPr {SLIDE_MARKS[mark]}</a:rPr><a:t>{text}</a:t></a:r>" for text, mark in runs
            )
            return build_slide(f"<a:p>{content}</a:p>")
        case "odt":
            styles = "".join(
                f'<style:style style:name="T{mark}"><style:text-properties {value}/></style:style>'
                for mark, value in ODF_MARKS.items()
            )
            content = "".join(
                f'<text:span text:style-name="T{mark}">{text}</text:span>' for text, mark in runs
            )
            return build_odt(f"<text:p>{content}</text:p>", styles)
        case "rtf":
            content = "".join(f"{{\\{RTF_MARKS[mark]} {text}}}" for text, mark in runs)
            return RTF_HEADER + content.replace("\uf0fe", r"\u-3842\'fe") + r"\par}"
    page = "<style>.secret {display: none}</style><p>" + "".join(
        HTML_MARKS[mark].format(text) for text, mark in runs
    )
    return page if extension == "html" else file_builders.build_epub("", [page])


@pytest.mark.parametrize(
    ("extension", "case"),
    [
        (extension, case)
        for extension in ("docx", "pptx", "odt", "rtf", "html", "epub")
        for case in CASES
        if (extension, case) != ("pptx", "hidden")  # DrawingML has no hidden runs
    ],
)
def test_character_formatting_keeps_its_meaning(text, extension, case):
    runs, expected = CASES[case]
    assert text(f"a.{extension}", build_marked_file(extension, runs)).strip() == expected


@pytest.mark.parametrize("case", ["superscript", "subscript", "struck", "symbol"])
def test_legacy_runs_keep_their_meaning(case):
    marks = {
        "super": {"vertical_align": "superscript"},
        "sub": {"vertical_align": "subscript"},
        "strike": {"strikethrough": True},
        "symbol": {"font_name": "Symbol"},
    }
    runs, expected = CASES[case]
    content = [{"type": "text", "text": text, **marks.get(mark, {})} for text, mark in runs]
    assert capture_text(legacy.write_nodes, [{"type": "paragraph", "content": content}]).strip() == expected


WORD_BOX = (
    '<w:r><w:fldChar><w:ffData><w:checkBox><w:default w:val="1"/>{}</w:checkBox></w:ffData></w:fldChar></w:r>'
)
RTF_BOX = r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres%d\ffdefres1}}}{\fldrslt}}"
CHECK_BOX_FILES = {
    "a.docx": build_styled_docx(
        f"<w:p>{WORD_BOX.format('<w:checked w:val="0"/>')}{build_word_run('Beef ')}"
        f"{WORD_BOX.format('')}{build_word_run('Fish')}</w:p>"
    ),
    "a.html": "<input type=checkbox>Beef <input type=radio checked>Fish<input type=password value=x>",
    "a.rtf": RTF_HEADER + RTF_BOX % 0 + "Beef " + RTF_BOX % 25 + r"Fish\par}",
    "a.odt": build_odt(
        '<office:forms><checkbox id="a"/><checkbox id="b" current-state="checked"/></office:forms>'
        '<text:p><draw:control draw:control="a"/>Beef <draw:control draw:control="b"/>Fish</text:p>'
    ),
}


@pytest.mark.parametrize("name", CHECK_BOX_FILES)
def test_check_boxes_keep_their_state(text, name):
    assert text(name, CHECK_BOX_FILES[name]).strip() == "☐ Beef ☑ Fish"


EQUATION_FILES = {
    "a.docx": build_styled_docx(f"<w:p>{build_word_run('Take 1')}{OMML}</w:p>"),
    "a.pptx": build_slide(f"<a:p><a:r><a:t>Take 1</a:t></a:r><a:m>{OMML}</a:m></a:p>"),
    "a.html": f"Take 1{MATHML}",
    "a.odt": build_odt(
        f"<text:p>Take 1<draw:frame><draw:object>{MATHML}</draw:object></draw:frame></text:p>"
    ),
    "a.rtf": RTF_HEADER + r"Take 1{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 2}}}}}\par}",
}


@pytest.mark.parametrize("name", EQUATION_FILES)
def test_fraction_stays_apart_from_whole_number(text, name):
    assert text(name, EQUATION_FILES[name]).strip() == "Take 1 1/2"


def test_compound_operands_are_parenthesized():
    assert format_latex(r"2\frac{a+b}{c^{2}}") == "2 (a+b)/c²"


def test_rtf_symbol_field_and_escaped_backslash_are_read(text):
    field = r'{\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1\fs24}}'
    assert text("a.rtf", RTF_HEADER + rf"5 {field}g in C:\\b\\v 2\par}}").strip() == r"5 μg in C:\b\v 2"


def test_rtf_binary_image_is_not_rewritten(text):
    content = RTF_HEADER + r"before {\pict\pngblip\bin8 \b\b\v}}}after\par}"
    assert text("a.rtf", content).strip() == "before after"


def test_html_lists_keep_markers(text):
    page = (
        "<ol start=7><li><p>a<ol type=i><li>b<li value=4>c</ol>"
        "<li><s>d</s><li hidden>x<li>e</ol><ul><li>f</ul>"
    )
    assert text("a.html", page).split("\n\n") == ["7. a", "i. b", "iv. c", "9. e", "• f", ""]


def test_html_panel_that_another_rule_displays_is_kept(text):
    css = ".tab{display:none} .tab.active{display:block} @media print{.screen{display:none}}"
    assert text("a.html", f"<style>{css}</style><p class=tab>a<p class=screen>b").split() == ["a", "b"]


def test_odt_lists_and_headings_keep_numbers(text):
    styles = (
        '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" '
        'style:num-suffix="."/><text:list-level-style-number text:level="2" style:num-format="1" '
        'text:display-levels="2"/></text:list-style><text:outline-style><text:outline-level-style '
        'text:level="1" style:num-format="一, 二, 三, ..." style:num-prefix="第" style:num-suffix="章"/>'
        "</text:outline-style>"
    )
    build_list = "<text:list {}><text:list-item><text:p>{}</text:p>{}</text:list-item></text:list>".format
    body = (
        "<text:h>总则</text:h>"
        + build_list('text:style-name="L"', "a", build_list("", "b", ""))
        + build_list('text:style-name="L" text:continue-numbering="true"', "c", "<text:p>d</text:p>")
        + build_list("", "e", "")
    )
    expected = ["第一章 总则", "1. a", "1.1 b", "2. c", "d", "• e", ""]
    assert text("a.odt", build_odt(body, styles)).split("\n\n") == expected


def test_slide_lists_keep_markers(text):
    markers = ['<a:buAutoNum type="alphaLcParenR"/>'] * 2 + ['<a:buChar char="§"/>', ""]
    paragraphs = "".join(f"<a:p><a:pPr>{marker}</a:pPr><a:r><a:t>x</a:t></a:r></a:p>" for marker in markers)
    assert text("a.pptx", build_slide(paragraphs)).split("\n\n") == ["a) x", "b) x", "• x", "x", ""]


def test_docx_bullet_keeps_marker(text):
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/></w:lvl>'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    content = file_builders.build_docx(
        build_word_paragraph("keys", '<w:numPr><w:numId w:val="1"/></w:numPr>'),
        ("numbering", "n.xml", build_xml("w:numbering", numbering)),
    )
    assert text("a.docx", content).strip() == "• keys"


def test_statute_numbers_above_999_are_chinese():
    assert [format_list_number(number, "chineseCounting") for number in (585, 1001, 1010)] == [
        "五百八十五",
        "一千零一",
        "一千零一十",
    ]


def test_docx_title_is_a_heading(passages):
    body = build_word_paragraph("Lease", '<w:pStyle w:val="a3"/>') + build_word_paragraph("Rent is due.")
    assert passages("a.docx", build_styled_docx(body))[-1].heading == "Lease"


def test_xml_declared_as_gbk_is_read(text):
    content = '<?xml version="1.0" encoding="GBK"?><document><body><p>押金两千元</p></body></document>'
    assert text("a.fodt", content.encode("gbk")).strip() == "押金两千元"


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("$50¹²", "$50^12"),
        ("50.¹", "50.^1"),
        ("rent¹", "rent^1"),
        ("9 m² CO₂", "9 m2 co2"),
        ("⻄安⺠宿⻩⻰⻔⼝⾭", "西安民宿黄龙门口青"),
    ],
)
def test_normalization_separates_superscripts_and_maps_radicals(original, expected):
    assert normalize_text(original) == NormalizedText(original).text.lower() == expected


@settings(derandomize=True)
@given(st.integers(0, 10**6), st.integers(0, 999), st.sampled_from(["super", "sub"]))
def test_script_digits_never_merge_with_a_number(base, index, script):
    assert normalize_text(join_runs([(str(base), ""), (str(index), script)])) == f"{base}^{index}"
