"""Detects text encodings and decodes bytes."""

import contextlib
import itertools
import re
from collections.abc import Sequence

import chardet

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.source import SourceFile

_CHARSET_OVERRIDES = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "iso-8859-1": "",
    "us-ascii": "",
    "ascii": "",
}
_CHINESE_AND_WESTERN_ENCODINGS = ("gb18030", "big5hkscs", "cp1252")
_MIN_DISTINCT_BYTES = 24  # non-ASCII bytes that the detector needs to choose among all encodings
_ASCII_BYTES = bytes(range(0x80))
_NON_ASCII_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][\x40-\xff]*")
_ACCENTED_WORDS = re.compile(rb"(?:(?:[A-Za-z]++[\xc0-\xff]{1,2})++[a-z]++ )+")
_COMMON_GB2312_WORDS = re.compile(rb"(?:[\0-\x7f]|[\xb0-\xd7][\xa1-\xfe])*+")
_MAX_SAMPLE_WORDS = 1000


def decode_text(data: bytes, encodings: Sequence[str] | None = None) -> str:
    """Return `data` decoded in its detected encoding, which is one of `encodings` if they are given."""
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,  # the only non-ASCII byte may be the last
        prefer_superset=True,
        compat_names=False,
        include_encodings=encodings,
        exclude_encodings=("utf-7", "hz"),  # plain ASCII can be misdetected as these
    )["encoding"]
    if encoding is None:
        raise LeafmarkError(Message("readers.unknown_encoding"))
    if encodings is None and not data.isascii() and not encoding.startswith("utf"):
        encoding = _correct_legacy_encoding(data, encoding)
    return data.decode(encoding, "replace").replace("\0", " ")


def _correct_legacy_encoding(data: bytes, detected: str) -> str:
    """Return `detected`, unless `data` is damaged UTF-8 or has too few non-ASCII bytes to support it."""
    text = data.decode("utf-8", "replace")
    invalid_count = text.count("\ufffd")
    valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
    if valid_count >= 3 * invalid_count:  # in a legacy encoding, most sequences are invalid
        return "utf-8-sig"
    if len(set(data.translate(None, _ASCII_BYTES))) >= _MIN_DISTINCT_BYTES:
        return detected
    # The ASCII words are omitted, because they would outweigh one Chinese name in an English table.
    words = itertools.islice(_NON_ASCII_WORD.finditer(data), _MAX_SAMPLE_WORDS)
    sample = b"".join(word[0] + b" " for word in words)
    if _ACCENTED_WORDS.fullmatch(sample):
        return "cp1252"
    candidates = (
        ("gb18030", "cp1252") if _COMMON_GB2312_WORDS.fullmatch(sample) else _CHINESE_AND_WESTERN_ENCODINGS
    )
    return chardet.detect(sample, compat_names=False, include_encodings=candidates)["encoding"] or detected


def decode_with_charset(data: bytes, charset: str | None) -> str:
    """Return `data` decoded as `charset`, or by detection if that fails.

    Mail clients declare "gb2312" for GBK, and "ascii" for any encoding.
    """
    name = (charset or "").lower()
    with contextlib.suppress(LookupError, ValueError):  # `charset` is missing or unknown
        text = data.decode(_CHARSET_OVERRIDES.get(name, name), "replace")
        if text.count("\ufffd") <= len(text) // 100:
            return text
    return decode_text(data)


def read_text(source: SourceFile) -> str:
    return decode_text(source.read_bytes(limits.MAX_TEXT_BYTES))
