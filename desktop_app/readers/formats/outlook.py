"""Outlook's .msg files ([MS-OXMSG]), with their attachments and the mail attached to them."""

import functools
import re
import struct

import compressed_rtf
import olefile

from desktop_app.readers import limits
from desktop_app.readers.decoding import decode_text, decode_with_charset
from desktop_app.readers.formats import mail, rtf
from desktop_app.readers.mail_body import MailWriter
from desktop_app.readers.members import MemberReader, make_mail_file_name
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part

_SUBJECT, _SENT, _RECEIVED, _BODY, _RTF, _HTML = 0x0037, 0x0039, 0x0E06, 0x1000, 0x1009, 0x1013
_SENDER, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F)
_NAME, _ADDRESSES, _RECIPIENT_TYPE = 0x3001, (0x39FE, 0x3003), 0x0C15
_DATA, _FILE_NAMES, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x3712
_CODE_PAGE, _LOCALE = 0x3FFD, 0x3FF1
_CODE_PAGE_BY_LOCALE = {0x804: 936, 0x1004: 936, 0x404: 950, 0xC04: 950, 0x411: 932, 0x412: 949}
_ATTACHED_MAIL = "__substg1.0_3701000D"
# The plain body has the same words as the HTML body, but loses the meaning of this markup.
_FORMATTED_HTML = re.compile(rb"<(?:table|blockquote|su[bp]|s|strike|del)\b|line-through", re.IGNORECASE)
_SECONDS_TO_1970 = 11_644_473_600


class _PropertyStorage:
    """The properties of a mail, a recipient or an attachment."""

    def __init__(
        self,
        file: olefile.OleFileIO,
        node: olefile.olefile.OleDirectoryEntry,
        path: list[str],
        header_size: int,
    ):
        self._file, self._node, self._path = file, node, path
        table = self._read_stream("__properties_version1.0")[header_size:]
        records = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self.numeric_properties = {
            key: value & 0xFFFFFFFF if kind == 3 else value for kind, key, _, value in records
        }
        code_page = self.numeric_properties.get(_CODE_PAGE) or _CODE_PAGE_BY_LOCALE.get(
            self.numeric_properties.get(_LOCALE, 0)
        )
        self._charset = f"cp{code_page}" if code_page else None

    def get_binary(self, key: int) -> bytes:
        return self._read_stream(f"__substg1.0_{key:04X}0102")

    def get_text(self, *keys: int) -> str:
        """Return the first non-empty string property among `keys`, or ""."""
        for key in keys:
            if data := self._read_stream(f"__substg1.0_{key:04X}001F"):
                return data.decode("utf-16-le", "replace").rstrip("\0")
            if data := self._read_stream(f"__substg1.0_{key:04X}001E").rstrip(b"\0"):
                return decode_with_charset(data, self._charset)
        return ""

    def get_children(self, prefix: str, header_size: int = 8) -> list[_PropertyStorage]:
        nodes = [node for node in self._node.kids if node.name.startswith(prefix)]
        children = [
            _PropertyStorage(self._file, node, [*self._path, node.name], header_size) for node in nodes
        ]
        for child in children:
            child._charset = child._charset or self._charset
        return children

    def _read_stream(self, name: str) -> bytes:
        return (
            self._file.openstream([*self._path, name]).read() if name.lower() in self._node.kids_dict else b""
        )


def read_parts(source: SourceFile) -> list[Part]:
    file = olefile.OleFileIO(source.file)
    return _read_message(_PropertyStorage(file, file.root, [], 32), source)


def _read_message(item: _PropertyStorage, source: SourceFile) -> list[Part]:
    ticks = item.numeric_properties.get(_SENT) or item.numeric_properties.get(_RECEIVED) or 0
    date = seconds if 0 < (seconds := ticks / 1e7 - _SECONDS_TO_1970) < limits.MAX_TIMESTAMP else None
    recipients = item.get_children("__recip")
    addresses = {
        name: [
            _format_address(recipient, _NAME, _ADDRESSES)
            for recipient in recipients
            if recipient.numeric_properties.get(_RECIPIENT_TYPE, 1) & 3 == kind
        ]
        for kind, name in enumerate(("To", "Cc", "Bcc"), 1)
    }
    sender = _format_address(item, _SENDER, _SENDER_ADDRESSES)
    mail_writer, members = MailWriter(item.get_text(_SUBJECT), sender, addresses, date), MemberReader(source)
    _write_body(mail_writer, item)
    for attachment in item.get_children("__attach"):
        for attached_mail in attachment.get_children(_ATTACHED_MAIL, 24):
            name = make_mail_file_name(attached_mail.get_text(_SUBJECT), "msg")
            members.add_parsed_member(name, functools.partial(_read_message, attached_mail), date)
        if data := attachment.get_binary(_DATA):
            name = attachment.get_text(*_FILE_NAMES) or "attachment"
            is_logo = attachment.get_text(_CONTENT_ID) and name.lower().endswith((".png", ".jpg", ".gif"))
            if not is_logo or len(data) >= mail.MIN_INLINE_IMAGE_BYTES:
                members.add_bytes(name, data, date)
    return members.build_parts(mail_writer.build_part())


def _format_address(item: _PropertyStorage, name_key: int, address_keys: tuple[int, ...]) -> str:
    name, address = item.get_text(name_key), item.get_text(*address_keys)
    return f"{name} <{address}>" if "@" in address and address != name else name


def _write_body(mail_writer: MailWriter, item: _PropertyStorage) -> None:
    html, text = item.get_binary(_HTML), item.get_text(_BODY)
    if html and (_FORMATTED_HTML.search(html) or not text.strip()):
        mail_writer.write_html(decode_text(html.rstrip(b"\0")))
    elif text.strip():
        mail_writer.writer.write_text(text)
    elif page := item.get_text(_HTML):
        mail_writer.write_html(page)
    elif compressed := item.get_binary(_RTF):
        rtf.write_rtf(mail_writer.writer, compressed_rtf.decompress(compressed))
