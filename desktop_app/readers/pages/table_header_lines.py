"""Finds the lines that are the header of an unruled table."""

from collections.abc import Sequence

from desktop_app.readers.pages import patterns
from desktop_app.readers.pages.rules import Rule, has_rule, select_rules
from desktop_app.readers.pages.table_cells import (
    AMOUNT,
    PageColumn,
    PageLine,
)
from desktop_app.readers.pages.table_headers import is_in_label_column
from desktop_app.readers.pages.table_rows import is_wrapped_line
from desktop_app.readers.table_labels import find_unit

_MAX_HEADER_LINES = 8
_MAX_LABEL_LINES = 5  # between the header and the first data line
_MAX_HEADER_CELL_LENGTH = 70


def find_header_lines(
    lines: Sequence[PageLine], min_index: int, start: int, columns: list[PageColumn], rules: list[Rule]
) -> tuple[int, int]:
    """Return the index of the first body line, and of the first header line, above the data line `start`."""

    def is_adjacent(index: int, max_gap: float) -> bool:
        return (
            index > min_index and lines[index].top - lines[index - 1].bottom < max_gap * lines[index].height
        )

    def is_label_line(line: PageLine) -> bool:
        last = line.cells[-1]
        is_one_label = len(line.cells) == 1 or line.is_list_item
        return is_one_label and is_in_label_column(last, columns) and last.right < columns[-1].center

    body_start = start
    if is_adjacent(start, -0.2) and is_wrapped_line(lines[start], lines[start - 1], columns):
        body_start -= 1
    while start - body_start < _MAX_LABEL_LINES and is_adjacent(body_start, 2.5):
        if not is_label_line(lines[body_start - 1]):
            break
        body_start -= 1
    header_start = body_start
    while body_start - header_start < _MAX_HEADER_LINES:
        if not is_adjacent(header_start, 3 if header_start == body_start else 1.6):
            break
        line = lines[header_start - 1]
        if header_start < body_start and (
            _is_form_line(line, columns) or _is_title_line(line, lines[header_start], rules)
        ):
            break
        if is_label_line(line) and header_start < body_start and is_adjacent(header_start, -0.1):
            header_start -= 1  # the label column's header, centered beside two lines
        elif _is_header_line(line, columns, rules):
            header_start -= 1
        else:
            break
    if header_start == body_start:
        is_group_label = start > min_index and is_label_line(lines[start - 1]) and is_adjacent(start, 0.6)
        return (start - 1, start - 1) if is_group_label and start - 1 == min_index else (start, start)
    return body_start, header_start


def _is_header_line(line: PageLine, columns: list[PageColumn], rules: list[Rule]) -> bool:
    cells = [cell for cell in line.cells if not is_in_label_column(cell, columns)]
    if not cells or line.is_list_item or line.has_values or any(AMOUNT.match(cell.text) for cell in cells):
        return False
    if any(
        len(cell.text) > _MAX_HEADER_CELL_LENGTH or cell.text.endswith((":", "：", "。")) for cell in cells
    ):
        return False
    if len(line.cells) > 1:
        return len(line.cells[0].text) <= _MAX_HEADER_CELL_LENGTH
    for rule in select_rules(rules, line.middle, line.bottom + line.height / 2):
        if columns[0].right <= rule.start < cells[0].left - 3 and cells[0].right < rule.end:
            return True
    # A title is centered on the table or starts in the label column.
    is_centered = abs(cells[0].center - (columns[0].left + columns[-1].right) / 2) < 1.5 * line.height
    has_wide_labels = columns[1].left - columns[0].left > 6 * line.height
    return cells[0].left > columns[0].right - line.height and not (is_centered and has_wide_labels)


def _is_title_line(line: PageLine, below: PageLine, rules: list[Rule]) -> bool:
    """Return whether `line` is a title or a sentence, and not a group header over the header line `below`."""
    text = line.cells[0].text
    if len(line.cells) > 1 or find_unit(text):
        return False
    if patterns.TABLE_CAPTION.match(text) or (text.endswith(".") and len(text) > 10):
        return True
    is_underlined = has_rule(rules, line.middle, below.middle, line.cells[0].center)
    return below.top - line.bottom > 0.7 * line.height and not (is_underlined or patterns.PERIOD.search(text))


def _is_form_line(line: PageLine, columns: list[PageColumn]) -> bool:
    """Return whether `line` is a label and its value above the header, such as "Order no.  17-A"."""
    return (
        len(line.cells) > 1
        and is_in_label_column(line.cells[0], columns)
        and not line.is_bold
        and any(character.isdigit() for character in line.cells[1].text)
        and not any(patterns.PERIOD.search(cell.text) for cell in line.cells[1:])
    )


def is_marked_header(header: PageLine, body: Sequence[PageLine], rules: list[Rule]) -> bool:
    """Return whether bold type, a rule or the names of periods set `header` apart from `body`."""

    def is_underlined(line: PageLine, below: PageLine) -> bool:
        return has_rule(rules, line.middle, below.middle, line.cells[-1].center)

    return (
        header.is_bold
        or (is_underlined(header, body[0]) and not (len(body) > 2 and is_underlined(body[0], body[1])))
        or (len(header.cells) > 2 and all(patterns.PERIOD.search(cell.text) for cell in header.cells[1:]))
    )
