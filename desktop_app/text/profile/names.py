"""Extracts a document's parties and the short names that it defines."""

import re
from collections.abc import Iterator

from desktop_app.text.structure_lexicon import get_pattern, get_words

_MAX_DEFINITIONS = 200
_MAX_PARTIES = 8
_NAME_WORD = r"(?:[A-ZÀ-Þ][\w'’&-]*+(?:\.\w++)*+|\d++[A-Z]\w*+)"
_FORM = get_pattern("legal_form").pattern
# Capitalized words, on one line or wrapped once each.
_NAME = re.compile(
    rf"{_NAME_WORD}(?:(?:(?<=\b[A-Z])\.)?(?:[ \xa0]|[ ]?\r?\n)"
    rf"(?:(?:of|de|for|&|\([A-Z]\w+\))\s)?{_NAME_WORD}|\.?,?\s{_FORM}){{0,9}}"
)
_LEGAL_FORM_END = re.compile(rf"(?s).+?\s{_FORM}(?:\.?,?\s{_FORM})*")
_PARTY_SEPARATOR = re.compile(
    r"(?:(?<=[\s,)])(?i:and)\s+|\(\d\)\s*|[);,],?\s+(?=[A-Z]))(?:\(\d\)\s*)?(?:[Tt]he\s+)?"
)
_LEADING_WORDS = re.compile(r"^[,\s]*(?:\(\d\)\s*)?(?:[Tt]he\s+)?")
_CONJUNCTION = re.compile(r"\s(?i:and)\s+(?:\(\d\)\s*)?(?:[Tt]he\s+)?")
_MARKED_CONJUNCTION = re.compile(rf"(?:[),;]|(?=\n(?i:and)\s*\n)){_CONJUNCTION.pattern}")
_PREAMBLE_END = re.compile(
    r"(?i:whereas|recitals|background)\b|[a-z)\"”]{1}(?<!Inc)(?<!Ltd)(?<!Co)(?<!Corp)(?<!St)(?<!Ste)(?<!No)\.\s+(?!\(\d|and\b)(?=[A-Z\d])"
)
_VALUE_END = re.compile(
    r"[\t\r\n，；。;]|  |[（(](?:以下|盖章|签|the |[\"“])|,(?! (?:Inc|Ltd|LLC))|(?<=[\u4e00-\u9fff])\s"
)
_CHINESE_SUFFIX = re.compile(
    r"《[^《》]{2,40}》$|[\u4e00-\u9fff]{2,30}(?:[（(][\u4e00-\u9fff]{2,4}[)）][\u4e00-\u9fff]{2,20})?$"
)


def find_parties(opening: str) -> tuple[str, ...]:
    """Return the organizations and people that the `opening` text presents as the document's parties."""
    labelled = list(_iter_labelled_parties(opening))
    introduced = list(_iter_introduced_parties(opening))
    names = [*introduced, *labelled, *([] if introduced else _iter_issuers(opening))]
    unique: dict[str, str] = {}
    for name in names:
        name = " ".join(name.split()).strip(" ,*")
        if 2 <= len(name) <= 80 and not is_role_name(name) and not re.search(r"__|…|\.\.|^\W|[:：]", name):
            unique.setdefault(name.casefold().rstrip("."), name)
    return tuple(unique.values())[:_MAX_PARTIES]


def is_role_name(name: str) -> bool:
    return (
        name.lower().split()[-1] in get_words("roles")
        and len(name.split()) <= 2
        and not _LEGAL_FORM_END.match(name)
    )


def _match_name(text: str, start: int) -> str:
    match = _NAME.match(text, start)
    if not match:
        return ""
    company = _LEGAL_FORM_END.match(match[0])
    return company[0] if company else re.split(r"\s(?:AND|And|Dated)\b|\sof\s(?=\d)", match[0])[0]


def _iter_labelled_parties(opening: str) -> Iterator[str]:
    for label in get_pattern("party_label").finditer(opening, 0, 3000):
        value = _VALUE_END.split(opening[label.end() : label.end() + 100], maxsplit=1)[0]
        is_name = len(value.split()) <= 4 or _NAME.fullmatch(value.rstrip("."))
        if value and is_name and not value[0].islower() and not value[0].isdigit():
            yield value


def _iter_introduced_parties(opening: str) -> Iterator[str]:
    if introduction := get_pattern("party_introduction").search(opening, 0, 3000):
        preamble = opening[introduction.end() : introduction.end() + 1200]
        if end := _PREAMBLE_END.search(preamble):
            preamble = preamble[: end.start() + 1]
        yield from _iter_preamble_parties(_LEADING_WORDS.sub("", preamble))
    for match in get_pattern("short_name").finditer(opening, 0, 1500):
        if match[2] and match[2].endswith("方"):
            yield _find_expansion(opening, match)


def _iter_preamble_parties(preamble: str) -> Iterator[str]:
    """Yield the parties of `preamble`, the text after "between"."""
    first = _match_name(preamble, 0)
    # After a parenthesis, a comma or a line end, "and" is not part of a name or an address.
    conjunction = _MARKED_CONJUNCTION.search(preamble) or _CONJUNCTION.search(preamble, len(first))
    if not _LEGAL_FORM_END.match(first) and (inner := _CONJUNCTION.match(preamble, len(first))):
        is_one_name = conjunction and inner.end() < conjunction.start() and " of " in first
        first = preamble[: inner.end()] + _match_name(preamble, inner.end()) if is_one_name else first
    second = _match_name(preamble, conjunction.end()) if conjunction else ""
    if " " in first or (first and second):
        yield first
    # Elsewhere, a capitalized phrase without a legal form is more often part of an address.
    others = (_match_name(preamble, match.end()) for match in _PARTY_SEPARATOR.finditer(preamble))
    companies = [name for name in others if _LEGAL_FORM_END.match(name)]
    yield from companies or ([second] if first and second else [])


def _iter_issuers(opening: str) -> Iterator[str]:
    if suffix := get_pattern("issuer_suffix").search(opening):
        preceding = opening[max(0, suffix.start() - 120) : suffix.start()].rstrip("_ \r\n\t")
        if name := _find_trailing_name(preceding.rpartition("\n")[2]):
            yield name
            return
    # A letterhead, or a title that starts with a company's name.
    for line in [line.strip("#* \t") for line in opening[:500].splitlines() if line.strip()][:4]:
        if organization := get_pattern("chinese_organization").match(line.removeprefix("关于")):
            if "。" not in line:
                yield organization[0]
        elif _LEGAL_FORM_END.match(name := _match_name(line, 0)):
            yield name


def _find_trailing_name(text: str) -> str:
    text = text.rstrip(" ,.\r\n")
    names = list(_NAME.finditer(text))
    return (
        re.sub(r"^(?:The|This|THIS|THE)\s+", "", names[-1][0])
        if names and names[-1].end() == len(text)
        else ""
    )


def find_definitions(text: str) -> tuple[tuple[str, str], ...]:
    """Return each abbreviation or short name that `text` defines in parentheses, with its expansion."""
    definitions: dict[str, str] = {}
    for match in get_pattern("short_name").finditer(text):
        term = " ".join((match[1] or match[2] or match[3]).split()).strip(",.《》")
        if term and term not in definitions:
            expansion = " ".join(_find_expansion(text, match).split())
            if len(expansion) > len(term):
                definitions[term] = expansion
                if len(definitions) == _MAX_DEFINITIONS:
                    break
    return tuple(definitions.items())


def _find_expansion(text: str, match: re.Match[str]) -> str:
    preceding = text[max(0, match.start() - 240) : match.start()].rstrip()
    if match[2]:
        name = _CHINESE_SUFFIX.search(preceding[-60:].replace("\n", "") if "：" not in preceding[-2:] else "")
        if not name:
            return ""
        boundary = None if name[0][0] == "《" else get_pattern("chinese_name_boundary").match(name[0])
        return name[0][boundary.end() if boundary else 0 :].strip("《》")
    term = match[1] or match[3]
    if (term.isupper() or match[3]) and ((expansion := _match_initials(term, preceding)) or match[3]):
        return expansion
    # A company's name may be followed by its address or description.
    preceding = re.sub(r"\s*\([A-Z]+: ?\w+\)$", "", preceding)
    clause = re.split(r"[\"”]\)|\n\s*\n|\bbetween\b|\bamong\b", preceding)[-1]
    for candidate in _NAME.finditer(clause):
        company = _LEGAL_FORM_END.match(candidate[0])
        if company and re.match(
            r"\.?,?\s(?:an?|of|with|having|whose|and/or)\s|\.?$", clause[candidate.start() + company.end() :]
        ):
            return company[0]
    name_text = _find_trailing_name(clause)
    is_address = re.search(r"\d|\b(?:at|of|in)\s", clause[-len(name_text) - 25 : -len(name_text)])
    full_name, short_name = f" {name_text.lower()} ", f" {term.lower()} "
    is_shortened = full_name.startswith(short_name) or full_name.endswith(short_name)
    return name_text if is_shortened or (is_role_name(term) and " " in name_text and not is_address) else ""


def _match_initials(abbreviation: str, preceding: str) -> str:
    """Return the last words of `preceding` whose initials spell `abbreviation`, or ""."""
    letters = [letter.lower() for letter in abbreviation if letter.isupper()]
    for word in reversed(list(re.finditer(r"[^\W\d_][\w'’]*", preceding[-120:]))):
        if letters and word[0][0].lower() == letters[-1]:
            letters.pop()
            if not letters:
                expansion = preceding[-120:][word.start() :]
                return "" if re.search(r"[.;:()]", expansion) else expansion
        elif word[0].lower() not in get_words("minor"):
            break
    return ""
