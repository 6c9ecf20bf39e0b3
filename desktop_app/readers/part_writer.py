"""Builds a Part from paragraphs, headings and rows."""

import re
from collections.abc import Callable, Sequence

from desktop_app.text.blocks import Block, Box, Part
from desktop_app.text.structure import Profile, Structure, Table, TextRole

_INVALID_CHARACTERS = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|[\0-\x08\x0b-\x1f\x7f\xad\ud800-\udfff\ufeff\ufffe\uffff]"
)
_REPLACEMENTS = {"\r": "\n", "\x0b": "\n", "\x0c": "\n", "\x1e": "-", "\x07": " ", "\0": " "}


def sanitize_text(text: str) -> str:
    """Return `text` with LF line ends and no control codes, ANSI escapes, soft hyphens or lone surrogates."""
    if not _INVALID_CHARACTERS.search(text):
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\r\n", "\n")
    return _INVALID_CHARACTERS.sub(lambda match: _REPLACEMENTS.get(match[0], ""), text)


def make_single_line(text: str) -> str:
    return " ".join(sanitize_text(text).split())


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


class PartWriter:
    """Accumulates text and blocks. Each block gets the current values of `page` and `sheet`."""

    def __init__(self) -> None:
        self.page: int | None = None
        self.sheet: str | None = None
        self.boxes: list[Box] = []
        self.tables: list[Table] = []
        self.profile = Profile()  # what the format states; a reader replaces it
        self._chunks: list[str] = []
        self._blocks: list[Block] = []
        self._written_texts: set[str] = set()
        self._length = 0

    @property
    def length(self) -> int:
        """The number of characters written, which is the offset of the next block."""
        return self._length

    def write_text(self, text: str, row: int | None = None, *, role: TextRole = "body") -> None:
        """Write `text`, which may hold several paragraphs."""
        if text := sanitize_text(text).strip():
            span = self._append_text(text, "\n\n")
            block = Block(*span, page=self.page, sheet=self.sheet, row=row, role=role)
            if self._blocks and self._blocks[-1][2:] == block[2:]:
                block = block._replace(start=self._blocks.pop().start)
            self._blocks.append(block)

    def write_once(self, text: str, *, role: TextRole = "body") -> None:
        """Write `text` unless it was passed before, as a repeated footer is."""
        if text not in self._written_texts:
            self._written_texts.add(text)
            self.write_text(text, role=role)

    def write_heading(self, text: str, level: int) -> None:
        if len(line := make_single_line(text)) > 300:  # body text in a heading's style
            self.write_text(text)
        elif line:
            span = self._append_text(line, "\n\n")
            self._blocks.append(Block(*span, "heading", max(1, level), self.page, self.sheet))

    def write_row(
        self,
        cells: Sequence[str],
        headers: tuple[str, ...],
        row_number: int | None,
        *,
        role: TextRole = "body",
        values: tuple[str, ...] = (),
    ) -> None:
        """Write a table row. `cells` must be sanitized single lines."""
        span = self._append_text("\t".join(cells), "\n")
        self._blocks.append(Block(*span, "row", 0, self.page, self.sheet, row_number, headers, role, values))

    def get_trailing_lines(self, count: int) -> list[str]:
        """Return up to `count` last lines of text or headings, written since the last table row."""
        lines: list[str] = []
        start = next((block.end for block in reversed(self._blocks[-count:]) if block.kind == "row"), 0)
        end = self._length
        for text in reversed(self._chunks[-2 * count :]):
            if end <= start:
                break
            lines[:0] = filter(str.strip, text.rsplit("\n", count)[-count:])
            end -= len(text)
        return lines[-count:]

    def get_text(self) -> str:
        return "".join(self._chunks)

    def build_part(self, title: str = "", date: float | None = None) -> Part:
        return Part(
            self.get_text(),
            self._blocks,
            title=make_single_line(title),
            date=date,
            boxes=self.boxes,
            structure=Structure(tables=tuple(self.tables)),
            profile=self.profile,
        )

    def _append_text(self, text: str, separator: str) -> tuple[int, int]:
        start = self._length
        self._chunks += (text, separator)
        self._length += len(text) + len(separator)
        return start, start + len(text)


def capture_text[Content](write: Callable[[PartWriter, Content], object], content: Content) -> str:
    """Return the plain text that `write` produces for `content`, such as a table cell."""
    writer = PartWriter()
    write(writer, content)
    return writer.get_text()
