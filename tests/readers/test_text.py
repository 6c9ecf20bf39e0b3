import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app import LeafmarkError
from desktop_app.readers.formats import markdown
from desktop_app.readers.part_writer import sanitize_text

LEASE = "# 房屋合同\n\n第十二条 押金在十五日之后交回，不得有利息。\n"
TRADITIONAL = "# 房屋合約\n\n第十二條 押金於退租後十五日內退還。\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gbk", "big5"])
def test_text_is_verbatim_for_each_encoding_and_line_end(parts, passages, encoding, line_end):
    content = (TRADITIONAL if encoding == "big5" else LEASE).replace("\n", line_end)
    (part,) = parts("lease.MD", content.encode(encoding))
    assert part.text == content and part.verbatim
    assert passages("lease.md", content.encode(encoding))[0].heading == content[2:6]


def test_utf8_is_detected_from_end_of_file(text):
    assert text("late.log", "plain line\n" * 100_000 + "结尾").endswith("结尾")


def test_markdown_headings_rows_and_title_are_located(parts):
    (part,) = parts(
        "a.md",
        "---\ntitle: Rates\n---\n# One\n```sh\n# comment\n```\n\nTwo\n---\n\n"
        "| City | **Rate** |\n|---|--:|\n| Paris | 90 |\n\n#hashtag\n",
    )
    structure = [
        (part.text[block.start : block.end], block.level, block.headers)
        for block in part.blocks
        if block.kind != "text"
    ]
    assert structure == [("# One", 1, ()), ("Two\n---", 2, ()), ("| Paris | 90 |", 0, ("City", "Rate"))]
    assert part.title == "Rates"


@given(st.lists(st.sampled_from(["# a", "```", "|", "--", "==", "a|b", " ", "\n", "\r\n", "\r", "文"])))
def test_markdown_blocks_are_ordered_spans(tokens):
    part = markdown.parse_markdown("".join(tokens))
    edges = [0, *(edge for block in part.blocks for edge in block[:2]), len(part.text)]
    assert edges == sorted(edges)


@given(st.text(st.characters(exclude_categories=())))
def test_sanitize_text_is_encodable_and_idempotent(value):
    assert b"\0" not in sanitize_text(value).encode()
    assert sanitize_text(sanitize_text(value)) == sanitize_text(value)


def test_binary_content_is_rejected_as_text(parts):
    with pytest.raises(LeafmarkError, match="Not text"):
        parts("a.txt", bytes(range(256)) * 20)


def test_empty_files_are_not_damaged(parts):
    assert [parts(f"new.{kind}", b"")[0].text for kind in ("txt", "docx", "pdf")] == ["", "", ""]


def test_json_escapes_are_decoded(text):
    assert '"押金 😀\nnext"' in text("a.json", json.dumps({"note": "押金 😀\nnext"}))


def test_notebook_cells_and_text_outputs_are_extracted(passages):
    output = {"data": {"text/plain": ["0.93"], "image/png": "iVBORw0KGgo"}}
    cells = [
        {"cell_type": "markdown", "source": ["# Results\n", "It works."]},
        {"cell_type": "code", "source": "score()", "outputs": [output]},
    ]
    (passage,) = passages("a.ipynb", json.dumps({"cells": cells}))
    assert (passage.heading, passage.body.split()) == ("Results", ["It", "works.", "score()", "0.93"])


def test_html_title_text_and_table_are_extracted(parts, rows):
    page = (
        "<meta charset=gbk><title>通知</title><style>p{}</style><script>secret()</script><h2>费用</h2>"
        "<p>re<b>im</b>burse&amp;\n  more<br>next"
        "<table><tr><th>城市<th>金额<tr><td rowspan=2>北京<td>5<tr><td>6</table>"
    ).encode("gbk")
    (part,) = parts("a.htm", page)
    assert part.title == "通知" and part.text.startswith("费用\n\nreimburse& more\nnext\n\n")
    assert rows("a.htm", page) == ["城市: 北京; 金额: 5", "城市: 北京; 金额: 6"]


def test_html_with_thousands_of_unclosed_tags_is_parsed(text):
    assert text("a.html", "<font><span>x" * 3000 + " end").endswith("end\n\n")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.md", "a.html"])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [("gbk", "周敏 物业费 报销 快递"), ("big5", "發票 臺中分行"), ("cp1252", "£7.20 Ibáñez café €5 18°C")],
)
def test_one_non_ascii_word_is_decoded(text, name, encoding, words):
    for word in words.split():
        content = "number,shop,paid\n" + "1,Corner shop,4.50\n" * 30 + f"2,{word},3\n"
        assert word in text(name, content.encode(encoding))


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.md", "a.html"])
def test_invalid_byte_does_not_change_encoding(text, name):
    assert "不得有利息" in text(name, LEASE.encode().replace("押".encode(), b"\xe6"))


def test_longer_text_in_another_legacy_encoding_is_decoded(text):
    content = "Договор аренды вступает в силу после подписания. Залог возвращается через пятнадцать дней."
    assert text("a.txt", content.encode("cp1251")) == content
