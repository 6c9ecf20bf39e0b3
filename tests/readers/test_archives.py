import io
import random
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import py7zr
import pytest

from desktop_app import LeafmarkError
from desktop_app.readers import limits

EXTENSIONS = ["tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst", "7z"]


def build_archive(extension, entries, **options):
    buffer = io.BytesIO()
    if extension == "7z":
        with py7zr.SevenZipFile(buffer, "w", **options) as archive:
            for name, data in entries.items():
                archive.writestr(data, name)
    else:
        with tarfile.open(fileobj=buffer, mode=f"w:{extension[4:]}", **options) as archive:
            for name, data in entries.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_members_are_read(parts, extension):
    entries = {
        "合同/a.txt": b"rent",
        ".env": b"secret",
        "song.mp3": b"x",
        "empty.txt": b"",
        "b.html": b"<p>due",
    }
    container, *members = parts(f"a.{extension.upper()}", build_archive(extension, entries))
    assert container.problem is None
    assert {part.member: (part.text.strip(), bool(part.problem)) for part in members} == {
        "合同/a.txt": ("rent", False),
        "song.mp3": ("", True),
        "empty.txt": ("", False),
        "b.html": ("due", False),
    }


@pytest.mark.parametrize("extension", ["tar.gz", "7z"])
def test_unsupported_members_count_toward_expansion_limit(parts, monkeypatch, extension):
    monkeypatch.setattr(limits, "MIN_EXPANSION_LIMIT_BYTES", limits.MB)
    content = build_archive(extension, {"a.txt": b"rent", "zeros.bin": bytes(3 * limits.MB)})
    container, member = parts(f"a.{extension}", content)
    assert "unpacks" in container.problem and member.text.strip() == "rent"


def test_truncated_tar_keeps_earlier_members(parts):
    content = build_archive("tar.gz", {"a.txt": b"rent", "b.bin": random.Random(0).randbytes(400_000)})
    container, member, *_ = parts("a.tgz", content[:-50_000])
    assert "Damaged" in container.problem and member.text.strip() == "rent"


def test_tar_names_are_decoded_from_gbk(parts):
    content = build_archive("tar", {"采购合同.txt": b"x"}, format=tarfile.GNU_FORMAT, encoding="gbk")
    assert parts("a.tar", content)[1].member == "采购合同.txt"


@pytest.mark.parametrize("header_encryption", [False, True])
def test_encrypted_7z_reports_password(parts, header_encryption):
    with pytest.raises(LeafmarkError, match="password"):
        parts("a.7z", build_archive("7z", {"a.txt": b"x"}, password="x", header_encryption=header_encryption))


@pytest.mark.parametrize("extension", ["tar.gz", "7z", "heic"])
def test_invalid_content_reports_corruption(parts, extension):
    with pytest.raises(LeafmarkError, match="Damaged"):
        parts(f"a.{extension}", "nothing of the kind")


def test_heic_member_is_read_by_ocr(parts):
    content = build_archive("tar", {"photo.HEIC": Path(__file__).with_name("deposit.heic").read_bytes()})
    assert parts("a.tar", content)[1].needs_ocr
    assert parts("a.tar", content, ocr=True)[1].text.strip() == "Deposit 2400"


def test_zip_unicode_path_overrides_legacy_name(parts):
    raw_name, name = "報價.txt".encode("big5"), "報價.txt".encode()
    entry, buffer = zipfile.ZipInfo("q" * len(raw_name)), io.BytesIO()
    entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(raw_name)) + name
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(entry, "x")
    assert (
        parts("a.zip", buffer.getvalue().replace(entry.filename.encode(), raw_name))[1].member == "報價.txt"
    )
