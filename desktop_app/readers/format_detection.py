"""Detects the format of a file from its content, since HTML is often saved as .xls, and RTF as .doc."""

import re

from desktop_app.readers.source import SourceFile, make_damaged_error, make_password_error

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
ZIP_SIGNATURE = b"PK\x03\x04"
_SEVEN_ZIP_SIGNATURE = b"7z\xbc\xaf\x27\x1c"
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyphei[cx]", re.DOTALL)
_HTML = re.compile(rb"<(?:!doctype html|html|head|body|table|meta|div|style|p)[\s>]", re.IGNORECASE)
_MIME = re.compile(rb"^(?:MIME-Version|Content-Type|Received|From):", re.IGNORECASE | re.MULTILINE)
_READER_BY_STREAM = {
    "WordDocument": "word",
    "Workbook": "sheets",
    "Book": "sheets",
    "PowerPoint Document": "slides",
    "__properties_version1.0": "outlook",
}
_READER_BY_ENTRY_PREFIX = {
    "word/": "word",
    "xl/": "sheets",
    "ppt/": "slides",
    "content.xml": "opendocument",
    "META-INF/container.xml": "epub",
    "OFD.xml": "ofd",
}
_BINARY_READERS = ("pdf", "word", "sheets", "slides", "rtf", "outlook", "image")
# Office programs open bare text under these extensions, and Graphviz and gettext use two of them.
_TEXT_READER_BY_EXTENSION = dict.fromkeys(("doc", "wps", "rtf", "dot", "pot"), "plain") | {
    "xls": "delimited",
    "et": "delimited",
}


def detect_reader_name(source: SourceFile, default_reader: str) -> str:
    """Return the reader for the content of `source`, or `default_reader` if it is inconclusive."""
    head = source.read_head(4096)
    if head.startswith(ZIP_SIGNATURE):
        return default_reader if default_reader == "archive" else _detect_zip_reader(source, default_reader)
    if head.startswith(_SEVEN_ZIP_SIGNATURE):
        return "seven_zip"
    if head.startswith(OLE_SIGNATURE):
        return _detect_ole_reader(source, default_reader)
    if head.startswith(b"%PDF-") or (default_reader == "pdf" and b"%PDF-" in head):
        return "pdf"
    if _IMAGE.match(head):
        return "image"
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if text.startswith(b"{\\rtf"):
        return "rtf"
    if default_reader not in _BINARY_READERS:
        return default_reader
    if text.startswith(b"<"):
        if text.startswith(b"<?xml") and b"<html" not in text.lower():
            return "markup"
        if _HTML.search(text):
            return "web"
    if len(_MIME.findall(text)) > 1:
        return "mail"
    return (
        default_reader
        if b"\0\0" in head
        else _TEXT_READER_BY_EXTENSION.get(source.name.rpartition(".")[2].lower(), default_reader)
    )


def _detect_zip_reader(source: SourceFile, default_reader: str) -> str:
    import zipfile

    with zipfile.ZipFile(source.file) as archive:
        names = [name.replace("\\", "/").lstrip("/") for name in archive.namelist()]
    for prefix, module in _READER_BY_ENTRY_PREFIX.items():
        if any(name.startswith(prefix) for name in names):
            return module
    return default_reader if "[Content_Types].xml" in names else "archive"


def _detect_ole_reader(source: SourceFile, default_reader: str) -> str:
    import olefile

    try:
        storage = olefile.OleFileIO(source.file)
    except OSError:
        return default_reader  # its own reader may be more lenient
    if storage.exists("EncryptedPackage") or storage.exists("EncryptedSummary"):
        raise make_password_error()
    for stream, module in _READER_BY_STREAM.items():
        if storage.exists(stream):
            return module
    raise make_damaged_error()
