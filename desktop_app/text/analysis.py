"""The format-independent step after reading: derives a part's sections, definitions and profile."""

import os
from dataclasses import replace

from desktop_app.text.blocks import Part
from desktop_app.text.outline.lines import extract_lines
from desktop_app.text.outline.roles import RoleSpan, apply_roles, find_contents, iter_reference_spans
from desktop_app.text.outline.sections import find_sections
from desktop_app.text.profile.builder import build_profile
from desktop_app.text.profile.names import find_definitions

# Above this many characters, text is data rather than a document, and only heading blocks give sections.
_MAX_PROSE_LENGTH = 20_000_000
_MIN_TITLED_SECTIONS = 3


def analyze_part(part: Part, file_name: str) -> None:
    """Set the sections, definitions and profile of `part`, and the roles of its blocks."""
    text = part.text
    lines = extract_lines(part, include_body=part.is_prose and len(text) <= _MAX_PROSE_LENGTH)
    contents = find_contents(lines)
    spans = [RoleSpan(lines[indexes[0]].start, lines[indexes[-1]].end, "contents") for indexes in contents]
    excluded = {
        index for indexes in contents for index in indexes if index > indexes[0] or not lines[index].level
    }
    body_lines = [line for index, line in enumerate(lines) if index not in excluded]
    # A heading with a single paragraph is a note, whatever that paragraph enumerates.
    is_note = len(lines) == 2 and lines[0].level > 0 and len(text) < 12_000
    sections = find_sections(text, [line for line in body_lines if line.level or not is_note])
    part.blocks = apply_roles(text, part.blocks, sorted([*spans, *iter_reference_spans(text, sections)]))
    prose = "\n".join(("\n" if line.starts_paragraph else "") + line.text for line in body_lines)
    part.structure = replace(part.structure, sections=sections, definitions=find_definitions(prose))
    file_stem = os.path.splitext(os.path.basename(file_name))[0]
    part.profile = build_profile(part, body_lines, file_stem)
    # The title heads every passage's path. In a short note it would only repeat the first line.
    if part.title or len(sections) >= _MIN_TITLED_SECTIONS:
        part.title = part.profile.title
