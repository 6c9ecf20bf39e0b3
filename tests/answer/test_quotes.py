"""Answers with no chat model."""

import io
import json
import os
import shutil
from pathlib import Path

import pytest

from desktop_app import Library
from desktop_app.text.sentences import find_sentence_spans
from tests.readers.file_builders import build_xlsx

FILES = json.loads((Path(__file__).parents[1] / "benchmarks" / "answers_office.json").read_bytes())["files"]
LEASES = {
    "朝阳公寓.md": "# 朝阳公寓租赁合同\n\n月租金为4500元。\n\n押金为9000元，退租后十五日内退还。",
    "海淀小区.md": "# 海淀小区租赁合同\n\n月租金为6200元。\n\n押金为12400元，退租后三十日内退还。",
}
STEPS = [
    "Unplug the router and wait for the lights to go out.",
    "Press the recessed button on the back with a pin. Keep it held for ten seconds.",
    "Plug the power cable in again while the button is held.",
    "Release the button once the amber light starts to blink.",
    "Join the network whose name is printed on the label underneath.",
    "Open the setup page in a browser and choose a new administrator password.",
    "Save the settings, and reconnect every device in the house.",
]


def get_cited_file_names(answer):
    return {Path(citation.path).name for citation in answer.citations}


def assert_verbatim(answer):
    assert answer.found and answer.citations
    for c in answer.citations:
        text = Path(c.path).read_bytes().decode()
        assert text[c.start : c.start + len(c.quote)] == c.quote
        assert c.line in (None, text.count("\n", 0, c.start) + 1)
        assert f"[{c.n}]" in answer.text
    assert all(
        any(line in citation.quote for citation in answer.citations) for line in answer.quote.splitlines()
    )
    assert len(find_sentence_spans(answer.quote)) <= 3


def assert_abstained(answer):
    assert (answer.found, answer.quote, answer.citations) == (False, None, [])


def test_common_questions_are_quoted_or_abstained(library, index_files):
    index_files(FILES)
    for question, expected in {
        "What is the rent at Oak Street?": "1,500",
        "Why was the launch delayed?": "audit",
        "谁负责测试支付模块？": "张伟明",
        "汽车保险什么时候到期": "30 June",
    }.items():
        answer = library.ask(question)
        assert_verbatim(answer)
        assert expected in answer.quote
        assert answer.timings_ms["first_token"] is None
    for question in (
        "What is the capital of Australia?",
        "What is the amount of order SO-2077?",
        "火星的直径是多少？",
    ):
        assert_abstained(library.ask(question))


def test_follow_up_uses_same_document(library, index_files):
    index_files(LEASES)
    history = []
    for question, expected in (("朝阳公寓的租金是多少？", "4500"), ("那押金呢", "9000")):
        answer = library.ask(question, history=history)
        assert expected in answer.quote
        assert get_cited_file_names(answer) == {"朝阳公寓.md"}
        history.append((question, answer.text))
    for question in ("火星的直径是多少？", "那停车费呢"):
        answer = library.ask(question, history=history)
        assert_abstained(answer)
        assert "没有找到" in answer.text


def test_history_is_not_evidence(library, index_files):
    index_files(LEASES)
    history = [("What is the code of the safe?", "The code of the safe is 4411.")]
    assert_abstained(library.ask("What is the code of the safe?", history=history))


@pytest.mark.parametrize(
    "item",
    ["{n}. {step}\n", "{n}) {step}\r\n\r\n", "Step {n}: {step} ", "## Step {n}\n\n{step}\n\n", "- {step}\n"],
)
def test_numbered_steps_are_complete_and_ordered(library, index_files, item):
    steps = "".join(item.format(n=n, step=step) for n, step in enumerate(STEPS, 1))
    index_files(
        {"router.md": f"# Resetting the router\n\n{steps}\n\n# Warranty\n\nIt lasts two years.\n", **LEASES}
    )
    answer = library.ask("How do I reset the router?")
    assert_verbatim(answer)
    offsets = [answer.text.index(step) for step in STEPS]
    assert offsets == sorted(offsets)
    assert "two years" not in answer.text


def test_chinese_steps_are_found_under_later_heading(library, index_files):
    steps = ["登录系统", "填写申请单", "上传发票", "提交经理审批", "等待财务复核", "打印单据", "领取款项"]
    listed = "\n".join(f"（{n}）{step}。" for n, step in zip("一二三四五六七", steps, strict=True))
    index_files({"报销.md": f"# 差旅费报销\n\n本文说明差旅费报销的办法。\n\n## 操作\n\n{listed}\n", **LEASES})
    text = library.ask("如何报销差旅费？").text
    assert sorted(steps, key=text.index) == steps


def test_quote_includes_list_items_and_faq_answer(library, index_files):
    index_files(
        {
            "faq.md": "How do I change my password?\n\nOpen Settings.\n\n"
            "You need to bring:\n\n- a passport\n- two photos\n- the fee\n"
        }
    )
    assert "Open Settings." in library.ask("How do I change my password?").quote
    answer = library.ask("What do I need to bring?")
    assert_verbatim(answer)
    assert all(item in answer.text for item in ("a passport", "two photos", "the fee"))


def test_user_synonyms_are_applied(library, index_files):
    index_files({"phone.txt": "The Zorblax was bought in May for $999.", **LEASES})
    library.configure(synonyms=["handset = Zorblax"])
    assert "$999" in library.ask("How much was the handset?").quote


def test_single_clause_is_quoted_without_its_list(library, index_files):
    clauses = ["The rent is due monthly.", "To end the lease, send written notice.", "Smoking is forbidden."]
    index_files({"terms.md": "# Terms\n\n" + "".join(f"{n}. {c}\n" for n, c in enumerate(clauses, 1))})
    answer = library.ask("How do I end the lease?")
    assert "written notice" in answer.quote
    assert len(answer.citations) == 1


def test_row_is_found_in_large_sheet(library, index_files):
    headers = ("Order", "Customer", "Amount")
    rows = [[f"SO-{10000 + n}", f"Customer {n % 97}", 1000 + 7 * n] for n in range(5000)]
    index_files(
        {"orders.xlsx": build_xlsx({"Notes": [["Draft"]], "Orders": [headers, *rows]})}, vectors=False
    )
    answer = library.ask("What is the amount of order SO-13210?")
    assert "Amount: 23470" in answer.text
    (citation,) = answer.citations
    assert (citation.sheet, citation.page, citation.row, citation.headers) == ("Orders", 2, 3212, headers)


def test_multi_hop_question_cites_both_files(library, index_files):
    index_files(
        {
            "heron.md": "# Project Heron\n\nProject Heron is led by Mira Castell.",
            "mira.md": "# Mira Castell\n\nMira Castell works in the Lisbon office.",
            **LEASES,
        }
    )
    answer = library.ask("In which office does the person who leads Project Heron work?")
    assert "Lisbon" in answer.text
    assert get_cited_file_names(answer) == {"heron.md", "mira.md"}


def test_conflicting_versions_are_shown_latest_first(library, index_files, write_document):
    os.utime(write_document("policy-old.md", "The meal allowance is $40 a day."), (1_600_000_000,) * 2)
    os.utime(write_document("policy-new.md", "The meal allowance is $55 a day."), (1_700_000_000,) * 2)
    index_files(LEASES)
    answer = library.ask("What is the meal allowance?")
    assert "$55" in answer.quote
    markers = ["Latest, in policy-new.md", "$55", "Earlier, in policy-old.md", "$40"]
    assert sorted(markers, key=answer.text.index) == markers


def test_duplicates_are_cited_once(library, index_files):
    index_files(
        {"a.md": "The meal allowance is $40 a day.", "b.md": "Note.\n\nThe meal allowance is $40 a day."}
    )
    assert len(library.ask("What is the meal allowance?").citations) == 1


def test_summary_uses_named_file_and_reports_coverage(library, index_files, documents_directory):
    clauses = "\n\n".join(f"第{n}条 乙方应在第{n}批货物到达后完成验收并出具报告。" for n in range(1, 201))
    index_files(
        {"采购合同2024.md": clauses, "采购合同2023.md": "采购合同的总结：无。", **LEASES}, vectors=False
    )
    answer = library.ask("总结 采购合同2024.md")
    assert_verbatim(answer)
    assert get_cited_file_names(answer) == {"采购合同2024.md"}
    assert "只读取了" in answer.text
    assert {4 * citation.start // len(clauses) for citation in answer.citations} == {0, 1, 2, 3}
    assert "只读取了" not in library.ask("总结 朝阳公寓.md").text
    assert get_cited_file_names(
        library.ask("Summarise this", within=[str(documents_directory / "海淀小区.md")])
    ) == {"海淀小区.md"}


def test_comparison_cites_both_files(library, index_files):
    index_files(LEASES)
    assert get_cited_file_names(library.ask("比较 朝阳公寓.md 和 海淀小区.md")) == set(LEASES)


def test_abstention_reports_pending_scans_and_offline_folder(library, index_files, tmp_path):
    from PIL import Image

    drive = tmp_path / "drive"
    drive.mkdir()
    (drive / "note.txt").write_text("Buy milk.")
    library.configure(ocr=False)
    library.index(drive)
    shutil.rmtree(drive)
    Image.new("L", (800, 600), 255).save(scan := io.BytesIO(), "PNG")
    index_files({f"scan-{n}.png": scan.getvalue() for n in range(12)}, collection="scans")
    answer = library.ask("What is the boiler's serial number?")
    assert_abstained(answer)
    assert "Scans not read yet: 12." in answer.text
    assert f"{drive} is offline" in answer.text
    assert "offline" not in library.ask("What is the boiler's serial number?", collection="scans").text


def test_small_talk_and_commands_have_no_citations(library, index_files):
    index_files(LEASES)
    hello = library.ask("你好")
    assert_abstained(hello)
    assert not (hello.nearest or hello.notices)
    command = library.ask("打开朝阳公寓租赁合同")
    assert (command.action, command.nearest[0].document.name) == ("open", "朝阳公寓.md")


def test_sensitive_files_are_never_quoted(library, index_files):
    index_files({"pay.md": "Project Falcon: the bonus pool is $2 million."})
    assert library.ask("How big is the bonus pool?").found
    library.configure(sensitive_terms=["falcon"])
    answer = library.ask("How big is the bonus pool?")
    assert_abstained(answer)
    assert not answer.nearest


def test_keyword_only_library_answers_and_abstains(tmp_path, documents_directory, write_document):
    for name, text in FILES.items():
        write_document(name, text)
    with Library(tmp_path / "bare", tmp_path / "no-models") as library:
        library.index(documents_directory, vectors=False)
        assert "1,500" in library.ask("What is the rent at Oak Street?").quote
        assert "7391" in library.ask("门禁密码是什么").quote
        assert_abstained(library.ask("What is the boiling point of mercury?"))


@pytest.mark.parametrize("question", ["", "?", '"', "a' OR 1=1", "\udc80 rent", "租金" * 3000])
def test_unusual_question_gets_answer_or_abstention(library, index_files, question):
    index_files(LEASES, vectors=False)
    answer = library.ask(question)
    assert answer.text
    assert answer.found == bool(answer.citations)
