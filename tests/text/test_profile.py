"""The profile and definitions that reading a file gives."""

import pytest

from desktop_app.readers import read_file


@pytest.fixture
def read_part(tmp_path):
    def read_part(text, name="a.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return read_file(str(tmp_path / name))[0]

    return read_part


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'This lease is made between Oakum Estates Ltd of 3 High Street, Bath (the "Landlord") and '
            'Mira Patel (the "Tenant").',
            ("Oakum Estates Ltd", "Mira Patel"),
        ),
        (
            "Agreement among Red Kite, Inc., a Delaware corporation, Blue Tit LLC and Wren GmbH.",
            ("Red Kite, Inc", "Blue Tit LLC", "Wren GmbH"),
        ),
        (
            'This contract is between the Office of Parks and Gardens (the "Buyer") and Tom Reed.',
            ("Office of Parks and Gardens", "Tom Reed"),
        ),
        ("购销合同\n甲方（买方）：苏州青禾有限公司\n乙方：王小明\n", ("苏州青禾有限公司", "王小明")),
        ("Invoice 77-104\nBill to: Heron Cafe\n", ("Heron Cafe",)),
        ("甲方：________\n乙方：________\n", ()),
        ("Buses run between Leeds and York.", ()),
    ],
)
def test_parties(read_part, text, expected):
    assert read_part(text).profile.parties == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boiler Manual\n\nBleed the radiators yearly.", "Boiler Manual"),
        ("Exhibit 10.1\n\nSUPPLY AGREEMENT\n\nThe parties agree.", "SUPPLY AGREEMENT"),
        ("关于放假的通知\n\n周五放假。", "关于放假的通知"),
        ("We met on Monday.\n\nIt rained.", ""),
        ("Dear Sam\n\nIt rained.", ""),
    ],
)
def test_title(read_part, text, expected):
    assert read_part(text).profile.title == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Payment due: 9 May 2025\nInvoice date: 2 April 2025\n", "2025-04-02"),
        ("This deed is made this 8th day of May 2014 by us.", "2014-05-08"),
        ("通知\n\n仓库于2025年3月9日搬迁。\n\n行政部\n2025年3月1日\n", "2025-03-01"),
        ("The fair opens on 3 June 2025 at noon.", ""),
        ("Date: 03/04/2025\n", ""),
    ],
)
def test_own_date(read_part, text, expected):
    assert read_part(text).profile.date == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Q3 2025 Report\n\nSales rose.", ("2025-07-01", "2025-09-30")),
        ("2024年上半年总结\n\n收入增长。", ("2024-01-01", "2024-06-30")),
        ("Annual Report\n\nFor the year ended June 30, 2023.", ("2022-07-01", "2023-06-30")),
        ("Statement\n\nCovering November to February 2024.", ("2023-11-01", "2024-02-29")),
        ("Fourth Quarter Fiscal 2022 Results\n\nSales rose.", None),
    ],
)
def test_reported_period(read_part, text, expected):
    assert read_part(text).profile.period == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("lease_draft_v3.txt", "Rent is due.", ("draft", "3")),
        ("合同-签署版.txt", "租金按月支付。", ("signed", "")),
        ("a.txt", "EXECUTION VERSION\n\nLease\n\nVersion 2.1\n", ("signed", "2.1")),
        ("final exam nov3.txt", "Draft beer is sold here.\nSigned by: ____", ("", "")),
    ],
)
def test_status_and_version(read_part, name, text, expected):
    profile = read_part(text, name).profile
    assert (profile.status, profile.version) == expected


def test_aliases_have_references_and_distinctive_short_names(read_part):
    text = (
        "Contract No. HX-2291\n\nThis contract is between Alder Freight Ltd (“Alder”) and Birch Foods Ltd "
        '(the "Customer"). The Chief Financial Officer (CFO) signs in London (UK).'
    )
    part = read_part(text)
    assert part.profile.aliases == ("HX-2291", "Alder")
    assert dict(part.structure.definitions) == {
        "Alder": "Alder Freight Ltd",
        "Customer": "Birch Foods Ltd",
        "CFO": "Chief Financial Officer",
    }


def test_chinese_short_names(read_part):
    part = read_part(
        "根据《中华人民共和国公司法》（以下简称《公司法》），由苏州青禾有限公司（以下简称“青禾”）办理。"
    )
    assert dict(part.structure.definitions) == {"公司法": "中华人民共和国公司法", "青禾": "苏州青禾有限公司"}


def test_front_matter_and_inline_tags(read_part):
    text = (
        '---\naliases: [Big Shed, "Unit 4, north"]\ntags:\n  - property\n  - 仓库\ndate: 2025-02-03\n---\n'
        "# Warehouse\n\nSee #todo/repairs, issue #12, colour #ff0000 and `a #macro`.\n```\n#include\n```\n"
    )
    profile = read_part(text, "a.md").profile
    assert (profile.title, profile.date) == ("Warehouse", "2025-02-03")
    assert profile.aliases == ("Big Shed", "Unit 4, north")
    assert profile.tags == ("property", "仓库", "todo/repairs")


def test_source_code_has_no_sections_or_title(read_part):
    part = read_part("Setup Notes\n\n1. Build\nmake all targets\n2. Test\nmake check\n", "a.sh")
    assert (part.structure.sections, part.profile.title) == ((), "")
