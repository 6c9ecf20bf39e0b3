"""Tests of PDF headings, paragraphs, running lines and inline marks."""

import pytest

from tests.readers.pdf_builder import IMAGE, build_pdf, draw_lines, draw_rule, draw_text

BODY = [
    "The tenant keeps the garden tidy and clears the gutters in every",
    "autumn, at no cost to the landlord.",
]


def get_blocks(part, **fields):
    return [
        part.text[block.start : block.end]
        for block in part.blocks
        if all(getattr(block, name) == value for name, value in fields.items())
    ]


def test_headings_follow_font_size_and_weight(parts):
    page = (
        draw_text(50, 740, "Garden lease", size=20)
        + draw_text(50, 700, "Upkeep", "bold", 14)
        + draw_text(50, 680, "Gutters", "bold")
        + draw_lines(667, BODY)
        + draw_text(50, 620, "Note:", "bold")
        + draw_text(86, 620, "a run-in label is no heading.")
    )
    (part,) = parts("a.pdf", build_pdf(page, title="Microsoft Word - draft7.doc"))
    headings = [
        (part.text[block.start : block.end], block.level) for block in part.blocks if block.kind == "heading"
    ]
    assert (part.title, headings) == ("Garden lease", [("Garden lease", 1), ("Upkeep", 2), ("Gutters", 3)])


def test_bookmark_marks_heading_in_body_font(parts):
    content = build_pdf(draw_lines(700, ["2. Upkeep", *BODY]), bookmarks=[("Upkeep", 0), ("Absent", 0)])
    (part,) = parts("a.pdf", content)
    assert get_blocks(part, kind="heading") == ["2. Upkeep"]
    assert get_blocks(part, kind="text") == ["\n".join(BODY)]


def test_paragraphs_are_separated_without_extra_spacing(text):
    lines = [
        *BODY,
        "(a) The landlord supplies a ladder and a pair of gloves for this;",
        "(b) The tenant stores it.",
    ]
    assert text("a.pdf", build_pdf(draw_lines(700, lines))).strip().split("\n\n") == [
        "\n".join(BODY),
        *lines[2:],
    ]


def test_running_lines_are_stored_once_outside_sentences(parts):
    bodies = [
        [*BODY, "A key that is lost must be reported to the caretaker within"],
        ["three days of the loss.", "Spare keys are kept in the office."],
        ["Bicycles stay in the shed.", "Dogs stay on a lead."],
    ]
    pages = [
        draw_text(50, 760, "Elm Court rules")
        + draw_lines(700, body)
        + draw_text(50, 30, f"Page {number} of 3")
        for number, body in enumerate(bodies, 1)
    ]
    (part,) = parts("a.pdf", build_pdf(*pages))
    assert "within three days" in " ".join(part.text.split()) and "within\n\n" not in part.text
    assert "\n\n".join(get_blocks(part, role="running")) == "Elm Court rules\n\nPage 1 of 3"
    assert part.text.count("Elm Court") == part.text.count("Page") == 1


def test_invoice_number_on_each_page_is_body_text(parts):
    pages = [draw_text(50, 760, f"Invoice {number}") + draw_lines(600, BODY) for number in (701, 702, 703)]
    (part,) = parts("a.pdf", build_pdf(*pages))
    assert not get_blocks(part, role="running") and part.text.count("Invoice") == 3


@pytest.mark.parametrize(("title", "leader"), [("Contents", ""), ("Overview", " ........")])
def test_contents_list_is_marked(parts, title, leader):
    names = [name + leader for name in ("Rent", "Repairs", "Notice", "Deposit")]
    page = (
        draw_text(50, 720, title)
        + draw_lines(700, names)
        + draw_lines(700, "2359", 500)
        + draw_lines(500, BODY)
    )
    (part,) = parts("a.pdf", build_pdf(page))
    (contents,) = get_blocks(part, role="contents")
    assert "Rent" in contents and contents.endswith("9") and not part.structure.tables


@pytest.mark.parametrize(
    ("before", "script", "rise", "after", "expected"),
    [
        ("A fee of $50", "1", 4, ".", "A fee of $50¹."),
        ("Drink H", "2", -2, "O daily", "Drink H₂O daily"),
        ("Fees total 90", "a", 4, "", "Fees total 90^(a)"),
        ("Due on the 1", "st", 4, "", "Due on the 1st"),
        ("Small caps: A", "BC", 0, "", "Small caps: ABC"),
    ],
)
def test_script_stays_apart_from_neighbors(text, before, script, rise, after, expected):
    x = 50 + 6 * len(before)
    page = (
        draw_text(50, 700, before)
        + draw_text(x, 700 + rise, script, size=6)
        + draw_text(x + 3.6 * len(script), 700, after)
    )
    assert text("a.pdf", build_pdf(page)).strip() == expected


@pytest.mark.parametrize(
    ("drawing", "annotations", "expected"),
    [
        (draw_rule(98, 703, 116, 703), [], "Rent is 950"),
        ("98 702.5 18 0.6 re f\n", [], "Rent is 950"),
        ("", ["/Subtype/StrikeOut/Rect[98 697 116 709]"], "Rent is 950"),
        ("", ["/Subtype/StrikeOut/Rect[0 0 1 1]/QuadPoints[98 709 116 709 98 697 116 697]"], "Rent is 950"),
        (draw_rule(98, 698.5, 116, 698.5), [], "Rent is 900950"),  # an underline
        (draw_rule(10, 703, 600, 703), [], "Rent is 900950"),  # a chart's grid line
    ],
)
def test_struck_text_is_removed(text, drawing, annotations, expected):
    content = build_pdf(draw_text(50, 700, "Rent is 900950") + drawing, annotations=annotations)
    assert text("a.pdf", content).split() == expected.split()


@pytest.mark.parametrize(
    ("background", "state", "is_kept"),
    [("", "3 Tr", False), ("", "1 g", False), (IMAGE, "3 Tr", True), ("40 590 200 30 re f\n", "1 g", True)],
)
def test_invisible_text_is_kept_only_over_background(text, background, state, is_kept):
    page = background + draw_lines(700, BODY) + draw_text(50, 600, "Rent is waived", state=state)
    result = text("a.pdf", build_pdf(page))
    assert BODY[0] in result and ("waived" in result) == is_kept


def test_symbol_fonts_keep_meaning(text):
    page = (
        draw_text(50, 700, "Dose 5")
        + draw_text(92, 700, "m", "symbol")
        + draw_text(97.8, 700, "g")
        + draw_text(50, 600, "x", "wingdings")
        + draw_text(64, 600, "Pets")
    )
    assert text("a.pdf", build_pdf(page)).replace("µ", "μ").split() == ["Dose", "5", "μg", "☒", "Pets"]


def test_check_boxes_keep_state(text):
    fields = [
        f"/Subtype/Widget/FT/Btn/Rect[0 0 9 9]/T({name})/V/{state}/AS/{state}/AP<</N<</Yes<<>>/Off<<>>>>>>"
        for name, state in (("Pets", "Yes"), ("Smoking", "Off"))
    ]
    assert (
        text("a.pdf", build_pdf(draw_text(50, 700, "Form"), annotations=fields))
        == "Form\n\n☑ Pets\n\n☐ Smoking\n\n"
    )
