"""Builds the Part of a mail: its envelope, profile, quoted history and signature."""

import datetime
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from desktop_app.readers.formats import web
from desktop_app.readers.part_writer import PartWriter, make_single_line
from desktop_app.text.blocks import Block, Part
from desktop_app.text.lexicon import load_lexicon
from desktop_app.text.structure import Profile, TextRole


def _compile_pattern(template: str) -> re.Pattern[str]:
    patterns = {key: f"(?:{pattern})" for key, pattern in load_lexicon("mail").items()}
    return re.compile(template.format_map(patterns), re.IGNORECASE)


_SUBJECT_PREFIXES = _compile_pattern(r"(?:\s*(?:{reply_prefix}|{forward_prefix})(?:\[\d+\])? ?[:：])*")
_FORWARD_SUBJECT = _compile_pattern(r"\s*{forward_prefix} ?[:：]")
_ATTRIBUTION = _compile_pattern("{attribution}")
_ORIGINAL_RULE = _compile_pattern(r"[-_=—]{{2,}}\s*{original_title}\s*[-_=—]*")
_FORWARD_RULE = _compile_pattern(r"[-_=—]*\s*{forward_title}\s*[-_=—:：]*")
_SENDER_FIELD, _DATE_FIELD, _OTHER_FIELD = (
    _compile_pattern(rf"\*?{{{name}_field}}\*?[:：]") for name in ("sender", "date", "other")
)
_CLOSING = _compile_pattern("{closing}[,.!，。！]?")
_DEVICE_SIGNATURE = _compile_pattern("{device_signature}")
_POSTSCRIPT = _compile_pattern("{postscript}")
_QUOTE_PREFIX = re.compile(r">(?![\d=$])")  # ">5 kg" is a comparison
_SENTENCE = re.compile(r"[?？。！]$|(?:^| )[a-z]+\b.*[.!]$|^[-•*] |^\d+[.)] ")
_HTML_QUOTE = re.compile("yahoo_quoted|protonmail_quote")
_HTML_SIGNATURE = re.compile("signature", re.IGNORECASE)
_MAX_MARKER_LENGTH = 300  # of an attribution or a rule
_MAX_HEADER_LINES = 6
_MAX_SIGNATURE_LINES = 10
_MAX_SIGNATURE_LINE_LENGTH = 80


class MailWriter:
    """Writes the envelope of a mail on construction. The caller then writes its body to `writer`."""

    def __init__(
        self, subject: str, sender: str, recipients: Mapping[str, Sequence[str]], date: float | None
    ) -> None:
        """`recipients` maps "To", "Cc" and "Bcc" to addresses. `date` is in seconds since the epoch."""
        self.writer = PartWriter()
        self._subject, self._date = make_single_line(subject), date
        self._html_spans: list[tuple[int, int, TextRole]] = []
        time = None if date is None else datetime.datetime.fromtimestamp(date).astimezone()
        fields = {
            "Subject": subject,
            "From": sender,
            **{name: ", ".join(addresses) for name, addresses in recipients.items()},
            "Date": f"{time:%Y-%m-%d %H:%M}" if time else "",
        }
        self.writer.write_text(
            "\n".join(f"{name}: {make_single_line(value)}" for name, value in fields.items() if value.strip())
        )
        self._body_start = self.writer.length
        self._profile = Profile(
            title=self._subject,
            date=time.isoformat(timespec="seconds") if time else "",
            sender=make_single_line(sender),
            recipients=tuple(make_single_line(item) for items in recipients.values() for item in items),
            # Message ids are not used: .msg exports lack them, and clients truncate References.
            thread=_SUBJECT_PREFIXES.sub("", self._subject, count=1).strip().casefold(),
        )

    def write_html(self, html: str) -> None:
        web.write_html(self.writer, html, self._record_html_block)

    def build_part(self) -> Part:
        part = self.writer.build_part(self._subject, self._date)
        part.profile = self._profile
        raw_lines = part.text[self._body_start :].split("\n")
        offsets = accumulate((len(line) + 1 for line in raw_lines), initial=self._body_start)
        starts = [offset for offset, line in zip(offsets, raw_lines, strict=False) if line.strip()]
        lines = [stripped for line in raw_lines if (stripped := line.strip())]
        roles: list[TextRole] = [
            "quoted" if line[0] == ">" and _QUOTE_PREFIX.match(line) else "body" for line in lines
        ]
        for start, end, role in self._html_spans:
            first, last = bisect_left(starts, start), bisect_left(starts, end)
            roles[first:last] = [role] * (last - first)
        _mark_history(lines, roles, is_forward=bool(_FORWARD_SUBJECT.match(self._subject)))
        _mark_signature(lines, roles)
        changes = [
            (start, role)
            for start, role, previous in zip(starts, roles, ["body", *roles], strict=False)
            if role != previous
        ]
        if changes:
            part.blocks = list(_split_blocks(part, [(0, "body"), *changes]))
        return part

    def _record_html_block(self, tag: str, attributes: web.Attributes, start: int, end: int) -> None:
        names = f"{attributes.get('class')} {attributes.get('id')}"
        # Gmail's indent button also produces a blockquote, which has no border.
        is_indent = "border:none" in (attributes.get("style") or "").replace(" ", "") and (
            "border-left" not in (attributes.get("style") or "")
        )
        if (tag == "blockquote" and not is_indent) or _HTML_QUOTE.search(names):
            self._html_spans.append((start, end, "quoted"))
        elif _HTML_SIGNATURE.search(names) and start > self._body_start:
            self._html_spans.append((start, end, "signature"))


def _mark_history(lines: Sequence[str], roles: list[TextRole], is_forward: bool) -> None:
    """Mark reply headers and the history below them in `roles`. Forwarded text keeps the body role."""
    index = 0
    while index < len(lines):
        line = lines[index]
        if len(line) > _MAX_MARKER_LENGTH or not (":" in line or "：" in line or line[0] in "-_=—"):
            index += 1
            continue
        is_header = bool(_ORIGINAL_RULE.fullmatch(line)) or _is_header_block(lines, index)
        if _FORWARD_RULE.fullmatch(line.lstrip("> ")) or (is_header and is_forward):
            if is_forward and "quoted" in roles[index : index + 2]:  # Apple Mail quotes what it forwards
                roles[index:] = ["body"] * (len(lines) - index)
            is_forward = False
            index += 2  # skips the sender field below a rule
        elif roles[index] == "quoted":
            index += 1
        elif is_header:
            break
        elif line_count := _count_attribution_lines(lines, index):
            if "quoted" not in roles[index + line_count : index + line_count + 1]:
                if "@" in "".join(lines[index : index + line_count]) or re.search(r"\d:\d\d", line):
                    break
            else:
                roles[index : index + line_count] = ["quoted"] * line_count
            index += line_count
        else:
            index += 1
    if 0 < index < len(lines) and not lines[index - 1].strip("-_"):
        index -= 1
    roles[index:] = ["quoted"] * (len(lines) - index)


def _is_header_block(lines: Sequence[str], index: int) -> bool:
    # Chinese clients pad field names with spaces: "主　题：".
    if not _SENDER_FIELD.match("".join(lines[index][:20].split())):
        return False
    fields = ["".join(line[:20].split()) for line in lines[index + 1 : index + _MAX_HEADER_LINES]]
    has_mail_evidence = "@" in lines[index] or any(
        _DATE_FIELD.match(field) and re.search(r"\d:\d\d", line)
        for field, line in zip(fields, lines[index + 1 : index + _MAX_HEADER_LINES], strict=True)
    )
    return has_mail_evidence and any(map(_DATE_FIELD.match, fields)) and any(map(_OTHER_FIELD.match, fields))


def _count_attribution_lines(lines: Sequence[str], index: int) -> int:
    """Return the number of lines of the "On ... wrote:" at `index`, which may be wrapped, or 0."""

    def is_attribution(text: str) -> bool:
        return (
            text.endswith((":", "："))
            and len(text) <= _MAX_MARKER_LENGTH
            and bool(_ATTRIBUTION.fullmatch(text))
        )

    if is_attribution(lines[index]):
        return 1
    if index + 1 == len(lines) or not lines[index + 1].endswith((":", "：")):
        return 0
    is_wrapped = re.search(r"\d:\d\d", lines[index]) and not re.search(r"\d:\d\d", lines[index + 1])
    return 2 if is_wrapped and is_attribution(f"{lines[index]} {lines[index + 1]}") else 0


def _mark_signature(lines: Sequence[str], roles: list[TextRole]) -> None:
    """Set the role of the signature, which ends the last run of body lines."""
    end = len(lines)
    while end and roles[end - 1] != "body":
        end -= 1
    first = max(0, end - _MAX_SIGNATURE_LINES)
    end = next((index for index in range(first, end) if _POSTSCRIPT.match(lines[index])), end)
    start, has_sentence = end, False
    for index in range(end - 1, max(0, first - 1), -1):  # the first line is never a signature
        line = lines[index]
        if roles[index] != "body":
            break
        if line == "--" or (
            not has_sentence and (_CLOSING.fullmatch(line) or _DEVICE_SIGNATURE.fullmatch(line))
        ):
            start = index
        elif len(line) > _MAX_SIGNATURE_LINE_LENGTH or _SENTENCE.search(line):
            has_sentence = True
    roles[start:end] = ["signature"] * (end - start)


def _split_blocks(part: Part, changes: Sequence[tuple[int, TextRole]]) -> Iterator[Block]:
    """Yield the blocks of `part`, split at each (offset, role) of `changes`."""
    offsets = [offset for offset, _ in changes]
    for block in part.blocks:
        for index in range(bisect_right(offsets, block.start) - 1, bisect_left(offsets, block.end)):
            start, role = max(block.start, offsets[index]), changes[index][1]
            end = block.end
            if index + 1 < len(offsets) and offsets[index + 1] < end:
                end = start + len(part.text[start : offsets[index + 1]].rstrip())
            yield block._replace(start=start, end=end, role=block.role if role == "body" else role)
