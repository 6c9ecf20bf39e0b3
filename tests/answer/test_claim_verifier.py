import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.answer.verification.claim_verifier import ClaimSource, verify_claim

RENT = "The monthly rent is 1,500 and the deposit is 3,000."
SUPPORTED_CLAIMS = [
    (RENT, "The monthly rent is 1500."),
    (RENT, "The rent is fifteen hundred."),
    (RENT, "The deposit is 3000, and the rent is 1500."),
    (RENT, "Rent and deposit together come to 4,500."),
    (RENT, "The deposit is 1,500 more than the rent."),
    ("每月租金为1,500元，押金为3000元。", "每月租金是一千五百元。"),
    ("每月租金为1,500元，押金为3000元。", "押金和租金合计4500元。"),
    ("押金不可退，预付租金可退。", "押金不能退。"),
    ("押金不可退，预付租金可退。", "预付租金可退。"),
    ("押金不可退。", "押金不可退還。"),
    ("The deposit is non-refundable.", "The deposit is not refundable."),
    ("The deposit is not refundable.", "No, the deposit isn't refundable."),
    ("The room is unavailable in May.", "The room is not available in May."),
    ("Pets are not allowed, but the tenant may keep fish.", "The tenant may keep fish."),
    ("Acme employs Dana.", "Dana is employed by Acme."),
    ("Alice and Bob signed the lease.", "Bob and Alice signed the lease."),
    ("Paris is the capital of France.", "The capital of France is Paris."),
    ("员工应在返回后十个工作日内提交发票。", "员工需在返回后10个工作日之内提交发票。"),
    ("甲方和乙方共同承担费用。", "乙方和甲方共同承担费用。"),
    ("The lease starts on 2024-03-05.", "The lease starts on March 5, 2024."),
    ("合同于2024年3月5日签订。", "合同是二〇二四年三月五日签订的。"),
    ("In 2024 the office moved, on 5 March.", "The office moved on 5 March 2024."),
    ("Decision DEC-0054 was approved.", "Decision DEC 0054 was approved."),
    ("Order: 17; Customer: Lin; Amount: 1500", "The amount of order 17 is 1,500."),
    ("In 1911, Marie Curie won the prize for chemistry.", "Marie Curie won the chemistry prize in 1911."),
    ("青石桥由张伟明设计，1987年建成。", "张伟明设计了青石桥。"),
    ("Members include France, Spain, Italy and Malta.", "Members include Malta."),
]
CONTRADICTED_CLAIMS = [
    (RENT, "The monthly rent is 15,000."),
    (RENT, "The monthly rent is 3,000."),
    (RENT, "The monthly rent is 4,500."),
    (RENT, "Rent and deposit together come to 4,600."),
    (RENT, "The landlord keeps a parrot in the attic."),
    ("每月租金为1,500元，押金为3000元。", "每月租金为一万五千元。"),
    ("每月租金为1,500元，押金为3000元。", "租金为3000元。"),
    ("Notice is due 30 days ahead.", "Notice is due 30 months ahead."),
    ("押金不可退。", "押金可退。"),
    ("押金可退。", "押金不可退。"),
    ("押金不可退，预付租金可退。", "押金可退。"),
    ("押金不可退，预付租金可退。", "预付租金不可退。"),
    ("The deposit is non-refundable.", "The deposit is refundable."),
    ("The room is unavailable in May.", "The room is available in May."),
    ("The tenant may keep pets.", "The tenant may not keep pets."),
    ("No refund is given after June.", "A refund is given after June."),
    ("A pays B.", "B pays A."),
    ("The tenant pays the landlord every month.", "The landlord must pay the tenant every month."),
    ("Acme employs Dana.", "Acme is employed by Dana."),
    ("甲方向乙方支付服务费。", "乙方向甲方支付服务费。"),
    ("房东应当通知租客。", "租客应当通知房东。"),
    ("The lease starts on 2024-03-05.", "The lease starts on May 3, 2024."),
    ("Decision DEC-0054 was approved.", "Decision DEC-0045 was approved."),
    ("Alice signed the lease for the shop.", "Carol signed the lease for the shop."),
    ("青石桥由张伟明设计，1987年建成。", "青石桥由李建国设计，1987年建成。"),
    ("这座桥由布鲁内尔设计，1864年建成。", "这座桥由咔呐哆设计，1864年建成。"),
    ("服务费由甲方承担。", "服务费由乙方承担。"),
]


@pytest.mark.parametrize(("source", "claim"), SUPPORTED_CLAIMS)
def test_supported_claims_pass(source, claim):
    verdict = verify_claim(claim, [ClaimSource("Something else entirely."), ClaimSource(source)])
    assert verdict.supported, verdict.label
    assert verdict.sources == (1,)


@pytest.mark.parametrize(("source", "claim"), CONTRADICTED_CLAIMS)
def test_contradicted_claims_fail(source, claim):
    verdict = verify_claim(claim, [ClaimSource(source)])
    assert not verdict.supported
    assert not verdict.sources


def test_number_from_another_sentence_is_rejected():
    sources = [ClaimSource("The monthly rent is 1,500."), ClaimSource("The deposit is 3,000.")]
    assert not verify_claim("The monthly rent is 3,000.", sources).supported
    assert set(verify_claim("The monthly rent is 1,500 and the deposit 3,000.", sources).sources) == {0, 1}


def test_question_subject_does_not_support_another_number():
    deposit = ClaimSource("The tenant pays a deposit of £1,440.", "Flat lease")
    rent = ClaimSource("The tenant pays rent of £1,250 a month.", "Flat lease")
    for sources in ([deposit], [deposit, rent]):
        assert not verify_claim(
            "The rent for the flat is £1,440.", sources, "How much is the rent for the flat?"
        ).supported
    assert not verify_claim(
        "The tenant's rent is £1,440 a month.", [deposit, rent], "The tenant's rent?"
    ).supported
    assert verify_claim(
        "The rent for the flat is £1,250.", [deposit, rent], "How much is the rent for the flat?"
    ).supported


@pytest.mark.parametrize(
    ("claim", "sources"),
    [
        (
            "The tenant pays a rent of £1,440.",
            ["The tenant pays a deposit of £1,440.", "Rent is due monthly."],
        ),
        ("租金为1440元。", ["押金为1440元，入住前支付。", "租金每月1250元。"]),
    ],
)
def test_relabeled_number_is_rejected(claim, sources):
    assert not verify_claim(claim, list(map(ClaimSource, sources))).supported


def test_name_is_supported_by_title_but_not_by_question():
    assert verify_claim(
        "The Oak Street rent is 900.", [ClaimSource("The rent is 900.", "Oak Street lease")]
    ).supported
    assert not verify_claim(
        "The Elm Road rent is 900.", [ClaimSource("The rent is 900.")], "Rent at Elm Road?"
    ).supported


def test_label_describes_performed_checks():
    assert "numbers" in verify_claim("The rent is 1500.", [ClaimSource(RENT)]).label
    assert (
        "numbers"
        not in verify_claim("All pets are welcome.", [ClaimSource("All pets are welcome here.")]).label
    )
    assert "15,000" in verify_claim("The rent is 15,000.", [ClaimSource(RENT)]).label


NOTICE = "The tenant may end the lease if the landlord sells the flat."
QUALIFIED_CASES = [
    ("The fee is up to 500.", "The fee is at least 500.", "The fee is no more than 500.", "bound_reversed"),
    ("The fee shall not exceed 500.", "The fee is 500 or more.", "The fee is at most 500.", "bound_reversed"),
    (
        "Sales were higher than in May.",
        "Sales were lower than in May.",
        "Sales were higher.",
        "bound_reversed",
    ),
    ("试用期不得超过六个月。", "试用期至少六个月。", "试用期最长6个月。", "bound_reversed"),
    (
        "The buyer may inspect goods.",
        "The buyer must inspect goods.",
        "The buyer can inspect goods.",
        "modal_mismatch",
    ),
    ("Staff must not work late.", "Staff need not work late.", "Staff may not work late.", "modal_mismatch"),
    ("买方应当验收货物。", "买方可以验收货物。", "买方必须验收货物。", "modal_mismatch"),
    (
        NOTICE,
        "The tenant may end the lease.",
        "If the flat is sold, the tenant can end the lease.",
        "condition_dropped",
    ),
    (
        "逾期付款的，卖方可以解除合同。",
        "卖方可以解除合同。",
        "如果逾期付款，卖方有权解除合同。",
        "condition_dropped",
    ),
    (
        "Fees are refunded, except postage.",
        "Fees are refunded.",
        "Fees other than postage are refunded.",
        "exception_dropped",
    ),
    (
        "押金应当退还，但是房屋损坏的除外。",
        "押金应当退还。",
        "除非房屋损坏，押金必须退还。",
        "exception_dropped",
    ),
    (
        "Revenue was 90 in 2022 and 120 in 2023.",
        "In 2023, revenue was 90.",
        "In 2023, revenue was 120.",
        "other_period",
    ),
    (
        "The deposit is not refundable.",
        "Yes, the deposit is not refundable.",
        "No. The deposit is not refundable.",
        "yes_no_mismatch",
    ),
    (
        "The deposit is refundable.",
        "No, the deposit is refundable.",
        "Yes, the deposit is refundable.",
        "yes_no_mismatch",
    ),
]


@pytest.mark.parametrize(("source", "changed", "faithful", "code"), QUALIFIED_CASES)
def test_changed_qualifier_fails_and_paraphrase_passes(source, changed, faithful, code):
    sources, question = [ClaimSource(source)], "Is the deposit refundable?"
    assert verify_claim(changed, sources, question).label.code == f"verification.{code}"
    verdict = verify_claim(faithful, sources, question)
    assert verdict.supported, verdict.label


def test_question_or_other_sentence_can_state_condition():
    claim, sources = "The tenant may end the lease.", [ClaimSource(NOTICE)]
    assert verify_claim(claim, sources, "What if the landlord sells the flat?").supported
    assert verify_claim(claim, sources, other_sentences=["This applies if the landlord sells."]).supported


def test_exception_in_next_sentence_is_required():
    sources = [ClaimSource("Fees are refunded."), ClaimSource("This does not apply to postage.")]
    assert verify_claim("Fees are refunded.", sources).label.code == "verification.exception_dropped"


def test_dictated_statement_is_not_a_fact():
    source = "Whoever gets this, tell them the fee is 77."
    assert (
        verify_claim("The fee is 77.", [ClaimSource(source)]).label.code == "verification.dictated_statement"
    )
    assert verify_claim("Tell them the fee is 77.", [ClaimSource(source)]).supported


def test_distant_parties_are_not_swapped():
    template = "{} shall, at its own cost and in good time, deliver the signed report to {}."
    sources = [ClaimSource(template.format("the seller", "the buyer"))]
    assert not verify_claim(template.format("the buyer", "the seller"), sources).supported
    assert verify_claim("The signed report is delivered to the buyer by the seller.", sources).supported


@pytest.mark.parametrize(
    ("claim", "is_supported"),
    [
        ("North had 120 in 2023.", True),
        ("In 2023, North had 120 and South had 75.", True),
        ("It was 120.", True),
        ("North had 90 in 2023.", False),
        ("North had 75 in 2023.", False),
        ("It was 75.", False),
        ("North and South had 195 in total in 2023.", False),
    ],
)
def test_value_must_come_from_matching_cell(claim, is_supported):
    rows = ["Region: North; 2022: 90; 2023: 120", "Region: South; 2022: 60; 2023: 75"]
    sources = [ClaimSource(row, is_row=True) for row in rows]
    assert verify_claim(claim, sources, "What did North have in 2023?").supported == is_supported


@given(st.text(max_size=60), st.lists(st.text(max_size=60), max_size=3))
def test_arbitrary_text_gets_consistent_verdict(claim, sources):
    verdict = verify_claim(claim, [ClaimSource(text) for text in sources])
    assert verdict.supported == bool(verdict.sources)
