"""The input and the output of a comparison."""

from dataclasses import dataclass, field
from typing import NamedTuple

from desktop_app.results import Change, Span
from desktop_app.text.passages import Passage
from desktop_app.text.structure import Profile, Structure


@dataclass(frozen=True)
class Content:
    """The indexed passages, structure and profile of one document."""

    passages: list[Passage]
    structure: Structure = field(default_factory=Structure)
    profile: Profile = field(default_factory=Profile)


class Difference(NamedTuple):
    """A `Change` without citation numbers, and where its sides are in the two documents' texts."""

    change: Change
    before_span: Span | None
    after_span: Span | None

    def overlaps(self, side: int, span: Span) -> bool:
        """Return whether `span` of the earlier (`side` 0) or the later document has part of the change."""
        own = self.after_span if side else self.before_span
        return own is not None and is_overlapping(own, span)


def is_overlapping(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
