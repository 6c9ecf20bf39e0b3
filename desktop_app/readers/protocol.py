"""The messages between `ReaderPool` and its worker processes."""

from dataclasses import dataclass
from typing import NamedTuple

from desktop_app.text.blocks import Part
from desktop_app.text.passages import Passage


@dataclass(frozen=True, slots=True)
class ReadRequest:
    path: str
    ocr: bool


@dataclass(frozen=True, slots=True)
class ReadProgress:
    """Sent when a worker starts a page or member. It resets the job's timeout."""


class ReadResult(NamedTuple):
    path: str
    ocr: bool
    parts: list[tuple[Part, list[Passage]]]  # the passages hold the text, so each `Part.text` is empty
    problem: str | None = None  # a `Message` with the reason that nothing could be read
    unsupported: bool = False


type ReadReply = ReadProgress | ReadResult
