from datetime import date, timedelta

import pytest

from desktop_app import Library
from desktop_app.answer.operations import list_all
from tests.answer.sample_contracts import CONTRACTS

FILES = {
    **CONTRACTS,
    "minutes/2025-12-15 board.md": "# Board meeting, 15 December 2025\n\n## Decisions\n\n- Open in Leeds.\n"
    "- Drop rye bread.\n\n## Next steps\n\n- Ann to hire a baker.\n  - Ask the college first.\n"
    "- Raj to fix the van.\n- Ann to price flour.\n",
    "minutes/2025-11-10 board.txt": "Board meeting, 10 November 2025\n\nSales were flat this month.\n\n"
    "Actions:\n1. Raj to paint the shop.\n2. Ann to call the bank.\n",
    "minutes/2025-10-06 board.md": "# Board meeting, 6 October 2025\n\nThe oven is old.\n\n"
    "ACTION: Raj to get quotes.\n\nThe lease runs out.\n\nACTION: Ann to ring the landlord.\n",
    "minutes/周会.md": "# 生产周会纪要\n\n时间：2025年12月8日\n\n## 下一步工作\n\n"
    "| 负责人 | 事项 |\n|---|---|\n| 王磊 | 检修烤箱 |\n| 李娜 | 盘点面粉 |\n",
    "handbook.md": "# Staff handbook\n\n## Benefits\n\nStaff receive:\n\n- free bread\n- a bus pass\n\n"
    "## Leave\n\nStaff have 25 days of leave.\n",
    "journal/2024-03-09.md": "Planted the hedge.",
    "journal/2025-03-04.md": "Repaired the gate.",
    "journal/2025-05-02.md": "Sowed beans.",
    f"journal/{date.today() - timedelta(1)}.md": "Swept the yard.",
    "journal/log 2025.md": "# Log\n\n## 28 February\n\nPruned the roses.\n\n## 2 March\n\nBuilt a shed.\n",
    "民法.md": "# 民法\n\n第一条 有下列情形之一的，可以解除合同：\n\n（一）不可抗力；\n\n（二）迟延履行。\n",
}


@pytest.fixture(scope="module")
def office(tmp_path_factory, model_store):
    directory = tmp_path_factory.mktemp("files")
    for name, text in FILES.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_bytes(text.encode())
    with Library(tmp_path_factory.mktemp("home"), model_store) as library:
        library.index(directory, vectors=False)
        yield library


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Every clause about termination in the Birch agreement", ["3.1 ", "3.2 ", "4.1 "]),
        ("List everything the Birch contract says about ending it", ["3.1 ", "3.2 ", "4.1 "]),
        ("List all the ways we can get out of the Birch agreement", ["3.1 ", "3.2 ", "4.1 "]),
        ("Show me all clauses about fees or governing law in the Cedar agreement", ["2.1 ", "2.2 ", "6.1 "]),
        ("List every clause about recipes", ["4.1 "] * 3),
        ("把白桦合同里要付违约金的情形全部列出来", ["500元", "9,000元", "20,000元"]),
        ("The action items from the 15 December meeting", ["1. Ann to hire", "2. Raj", "3. Ann to price"]),
        ("What were the to-dos from the November board meeting?", ["paint the shop", "call the bank"]),
        ("List the actions from the October meeting", ["get quotes", "ring the landlord"]),
        ("What was decided at the last board meeting?", ["Leeds", "rye"]),
        ("What are Raj's action items?", ["get quotes", "paint the shop", "fix the van"]),
        ("12月8日的周会布置了哪些任务？", ["检修烤箱", "盘点面粉"]),
        ("What perks do staff get?", ["free bread", "bus pass"]),
        ("What did I do in March?", ["2025-03-02: Built a shed", "2025-03-04: Repaired the gate"]),
        ("what did i do in march 2024", ["Planted the hedge"]),
        ("What did I do in May 2025?", ["Sowed beans"]),
        ("What did I do yesterday?", ["Swept the yard"]),
        ("我2025年2月都做了什么？", ["Pruned the roses"]),
    ],
)
def test_list_is_whole_ordered_and_counted(office, question, expected):
    answer = office.ask(question)
    assert answer.kind == "list", answer.text
    items = [sentence.text for sentence in answer.sentences if sentence.citations]
    assert len(items) == len(expected), answer.text
    assert all(part in item for part, item in zip(expected, items, strict=True)), answer.text
    assert f" {len(expected)}" in answer.sentences[0].text


@pytest.mark.parametrize(
    "question", ["What were the action items from the 3 August meeting?", "What did I do in July 2021?"]
)
def test_other_dates_are_not_substituted(office, question):
    assert not office.ask(question).found


@pytest.mark.parametrize(
    "question",
    [
        "What are the requirements for terminating the Birch agreement?",
        "可以解除合同的情形有哪些？",
        "How many action items were there in December?",
        "When do benefits start?",
        "What are the benefits of sourdough?",
        "List every clause about asbestos in the Birch agreement",
    ],
)
def test_other_questions_get_no_list(office, question):
    assert office.ask(question).kind != "list"


def test_item_limit_is_stated(office, monkeypatch):
    monkeypatch.setattr(list_all, "MAX_ITEMS", 2)
    answer = office.ask("The action items from the 15 December meeting")
    assert len(answer.citations) == 2
    assert "Items: 3" in answer.text
    assert "Only the first 2" in answer.text
