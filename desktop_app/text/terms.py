"""Converts text to index terms.

Chinese is indexed by character and bigram, so every substring is searchable. Other words are indexed by
stem, and identifiers both whole and by part. Clause numbers and dates get a canonical term.
"""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse

import Stemmer

from desktop_app.text.normalization import normalize_keeping_case
from desktop_app.text.scripts import HAN

LETTER = "0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff"
LINE_END_HYPHEN = r"-[ \t]*[\r\n]\s*"
TOKEN = re.compile(
    rf"[{LETTER}]++(?:(?:[-_./]|{LINE_END_HYPHEN}|,(?<=\d,)(?=\d{{3}}(?!\d)))[{LETTER}]++)*+(?:(?:\+\+|#)(?![{LETTER}]))?"
)
# Line ends and letter-spacing put white space in the middle of Chinese words.
HAN_RUN = re.compile(rf"[{HAN}](?:\s*[{HAN}])*")
MAX_TERM_LENGTH = 64

_BROKEN_WORD = re.compile(LINE_END_HYPHEN)
_PATH_SEPARATOR = re.compile(r"/|(?<!\d)\.|\.(?!\d)")
_PART = re.compile(r"\d+|[^-_./+#\d]+")
_CAMEL_CASE_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# A line can end anywhere in Chinese, even inside a number.
_GAP = r"(?: |\r?\n)?"
_NUMBER = r"(?:[0-9]|(?:\r?\n)?[零〇一二两三四五六七八九十百千])"
# It starts with one class of characters, which lets the regex engine skip ahead.
_CLAUSE_OR_DATE = re.compile(
    r"[第0-9零〇一二两三四五六七八九十百千]"
    rf"(?:(?<=第){_GAP}{_NUMBER}{{1,12}}{_GAP}[条章节款项编]?"
    rf"|(?<!第){_NUMBER}{{0,3}}{_GAP}[年月日号](?:{_GAP}{_NUMBER}{{1,3}}{_GAP}[月日号]){{0,2}}"
    r"|(?<=[12])(?<!\d\d)\d{3}(?!\d)(?:[-/.]\d\d?[-/.]\d\d?(?!\d))?)"
)
_DAY_AND_MONTH = re.compile(
    r"\b(?:(\d\d?)(?:st|nd|rd|th)?[ -]([a-z]{3})[a-z]*\.?"
    r"|([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?),?[ -]$",
    re.I,
)
# Digits in groups, as in a phone or card number: "138 0013 8000", "(020) 7946-0958".
GROUPED_NUMBER = re.compile(r"[0-9](?<![0-9]{2})[0-9]*+(?:(?:[ .-]|\) ?| \(| [-–] |–)[0-9]++)++")
MIN_GROUPED_DIGITS = 7
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d)?")  # with the hour of a time
_stemmers = threading.local()


def stem_word(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    stemmed: str = _stemmers.english.stemWord(word)
    return stemmed


def split_token(token: str) -> list[str]:
    """Return the lowercase runs of letters and of digits in `token`, ignoring thousands separators."""
    return _PART.findall(_BROKEN_WORD.sub("-", token).replace(",", "").lower())


def join_identifier_parts(parts: list[str]) -> str:
    """Return the term of a whole identifier from its `parts`: dec0054, atomicwritejson, 2026.4.10."""
    identifier = parts[0]
    for part in parts[1:]:
        identifier += "." + part if identifier[-1].isdigit() and part[0].isdigit() else part
    return stem_word(identifier) if identifier.isalpha() else identifier


@lru_cache(maxsize=200_000)
def extract_token_terms(token: str) -> tuple[str, ...]:
    """Return the distinct index terms of one non-Han `token`."""
    if token.isalpha() and token[1:].islower():
        return (stem_word(token.lower()),) if len(token) <= MAX_TERM_LENGTH else ()
    parts = split_token(token)
    extracted = [stem_word(part) for part in parts]
    if len(parts) > 1:
        extracted.append(join_identifier_parts(parts))
        extracted += (
            join_identifier_parts(segment_parts)
            for segment in _PATH_SEPARATOR.split(token)
            if (segment_parts := split_token(segment))
        )
    if _BROKEN_WORD.search(token):
        extracted += extract_token_terms(_BROKEN_WORD.sub("", token))
    if token[-1] in "+#" and parts:
        extracted.append(parts[-1] + token[len(token.rstrip("+#")) :])
    if len(camel_parts := _CAMEL_CASE_PART.findall(token)) > 1:
        extracted += (stem_word(camel_part.lower()) for camel_part in camel_parts)
    return tuple(dict.fromkeys(term for term in extracted if 0 < len(term) <= MAX_TERM_LENGTH))


def extract_han_terms(run: str) -> list[str]:
    """Return the characters and bigrams of `run`, ignoring whitespace."""
    run = "".join(run.split())
    return [*run, *(run[i : i + 2] for i in range(len(run) - 1))]


def extract_numeric_terms(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the start, end and canonical terms of each clause number and date in the normalized `text`."""
    for match in _CLAUSE_OR_DATE.finditer(text):
        start, compact = match.start(), "".join(match[0].split())
        if compact.isascii() and compact.isdigit():
            day_and_month = _DAY_AND_MONTH.search(text, max(0, start - 20), start)
            if day_and_month and (month := (day_and_month[2] or day_and_month[3]).lower()) in _MONTHS:
                day = int(day_and_month[1] or day_and_month[4])
                yield day_and_month.start(), match.end(), [f"{compact}.{_MONTHS.index(month) + 1}.{day}"]
        elif extracted := _canonicalize_number(compact):
            # The digits after a line break may also be a separate number.
            last_line_terms = _canonicalize_number(match[0].rpartition("\n")[2]) if "\n" in match[0] else ()
            yield start, match.end(), [*extracted, *last_line_terms]


@lru_cache(maxsize=20_000)
def _canonicalize_number(compact: str) -> tuple[str, ...]:
    digits = normalize_keeping_case(compact, numerals=True)
    numbers = [str(int(number)) for number in re.findall(r"\d+", digits)]
    extracted = [number for number in numbers if number not in re.findall(r"\d+", compact)]
    if len(numbers) == 3 and len(numbers[0]) == 4:
        extracted.append(".".join(numbers))
    extracted += (part.lstrip("0") for part in re.findall(r"第\d+[条章节款项编]|\d+[年月日]", digits))
    return tuple(extracted)


def extract_digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def extract_grouped_number_terms(text: str) -> list[str]:
    """Return "#" and the joined digits of each grouped number in `text`. Only partial matching reads them."""
    numbers = map(extract_digits, filterfalse(_ISO_DATE.fullmatch, GROUPED_NUMBER.findall(text)))
    return [f"#{digits}" for digits in numbers if MIN_GROUPED_DIGITS <= len(digits) < MAX_TERM_LENGTH]


def extract_terms(text: str) -> list[str]:
    """Return the index terms of `text`, with repetitions."""
    text = normalize_keeping_case(text)
    extracted = [term for token in TOKEN.findall(text) for term in extract_token_terms(token)]
    extracted += (term for run in HAN_RUN.findall(text) for term in extract_han_terms(run))
    extracted += (term for *_, extra in extract_numeric_terms(text) for term in extra)
    return extracted


def make_query_key(query: str) -> str:
    """Return a key that is equal for queries that differ only in inflection, punctuation or word order."""
    return " ".join(sorted(set(extract_terms(query))))
