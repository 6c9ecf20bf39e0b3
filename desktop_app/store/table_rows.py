"""Locates the tables of documents, and loads the rows of one in bulk."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from desktop_app.results import Document
from desktop_app.store.index import IN_LIST, IndexStore
from desktop_app.store.passage_ids import get_passage_id_range
from desktop_app.text.structure import Table


class TableRows(NamedTuple):
    """One item for each row. `roles` and `exact_values` are empty if no row has one."""

    ids: NDArray[np.int64]
    texts: Sequence[str]
    roles: Sequence[str]
    exact_values: Sequence[Sequence[str]]


def select_documents_with_tables(index: IndexStore, document_ids: Sequence[int]) -> set[int]:
    sql = f"""SELECT document FROM structures WHERE document {IN_LIST} AND instr(structure, '"tables":[{{')"""
    return {row[0] for row in index.fetch_rows(sql, json.dumps(document_ids))}


def find_passage_ids(index: IndexStore, document: Document, table: Table) -> range:
    """Return the ids of the passages that start in `table`."""
    first_id, _ = get_passage_id_range(document.id)
    ids = range(first_id, first_id + document.passages)

    def get_start(passage_id: int) -> int:
        return index.fetch_value("SELECT start FROM passages WHERE id = ?", passage_id) or 0

    return ids[bisect_left(ids, table.start, key=get_start) : bisect_left(ids, table.end, key=get_start)]


def load_rows(index: IndexStore, passage_ids: range) -> TableRows:
    """Return the data rows among `passage_ids`. JSON arrays avoid a Python tuple for each row."""
    sql = """SELECT json_group_array(id - ?1) FILTER (WHERE headers IS NULL),
            json_group_array(text) FILTER (WHERE headers NOT NULL),
            json_group_array(json_array(id, role, cell_values))
                FILTER (WHERE role NOT NULL OR cell_values NOT NULL)
        FROM passages WHERE id >= ?1 AND id < ?2"""
    first_id, end_id = passage_ids.start, passage_ids.stop
    other_offsets, texts, details = map(json.loads, index.fetch_rows(sql, first_id, end_id)[0])
    # A document that was removed meanwhile has no texts.
    ids = np.delete(np.arange(first_id, end_id, dtype=np.int64), other_offsets)[: len(texts)]
    roles = {row_id: role for row_id, role, _ in details if role}
    values = {row_id: cells.split("\t") for row_id, _, cells in details if cells}
    return TableRows(
        ids,
        texts,
        [roles.get(row_id, "") for row_id in ids.tolist()] if roles else (),
        [values.get(row_id, ()) for row_id in ids.tolist()] if values else (),
    )
