"""Rich Text Format, through anydoc's document tree. Its hosted conversion is never called."""

import re
from collections.abc import Iterable, Iterator

import anydoc

from desktop_app.readers.equations import format_latex
from desktop_app.readers.inline_marks import BULLET, Run, join_runs
from desktop_app.readers.office.numbering import format_list_number
from desktop_app.readers.office.rtf_marks import rewrite_marks
from desktop_app.readers.part_writer import PartWriter, capture_text
from desktop_app.readers.source import SourceFile
from desktop_app.readers.tables import TableCell, expand_merged_cells, write_table
from desktop_app.text.blocks import Part

# anydoc skips page headers, footers and comments, but keeps footnotes, which are written the same way.
_SKIPPED_GROUPS = re.compile(rb"\{\s*(?:\\\*\s*)?\\(?:(?:header|footer)[lrf]?|annotation)(?![a-z])")


def read_parts(source: SourceFile) -> list[Part]:
    writer = PartWriter()
    write_rtf(writer, source.read_bytes())
    return [writer.build_part()]


def write_rtf(writer: PartWriter, data: bytes) -> None:
    data = rewrite_marks(data[data.index(b"{\\rtf") :])
    document = anydoc.to_document(_SKIPPED_GROUPS.sub(rb"{\\footnote", data), "rtf")
    _write_blocks(writer, document.blocks)
    for note in document.notes:
        writer.write_once(capture_text(_write_blocks, note.blocks))


def iter_labeled_blocks(
    blocks: Iterable[anydoc.Block], label: str = "", *, enters_tables: bool = False
) -> Iterator[tuple[str, anydoc.Block]]:
    """Yield each block with its list marker, with lists and quotations flattened."""
    for block in blocks:
        if items := block.list:
            for number, item in enumerate(items.items, items.start):
                marker = item.marker_label or f"{format_list_number(number, items.marker)}."
                marker = BULLET if items.marker == "bullet" else f"{marker} "
                yield from iter_labeled_blocks(item.blocks, marker, enters_tables=enters_tables)
        elif enters_tables and (table := block.table):
            for cell in filter(None, (slot.cell for row in table.grid for slot in row)):
                yield from iter_labeled_blocks(cell.blocks, enters_tables=True)
        elif children := block.blocks:
            yield from iter_labeled_blocks(children, label, enters_tables=enters_tables)
        else:
            yield label, block
        label = ""


def _write_blocks(writer: PartWriter, blocks: Iterable[anydoc.Block]) -> None:
    for label, block in iter_labeled_blocks(blocks):
        if block.kind == "math":
            writer.write_text(label + format_latex(block.text or ""))
        elif table := block.table:
            rows = ([slot.cell for slot in row if slot.cell] for row in table.grid)
            write_table(
                writer,
                expand_merged_cells(
                    [TableCell(capture_text(_write_blocks, c.blocks), c.col_span, c.row_span) for c in row]
                    for row in rows
                ),
            )
        elif (text := block.text or join_runs(_iter_runs(block.content))).strip():
            if block.kind == "heading":
                writer.write_heading(label + text, block.level or 1)
            else:
                writer.write_text(label + text)


def _iter_runs(runs: Iterable[anydoc.Inline] | None) -> Iterator[Run]:
    for run in runs or ():
        if style := run.style:
            if not style.strike:  # `rewrite_marks` gives bold and italic this meaning
                yield run.text or "", "super" if style.bold else "sub" if style.italic else ""
        elif run.kind == "line_break":
            yield "\n", ""
        elif run.kind == "math":
            yield format_latex(run.text or ""), "math"
        else:
            yield from _iter_runs(run.content)
