"""Builds a document's profile."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace

from desktop_app.text.blocks import Part
from desktop_app.text.outline.labels import is_bare_label
from desktop_app.text.outline.lines import Line, get_width, is_title, is_title_case
from desktop_app.text.profile.dates import find_own_date, find_reported_period
from desktop_app.text.profile.names import find_parties, is_role_name
from desktop_app.text.section_numbers import normalize_section_number
from desktop_app.text.structure import Profile, VersionStatus
from desktop_app.text.structure_lexicon import get_pattern

_OPENING_LENGTH = 4000
_STATUSES: tuple[VersionStatus, ...] = ("draft", "signed", "final")
_CAPITALS_PREFIX = re.compile(
    r"(?:Exhibit [\d.]+\s+)?(?:EXECUTION (?:VERSION|COPY)\s+)?((?:[A-Z][A-Z&-]+ ){2,12})(?=[A-Z]?[a-z])"
)


def build_profile(part: Part, lines: Sequence[Line], file_stem: str) -> Profile:
    """Return the profile of `part`. The fields that its reader set are kept."""
    title = part.profile.title or _find_title(part, lines)
    if part.profile.sender:  # a mail's body mentions parties and dates that are not its own
        return replace(part.profile, title=title)
    opening = part.text[: _get_opening_end(part)].replace("\xa0", " ") if lines else ""
    closing = "\n".join(line.text[:60] for line in lines[-2:]) if len(lines) > 3 else ""
    parties = find_parties(opening)
    if parties and (form := get_pattern("filing_form").search(opening, 0, 400)):
        title = f"{parties[0]} Form {form[1]}"  # the largest text on the cover names the regulator
    derived = Profile(
        title=title,
        parties=parties,
        date=part.profile.date or find_own_date(opening, closing, title, file_stem),
        period=find_reported_period(opening, title, file_stem),
        status=_find_status(opening, title, file_stem),
        version=_find_version(opening, title, file_stem),
    )
    stated = {field.name: value for field in fields(Profile) if (value := getattr(part.profile, field.name))}
    aliases = [*part.profile.aliases, *_find_references(opening), *_find_short_names(part, parties)]
    return replace(replace(derived, **stated), aliases=tuple(dict.fromkeys(aliases)))


def _get_opening_end(part: Part) -> int:
    """Return the end of the opening text. In a sheet or a CSV file, it ends before the data."""
    for block in part.blocks[:40]:
        if block.kind == "row" and block.row is not None:
            return min(block.start, _OPENING_LENGTH)
    return _OPENING_LENGTH


def _find_title(part: Part, lines: Sequence[Line]) -> str:
    if part.title:
        return part.title[:300]
    sheet = part.blocks[0].sheet if part.blocks else None
    candidates = [
        line
        for line in lines[:12]
        if line.text != sheet and not get_pattern("cover_line").match(line.text[:200])
    ]
    if not candidates or candidates[0].start > 1000:
        return ""
    line, following = candidates[0], candidates[1] if len(candidates) > 1 else None
    text = " ".join(line.text[:400].split()).strip("\ufeff*_ ")
    if any(
        section.start == line.start and section.kind != "heading" and (section.label or not line.level)
        for section in part.structure.sections[:3]
    ):
        return ""
    if line.level:
        return text[:200]
    if capitals := _CAPITALS_PREFIX.match(text) if len(line.text) > 120 else None:
        return capitals[1].strip().removeprefix("THIS ")
    if line.end >= len(part.text.rstrip()) or is_bare_label(text) or get_pattern("salutation").search(text):
        return ""
    if following and not following.starts_paragraph:
        if text.isupper() and following.text.isupper() and len(text) > 40 and len(following.text) < 100:
            return f"{text} {following.text}"
        if following.text[0].islower() or not (is_title_case(text) or get_width(text) <= 50):
            return ""
        is_section = any(section.start == following.start for section in part.structure.sections[:3])
        is_entry = get_width(following.text) < 30 and is_title(following.text.capitalize()) and not is_section
        if is_entry and not is_title_case(text):
            return ""  # the first line of a list
    is_field = not line.starts_paragraph or (
        following and ": " in text and ": " in following.text[:20] and not following.starts_paragraph
    )
    is_sentence = text.endswith(".") and not get_pattern("legal_form").search(text[-8:])
    return text if is_title(text) and not is_field and not is_sentence else ""


def _find_references(opening: str) -> list[str]:
    matches = get_pattern("reference_number").finditer(opening, 0, 600)
    return [
        match[1]
        for match in matches
        if not re.fullmatch(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}|\d+-[a-z]+", match[1])
    ][:3]


def _find_short_names(part: Part, parties: Sequence[str]) -> list[str]:
    """Return the defined short names of `parties` that are derived from their names."""
    names = {party.casefold().rstrip(".") for party in parties}
    aliases = []
    for term, expansion in part.structure.definitions:
        if expansion.casefold().rstrip(".") in names and not is_role_name(term):
            characters = iter(expansion.casefold())
            if all(character in characters for character in term.casefold()):
                aliases.append(term)
    return aliases


def _find_status(opening: str, title: str, file_stem: str) -> VersionStatus:
    line = get_pattern("status_line").search(opening[:400])
    title_mark = re.search(r"[(（\[].*|\s[-–—]\s.*|(?i:^draft\b|\bdraft$)|\S{1,4}[稿版案]$", title)
    for text in (file_stem, title_mark[0] if title_mark else "", (line[1] or line[2]) if line else ""):
        for status in _STATUSES:
            if get_pattern(status).search(text):
                return status
    return ""


def _find_version(opening: str, title: str, file_stem: str) -> str:
    pattern = get_pattern("version")
    lines = (re.sub(r"(?i)^\W*(?:draft\W*)?", "", line) for line in opening[:400].splitlines())
    match = (
        pattern.search(file_stem)
        or pattern.search(title)
        or next(filter(None, map(pattern.match, lines)), None)
    )
    return (match[1] or normalize_section_number(match[2])) if match else ""
