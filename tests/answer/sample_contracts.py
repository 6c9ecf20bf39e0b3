"""Generated contracts for the tests and the benchmark of operations across documents."""

ENGLISH_TERMS = {
    "Alder": ("$1,200", "thirty (30)", "New York"),
    "Birch": ("$4,850", "sixty (60)", "Delaware"),
    "Cedar": ("$990", "ninety (90)", "California"),
}
CHINESE_TERMS = {"青松": ("20%", "12个月"), "白桦": ("35%", "18个月"), "红杉": ("50%", "三年")}


def make_english_contract(name, fee, notice_days, state):
    return f"""# Maintenance Agreement

This agreement is dated 3 May 2025 and is made between Orchard Foods Inc (the "Customer") and \
{name} Works LLC (the "Supplier").

1. Services

1.1 The Supplier shall inspect and repair the Customer's ovens, and shall keep a written log of each visit.

2. Fees

2.1 The Customer shall pay a fee of {fee} per month.

2.2 Invoices are payable within 14 days of receipt.

3. Termination

3.1 Either party may terminate this agreement on {notice_days} days' written notice.

3.2 On the last day the Supplier shall return all keys.

4. Confidentiality

4.1 Each party shall keep the other's recipes secret, including after termination.

5. Entire agreement

5.1 This document is the whole agreement between the parties and replaces all earlier discussions.

6. Governing law

6.1 This agreement is governed by the laws of the State of {state}.

IN WITNESS WHEREOF the parties have signed this agreement.
"""


def make_chinese_contract(name, advance, warranty):
    return f"""# 设备采购合同

甲方：南山食品有限公司

乙方：苏州{name}机械有限公司

第一条 价款

1.1 合同总价为人民币80,000元。

1.2 甲方应支付总价的{advance}作为预付款，余款于验收后付清。

第二条 质量保证

2.1 设备的质保期为{warranty}，自验收之日起算。

第三条 违约责任

3.1 乙方逾期交货的，每日支付违约金500元。

3.2 乙方擅自转包的，应支付违约金9,000元。

第四条 保密

4.1 乙方泄露甲方配方的，应支付违约金20,000元。
"""


CONTRACTS = {
    **{f"legal/{name}.md": make_english_contract(name, *terms) for name, terms in ENGLISH_TERMS.items()},
    **{f"采购/{name}合同.md": make_chinese_contract(name, *terms) for name, terms in CHINESE_TERMS.items()},
}
