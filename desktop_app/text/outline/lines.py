"""The lines of a document that can start a section, and tests of their form."""

import re
from typing import NamedTuple

from desktop_app.text.blocks import Part
from desktop_app.text.structure_lexicon import get_words

_LINE = re.compile(r"\S[^\r\n]*")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}(?=\w*$)")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_SENTENCE_PUNCTUATION = re.compile(r"[。；！？，]|[,;:：、!?]$|\.\s+[A-Z].*\.$")
_TERMINATOR = re.compile(r"[.!?:;。！？：；][\"'”’)）\]*_]*\d{0,2}$")
_MAX_TITLE_WIDTH = 120
CHINESE_CHARACTER = re.compile(r"[\u3400-\u9fff]")


class Line(NamedTuple):
    """A non-blank line without surrounding whitespace, or a whole heading block."""

    start: int
    end: int
    text: str
    level: int = 0  # of a heading block, from 1
    starts_paragraph: bool = True


def extract_lines(part: Part, *, include_body: bool = True) -> list[Line]:
    """Return the headings and body lines of `part`, without rows, fenced code and text of other roles."""
    text, previous_end, fence = part.text, -2, ""
    lines = []
    for block in part.blocks:
        if block.kind == "row":
            continue
        if block.kind == "heading":
            if name := " ".join(text[block.start : block.end].split()).strip("#=- "):
                lines.append(Line(block.start, block.end, name, max(1, block.level)))
            previous_end = -2
        elif include_body and block.role == "body":
            for match in _LINE.finditer(text, block.start, block.end):
                start, content = match.start(), match[0].rstrip()
                if fence:
                    fence = "" if content.startswith(fence) else fence
                elif (
                    content[0] in "`~"
                    and (opening := _FENCE.match(content))
                    and _is_fence(part, lines, match)
                ):
                    fence = opening[0]
                else:
                    gap = text[previous_end:start] if previous_end >= 0 else "\n\n"
                    is_first = (gap.count("\n") or gap.count("\r")) > 1
                    previous_end = start + len(content)
                    lines.append(Line(start, previous_end, content, 0, is_first))
    return lines


def _is_fence(part: Part, lines: list[Line], match: re.Match[str]) -> bool:
    """Return whether `match` opens a code block, rather than underlining the last of `lines`."""
    return part.verbatim and not (match[0][0] == "~" and lines and match.start() - lines[-1].end < 3)


def get_width(text: str) -> int:
    """Return the approximate width of `text` in columns. A Chinese character takes two."""
    return len(text) if text.isascii() else (len(text) + len(text.encode(errors="replace"))) // 2


def has_terminator(text: str) -> bool:
    """Return whether `text` ends a sentence or introduces a list."""
    return bool(_TERMINATOR.search(text[-8:])) and not re.search(r"\d[.:]\d+$", text[-4:])


def is_title_case(text: str) -> bool:
    words = _WORD.findall(text)
    minor_words = get_words("minor")
    return (
        bool(words)
        and words[0][0].isupper()
        and all(word[0].isupper() or word in minor_words for word in words)
    )


def is_title(text: str) -> bool:
    """Return whether `text` has the form of a title: short, and not a sentence."""
    if len(text) > _MAX_TITLE_WIDTH or "\t" in text or _SENTENCE_PUNCTUATION.search(text):
        return False
    if CHINESE_CHARACTER.search(text):
        return get_width(text) <= 60 and "：" not in text
    words = text.split()
    if not words or not text.lstrip('"“*_[')[:1].isalnum() or words[-1] in get_words("minor"):
        return False
    return is_title_case(text) or (len(words) <= 8 and text[0].isupper() and not text.endswith("."))
