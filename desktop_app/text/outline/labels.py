"""Finds the numbers that may start a section. `sequences.py` decides which of them do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from desktop_app.text.lexicon import load_lexicon
from desktop_app.text.outline.lines import (
    CHINESE_CHARACTER,
    Line,
    get_width,
    has_terminator,
    is_title,
    is_title_case,
)
from desktop_app.text.section_numbers import normalize_section_number
from desktop_app.text.structure import SectionKind
from desktop_app.text.structure_lexicon import get_pattern

_CHINESE_NUMBER = "[零〇一二两三四五六七八九十百千]{1,8}"
_ROMAN = "(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_MIN_RUN_IN_LINE_WIDTH = 160  # a narrower line is not searched for labels after its start
_INLINE_BOUNDARY = re.compile(
    r"[.:;。；： \xa0\u3000](?:(?<=[.:;])[”\")]?\s++(?:(?:and|or)\s++)?|(?<=[。；：])\s*+|\s++)"
)
_RUN_IN_TITLE = re.compile(
    r"[*_]{0,2}(?:[【\[]([^】\]]{1,40})[】\]]|(.{2,120}?)(?:[.:：][*_]{0,2}(?:\s|$|(?<=：))|\s{2}|\*\*))"
)
_CAPITALS_TITLE = re.compile(r"(?:[A-Z][A-Z,;&/'’-]+\s){1,12}(?=\s*[A-Z(\d])")
_PAGE_NUMBER_SUFFIX = re.compile(r"(?:[.·…]\s?){3}\s*\d{1,4}$|\t\d{1,3}$")
_INLINE_CONTENTS_ENTRY = re.compile(
    r"[^.。:]{3,130}?\s\d{1,3}(?:\s+(?:Section|Article|SECTION|ARTICLE|\d+\.\d)|\s*$)"
)
_LIST_LINE_END = re.compile(r"(?::-?|;(?: and| or)?)$")
_SEPARATORS = " \t\xa0\u3000.:：、-–—*_"


@dataclass(slots=True, eq=False)
class Label:
    start: int
    end: int
    line_index: int
    text: str  # as written
    style: str  # equal for the labels of one list: "section", "1.1", "(a)"
    number: str  # as in `Section`
    ordinal: int  # its position in its list
    kind: SectionKind
    rank: int = 0  # of a named division such as a chapter, from 1 for the outermost
    is_inline: bool = False  # it is not at the start of its line
    is_certain: bool = False  # it starts a section even without neighbours in its sequence
    is_doubtful: bool = False  # it may be the start of a wrapped line
    title: str = ""
    title_end: int = 0  # the end of the title if it has its own line, and otherwise 0
    run: list[Label] | None = None  # the sequence that it belongs to

    @property
    def parent_number(self) -> str:
        return self.number.rpartition(".")[0]

    @property
    def has_successor(self) -> bool:
        return self.run is not None and self.run[-1] is not self


@cache
def _get_label_pattern() -> re.Pattern[str]:
    names = load_lexicon("structure")["divisions"]
    words = "|".join(f"{name.title()}|{name.upper()}" for name in names if name.isascii())
    units = "|".join(name for name in names if not name.isascii())
    item = rf"\d{{1,3}}|[a-zA-Z]|{_ROMAN}|{_ROMAN.lower()}|{_CHINESE_NUMBER}"
    return re.compile(
        rf"""[*_]{{0,2}}(?P<label>
          (?P<word>{words}|§|附[件录])\s{{0,3}}
          (?P<named>\d{{1,4}}(?:[.-]\d{{1,3}}){{0,3}}[A-Z]?|(?<=\s)(?:{_ROMAN}|[A-Z])|{_CHINESE_NUMBER})
          (?![A-Za-z\d(]|\.\d)
        | 第\s?(?P<counted>{_CHINESE_NUMBER}|\d{{1,4}})\s?(?P<unit>{units})
          (?:之(?P<inserted>{_CHINESE_NUMBER}))?
        | (?P<decimal>[1-9]\d?(?:\.\d{{1,2}}){{1,4}})\.?(?=[\s*\u3400-\u9fff]|$|[A-Z][a-z])
        | [(（](?P<enclosed>{item})[)）]
        | (?P<closed>{item})(?P<closer>[、．)）]|\.(?=\.?[\s*\u3400-\u9fff]|$|(?<=\d\.)[A-Z][a-z]))
        | (?P<bare>[1-9]\d?)(?=[ \t\u3000]+[A-Z\u3400-\u9fff])
        )""",
        re.VERBOSE,
    )


def is_bare_label(heading: str) -> bool:
    """Return whether `heading` is a section's number without a title."""
    return bool(_get_label_pattern().fullmatch(heading))


def has_page_number(text: str) -> bool:
    """Return whether the line `text` ends with a page number after dot leaders or a tab."""
    return text[-1].isdigit() and bool(_PAGE_NUMBER_SUFFIX.search(text[-16:]))


def find_labels(lines: Sequence[Line]) -> list[Label]:
    """Return the candidate labels of `lines`, in text order."""
    labels = [label for index in range(len(lines)) for label in _iter_line_labels(lines, index)]
    _resolve_roman_numerals(labels)
    return labels


def _iter_line_labels(lines: Sequence[Line], index: int) -> Iterator[Label]:
    pattern, line = _get_label_pattern(), lines[index]
    first = pattern.match(line.text)
    matches = [first] if first else []
    if not line.level and len(line.text) * 2 > _MIN_RUN_IN_LINE_WIDTH < get_width(line.text):
        for boundary in _INLINE_BOUNDARY.finditer(line.text, first.end() if first else 0):
            match = pattern.match(line.text, boundary.end())
            if match and not match["bare"] and not _follows_reference_word(line.text, boundary.start() + 1):
                matches.append(match)
    for match in matches:
        label = _parse_label(match, line, index)
        if line.level:
            label.start, label.is_certain, label.title_end = line.start, not match["bare"], line.end
            label.title = line.text[match.end() :].lstrip(_SEPARATORS).rstrip("*_")
            if match["unit"] or not get_pattern("quantity_suffix").match(label.title):
                yield label
        elif _check_context(label, match, lines):
            yield label


def _follows_reference_word(text: str, end: int) -> bool:
    return bool(get_pattern("reference_prefix").search(text[max(0, end - 14) : end].rstrip()))


def _parse_label(match: re.Match[str], line: Line, index: int) -> Label:
    written = next(filter(None, match.group("named", "counted", "decimal", "enclosed", "closed", "bare")))
    kind: SectionKind = "clause"
    rank, is_letter = 0, written.isascii() and written.isalpha()
    if name := match["word"] or match["unit"]:
        style = name.lower()
        kind, rank = load_lexicon("structure")["divisions"][style]
        is_letter = is_letter and len(written) == 1 and (rank == 1 or written not in "IVXL")
    elif match["decimal"] or match["bare"]:
        style = "1" + ".1" * written.count(".")
    else:
        is_letter = is_letter and len(written) == 1
        symbol = "1" if written.isdecimal() else "一" if not written.isascii() else "a" if is_letter else "i"
        symbol = symbol.upper() if written.isupper() else symbol
        style = f"({symbol})" if match["enclosed"] else symbol + (")" if match["closer"] in ")）" else ".")
        kind = "clause" if style in ("1.", "一.", "I.") else "item"
    if is_letter:
        number, ordinal = written.lower(), ord(written.lower()) - 96
    else:
        number = normalize_section_number(written).lower()
        ordinal = int(re.findall(r"\d+", number)[-1])
        if kind == "item" and written.isascii() and written.isalpha():
            number = written.lower()
    if match["inserted"]:
        number += f"-{normalize_section_number(match['inserted'])}"
    text = " ".join(match["label"].split())
    start, end = line.start + match.start(), line.start + match.end()
    return Label(start, end, index, text, style, number, ordinal, kind, rank, is_inline=match.start() > 0)


def _check_context(label: Label, match: re.Match[str], lines: Sequence[Line]) -> bool:
    """Return whether the text around `label` allows a section to start there, and record its title."""
    index = title_index = label.line_index
    line = lines[index]
    suffix = line.text[match.end() : match.end() + 200]
    rest = suffix.lstrip(_SEPARATORS)
    if not label.is_inline and has_page_number(line.text):
        return False
    if label.rank == 1 and index == 0:  # the document is itself the exhibit
        return False
    if not rest:  # the number stands alone, and its text is on the next line
        title_index += 1
        if title_index == len(lines) or (label.is_inline and not label.rank):
            return False
        if not label.rank and index and is_bare_label(lines[index - 1].text):
            return False  # a column of numbers that is detached from its paragraphs
        rest = lines[title_index].text[:200]
        if _get_label_pattern().match(rest) or lines[title_index].level:
            label.is_certain = label.rank > 0 and line.starts_paragraph and not label.is_inline
            return label.rank > 0 or not is_bare_label(rest)
    is_spaced = not suffix or suffix[0] in " \t\u3000\xa0【：:*"
    if match["unit"]:
        if not is_spaced and get_pattern("reference_suffix").match(suffix):
            return False
    elif label.kind != "item":
        continues_list = label.parent_number and index and _LIST_LINE_END.search(lines[index - 1].text[-8:])
        is_list_item = (label.style == "1." or continues_list) and not label.is_inline
        opens_text = rest[0] in "\"“‘'([（《【" or (rest[0].isalpha() and not rest[0].islower())
        if not (opens_text or is_list_item) or get_pattern("quantity_suffix").match(rest):
            return False
        if match["word"] and _INLINE_CONTENTS_ENTRY.match(rest):
            return False
    if not label.is_inline and not line.starts_paragraph and index:
        previous = lines[index - 1].text
        if (
            label.kind != "item"
            and get_width(previous) > 40
            and _follows_reference_word(previous, len(previous))
        ) and not (match["unit"] and is_spaced):
            return False
        label.is_doubtful = get_width(previous) > 60 and not has_terminator(previous)
    _find_title(label, rest, lines, title_index)
    if match["unit"]:
        label.is_certain = is_spaced and not label.is_inline and not label.is_doubtful
    elif match["word"]:
        label.is_certain = (
            bool(label.title_end or (label.title and suffix[:1] == ".")) and not label.is_doubtful
        )
    return not match["bare"] or bool(label.title_end)


def _find_title(label: Label, rest: str, lines: Sequence[Line], index: int) -> None:
    """Set the title of `label` from `rest`, which is the text after it and is in `lines[index]`."""
    line = lines[index]
    following = lines[index + 1] if index + 1 < len(lines) else None
    name = rest.rstrip("*_:：")
    is_wrapped = (
        following
        and not following.starts_paragraph
        and (following.text[0].islower() or (get_width(line.text) > 56 and not is_title_case(name)))
    )
    is_introduction = (
        rest.endswith((":", "：")) and not is_title_case(name) and (name.isascii() or len(name) > 8)
    )
    run_in = _RUN_IN_TITLE.match(rest)
    is_whole = not run_in or run_in.end() >= len(name)
    if len(rest) < 200 and is_whole and not is_wrapped and not is_introduction and is_title(name):
        label.title, label.title_end = " ".join(name.rstrip(".").split()), line.end
    elif run_in and _is_run_in_title(run_in, rest):
        label.title = " ".join((run_in[1] or run_in[2]).split())
    elif label.kind != "item" and (capitals := _CAPITALS_TITLE.match(rest)) and not rest.isupper():
        label.title = capitals[0].strip() if len(capitals[0]) > 5 else ""


def _is_run_in_title(match: re.Match[str], rest: str) -> bool:
    if match[1]:
        return True
    title = match[2]
    if CHINESE_CHARACTER.search(title):
        return len(title) <= 8 and title.isalpha()
    is_short = title[0].isupper() and len(title.split()) <= 3 and match.end() < len(rest)
    return title[0].isalpha() and (is_short or (is_title_case(title) and len(title.split()) <= 16))


def _resolve_roman_numerals(labels: Sequence[Label]) -> None:
    """Give each i, v and x the style of Roman numerals, unless it continues a list of letters."""
    last_by_style: dict[str, Label] = {}
    for index, label in enumerate(labels):
        if not label.rank and label.number in ("i", "v", "x"):
            roman_style = label.style.replace("a", "i").replace("A", "I")
            value = int(normalize_section_number(label.number))
            letter, roman = last_by_style.get(label.style), last_by_style.get(roman_style)
            is_roman = not letter or letter.ordinal != label.ordinal - 1
            if value == 1:
                following = (
                    other
                    for other in labels[index + 1 : index + 9]
                    if other.style in (label.style, roman_style)
                )
                is_roman = is_roman or any(
                    other.ordinal == 2 and other.style == roman_style for other in list(following)[:1]
                )
            elif letter and roman:
                is_roman = is_roman or (roman.ordinal == value - 1 and roman.start > letter.start)
            if is_roman:
                label.style, label.ordinal = roman_style, value
                if roman_style == "I.":
                    label.kind, label.number = "clause", str(value)
        last_by_style[label.style] = label
