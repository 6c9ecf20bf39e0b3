"""A dictionary-encoded column, whose distinct cells are parsed on first use."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from desktop_app.tables.lexicon import MONEY_CONCEPTS, find_concepts, is_person_header
from desktop_app.tables.periods import get_date_key
from desktop_app.text.cells import (
    CURRENCIES,
    CURRENCY_SPELLINGS,
    DURATION_UNIT,
    CellValue,
    Date,
    Number,
    detect_conventions,
    normalize_cell,
    parse_cell,
    parse_column,
)

type Indexes = NDArray[np.intp]
type Mask = NDArray[np.bool_]

EXACT_SEPARATOR = "\x1f"  # between a cell's displayed text and its exact value
PERSON_ROLES = frozenset(["employee", "student", "player", "member", "driver", "tenant", "donor"])
_DECIMAL_TYPE = pa.decimal256(60, 24)  # leaves 16 digits for the carries of a sum
_MIN_TYPED_FRACTION = 0.6
_CONVENTION_SAMPLE_SIZE = 4000
_YEARS = range(1000, 2200)
_USUAL_YEARS = range(1800, 2060)
_SEASON = re.compile(r"(\d{4})[-/](\d\d|\d{4})")
_AFFIXES = re.compile(r"([^\d(-]*)\d(?:[\d.,]*\d)?([^\d.,-]*)")
_HEADER_UNIT = re.compile(r"[(（\[]([^()（）\[\]]{1,12})[)）\]]\s*$|([£$€¥%])")


class ParsedCells(NamedTuple):
    """Arrays with one item for each distinct cell."""

    keys: NDArray[np.float64]  # for comparison; NaN for a blank or unreadable cell
    decimals: pa.Array | None = None  # for arithmetic
    units: NDArray[np.str_] | None = None


class Column:
    def __init__(self, index: int, header: str, sample: Sequence[str], load: Callable[[], pa.Array]) -> None:
        """`sample` holds cells of data rows. `load` returns all cells, each with its exact value if any."""
        self.index, self.header, self._load = index, header, load
        self.concepts = find_concepts(header)
        if not self.concepts and re.search(r"\b(?:position|rank)", header, re.IGNORECASE):
            self.concepts = frozenset(["rank"])
        if self.concepts & PERSON_ROLES or (not self.concepts and is_person_header(header)):
            self.concepts |= {"person"}
        self.sample = [cell for cell in sample if parse_cell(cell) is not None]
        self.filled_fraction = len(self.sample) / max(1, len(sample))
        self.is_unique = len(set(self.sample)) >= 0.9 * len(self.sample)
        values = parse_column(self.sample)
        self._has_years = self._is_year_column(values)
        self.kind: Literal["text", "number", "date"] = "text"
        threshold = max(1, _MIN_TYPED_FRACTION * len(values))
        dates = [self._convert_date(cell, value) for cell, value in zip(self.sample, values, strict=True)]
        numbers = [value for value in values if isinstance(value, Number)]
        self.cell_units = Counter(_normalize_unit(number.unit) for number in numbers if number.unit)
        if (self._has_years or any(isinstance(value, Date) for value in values)) and (
            sum(date is not None for date in dates) >= threshold
        ):
            self.kind = "date"
        elif len(numbers) >= threshold or (numbers and self.concepts & MONEY_CONCEPTS):
            self.kind = "number"
        self.has_months = self.kind == "date" and any(date and date.month for date in dates)
        self.has_years = self.kind == "date" and any(date and date.year for date in dates)
        unit = _HEADER_UNIT.search(header)
        self.header_unit = (unit[1] or unit[2]).strip() if unit else ""
        self.concepts |= find_concepts(self.header_unit) & {"weight", "distance", "duration"}

    @cached_property
    def header_quantity(self) -> Number:
        """What 1 stands for: 10,000 yuan under "金额（万元）"."""
        unit = normalize_cell(self.header_unit or self.header.rpartition(" ")[2])
        unit = re.sub(r"'?000s?", "k", unit)
        values = map(parse_cell, (f"1 {unit}", re.sub(r"^([£$€¥])", r"\g<1>1", unit)))
        found = next((value for value in values if isinstance(value, Number)), None)
        return found if found and (self.header_unit or unit in CURRENCIES) else Number(Decimal(1))

    @property
    def units(self) -> set[str]:
        return {*self.cell_units, self.header_quantity.unit} - {""}

    @property
    def is_money(self) -> bool:
        has_currency = bool(self.units & CURRENCY_SPELLINGS.keys())
        return self.kind == "number" and (
            has_currency or bool(self.concepts & MONEY_CONCEPTS and "%" not in self.units)
        )

    @cached_property
    def is_measure(self) -> bool:
        """Whether arithmetic on the column has a meaning, as it has not on identifiers and ranks."""
        if self.kind != "number" or self.concepts & {"identifier", "phone", "rank"}:
            return False
        is_counter = self.sample == [str(i + 1) for i in range(len(self.sample))]
        is_label = len(self.sample) > 4 and (is_counter or (self.index == 0 and len(set(self.sample)) == 1))
        return self.is_money or bool(self.concepts & {"quantity", "score", "age"}) or not is_label

    @property
    def is_identifier(self) -> bool:
        has_codes = self.kind == "text" and all(re.fullmatch(r"\S*\d\S*", cell) for cell in self.sample)
        return bool(self.sample) and self.is_unique and (has_codes or "identifier" in self.concepts)

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self._load().dictionary_encode()

    @cached_property
    def codes(self) -> Indexes:
        """For each row, the index of its cell in `labels`."""
        return self._encoded.indices.to_numpy().astype(np.intp)

    @cached_property
    def _parts(self) -> tuple[pa.Array, pa.Array | None]:
        cells = self._encoded.dictionary
        if not pc.any(pc.match_substring(cells, EXACT_SEPARATOR)).as_py():
            return cells, None
        parts = pc.split_pattern(cells, EXACT_SEPARATOR, max_splits=1)
        return pc.list_element(parts, 0), pc.list_element(parts, 1)

    @property
    def labels(self) -> pa.Array:
        """The displayed text of each distinct cell."""
        return self._parts[0]

    @cached_property
    def is_date_order_ambiguous(self) -> bool:
        cells = self.labels[:_CONVENTION_SAMPLE_SIZE].to_pylist() if self.kind == "date" else []
        return self._parts[1] is None and detect_conventions(cells).is_date_order_ambiguous

    @cached_property
    def label_classes(self) -> Indexes:
        """For each label, an id that labels share if they differ only in case."""
        return pc.utf8_lower(self.labels).dictionary_encode().indices.to_numpy().astype(np.intp)

    @cached_property
    def is_blank(self) -> Mask:
        """For each label, whether it is empty or a placeholder."""
        is_blank = pc.less_equal(pc.utf8_length(self.labels), 4).to_numpy(zero_copy_only=False)
        short = np.flatnonzero(is_blank)
        is_blank[short] = [parse_cell(label) is None for label in self.labels.take(short).to_pylist()]
        return is_blank

    @cached_property
    def parsed(self) -> ParsedCells:
        if self.kind == "number":
            return self._parse_numbers()
        if self.kind == "text":
            return ParsedCells(np.full(len(self.labels), np.nan))
        labels, exact_cells = self._parts
        if exact_cells is not None:
            labels = pc.if_else(pc.equal(exact_cells, ""), labels, exact_cells)
        # ISO timestamps can be as many as the rows, so they bypass `parse_cell`.
        is_timestamp = pc.match_substring_regex(labels, r"^\d{4}-[01]\d-[0-3]\d[ T]\d\d:\d\d(:\d\d)?$")
        digits = pc.utf8_rpad(pc.replace_substring_regex(labels.filter(is_timestamp), r"\D", ""), 14, "0")
        day, time = np.divmod(digits.cast(pa.int64()).to_numpy(), 1_000_000)
        mask = is_timestamp.to_numpy(zero_copy_only=False)
        keys = np.empty(len(labels))
        keys[mask] = day + (time // 10_000 * 3600 + time // 100 % 100 * 60 + time % 100) / 100_000
        cells = labels.filter(~mask).to_pylist()
        dates = map(self._convert_date, cells, parse_column(cells), strict=True)
        keys[~mask] = [get_date_key(date) if date else np.nan for date in dates]
        return ParsedCells(keys)

    def get_label(self, row: int) -> str:
        return self.labels[self.codes[row]].as_py()

    def get_keys(self, rows: Indexes | slice = slice(None)) -> NDArray[np.float64]:
        return self.parsed.keys[self.codes[rows]]

    def _is_year_column(self, values: Sequence[CellValue]) -> bool:
        is_named = bool(self.concepts & {"year", "date", "start_date", "end_date"})
        if self.concepts and not is_named:
            return False
        years = _YEARS if is_named else _USUAL_YEARS
        cells = [normalize_cell(cell) for cell in self.sample]
        numbers = [cell for cell, value in zip(cells, values, strict=True) if isinstance(value, Number)]
        if numbers:
            return all(re.match(r"\d{4}(?![\d.,])", cell) and int(cell[:4]) in years for cell in numbers)
        seasons = [match for cell in cells if (match := _SEASON.fullmatch(cell))]
        return len(seasons) > 1 and all((int(match[1]) + 1 - int(match[2])) % 100 == 0 for match in seasons)

    def _convert_date(self, cell: str, value: CellValue) -> Date | None:
        """Return `value` as a date. A year, or a season such as 2006-07, is the date of its first year."""
        if isinstance(value, Date) and not (self._has_years and _SEASON.fullmatch(normalize_cell(cell))):
            return value
        year = re.match(r"\d{4}(?![\d.])", cell) if self._has_years else None
        return Date(int(year[0])) if year else None

    def _parse_numbers(self) -> ParsedCells:
        """Convert the cells of the commonest format in Arrow, and the others with `parse_cell`."""
        labels, exact_cells = self._parts
        conventions = detect_conventions(labels[:_CONVENTION_SAMPLE_SIZE].to_pylist())
        affixes = Counter(match.groups() for cell in self.sample if (match := _AFFIXES.fullmatch(cell)))
        prefix, suffix = affixes.most_common(1)[0][0] if affixes else ("", "")
        one = parse_cell(f"{prefix}1{suffix}")
        if not isinstance(one, Number) or one.value != 1 or (exact_cells is not None and one.unit == "%"):
            prefix, suffix, one = "", "", Number(Decimal(1))
        group, point = ".," if conventions.has_decimal_comma else ",."
        digits = rf"(0|[1-9]\d{{0,19}}|[1-9]\d{{0,2}}([{group}]\d{{3}}){{1,6}})([{point}]\d{{1,24}})?"
        is_common = pc.match_substring_regex(labels, rf"^-?\Q{prefix}\E{digits}\Q{suffix}\E$")
        texts = pc.if_else(is_common, labels, None)
        for old, new in ((prefix, ""), (suffix, ""), (group, ""), (point, ".")):
            if old and old != new:
                texts = pc.replace_substring(texts, old, new)
        if exact_cells is not None:
            is_plain = pc.match_substring_regex(exact_cells, r"^-?\d{1,20}(\.\d{1,24})?$")
            texts = pc.if_else(pc.and_(is_common, is_plain), exact_cells, texts)
        others = np.flatnonzero(~is_common.to_numpy(zero_copy_only=False))
        exact_texts = [""] * len(others) if exact_cells is None else exact_cells.take(others).to_pylist()
        numbers = [
            _apply_exact_value(parse_cell(label, conventions), exact_text)
            for label, exact_text in zip(labels.take(others).to_pylist(), exact_texts, strict=True)
        ]
        other_texts = pa.array([number and f"{number.value:.24f}" for number in numbers], texts.type)
        texts = pc.replace_with_mask(texts, pc.invert(is_common), other_texts)
        units = np.full(len(labels), _normalize_unit(one.unit), "U8")
        units[others] = [_normalize_unit(number.unit) if number else "" for number in numbers]
        keys = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return ParsedCells(keys, texts.cast(_DECIMAL_TYPE), units)


def _normalize_unit(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > 2 and unit != DURATION_UNIT else unit


def _apply_exact_value(value: CellValue, exact_text: str) -> Number | None:
    """Return the displayed `value` with the precision of `exact_text`, or None if it is no usable number."""
    exact = parse_cell(exact_text)
    if isinstance(exact, Number):
        if not isinstance(value, Number):
            value = exact
        elif value.unit != DURATION_UNIT:
            # A spreadsheet stores 12.5% as 0.125.
            is_fraction = value.unit == "%" and abs(exact.value * 100 - value.value) <= 1
            value = Number(exact.value * (100 if is_fraction else 1), value.unit)
    return value if isinstance(value, Number) and value.value.adjusted() < 30 else None
