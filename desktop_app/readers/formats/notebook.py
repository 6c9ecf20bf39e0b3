"""Jupyter notebooks: their Markdown, code and printed output."""

import json
import re
from typing import Any

from desktop_app.readers.decoding import decode_text
from desktop_app.readers.formats import markdown
from desktop_app.readers.part_writer import PartWriter, sanitize_text
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part, split_cells

_IMAGE_DATA_URL = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")


def read_parts(source: SourceFile) -> list[Part]:
    notebook = json.loads(decode_text(source.read_bytes()), strict=False)
    writer = PartWriter()
    for sheet in notebook.get("worksheets") or [notebook]:  # version 3 has worksheets
        for cell in sheet["cells"]:
            text = _join_lines(cell.get("source") or cell.get("input"))
            if cell.get("cell_type") == "markdown":
                _write_markdown(writer, text)
            else:
                writer.write_text(text)
            for output in cell.get("outputs", ()):
                data = output.get("data", {})
                output_text = output.get("text") or data.get("text/markdown") or data.get("text/plain")
                writer.write_text(_join_lines(output_text or output.get("evalue")))
    return [writer.build_part()]


def _join_lines(lines: Any) -> str:
    return sanitize_text(_IMAGE_DATA_URL.sub("", "".join(lines or "")))


def _write_markdown(writer: PartWriter, text: str) -> None:
    for block in markdown.parse_markdown(text).blocks:
        block_text = text[block.start : block.end]
        if block.kind == "heading":
            writer.write_heading(block_text.strip("#=- \n"), block.level)
        elif block.kind == "row":
            writer.write_row(split_cells(block_text.replace("\t", " "), 2), block.headers, None)
        else:
            writer.write_text(block_text)
