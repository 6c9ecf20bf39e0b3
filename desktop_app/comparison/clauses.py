"""Splits a document into clauses: its headings, numbered provisions and paragraphs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from desktop_app.comparison.lexicon import get_pattern
from desktop_app.comparison.references import mask_references
from desktop_app.comparison.tokens import tokenize_text
from desktop_app.messages import Message
from desktop_app.text.normalization import normalize_characters
from desktop_app.text.passages import Passage
from desktop_app.text.scripts import HAN
from desktop_app.text.structure import Section

_SEPARATOR = re.compile(r"\s{3,}|\s?\n\s?")
_LABEL = re.compile(
    rf"""(?: 第\s*[零〇一二两三四五六七八九十百千\d.]{{1,10}}\s*[条章节编](?![的所规之第和、至,])
        | [一二三四五六七八九十]{{1,3}}、 | \d{{1,3}}、
        | \((?:[a-zA-Z]|[ivxIVX]{{2,5}}|\d\d?|[一二三四五六七八九十]{{1,3}})\)
        | (?: (?:(?i:section|article|clause)|§)\s*(?:\d{{1,3}}(?:\.\d{{1,3}})*|[IVXL]{{1,7}}\b)[.:]?
            | (?:\d{{1,3}}|[IVX]{{1,5}}|[A-Za-z])[.)](?!\d|[A-Z]\.)
          )(?=[\s*_–—-]*+(?:[A-Z"'(\[]|(?![万亿元倍个年天米吨])[{HAN}]))
        | (?:\d{{1,2}}|[a-z])[.)](?=[ \t]+[a-z])
        | \d{{1,3}}(?:\.\d{{1,3}}){{2,6}}+\.?(?![\d%])
        | (?P<parent>\d{{1,3}})\.(?P<child>\d\d?)(?!\.?\d)\.?(?!\s*[%万亿元倍])
    )""",
    re.VERBOSE,
)
_DECIMAL_LABEL = re.compile(
    rf"(?m)(?:^[ \t#*]{{0,8}}|(?<=[\s。])(?=[\d.]{{3,7}}\s*+[A-Z{HAN}]))(\d{{1,3}})\.(\d\d?)(?!\d)"
)
_CLAUSE_END = re.compile(r"""(?:[.;:!?。]["')\]*]*|;\s*(?:and|or))\Z""")
_HAN = re.compile(f"[{HAN}\u3000-\u303f\uff00-\uff60]")
_LINE_BREAK_IN_WORD = re.compile(rf"(?<=[{HAN}，。；、：）])\n|\n(?=[{HAN}，。；、：（])|(?<=[^\W\d]-)\n")
_MAX_WRAP_WIDTH = 160  # in columns; a text with longer lines has one paragraph on each
_MIN_WRAP_WIDTH = 40
_FULL_LINE_RATIO = 0.8
_MAX_HEADING_TOKENS = 16
_MAX_TITLE_LENGTH = 80


class Clause(NamedTuple):
    first: int  # token index of its label, or of its body if it has none
    body: int  # token index after its label
    last: int  # exclusive token index


class ClauseText:
    """A document's tokens and clause boundaries. Only the text of `passages` is tokenized."""

    def __init__(self, passages: Sequence[Passage], sections: Sequence[Section] = ()) -> None:
        parts, end = [], 0
        for passage in passages:
            # Omitted passages become spaces, so offsets are those of the document.
            parts += [" " * (passage.start - end), passage.text]
            end = passage.start + len(passage.text)
        self.text = "".join(parts).replace("\r\n", " \n").replace("\r", "\n")
        self._normalized = normalize_characters(self.text)
        self.keys, self.starts, self.ends = tokenize_text(self.text)
        self.masked_keys = mask_references(self.keys)
        self._decimal_labels = {(int(a), int(b)) for a, b in _DECIMAL_LABEL.findall(self._normalized)}
        self._sections = {self._find_token(section.start): section for section in sections}
        heading_spans = [
            (passage.start + start, passage.start + end)
            for passage in passages
            for start, end, _ in passage.marks
        ]
        self._headings = {self._find_token(start) for start, _ in heading_spans}
        offsets = [offset for span in heading_spans for offset in span]
        offsets += [
            offset
            for passage in passages
            if passage.headers
            for offset in (passage.start, passage.start + len(passage.text))
        ]
        self.boundaries = {0, len(self.keys), *self._sections, *map(self._find_token, offsets)}
        self.boundaries.update(self._iterate_paragraph_starts())

    def list_clauses(self) -> list[Clause]:
        clauses = (
            Clause(first, min(self._find_body(first), last), last)
            for first, last in pairwise(sorted(self.boundaries))
        )
        # A label without a body is only numbering.
        return [clause for clause in clauses if clause.body < clause.last]

    def get_body_keys(self, clause: Clause) -> tuple[str, ...]:
        return tuple(self.keys[clause.body : clause.last])

    def get_masked_body(self, clause: Clause) -> tuple[str, ...]:
        """Return the body's keys without the numbers of its cross-references."""
        return tuple(self.masked_keys[clause.body : clause.last])

    def get_span(self, clause: Clause) -> tuple[int, int]:
        return self.starts[clause.first], self.ends[clause.last - 1]

    def format_tokens(self, first: int, last: int) -> str:
        """Return the text of the tokens `first:last` on one line."""
        text = self.text[self.starts[first] : self.ends[last - 1]] if first < last else ""
        lines = [" ".join(line.split()) for line in text.split("\n")]
        return _LINE_BREAK_IN_WORD.sub("", "\n".join(filter(None, lines))).replace("\n", " ")

    def can_start_clause(self, index: int) -> bool:
        """Return whether the token `index` starts a line or a sentence."""
        end = self.ends[index - 1]
        return "\n" in self.text[end : self.starts[index]] or self._is_clause_end(end)

    def is_heading(self, clause: Clause) -> bool:
        if clause.first in self._headings:
            return True
        is_short = clause.last - clause.body <= _MAX_HEADING_TOKENS
        is_numbered = clause.first < clause.body and self.keys[clause.first][0] != "("
        return is_short and is_numbered and not self._is_clause_end(self.ends[clause.last - 1])

    def list_labels(self, clauses: Sequence[Clause]) -> list[str]:
        """Return the number and title of each of `clauses`. A clause inherits those that it lacks."""
        labels: list[str] = []
        number = item = heading = ""
        for clause in clauses:
            written = self.format_tokens(clause.first, clause.body).rstrip(".:、")
            if self.is_heading(clause):
                heading = self.format_tokens(clause.body, clause.last)[:_MAX_TITLE_LENGTH]
                number, item = written, ""
            elif not written and get_pattern("signature").match(
                self.format_tokens(clause.first, clause.last)
            ):
                labels.append(Message("comparison.signatures"))
                continue
            elif written.endswith((")", "）")):
                item = written
            elif written:
                section = self._sections.get(clause.first)
                number, item = written, ""
                heading = section.title if section and section.title else heading
            labels.append(f"{number}{item} {heading}".strip())
        return labels

    def _find_token(self, offset: int) -> int:
        return bisect_left(self.starts, offset)

    def _find_body(self, first: int) -> int:
        start, section = self.starts[first], self._sections.get(first)
        if section and section.label and self.text.startswith(section.label, start):
            body = self._find_token(start + len(section.label))
            return body + (self.keys[body : body + 1] in (["."], ["、"], [")"], [":"]))
        return self._match_label(first)

    def _match_label(self, first: int) -> int:
        """Return the token index after the label that starts at the token `first`, else `first`."""
        label = _LABEL.match(self._normalized, self.starts[first])
        if label and label["parent"]:
            # Without a neighbor in the numbering, "2.5" is a quantity, and a change to it is no renumbering.
            parent, child = int(label["parent"]), int(label["child"])
            neighbors = [(parent, child - 2), (parent, child - 1), (parent, child + 1), (parent + 1, 1)]
            if child != 1 and self._decimal_labels.isdisjoint(neighbors):
                return first
        return bisect_right(self.ends, label.end()) if label else first

    def _is_clause_end(self, offset: int) -> bool:
        return bool(_CLAUSE_END.search(self._normalized, max(0, offset - 8), offset))

    def _iterate_paragraph_starts(self) -> Iterator[int]:
        widths = sorted(_measure_width(line) for line in self.text.split("\n") if line.strip())
        wrap_width = widths[len(widths) * 95 // 100] if widths else 0
        is_wrapped = _MIN_WRAP_WIDTH <= wrap_width <= _MAX_WRAP_WIDTH
        for separator in _SEPARATOR.finditer(self.text):
            index = self._find_token(separator.end())
            if not 0 < index < len(self.keys) or (end := self.ends[index - 1]) > separator.start():
                continue
            line_break_count = separator[0].count("\n")
            line = self.text[max(0, end - _MAX_WRAP_WIDTH) : end].rpartition("\n")[2]
            is_full_line = is_wrapped and _measure_width(line) >= wrap_width * _FULL_LINE_RATIO
            is_lowercase = self.keys[index][0].islower()
            if self._match_label(index) > index:
                is_start = self._is_clause_end(end) or line_break_count != 1 or not is_full_line
            elif self._is_clause_end(end):
                is_start = not (is_full_line and (is_lowercase or self.keys[index - 1] in ";:"))
            else:
                is_continued = is_full_line or is_lowercase or self.keys[index - 1] in ",、"
                is_start = bool(line_break_count) and not is_continued
            if is_start:
                yield index


def _measure_width(line: str) -> int:
    line = line.strip()
    return len(line) if line.isascii() else len(line) + len(_HAN.findall(line))
