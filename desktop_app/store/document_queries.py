"""The index database queries of search: document selection, and lookup by name or title."""

import json
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from desktop_app.reasons import decode_reason
from desktop_app.results import Document
from desktop_app.store.database import encode_path
from desktop_app.store.index import IN_LIST, IS_BEING_REPLACED, IndexStore, build_path_condition
from desktop_app.store.passage_ids import get_passage_id_range


class DocumentCondition(NamedTuple):
    """A SQL condition on `documents d` joined with `files f`."""

    sql: str
    parameters: Sequence[object]


class FileLocation(NamedTuple):
    file_id: int
    encoded_path: bytes
    encoded_root: bytes


def select_document_ids(index: IndexStore, conditions: Sequence[DocumentCondition]) -> list[int]:
    """Return the ids of the documents that satisfy all `conditions`."""
    sql = " AND ".join(f"({condition.sql})" for condition in conditions)
    return index.select_documents(sql, [value for condition in conditions for value in condition.parameters])


def negate_condition(condition: DocumentCondition) -> DocumentCondition:
    return DocumentCondition(f"NOT ({condition.sql})", condition.parameters)


def match_extensions(extensions: Sequence[str]) -> DocumentCondition:
    return DocumentCondition(f"kind {IN_LIST}", [json.dumps(extensions)])


def match_name(normalized_name: str) -> DocumentCondition:
    """Match `normalized_name` as a glob if it contains `*` or `?`, and otherwise as a substring."""
    if "*" in normalized_name or "?" in normalized_name:
        return DocumentCondition("folded_name GLOB ?", [normalized_name.replace("[", "[[]")])
    return DocumentCondition("instr(folded_name, ?)", [normalized_name])


def match_modified_since(timestamp: float) -> DocumentCondition:
    return DocumentCondition("d.modified >= ?", [timestamp])


def match_modified_before(timestamp: float) -> DocumentCondition:
    return DocumentCondition("d.modified < ?", [timestamp])


def match_roots(roots: Sequence[str]) -> DocumentCondition:
    return DocumentCondition(f"root IN ({','.join('?' * len(roots))})", list(map(encode_path, roots)))


def match_file_ids(file_ids: Sequence[int]) -> DocumentCondition:
    return DocumentCondition(f"f.id {IN_LIST}", [json.dumps(file_ids)])


def match_document_ids(document_ids: Sequence[int]) -> DocumentCondition:
    return DocumentCondition(f"d.id {IN_LIST}", [json.dumps(document_ids)])


def exclude_document_ids(document_ids: Sequence[int]) -> DocumentCondition:
    return DocumentCondition(f"d.id NOT {IN_LIST}", [json.dumps(document_ids)])


def match_paths(paths: Sequence[str]) -> DocumentCondition:
    """Match the files at or under any of the absolute `paths`."""
    rows = ",".join(["(?, ?, ?)"] * len(paths))
    sql = f"""f.id IN (SELECT id FROM (VALUES {rows}) CROSS JOIN files
        WHERE path >= column1 AND path < column3 AND (path = column1 OR path >= column2))"""
    return DocumentCondition(sql, [bound for path in paths for bound in build_path_condition(path)[1]])


def match_path_substring(lower_case_text: str) -> DocumentCondition:
    return DocumentCondition("instr(lower(CAST(path AS TEXT)), ?)", [lower_case_text])


def list_file_locations(index: IndexStore) -> list[FileLocation]:
    return list(map(FileLocation._make, index.fetch_rows("SELECT id, path, root FROM files")))


def find_names_in_text(index: IndexStore, text: str, *, extension_optional: bool) -> list[tuple[str, int]]:
    """Return the normalized name and id of each document whose name is a substring of `text`."""
    stem = "substr(folded_name, 1, length(folded_name) - length(kind) - 1)"
    name = stem if extension_optional else "folded_name"
    return index.fetch_rows(
        f"SELECT folded_name, id FROM documents WHERE kind != '' AND instr(?, {name})", text
    )


def find_titles_in_text(index: IndexStore, text: str, prefixes: Sequence[str]) -> list[tuple[str, int]]:
    """Return the normalized title and id of each document whose title is a substring of `text`.

    Only titles that start with one of `prefixes` are tested, so that SQLite can use its index.
    """
    sql = """SELECT subject, documents.id FROM json_each(?) CROSS JOIN documents
        ON subject >= value AND subject < value || char(0x10FFFF) WHERE instr(?, subject)"""
    return index.fetch_rows(sql, json.dumps(prefixes), text)


def find_documents_by_profile(
    index: IndexStore, field: Literal["tags", "sender", "recipients"], is_match: Callable[[str], bool]
) -> list[int]:
    """Return the ids of the documents with a value of the profile `field` that `is_match` accepts."""
    sql = """SELECT value, json_group_array(document) FROM structures, json_each(profile, '$.' || ?1)
        WHERE instr(profile, '"' || ?1 || '":') GROUP BY value"""
    return [i for value, ids in index.fetch_rows(sql, field) if is_match(value) for i in json.loads(ids)]


def list_attachment_ids(index: IndexStore, mail_ids: Sequence[int]) -> list[int]:
    """Return the ids of the documents that the mails `mail_ids` contain, at any depth."""
    rows = index.fetch_rows(f"SELECT file, member FROM documents WHERE id {IN_LIST}", json.dumps(mail_ids))
    prefixes = {(file_id, f"{member}/" if member else "") for file_id, member in rows}
    sql = f"SELECT id, file, member FROM documents WHERE member NOT NULL AND file {IN_LIST}"
    return [
        document_id
        for document_id, file_id, member in index.fetch_rows(sql, json.dumps([row[0] for row in rows]))
        if any(
            (file_id, prefix) in prefixes
            for prefix in accumulate((f"{name}/" for name in member.split("/")[:-1]), initial="")
        )
    ]


def list_non_ascii_names(index: IndexStore) -> list[tuple[int, str]]:
    """Return the document id and text of each name, title, party, alias and sender that is not ASCII."""
    sql = """SELECT * FROM (
            SELECT id, name AS label FROM documents UNION ALL SELECT id, title FROM documents
            UNION ALL SELECT document, names.value FROM structures,
                json_each(json_array('$.parties', '$.aliases', '$.sender')) AS paths,
                json_each(profile, paths.value) AS names
                WHERE length(profile) < length(CAST(profile AS BLOB))
        ) WHERE length(label) < length(CAST(label AS BLOB))"""
    return index.fetch_rows(sql)


def count_document_passages(index: IndexStore, document_ids: Sequence[int]) -> int:
    sql = f"SELECT total(passages) FROM documents WHERE id {IN_LIST}"
    return int(index.fetch_value(sql, json.dumps(document_ids)))


def has_any_document(index: IndexStore) -> bool:
    return bool(index.fetch_value("SELECT 1 FROM documents LIMIT 1"))


def count_unextracted_files(index: IndexStore) -> int:
    """Return the number of files whose present content awaits text extraction or OCR."""
    sql = f"SELECT count(*) FROM files WHERE state IN ('pending', 'needs-ocr') AND NOT {IS_BEING_REPLACED}"
    return int(index.fetch_value(sql))


def get_document_text(index: IndexStore, document_id: int) -> str:
    sql = "SELECT text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
    return "".join(text for (text,) in index.fetch_rows(sql, *get_passage_id_range(document_id)))


def get_file_reason(index: IndexStore, path: str) -> str | None:
    return decode_reason(index.fetch_value("SELECT reason FROM files WHERE path = ?", encode_path(path)))


def list_container_titles(index: IndexStore, document: Document) -> list[str]:
    """Return the titles of the mails and archives that hold the member `document`."""
    sql = """SELECT title FROM documents WHERE file = (SELECT file FROM documents WHERE id = ?)
        AND (member IS NULL OR instr(?, member || '/') = 1)"""
    return [title for (title,) in index.fetch_rows(sql, document.id, document.member)]
