"""The row of a table, and the classification of its cells."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from desktop_app.text.cells import CURRENCY_SPELLINGS, Date, Number, parse_cell
from desktop_app.text.lexicon import load_lexicon

_MAX_LABEL_LENGTH = 40
_DIGITS = re.compile(r"\d+")
_PLAIN_NUMBER = re.compile(r"[-+(]?[$¥￥€£]? ?\d[\d.,' ]*[%元€)]?")
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+|(?:https?://|www\.)\S+")
_LABEL_SUFFIX = re.compile(r"[(（][^()（）]*[)）]$")


class TableRow(NamedTuple):
    number: int  # from 1; a gap stands for empty rows
    cells: list[str]
    spanned_columns: frozenset[int] = frozenset()  # columns that the cell on their left spans
    repeated_columns: frozenset[int] = frozenset()  # columns that repeat a merged cell from the row above
    page: int | None = None  # for a table that continues on another page; None keeps the writer's
    is_hidden: bool = False
    values: tuple[str, ...] = ()  # as in `Passage`

    @property
    def filled_count(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def used_width(self) -> int:
        """The number of cells up to and including the last non-empty one."""
        end = len(self.cells)
        while end and not self.cells[end - 1]:
            end -= 1
        return end

    def get_cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@lru_cache(maxsize=4096)
def classify_cell(cell: str) -> str:
    """Return a type that the cells of one column share, or "" for a blank, placeholder or formula.

    It is "text", "number", "date", "address", or a pattern such as "number kg" or "INV-9".
    """
    if _PLAIN_NUMBER.fullmatch(cell):
        return "number"
    if _ADDRESS.fullmatch(cell):
        return "address"
    match parse_cell(cell):
        case None:
            return ""
        case Number(unit=unit):
            return "number" if unit in ("", "%") or unit in CURRENCY_SPELLINGS else f"number {unit}"
        case Date() if _DIGITS.search(cell):  # "May" and "Jan" are also names
            return "date"
    if cell.startswith(("=", "#N/A")):
        return ""
    return _DIGITS.sub("9", cell) if len(cell) <= _MAX_LABEL_LENGTH and _DIGITS.search(cell) else "text"


@cache
def _load_label_words() -> frozenset[str]:
    return frozenset(load_lexicon("grids")["words"]["labels"].split())


def is_known_label(cell: str) -> bool:
    """Return whether `cell` ends in a noun that commonly names a column or field, as "Start date" does."""
    if len(cell) > _MAX_LABEL_LENGTH:
        return False
    label = _LABEL_SUFFIX.sub("", cell.lower()).rstrip(":：.* ")
    if label.isascii():
        words = label.replace("_", " ").partition(" of ")[0].split()
        return 0 < len(words) <= 3 and words[-1] in _load_label_words()
    label = label.replace(" ", "")
    return len(label) <= 8 and not _load_label_words().isdisjoint((label[-2:], label[-3:]))
