from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.text.quantities import extract_quantities

SAME = [
    [
        "1,500",
        "1500",
        "１５００",
        "1500.00",
        "1 500",
        "1.500,00",
        "一千五百",
        "一千五",
        "壹仟伍佰",
        "1.5k",
        "1.5千",
    ],
    ["1500", "fifteen hundred", "one thousand five hundred", "one thousand, and five hundred"],
    ["35000", "3.5万", "3万5", "3万5千", "3万5000", "三万五", "三点五万", "三萬五千", "thirty-five thousand"],
    ["$2.5 million", "2,500,000 dollars", "$2.5m", "250万美元", "USD 2500000"],
    ["5%", "5 percent", "five per cent", "百分之五", "５％"],
    ["12 months", "one year", "1年", "十二个月"],
    ["半年", "six months", "half a year"],
    ["两周", "14 days", "十四天"],
    ["3千米", "3 km", "三千米", "3000米"],
    ["21st", "twenty-first", "第二十一"],
    ["14:30", "2:30 pm", "2:30 P.M.", "下午两点半", "下午2:30"],
    ["2024-03-05", "2024/3/5", "2024.3.5", "2024年3月5日", "二〇二四年三月五日", "2024 年 3 月 5 号"],
    ["2024-03-05", "5 March 2024", "March 5, 2024", "Mar. 5th 2024", "5th of March, 2024", "5-Mar-2024"],
    ["2024-03-25", "25/03/2024", "3/25/2024", "25.3.2024"],
    ["March 2024", "2024年3月", "2024-03"],
]
DIFFERENT = [
    ("15,000", "1,500"),
    ("1.5", "15"),
    ("-5", "5"),
    ("$1500", "1500元"),
    ("30 days", "30 months"),
    ("5%", "5元"),
    ("1.5 million", "1.5 billion"),
    ("2024-03-05", "2024-05-03"),
    ("5 March 2024", "March 2024"),
    ("2:30 am", "14:30"),
    ("3", "2024-03-05"),
]


def only(text):
    (found,) = extract_quantities(text)
    return found


@pytest.mark.parametrize("spellings", SAME, ids=lambda spellings: spellings[1])
def test_spellings_agree(spellings):
    for other in spellings[1:]:
        assert only(other).is_entailed_by(only(spellings[0])), other
        assert only(spellings[0]).is_entailed_by(only(other)), other


@pytest.mark.parametrize(("claim", "source"), DIFFERENT)
def test_different_values_do_not(claim, source):
    assert not only(claim).is_entailed_by(only(source))


def test_a_date_says_its_parts():
    assert all(
        only(part).is_entailed_by(only("2024-03-05")) for part in ("2024", "2024年", "March 2024", "3月5日")
    )


def test_words_that_only_look_like_numbers():
    assert not any(
        quantity.certain for quantity in extract_quantities("one of them may first 十分统一，万一有一些人")
    )


def test_ranges_and_lists_stay_apart():
    assert [quantity.value for quantity in extract_quantities("1990-1995, 3,4,5 and pages 10-12")] == [
        1990,
        1995,
        3,
        4,
        5,
        10,
        12,
    ]


@given(st.integers(0, 10**12), st.integers(0, 99))
def test_figures_round_trip(whole, cents):
    assert only(f"paid {whole:,}.{cents:02} then").value == whole + Fraction(cents, 100)


@given(
    st.lists(st.sampled_from([*"0129 ,.-/:%$年月日万亿千十一零点半第", "may ", "one ", "hundred", "pm", "İ"]))
    | st.text()
)
def test_any_text_gives_ordered_spans(parts):
    text = "".join(parts)
    found = extract_quantities(text)
    edges = [0, *(edge for q in found for edge in (q.start, q.end)), len(text)]
    assert edges == sorted(edges)
    assert all(q.is_entailed_by(q) for q in found)
