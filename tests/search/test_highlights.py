import pytest

STATUTE = "第五百八十四条 赔偿损失。\n\n第五百八十五条 违约金。\n\n第八十五条 五百元，或五百八十元。\n"


def get_highlighted_texts(library, path, query):
    preview = library.preview(library.document(path), query=query)
    text = "".join(passage.text for passage in preview.passages)
    return [text[start:end] for start, end in preview.highlights]


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        (STATUTE, "第五百八十五条", ["第五百八十五条"]),
        (STATUTE + "共 585 页。", "第585条", ["第五百八十五条"]),
        (STATUTE, "五百", ["五百"]),
        ("每年有十天年假，另有病假。", "年假", ["年假"]),
        ("3.1 Pay in 2 days.\n\n3.2 Keep 3 copies.\n", "3.2", ["3.2"]),
    ],
)
def test_word_or_number_is_not_highlighted_by_its_parts(library, write_document, text, query, expected):
    path = write_document("code.txt", text)
    library.index(path.parent, vectors=False)
    assert get_highlighted_texts(library, path, query) == expected


def test_snippet_continues_past_heading(library, write_document):
    path = write_document("rates.md", "# Mileage\n\n| Vehicle | Pence |\n|---|---|\n| Car | 45 |\n")
    library.index(path.parent, vectors=False)
    assert "45" in library.search("mileage", mode="keyword").hits[0].text
