"""The types that `Library` returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from desktop_app.reasons import is_secret_reason
from desktop_app.text.blocks import Box
from desktop_app.text.passages import Passage
from desktop_app.text.structure import Structure

Mode = Literal["keyword", "fast", "best"]
Role = Literal["embedder", "reranker", "chat"]
Intent = Literal["lookup", "question", "followup", "file", "command", "smalltalk"]
AnswerKind = Literal["quote", "written", "computed", "diff", "table", "list", "summary", "none"]
Span = tuple[int, int]


class Turn(NamedTuple):
    question: str
    answer: str


class Progress(NamedTuple):
    stage: str  # scan, read, embed, ocr, tidy, download, convert or tune
    done: int
    total: int  # 0 when it is not known
    detail: str = ""  # such as a model's name


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Document:
    """One version of a file, or of a member of it. An edited file is a new document."""

    id: int
    path: str
    member: str | None
    name: str  # the member's own name, else the file's
    kind: str  # its extension in lower case, without the dot
    title: str
    modified: float  # a mail's or member's own date, else the file's
    digest: str  # the same for copies, and different after an edit
    passages: int  # 0 if only its name is indexed


@dataclass(frozen=True)
class Match:
    """A passage that a search found."""

    document: Document
    passage: Passage
    score: float
    rerank: float | None = None  # the reranker's logit, if it scored this passage


@dataclass(frozen=True)
class Hit:
    """A document's best passage."""

    path: str
    page: int | None
    text: str
    score: float
    highlights: list[Span]  # in `text`
    document: Document
    passage: Passage
    copies: list[str] = field(default_factory=list)  # other files with the same text
    ranks: dict[str, int] = field(default_factory=dict)  # by stage: keyword, vector, rerank, hop


class Chip(NamedTuple):
    """A correction or filter that was inferred from a query. Pass `key` in `without` to disable it."""

    key: str
    kind: Literal["correction", "date", "scope"]
    typed: str  # "reimbursment", "上个月"
    read_as: str  # "reimbursement", "2026-12-01 – 2026-12-31"


@dataclass
class Reading:
    """The analysis of a query."""

    text: str = ""  # the corrected query, without syntax, with a follow-up's topic words
    intent: Intent = "lookup"
    language: Literal["zh", "en"] = "en"
    terms: dict[str, float] = field(default_factory=dict)  # index terms and their weights
    rarity: dict[str, float] = field(default_factory=dict)  # the IDF of each of `terms`
    entities: list[str] = field(default_factory=list)
    carried: list[str] = field(default_factory=list)  # words from earlier turns
    filters: list[str] = field(default_factory=list)  # filters, phrases and exclusions, as syntax
    chips: list[Chip] = field(default_factory=list)
    files: list[Document] = field(default_factory=list)  # the files that the query names
    action: Literal["open", "reveal"] | None = None  # of a command, to be offered for the first hit


@dataclass
class SearchResult:
    hits: list[Hit] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    reading: Reading = field(default_factory=Reading)
    matches: list[Match] = field(default_factory=list)  # the best passages, several to a document
    total: int | None = None  # of an exhaustive listing
    timings_ms: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Preview:
    """The passages around a position in a document, or all passages of a short document."""

    document: Document
    passages: list[Passage]
    highlights: list[Span]  # the query's matches, as offsets in the document
    boxes: list[Box]  # from OCR
    structure: Structure = field(default_factory=Structure)  # of the whole document


@dataclass(frozen=True)
class Citation:
    n: int
    path: str
    page: int | None
    quote: str  # verbatim, from `start` in the document's text
    start: int = 0
    member: str | None = None
    heading: str = ""
    line: int | None = None
    sheet: str | None = None
    row: int | None = None
    headers: tuple[str, ...] = ()
    modified: float = 0.0
    digest: str = ""  # the document's, when it was cited
    changed: bool = False  # the file has changed or gone since
    title: str = ""  # the document's
    column: int | None = None  # of a table row, the index of the cell that answers


@dataclass(frozen=True)
class Sentence:
    """A sentence of an answer, without its citation markers."""

    text: str
    citations: tuple[int, ...] = ()
    state: Literal["quoted", "checked", "unsupported", "remark"] = "quoted"
    label: str = ""  # what was checked, or what failed


@dataclass(frozen=True)
class AnswerTable:
    columns: list[str]
    rows: list[list[str]]
    citations: list[list[int | None]] = field(default_factory=list)  # each cell's `Citation.n`, like `rows`


@dataclass(frozen=True)
class Change:
    """A clause or row that differs between two versions of a document."""

    kind: Literal["changed", "added", "removed", "moved"]
    label: str  # its number and title
    before: str
    after: str
    deletions: list[Span] = field(default_factory=list)  # in `before`
    insertions: list[Span] = field(default_factory=list)  # in `after`
    before_citation: int | None = None
    after_citation: int | None = None
    is_material: bool = False  # a number, date, party or negation differs


@dataclass(frozen=True)
class ReadingOption:
    key: str  # pass it as `reading` to ask the same question with this option
    label: str


@dataclass(frozen=True)
class ReadingChoice:
    """One part of a computed answer's query, such as its column, with the alternatives to it."""

    label: str
    current: str
    options: list[ReadingOption]


@dataclass
class Answer:
    found: bool
    quote: str | None
    text: str  # with [n] citation markers
    citations: list[Citation] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    timings_ms: dict[str, float | None] = field(default_factory=dict)  # quote, first_token, total
    sentences: list[Sentence] = field(default_factory=list)  # `text`, sentence by sentence
    notices: list[str] = field(default_factory=list)
    # the closest hits if no answer was found; a command's candidates
    nearest: list[Hit] = field(default_factory=list)
    action: Literal["open", "reveal"] | None = None  # of a command, to be offered for `nearest[0]`
    missing: str | None = None  # a suggested query for information the model reported missing
    source: Literal["quote", "model", "cache", "none"] = "quote"
    tokens: tuple[int, int] = (0, 0)  # prompt and completion token counts
    kind: AnswerKind = "quote"
    values: list[str] | None = None  # the results of a computed answer
    table: AnswerTable | None = None
    changes: list[Change] = field(default_factory=list)  # of a "diff"
    chips: list[Chip] = field(default_factory=list)  # the scope, and other inferences that `without` undoes
    choices: list[ReadingChoice] = field(default_factory=list)


class AnswerEvent(NamedTuple):
    """A progress event of an answer. The last event has the phase "done"."""

    phase: Literal["searching", "partial", "quoted", "loading", "writing", "checking", "rewriting", "done"]
    text: str = ""  # the next text delta; "rewriting" discards the earlier deltas
    answer: Answer | None = None  # with "partial", "quoted" and "done"


@dataclass(frozen=True)
class FileStatus:
    path: str
    # "skipped" and "failed" files are searchable by name. A partly extracted file has a `reason`.
    state: Literal["pending", "indexed", "needs-ocr", "skipped", "failed"]
    reason: str | None

    @property
    def has_secrets(self) -> bool:
        """Whether passwords or keys were left out. `Library.include_files` undoes that."""
        return is_secret_reason(self.reason)


@dataclass(frozen=True)
class FolderStatus:
    path: str
    collection: str | None
    online: bool
    files: int
    pending: int  # awaiting extraction
    awaiting_ocr: int
    unread: int  # skipped or failed
    passages: int
    embedded: int  # of `passages`


@dataclass(frozen=True)
class Status:
    folders: list[FolderStatus]
    models: dict[str, str | None]  # embedder, pending_embedder, reranker, chat
    running: bool  # some process is indexing or watching
    paused: bool
    activity: list[Progress]  # the current stages of that process; empty if it is idle
    seconds_left: float | None
    notices: list[str]
    revision: int  # changes whenever search results may have changed


@dataclass(frozen=True)
class IndexReport:
    read: int  # files read in this run
    embedded: int  # passages that the embedder was run on
    problems: list[FileStatus]  # the files whose extraction failed or is incomplete
    notices: list[str]
    missing: list[str] = field(default_factory=list)  # an error for each folder that could not be added


@dataclass(frozen=True)
class Finding:
    """One check of `leafmark doctor`."""

    subject: str
    state: Literal["ok", "repaired", "problem"]
    detail: str
