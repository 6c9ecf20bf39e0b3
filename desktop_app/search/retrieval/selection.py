"""Selects document ids by field filters, collection, paths and the current watched folders."""

import os
import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from desktop_app.errors import LeafmarkError
from desktop_app.file_types import get_type_extensions
from desktop_app.messages import Message
from desktop_app.search.query.dates import parse_start_date
from desktop_app.search.query.syntax import FieldFilter
from desktop_app.store.access_policy import AccessPolicy
from desktop_app.store.database import decode_path
from desktop_app.store.document_queries import (
    DocumentCondition,
    exclude_document_ids,
    find_documents_by_profile,
    list_attachment_ids,
    list_file_locations,
    list_non_ascii_names,
    match_document_ids,
    match_extensions,
    match_file_ids,
    match_modified_before,
    match_modified_since,
    match_name,
    match_paths,
    match_roots,
    negate_condition,
    select_document_ids,
)
from desktop_app.store.index import IndexStore
from desktop_app.text.normalization import normalize_text
from desktop_app.text.pinyin import PinyinIndex

DocumentIdSet = NDArray[np.int64] | None
"""Sorted document ids. None is every document; an empty array is none."""

# `datetime.timestamp` fails outside this range on some platforms.
_MIN_DATE = date(1970, 1, 3)
_MAX_YEAR = 2999


class DocumentSelector:
    """Selects and caches document id sets for one revision of the index and its rules."""

    def __init__(self, index: IndexStore, policy: AccessPolicy) -> None:
        self._index, self._rules, self.policy = index, policy.rules, policy
        self.select_ids = lru_cache(maxsize=16)(self._select_ids)

    @cached_property
    def pinyin_index(self) -> PinyinIndex:
        """The Chinese names of all documents, hidden ones included."""
        return PinyinIndex(list_non_ascii_names(self._index))

    def _select_ids(
        self, filters: tuple[FieldFilter, ...], collection: str | None, within: tuple[str, ...]
    ) -> DocumentIdSet:
        conditions = [
            self._build_filter_condition(field_filter)
            for field_filter in filters
            if field_filter.field != "type" or field_filter.negated
        ]
        # A file has one type, so several `type:` filters are combined with OR.
        if types := [
            field_filter.value
            for field_filter in filters
            if field_filter.field == "type" and not field_filter.negated
        ]:
            conditions.append(self._build_filter_condition(FieldFilter("type", ",".join(types))))
        if within:
            conditions.append(match_paths([os.path.realpath(path) for path in within]))
        if collection:
            roots = [folder.path for folder in self._rules.folders if folder.collection == collection]
            if not roots:
                raise LeafmarkError(Message("search.unknown_collection", name=collection))
            conditions.append(match_roots(roots))
        if self._index.get_metadata("rules") != self._rules.key:
            conditions += self._build_rule_conditions(collection)
        if not conditions:
            return None
        return np.sort(np.array(select_document_ids(self._index, conditions), np.int64))

    def _build_rule_conditions(self, collection: str | None) -> list[DocumentCondition]:
        """Return conditions that apply the folders and exclusions that the indexer has not applied yet."""
        roots = {
            folder.path for folder in self._rules.folders if not collection or folder.collection == collection
        }
        revoked_inclusions = self._index.list_applied_inclusions() - self._rules.included_files
        file_ids = [
            file.file_id
            for file in list_file_locations(self._index)
            if self._rules.find_root(path := decode_path(file.encoded_path)) in roots
            and path not in revoked_inclusions
        ]
        return [
            match_file_ids(file_ids),
            exclude_document_ids(self._rules.list_excluded_members(self._index)),
        ]

    def _build_filter_condition(self, field_filter: FieldFilter) -> DocumentCondition:
        value = normalize_text(field_filter.value)
        if field_filter.field == "type":
            names = [name.strip("*. ") for name in value.split(",")]
            condition = match_extensions(
                [extension for name in names for extension in get_type_extensions(name)]
            )
        elif field_filter.field == "name":
            condition = match_name(value)
        elif field_filter.field == "in":
            condition = self._build_directory_condition(field_filter.value)
        elif field_filter.field == "tag":
            condition = self._build_tag_condition(value)
        elif field_filter.field in ("from", "to"):
            condition = self._build_address_condition(field_filter.field, value)
        else:
            day = max(parse_start_date(field_filter.value, date.today()), _MIN_DATE)
            timestamp = datetime(min(day.year, _MAX_YEAR), day.month, day.day).timestamp()
            condition = (match_modified_since if field_filter.field == "after" else match_modified_before)(
                timestamp
            )
        return negate_condition(condition) if field_filter.negated else condition

    def _build_tag_condition(self, value: str) -> DocumentCondition:
        """Match any of the comma-separated tags in `value`, and the tags nested under them."""
        prefixes = tuple(f"{name.strip('#/ ')}/" for name in value.split(","))
        return match_document_ids(
            find_documents_by_profile(
                self._index, "tags", lambda tag: f"{normalize_text(tag)}/".startswith(prefixes)
            )
        )

    def _build_address_condition(self, field: str, value: str) -> DocumentCondition:
        """Match the mails, with their attachments, in which one address has every word of `value`."""
        patterns = [
            re.compile("(?<![a-z])" * ("a" <= word[0] <= "z") + re.escape(word))
            for word in value.replace(",", " ").split()
        ]
        mail_ids = find_documents_by_profile(
            self._index,
            "sender" if field == "from" else "recipients",
            lambda address: all(pattern.search(normalize_text(address)) for pattern in patterns),
        )
        return match_document_ids(mail_ids + list_attachment_ids(self._index, mail_ids))

    def _build_directory_condition(self, value: str) -> DocumentCondition:
        if os.path.isabs(path := os.path.expanduser(value)):
            return match_paths([os.path.realpath(path)])
        # A relative value matches directory names at or below a watched folder, after normalization.
        segment = "/" + normalize_text(value.replace("\\", "/").strip("/")) + "/"
        matches_by_directory: dict[bytes, bool] = {}
        file_ids = []
        for file_id, encoded_path, root in list_file_locations(self._index):
            directory = encoded_path.rpartition(os.sep.encode())[0]
            if directory not in matches_by_directory:
                relative_path = decode_path(directory[len(os.path.dirname(root).rstrip(b"/")) :])
                matches_by_directory[directory] = (
                    segment in normalize_text(relative_path.replace(os.sep, "/")) + "/"
                )
            if matches_by_directory[directory]:
                file_ids.append(file_id)
        return match_file_ids(file_ids)


def intersect_selection(selection: DocumentIdSet, document_ids: Sequence[int]) -> DocumentIdSet:
    unique_ids = np.unique(np.array(document_ids, np.int64))
    return unique_ids if selection is None else np.intersect1d(selection, unique_ids)


def is_selected_document(selection: DocumentIdSet, document_id: int) -> bool:
    if selection is None:
        return True
    index = int(selection.searchsorted(document_id))
    return index < len(selection) and selection[index] == document_id
