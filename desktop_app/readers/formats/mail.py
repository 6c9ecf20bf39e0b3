"""MIME: mail with its attachments, and web pages saved as one file."""

import base64
import contextlib
import email
import email.errors
import email.header
import email.utils
import mimetypes
import re
from collections.abc import Iterator
from email.message import Message as MimePart

from desktop_app.messages import Message
from desktop_app.readers.decoding import decode_text, decode_with_charset
from desktop_app.readers.formats import web
from desktop_app.readers.mail_body import MailWriter
from desktop_app.readers.members import MemberReader, make_mail_file_name
from desktop_app.readers.part_writer import PartWriter
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part

MIN_INLINE_IMAGE_BYTES = 15_000  # bytes; smaller ones in a mail's body are logos and icons
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_ADDRESS = re.compile(r'(?:"[^"]*"|=\?[^?\s]+\?.\?[^?\s]*\?=|[^,;])+')
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_MULTIBYTE_RUN = re.compile(rb"[\xa1-\xff]{4}|[\xc2\xc3][\x80-\xbf]|[\xe2-\xe9][\x80-\xbf]{2}")
_WORD = re.compile(r"[A-Za-z0-9]+|\w")


def read_parts(source: SourceFile) -> list[Part]:
    data = source.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip()
    if length := re.match(rb"(\d{1,10}) *\n", data):  # Apple Mail puts a length before and a plist after
        data = data[length.end() : length.end() + int(length[1])]
    mail = email.message_from_bytes(data)
    if not source.name.lower().endswith((".eml", ".emlx", ".msg")):
        return [_read_web_page(mail)]
    members, date = MemberReader(source), _get_timestamp(mail)
    mail_writer = MailWriter(
        get_header(mail, "Subject"),
        ", ".join(_get_addresses(mail, "From")),
        {name: _get_addresses(mail, name) for name in ("To", "Cc", "Bcc")},
        date,
    )
    for leaf in _iter_leaf_parts(mail):
        content_type, name = leaf.get_content_type(), _get_file_name(leaf)
        is_attachment = leaf.get_content_disposition() == "attachment"
        if content_type == "text/html" and not (name or is_attachment):
            mail_writer.write_html(_decode_text_part(leaf))
        elif content_type in ("text/plain", "text/calendar") and not (name or is_attachment):
            mail_writer.writer.write_text(_decode_text_part(leaf))
        elif content_type in ("application/ms-tnef", "application/vnd.ms-tnef"):
            members.add_bytes("winmail.dat", _get_payload_bytes(leaf), date)
        elif content_type == "message/rfc822":
            attached_mail = leaf.get_payload(0)
            assert isinstance(attached_mail, MimePart)
            members.add_bytes(
                make_mail_file_name(get_header(attached_mail, "Subject"), "eml"),
                _serialize_attached_mail(leaf, attached_mail),
                date,
            )
        else:
            content = _get_payload_bytes(leaf)
            if (
                is_attachment
                or not content_type.startswith("image/")
                or len(content) >= MIN_INLINE_IMAGE_BYTES
            ):
                members.add_bytes(
                    name or f"attachment{mimetypes.guess_extension(content_type) or ''}", content, date
                )
    mail_part = mail_writer.build_part()
    if mail.get_content_type() in _ENCRYPTED_TYPES:
        mail_part.problem = Message("readers.encrypted_mail")
    return members.build_parts(mail_part)


def _read_web_page(archive: MimePart) -> Part:
    """Return the text of the MHTML `archive`, without its styles, scripts and images."""
    writer, titles = PartWriter(), []
    for leaf in _iter_leaf_parts(archive):
        if _get_file_name(leaf) or leaf.get_content_disposition() == "attachment":
            continue
        if leaf.get_content_type() == "text/html":
            titles.append(web.write_html(writer, _decode_text_part(leaf)))
        elif leaf.get_content_type() == "text/plain":
            writer.write_text(_decode_text_part(leaf))
    return writer.build_part(next(filter(None, titles), get_header(archive, "Subject")))


def _get_addresses(mail: MimePart, name: str) -> list[str]:
    """Return each address of the header `name` as "Name <address>"."""
    # Split before decoding, because a decoded name may contain a comma.
    items = (
        item
        for key, value in mail.raw_items()
        if key.lower() == name.lower()
        for item in _ADDRESS.findall(_decode_raw_bytes(value))
    )
    return [address for item in items if (address := _decode_header_value(item).replace('"', "").strip())]


def _decode_raw_bytes(raw: str) -> str:
    """Return the header value `raw` with its undeclared 8-bit bytes decoded."""
    return decode_text(raw.encode("utf-8", "surrogateescape")) if _ESCAPED_BYTE.search(raw) else raw


def _decode_declared_text(data: bytes, charset: str | None) -> str:
    """Return `data` decoded as `charset`. Latin-1 is trusted unless `data` looks multibyte."""
    if (charset or "").lower() in ("iso-8859-1", "latin1") and not _MULTIBYTE_RUN.search(data):
        return data.decode("cp1252", "replace")
    return decode_with_charset(data, charset)


def get_header(mail: MimePart, name: str) -> str:
    return ", ".join(
        _decode_header_value(value) for key, value in mail.raw_items() if key.lower() == name.lower()
    )


def _decode_header_value(raw: str) -> str:
    """Return the header value `raw`, which may hold RFC 2047 encoded words or bytes in any encoding."""
    raw = " ".join(_decode_raw_bytes(raw).split())
    try:
        chunks = email.header.decode_header(raw)
    except email.errors.HeaderParseError:
        return raw
    return "".join(
        chunk if isinstance(chunk, str) else _decode_declared_text(chunk, charset or "raw-unicode-escape")
        for chunk, charset in chunks
    )


def _get_file_name(leaf: MimePart) -> str:
    # The library would replace the bytes of a name that is not ASCII, so it is given them decoded.
    headers = MimePart()
    for key, value in leaf.raw_items():
        if key.lower() in ("content-type", "content-disposition"):
            headers[key] = _decode_raw_bytes(value)
    name = headers.get_param("filename", header="content-disposition") or headers.get_param("name") or ""
    if isinstance(name, tuple):
        return _decode_declared_text(name[2].encode("raw-unicode-escape"), name[0])
    return _decode_header_value(name)


def _get_timestamp(mail: MimePart) -> float | None:
    with contextlib.suppress(ValueError, OverflowError, OSError):
        date = email.utils.parsedate_to_datetime(get_header(mail, "Date"))
        return date.timestamp() if 1971 <= date.year < 3000 else None
    return None


def _iter_leaf_parts(part: MimePart) -> Iterator[MimePart]:
    if not part.is_multipart() or part.get_content_type() == "message/rfc822":
        yield part
        return
    leaves = [
        leaf
        for child in part.get_payload()
        if isinstance(child, MimePart)
        for leaf in _iter_leaf_parts(child)
    ]
    if part.get_content_subtype() == "alternative":
        pages = [leaf for leaf in leaves if leaf.get_content_type() == "text/html"]
        html_writer = PartWriter()
        for page in pages:
            web.write_html(html_writer, _decode_text_part(page))
        html_words = set(_WORD.findall(html_writer.get_text()))
        leaves = [leaf for leaf in leaves if not (pages and _is_redundant_plain_text(leaf, html_words))]
    yield from leaves


def _is_redundant_plain_text(leaf: MimePart, html_words: set[str]) -> bool:
    """Return whether `leaf` is a plain text body with at most 5% of its words outside `html_words`."""
    if leaf.get_content_type() != "text/plain" or _get_file_name(leaf):
        return False
    words = set(_WORD.findall(re.sub(r"(?:https?|mailto|cid):\S+", "", _decode_text_part(leaf))))
    return len(words - html_words) <= len(words) // 20


def _get_payload_bytes(leaf: MimePart) -> bytes:
    content = leaf.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _decode_text_part(leaf: MimePart) -> str:
    text = _decode_declared_text(_get_payload_bytes(leaf), leaf.get_content_charset())
    if str(leaf.get_param("format")).lower() == "flowed":
        return _join_flowed_lines(text, deletes_space=str(leaf.get_param("delsp")).lower() == "yes")
    return text


def _join_flowed_lines(text: str, deletes_space: bool) -> str:
    """Return `text` without its soft line breaks (RFC 3676). Lines of different quote depth stay apart."""
    chunks: list[str] = []
    open_depth = None  # the quote depth of the previous line, if that line is flowed
    for line in text.splitlines():
        content = line.lstrip(">")
        depth = len(line) - len(content)
        is_flowed = content.endswith(" ") and content.strip() not in ("", "--")
        chunk = content.removeprefix(" ") if depth == open_depth and line != "-- " else f"\n{line}"
        chunks.append(chunk[:-1] if is_flowed and deletes_space else chunk)
        open_depth = depth if is_flowed else None
    return "".join(chunks)


def _serialize_attached_mail(leaf: MimePart, attached_mail: MimePart) -> bytes:
    if get_header(leaf, "Content-Transfer-Encoding").lower() == "base64":  # against the standard, but common
        return base64.b64decode(_get_payload_bytes(attached_mail) + b"==")
    return attached_mail.as_bytes(policy=attached_mail.policy.clone(max_line_length=0))
