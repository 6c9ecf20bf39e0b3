"""The start of a section, before its parent and end are known."""

from dataclasses import dataclass

from desktop_app.text.outline.labels import Label
from desktop_app.text.structure import SectionKind


@dataclass(slots=True, eq=False)
class Node:
    start: int
    body_start: int
    kind: SectionKind = "heading"
    title: str = ""
    level: int = 0  # of a heading block, from 1; 0 if the section is derived from the text
    label: Label | None = None
    max_end: int | None = None  # where it ends unless it has subsections
    depth: int = 0  # of an unstyled heading: it closes those with the same or a greater depth
