"""Builds and draws the snippet of a result row."""

import re

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QTextLayout

from desktop_app.results import Span
from desktop_app.ui import theme
from desktop_app.ui.formatting import get_utf16_length, has_wide_characters, sanitize_text

LINE_HEIGHT = 20
_MAX_SCORED_HIGHLIGHTS = 40
_HEADING_END = "\u2029"
_WRAPPED_HAN = re.compile(r"(?<=.{20}[\u2e80-\u9fff])\n(?=[\u2e80-\u9fff])")
_MARKUP = re.compile(r"(?:\s|(?<!\S)#{1,6}(?=\s)|\*\*|`)+")


def build_snippet(
    text: str, highlights: list[Span], columns: int, has_heading: bool = False
) -> list[tuple[str, bool]]:
    """Return (text, is_highlighted) runs of `text`, starting near the densest highlights in `columns`."""
    if has_heading:
        text = text.replace("\n", _HEADING_END, 1)
    text = _WRAPPED_HAN.sub("`", text)  # preserves offsets; removed later as markup
    character_budget = columns // 2 if has_wide_characters(text) else columns
    start = 0
    if highlights:

        def count_distinct_terms(span: Span) -> int:
            return len(
                {
                    text[span_start:span_end].lower()
                    for span_start, span_end in highlights[:_MAX_SCORED_HIGHLIGHTS]
                    if span[0] <= span_start and span_end <= span[0] + character_budget * 0.5
                }
            )

        best = max(highlights[:_MAX_SCORED_HIGHLIGHTS], key=count_distinct_terms)
        # An answer usually follows the query's words, so most of the space is kept for that text.
        if best[1] > character_budget * 0.35 and len(text) > character_budget * 0.9:
            start = max(min(best[0] - character_budget // 8, len(text) - character_budget * 3 // 4), 0)
            if separator := re.search(r"[\s，。；：]", text[start : min(best[0], start + 20)]):
                start += separator.end()
    runs, offset, end = [], start, start + 2 * columns
    for span_start, span_end in sorted(highlights):
        if offset <= span_start < end:
            runs += [(text[offset:span_start], False), (text[span_start:span_end], True)]
            offset = span_end
    runs.append((text[offset:end], False))
    runs = [(sanitize_text(_MARKUP.sub(_replace_markup, run)), marked) for run, marked in runs]
    runs[0] = (("…" if start else "") + runs[0][0].lstrip(), False)
    return [run for run in runs if run[0]]


def draw_snippet(
    painter: QPainter,
    line: QRectF,
    line_count: int,
    text: str,
    highlights: list[Span],
    has_heading: bool = False,
) -> None:
    """Draw at most `line_count` lines of the snippet of `text`, the first of them in `line`."""
    snippet, marks = "", []
    for run, marked in build_snippet(text, highlights, int(line.width() / 7) * line_count, has_heading):
        if marked:
            mark = QTextLayout.FormatRange()
            mark.start, mark.length = get_utf16_length(snippet), get_utf16_length(run)
            mark.format.setBackground(theme.get_color("mark"))
            marks.append(mark)
        snippet += run
    layout = QTextLayout(snippet, theme.create_font(13))
    layout.setFormats(marks)
    layout.beginLayout()
    for line_index in range(line_count):
        if (text_line := layout.createLine()).isValid():
            text_line.setLineWidth(line.width() - 10)
            text_line.setPosition(QPointF(0, line_index * LINE_HEIGHT + 14 - text_line.ascent()))
            last = text_line
    layout.endLayout()
    painter.setPen(theme.get_color("text"))
    layout.draw(painter, line.topLeft())
    if last.textStart() + last.textLength() < get_utf16_length(snippet):
        painter.setFont(layout.font())
        painter.drawText(line.topLeft() + QPointF(last.naturalTextWidth(), last.y() + last.ascent()), "…")


def _replace_markup(match: re.Match[str]) -> str:
    if _HEADING_END in match[0]:
        return " › "
    return " " if any(map(str.isspace, match[0])) else ""
