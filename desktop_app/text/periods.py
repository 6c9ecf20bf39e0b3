"""Calendar periods as English and Chinese text names them: years, halves, quarters, months and days."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple, Self

from desktop_app.text.numerals import parse_numeral
from desktop_app.text.quantities import MONTH_NAMES, extract_quantities

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_YEAR = r"(?:19|20)\d\d"
_PART_OF_YEAR = re.compile(
    rf"""(?<![a-z\d])(?:(?:fy\s?)?(?P<year_before>{_YEAR})\s?年?度?[-_ ]?)?
    (?: (?P<letter>[qh])(?P<digit>[1-4])(?![a-z\d])
      | (?P<ordinal>{"|".join(_ORDINALS)})[ -](?P<unit>quarter|half)\b
      | 第?(?P<quarter>[一二三四1-4])季度
      | (?P<half>[上下])半年
    )(?:[-_, ]{{1,2}}(?:of\s)?(?:fy\s?|fiscal\s)?(?P<year_after>{_YEAR})(?!\d))?""",
    re.IGNORECASE | re.VERBOSE,
)
# Without a day or a year beside it, only a capital marks a month, and "May" may still be a verb.
_MONTH = re.compile(rf"\b(?:{'|'.join(name.title() for name in MONTH_NAMES if name != 'may')})\b")
_BARE_YEAR = re.compile(rf"(?i)(?<![a-z\d.,$£€¥])(?:fy\s?(\d\d)|(?:fy\s?)?({_YEAR})年?)(?![a-z\d]|[.,]\d)")


class Period(NamedTuple):
    """The months `first_month` to `last_month` of `year`, or one `day` of them. None is not stated."""

    year: int | None
    first_month: int = 1
    last_month: int = 12
    day: int | None = None

    @classmethod
    def from_iso_dates(cls, first: str, last: str) -> Self:
        start, end = date.fromisoformat(first[:10]), date.fromisoformat(last[:10])
        if start.year != end.year:  # a fiscal year is named by the year in which it ends
            return cls(end.year)
        return cls(start.year, start.month, end.month, start.day if start == end else None)

    def overlaps(self, other: Period) -> bool:
        return (
            (None in (self.year, other.year) or self.year == other.year)
            and (None in (self.day, other.day) or self.day == other.day)
            and self.first_month <= other.last_month
            and other.first_month <= self.last_month
        )

    def is_within(self, other: Period) -> bool:
        return (
            self.overlaps(other)
            and other.first_month <= self.first_month
            and self.last_month <= other.last_month
            and other.day in (None, self.day)
            and (self.year is not None or other.year is None or other.month_count < 12)
        )

    @property
    def month_count(self) -> int:
        return self.last_month - self.first_month + 1


class PeriodMention(NamedTuple):
    start: int
    end: int
    period: Period


def find_periods(text: str) -> list[PeriodMention]:
    """Return the periods that `text` names, in order and without overlaps."""
    mentions: list[PeriodMention] = []
    occupied = bytearray(len(text))
    for mention in _iterate_mentions(text):
        if not any(occupied[mention.start : mention.end]):
            occupied[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            mentions.append(mention)
    return sorted(mentions, key=lambda mention: mention.start)


def _iterate_mentions(text: str) -> Iterator[PeriodMention]:
    """Yield the most specific spellings first."""
    for match in _PART_OF_YEAR.finditer(text):
        is_half = match["half"] or (match["letter"] or match["unit"] or "q")[0] in "hH"
        written = match["digit"] or match["quarter"] or {"上": "1", "下": "2"}.get(match["half"])
        number = parse_numeral(written) if written and not written.isdigit() else int(written or 0)
        last_month = (number or _ORDINALS[match["ordinal"].lower()]) * (6 if is_half else 3)
        year = int(match["year_before"] or match["year_after"] or 0) or None
        if last_month <= 12:
            yield PeriodMention(*match.span(), Period(year, last_month - (5 if is_half else 2), last_month))
    for quantity in extract_quantities(text):
        if len(set(quantity.days)) == 1 and (month := quantity.days[0][1]):
            year, _, day = quantity.days[0]
            yield PeriodMention(quantity.start, quantity.end, Period(year, month, month, day))
    for match in _MONTH.finditer(text):
        month = MONTH_NAMES[match[0].lower()]
        yield PeriodMention(*match.span(), Period(None, month, month))
    for match in _BARE_YEAR.finditer(text):
        yield PeriodMention(*match.span(), Period(int(match[2] or f"20{match[1]}")))
