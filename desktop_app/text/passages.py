"""Splits a document into passages that fit an embedder's context window."""

import bisect
import re
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from desktop_app.text.blocks import Block, Part, format_labeled_row
from desktop_app.text.outline.labels import is_bare_label
from desktop_app.text.segments import split_segments
from desktop_app.text.sentences import find_sentence_boundaries
from desktop_app.text.structure import TextRole

if TYPE_CHECKING:
    from numpy.typing import NDArray

HEADING_SEPARATOR = " › "
# Costs are in tenths of a token, estimated from characters. Passages are therefore independent of the
# embedder, and keyword indexing needs no tokenizer.
_MAX_PASSAGE_COST = 1220
_MAX_ROW_COST = _MAX_PASSAGE_COST * 8
_MAX_CONTEXT_COST = 280
_MAX_HEADINGS_COST = 600
_MAX_PASSAGE_LENGTH = 2000
_PARAGRAPH_END = re.compile(r"[\r\n](?:(?<=\r)\n)?+[ \t]*+[\r\n]\s*")
_STRUCK_TEXT = re.compile(r"(?<!~)~~(?=[^\s~])[^~]+(?<=\S)~~(?!~)")  # as Markdown marks it
# Fallback boundaries if no sentence ends within the window, in order of preference.
_FALLBACK_BOUNDARIES = [
    re.compile(rf"(?s).*{end}")
    for end in (r"[;；]\s*", r"(?<!-)\n", r"(?:[，、：]|[,:]\s)", r"(?<![-\s])\s+", r"\W")
]


class Passage(NamedTuple):
    """A chunk of a document. The texts of a document's passages concatenate to exactly its text."""

    start: int  # offset in the document's text
    text: str
    heading: str = ""  # the headings above it, outermost first, joined by " › "
    page: int | None = None
    line: int | None = None  # of its first character, where the file is plain text
    sheet: str | None = None
    row: int | None = None
    headers: tuple[str, ...] = ()  # a table row is a passage of its own, with its column headers
    # The heading lines that `text` opens with, as (start, end, level) in it.
    marks: tuple[tuple[int, int, int], ...] = ()
    id: int = 0  # given when it is stored; consecutive within a document
    role: TextRole = "body"
    # For each cell of a row, its exact decimal or ISO 8601 value if the text rounds it, and otherwise "".
    # Empty if no cell has one.
    values: tuple[str, ...] = ()

    @property
    def body(self) -> str:
        """The text after its opening heading lines."""
        return self.text[self.marks[-1][1] :] if self.marks else self.text

    @property
    def shown(self) -> str:
        """The text for display. A table row is labeled with its headers."""
        return format_labeled_row(self.body, self.headers) if self.headers else self.text.strip()

    @property
    def in_context(self) -> str:
        """The input for the models: the title and nearest heading, followed by the body."""
        context = _format_context(self.heading)
        body_text = self.shown if self.headers else " ".join(self.body.split())
        if self.line is not None and "~~" in body_text:
            body_text = " ".join(_STRUCK_TEXT.sub(" ", body_text).split())
        return f"{context}\n{body_text}" if context and body_text else body_text or self.text.strip()


@cache
def _build_cost_table() -> NDArray[Any]:
    import numpy as np

    table = np.full(0x110000, 10, np.uint8)
    table[0x80:0x2000] = 5
    table[0x3400:0xA000] = 9
    for characters, cost in (("abcdefghijklmnopqrstuvwxyz", 3), ("0123456789", 5), (" \t\r\n", 0)):
        table[list(characters.encode())] = cost
    table[ord("A") : ord("Z") + 1] = 6
    return table


def _compute_cumulative_costs(text: str) -> NDArray[Any]:
    """Return an array whose item i is the cost of `text[:i]`."""
    import numpy as np

    from desktop_app.text.normalization import encode_code_points

    costs = np.zeros(len(text) + 1, np.uint32)
    step = 1 << 20
    for start in range(0, len(text), step):
        costs[start + 1 : start + step + 1] = _build_cost_table().take(
            encode_code_points(text[start : start + step])
        )
    return np.cumsum(costs, out=costs)


def estimate_tokens(text: str) -> int:
    """Return a slightly high estimate of the token count of `text` for the default models."""
    return int(_compute_cumulative_costs(text)[-1]) // 10


def format_topic(heading: str) -> str:
    """Return the first and the last name in the path `heading`, skipping numbers that have no title."""
    first, *others = heading.split(HEADING_SEPARATOR)
    nearest = next((name for name in reversed(others) if not is_bare_label(name)), first)
    return " ".join(dict.fromkeys([first, nearest]))


@lru_cache(maxsize=1024)
def _format_context(heading: str) -> str:
    context = format_topic(heading)
    return context[: int(_compute_cumulative_costs(context).searchsorted(_MAX_CONTEXT_COST, "right")) - 1]


def split_passages(part: Part) -> list[Passage]:
    return list(_Splitter(part).iter_passages()) if part.text.strip() else []


class _Splitter:
    def __init__(self, part: Part) -> None:
        self._part = part
        self._text = part.text
        self._costs = _compute_cumulative_costs(part.text)
        self._start = 0  # of the next passage
        self._line = 1
        self._line_end = "\n" if "\n" in part.text else "\r"
        self._segments = split_segments(part)
        self._set_path(self._segments.root_path)
        self._marks: list[tuple[int, int, int]] = []

    def iter_passages(self) -> Iterator[Passage]:
        blocks, _, paths = self._segments
        for block, next_block in zip(blocks, [*blocks[1:], None], strict=True):
            end = next_block.start if next_block else len(self._text)
            if block.start in paths:
                self._set_path(paths[block.start])
            if block.kind == "heading":
                can_join_next = next_block and next_block.page == block.page and next_block.kind != "row"
                if (
                    self._get_span_cost(self._start, block.end) <= _MAX_HEADINGS_COST
                    or not self._text[self._start : block.start].strip()
                ):
                    self._marks.append((block.start - self._start, block.end - self._start, block.level))
                if can_join_next and self._get_span_cost(self._start, end) <= _MAX_HEADINGS_COST:
                    continue
            if block.kind == "row" and self._get_span_cost(self._start, end) <= _MAX_ROW_COST:
                yield self._emit_passage(block, block.end if self._text[block.end : end].strip() else end)
            elif next_block and next_block.start not in paths and _can_share_passage(block, next_block):
                continue
            while self._start < end:
                yield self._emit_passage(block._replace(headers=()), self._find_passage_end(end))

    def _set_path(self, path: tuple[str, ...]) -> None:
        self._depth = len(path)
        self._heading = HEADING_SEPARATOR.join(dict.fromkeys(path))

    def _get_span_cost(self, start: int, end: int) -> int:
        return self._costs.item(end) - self._costs.item(start)

    def _find_passage_end(self, end: int) -> int:
        """Return the end offset of the next passage, at most `end`."""
        text, start = self._text, self._start
        budget = _MAX_PASSAGE_COST - (
            0 if self._marks and self._depth < 2 else _compute_context_cost(self._heading)
        )
        if self._get_span_cost(start, end) <= budget and end - start <= _MAX_PASSAGE_LENGTH:
            return end
        window = self._costs[start : min(end, start + _MAX_PASSAGE_LENGTH) + 1]
        limit = start + int(window.searchsorted(window.dtype.type(window.item(0) + budget), "right")) - 1
        if not text[limit : min(end, limit + _MAX_PASSAGE_LENGTH)].strip():
            return min(end, limit + _MAX_PASSAGE_LENGTH)
        body_start = start + (self._marks[-1][1] if self._marks else 0)
        if body_start >= limit:
            self._marks, body_start = [], start
        min_end = body_start + (limit - body_start) * 2 // 5
        # A label stays with its value.
        breaks = _PARAGRAPH_END.finditer(text, min_end, limit)
        if ends := [match.end() for match in breaks if not _follows_label(text, match.end())]:
            # Boundaries are content-defined, so an edit changes only nearby passages and the others keep
            # their embeddings.
            return min(ends, key=lambda offset: zlib.crc32(text[offset : offset + 24].encode()))
        if ends := find_sentence_boundaries(text, body_start + (limit - body_start) // 8, limit):
            return next((offset for offset in reversed(ends) if not _follows_label(text, offset)), ends[-1])
        return next(
            (
                match.end()
                for pattern in _FALLBACK_BOUNDARIES
                if (match := pattern.match(text, min_end, limit))
            ),
            limit,
        )

    def _get_row_heading(self, row: Block) -> str:
        """Return the heading path of `row`, followed by the caption of its table."""
        tables = self._part.structure.tables
        index = bisect.bisect_right(tables, row.start, key=lambda table: table.start) - 1
        caption = tables[index].caption if index >= 0 and row.start < tables[index].end else ""
        if caption in self._heading:
            return self._heading
        return HEADING_SEPARATOR.join(filter(None, (self._heading, caption)))

    def _emit_passage(self, block: Block, end: int) -> Passage:
        """Return the passage from the current offset to `end`, and advance to `end`."""
        text = self._text[self._start : end]
        line = self._line if self._part.verbatim else None
        passage = Passage(
            self._start,
            text,
            self._get_row_heading(block) if block.headers else self._heading,
            block.page,
            line,
            block.sheet,
            block.row,
            block.headers,
            tuple(self._marks),
            role=block.role,
            values=block.values,
        )
        self._start, self._marks = end, []
        self._line += text.count(self._line_end)
        return passage


def _follows_label(text: str, offset: int) -> bool:
    return text[max(0, offset - 8) : offset].rstrip().endswith((":", "："))


def _can_share_passage(block: Block, following: Block) -> bool:
    """Return whether two consecutive blocks are text with one location, or are both running text."""
    if block.kind != "text" or following.kind != "text":
        return False
    return block[2:] == following[2:] or block.role == following.role == "running"


@lru_cache(maxsize=1024)
def _compute_context_cost(heading: str) -> int:
    return int(_compute_cumulative_costs(_format_context(heading))[-1])
