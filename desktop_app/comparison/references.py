"""Cross-references to clauses, which change when a document is renumbered."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from desktop_app.comparison.lexicon import get_pattern
from desktop_app.text.section_numbers import normalize_section_number

_NUMBER = re.compile(r"\d+(?:\.\d+)*|[IVXL]+")
_REFERENCE_PART = re.compile(r"\d[\d.]*|[IVXL]+|\(\w+\)")
_LABEL_PUNCTUATION = ".、:)"


class Renumbering:
    """The old and new number of each clause that both versions have."""

    def __init__(self, label_pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> None:
        """`label_pairs` has the label tokens of each pair of clauses."""
        self._pairs: set[tuple[str, str]] = set()
        for labels in label_pairs:
            old, new = map(_get_label_number, labels)
            while old and new:  # 3.2 becoming 4.2 implies that 3 became 4
                self._pairs.add((old, new))
                old, new = old.rpartition(".")[0], new.rpartition(".")[0]

    def is_same_target(self, old_key: str, new_key: str) -> bool:
        old, new = _normalize_number(old_key), _normalize_number(new_key)
        return old == new or (old, new) in self._pairs


def mask_references(keys: Sequence[str]) -> list[str]:
    """Return `keys` with each number of a cross-reference replaced by an empty string."""
    masked = list(keys)
    is_in_reference = False
    for index, kind in enumerate(map(_classify_token, keys)):
        if kind == "label" or (kind == "number" and is_in_reference):
            masked[index], is_in_reference = "", True
        elif kind != "connector":
            is_in_reference = kind == "word"
    return masked


@lru_cache(maxsize=50_000)
def _classify_token(key: str) -> Literal["label", "number", "word", "connector", "other"]:
    if key[0] == "第" and key[1:]:
        return "label"
    if _REFERENCE_PART.fullmatch(key):
        return "number"
    if get_pattern("reference_word").fullmatch(key):
        return "word"
    return "connector" if get_pattern("reference_connector").fullmatch(key) else "other"


def _get_label_number(keys: Sequence[str]) -> str:
    return next((_normalize_number(key) for key in reversed(keys) if key not in _LABEL_PUNCTUATION), "")


def _normalize_number(key: str) -> str:
    number = key.removeprefix("第").rstrip("条项").strip("()")
    return normalize_section_number(number) if _NUMBER.fullmatch(number) else number
