"""CSV and TSV, with any of the usual separators."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from desktop_app.readers import limits
from desktop_app.readers.dates import add_iso_dates
from desktop_app.readers.decoding import read_text
from desktop_app.readers.part_writer import PartWriter, sanitize_text
from desktop_app.readers.source import SourceFile
from desktop_app.readers.tables import TableRow, write_table
from desktop_app.text.blocks import Part


def read_parts(source: SourceFile) -> list[Part]:
    text = sanitize_text(read_text(source))
    if text.startswith("```"):  # saved from a chat, with its code fence
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    csv.field_size_limit(limits.MAX_TEXT_BYTES)
    if hint := re.match(r'"?sep=([^\n"])"?\n', text):  # Excel's separator declaration
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = max("\t,;|，", key=lambda candidate: _score_separator(text[:200_000], candidate))
    records = _iter_records(text, separator)
    rows = [TableRow(n, [" ".join(cell.split()) for cell in cells]) for n, cells in enumerate(records, 1)]
    add_iso_dates(rows)
    writer = PartWriter()
    write_table(writer, rows, numbered=True)
    return [writer.build_part()]


def _iter_records(text: str, separator: str) -> Iterator[list[str]]:
    """Yield the records of `text`. An unclosed quote is a literal character, and affects only its line."""
    lines = io.StringIO(text).readlines()
    field = re.compile(r'{0}(?: *"((?:[^"]|"")*+)" *(?={0}|$)|([^{0}]*))'.format(re.escape(separator)))
    start, rescan_budget = 0, 4 * len(lines) + 1000  # bounds the time when many quotes are unclosed
    while start < len(lines):
        if rescan_budget > 0:
            offset = start
            remaining_lines = map(lines.__getitem__, range(offset, len(lines)))
            reader = csv.reader(remaining_lines, delimiter=separator, skipinitialspace=True, strict=True)
            with contextlib.suppress(csv.Error):
                for cells in reader:
                    end = offset + reader.line_num
                    if end > start + 1 and _has_ditto_marks(lines[start], lines[end - 1], separator):
                        break
                    yield cells
                    start = end
            rescan_budget -= offset + reader.line_num - start - 1
        if start < len(lines):
            # The leading separator gives an empty first field a match of its own.
            fields = field.findall(separator + lines[start].rstrip("\n"))
            yield [quoted.replace('""', '"') or plain for quoted, plain in fields]
            start += 1


def _has_ditto_marks(first_line: str, last_line: str, separator: str) -> bool:
    """Return whether the quotes that join two lines are whole cells, in rows of equal width."""
    first, last = (line.rstrip("\n").split(separator) for line in (first_line, last_line))
    return len(first) == len(last) and '"' in first and '"' in last


def _score_separator(sample: str, separator: str) -> tuple[float, int]:
    """Return the fraction of rows that `separator` splits into the modal width, and that width.

    `csv.Sniffer` is not used, because title rows mislead it.
    """
    records = itertools.islice(_iter_records(sample, separator), 200)
    widths = Counter(len(cells) for cells in records if cells)
    count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
    return count / max(1, widths.total()), width
