"""Terminal output. Untrusted text passes through `escape_text`, so it cannot inject escape sequences."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from desktop_app.errors import LeafmarkError

if TYPE_CHECKING:
    from desktop_app.results import Citation
    from desktop_app.text.passages import Passage

# Control characters, line separators, bidirectional controls, and surrogates from non-UTF-8 file names.
_UNSAFE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_text(text: str) -> str:
    """Return `text` as one line, with each unsafe character replaced by its backslash escape."""
    return _UNSAFE_CHARACTER.sub(lambda match: ascii(match[0])[1:-1].replace("\\udc", "\\x"), text)


def escape_lines(text: str) -> str:
    return "\n".join(escape_text(line.expandtabs(4)) for line in re.split(r"\r\n?|\n", text))


def style_text(text: str, **style: Any) -> str:
    return click.style(escape_text(text), **style)


def print_escaped(line: str = "", *, err: bool = False, nl: bool = True) -> None:
    """Print `line`, whose untrusted parts are already escaped. click strips colours in a pipe."""
    no_color = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo(line, err=err, nl=nl, color=False if no_color else None)


def print_text(text: str) -> None:
    print_escaped(escape_text(text))


def print_notices(*notices: str) -> None:
    for notice in notices:
        print_escaped(style_text(notice, fg="yellow"), err=True)


def print_error(text: str) -> None:
    with contextlib.suppress(OSError):
        print_escaped(
            style_text("leafmark: ", fg="red") + escape_text(re.sub(r"\s*\n\s*", " ", text)), err=True
        )


def describe_error(error: Exception) -> str:
    if isinstance(error, LeafmarkError):
        return error.message
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object[:80]} is not valid Unicode. Check the terminal's encoding."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return (
        f"Unexpected {type(error).__name__}: {str(error)[:200]}. "
        "Run `leafmark doctor`, or set LEAFMARK_DEBUG=1 for details."
    )


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, default=str)
    click.echo(_UNSAFE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    cells = [[escape_text(str(cell)) for cell in row] for row in ([header, *rows] if header else rows)]
    widths = [max(map(_measure_width, column)) for column in zip(*cells, strict=True)]
    for row_index, row in enumerate(cells):
        line = "  ".join(
            cell + " " * (width - _measure_width(cell)) for cell, width in zip(row, widths, strict=True)
        )
        print_escaped(click.style(line.rstrip(), bold=True) if header and not row_index else line.rstrip())


def _measure_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    if text.isascii():  # avoids the import, which would slow start-up
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def format_location(path: str, member: str | None, location: Passage | Citation) -> str:
    """Return the styled `path` and `member`, with the position of `location`, a passage or a citation."""
    from desktop_app import citations

    parts = [member, citations.format_location(location, member or path), location.heading]
    return style_text(path, fg="cyan", bold=True) + style_text(
        "".join(f" · {part}" for part in parts if part), dim=True
    )


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_size(byte_count: int) -> str:
    return f"{byte_count / 1e9:.1f} GB" if byte_count >= 1e9 else f"{byte_count / 1e6:.0f} MB"


def format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
