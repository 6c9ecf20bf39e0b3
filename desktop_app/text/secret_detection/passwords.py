"""Finds passwords in tables and JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from desktop_app.text.passages import Passage
from desktop_app.text.secret_detection.findings import (
    SecretFinding,
    Span,
    find_offsets,
    load_words,
    normalize_label,
)

_MAX_HEADER_LENGTH = 600
_MAX_JSON_RECORD_LENGTH = 1500
_JSON_PAIR = re.compile(r'"([^"\n]{2,30})"\s*:\s*"([^\n]{0,500}?)"(?=\s*[,}])')
_PASSWORD_VALUE = re.compile(r"(?![<{$\[*•]|x{3})[!-~]{4,128}")


@cache
def _list_label_fragments() -> list[str]:
    """Return substrings of which every secret label contains one."""
    fragments = ["pass", "secret"]
    for label in sorted(load_words("secret_labels"), key=len):
        if not any(fragment in label for fragment in fragments):
            fragments.append(label)
    return fragments


def _is_password_like(value: str) -> bool:
    value = value.strip("`\"' ")
    return bool(_PASSWORD_VALUE.fullmatch(value)) and value.lower() not in load_words("placeholders")


def _find_secret_columns(labels: Sequence[str]) -> tuple[list[int], bool]:
    """Return the password columns of a table of accounts, and whether it also has a column of sites."""
    labels = list(map(normalize_label, labels))
    has_account, has_site = (
        not load_words(key).isdisjoint(labels) for key in ("account_labels", "site_labels")
    )
    columns = [index for index, label in enumerate(labels) if label in load_words("secret_labels")]
    return columns if has_account or has_site else [], has_account and has_site


def _split_line(text: str, start: int, end: int, separator: str) -> list[Span]:
    """Return the span of each cell of the line `text[start:end]`, without its padding."""
    quoted = r'"(?:[^"]|"")*+"|' if separator in ",;" else ""
    cell = re.compile(rf" *+({quoted}[^{separator}]*+)[^{separator}]*+")
    spans = []
    while start <= end and (match := cell.match(text, start, end)):
        spans.append((match.start(1), match.start(1) + len(match[1].rstrip())))
        start = match.end() + 1
    return spans


def _check_password_cells(
    text: str, cells: list[Span], is_export: bool, extent: int
) -> Iterator[SecretFinding]:
    cells = [(start, end) for start, end in cells if text[start:end].strip('-:•" ')]
    # In a table with sites and accounts, a password may be any text, such as a passphrase.
    plausible_count = sum(
        _is_password_like(text[start:end])
        or (is_export and text[start:end] not in load_words("placeholders"))
        for start, end in cells
    )
    if cells and plausible_count * 2 >= len(cells):
        yield SecretFinding("passwords", cells, extent)


def find_password_tables(text: str) -> Iterator[SecretFinding]:
    """Find delimited lines under a header that names a password and an account or site."""
    end = 0
    for offset in sorted(offset for word in _list_label_fragments() for offset in find_offsets(text, word)):
        if offset < end:
            continue
        window_start = max(0, offset - _MAX_HEADER_LENGTH)
        start = text.rfind("\n", window_start, offset) + 1
        end = text.find("\n", offset, offset + _MAX_HEADER_LENGTH)
        if end < 0 or start < window_start:
            continue
        separator = max("\t|,;", key=text[start:end].count)
        header = _split_line(text, start, end, separator)
        columns, is_export = _find_secret_columns([text[slice(*span)] for span in header])
        cells: list[Span] = []
        blank_line_count = 0
        while columns and end < len(text) and blank_line_count < 2:
            line_end = text.find("\n", end + 1) % (len(text) + 1)
            row = _split_line(text, end + 1, line_end, separator)
            if len(row) == 1 and text[end:line_end].strip("\r\n +-="):
                break
            blank_line_count = blank_line_count + 1 if len(row) == 1 else 0
            cells += [row[column] for column in columns if column < len(row)]
            end = line_end
        yield from _check_password_cells(text, cells, is_export, end - start)


def find_labeled_passwords(passages: Sequence[Passage]) -> Iterator[SecretFinding]:
    """Find rows whose headers are not on the line above them, as in a table that continues on a new page."""
    rows_by_headers = defaultdict(list)
    for passage in passages:
        if passage.headers:
            rows_by_headers[passage.headers].append(passage)
    for headers, rows in rows_by_headers.items():
        columns, is_export = _find_secret_columns(headers)
        for row in rows if columns else ():
            cells = _split_line(row.text, len(row.text) - len(row.body), len(row.text.rstrip("\r\n")), "\t")
            secret_cells = [cells[column] for column in columns if column < len(cells) > 1]
            for finding in _check_password_cells(row.text.lower(), secret_cells, is_export, 0):
                yield finding._replace(spans=[(row.start + a, row.start + b) for a, b in finding.spans])


def find_json_passwords(text: str) -> Iterator[SecretFinding]:
    if not text[:100].lstrip().startswith(("{", "[")) or not any(
        word in text for word in _list_label_fragments()
    ):
        return
    keys, spans = set(), []
    for pair in _JSON_PAIR.finditer(text):
        keys.add(key := normalize_label(pair[1]))
        if key in load_words("secret_labels") and _is_password_like(pair[2].replace(" ", "_")):
            spans.append(pair.span(2))
    if spans:
        is_export = _find_secret_columns(list(keys))[1]
        yield SecretFinding("passwords", spans, is_export * len(spans) * _MAX_JSON_RECORD_LENGTH)
