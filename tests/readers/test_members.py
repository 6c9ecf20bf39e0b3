import base64
import struct

import compressed_rtf
import pytest

from desktop_app import LeafmarkError
from desktop_app.readers import limits
from tests.readers import file_builders


def get_text_by_member(parts):
    return {part.member: part.problem or part.text.strip() for part in parts}


def test_damaged_member_is_isolated_and_private_members_are_excluded(parts):
    content = file_builders.build_zip(
        {
            "a/good.txt": "good",
            "cut.pdf": "%PDF-1.4",
            "song.mp3": "x",
            "inner.zip": file_builders.build_zip(
                {"offer.docx": file_builders.build_docx(file_builders.build_word_paragraph("offer"))}
            ),
            **dict.fromkeys(
                [".env", "keys/id_rsa", ".git/notes.txt", "__MACOSX/a.txt", "~$a.docx"], "secret"
            ),
        }
    )
    result = get_text_by_member(parts("a.zip", content))
    assert list(result) == [None, "a/good.txt", "cut.pdf", "song.mp3", "inner.zip", "inner.zip/offer.docx"]
    assert (result["a/good.txt"], result["inner.zip/offer.docx"]) == ("good", "offer")
    assert "Damaged" in result["cut.pdf"] and "by its name" in result["song.mp3"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("合同/采购合同.txt", "gbk"), ("合同.txt", "gbk"), ("會議記錄.txt", "big5"), ("合同.txt", "utf-8")],
)
def test_zip_names_are_decoded_from_legacy_code_pages(parts, name, encoding):
    placeholder = "q" * len(name.encode(encoding))
    content = file_builders.build_zip({placeholder: "x"}).replace(placeholder.encode(), name.encode(encoding))
    assert parts("a.zip", content)[1].member == name


def test_encrypted_archive_lists_member_names(parts):
    content = bytearray(file_builders.build_zip({"pay.txt": "x"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    result = get_text_by_member(parts("a.zip", bytes(content)))
    assert "password" in result[None] and "password" in result["pay.txt"]


def test_nesting_depth_is_limited(parts):
    content = file_builders.build_zip({"a.txt": "deep"})
    for _ in range(limits.MAX_NESTING_DEPTH):
        content = file_builders.build_zip({"z.zip": content})
    assert "Nested" in parts("a.zip", content)[-1].problem


def test_expansion_and_members_are_limited(parts, monkeypatch):
    monkeypatch.setattr(limits, "MIN_EXPANSION_LIMIT_BYTES", limits.MB)
    result = get_text_by_member(
        parts("a.zip", file_builders.build_zip({"bomb.txt": " " * 3 * limits.MB, "b.txt": "fine"}))
    )
    assert "unpacks" in result["bomb.txt"] and result["b.txt"] == "fine"
    with pytest.raises(LeafmarkError, match="unpacks"):
        parts("a.docx", file_builders.build_docx(" " * 3 * limits.MB))
    monkeypatch.setattr(limits, "MAX_MEMBERS", 2)
    result = get_text_by_member(parts("b.zip", file_builders.build_zip({f"{n}.txt": "x" for n in range(5)})))
    assert len(result) == 3 and "first members" in result[None]


def test_attachments_and_forwarded_mail_become_members(parts):
    inner = file_builders.build_mail("报价 a/b", "内层正文", [("报价.txt", "一千元整，含税".encode("gbk"))])
    result = parts(
        "a.eml",
        file_builders.build_mail(
            "转发", "外层正文", [("", inner), ("x.txt", b"1"), ("x.txt", b"2")]
        ).as_bytes(),
    )
    assert (result[0].title, result[0].date) == ("转发", 1709640000)
    assert "From: 张伟 <wei@example.com>" in result[0].text and "外层正文" in result[0].text
    members = get_text_by_member(result[1:])
    assert list(members) == ["报价 a b.eml", "报价 a b.eml/报价.txt", "x.txt", "x (2).txt"]
    assert members["报价 a b.eml/报价.txt"] == "一千元整，含税"


def test_gbk_mail_headers_and_file_names_are_decoded(parts):
    name = base64.b64encode("朱镕基.txt".encode("gbk")).decode()
    content = (
        "Subject: 关于会议的通知\nContent-Type: multipart/mixed; boundary=b\n\n"
        "--b\nContent-Type: text/plain; charset=gb2312\n\n朱镕基讲话\n"
        f'--b\nContent-Type: application/octet-stream; name="=?gb2312?B?{name}?="\n\none\n'
        '--b\nContent-Disposition: attachment; filename="会议纪要全文.txt"\n\ntwo\n--b--\n'
    )
    mail_part, *attached = parts("a.eml", content.encode("gbk"))
    assert mail_part.title == "关于会议的通知" and "朱镕基讲话" in mail_part.text
    assert get_text_by_member(attached) == {"朱镕基.txt": "one", "会议纪要全文.txt": "two"}


@pytest.mark.parametrize(
    ("plain", "expected_count"), [("the rent is due", 1), ("the rent is due on Friday", 2)]
)
def test_plain_alternative_is_kept_only_with_additional_words(text, plain, expected_count):
    message = file_builders.build_mail("s", plain)
    message.add_alternative("<p>the <b>rent</b> is due", subtype="html")
    assert text("a.eml", message.as_bytes()).count("the rent is due") == expected_count


def test_mbox_messages_become_members(parts):
    mails = [
        file_builders.build_mail("Rent", body).as_bytes()
        for body in ("one\n>From here\nFrom there on", "two")
    ]
    _, first, second = parts(
        "a.mbox", b"".join(b"From a Tue Mar  5 12:00:00 2024\n" + mail + b"\n" for mail in mails)
    )
    assert (first.member, second.member, second.date) == ("Rent.eml", "Rent (2).eml", 1709640000)
    assert "one\nFrom here\nFrom there on" in first.text and "two" in second.text


def test_outlook_attachments_become_members(parts):
    item = file_builders.build_outlook_item
    inner = item({0x37: "Earlier", 0x1009: compressed_rtf.compress(rb"{\rtf1\ansi rich body\par}")}, 24)
    outer = item({0x37: "报价", 0x1000: "正文"}) | {
        "__properties_version1.0": bytes(32) + struct.pack("<HHIQ", 0x40, 0x39, 0, 13354113600 * 10**7),
        "__recip_version1.0_#00000000": item({0x3001: "Li", 0x39FE: "li@example.com"}, 8),
        "__attach_version1.0_#00000000": item({0x3707: "a.txt", 0x3701: b"attached"}, 8),
        "__attach_version1.0_#00000001": item({}, 8) | {"__substg1.0_3701000D": inner},
    }
    mail_part, *attached = parts("a.msg", file_builders.build_ole_file(outer))
    assert (mail_part.title, mail_part.date) == ("报价", 1709640000)
    assert "To: Li <li@example.com>" in mail_part.text and "正文" in mail_part.text
    assert get_text_by_member(attached) == {
        "a.txt": "attached",
        "Earlier.msg": "Subject: Earlier\n\nrich body",
    }
