"""Recognizes the caption, unit and total rows of a table."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache

from desktop_app.text.cells import Number, parse_cell
from desktop_app.text.lexicon import load_lexicon

_MAX_CAPTION_LENGTH = 120
_MAX_LABEL_LENGTH = 80
_LABEL_COLUMNS = 3
_FIELD = re.compile(r"[^:：]{1,8}：\s?\S|[^:：]{1,20}: \d")  # "编制单位：…" or "Printed: 2024-01-05"
_MIN_SUMMED_ROWS = 50


@cache
def load_grid_pattern(name: str) -> re.Pattern[str]:
    return re.compile(load_lexicon("grids")["patterns"][name], re.IGNORECASE)


def find_unit(text: str) -> str:
    """Return the unit that `text` states for a table, as written: "in millions", "单位：万元", or ""."""
    match = load_grid_pattern("unit").search(text)
    return match[0] if match else ""


def find_caption(lines: Sequence[str]) -> str:
    """Return the caption among `lines`, the last few lines or paragraphs above a table, or ""."""
    for line in reversed(lines):
        line = " ".join(line.split())
        unit = find_unit(line)
        if not line or (unit and (line[0] in "(（" or line.startswith(unit))):
            continue
        if load_grid_pattern("caption").match(line):
            return line[: 2 * _MAX_CAPTION_LENGTH]
        if _FIELD.match(line):
            continue
        is_sentence = line.endswith((".", "。", "!", "！", "?", "？", ";", "；"))
        return "" if is_sentence or len(line) > _MAX_CAPTION_LENGTH else line.rstrip(":： ")
    return ""


def find_total_rows(rows: Sequence[Sequence[str]]) -> set[int]:
    """Return the indexes of the totals and subtotals in `rows`, the cells of a table's data rows.

    A row labeled "Total" is one. A row labeled "Total assets", or an unlabeled last row, is one if it is
    the sum of rows above it.
    """
    has_hint = load_grid_pattern("total_hint").search
    candidates = [index for index, cells in enumerate(rows) if has_hint(" ".join(cells[:_LABEL_COLUMNS]))]
    totals: set[int] = set()
    max_summed_rows = max(_MIN_SUMMED_ROWS, 2 * len(rows) // max(1, len(candidates)))  # keeps the time linear
    for index in candidates:
        labels = [
            cell.strip("*:： ")
            for cell in rows[index][:_LABEL_COLUMNS]
            if len(cell) <= _MAX_LABEL_LENGTH and isinstance(parse_cell(cell), str)
        ]
        total, qualified = load_grid_pattern("total"), load_grid_pattern("qualified_total")
        is_possible = any(total.fullmatch(label) or qualified.fullmatch(label) for label in labels)
        if is_possible and (total.fullmatch(labels[0]) or _is_sum(rows, index, totals, max_summed_rows)):
            totals.add(index)
    is_last_unlabeled = (
        len(rows) > 2
        and not any(rows[-1][:1])
        and any(rows[-2][:1])
        and not any(isinstance(parse_cell(cell), str) for cell in rows[-1])
    )
    if is_last_unlabeled and _is_sum(rows, len(rows) - 1, totals, len(rows)):
        totals.add(len(rows) - 1)
    return totals


def _is_sum(rows: Sequence[Sequence[str]], index: int, totals: set[int], max_row_count: int) -> bool:
    """Return whether the largest number in `rows[index]` is the sum of the numbers directly above it."""
    numbers = {column: _parse_number(cell) for column, cell in enumerate(rows[index])}
    column = max(numbers, key=lambda column: abs(numbers[column]))
    if not (expected := numbers[column]):
        return False
    last_digit = Decimal(1).scaleb(int(expected.as_tuple().exponent))
    tolerance = last_digit if abs(expected) >= 1000 * last_digit else 0  # the addends may be rounded
    total, count = Decimal(0), 0
    for above in range(index - 1, max(-1, index - 1 - max_row_count), -1):
        if above not in totals and column < len(rows[above]):
            total, count = total + _parse_number(rows[above][column]), count + 1
            if (count > 1 or above - 1 in totals) and abs(total - expected) <= tolerance:
                return True
    return False


@lru_cache(maxsize=4096)
def _parse_number(cell: str) -> Decimal:
    value = parse_cell(cell.strip("*"))
    return value.value if isinstance(value, Number) else Decimal(0)
