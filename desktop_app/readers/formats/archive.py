"""Zip archives."""

import contextlib
import datetime
import functools
import zipfile

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.decoding import decode_text
from desktop_app.readers.members import MemberReader
from desktop_app.readers.source import SourceFile, make_password_error
from desktop_app.text.blocks import Part

_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
# Without the UTF-8 flag, names are in the code page of the computer that packed them.
_NAME_ENCODINGS = ("utf-8", "gb18030", "big5hkscs", "cp932", "cp1252")


def read_parts(source: SourceFile) -> list[Part]:
    source.check_size(limits.MAX_CONTAINER_BYTES)
    members = MemberReader(source)
    with zipfile.ZipFile(source.file) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        for entry, name in zip(entries, _decode_entry_names(entries), strict=True):
            members.add_member(
                name,
                entry.file_size,
                functools.partial(_extract_entry, archive, entry),
                _get_entry_timestamp(entry),
            )
    is_encrypted = any(entry.flag_bits & _ENCRYPTED_FLAG for entry in entries)
    return members.build_parts(Part(problem=make_password_error().message if is_encrypted else None))


def decode_member_name(name: bytes) -> str:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return decode_text(name, _NAME_ENCODINGS)


def _decode_entry_names(entries: list[zipfile.ZipInfo]) -> list[str]:
    # Decoded together, because one short name is not enough to detect the encoding.
    raw_names = [entry.orig_filename.encode("cp437") for entry in entries if not _has_unicode_name(entry)]
    lines = b"\n".join(b" ".join(name.split()) for name in raw_names)
    decoded = iter(decode_member_name(lines).split("\n"))
    return [
        entry.filename if _has_unicode_name(entry) else next(decoded, entry.filename) for entry in entries
    ]


def _has_unicode_name(entry: zipfile.ZipInfo) -> bool:
    # zipfile replaces `filename` with the Unicode Path extra field, and normalizes separators on Windows.
    original_name = entry.orig_filename.replace("\\", "/")
    return bool(entry.flag_bits & _UTF8_FLAG) or entry.filename.replace("\\", "/") != original_name


def _extract_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise make_password_error()
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)
    except NotImplementedError as error:
        raise LeafmarkError(Message("readers.unsupported_compression")) from error


def _get_entry_timestamp(entry: zipfile.ZipInfo) -> float | None:
    with contextlib.suppress(ValueError, OSError):
        if entry.date_time[0] > 1980:  # 1980 is the zip epoch, which means unset
            return datetime.datetime(*entry.date_time).timestamp()
    return None
