import pytest

from desktop_app.citations import format_citation, format_location, format_position, format_section
from desktop_app.results import Citation
from desktop_app.text.passages import Passage
from desktop_app.text.structure import Section

SECTIONS = (
    Section(10, 100, 20, "clause", "12", "12.", "Termination"),
    Section(20, 80, 20, "clause", "12.2", "12.2", parent=0),
    Section(40, 60, 40, "item", "a", "(a)", parent=1),
    Section(100, 200, 110, "chapter", "4", "第四章", "解除"),
    Section(110, 200, 110, "article", "39", "第三十九条", parent=3),
    Section(200, 300, 210, title="Results"),
)


@pytest.mark.parametrize(
    ("offset", "language", "expected"),
    [
        (0, "en", ""),
        (15, "en", "clause 12 (Termination)"),
        (45, "en", "clause 12.2(a) (Termination)"),
        (70, "zh", "第 12.2 条（Termination）"),
        (150, "zh", "第三十九条"),
        (250, "en", "Results"),
        (300, "en", ""),
    ],
)
def test_section_is_named_by_label_and_title(offset, language, expected):
    assert format_section(SECTIONS, offset, language) == expected


@pytest.mark.parametrize(
    ("passage", "file_name", "expected"),
    [
        (Passage(0, "", page=3), "a.pdf", "p. 3"),
        (Passage(0, "", page=3), "a.PPTX", "slide 3"),
        (Passage(0, "", page=1, sheet="Q3", row=7), "a.xlsx", "Q3, row 7"),
        (Passage(0, "", line=9), "a.txt", "line 9"),
        (Passage(0, ""), "a.docx", ""),
    ],
)
def test_location_suits_file_type(passage, file_name, expected):
    assert format_location(passage, file_name) == expected


def test_citation_has_title_section_and_page():
    lease = Citation(1, "/x/signed.pdf", 2, "", heading="Shop Lease › 3 Rent", title="Shop Lease")
    assert format_citation(lease) == "Shop Lease, 3 Rent, p. 2 (signed.pdf)"
    statute = Citation(1, "/x/劳动合同法.pdf", 5, "", heading="第三十九条")
    assert format_citation(statute, "zh") == "《劳动合同法》，第三十九条，第 5 页"
    row = Citation(1, "/x/orders.csv", None, "", heading="A B", row=2, headers=("A", "B"), title="A B")
    assert format_citation(row) == "orders, row 2"
    member = Citation(1, "/x/a.zip", None, "", member="in/{b}.txt", heading="{b}")
    assert format_citation(member) == "{b} (a.zip › in/{b}.txt)"


@pytest.mark.parametrize(
    ("heading", "expected"),
    [("7.2", "clause 7.2, p. 3"), ("2026.10", "2026.10, p. 3"), ("Rent", "Rent, p. 3")],
)
def test_position_labels_bare_clause_number(heading, expected):
    assert format_position(Citation(1, "/lease.pdf", 3, "", heading=heading)) == expected
