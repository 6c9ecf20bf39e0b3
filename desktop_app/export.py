"""Serializes search results and answers as JSON-compatible dictionaries and CSV."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import IO, Any

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.results import Answer, Chip, Hit, SearchResult

# Without leading zeros and within a spreadsheet's precision, so that a code is not taken for a number.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,2}(?:,\d{3}){0,3}|[1-9]\d{0,8})(?:\.\d{1,3})?", re.ASCII)


def serialize_hit(hit: Hit) -> dict[str, Any]:
    passage = hit.passage
    return {
        "path": hit.path,
        "page": hit.page,
        "text": hit.text,
        "score": hit.score,
        "member": hit.document.member,
        "start": passage.start,
        "heading": passage.heading,
        "line": passage.line,
        "sheet": passage.sheet,
        "row": passage.row,
        "headers": passage.headers,
        "copies": hit.copies,
    }


def serialize_search_result(result: SearchResult) -> dict[str, Any]:
    reply = {"hits": [serialize_hit(hit) for hit in result.hits], "notices": collect_notices(result)}
    return reply if result.total is None else {**reply, "total": result.total}


def serialize_answer(answer: Answer) -> dict[str, Any]:
    return {
        "found": answer.found,
        "quote": answer.quote,
        "text": answer.text,
        "citations": [asdict(citation) for citation in answer.citations],
        "unsupported": answer.unsupported,
        "timings_ms": {"quote": None, "first_token": None, "total": None, **answer.timings_ms},
        "kind": answer.kind,
        "values": answer.values,
        "table": answer.table and {"columns": answer.table.columns, "rows": answer.table.rows},
        "changes": [asdict(change) for change in answer.changes],
        "chips": [chip._asdict() for chip in answer.chips],
        "choices": [asdict(choice) for choice in answer.choices],
        "source": answer.source,
        "notices": answer.notices,
        "nearest": [serialize_hit(hit) for hit in answer.nearest],
    }


def collect_notices(result: SearchResult) -> list[str]:
    """Return a notice for each spelling correction and inferred filter, followed by `result.notices`."""
    return [*describe_chips(result.reading.chips), *result.notices]


def describe_chips(chips: Iterable[Chip]) -> list[str]:
    return [f'Read "{chip.typed}" as "{chip.read_as}".' for chip in chips if chip.read_as]


def write_table(columns: Sequence[str], rows: Iterable[Sequence[str]], path: str | os.PathLike[str]) -> None:
    """Write a table as a workbook if `path` ends in .xlsx, or else as CSV. No cell becomes a formula."""
    try:
        with open(path, "wb") as file:
            if os.fspath(path).lower().endswith(".xlsx"):
                _write_workbook([columns, *rows], file)
            else:
                with io.TextIOWrapper(file, "utf-8-sig", newline="") as text_file:
                    csv.writer(text_file).writerows(map(escape_cell, row) for row in [columns, *rows])
    except OSError as error:
        raise LeafmarkError(Message("answer.export_failed", path=path, cause=error.strerror)) from error


def _write_workbook(rows: Sequence[Sequence[str]], file: IO[bytes]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row_index, row in enumerate(rows):
            for column_index, cell in enumerate(row):
                if _PLAIN_NUMBER.fullmatch(cell):
                    sheet.write_number(row_index, column_index, float(cell.replace(",", "")))
                else:
                    sheet.write_string(
                        row_index, column_index, cell.encode(errors="backslashreplace").decode()
                    )
        sheet.freeze_panes(1, 0)


def write_csv(hits: Iterable[Hit], file: IO[str]) -> None:
    """Write one CSV row per hit. Open `file` with newline="", and as "utf-8-sig" for Excel."""
    writer = csv.writer(file)
    writer.writerow(["name", "path", "member", "page", "modified", "text"])
    for hit in hits:
        document = hit.document
        row = [
            document.name,
            hit.path,
            document.member or "",
            str(hit.page or ""),
            _format_timestamp(document.modified),
            hit.text.strip(),
        ]
        writer.writerow(map(escape_cell, row))


def _format_timestamp(timestamp: float) -> str:
    try:
        return datetime.fromtimestamp(timestamp).isoformat(" ", "minutes")
    except OverflowError, OSError, ValueError:  # the modification time is out of range
        return ""


def escape_cell(text: str) -> str:
    """Escape surrogates in `text`, and prefix an apostrophe if a spreadsheet would run it as a formula."""
    text = text.encode(errors="backslashreplace").decode()
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and not _PLAIN_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
