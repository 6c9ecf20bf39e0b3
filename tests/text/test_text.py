from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.text.blocks import Block, Part, format_labeled_row
from desktop_app.text.excluded_names import is_excluded_by_default
from desktop_app.text.matching import Phrase
from desktop_app.text.normalization import NormalizedText, normalize_keeping_case, normalize_text
from desktop_app.text.numerals import parse_numeral
from desktop_app.text.passages import estimate_tokens, split_passages
from desktop_app.text.postings_builder import build_postings
from desktop_app.text.scripts import detect_language
from desktop_app.text.sentences import find_sentence_spans
from desktop_app.text.terms import extract_terms
from desktop_app.text.words import segment_words

FRAGMENTS = """合同 押金 軟體 第十二条 三月 五日 年 的 。 ， lease Café ﬁle ß DEC-0054 1,500 2024-03-05
    C++ a_b . - 😀 Ｗ e\u0301""".split()
mixed_text = st.lists(st.sampled_from([*FRAGMENTS, " ", " ", "\n", "\r\n", "\n\n", "-\n"]), max_size=60).map(
    "".join
)
any_text = st.one_of(mixed_text, st.text(max_size=80))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("軟體授權", "软体授权"),
        ("ＡＢＣ１２（３）", "abc12(3)"),
        ("Café Øre", "cafe ore"),
        ("Straße ﬁle", "STRASSE file"),
        ("第十二条", "第12条"),
        ("二〇二四年三月五日", "2024年3月5日"),
    ],
)
def test_variant_spellings_normalize_equally(first, second):
    assert normalize_text(first, numerals=True) == normalize_text(second, numerals=True)


@given(any_text)
def test_normalization_is_idempotent(text):
    assert normalize_keeping_case(normalize_keeping_case(text)) == normalize_keeping_case(text)


@given(mixed_text, st.booleans(), st.data())
def test_normalized_offsets_map_to_original(text, numerals, data):
    normalized = NormalizedText(text, numerals=numerals)
    assert normalized.text == normalize_keeping_case(text, numerals=numerals)
    start = data.draw(st.integers(0, len(normalized.text)))
    end = data.draw(st.integers(start, len(normalized.text)))
    first, last = normalized.get_original_span(start, end)
    assert 0 <= first <= last <= len(text)
    if not numerals:
        assert normalized.text[start:end] in normalize_keeping_case(text[first:last])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("十", 10),
        ("十二", 12),
        ("一百零五", 105),
        ("一千五", 1500),
        ("两万三千", 23000),
        ("二〇二四", 2024),
        ("壹仟伍佰", 1500),
    ],
)
def test_chinese_numerals_are_parsed(text, value):
    assert parse_numeral(text) == value


def test_identifier_yields_joined_and_part_terms():
    assert {"dec0054", "dec", "0054", "c++", "atomicwritejson", "write", "2026.4.10", "user"} <= set(
        extract_terms("DEC-0054 C++ io.atomic_write_json v2026.4.10 2026.4.10 getUserName")
    )


@pytest.mark.parametrize(
    "date",
    ["2024-03-05", "2024/3/5", "2024年3月5日", "二〇二四年三月五日", "March 5, 2024", "5th March 2024"],
)
def test_date_formats_yield_canonical_term(date):
    assert "2024.3.5" in extract_terms(f"due {date}.")


@given(st.lists(any_text, min_size=1, max_size=6))
def test_postings_match_extracted_terms(texts):
    inverted = build_postings(texts)
    term_counts = [Counter() for _ in texts]
    for term, start, end in zip(inverted.terms, inverted.bounds, inverted.bounds[1:], strict=False):
        for text_index, count in zip(
            inverted.text_indices[start:end], inverted.counts[start:end], strict=True
        ):
            term_counts[text_index][term] = count
    assert term_counts == [Counter(extract_terms(text)) for text in texts]


@given(any_text)
def test_sentence_spans_cover_text_in_order(text):
    assert "".join("".join(text[start:end] for start, end in find_sentence_spans(text)).split()) == "".join(
        text.split()
    )


def test_abbreviations_and_line_wraps_do_not_end_sentences():
    text = "Dr. Lee paid 3.5 percent\nof it. 他说：“好。”然后走了！\n1. First\n2. Second"
    assert [text[a:b] for a, b in find_sentence_spans(text)] == [
        "Dr. Lee paid 3.5 percent\nof it.",
        "他说：“好。”",
        "然后走了！",
        "1. First",
        "2. Second",
    ]


@given(
    st.lists(
        st.tuples(mixed_text, st.integers(1, 12), st.sampled_from(["text", "text", "heading", "row"])),
        max_size=6,
    )
)
def test_passages_concatenate_to_text_and_fit_token_limit(block_specs):
    text, blocks = "", []
    for fragment, repeat_count, kind in block_specs:
        body = fragment * repeat_count
        blocks.append(Block(len(text), len(text) + len(body), kind, level=1 if kind == "heading" else 0))
        text += body + "\n"
    passages = split_passages(Part(text, blocks))
    assert "".join(passage.text for passage in passages) == (text if text.strip() else "")
    assert all(text.startswith(passage.text, passage.start) for passage in passages)
    if all(kind != "row" for *_, kind in block_specs):
        assert all(estimate_tokens(passage.text) <= 126 for passage in passages)


def test_passages_record_heading_page_and_line():
    text = "# Lease\n\n## Rent\nIt is due monthly.\n## Deposit\nIt is returned.\n"
    block_specs = [
        ("# Lease", "heading", 1, 1),
        ("## Rent", "heading", 2, 1),
        ("It is due monthly.", "text", 0, 1),
        ("## Deposit", "heading", 2, 2),
        ("It is returned.", "text", 0, 2),
    ]
    blocks = [
        Block(text.index(fragment), text.index(fragment) + len(fragment), *location)
        for fragment, *location in block_specs
    ]
    passages = split_passages(Part(text, blocks, verbatim=True))
    assert [(passage.heading, passage.page, passage.line, passage.body.strip()) for passage in passages] == [
        ("Lease › Rent", 1, 1, "It is due monthly."),
        ("Lease › Deposit", 2, 5, "It is returned."),
    ]


def test_edit_changes_only_nearby_passages():
    paragraphs = [
        f"Paragraph {n} says that item {n * 7} is kept in room {n % 13} for a while." for n in range(300)
    ]
    before = {passage.text for passage in split_passages(Part("\n\n".join(paragraphs)))}
    paragraphs[5] += " And then it says a good deal more than it used to say, at some length."
    after = {passage.text for passage in split_passages(Part("\n\n".join(paragraphs)))}
    assert 1 <= len(after - before) <= 5


def test_row_is_formatted_with_headers():
    assert format_labeled_row("17\t\t1500", ("Order", "Note", "Amount")) == "Order: 17; Amount: 1500"
    assert format_labeled_row("| 17 | 1500 |\n", ("Order", "Amount")) == "Order: 17; Amount: 1500"


@pytest.mark.parametrize(
    ("phrase", "text", "expected_match"),
    [
        ("international law", "of Inter-\nnational\r\nlaw.", "Inter-\nnational\r\nlaw"),
        ("well-known", "a well-\nknown case", "well-\nknown"),
        ("授权条款", "😀軟體授權\n條款", "授權\n條款"),
        ("第12条", "见第十二条。", "第十二条"),
        ("1500 pounds", "pay 1,500 pounds", "1,500 pounds"),
        ("rent", "current rental", None),
        ("生命", "人生，命运", None),
    ],
)
def test_phrase_matches_expected_span(phrase, text, expected_match):
    assert [text[start:end] for start, end in Phrase(phrase).find_spans(text)] == (
        [expected_match] if expected_match else []
    )
    assert not expected_match or set(Phrase(phrase).terms) <= set(extract_terms(text))


@given(st.text("研究生命科学的起源南京市长江大桥张伟明", min_size=1, max_size=20))
def test_segmentation_matches_jieba(tmp_path_factory, text):
    import jieba

    jieba.dt.tmp_dir = tmp_path_factory.getbasetemp()
    assert [word.text for word in segment_words(text)] == jieba.lcut(text)


def test_user_dictionary_word_is_not_split():
    assert "叶签计划" not in [word.text for word in segment_words("叶签计划的预算")]
    assert segment_words("叶签计划的预算", ["葉簽計劃"])[0][::2] == ("叶签计划", "nz")


def test_language_is_detected():
    assert [
        detect_language(text)
        for text in ("如何配置 TiDB", "What does 押金 mean in this old lease of mine?", "")
    ] == ["zh", "en", "en"]


def test_secret_and_temporary_names_are_excluded():
    assert all(
        map(
            is_excluded_by_default,
            [".env", "id_rsa", "Vault.KDBX", "~$draft.docx", "node_modules"],
        )
    )
    assert not any(
        map(is_excluded_by_default, ["lease.docx", "password policy.pdf", "pitch.key", "environment.md"])
    )
