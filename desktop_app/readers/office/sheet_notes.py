"""Reads a workbook's text outside its cells: comments, text boxes, chart titles, headers and footers."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from desktop_app.readers.office import ooxml, workbook
from desktop_app.readers.office.zip_package import ZipPackage, iter_texts

_HEADER_FOOTER = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)\b[^>]*>([^<]+)")
_HEADER_FOOTER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|[A-Z])')
# BIFF record types, [MS-XLS] 2.3.
_CONTINUE, _OBJECT, _TEXT, _NOTE = 0x3C, 0x5D, 0x1B6, 0x1C
_HEADER, _FOOTER, _SERIES_TEXT = 0x14, 0x15, 0x100D


class SheetNote(NamedTuple):
    text: str
    row: int | None = None


def read_xlsx_notes(package: ZipPackage) -> dict[int, list[SheetNote]]:
    notes = {}
    for index, name in workbook.iter_xlsx_sheets(package):
        tail = package.read_entry(name).rpartition(b"sheetData")[2]
        header_notes = [
            _parse_header_footer(html.unescape(text.decode(errors="replace")))
            for text in _HEADER_FOOTER.findall(tail)
        ]
        notes[index] = [
            note for note in (*_iter_related_notes(package, name), *header_notes) if note.text.strip()
        ]
    return notes


def _iter_related_notes(package: ZipPackage, name: str) -> Iterator[SheetNote]:
    for kind, target in package.get_relationships(name).values():
        if kind in ("comments", "threadedComment"):
            for comment in package.read_xml(target).iterfind(".//*[@ref]"):
                text = "".join(
                    iter_texts(comment, "t") if kind == "comments" else iter_texts(comment, "text")
                )
                if not text.startswith("[Threaded comment]"):  # a duplicate for older Excel versions
                    yield SheetNote(text, int(re.sub(r"\D", "", comment.attrib["ref"]) or 0) or None)
        elif kind in ooxml.DRAWING_TYPES:
            yield from map(SheetNote, ooxml.iter_drawing_text(package, target))


def _parse_header_footer(text: str) -> SheetNote:
    return SheetNote(" ".join(_HEADER_FOOTER_CODE.sub(" ", text).replace("&&", "&").split()))


def read_xls_notes(stream: bytes) -> dict[int, list[SheetNote]]:
    notes: dict[int, list[SheetNote]] = defaultdict(list)
    note_indexes: dict[tuple[int, bytes], int] = {}  # by sheet index and drawing object id
    object_id, remaining_length = b"", 0
    for sheet, record_type, body in workbook.iter_xls_records(stream):
        if record_type == _OBJECT:
            object_id = body[6:8]
        elif record_type == _TEXT and (remaining_length := int.from_bytes(body[10:12], "little")):
            note_indexes[sheet, object_id] = len(notes[sheet])
            notes[sheet].append(SheetNote(""))
        elif record_type == _CONTINUE and remaining_length > 0 and notes[sheet]:
            chunk = workbook.decode_xls_string(body)[:remaining_length]
            remaining_length -= len(body) // 2 if body[0] & 1 else len(body) - 1
            notes[sheet][-1] = SheetNote(notes[sheet][-1].text + chunk)
        elif record_type == _NOTE and (sheet, body[6:8]) in note_indexes:
            index = note_indexes[sheet, body[6:8]]
            notes[sheet][index] = notes[sheet][index]._replace(row=int.from_bytes(body[:2], "little") + 1)
        elif (
            record_type in (_HEADER, _FOOTER)
            and (header_note := _parse_header_footer(workbook.decode_xls_string(body[2:]))).text
        ):
            notes[sheet].append(header_note)
        elif record_type == _SERIES_TEXT:
            notes[sheet].append(SheetNote(workbook.decode_xls_string(body[3:])))
    return notes
