import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.comparison.differences import Content
from desktop_app.comparison.documents import compare_contents
from desktop_app.comparison.lexicon import get_pattern
from desktop_app.text.blocks import Block, Part
from desktop_app.text.lexicon import load_lexicon
from desktop_app.text.passages import split_passages
from tests.comparison.seeded_edits import find_errors, make_content, split_paragraphs, wrap_paragraph

CLAUSES = [
    "1. Services",
    "1.1 The Supplier shall clean the windows of the Customer's two offices every month, inside and outside.",
    "1.2 The Supplier may use subcontractors, subject to clause 3.1.",
    "2. Fees",
    "2.1 The fee is £1,200 a month, payable within thirty days of a valid invoice from the Supplier.",
    "3. Liability",
    "3.1 The Supplier is liable for the acts of everyone whom it brings onto the premises.",
    "3.2 Notices must be in writing.",
]
CONTRACT = "\n\n".join(CLAUSES)


def compare_texts(before, after):
    return [difference.change for difference in compare_contents(make_content(before), make_content(after))]


def get_marked(change):
    return [change.before[a:b] for a, b in change.deletions], [
        change.after[a:b] for a, b in change.insertions
    ]


@pytest.mark.parametrize("key", load_lexicon("comparison"))
def test_pattern_agrees_with_its_examples(key):
    entry = load_lexicon("comparison")[key]
    assert list(filter(get_pattern(key).search, entry["matches"] + entry["non_matches"])) == entry["matches"]


@pytest.mark.parametrize(
    ("old", "new", "expected", "is_material"),
    [
        ("£1,200", "£1,350", (["1,200"], ["1,350"]), True),
        ("£1,200", "€1,200", (["£"], ["€"]), True),
        ("thirty days", "sixty days", (["thirty"], ["sixty"]), True),
        ("thirty days", "thirty weeks", (["days"], ["weeks"]), True),
        ("may use", "may not use", ([], ["not"]), True),
        ("Supplier is liable", "Customer is liable", (["Supplier"], ["Customer"]), True),
        ("clause 3.1.", "clause 3.2.", (["3.1"], ["3.2"]), True),
        ("clean the", "wash the", (["clean"], ["wash"]), False),
    ],
)
def test_edit_is_marked_by_word(old, new, expected, is_material):
    (change,) = compare_texts(CONTRACT, CONTRACT.replace(old, new))
    assert (change.kind, get_marked(change), change.is_material) == ("changed", expected, is_material)


def test_material_changes_come_first():
    changes = compare_texts(CONTRACT, CONTRACT.replace("clean", "wash").replace("1,200", "900"))
    assert [change.label for change in changes] == ["2.1 Fees", "1.1 Services"]


def test_inserted_section_renumbers_without_other_changes():
    after = CONTRACT.replace("3. Liab", "4. Liab").replace("3.1", "4.1").replace("3.2", "4.2")
    after = after.replace("4. Liab", "3. Keys\n\n3.1 Keys stay at the reception desk.\n\n4. Liab")
    (change,) = compare_texts(CONTRACT, after)
    assert (change.kind, change.label) == ("added", "3 Keys")
    assert change.after == "3. Keys 3.1 Keys stay at the reception desk."


def test_moved_clause_keeps_its_edit():
    moved = CLAUSES[4].replace("2.1", "3.3").replace("thirty", "ten")
    (change,) = compare_texts(CONTRACT, "\n\n".join([*CLAUSES[:4], *CLAUSES[5:], moved]))
    assert (change.kind, get_marked(change)) == ("moved", (["thirty"], ["ten"]))


def test_leading_quantity_is_not_a_clause_number():
    (change,) = compare_texts("Soup\n\n2.5 litres of stock.", "Soup\n\n3.5 litres of stock.")
    assert get_marked(change) == (["2.5"], ["3.5"])


def test_chinese_is_marked_by_character_across_line_breaks():
    before = "第一条 甲方应当于每月五日前支付租金38,200元。\n\n第二条 逾期的，适用第一条的规定。"
    after = "第二条 乙方应当于每月五日前支付租金38,\n200元。\n第三条 逾期的，适用第二\n条的规定。"
    (change,) = compare_texts(before, after)
    assert (get_marked(change), change.is_material) == ((["甲"], ["乙"]), True)


def test_running_header_inside_a_clause_is_ignored():
    head, header = CONTRACT[: CONTRACT.index("payable")] + "\n", "Cleaning agreement, page 2\n"
    text = head + header + CONTRACT[CONTRACT.index("payable") :]
    middle = len(head + header)
    blocks = [
        Block(0, len(head), page=1),
        Block(len(head), middle, page=2, role="running"),
        Block(middle, len(text), page=2),
    ]
    assert compare_contents(make_content(CONTRACT), Content(split_passages(Part(text, blocks)))) == []


def test_contents_that_one_reader_missed_are_no_change():
    contents = "Services ........ 1\nFees ........ 2\n\n"
    text = contents + CONTRACT
    blocks = [Block(0, len(contents), role="contents"), Block(len(contents), len(text))]
    marked, unmarked = (Content(split_passages(part)) for part in (Part(text, blocks), Part(text)))
    assert compare_contents(marked, unmarked) == compare_contents(unmarked, marked) == []


@pytest.mark.parametrize("separator", ["\n", "\r\n\r\n", " "])
def test_layout_is_no_change(separator):
    assert compare_texts(CONTRACT, separator.join(map(wrap_paragraph, CLAUSES))) == []


TEXTS = st.lists(st.sampled_from([*CLAUSES, *"\n .;(a)1-第条租金，|#", "\n\n", "ﬁ", "2.1"]), max_size=25).map(
    "".join
)


@given(TEXTS, TEXTS)
def test_spans_lie_inside_their_texts(before, after):
    assert compare_texts(before, before) == []
    for change, *spans in compare_contents(make_content(before), make_content(after)):
        assert all(0 <= start < end <= len(change.before) for start, end in change.deletions)
        assert all(0 <= start < end <= len(change.after) for start, end in change.insertions)
        assert all(
            not span or text[slice(*span)].strip() for span, text in zip(spans, (before, after), strict=True)
        )


@pytest.mark.skipif("LEAFMARK_DATA" not in os.environ, reason="needs LEAFMARK_DATA")
@pytest.mark.parametrize("name", ["contracts", "statutes"])
def test_seeded_edits_are_reported_exactly(name):
    paths = sorted(Path(os.environ["LEAFMARK_DATA"], "documents", name, "files").iterdir())
    assert paths
    for path in paths:
        paragraphs = split_paragraphs(path.read_text("utf-8"))
        _, missed, spurious = find_errors(paragraphs, 6, is_wrapped=True, is_renumbered=True)
        assert (missed, spurious) == ([], []), path.name
