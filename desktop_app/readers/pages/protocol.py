"""The messages between `PageRenderer` and its child process."""

from dataclasses import dataclass

from desktop_app.text.blocks import Box
from desktop_app.text.passages import Passage

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True, slots=True)
class RenderRequest:
    path: str
    page_number: int  # from 1
    passages: list[Passage]
    boxes: list[Box]
    marks: list[tuple[int, int]]  # character spans to locate
    width: int  # pixels


@dataclass(frozen=True, slots=True)
class PageImage:
    width: int
    height: int
    pixels: bytes  # RGB, three bytes each, without padding
    page_count: int  # the document's page count
    marks: list[list[Rectangle]]  # for each mark, in fractions of the page; empty if it is on another page


@dataclass(frozen=True, slots=True)
class RenderFailure:
    reason: str  # a `Message`


type RenderReply = PageImage | RenderFailure
