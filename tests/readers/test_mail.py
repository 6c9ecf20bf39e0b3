import datetime
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app import LeafmarkError
from desktop_app.readers.mail_body import MailWriter
from tests.readers import file_builders


def get_text_by_role(part):
    texts = {}
    for block in part.blocks:
        texts[block.role] = texts.get(block.role, "") + part.text[block.start : block.end] + "\n"
    return texts


HISTORIES = [
    "On 3 Feb 2026, Li wrote:\n> earlier\n>\n> > oldest",
    "On Tue, 3 Feb 2026 at 10:00, Li Wei <\nli@example.com> wrote:\n\n> earlier",
    "On Tue, 3 Feb 2026 at 10:00, Li <li@example.com> wrote:\nearlier",
    "-----Original Message-----\nFrom: Li\n\nearlier",
    "________________\nFrom: Li\nSent: Tuesday, 3 February 2026 10:00\nTo: Wei\nSubject: Rent\n\nearlier",
    "------------------ 原始邮件 ------------------\n发件人: 李\n\nearlier",
    "发件人： 李\n发送时间： 2026-02-03 10:00\n主　题： 房租\n\nearlier",
    "在 2026年2月3日 10:00，李 写道：\n> earlier",
]


@pytest.mark.parametrize("history", HISTORIES)
@pytest.mark.parametrize("extension", ["eml", "msg"])
def test_history_is_quoted(parts, history, extension):
    body = f"The rent is 950.\n\n{history}"
    content = (
        file_builders.build_mail("Re: Rent", body).as_bytes()
        if extension == "eml"
        else file_builders.build_ole_file(file_builders.build_outlook_item({0x37: "Re: Rent", 0x1000: body}))
    )
    texts = get_text_by_role(parts(f"a.{extension}", content)[0])
    assert texts["quoted"].strip() == history and texts["body"].endswith("The rent is 950.\n")


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Trip", "Your train:\nFrom: Leeds\nTo: York\nDate: 3 May\nBring a coat."),
        ("Limits", "Parcels:\n>5 kg cost more."),
        ("Rent", "Hello,\nThanks!\nThe rent is due on Friday."),
        ("Quote", "On 3 May the judge wrote:\nThe claim fails."),
        (
            "Fwd: Rent",
            "See below.\n---------- Forwarded message ---------\n"
            "From: li@example.com\nDate: 3 May\nTo: x\n\nDue.",
        ),
        ("FW: Rent", "See below.\nFrom: li@example.com\nSent: 3 May\nTo: x\n\nDue."),
    ],
)
def test_new_and_forwarded_text_stays_body(parts, subject, body):
    assert list(get_text_by_role(parts("a.eml", file_builders.build_mail(subject, body).as_bytes())[0])) == [
        "body"
    ]


def test_inline_replies_stay_body_in_flowed_text(parts):
    content = (
        "Content-Type: text/plain; format=flowed\n\n"
        "> When is \n> it due? \nFriday.\n> How much?\n950.\n-- \nLi"
    )
    texts = get_text_by_role(parts("a.eml", content)[0])
    assert texts == {
        "quoted": "> When is it due?\n> How much?\n",
        "body": "Friday.\n950.\n",
        "signature": "-- \nLi\n",
    }


def test_html_blockquote_and_signature_get_roles(parts):
    content = (
        "Content-Type: text/html\n\n<p>Agreed.<div class=gmail_signature>Li</div>"
        "<div>On 3 Feb 2026, Wei wrote:</div><blockquote><p>earlier</blockquote><p>Inline reply."
    )
    assert get_text_by_role(parts("a.eml", content)[0]) == {
        "body": "Agreed.\nInline reply.\n",
        "signature": "Li\n",
        "quoted": "On 3 Feb 2026, Wei wrote:\n\nearlier\n",
    }


@pytest.mark.parametrize(
    "signature",
    ["Best regards,\nLi Wei\nAcme Ltd.\n+44 20 7946 0000", "此致\n敬礼\n张伟", "Sent from my iPhone"],
)
def test_signature_excludes_postscript(parts, signature):
    body = f"The rent is 950.\n\n{signature}\n\nP.S. Bring the key.\n\n> earlier"
    texts = get_text_by_role(parts("a.eml", file_builders.build_mail("Rent", body).as_bytes())[0])
    assert texts["signature"].strip() == signature and "Bring the key" in texts["body"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from([*HISTORIES, "", "  > x", "--", "Thanks,", "text", "Begin forwarded message:"]))
)
def test_role_blocks_cover_the_text(lines):
    mail = MailWriter("Fwd: a", "", {}, None)
    mail.writer.write_text("\n".join(lines))
    part = mail.build_part()
    assert " ".join(part.text[block.start : block.end] for block in part.blocks).split() == part.text.split()


def test_profile_has_addresses_time_and_thread(parts):
    content = (
        "Subject: RE: 回复：Rent Review\nFrom: =?iso-8859-1?Q?N=FA=F1ez?= <n@example.com>\n"
        'To: "Wei, Li" <li@example.com>, b@example.com\nCc: c@example.com\n'
        "Date: Tue, 05 Mar 2024 12:00:00 +0800\n\nbody"
    )
    profile = parts("a.eml", content)[0].profile
    assert profile.sender == "Núñez <n@example.com>"
    assert profile.recipients == ("Wei, Li <li@example.com>", "b@example.com", "c@example.com")
    assert datetime.datetime.fromisoformat(profile.date).timestamp() == 1709611200
    assert profile.thread == parts("b.eml", "Subject: Rent review\n\nbody")[0].profile.thread == "rent review"


def test_unescaped_from_line_does_not_split_mbox_message(parts):
    message = (
        "From a@example.com Tue Mar  5 12:00:00 2024\nSubject: Hours\n\n"
        "Open:\n\nFrom 9:00 to 17:00\nNote: daily\n\n"
    )
    _, *mails = parts("a.mbox", message * 2)
    assert ["From 9:00 to 17:00\nNote: daily" in mail.text for mail in mails] == [True, True]


def test_winmail_body_and_attachments_are_read(parts):
    def build_attribute(level, key, value):
        return struct.pack("<BHHI", level, key, 6, len(value)) + value + struct.pack("<H", sum(value) % 65536)

    name = "报价单.txt\0".encode("utf-16-le")
    named_property = struct.pack("<HH16xIII", 3, 0x8001, 0, 1, 7)
    properties = (
        struct.pack("<I", 2) + named_property + struct.pack("<HHII", 0x1F, 0x3707, 1, len(name)) + name
    )
    content = b"\x78\x9f\x3e\x22\0\0" + b"".join(
        build_attribute(*attribute)
        for attribute in [
            (1, 0x9007, struct.pack("<II", 936, 0)),
            (1, 0x800C, "见附件\0".encode("gbk")),
            (2, 0x9002, bytes(14)),
            (2, 0x8010, b"QUOTE~1.TXT\0"),
            (2, 0x800F, b"950 a month"),
            (2, 0x9005, properties),
        ]
    )
    _, *members = parts("a.eml", file_builders.build_mail("s", "b", [("winmail.dat", content)]).as_bytes())
    assert [(part.member, part.text.strip()) for part in members] == [
        ("winmail.dat", "见附件"),
        ("winmail.dat/报价单.txt", "950 a month"),
    ]
    with pytest.raises(LeafmarkError, match="Damaged"):
        parts("winmail.dat", content[:-9])
