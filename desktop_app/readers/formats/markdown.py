"""Markdown. The text is kept verbatim, and its headings and table rows are located."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from desktop_app.readers.decoding import read_text
from desktop_app.readers.source import SourceFile
from desktop_app.readers.table_labels import find_caption, find_total_rows, find_unit
from desktop_app.readers.tables import has_row_headers
from desktop_app.text.blocks import Block, Part, split_cells
from desktop_app.text.outline.lines import extract_lines
from desktop_app.text.structure import Profile, Table

# These patterns open with the line end before their line, since `re` finds a literal fastest.
_MARKUP = re.compile(
    r"\n(?=[ \t#`~=|:-])(?:"
    r" {0,3}(?P<hashes>#{1,6})[ \t\u3000]++[^\n]+"
    r"|[ \t]*+(?:[-*+] ++)?(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)"
    r"| {0,3}(?P<underline>={2,}+|-{2,}+)[ \t]*+(?=\n)"
    r"|[ \t]*+(?=[^\n|]*+\|)(?P<rule>\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||(?=\n)))++)[ \t]*+(?=\n))"
)
_ROW = re.compile(r"\n(?!#{1,6} )([^\n|]*+\|[^\n]*+)")
_FRONT_MATTER = re.compile(r"\n---[ \t]*\n(?=[\w-]+:)(.{0,10000}?)\n(?:---|\.\.\.)[ \t]*(?=\n)", re.DOTALL)
_TITLE = re.compile(r"^title:[ \t]*(.+)", re.MULTILINE)
_LIST_ITEM = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|(?!-\s)([^\s,，\[\]][^,，\[\]\n]*)""")
_TAG = re.compile(r"#(?<!\S#)(?![\da-fA-F]{6}\b|(?:[a-fA-F]\d|fff)\w?\b)([^\W\d][\w/-]{0,60})")
_INLINE_CODE = re.compile(r"`[^`]*`")
_MAX_TAGS = 100
_NO_HEADING = re.compile(r"\s*$| {4}|\t|\s*(?:[-*+>] |\d+[.)] |[|<]|[-=]{3})")


def read_parts(source: SourceFile) -> list[Part]:
    return [parse_markdown(read_text(source))]


def parse_markdown(text: str) -> Part:
    # The same offsets as `text`, plus one, with one kind of line end.
    lines = "\n" + text.replace("\r\n", " \n").replace("\r", "\n") + "\n"
    front_matter = _FRONT_MATTER.match(lines)
    title = _TITLE.search(front_matter[1]) if front_matter else None
    blocks, previous_end = [], 0
    for block in _iter_structure_blocks(lines, front_matter.end() if front_matter else 0):
        if block.start > previous_end + 2:
            blocks.append(Block(previous_end, block.start))
        blocks.append(block)
        previous_end = block.end
    if previous_end < len(text):
        blocks.append(Block(previous_end, len(text)))
    part = Part(text, blocks, title=title[1].strip("\"' \t") if title else "", verbatim=True)
    _record_tables(part)
    part.profile = _read_profile(part, front_matter)
    return part


def _read_profile(part: Part, front_matter: re.Match[str] | None) -> Profile:
    properties, body_start = (front_matter[1], front_matter.end()) if front_matter else ("", 0)
    tags = [tag.lstrip("#") for item in _parse_list(properties, "tags?") for tag in item.split()]
    if _TAG.search(part.text, body_start):
        for line in extract_lines(part):
            if line.start >= body_start and not line.level and "#" in line.text:
                tags += _TAG.findall(_INLINE_CODE.sub(" ", line.text))
    heading = next((block for block in part.blocks[:2] if block.kind == "heading"), None)
    title = part.title
    if front_matter and heading and not title and not part.text[body_start : heading.start].strip():
        title = " ".join(part.text[heading.start : heading.end].split()).strip("#=- ")
    aliases = tuple(_parse_list(properties, "alias(?:es)?"))
    return Profile(title, aliases=aliases, tags=tuple(dict.fromkeys(filter(None, tags)))[:_MAX_TAGS])


def _parse_list(properties: str, key_pattern: str) -> list[str]:
    """Return the items of a front-matter property: `[a, b]`, `a, b` or one `- a` on each line.

    Hand-written front matter is often not valid YAML, and a YAML parser would reject all of it.
    """
    value = re.search(rf"(?im)^{key_pattern}:(.*)((?:\n[ \t]*- .*)*)", properties)
    if not value:
        return []
    items = ["".join(groups) for groups in _LIST_ITEM.findall(value[1])]
    items += [line.strip().removeprefix("-").strip("\"' ") for line in value[2].splitlines()]
    return [item.strip() for item in items if item.strip() not in ("", "null", "~")]


def _record_tables(part: Part) -> None:
    """Add a `Table` to `part` for each run of row blocks, and mark its total rows."""
    text, blocks = part.text, part.blocks
    tables, heading = [], ""
    for kind, group in groupby(range(len(blocks)), lambda index: blocks[index].kind):
        indexes = list(group)
        first, last = blocks[indexes[0]], blocks[indexes[-1]]
        if kind == "heading":
            heading = text[last.start : last.end].strip("#=- \r\n")
        elif kind == "row":
            introduction = text[blocks[indexes[0] - 1].start : first.start][-2000:]
            above = [line.strip("*_ ") for line in introduction.splitlines() if line.strip()][-5:-2]
            rows = [
                [cell.strip("*_") for cell in split_cells(text[row.start : row.end], len(first.headers))]
                for row in blocks[indexes[0] : indexes[-1] + 1]
            ]
            for row_index in find_total_rows(rows):
                blocks[indexes[row_index]] = blocks[indexes[row_index]]._replace(role="total_row")
            caption = find_caption(above) or heading
            unit = find_unit(" ".join(above)[-200:]) or find_unit(caption)
            tables.append(
                Table(
                    first.start,
                    last.end,
                    first.headers,
                    len(rows),
                    caption,
                    unit,
                    None,
                    has_row_headers(rows),
                )
            )
    part.structure = replace(part.structure, tables=tuple(tables))


def _iter_structure_blocks(lines: str, offset: int) -> Iterator[Block]:
    while markup := _MARKUP.search(lines, offset):
        previous_end, offset = offset, markup.end()
        if markup["hashes"]:
            yield Block(
                markup.start(), markup.start() + len(markup[0].rstrip()) - 1, "heading", len(markup["hashes"])
            )
        elif fence := markup["fence"]:
            closing = re.compile(rf"\n[ \t]*+{fence}{fence[0]}*+[ \t]*+(?=\n)").search(lines, offset)
            offset = closing.end() if closing else len(lines)
        elif (start := lines.rfind("\n", previous_end, markup.start())) >= 0:
            previous_line = lines[start + 1 : markup.start()]
            if markup["rule"] and "|" in previous_line:
                headers = tuple(
                    name.strip("*_` ") for name in split_cells(previous_line.replace("\t", " "), 2)
                )
                while row := _ROW.match(lines, offset):
                    offset = row.end()
                    yield Block(row.start(), row.start() + len(row[1].rstrip()), "row", headers=headers)
            elif markup["underline"] and len(previous_line) < 200 and not _NO_HEADING.match(previous_line):
                yield Block(start, markup.end("underline") - 1, "heading", 1 if "=" in markup[0] else 2)
