"""The output of a reader: text, and the structure and location of each span of it."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from desktop_app.text.structure import Profile, Structure, TextRole


class Block(NamedTuple):
    """A span of `Part.text` with one location: a heading, a table row, or any number of paragraphs.

    A row is one line whose cells are separated by tabs, or in Markdown by the file's own pipes.
    """

    start: int
    end: int
    kind: Literal["text", "heading", "row"] = "text"
    level: int = 0  # of a heading, from 1
    page: int | None = None  # page, slide or sheet, from 1
    sheet: str | None = None
    row: int | None = None  # as the spreadsheet numbers it
    headers: tuple[str, ...] = ()  # one for each cell of a row
    role: TextRole = "body"
    values: tuple[str, ...] = ()  # as in `Passage`


class Box(NamedTuple):
    """The OCR bounding box of `Part.text[start:end]`, in fractions of the page from its top left corner."""

    start: int
    end: int
    page: int | None
    left: float
    top: float
    right: float
    bottom: float


@dataclass
class Part:
    """A file, or one member of an archive or mail. Blocks are in order and do not overlap."""

    text: str = ""
    blocks: list[Block] = field(default_factory=list)
    member: str | None = None  # such as "letters.zip/offer.docx" inside the file
    title: str = ""  # from metadata, such as a mail's subject
    date: float | None = None  # a mail's or member's own time, in seconds since the epoch
    verbatim: bool = False  # `text` is the decoded file, so its line numbers are the file's
    is_prose: bool = True  # False for source code, logs and data, in which no sections are looked for
    needs_ocr: bool = False  # it has images or scanned pages that await OCR
    problem: str | None = None  # the reason that extraction failed or is incomplete
    boxes: list[Box] = field(default_factory=list)
    structure: Structure = field(default_factory=Structure)
    profile: Profile = field(default_factory=Profile)


def split_cells(row: str, column_count: int) -> list[str]:
    """Return the cells of the tab- or pipe-separated `row` of a table with `column_count` columns."""
    row = row.strip("\r\n")
    if row.count("\t") + 1 >= column_count and not row.lstrip().startswith("|"):
        return [cell.strip() for cell in row.split("\t")]
    if "|" not in row:
        return [cell.strip() for cell in row.split("\t")]
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def format_labeled_row(row: str, headers: tuple[str, ...]) -> str:
    """Return `row` with each value prefixed by its header: "Order: 17; Amount: 1500"."""
    values = split_cells(row, len(headers))
    names = headers + ("",) * (len(values) - len(headers))
    return "; ".join(
        f"{name}: {value}" if name else value for name, value in zip(names, values, strict=False) if value
    )
