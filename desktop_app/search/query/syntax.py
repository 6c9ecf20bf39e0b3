"""Parses a query: "phrase", -word, OR, and filters such as type:pdf."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from desktop_app.text.scripts import has_han

_QUERY_ITEM = re.compile(
    r"""(?P<minus>(?<!\S)-(?=[^\s\d.-]))?
    (?:(?<![^\s-])(?P<field>type|in|name|after|before|tag|from|to)[:：](?=\S))?
    (?:["“”＂](?P<quoted>[^"“”＂]*)["“”＂]|(?P<word>[^\s"“”＂]+))""",
    re.VERBOSE | re.IGNORECASE,
)

_HASHTAG = re.compile(r"(?<!\S)(?P<minus>-?)[#＃](?P<tag>[^\W\d][\w/-]*)")

_LONG_QUESTION_WORDS = 8


class FieldFilter(NamedTuple):
    field: str
    value: str
    negated: bool = False

    def __str__(self) -> str:
        value = f'"{self.value}"' if " " in self.value else self.value
        return f"{'-' * self.negated}{self.field}:{value}"


@dataclass
class ParsedQuery:
    text: str = ""  # the words and phrases, without syntax
    unquoted_text: str = ""  # the words that are neither quoted nor joined by OR
    required: list[list[str]] = field(default_factory=list)  # a document must contain one phrase per group
    excluded: list[str] = field(default_factory=list)
    filters: list[FieldFilter] = field(default_factory=list)

    def format_constraints(self) -> list[str]:
        """Return the filters, required phrases and exclusions in query syntax."""
        groups = [" OR ".join(f'"{phrase}"' for phrase in group) for group in self.required]
        return [*map(str, self.filters), *groups, *(f'-"{phrase}"' for phrase in self.excluded)]


def convert_hashtags(query: str, is_tag: Callable[[str], bool]) -> str:
    """Return `query` with each unquoted #name that `is_tag` accepts as a filter. "#include" stays text."""

    def convert_match(match: re.Match[str]) -> str:
        is_quoted = len(re.findall('["“”＂]', query[: match.start()])) % 2
        return f"{match['minus']}tag:{match['tag']} " if not is_quoted and is_tag(match["tag"]) else match[0]

    return _HASHTAG.sub(convert_match, query)


def parse_query(query: str) -> ParsedQuery:
    """Return the phrases, exclusions and filters of `query`. Invalid syntax is treated as text."""
    parsed = ParsedQuery()
    groups: list[list[tuple[str, bool]]] = []
    is_after_or = False
    items = list(_QUERY_ITEM.finditer(query))
    for item in items:
        is_quoted = item["quoted"] is not None
        value = (item["quoted"] if is_quoted else item["word"]).strip()
        if item["field"]:
            if value:
                parsed.filters.append(FieldFilter(item["field"].lower(), value, bool(item["minus"])))
        elif not any(character.isalnum() for character in value):
            if groups and not is_quoted:
                groups.append([(value, False)])
        elif item["minus"]:
            parsed.excluded.append(value)
        elif item[0] == "OR" and groups and item is not items[-1]:
            is_after_or = True
        else:
            is_required = is_quoted and not _is_emphasis_quote(query, item)
            if is_after_or:
                groups[-1].append((value, is_required))
            else:
                groups.append([(value, is_required)])
            is_after_or = False
    if _is_long_question(query, groups):
        groups = [[(value, False) for value, _ in group] for group in groups]
    parsed.required = [[value for value, _ in group] for group in groups if len(group) > 1 or group[0][1]]
    parsed.unquoted_text = " ".join(group[0][0] for group in groups if len(group) == 1 and not group[0][1])
    parsed.text = " ".join(value for group in groups for value, _ in group)
    return parsed


def _is_emphasis_quote(query: str, item: re.Match[str]) -> bool:
    """Return whether `item` is in curly quotes next to Chinese text, where they only mark a name."""
    adjacent = query[max(0, item.start() - 1) : item.start()] + query[item.end() : item.end() + 1]
    return item[0][0] == "“" and has_han(adjacent)


def _is_long_question(query: str, groups: list[list[tuple[str, bool]]]) -> bool:
    """Return whether `query` is a full question.

    Its quotes mark a title, which the answering file may lack.
    """
    return query.rstrip().endswith("?") and sum(not group[0][1] for group in groups) >= _LONG_QUESTION_WORDS
