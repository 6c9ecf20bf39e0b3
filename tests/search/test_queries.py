"""Search behavior on one shared library."""

import os
import time
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app import LeafmarkError, Library

MODES = ["keyword", "fast", "best"]
FILES = {
    "science.txt": "研究生命科学的起源",
    "contact.txt": "联系人：张伟明",
    "cat.txt": "😀我家的猫",
    "job.txt": "重跑gen-itgc后正常",
    "licence.txt": "軟體授權條款",
    "clause12.txt": "第十二条 押金于退租后十五日内退还",
    "clause21.txt": "第二十一条 租金于每月五日前支付",
    "travel.md": "差旅费报销：填写申请单，附上车票和住宿发票，交财务部审核。",
    **{
        f"costs/fee{n}.md": f"{('软件费', '采购费')[n % 2]}报销办法{n}：填写申请单，如何报销请咨询财务部。"
        for n in range(9)
    },
    "apollo.md": "阿波罗计划是公司的数据迁移项目，由技术部负责。",
    "god.md": "阿波罗是希腊神话中的光明之神。阿波罗掌管音乐，阿波罗也掌管医药。",
    "plans.md": "年度计划、季度计划和月度计划都要按时提交。",
    "phone-zh.md": "我的苹果手机屏幕碎了。",
    "phone-en.md": "The iPhone warranty ends in June.",
    "expenses.md": "Submit the reimbursement form within thirty days.",
    "采购合同2024.md": "甲方向乙方订购办公桌一百张。",
    "cafe.md": "We met at the café about the ＡＣＭＥ order.",
    "quote-new.md": "报价单：打印机三台，合计九千元。",
    "quote-old.md": "报价单：投影仪两台，合计八千元。",
    "leases/harbour.md": "# Harbour Street flat\n\nThe rent is 1,250 pounds a month.\n\n"
    "## Deposit\n\nThe deposit is returned within ten days after the tenant moves out.",
    "leases/mill.txt": "Mill Lane office. The rent is 3,900 pounds a month. "
    "The deposit is 7,800 pounds. A late fee applies.",
    "summary.txt": "Minutes of the gardening club: 15 roses, 十五日 planting, a striking contrast.",
    "helpdesk.md": "IT resets a forgotten laptop password. Staff keep their trade secrets off laptops.",
    "leave.md": "员工年假为十天，满五年后为十五天。",
    "copy/one.txt": "The zeppelin hangar closes at dusk.",
    "copy/two.txt": "The zeppelin hangar closes at dusk.",
}
IDENTIFIERS = {
    "DEC-0054": ["DEC-0045", "DEC-0540"],
    "atomic_write_json": ["atomic_json_write", "write_json"],
    "2026.4.10": ["2026.10.4", "2026.4.1"],
    "C++": ["C#", "C"],
    "（2023）京01民终1234号": ["（2023）京01民终1243号", "（2023）京02民终1234号", "（2022）京01民终1234号"],
}
for number, (code, near_duplicates) in enumerate(IDENTIFIERS.items()):
    for variant, name in zip(
        [*near_duplicates, code], [*"abc"[: len(near_duplicates)], "expected"], strict=True
    ):
        FILES[f"codes/{name}{'x' * number}.md"] = f"Decision {variant} was approved by the board. 会议通过。"


@pytest.fixture(scope="module")
def corpus_library(tmp_path_factory, model_store):
    directory = tmp_path_factory.mktemp("corpus")
    for name, text in FILES.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    last_month = date.today().replace(day=1) - timedelta(10)
    for name, day in (("quote-new.md", last_month), ("quote-old.md", last_month - timedelta(400))):
        os.utime(directory / name, (time.mktime(day.timetuple()),) * 2)
    with Library(tmp_path_factory.mktemp("home"), model_store) as library:
        library.index(directory)
        yield library


def get_hit_names(result):
    return [Path(hit.path).name for hit in result.hits]


@pytest.fixture
def configure(corpus_library):
    yield corpus_library.configure
    corpus_library.configure(synonyms=(), words=(), sensitive_terms=())


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("query", "name", "highlighted"),
    [
        ("生命科学", "science.txt", ["生命科学"]),
        ("伟明", "contact.txt", ["伟明"]),
        ("猫", "cat.txt", ["猫"]),
        ("itgc", "job.txt", ["itgc"]),
        ("第12条", "clause12.txt", ["第十二条"]),
        ("授权条款", "licence.txt", ["授權條款"]),
        ("CAFE acme", "cafe.md", ["café", "ＡＣＭＥ"]),
        ("如何报销差旅费", "travel.md", ["差旅费报销"]),
        ("阿波罗计划", "apollo.md", ["阿波罗计划"]),
        ("采购合同", "采购合同2024.md", []),
    ],
)
def test_expected_document_ranks_first_with_exact_highlights(corpus_library, mode, query, name, highlighted):
    hit = corpus_library.search(query, mode=mode).hits[0]
    assert (Path(hit.path).name, [hit.text[start:end] for start, end in hit.highlights]) == (
        name,
        highlighted,
    )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("number", "query"), [*enumerate(IDENTIFIERS), (0, "dec 0054"), (4, "(2023)京01民终1234号")]
)
def test_exact_identifier_outranks_near_duplicates(corpus_library, mode, number, query):
    assert get_hit_names(corpus_library.search(query, mode=mode))[0] == f"expected{'x' * number}.md"


@pytest.mark.parametrize("mode", MODES)
def test_synonyms_apply_without_reindexing(corpus_library, configure, mode):
    configure(synonyms=["苹果手机 = iPhone"])
    for query in ("苹果手机", "iphone"):
        assert set(get_hit_names(corpus_library.search(query, mode=mode))[:2]) == {
            "phone-zh.md",
            "phone-en.md",
        }
    assert corpus_library.list_matches("iphone").total == 2


def test_spelling_correction_is_reported_and_can_be_disabled(corpus_library):
    for typed, corrected in (("reimbursment", "reimbursement"), ("warrenty", "warranty")):
        result = corpus_library.search(typed, mode="keyword")
        assert [(chip.typed, chip.read_as) for chip in result.reading.chips] == [(typed, corrected)]
        assert result.hits
    assert not corpus_library.search("warrenty", mode="keyword", without=[result.reading.chips[0].key]).hits
    for valid_word in ("hangar", "hangars", "DEC-0055", "approve"):
        assert not corpus_library.search(valid_word, mode="keyword").reading.chips


def test_last_word_is_completed_only_while_typing(corpus_library):
    assert get_hit_names(corpus_library.search("zep", mode="keyword", typing=True)) == ["one.txt"]
    assert not corpus_library.search("zep", mode="keyword").hits


@pytest.mark.parametrize("query", ["上个月的报价单", "报价单 from last month"])
def test_relative_period_becomes_removable_filter(corpus_library, query):
    result = corpus_library.search(query)
    assert (get_hit_names(result), [chip.kind for chip in result.reading.chips]) == (
        ["quote-new.md"],
        ["date"],
    )
    assert {"quote-new.md", "quote-old.md"} <= set(
        get_hit_names(corpus_library.search(query, without=["date"]))
    )


def test_inferred_filter_without_matches_is_dropped(corpus_library):
    result = corpus_library.search("上个月的阿波罗计划")
    assert get_hit_names(result)[0] == "apollo.md"
    assert not result.reading.chips
    assert "every date" in result.notices[0]


@pytest.mark.parametrize("mode", ["fast", "best"])
def test_chinese_query_retrieves_english_document(corpus_library, mode):
    assert "harbour.md" in get_hit_names(corpus_library.search("押金什么时候退", mode=mode))[:5]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rent type:xyz", []),
        ("rent in:nowhere", []),
        ("rent before:1999", []),
        ("rent in:LEASES type:.TXT", ["mill.txt"]),
        ("rent in:leases -type:txt", ["harbour.md"]),
        ("rent name:harb*", ["harbour.md"]),
        ("rent in:leases -fees", ["harbour.md"]),
        ('rent in:leases -"late fee"', ["harbour.md"]),
        ('deposit "a late fee"', ["mill.txt"]),
        ('"fee late"', []),
        ('"late fee" OR "ten days"', ["harbour.md", "mill.txt"]),
        ("报价单 -投影仪 name:quote", ["quote-new.md"]),
        ("name:quote", ["quote-new.md", "quote-old.md"]),
    ],
)
def test_query_syntax_filters_both_retrievers(corpus_library, mode, query, expected):
    assert sorted(get_hit_names(corpus_library.search(query, mode=mode))) == expected


def test_invalid_date_or_collection_raises_error(corpus_library):
    with pytest.raises(LeafmarkError, match="year first"):
        corpus_library.search("rent after:01/02/2024")
    with pytest.raises(LeafmarkError, match="no collection"):
        corpus_library.search("rent", collection="absent")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "query",
    ["asdfghjkl qwxzv", "龘靐齉爩", "ZX-99817", "the photosynthesis of algae", "", "*", "hello there!"],
)
def test_irrelevant_query_returns_no_hits(corpus_library, mode, query):
    assert not corpus_library.search(query, mode=mode).hits


@given(
    st.one_of(
        st.text(),
        st.lists(
            st.sampled_from(
                [*'"(*-:\\%\0 “', "a' OR 1=1", "OR ", "type:", "in:/", "name:[", "押金", "\ud800", "rent "]
            )
        ).map("".join),
    )
)
def test_arbitrary_query_returns_result(corpus_library, query):
    assert corpus_library.search(query, mode="fast", typing=True, history=[(query, query)]).notices == []
    assert corpus_library.list_matches(query).total is not None


def test_long_query_is_truncated_with_notice(corpus_library):
    result = corpus_library.search("deposit rent " * 1000)
    assert "first 2000" in result.notices[0]
    assert set(get_hit_names(result)[:2]) == {"harbour.md", "mill.txt"}


def test_duplicates_merge_in_search_but_not_in_listing(corpus_library):
    (hit,) = corpus_library.search("zeppelin", mode="keyword").hits
    assert (Path(hit.path).name, [Path(copy).name for copy in hit.copies]) == ("one.txt", ["two.txt"])
    assert get_hit_names(corpus_library.list_matches("zeppelins")) == ["one.txt", "two.txt"]


def test_listing_requires_every_word(corpus_library):
    assert corpus_library.list_matches("报销 申请单").total == 10
    assert get_hit_names(corpus_library.list_matches("rent late")) == ["mill.txt"]
    assert get_hit_names(corpus_library.list_matches("报价单", sort="date")) == [
        "quote-new.md",
        "quote-old.md",
    ]


@pytest.mark.parametrize(
    ("query", "intent"),
    [
        ("late fee", "lookup"),
        ("open source licence", "lookup"),
        ("hello world example", "lookup"),
        ("When is the deposit returned?", "question"),
        ("押金什么时候退", "question"),
        ("总结 采购合同2024.md", "file"),
        ("summarise harbour", "file"),
        ("open the lease", "command"),
        ("打开采购合同", "command"),
        ("Thanks, bye!", "smalltalk"),
        ("你好", "smalltalk"),
    ],
)
def test_intent_is_classified(corpus_library, query, intent):
    assert corpus_library.search(query, mode="keyword").reading.intent == intent


def test_command_query_sets_action(corpus_library):
    result = corpus_library.search("open the Harbour Street lease")
    assert (result.reading.action, get_hit_names(result)[0]) == ("open", "harbour.md")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("subject", "name"),
    [("Harbour Street", "harbour.md"), ("Mill Lane", "mill.txt"), ("the office", "mill.txt")],
)
@pytest.mark.parametrize("query", ["And the deposit?", "How much is its deposit?", "What is the deposit?"])
def test_followup_keeps_topic(corpus_library, mode, subject, name, query):
    result = corpus_library.search(
        query, mode=mode, history=[(f"What is the rent for {subject}?", "It is stated there.")]
    )
    assert (result.reading.intent, get_hit_names(result)[0]) == ("followup", name)
    assert "deposit" in result.hits[0].text


def test_elliptical_followup_reuses_previous_question(corpus_library):
    result = corpus_library.search(
        "What about Harbour Street?", history=[("What is the deposit at Mill Lane?", "7,800 pounds.")]
    )
    assert (result.reading.carried, get_hit_names(result)[0]) == (["deposit"], "harbour.md")


@pytest.mark.parametrize(
    "query",
    [
        "When does the warranty end?",
        "如何报销差旅费",
        "Who discovered Neptune?",
        "Can IT reset a password?",
        "Where do staff keep their secrets?",
        "那员工年假有几天呢",
    ],
)
def test_topic_change_ignores_history(corpus_library, query):
    with_history = corpus_library.search(
        query, history=[("What is the rent for Mill Lane?", "3,900 pounds a month.")]
    )
    assert (with_history.reading.carried, with_history.hits) == ([], corpus_library.search(query).hits)


def test_elliptical_followup_sets_next_topic(corpus_library):
    history = [
        ("What is the rent for Harbour Street?", "The rent for Harbour Street is 1,250 pounds a month."),
        ("What about Mill Lane?", "3,900 pounds."),
    ]
    assert get_hit_names(corpus_library.search("And the deposit?", history=history))[0] == "mill.txt"


def test_pronoun_keeps_topic_when_only_another_document_matches(corpus_library):
    result = corpus_library.search(
        "Does it have a late fee?", history=[("What is the rent for Harbour Street?", "")]
    )
    assert result.reading.intent == "followup"


@pytest.mark.parametrize(
    "query", ["summary of rent terms", "explain the travel rules", "USA Today merger", "contract"]
)
def test_common_words_are_not_parsed_as_file_date_or_typo(corpus_library, query):
    reading = corpus_library.search(query, mode="keyword").reading
    assert (reading.files, reading.chips) == ([], [])


def test_quoted_percentage_does_not_match_plain_number(corpus_library):
    assert not corpus_library.search('"15%"').hits


def test_sensitive_phrase_matches_inflections(corpus_library, configure):
    assert get_hit_names(corpus_library.search("forgotten password"))[0] == "helpdesk.md"
    configure(sensitive_terms=["trade secret"])
    assert "helpdesk.md" not in get_hit_names(corpus_library.search("forgotten password"))


def test_sensitive_file_is_excluded_from_all_results(corpus_library, configure):
    document = corpus_library.search("late fee").hits[0].document
    configure(sensitive_terms=["mill lane", "warranty", "伟明"])
    for mode in MODES:
        assert not {"mill.txt", "phone-en.md", "contact.txt"} & set(
            get_hit_names(corpus_library.search("rent iPhone 联系人", 50, mode))
        )
    assert not corpus_library.search("warrenty").reading.chips
    assert not corpus_library.list_matches("name:mill").hits
    with pytest.raises(LeafmarkError):
        corpus_library.preview(document)


def test_similar_excludes_source_document(corpus_library):
    hit_names = get_hit_names(corpus_library.similar(corpus_library.search("name:mill rent").hits[0]))
    assert ("harbour.md" in hit_names[:2], "mill.txt" in hit_names) == (True, False)
