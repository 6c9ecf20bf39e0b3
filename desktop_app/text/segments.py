"""Splits a part's blocks at the starts of its sections, and gives each piece its heading path."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from desktop_app.text.blocks import Block, Part
from desktop_app.text.outline.lines import extract_lines
from desktop_app.text.outline.sections import find_sections
from desktop_app.text.sentences import find_sentence_boundaries
from desktop_app.text.structure import Section

_MAX_HEADING_LENGTH = 200
_MAX_OVERFLOW_LENGTH = 700  # of the part of a sentence that is on the next page


class Opening(NamedTuple):
    """A section that starts a passage."""

    section: Section
    path: tuple[str, ...]  # the names of the document, its ancestors and itself


class Segments(NamedTuple):
    blocks: list[Block]  # none is blank, and none has an opening inside it
    root_path: tuple[str, ...]  # of the text before the first section
    paths: dict[int, tuple[str, ...]]  # by the start of each block that opens a section


def split_segments(part: Part) -> Segments:
    text = part.text
    sections = part.structure.sections or find_sections(text, extract_lines(part, include_body=False))
    blocks = [block for block in part.blocks if text[block.start : block.end].strip()] or [
        Block(0, len(text))
    ]
    root_path = _get_root_path(part, sections)
    openings = list(_iter_openings(text, blocks, sections, root_path))
    paths: dict[int, tuple[str, ...]] = {}
    split_blocks, index = [], 0
    for block in blocks:
        while index < len(openings) and openings[index].section.start < block.end:
            section, path = openings[index]
            index += 1
            if block.kind == "text":
                if text[block.start : section.start].strip():
                    split_blocks.append(block._replace(end=section.start))
                    block = block._replace(start=section.start)
                if section.start < section.body_start <= block.end and block.start < section.body_start:
                    paths[block.start] = path
                    split_blocks.append(
                        block._replace(end=section.body_start, kind="heading", level=min(len(path), 6))
                    )
                    rest = text[section.body_start : min(block.end, section.body_start + 200)]
                    block = block._replace(start=section.body_start + len(rest) - len(rest.lstrip()))
                    continue
            paths[block.start] = path
        if block.start < block.end:
            split_blocks.append(block)
    return Segments(_extend_over_page_breaks(text, split_blocks, paths), root_path, paths)


def _extend_over_page_breaks(text: str, blocks: list[Block], section_starts: Container[int]) -> list[Block]:
    """Return `blocks`, with the last one of each page extended to the end of its last sentence."""
    result: list[Block] = []
    for block in blocks:
        if result and block.start not in section_starts and _is_continuation(text, result[-1], block):
            limit = min(block.end, block.start + _MAX_OVERFLOW_LENGTH)
            ends = find_sentence_boundaries(text, block.start, limit)
            if ends or limit == block.end:
                block = block._replace(start=ends[0] if ends else limit)
                result[-1] = result[-1]._replace(end=block.start)
        if block.start < block.end:
            result.append(block)
    return result


def _is_continuation(text: str, previous: Block, block: Block) -> bool:
    """Return whether `block` continues a paragraph from the previous page: no blank line separates them."""
    return (
        previous.page != block.page
        and previous.kind == block.kind == "text"
        and previous.role == block.role
        and text[previous.end : block.start] == "\n"
    )


def _get_root_path(part: Part, sections: Sequence[Section]) -> tuple[str, ...]:
    title = part.title
    if not title.strip() and not (part.blocks and part.blocks[0].sheet):
        # A title that is a heading covers only its own section.
        is_heading = any(
            part.profile.title.endswith(section.title.strip("*_ "))
            for section in sections[:3]
            if section.title
        )
        title = "" if is_heading else part.profile.title
    return (" ".join(title.split())[:_MAX_HEADING_LENGTH],) if title.strip() else ()


def _iter_openings(
    text: str, blocks: Sequence[Block], sections: Sequence[Section], root_path: tuple[str, ...]
) -> Iterator[Opening]:
    heading_ends = {block.start: block.end for block in blocks if block.kind == "heading"}
    paths: list[tuple[str, ...]] = []
    current_path = root_path
    for section in sections:
        if section.start in heading_ends:
            name = " ".join(text[section.start : heading_ends[section.start]].split()).strip("#=- ")
        else:
            name = (
                f"{section.label} {section.title}".strip() if section.title or section.kind != "item" else ""
            )
        path = root_path if section.parent is None else paths[section.parent]
        paths.append((*path, name[:_MAX_HEADING_LENGTH]) if name else path)
        if section.kind != "item" or paths[-1] != current_path:
            current_path = paths[-1]
            yield Opening(section, current_path)
