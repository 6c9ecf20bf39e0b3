"""Partial words, grouped numbers, pinyin, tags, mail filters, versions and file lists."""

import os
import time
from datetime import date, timedelta
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app import Library
from desktop_app.search.query.file_listing import parse_file_listing
from desktop_app.text.pinyin import PinyinIndex, _get_syllables, _load_readings, is_pinyin_spelling
from desktop_app.text.terms import extract_grouped_number_terms

ORIGINAL = (
    "After a long discussion with the caterers, the venue and the accountants about dates and prices, "
    "we agreed that the marquee will be delivered to the orchard. Bring boots, because the ground is soft."
)


def build_mail(sender, recipient, subject, day, body, attachment=None):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, recipient, subject
    mail["Date"] = f"{day} Mar 2020 10:00:00 +0000"
    mail.set_content(body)
    if attachment:
        mail.add_attachment("Twelve trestle tables.", filename=attachment)
    return mail.as_string()


FILES = {
    "boiler.txt": "Notes on the house.\n\n" + "The radiators were bled. " * 60 + "\n\nSerial KX4409172653.",
    "ticket.txt": "Ticket 172653 was closed.",
    "pills.txt": "Take methylprednisolone-based tablets and clarithromycin.",
    "drug.txt": "Prednisolone is a steroid, and so is dexamethasone.",
    "other-drug.txt": "Methylprednisolone is stronger.",
    "plumber.txt": "Plumber: 139 2468 1357. Landline (020) 7946-0321.",
    "landlord.txt": "房东电话13755501234，周末勿扰。",
    "bank.txt": "Account 6222-0210-0987-6543 is closed.",
    "scattered.txt": "Rooms 1234, 5550 and 137 are free.",
    "房屋租赁协议.md": "# 房屋租赁协议\n\n租期两年。",
    "a1.md": "# 重慶銀行對賬單\n\n餘額不足。",
    "绿化方案.txt": "种树。",
    "tags/fence.md": "---\ntags: [Garden/Repairs, 待办]\n---\n# Fence\n\nReplace two posts.",
    "tags/bulbs.md": "# Bulbs\n\n" + "Tulips go in deep. " * 60 + "\n\nOrder more. #garden",
    "tags/centre.md": "# Garden centre\n\nThe garden centre sells garden posts.",
    "main.c": "#include <stdio.h>",
    "mail/original.eml": build_mail(
        "Ann Lee <ann@a.example>", "bo@b.example", "Party", 2, ORIGINAL, "kit.txt"
    ),
    "mail/reply.eml": build_mail(
        "Joanna <bo@b.example>",
        "张伟 <zw@c.example>, Ann Lee <ann@a.example>",
        "Re: Party",
        3,
        "Splendid.\n\nOn Mon, 2 Mar 2020, Ann Lee wrote:\n> the marquee will be delivered to the orchard.\n",
    ),
    "mail/hello.eml": build_mail("王小明 <w@d.example>", "x@d.example", "Hello", 4, "Lunch?"),
    "parking rules v1.md": "# Parking rules\n\nParking rules: staff park in the yard for 2 pounds a day.",
    "parking rules v2.md": "# Parking rules\n\nStaff park in the yard for 3 pounds a day, with a badge.",
    "clauses.txt": "1.1\nThe supplier delivers the goods.\n\n1.2\nThe buyer pays.\n\n1.3\nRisk passes.\n",
    "week/budget.csv": "item,cost\npaint,40\n",
    "week/diary.md": "# Diary\n\nPainted the shed.",
}
LAST_MONDAY = date.today() - timedelta(date.today().weekday() + 7)
MODIFIED = {"week/budget.csv": LAST_MONDAY, "week/diary.md": LAST_MONDAY + timedelta(2)}


@pytest.fixture(scope="module")
def lookup_library(tmp_path_factory, model_store):
    directory = tmp_path_factory.mktemp("lookups")
    for name, text in FILES.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
        os.utime(directory / name, (time.mktime(MODIFIED.get(name, date(2020, 1, 1)).timetuple()) + 60,) * 2)
    with Library(tmp_path_factory.mktemp("home"), model_store) as library:
        library.index(directory)
        yield library


def get_names(result):
    return [hit.document.name for hit in result.hits]


def get_highlights(hit):
    return [hit.text[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize("mode", ["keyword", "best"])
@pytest.mark.parametrize(
    ("query", "name", "highlighted"),
    [
        ("091726", "boiler.txt", "091726"),
        ("X44091", "boiler.txt", "X44091"),
        ("serial 2653", "boiler.txt", "2653"),
        ("what has the serial number ending in 9172653 in the old house", "boiler.txt", "9172653"),
        ("thromycin", "pills.txt", "thromycin"),
        ("13924681357", "plumber.txt", "139 2468 1357"),
        ("+86 1392-468-1357", "plumber.txt", "139 2468 1357"),
        ("+44 20 7946 0321", "plumber.txt", "20) 7946-0321"),
        ("137 5550 1234", "landlord.txt", "13755501234"),
        ("电话137-5550-1234", "landlord.txt", "电话13755501234"),
        ("6222021009876543", "bank.txt", "6222-0210-0987-6543"),
        ("876543", "bank.txt", "87-6543"),
        ("fangwuzulinxieyi", "房屋租赁协议.md", "房屋租赁协议"),
        ("zu lin xie yi", "房屋租赁协议.md", "租赁协议"),
        ("FWZL", "房屋租赁协议.md", "房屋租赁"),
        ("zulin 租期", "房屋租赁协议.md", "租赁"),
        ("chongqing yinhang", "a1.md", "重慶銀行"),
    ],
)
def test_inexact_match_is_first_and_highlighted(lookup_library, mode, query, name, highlighted):
    hit = lookup_library.search(query, mode=mode).hits[0]
    assert hit.document.name == name
    assert highlighted in get_highlights(hit)


@pytest.mark.parametrize("query", ["lvhua", "luhua fangan", "lhfa"])
def test_pinyin_matches_file_name(lookup_library, query):
    assert get_names(lookup_library.search(query, mode="keyword")) == ["绿化方案.txt"]


def test_pinyin_matches_mail_sender(lookup_library):
    assert get_names(lookup_library.search("wang xiaoming", mode="keyword")) == ["hello.eml"]


@pytest.mark.parametrize("mode", ["keyword", "best"])
@pytest.mark.parametrize(
    ("query", "exact", "partial"),
    [("172653", "ticket.txt", "boiler.txt"), ("prednisolone", "drug.txt", "other-drug.txt")],
)
def test_exact_match_precedes_partial_match(lookup_library, mode, query, exact, partial):
    result = lookup_library.search(query, mode=mode)
    assert get_names(result)[0] == exact and partial in get_names(result)
    assert [hit.score for hit in result.hits] == sorted((hit.score for hit in result.hits), reverse=True)


def test_inexact_matches_respect_syntax_and_reach_other_entry_points(lookup_library):
    for query in ('"091726"', "091726 type:pdf", "091726 -radiators", "fwzl -租期"):
        assert not lookup_library.search(query, mode="keyword").hits
    assert get_names(lookup_library.search("091726", passages=True))[0] == "boiler.txt"
    assert get_names(lookup_library.list_matches("172653")) == ["ticket.txt", "boiler.txt"]
    assert get_names(lookup_library.list_matches("172653 radiators")) == ["boiler.txt"]
    assert get_names(lookup_library.list_matches("137 5550 1234")) == ["landlord.txt", "scattered.txt"]


def test_sensitive_documents_stay_hidden(lookup_library):
    lookup_library.configure(sensitive_terms=("radiators", "租期", "plumber", "posts", "marquee", "shed"))
    try:
        for query in (
            "091726",
            "fwzl",
            "zulinxieyi",
            "13924681357",
            "tag:待办",
            "#待办",
            "from:ann type:eml",
        ):
            assert not lookup_library.search(query, mode="keyword").hits
            assert not lookup_library.list_matches(query).hits
        assert not lookup_library.search("#待办", mode="keyword").reading.filters
        answer = lookup_library.ask("files I edited last week", use_model=False)
        assert "diary" not in answer.text and "newest first: 1." in answer.text
    finally:
        lookup_library.configure(sensitive_terms=())


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("#garden", {"fence.md", "bulbs.md"}),
        ("tag:#GARDEN/repairs", {"fence.md"}),
        ("tag:gard", set()),
        ("#garden #待办", {"fence.md"}),
        ("#garden posts", {"fence.md"}),
        ("posts -#garden", {"centre.md"}),
        ("#include", {"main.c"}),
        ("from:ann", {"original.eml", "kit.txt"}),
        ('from:"Lee, Ann" type:txt', {"kit.txt"}),
        ("from:@b.example", {"reply.eml"}),
        ("to:张伟", {"reply.eml"}),
        ("to:ann marquee", {"reply.eml"}),
        ("marquee -from:joanna", {"original.eml"}),
    ],
)
def test_profile_filters(lookup_library, query, expected):
    assert set(get_names(lookup_library.search(query, mode="keyword"))) == expected


def test_tag_hit_shows_the_passage_with_the_tag(lookup_library):
    (hit,) = lookup_library.search("#garden name:bulbs").hits
    assert "#garden" in hit.text and get_highlights(hit) == ["garden"]


@pytest.mark.parametrize("mode", ["keyword", "best"])
def test_original_mail_precedes_reply_that_quotes_it(lookup_library, mode):
    original, reply = lookup_library.search("marquee delivered orchard", mode=mode).hits[:2]
    assert (original.document.name, reply.document.name) == ("original.eml", "reply.eml")
    assert "marquee" in original.text and "Splendid" in reply.text and "marquee" not in reply.text
    assert get_names(lookup_library.search("splendid marquee", mode=mode))[0] == "reply.eml"


def test_quoted_text_is_shown_without_its_original(lookup_library):
    assert "marquee" in lookup_library.search("marquee from:joanna", mode="keyword").hits[0].text


@pytest.mark.parametrize(
    ("query", "version"), [("parking rules", 1), ("latest parking rules", 2), ("最新 parking rules", 2)]
)
def test_latest_ranks_newest_version_first(lookup_library, query, version):
    assert get_names(lookup_library.search(query, mode="keyword"))[0] == f"parking rules v{version}.md"


def test_clause_number_is_not_a_title(lookup_library):
    assert lookup_library.search("name:clauses").hits[0].document.title == ""


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("files I edited last week", ["diary.md", "budget.csv"]),
        ("Which documents did I work on last week?", ["diary.md", "budget.csv"]),
        ("What did I change last week?", ["diary.md", "budget.csv"]),
        ("How many files have I modified in the past month?", ["diary.md", "budget.csv"]),
        ("recently modified files", ["diary.md", "budget.csv"]),
        ("Show me the Excel files I changed last week", ["budget.csv"]),
        ("files about the shed that I edited last week", ["diary.md"]),
        ("我上周修改过哪些文件？", ["diary.md", "budget.csv"]),
        ("上週編輯的文檔", ["diary.md", "budget.csv"]),
        ("上周改过的表格", ["budget.csv"]),
        ("files I edited today", []),
    ],
)
def test_files_of_a_period_are_listed_newest_first(lookup_library, query, expected):
    assert get_names(lookup_library.search(query, mode="keyword")) == expected
    answer = lookup_library.ask(query, use_model=False)
    assert [Path(citation.path).name for citation in answer.citations] == expected
    assert answer.found == bool(expected) and all(name in answer.text for name in expected)
    if expected:
        assert answer.kind == "list"
        assert f"first: {len(expected)}." in answer.text or f"共 {len(expected)} 个" in answer.text


@pytest.mark.parametrize(
    "text",
    [
        "what changed",
        "what did I do",
        "what documents do I need to update",
        "我要修改哪些文件",
        "what do the files I wrote say about rent",
        "notes",
        "who edited the budget files",
        "修改了什么条款",
        "笔记",
    ],
)
def test_question_on_content_is_not_a_file_listing(text):
    assert parse_file_listing(text, has_period=True) is None


@given(
    st.lists(st.text("0123456789", min_size=4, max_size=6), min_size=2, max_size=5), st.sampled_from(" -.")
)
def test_grouped_number_term_ignores_grouping(groups, separator):
    assert extract_grouped_number_terms(f"Tel. {separator.join(groups)}, or") == ["#" + "".join(groups)]


@given(st.lists(st.sampled_from("安恩儿女绿西先长行哦饿昂能年那个干港人二庄学院"), min_size=2, max_size=5))
def test_name_is_found_by_its_pinyin(characters):
    name = "".join(characters) + "报告"
    letters = "".join(_get_syllables(character)[0] for character in name)
    assert (7, name) in PinyinIndex([(7, name)]).find_names(letters, allow_initials=False)


def test_ordinary_words_do_not_load_pinyin(lookup_library):
    _load_readings.cache_clear()
    _get_syllables.cache_clear()
    lookup_library.search("radiators bled", mode="keyword")
    assert not is_pinyin_spelling("radiators") and not _load_readings.cache_info().currsize
