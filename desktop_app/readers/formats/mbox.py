"""Mailboxes. Each mail is a member."""

import re
from collections.abc import Iterator
from email.parser import BytesHeaderParser
from itertools import chain, pairwise

from desktop_app.readers import limits
from desktop_app.readers.formats.mail import get_header
from desktop_app.readers.members import MemberReader, make_mail_file_name
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part

# Some programs do not escape body lines that begin with "From ", so a separator must also precede a header.
_SEPARATOR = re.compile(rb"From (?:\S*\s*$|\S.{0,200}?\d:\d\d)")
_DATED_SEPARATOR = re.compile(rb"From \S+ +\w{3},? +\w+ +\w+ .*\d:\d\d")
_HEADER = re.compile(rb">?[A-Za-z][\w.-]*:|>From ")
_STANDARD_HEADER = re.compile(
    rb"(?:X-[\w-]+|Return-Path|Received|Delivered-To|From|Date|Subject|Message-ID|MIME-Version):",
    re.IGNORECASE,
)
_ESCAPED = re.compile(rb">+From ")


def read_parts(source: SourceFile) -> list[Part]:
    source.check_size(limits.MAX_CONTAINER_BYTES)
    members = MemberReader(source)
    for data in _iter_messages(source):
        head = re.split(rb"\n\r?\n", data[:65536], maxsplit=1)[0]
        members.add_bytes(
            make_mail_file_name(get_header(BytesHeaderParser().parsebytes(head), "Subject"), "eml"), data
        )
        if members.is_full:
            break
    return members.build_parts(Part())


def _is_separator(line: bytes, next_line: bytes) -> bool:
    if _DATED_SEPARATOR.match(line[:300]):
        return bool(_HEADER.match(next_line))
    return bool(_SEPARATOR.match(line) and _STANDARD_HEADER.match(next_line))


def _iter_messages(source: SourceFile) -> Iterator[bytes]:
    """Yield each message of `source`. `mailbox.mbox` would need a path, and opens it for writing."""
    source.file.seek(0)
    lines: list[bytes] = []
    for line, next_line in pairwise(chain(source.file, [b""])):
        if line.startswith(b"From ") and (not lines or _is_separator(line, next_line)):
            if lines:
                yield b"".join(lines)
            lines = []
        else:
            lines.append(line[1:] if line.startswith(b">") and _ESCAPED.match(line) else line)
    if lines:
        yield b"".join(lines)
