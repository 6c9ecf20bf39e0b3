"""A passage id is its document's id followed by its ordinal, from 1, in `ORDINAL_BITS` bits.

Ordinal 0 stands for the document's name in the keyword index. Ids may be integers or numpy arrays.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

ORDINAL_BITS = 22
MAX_ORDINAL = (1 << ORDINAL_BITS) - 1


def make_passage_id(document_id: int, ordinal: int) -> int:
    return document_id << ORDINAL_BITS | ordinal


def get_document_id[T: (int, NDArray[np.int64])](passage_id: T) -> T:
    return passage_id >> ORDINAL_BITS


def get_ordinal[T: (int, NDArray[np.int64])](passage_id: T) -> T:
    return passage_id & MAX_ORDINAL


def get_passage_id_range(document_id: int) -> tuple[int, int]:
    """Return the first and last id that a passage of the document can have."""
    return make_passage_id(document_id, 1), make_passage_id(document_id, MAX_ORDINAL)
