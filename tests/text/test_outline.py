"""Sections, and the passages that follow them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.readers.formats.markdown import parse_markdown
from desktop_app.text.analysis import analyze_part
from desktop_app.text.blocks import Block, Part
from desktop_app.text.lexicon import load_lexicon
from desktop_app.text.passages import split_passages
from desktop_app.text.section_numbers import normalize_section_number


def analyze_text(text, name="a.txt"):
    part = parse_markdown(text) if name.endswith(".md") else Part(text, [Block(0, len(text))], verbatim=True)
    analyze_part(part, name)
    return part


def get_paths(text, name="a.txt"):
    """Return each section's number or title, after those of its ancestors."""
    paths = []
    for section in analyze_text(text, name).structure.sections:
        prefix = "" if section.parent is None else f"{paths[section.parent]}/"
        paths.append(prefix + (section.number or section.title))
    return paths


def get_section_text(text, number):
    section = next(section for section in analyze_text(text).structure.sections if section.number == number)
    return text[section.start : section.end]


@pytest.mark.parametrize("key", load_lexicon("structure")["patterns"])
def test_lexicon_pattern_agrees_with_examples(key):
    entry = load_lexicon("structure")["patterns"][key]
    assert all(re.search(entry["regex"], example) for example in entry["matches"])
    assert not any(re.search(entry["regex"], example) for example in entry["non_matches"])


@pytest.mark.parametrize(
    ("written", "expected"), [("10.07", "10.7"), ("IV", "4"), ("三十九", "39"), ("(a)", "a"), ("（二）", "2")]
)
def test_section_number_is_normalized(written, expected):
    assert normalize_section_number(written) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "1. Rent\n1.1 Rent is due monthly.\n1.2 The tenant pays:\n(a) water;\n(b) power.\n2. Term\n"
            "2.1 It lasts a year.",
            ["1", "1/1.1", "1/1.2", "1/1.2/a", "1/1.2/b", "2", "2/2.1"],
        ),
        ("1.\nRent is due monthly.\n\n2.\nThe deposit is returned.", ["1", "2"]),
        (
            "ARTICLE IV\nPAYMENT\nSection 4.01 Fees. They are fixed.\nSection 4.02 Tax. It is extra.\n"
            "ARTICLE V\nTERM\nSection 5.01 Length. One year.",
            ["4", "4/4.1", "4/4.2", "5", "5/5.1"],
        ),
        (
            "第一章 总则\n第一条 为了管理，制定本办法。\n第二条 包括：\n（一）甲；\n（二）乙。\n"
            "第二条之一 另有规定的除外。\n第二章 附则\n第三条 自公布之日起施行。",
            ["1", "1/1", "1/2", "1/2/1", "1/2/2", "1/2-1", "2", "2/3"],
        ),
        (
            "一、总体情况\n（一）收入\n收入比去年同期有明显的增长。\n（二）成本\n成本持平。\n二、问题\n排队时间长。",
            ["1", "1/1", "1/2", "2"],
        ),
        (
            "(g) Seven;\n(h) Eight:\n(i) one;\n(ii) two;\n(i) Nine;\n(j) Ten.",
            ["g", "h", "h/i", "h/ii", "i", "j"],
        ),
        (
            "1. Rent\nIt is due monthly.\n2. Term\nOne year.\n4. Law\nEnglish law applies.",
            ["1", "2", "4"],
        ),
        (
            "Guide\n=====\n\nRead this.\n\nSetup\n-----\n\nPlug it in.\n\nUse\n---\n\nPress start.",
            ["Guide", "Guide/Setup", "Guide/Use"],
        ),
        (
            "House rules\n\nQuiet Hours\n\nKeep the noise down after ten at night.\n\n"
            "Parking\n\nEach flat has one space in the yard.",
            ["Quiet Hours", "Parking"],
        ),
    ],
)
def test_section_tree(text, expected):
    assert get_paths(text) == expected
    assert get_paths(text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The fee that the tenant owes is the one described in\nSection 4.2 Payment Terms\nand no other.",
        "Sales in the north rose during the year and reached\n1.1 million units, and then\n1.2 million.",
        "1 March 2024\nRain fell.\n2 March 2024\nSun shone.\n3 March 2024\nWind blew.",
        "本年度收入为\n1.1万元，支出为\n1.2万元。",
        "依照本法\n第十条规定办理，并且按照\n第十一条的规定备案。",
        "Ann Lee\n4 Mill Lane\nLeeds\n\nDear Ann\n\nThank you for your letter about the garden fence.",
        "Q1: revenue rose.\nQ2: revenue fell.\nThat is all.",
    ],
)
def test_references_amounts_and_dates_are_not_sections(text):
    assert get_paths(text) == []


def test_clauses_on_one_line():
    text = (
        "The parties agree as follows:   1. Licence. The owner grants a licence, subject to Section 3. "
        "The licence is personal.   2. Fees. The fee is 1.5 times the cost. It is due yearly.   "
        "3. Governing Law. Irish law applies.   IN WITNESS WHEREOF they have signed."
    )
    assert get_section_text(text, "1").endswith("The licence is personal.")
    assert [passage.heading for passage in split_passages(analyze_text(text))][1:4] == [
        "1. Licence",
        "2. Fees",
        "3. Governing Law",
    ]


def test_article_has_all_its_paragraphs_and_keeps_chapter_as_context():
    text = "# 办法\n\n## 第一章 总则\n\n第一条 甲。\n\n第二款。\n\n第二条 乙。\n"
    part = analyze_text(text, "a.md")
    article = part.structure.sections[2]
    assert text[article.start : article.end] == "第一条 甲。\n\n第二款。"
    last = split_passages(part)[-1]
    assert (last.heading, last.in_context) == ("办法 › 第一章 总则 › 第二条", "办法 第一章 总则\n第二条 乙。")


@pytest.mark.parametrize(
    "text",
    ["To bring:\n\n1. Tent\n2. Stove\n3. Boots\n", "1. **Backup**: nightly\n2. **Restore**: on request\n"],
)
def test_short_list_shares_one_passage(text):
    assert [passage.body for passage in split_passages(analyze_text(text))] == [text]


def test_heading_with_one_paragraph_is_not_split():
    text = "# Note\n\n" + "First. 1. Mix the flour well. 2. Add the water slowly. 3. Bake it for long. " * 3
    assert len(split_passages(analyze_text(text, "a.md"))) == 1


def test_fenced_code_has_no_sections():
    assert get_paths("# A\n\n```\n1. One\ntext here\n2. Two\nmore text\n```\n", "a.md") == ["A"]


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Q: Is it open?\n\nA: Daily.\n\nQ: Is it free?\n\nA: For children.", "free", "For children"),
        ("问：能退吗？\n答：不能。\n问：能换吗？\n答：七天内可以。", "能换", "七天"),
        ("Pool FAQ\n\nIs it open?\n\nDaily.\n\nIs it free?\n\nFor children.", "free", "For children"),
        (
            "Symptom: No light.\n\nCause: Fuse.\n\nFix: Replace it.\n\n"
            "Symptom: It hums.\n\nCause: Dust.\n\nFix: Clean the fan.",
            "hums",
            "Clean the fan",
        ),
    ],
)
def test_question_and_answer_are_one_section_and_passage(text, question, answer):
    part = analyze_text(text)
    assert [section.kind for section in part.structure.sections] == ["question", "question"]
    last, section = split_passages(part)[-1], part.structure.sections[-1]
    assert (last.start, section.end) == (section.start, len(text))
    assert question in last.in_context and answer in last.body


def test_contents_and_references_have_roles():
    text = (
        "Contents\n1. Aim ........ 2\n2. Method ........ 3\n3. Result ........ 4\n\n1. Aim\nWe count birds.\n"
        "2. Method\nWe walk a line.\n3. Result\nThere are many.\n\n"
        "References\n\nLee (2001). Owls.\nWu (2009). Gulls."
    )
    assert get_paths(text) == ["1", "2", "3", "References"]
    roles = [passage.role for passage in split_passages(analyze_text(text))]
    assert roles == ["contents", "body", "body", "body", "references"]


def test_passage_runs_on_to_end_of_sentence_on_next_page():
    first, second = "Keys are lent. The notice period is", "two weeks. Pets are banned."
    blocks = [Block(0, len(first), page=1), Block(len(first) + 1, len(first) + 1 + len(second), page=2)]
    assert [
        (passage.page, passage.shown) for passage in split_passages(Part(f"{first}\n{second}", blocks))
    ] == [
        (1, f"{first}\ntwo weeks."),
        (2, "Pets are banned."),
    ]


def test_markdown_table_has_caption_unit_and_total():
    text = "# Fleet\n\nTable 1: Costs (in thousands)\n\n"
    text += "| Van | Cost |\n|-|-|\n| A | 2 |\n| B | 3 |\n| **Total** | 5 |\n"
    part = analyze_text(text, "a.md")
    [table] = part.structure.tables
    assert (table.caption, table.unit, table.row_count) == (
        "Table 1: Costs (in thousands)",
        "in thousands",
        3,
    )
    assert [passage.role for passage in split_passages(part) if passage.headers] == [
        "body",
        "body",
        "total_row",
    ]


def test_struck_markdown_is_kept_from_models():
    [passage] = split_passages(analyze_text("The fee is ~~900~~950.", "a.md"))
    assert (passage.text, passage.in_context) == ("The fee is ~~900~~950.", "The fee is 950.")


FRAGMENTS = (
    "1. |2. |3. |1.1 |1.2 |(a) |(b) |(i) |(ii) |I. |Section 1.01 |Article II|第一条 |第二章|"
    "一、|二、|（一）|"
    "Q: |A: |Fix: |Symptom: |Why?|Rent|It is due. |内容。|# |## |Contents|References|.... 3|2020|```|"
    "===|\t|   |"
    'between |Acme Ltd| and |(the "Buyer")|（以下简称甲方）|甲方：|dated 31 May 2024|year ended |'
    "\n|\n|\n|\n\n|\n\n|\r\n"
).split("|")


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=70), st.sampled_from(["a.txt", "a.md"]))
def test_sections_nest_and_passages_cover_text(fragments, name):
    text = "".join(fragments)
    part = analyze_text(text, name)
    sections = part.structure.sections
    assert part.text == text
    assert [section.start for section in sections] == sorted({section.start for section in sections})
    for index, section in enumerate(sections):
        assert section.start <= section.body_start <= section.end <= len(text)
        if section.parent is not None:
            assert section.parent < index and section.end <= sections[section.parent].end
    passages = split_passages(part)
    assert "".join(passage.text for passage in passages) == (text if text.strip() else "")
    assert all(
        0 <= start <= end <= len(passage.text) for passage in passages for start, end, _ in passage.marks
    )
