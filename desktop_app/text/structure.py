"""The structure of a document: its sections, tables and profile. Offsets index the document's text."""

from dataclasses import dataclass
from typing import Literal

type SectionKind = Literal["heading", "part", "chapter", "article", "clause", "item", "question"]
type VersionStatus = Literal["", "draft", "final", "signed"]
type TextRole = Literal[
    "body",
    "contents",  # a table of contents
    "references",  # a bibliography
    "running",  # a running header or footer, or a page number
    "quoted",  # the quoted history of a mail
    "signature",  # a mail's signature
    "total_row",  # a table's total or subtotal
    "hidden_row",  # a row that the spreadsheet hides or filters out
]


@dataclass(frozen=True, slots=True)
class Section:
    """A node of the section tree. A document's sections are in text order, so parents come first."""

    start: int  # of its heading or number
    end: int  # after its last paragraph, subsections included
    body_start: int  # after its heading line; `start` if the heading is run in with the first paragraph
    kind: SectionKind = "heading"
    number: str = (
        ""  # in Arabic digits: "3.2", "10.7" for Section 10.07, "4" for Article IV, "39" for 第三十九条
    )
    label: str = ""  # the number as written: "Section 10.07", "第三十九条", "(a)"
    title: str = ""  # without the label
    parent: int | None = None  # index in the document's sections


@dataclass(frozen=True, slots=True)
class Table:
    """A grid. Each data row is a passage that starts in `start:end` and has `headers`."""

    start: int
    end: int
    headers: tuple[str, ...]  # one for each column; a multi-row header is joined with spaces
    row_count: int
    caption: str = ""
    unit: str = ""  # as written, for the whole table: "in millions", "单位：万元"
    sheet: str | None = None
    has_row_headers: bool = False  # the first column labels the rows


@dataclass(frozen=True, slots=True)
class Profile:
    """What a person would call a document by. A field is empty when the document does not state it."""

    title: str = ""
    parties: tuple[str, ...] = ()  # organizations and people that it is by, between or about
    aliases: tuple[str, ...] = ()  # front-matter aliases, short names and reference numbers
    tags: tuple[str, ...] = ()  # without "#"
    date: str = ""  # its own date, in ISO 8601, with the time for a mail
    period: tuple[str, str] | None = None  # the first and last ISO date that it reports on
    status: VersionStatus = ""
    version: str = ""  # "3" for v3
    sender: str = ""  # of a mail: "Name <address>"
    recipients: tuple[str, ...] = ()
    thread: str = ""  # equal for the mails of one thread


@dataclass(frozen=True, slots=True)
class Structure:
    sections: tuple[Section, ...] = ()
    tables: tuple[Table, ...] = ()
    # Each term that the document defines, with its expansion: ("CFO", "Chief Financial Officer").
    definitions: tuple[tuple[str, str], ...] = ()
