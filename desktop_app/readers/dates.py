"""Appends the ISO form to dates in table cells, so that one query matches every date format."""

import contextlib
import datetime
import re
from collections.abc import Sequence

from desktop_app.readers.tables import TableRow

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE = re.compile(
    r"(?!\d{4}-\d\d-\d\d)(\d{1,4}|[A-Za-z]{3,9})(?:[-/.年]| ?[ .] ?)"
    r"(\d{1,2}|[A-Za-z]{3,9})(?:[-/.月]|,? )(\d{1,4})日?"
    r"(?: \d{1,2}:\d\d(?::\d\d)?(?: ?[AP]M)?)?"
)


def add_iso_dates(rows: Sequence[TableRow]) -> None:
    """Change cells of `rows` in place: "2024/1/5" becomes "2024/1/5 (2024-01-05)".

    An ambiguous date such as "1/5/2024" is unchanged, unless other cells in its column determine the order.
    """
    columns: dict[int, list[tuple[TableRow, tuple[str, ...]]]] = {}
    for row in rows:
        for column, cell in enumerate(row.cells):
            if 8 <= len(cell) <= 30 and (match := _DATE.fullmatch(cell)):
                columns.setdefault(column, []).append((row, match.groups()))
    for column, dates in columns.items():
        numeric_pairs = [
            (int(first), int(second))
            for _, (first, second, third) in dates
            if len(third) == 4 and (first + second).isdigit()
        ]
        day_first, month_first = (
            any(first > 12 for first, _ in numeric_pairs),
            any(second > 12 for _, second in numeric_pairs),
        )
        for row, (first, second, third) in dates:
            if len(first) == 4 and first.isdigit():
                year, month, day = first, second, third
            elif len(third) != 4:
                continue
            elif first.isalpha() or (second.isdigit() and month_first and not day_first):
                month, day, year = first, second, third
            elif second.isalpha() or (day_first and not month_first) or first == second:
                day, month, year = first, second, third
            else:
                continue
            with contextlib.suppress(ValueError):  # a version or a code that only looks like a date
                month_number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
                if 1900 <= int(year) <= 2200:
                    row.cells[column] += f" ({datetime.date(int(year), month_number, int(day))})"
