"""Everyday questions, each asked of all the tables at once."""

import pytest

TABLES = {
    "Invoices 2026.xlsx": """
Invoice No. | Client | Issued | Due date | Net | VAT | Total | Paid
INV-101 | Harlow Dental | 05/01/2026 | 04/02/2026 | £1,000.00 | £200.00 | £1,200.00 | Yes
INV-102 | Birch & Co | 19/01/2026 | 18/02/2026 | £250.00 | £50.00 | £300.00 | No
INV-103 | Harlow Dental | 02/02/2026 | 04/03/2026 | £500.50 | £100.10 | £600.60 | No
INV-104 | Quay Studios | 16/03/2026 | 15/04/2026 | £2,000.00 | £400.00 | £2,400.00 | Yes
INV-105 | Birch & Co | 30/03/2026 | 29/04/2026 | £100.00 | £20.00 | £120.00 | Yes
INV-106 | Harlow Dental | 07/04/2026 | 07/05/2026 | £1,500.00 | £300.00 | £1,800.00 | No
Total | | | | £5,350.50 | £1,070.10 | £6,420.60 |""",
    "stock.csv": """
SKU | Item | Warehouse | Qty | Unit price | Supplier
A-11 | Desk lamp | Leeds | 40 | 18.50 | Lumo
A-12 | Office chair | Leeds | 12 | 120 | Sitwell
A-13 | Office chair | Derby | 8 | 120 | Sitwell
A-14 | Monitor | Derby | 0 | 149.99 | Pixa
A-15 | Keyboard | Derby | 55 | 22 | Pixa
A-16 | Whiteboard | Leeds | 3 | 64 | Lumo""",
    "timesheet.csv": """
Date | Employee | Project | Hours
2026-03-02 | Priya Nair | Apollo | 7.5
2026-03-02 | Tom Webb | Apollo | 6
2026-03-03 | Priya Nair | Borealis | 8
2026-04-01 | Tom Webb | Borealis | 4.25
2026-04-02 | Tom Ellis | Apollo | 3
2026-04-03 | Priya Nair | Apollo | 2""",
    "Support tickets.csv": """
Ticket | Opened | Priority | Assigned to | Status
T1001 | 3 Feb 2026 | High | Marta | Closed
T1002 | 9 Feb 2026 | Low | Olu | Open
T1003 | 1 Mar 2026 | High | Marta | Open
T1004 | 8 Mar 2026 | Medium | | Open
T1005 | 2 Apr 2026 | High | Marta | In progress""",
    "Household budget.xlsx": """
Category | Jan | Feb | Mar | Total
Rent | 900 | 900 | 950 | 2750
Groceries | 310 | 280 | 400 | 990
Heating | 120 | 140 | 60 | 320
Total | 1330 | 1320 | 1410 | 4060""",
    "销售明细.xlsx": """
日期 | 销售员 | 区域 | 产品 | 数量 | 销售额（元） | 是否回款
2026年1月8日 | 张伟 | 华东 | 打印机 | 3 | 4,500 | 是
2026年1月20日 | 李娜 | 华南 | 投影仪 | 2 | 7,000 | 否
2026年2月11日 | 张伟 | 华东 | 投影仪 | 1 | 3,500 | 是
2026年3月5日 | 王芳 | 华北 | 打印机 | 10 | 15,000 | 否
2026年3月18日 | 李娜 | 华南 | 扫描仪 | 4 | 3,200 | 是
2026年3月25日 | 张伟 | 华北 | 扫描仪 | 1 | 800 | 是
合 计 | | | | 21 | 34,000 |""",
    "期末成绩.xlsx": """
学号 | 姓名 | 班级 | 语文 | 数学
S01 | 陈晨 | 一班 | 88 | 95
S02 | 刘洋 | 一班 | 72 | 58
S03 | 赵敏 | 二班 | 91 | 80
S04 | 孙浩 | 二班 | 65 | 49""",
}

ANSWERS = """
How much have we invoiced Harlow Dental? = 3,600.6
What's the total of Birch's invoices? = 420
How much VAT did we charge in Q1? = 770.1
How many invoices are unpaid? = 3
How many invoices haven't been paid yet? = 3
What do the unpaid invoices come to? = 2,700.6
Which invoices are due in April? = INV-104; INV-105
When is INV-103 due? = 04/03/2026
Who was INV-104 sent to? = Quay Studios
Is INV-102 paid? = No
How many days did INV-101 run? = 30
Which customer has the most invoices? = Harlow Dental
What was our largest invoice? = INV-104
Average net per invoice = 891.75
How many invoices were issued between 15 January and 20 March? = 3
How many invoices over £1,000? = 3
How many invoices are between 200 and 700? = 2
What did we bill last month? = 2,520
What percentage of invoices are paid? = 50%
Which invoice came after INV-103? = INV-104
How many clients do we have? = 3
How many office chairs are in stock? = 20
How many keyboards do we have? = 55
How much does a desk lamp cost? = 18.5
What's the most expensive item? = Monitor
Which items are out of stock? = Monitor
Which items have fewer than 5 in stock? = Monitor; Whiteboard
Who supplies the whiteboard? = Lumo
Where are the monitors kept? = Derby
Total quantity by warehouse = 55; 63
How many hours did Priya work? = 17.5
How many hours went into Apollo in March? = 13.5
Who logged the most hours? = Priya Nair
Hours per project = 18.5; 12.25
How long did Tom Webb spend on Borealis? = 4.25
How many people worked on Apollo? = 3
How many more hours did Priya work than Tom Webb? = 7.25
Which project took more hours, Apollo or Borealis? = Apollo
How many tickets are still open? = 3
How many high priority tickets does Marta have? = 3
How many tickets aren't closed? = 4
How many tickets are unassigned? = 1
What's the oldest open ticket? = T1002
Who is handling T1002? = Olu
Number of tickets by priority = 3; 1
How many tickets were opened in February? = 2
How much was rent in March? = 950
How much did we spend on groceries in total? = 990
What was the total household budget for February? = 1,320
Which month had the highest heating cost? = February
Average monthly spend on groceries = 330
张伟的销售额是多少？ = 8,800
张伟一共卖了多少钱 = 8,800
一共卖了多少台打印机？ = 13
投影仪卖了多少台 = 3
3月份的销售额 = 19,000
第一季度华北的业绩是多少 = 15,800
谁的业绩最好？ = 王芳
哪个区域销售额最低？ = 华东
哪个月卖得最多？ = March 2026
还有几笔没回款？ = 2
未回款的金额合计多少 = 22,000
各区域的销售额 = 15,800; 10,200; 8,000
销售额超过1万的有几单？ = 1
李娜比张伟多卖了多少钱？ = 1,400
打印机的销售额占比是多少？ = 57.35%
一共有几个销售员？ = 3
王芳卖的是什么产品？ = 打印机
华东以外的销售额有多少？ = 26,000
数学平均分是多少？ = 70.5
一班语文的平均成绩 = 80
数学最高的是谁？ = 陈晨
数学低于60分的有几个人？ = 2
赵敏数学考了多少分？ = 80
孙浩在哪个班？ = 二班
二班有多少学生？ = 2
语文第二高的是谁 = 陈晨
"""


@pytest.fixture(scope="module")
def tables(create_table):
    return [create_table(name, text) for name, text in TABLES.items()]


@pytest.mark.parametrize(
    ("question", "expected"), [line.split(" = ") for line in ANSWERS.strip().splitlines()]
)
def test_question_is_answered(ask_tables, tables, question, expected):
    decision = ask_tables(question, *tables)
    assert decision.kind == "answered", decision.message
    assert set(decision.result.values) == set(expected.split("; ")), decision.result.reading


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("How many hours did Tom work?", "ambiguous"),
        ("How much did we invoice in September?", "not_found"),
        ("How many tickets were opened in 2024?", "not_found"),
        ("5月份的销售额是多少", "not_found"),
        ("How much have we invoiced Acme?", "incomplete"),
        ("How many invoices were disputed?", "incomplete"),
        ("How much did we invoice in euros?", "incomplete"),
        ("How many invoices were paid twice?", "incomplete"),
        ("西北的销售额是多少", "incomplete"),
        ("退货的销售额有多少", "incomplete"),
        ("How many weeks of parental leave do we get?", "unrelated"),
        ("What is the notice period of the lease?", "incomplete"),
        ("年假有多少天？", "unrelated"),
    ],
)
def test_no_number_is_claimed(ask_tables, tables, question, kind):
    decision = ask_tables(question, *tables)
    assert decision.kind == kind
    assert not (decision.result and decision.result.values)


@pytest.mark.parametrize(
    "turns",
    [
        [
            ("How many hours did Priya work in March?", "15.5"),
            ("and in April?", "2"),
            ("What about Tom Webb?", "4.25"),
        ],
        [("1月的销售额是多少", "11,500"), ("那3月呢", "19,000"), ("张伟呢？", "800")],
        [("What was the largest invoice?", "INV-104"), ("Who was the client?", "Quay Studios")],
        [("What was the largest invoice?", "INV-104"), ("And the smallest?", "INV-105")],
        [
            ("Total invoiced to Birch", "420"),
            ("and the average?", "210"),
            ("How many of those are unpaid?", "1"),
        ],
        [("Total invoiced to Birch", "420"), ("How many invoices are there?", "6")],
    ],
)
def test_follow_up_keeps_the_rest_of_the_query(ask_tables, tables, turns):
    best = None
    for question, expected in turns:
        decision = (
            ask_tables(question, best.data, previous=best.query) if best else ask_tables(question, *tables)
        )
        assert decision.result.values == (expected,), question
        best = decision.candidates[0]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Did Priya work more hours than Tom Webb?", {"Yes"}),
        ("Did Tom Ellis work more than 5 hours?", {"No"}),
        ("Which clients have more than 2 invoices?", {"Harlow Dental"}),
        ("How many clients have at least 2 invoices?", {"2"}),
        ("Which projects have over 15 hours in total?", {"Apollo"}),
        ("What is the highest number of consecutive unpaid invoices?", {"2"}),
        ("Which invoice was issued in the same month as INV-104?", {"INV-105"}),
        ("How many days after INV-101 was INV-102?", {"14"}),
    ],
)
def test_rows_and_groups_are_compared(ask_tables, tables, question, expected):
    decision = ask_tables(question, *tables)
    assert decision.kind == "answered", decision.message
    assert set(decision.result.values) == expected


def test_two_columns_are_compared(create_table, ask_tables):
    data = create_table(
        "teams.csv", "Team | Budget | Spent\nField | £50 | £47\nOffice | £18 | £19\nFleet | £23 | £14"
    )
    assert ask_tables("Which teams spent more than their budget?", data).result.values == ("Office",)
