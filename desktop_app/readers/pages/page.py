"""The input of layout analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from desktop_app.readers.pages.layout import TextFragment
from desktop_app.readers.pages.rules import Rule

if TYPE_CHECKING:
    from desktop_app.readers.pages.ocr import OcrLine


@dataclass
class Page:
    number: int  # from 1
    height: float
    fragments: list[TextFragment]  # in drawing order
    horizontal_rules: list[Rule] = field(default_factory=list)
    vertical_rules: list[Rule] = field(default_factory=list)
    annotations: list[str] = field(default_factory=list)
    ocr_lines: Sequence[OcrLine] = ()
    bookmarks: list[tuple[str, int]] = field(default_factory=list)  # the title and the level, from 1
    is_garbled: bool = False  # its fonts have no Unicode mapping
    running_lines: list[str] = field(default_factory=list)
