"""Finds private keys, access tokens and recovery codes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from desktop_app.text.lexicon import load_lexicon
from desktop_app.text.secret_detection.findings import (
    SecretFinding,
    find_offsets,
    normalize_label,
)

_MAX_KEY_LENGTH = 20_000
_MAX_KEY_PREAMBLE_LENGTH = 300  # header lines such as "Proc-Type"
_MAX_CODE_DISTANCE = 1200  # from the heading to the last recovery code
_MIN_RECOVERY_CODES = 4

_KEY_MARKERS = re.compile(r"PRIVATE KEY(?: BLOCK)? ?-{4,5}"), re.compile(r"Private-Lines: \d+")
_BASE64_LINE = re.compile(r"[A-Za-z0-9+/]{40}")
# Lines of Base64, joined by white space, escapes, quotes or comment marks, and then one shorter line.
_KEY_GAP = r"""(?:\\[rn]|[\s"'>#*,\\]|\+(?= ))"""
_KEY_BODY = re.compile(
    rf"[A-Za-z0-9+/=]++(?:{_KEY_GAP}{{1,60}}+[A-Za-z0-9+/=]{{20,}}+)*+"
    rf"(?:(?:{_KEY_GAP}{{1,60}}+[A-Za-z0-9+/=]++){{1,8}}(?={_KEY_GAP}*+----)|\s++[A-Za-z0-9+/]++=++)?"
)
# Each pattern starts with a literal, which the regex engine finds quickly.
_TOKEN_PATTERNS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"gh[pousr]_(?P<value>[A-Za-z0-9]{36,})",
        r"github_pat_(?P<value>\w{60,})",
        r"glpat-(?P<value>[\w-]{20,})",
        r"xox[abprs]-(?P<value>\d{8,}-[\w-]{20,})",
        r"k_live_(?P<value>[A-Za-z0-9]{24,})",
        r"sk-(?<!\wsk-)(?P<value>(?:ant|proj)-[\w-]{40,}|[A-Za-z0-9]{32,})",
        r"AIza(?P<value>[\w-]{35})(?![\w-])",
        r"pypi-(?P<value>AgE[\w-]{50,})",
    )
]
_CLOUD_SECRET = re.compile(
    r"""secret[_ ]?(?:access[_ ]?)?key["']?\s{0,3}[=:\t]\s{0,3}["']?([a-z0-9+/]{40})(?![a-z0-9+/])"""
)
_RECOVERY_CODE = re.compile(
    r"(?<![\w/.:=#-])(?:[a-z0-9]{4,6}(?:-[a-z0-9]{4,6}){1,7}|\d{4}(?: \d{4}){1,2}|[a-z0-9]{8,16})"
    r"(?![\w/:-]|\.\w)"
)


def find_private_keys(text: str) -> Iterator[SecretFinding]:
    for marker in (match for pattern in _KEY_MARKERS for match in pattern.finditer(text)):
        label_start = text.rfind("----", max(0, marker.start() - 40), marker.start())
        if "END" in text[max(label_start, marker.start() - 40, 0) : marker.start()]:
            continue
        line = _BASE64_LINE.search(text, marker.end(), marker.end() + _MAX_KEY_PREAMBLE_LENGTH)
        if line and "----" not in text[marker.end() : line.start()]:
            body = _KEY_BODY.match(text, line.start(), line.start() + _MAX_KEY_LENGTH)
            assert body
            marker_length = marker.end() - max(label_start - 1, 0) if label_start >= 0 else 0
            yield SecretFinding("private_key", [body.span()], body.end() - marker.end() + 2 * marker_length)


def find_access_tokens(text: str, lower_text: str) -> Iterator[SecretFinding]:
    spans = [match.span("value") for pattern in _TOKEN_PATTERNS for match in pattern.finditer(text)]
    for start, end in spans + [match.span(1) for match in _CLOUD_SECRET.finditer(lower_text)]:
        if len(set(text[start:end])) > 10 and "example" not in lower_text[start:end]:
            # A file of one token and its id, such as rootkey.csv, holds nothing else.
            yield SecretFinding(
                "access_token", [(start, end)], 3 * (end - start) if " " not in text[:200] else 0
            )


def find_recovery_codes(name: str, text: str) -> Iterator[SecretFinding]:
    """Find a list of codes of one shape after a heading, or in a file `name`, such as "Recovery codes"."""
    end = 0
    headings = load_lexicon("secrets")["recovery_code_headings"]
    offsets = [offset for heading in headings for offset in find_offsets(text, heading)]
    if any(normalize_label(heading) in normalize_label(name) for heading in headings):
        offsets.append(0)
    for offset in sorted(offsets):
        if offset >= end:
            end = offset + _MAX_CODE_DISTANCE // 2
            yield from _find_code_list(text, offset, offset + _MAX_CODE_DISTANCE)


def _find_code_list(text: str, start: int, end: int) -> Iterator[SecretFinding]:
    codes_by_shape = defaultdict(list)
    for code in _RECOVERY_CODE.finditer(text, start, end):
        codes_by_shape[re.sub(r"\w", "x", code[0])].append(code)
    for shape, codes in codes_by_shape.items():
        numbered_count = len({code[0] for code in codes if re.search(r"\d", code[0])})
        if numbered_count >= _MIN_RECOVERY_CODES or (numbered_count and shape.count("-") >= 4):
            spans = [code.span() for code in codes if re.search(r"\d", code[0]) or _is_alone(text, code)]
            yield SecretFinding("recovery_codes", spans, _MAX_CODE_DISTANCE // 2)


def _is_alone(text: str, code: re.Match[str]) -> bool:
    """Return whether no letter is near `code` on its line, so that it is not a word of a sentence."""
    before = text[max(0, code.start() - 3) : code.start()].rpartition("\n")[2]
    return not any(map(str.isalpha, before + text[code.end() : code.end() + 3].partition("\n")[0]))
