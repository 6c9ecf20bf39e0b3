"""The rows of one table in columnar form."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from desktop_app.tables.columns import EXACT_SEPARATOR, Column, Mask
from desktop_app.tables.lexicon import load_entries, split_phrase
from desktop_app.text.blocks import split_cells
from desktop_app.text.cells import Date, Number, normalize_cell, parse_cell
from desktop_app.text.scripts import has_han
from desktop_app.text.structure import Table

_SAMPLE_SIZE = 120
_MAX_SUBTOTAL_SPAN = 60  # rows that are added up to verify a label such as "Total assets"
_MIN_HEADING_WIDTH = 4
_MAX_HEADING_SCAN_COUNT = 20_000
_MAX_VERIFIED_COUNT = 200
_MAX_UNPIVOTED_ROW_COUNT = 20_000
_QUARTER_HEADER = re.compile(r"(?:(\d{4}) ?年? ?)?(?:q([1-4])|第?([一二三四1-4])季度)(?: ?(\d{4}))?")


class TableData:
    """A table, the names that it goes by, and its rows. Columns are built on first use, so keep instances.

    `names` holds the document's file name, then any title, directory or heading that describes the table.
    `row_texts` holds each row's cells joined by tabs. `roles` and `exact_values` are empty, or hold each
    row's `Passage.role` and `Passage.values`. In an unpivoted table, `source_columns` holds the original
    index of each cell of each row.
    """

    def __init__(
        self,
        table: Table,
        names: Sequence[str],
        row_ids: Sequence[int] | NDArray[np.int64],
        row_texts: Sequence[str],
        roles: Sequence[str] = (),
        exact_values: Sequence[Sequence[str]] = (),
        *,
        source_columns: Sequence[Sequence[int]] = (),
    ) -> None:
        self.table, self.source_columns, self.is_unpivoted = table, source_columns, bool(source_columns)
        self.names = tuple(dict.fromkeys(filter(None, (*names, table.caption, table.sheet))))
        self.row_ids = np.asarray(row_ids, np.int64)
        if len(row_texts) and (row_texts[0].lstrip().startswith("|") or "\t" not in row_texts[0]):
            row_texts = ["\t".join(split_cells(text, len(table.headers))) for text in row_texts]
        self._texts = pa.array(row_texts, pa.large_string())
        self._cells = pc.split_pattern(self._texts, "\t")
        self._exact_cells = pa.array(exact_values, pa.list_(pa.large_string())) if any(exact_values) else None
        role_array = pa.array(roles, pa.string()) if roles else pa.repeat("", len(row_ids))
        self.is_hidden, self.is_total = (
            pc.equal(role_array, role).to_numpy(zero_copy_only=False) for role in ("hidden_row", "total_row")
        )
        self._mark_total_rows()
        self.is_heading = self._find_heading_rows() & ~self.is_total

    @cached_property
    def is_data(self) -> Mask:
        return ~(self.is_total | self.is_heading)

    @cached_property
    def columns(self) -> list[Column]:
        rows = np.flatnonzero(self.is_data)
        if len(rows) > _SAMPLE_SIZE:  # a fixed stride could alias with a periodic column
            rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLE_SIZE, replace=False))
        sample = [self.get_row(row) for row in rows.tolist()]
        return [
            Column(
                index, " ".join(header.split()), [row[index] for row in sample], partial(self._load, index)
            )
            for index, header in enumerate(self.table.headers)
        ]

    @cached_property
    def subject_column(self) -> Column:
        """The column whose cell best names its row."""
        texts = [column for column in self.columns if column.kind == "text" and column.sample]
        if self.table.has_row_headers or not texts:
            return self.columns[0]
        unique = [column for column in texts[:3] if column.is_unique]
        return next((c for c in unique if c.concepts & {"name", "person"}), (unique or texts)[0])

    @property
    def has_row_names(self) -> bool:
        """Whether `subject_column` names the rows, and is not merely one of their attributes."""
        attributes = {"opponent", "location", "status", "note", "category"}
        return self.subject_column.is_unique and not self.subject_column.concepts & attributes

    @cached_property
    def unit_column(self) -> Column | None:
        """The column that states the currency or unit of each row's figures."""
        texts = (column for column in self.columns if column.kind == "text")
        # "Unit" can also head flats or departments, whose names are longer or have digits.
        return next(
            (
                c
                for c in texts
                if "currency" in c.concepts
                or ("unit" in c.concepts and all(cell.isalpha() and len(cell) <= 6 for cell in c.sample))
            ),
            None,
        )

    def get_row(self, row: int) -> list[str]:
        """Return the displayed cells of `row`, one for each header."""
        width = len(self.table.headers)
        row_cells = [cell.strip() for cell in self._texts[row].as_py().split("\t")[:width]]
        return row_cells + [""] * (width - len(row_cells))

    def _load(self, index: int) -> pa.Array:
        displayed = pc.utf8_trim_whitespace(_take_elements(self._cells, index))
        displayed = pc.replace_substring(displayed, EXACT_SEPARATOR, " ")
        if (
            self._exact_cells is None
            or not pc.max(pc.binary_length(exact := _take_elements(self._exact_cells, index))).as_py()
        ):
            return displayed
        return pc.binary_join_element_wise(displayed, exact, pa.scalar(EXACT_SEPARATOR, pa.large_string()))

    def _find_heading_rows(self) -> Mask:
        """Return the rows that repeat the header, or that hold one text across a wide table."""
        is_heading = np.zeros(len(self.row_ids), np.bool_)
        if len(self.table.headers) < _MIN_HEADING_WIDTH or len(is_heading) > _MAX_HEADING_SCAN_COUNT:
            return is_heading
        is_sparse = is_heading.copy()
        for row, text in enumerate(self._texts.to_pylist()):
            cells = [cell.strip() for cell in text.split("\t")]
            filled = [cell for cell in cells if cell]
            is_text = len(set(filled)) == 1 and isinstance(parse_cell(filled[0]), str)
            is_heading[row] = tuple(cells) == self.table.headers or (is_text and len(filled) > 2)
            is_sparse[row] = is_text and len(filled) == 1
        # Where many rows have one cell, they are records that are not filled in yet.
        return is_heading | is_sparse if is_sparse.sum() * 5 <= len(is_sparse) else is_heading

    def _mark_total_rows(self) -> None:
        labels = load_entries("labels")
        words = "|".join(labels["total"] + labels["statistic"])
        affixes = "|".join(word if has_han(word) else rf"\b{word}\b" for word in labels["total"])
        exact_label, affixed_label = (
            re.compile(f"(?:{words}):?"),
            re.compile(f"^(?:{affixes})|(?:{affixes}):?$"),
        )
        spaced_words = "|".join(r"\s*".join(word) if has_han(word) else word for word in words.split("|"))
        has_word = pc.match_substring_regex(self._texts, spaced_words, ignore_case=True)
        last_row, verified_count = len(self.row_ids) - 1, 0
        for row in np.flatnonzero(has_word.to_numpy(zero_copy_only=False)).tolist():
            row_cells = [re.sub(r"(?<=[^ -~]) ", "", normalize_cell(cell)) for cell in self.get_row(row)]
            label = next(
                (cell for cell in row_cells if exact_label.fullmatch(cell) or affixed_label.search(cell)),
                None,
            )
            if label is None:
                continue
            is_exact, is_first = bool(exact_label.fullmatch(label)), label == next(filter(None, row_cells))
            values = [parse_cell(cell) for cell in row_cells if cell != label]
            descriptor_count = sum(isinstance(value, str | Date) for value in values)
            if is_exact and (not descriptor_count or (is_first and row == last_row)):
                self.is_total[row] = True
            elif descriptor_count <= 1 and verified_count < _MAX_VERIFIED_COUNT:
                # "Total Fitness" may be a supplier and "Average" a rating, so require arithmetic evidence.
                verified_count += 1
                self.is_total[row] |= self._is_sum_of_preceding_rows(row, 1 if None in values else 2)
            elif not descriptor_count:
                self.is_total[row] |= None in values
            if not descriptor_count and None in values and row:
                above = zip(self.get_row(row - 1), row_cells, strict=True)
                self.is_total[row] |= any(not c and isinstance(parse_cell(a), str | Date) for a, c in above)
        if last_row > 1 and not any(isinstance(parse_cell(c), str | Date) for c in self.get_row(last_row)):
            has_labels = any(isinstance(parse_cell(c), str | Date) for c in self.get_row(last_row - 1))
            self.is_total[last_row] |= has_labels and self._is_sum_of_all_rows(last_row)

    def _is_sum_of_preceding_rows(self, row: int, min_count: int) -> bool:
        expected = {
            i: v.value for i, v in enumerate(map(parse_cell, self.get_row(row))) if isinstance(v, Number)
        }
        sums = dict.fromkeys(expected, Decimal(0))
        preceding = [r for r in range(row - 1, max(-1, row - _MAX_SUBTOTAL_SPAN), -1) if not self.is_total[r]]
        for count, other in enumerate(preceding, 1):
            other_cells = self.get_row(other)
            for index in expected:
                if isinstance(value := parse_cell(other_cells[index]), Number):
                    sums[index] += value.value
            if count >= min_count and any(total and total == expected[i] for i, total in sums.items()):
                return True
        return False

    def _is_sum_of_all_rows(self, row: int) -> bool:
        for index, cell in enumerate(self.get_row(row)):
            if isinstance(parse_cell(cell), Number):
                keys = Column(index, "", [cell], partial(self._load, index)).get_keys()
                if np.isclose(np.nansum(keys[:row][~self.is_total[:row]]), keys[row], rtol=1e-9):
                    return True
        return False


def load_table(
    table: Table,
    names: Sequence[str],
    row_ids: Sequence[int] | NDArray[np.int64],
    row_texts: Sequence[str],
    roles: Sequence[str] = (),
    exact_values: Sequence[Sequence[str]] = (),
) -> TableData:
    """Return the `TableData`. A table with a column for each period gets a row for each of their cells."""
    data = TableData(table, names, row_ids, row_texts, roles, exact_values)
    periods = {
        i: period for i, header in enumerate(table.headers) if (period := _parse_period_header(header))
    }
    if len(set(periods.values())) < max(2, len(periods)) or len(row_ids) > _MAX_UNPIVOTED_ROW_COUNT:
        return data
    totals = {split_phrase(label) for label in load_entries("labels")["total"]}
    kept = [
        column
        for column in data.columns
        if column.index not in periods and split_phrase(column.header) not in totals
    ]
    if not kept or any(c.is_measure for c in kept) or all(data.columns[i].kind != "number" for i in periods):
        return data
    language = "zh" if has_han("".join(table.headers)) else "en"
    added_headers = load_entries("labels")[f"unpivoted_headers_{language}"]
    ids, texts, new_roles, new_values = [], [], [], []
    source_columns = [(*(c.index for c in kept), index, index) for index in periods] * len(row_ids)
    for row, row_id in enumerate(data.row_ids.tolist()):
        row_cells, exact = data.get_row(row), dict(enumerate(exact_values[row] if exact_values else ()))
        for index, period in periods.items():
            ids.append(row_id)
            texts.append(
                "\t".join([*(row_cells[c.index] for c in kept), table.headers[index], row_cells[index]])
            )
            new_roles.append(
                "total_row" if data.is_total[row] else "hidden_row" if data.is_hidden[row] else ""
            )
            new_values.append([*(exact.get(c.index, "") for c in kept), period, exact.get(index, "")])
    long_table = replace(table, headers=(*(c.header for c in kept), *added_headers))
    return TableData(long_table, names, ids, texts, new_roles, new_values, source_columns=source_columns)


def _parse_period_header(header: str) -> str:
    """Return the first month or day of the period that `header` names, as `parse_cell` reads it, or ""."""
    text = normalize_cell(header)
    if match := _QUARTER_HEADER.fullmatch(text):
        month = ("1234一二三四".index(match[2] or match[3]) % 4) * 3 + 1
        return f"{year}年{month}月" if (year := match[1] or match[4]) else f"{month}月"
    if match := re.fullmatch(r"(?:fy ?)?((?:19|20)\d\d)", text):
        return f"{match[1]}年"
    return text if isinstance(parse_cell(text), Date) else ""


def _take_elements(lists: pa.Array, index: int) -> pa.Array:
    """Return item `index` of each list, and "" for a list that is too short."""
    offsets = lists.offsets.to_numpy()
    positions = offsets[:-1] + index
    return lists.values.take(pa.array(positions, mask=positions >= offsets[1:])).fill_null("")
