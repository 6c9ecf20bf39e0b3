"""Low-level access to Excel files, for the notes and number formats that calamine does not expose."""

import struct
from collections.abc import Iterator

import olefile

from desktop_app.readers.office.zip_package import ZipPackage
from desktop_app.readers.source import SourceFile, make_password_error

WORKBOOK_PART = "xl/workbook.xml"
_BOF, _FILEPASS, _SHEET = 0x809, 0x2F, 0x85  # BIFF record types, [MS-XLS] 2.3


def iter_xlsx_sheets(package: ZipPackage) -> Iterator[tuple[int, str]]:
    """Yield the index and part name of each sheet."""
    if WORKBOOK_PART in package:
        parts = package.get_relationships(WORKBOOK_PART)
        for index, sheet in enumerate(package.read_xml(WORKBOOK_PART).iter("sheet")):
            if sheet.get("r:id") in parts:
                yield index, parts[sheet.attrib["r:id"]][1]


def read_xls_stream(source: SourceFile) -> bytes:
    try:
        return bytes(olefile.OleFileIO(source.file).openstream("Workbook").read())
    except OSError:
        return b""  # from before Excel 97; its cells are still read


def iter_xls_records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield the sheet index, record type and body of each BIFF record in `stream`."""
    sheet_indexes: dict[int, int] = {}  # by stream offset
    offset = sheet_index = 0
    while offset + 4 <= len(stream):
        record_type, size = struct.unpack_from("<HH", stream, offset)
        body = stream[offset + 4 : offset + 4 + size]
        if record_type == _FILEPASS:
            raise make_password_error()
        if record_type == _SHEET:
            sheet_indexes[int.from_bytes(body[:4], "little")] = len(sheet_indexes)
        elif record_type == _BOF:
            sheet_index = sheet_indexes.get(offset, sheet_index)
        elif body:
            yield sheet_index, record_type, body
        offset += 4 + size


def decode_xls_string(body: bytes) -> str:
    """Return the BIFF string in `body`, whose first byte selects UTF-16 or Latin-1."""
    return body[1:].decode("utf-16-le" if body and body[0] & 1 else "latin-1", "replace")
