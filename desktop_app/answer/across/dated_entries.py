"""Finds the notes and the headed entries that are dated in a period, by the documents' own dates."""

import calendar
import os
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from desktop_app.answer.across.clauses import load_text, split_body
from desktop_app.answer.across.set_matching import list_documents
from desktop_app.answer.spans import SentenceSpan
from desktop_app.results import Document
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.query.dates import find_period
from desktop_app.search.question.plan import QuestionPlan
from desktop_app.text.periods import Period, find_periods
from desktop_app.text.quantities import MONTH_NAMES
from desktop_app.text.terms import extract_terms

_MAX_HEADING_REMAINDER = 40  # the characters of a dated heading apart from its date


class DateRange(NamedTuple):
    first: date
    last: date
    has_year: bool = True  # if false, the same days of any year match

    def contains(self, day: date) -> bool:
        if self.has_year:
            return self.first <= day <= self.last
        return (self.first.month, self.first.day) <= (day.month, day.day) <= (self.last.month, self.last.day)


class Entry(NamedTuple):
    day: date
    document: Document
    start: int
    end: int | None  # None for the end of the document
    is_note: bool  # dated by its name, title or heading, unlike a mail or a contract


def parse_date_range(text: str, today: date) -> tuple[DateRange, tuple[int, int]] | None:
    """Return the one period that `text` names, and its span in `text`."""
    relative = find_period(text, today)
    # The only period of such a question is a month even in lower case.
    mentions = find_periods(text) or find_periods(text.title() if text.isascii() else text)
    if len(mentions) != 1:
        if relative and not mentions:
            return DateRange(relative.start, relative.end - timedelta(1)), relative.span
        return None
    start, end, period = mentions[0]
    if relative and not period.year:  # 去年三月
        period = period._replace(year=relative.start.year)
        start, end = min(start, relative.span[0]), max(end, relative.span[1])
    year = period.year or 2000  # a leap year
    month_length = calendar.monthrange(year, period.last_month)[1]
    if (period.day or 1) > month_length:
        return None
    first = date(year, period.first_month, period.day or 1)
    last = date(year, period.last_month, period.day or month_length)
    return DateRange(first, last, bool(period.year)), (start, end)


def find_entries(search: QuestionSearch, plan: QuestionPlan, days: DateRange) -> list[Entry]:
    """Return the entries of `days` by date. Without a year, they are those of the latest year with any."""
    context, snapshot = search.context, search.context.snapshot
    documents = list_documents(context, plan, snapshot.live_documents)
    profiles = context.index.get_profiles([document.id for document in documents])
    mask = np.zeros(len(snapshot.document_ids), bool)
    months = {(days.first + timedelta(n)).month for n in range(min((days.last - days.first).days, 366) + 1)}
    for name, month in MONTH_NAMES.items():
        for spelling in (name, name[:3], f"{month:02}", f"{month}月") if month in months else ():
            mask |= snapshot.match_all_terms(extract_terms(spelling))
    mentioning_ids = set(snapshot.document_ids[mask].tolist())
    entries: list[Entry] = []
    for document in documents:
        profile = profiles[document.id]
        own_day = date.fromisoformat(profile.date[:10]) if profile.date else None
        headed = []
        if document.id in mentioning_ids and not profile.parties:
            headed = list(_iter_headed_entries(search, document, own_day))
        if len(headed) > 1 or (headed and not own_day):
            entries += headed
        elif own_day and days.contains(own_day) and document.passages:
            names = f"{os.path.splitext(document.name)[0].replace('_', ' ')} | {profile.title}"
            is_note = not (profile.parties or profile.sender) and (
                document.kind in ("md", "txt") or any(mention.period.day for mention in find_periods(names))
            )
            entries.append(Entry(own_day, document, 0, None, is_note))
    entries = [entry for entry in entries if days.contains(entry.day)]
    if entries and not days.has_year:
        year = max((entry.is_note, entry.day <= date.today(), entry.day.year) for entry in entries)[2]
        entries = [entry for entry in entries if entry.day.year == year]
    return sorted(entries, key=lambda entry: (entry.day, entry.document.path, entry.start))


def load_entry_spans(search: QuestionSearch, entry: Entry) -> list[SentenceSpan]:
    text = load_text(search, entry.document)
    return split_body(text, entry.start, entry.end or text.end) if text else []


def _iter_headed_entries(search: QuestionSearch, document: Document, own_day: date | None) -> Iterator[Entry]:
    """Yield the sections of `document` whose heading is a date. A missing year is the last stated one."""
    named = [mention.period.year for mention in find_periods(document.name.replace("_", " "))]
    year = next(filter(None, named), own_day.year if own_day else None)
    for section in search.context.index.get_structure(document.id).sections:
        heading = f"{section.label} {section.title}"
        if section.kind == "item" or not any(map(str.isdigit, heading)):
            continue
        for start, end, period in find_periods(heading)[:1]:
            year = period.year or year
            day = _get_day(period, year or date.fromtimestamp(document.modified).year)
            if day and len(heading) - (end - start) <= _MAX_HEADING_REMAINDER:
                yield Entry(day, document, section.body_start, section.end, True)


def _get_day(period: Period, year: int) -> date | None:
    is_valid = period.day and period.day <= calendar.monthrange(year, period.first_month)[1]
    return date(year, period.first_month, period.day or 1) if is_valid else None
