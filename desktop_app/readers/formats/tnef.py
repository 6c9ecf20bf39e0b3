"""Outlook's winmail.dat ([MS-OXTNEF]), which wraps the body and attachments of a mail."""

import io
import struct
from collections.abc import Iterator

import compressed_rtf

from desktop_app.readers.decoding import decode_text, decode_with_charset
from desktop_app.readers.formats import rtf
from desktop_app.readers.mail_body import MailWriter
from desktop_app.readers.members import MemberReader
from desktop_app.readers.source import SourceFile, make_damaged_error
from desktop_app.text.blocks import Part

_SIGNATURE = b"\x78\x9f\x3e\x22"
# Attribute ids.
_BODY, _DATA, _TITLE = 0x800C, 0x800F, 0x8010
_ATTACHMENT_START, _PROPERTY_LISTS, _CODE_PAGE = 0x9002, (0x9003, 0x9005), 0x9007
# MAPI property ids and types.
_PLAIN_BODY, _RTF_BODY, _HTML_BODY, _ATTACHMENT_DATA, _LONG_NAME = 0x1000, 0x1009, 0x1013, 0x3701, 0x3707
_OBJECT, _UNICODE, _MULTIPLE_FLAG, _FIRST_NAMED_ID = 0x0D, 0x1F, 0x1000, 0x8000
_VARIABLE_TYPES = (_OBJECT, 0x1E, _UNICODE, 0x102)
_FIXED_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}  # other types take 4 bytes
_GUID_SIZE = 16

type _Values = dict[int, bytes | str]  # by attribute or property id


def read_parts(source: SourceFile) -> list[Part]:
    message, *attachments = _parse_items(source.read_bytes())
    charset = f"cp{int.from_bytes(_get_bytes(message, _CODE_PAGE)[:4], 'little')}"

    def get_text(values: _Values, *keys: int) -> str:
        value = next(filter(None, map(values.get, keys)), "")
        return value if isinstance(value, str) else decode_with_charset(value.rstrip(b"\0"), charset)

    mail, members = MailWriter("", "", {}, None), MemberReader(source)
    if html := message.get(_HTML_BODY):
        mail.write_html(html if isinstance(html, str) else decode_text(html))
    elif text := get_text(message, _PLAIN_BODY, _BODY):
        mail.writer.write_text(text)
    elif compressed := _get_bytes(message, _RTF_BODY):
        rtf.write_rtf(mail.writer, compressed_rtf.decompress(compressed))
    for attachment in attachments:
        data = _get_bytes(attachment, _ATTACHMENT_DATA) or _get_bytes(attachment, _DATA)
        name = get_text(attachment, _LONG_NAME, _TITLE) or "attachment"
        members.add_bytes(f"{name}.tnef" if data.startswith(_SIGNATURE) else name, data)
    return members.build_parts(mail.build_part())


def _get_bytes(values: _Values, key: int) -> bytes:
    return value if isinstance(value := values.get(key), bytes) else b""


def _parse_items(data: bytes) -> list[_Values]:
    """Return the values of the message, followed by those of each attachment."""
    if not data.startswith(_SIGNATURE):
        raise make_damaged_error()
    items: list[_Values] = [{}]
    offset = 6
    while offset + 9 <= len(data):
        level, key, _, size = struct.unpack_from("<BHHI", data, offset)
        value = data[offset + 9 : offset + 9 + size]
        if len(value) < size:
            raise make_damaged_error()
        offset += 9 + size + 2  # the last 2 bytes are a checksum
        if key == _ATTACHMENT_START:
            items.append({})
        items[0 if level == 1 else -1].update(
            _iter_properties(value) if key in _PROPERTY_LISTS else [(key, value)]
        )
    return items


def _iter_properties(data: bytes) -> Iterator[tuple[int, bytes | str]]:
    stream = io.BytesIO(data)

    def read_integer() -> int:
        return int(struct.unpack("<I", stream.read(4))[0])

    def read_padded(size: int) -> bytes:
        value = stream.read(size + -size % 4)
        if len(value) < size:
            raise make_damaged_error()
        return value[:size]

    for _ in range(read_integer()):
        key, flagged_type = divmod(read_integer(), 0x10000)
        value_type = flagged_type & ~_MULTIPLE_FLAG
        if key >= _FIRST_NAMED_ID:
            read_padded(_GUID_SIZE)
            has_string_name = read_integer()
            read_padded(read_integer() if has_string_name else 4)
        is_variable = value_type in _VARIABLE_TYPES
        for _ in range(read_integer() if is_variable or flagged_type & _MULTIPLE_FLAG else 1):
            value = read_padded(read_integer() if is_variable else _FIXED_SIZES.get(value_type, 4))
            if key >= _FIRST_NAMED_ID:
                continue
            if value_type == _UNICODE:
                yield key, value.decode("utf-16-le", "replace").rstrip("\0")
            else:
                yield key, value[_GUID_SIZE:] if value_type == _OBJECT else value
