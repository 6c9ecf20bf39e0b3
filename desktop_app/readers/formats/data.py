"""JSON and JSON Lines. The text is the file's own, with escapes such as \\u4e2d read as their characters."""

import re

from desktop_app.readers.decoding import read_text
from desktop_app.readers.part_writer import sanitize_text
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Block, Part

_ESCAPES = re.compile(r'((?:\\u[0-9a-fA-F]{4})++)|\\(["\\/bfnrt])')


def read_parts(source: SourceFile) -> list[Part]:
    text, escape_count = _ESCAPES.subn(_decode_escape, read_text(source))
    text = sanitize_text(text) if escape_count else text
    return [Part(text, [Block(0, len(text))], verbatim=not escape_count)]


def _decode_escape(escape: re.Match[str]) -> str:
    if escape[1]:
        return bytes.fromhex(escape[1].replace("\\u", "")).decode("utf-16-be", "replace")
    return "\n" if escape[2] == "n" else " " if escape[2].isalpha() else escape[2]
