"""Loads questions with known relevant documents, from feedback or from a file."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.results import Turn
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.feedback import FeedbackStore
from desktop_app.text.blocks import split_cells

MAX_FILE_BYTES = 50_000_000
QUESTION_KEYS = ("question", "query", "text", "问题", "查询")
DOCUMENT_KEYS = ("document", "documents", "relevant", "path", "file", "文档", "文件")


class LabeledQuestion(NamedTuple):
    question: str
    relevant: dict[str, float]  # paths and their grades, all above 0
    history: list[Turn]
    collection: str | None = None


def load_examples(
    data_directory: DataDirectory, file: Path | None, minimum_count: int = 1
) -> tuple[list[LabeledQuestion], list[str]]:
    """Return the questions of `file` (of the feedback, if None) that have an indexed document, and notices.

    Raises `LeafmarkError` if there are fewer than `minimum_count`.
    """
    indexed_paths = {status.path for status in data_directory.index.list_file_statuses(False)}
    if file is None:
        examples = _load_feedback_examples(data_directory, indexed_paths)
        if len(examples) < minimum_count:
            raise LeafmarkError(
                Message("learning.too_little_feedback", count=len(examples), needed=minimum_count)
            )
        return examples, []
    examples, notices = _load_file_examples(file, indexed_paths)
    if len(examples) < minimum_count:
        raise LeafmarkError(
            Message("learning.too_few_questions", path=file, count=len(examples), needed=minimum_count)
        )
    return examples, notices


def _load_feedback_examples(data_directory: DataDirectory, indexed_paths: set[str]) -> list[LabeledQuestion]:
    examples = []
    for query, key, collection in FeedbackStore(data_directory.user).list_queries():
        votes_by_document = data_directory.user.get_feedback_votes(key, collection)
        if relevant := {
            path: 1.0 for (path, _), votes in votes_by_document.items() if votes > 0 and path in indexed_paths
        }:
            examples.append(LabeledQuestion(query, relevant, [], collection))
    return examples


def _load_file_examples(file: Path, indexed_paths: set[str]) -> tuple[list[LabeledQuestion], list[str]]:
    paths_by_name = defaultdict(list)
    for path in sorted(indexed_paths):
        for name in {PurePath(path).name, PurePath(path).stem}:
            paths_by_name[name.casefold()].append(path)

    def resolve_document(name: str) -> str | None:
        if "\0" in name:
            return None
        if (exact_path := os.path.realpath(file.parent / os.path.expanduser(name))) in indexed_paths:
            return exact_path
        *directories, file_name = name.replace("\\", "/").casefold().split("/")
        paths = [
            path
            for path in paths_by_name.get(file_name, ())
            if not directories
            or list(PurePath(path.casefold()).parent.parts[-len(directories) :]) == directories
        ]
        if len(paths) > 1:
            raise LeafmarkError(
                Message("learning.ambiguous_document", name=name, first=paths[0], second=paths[1])
            )
        return paths[0] if paths else None

    # A question with several documents may be on several rows.
    grades_by_question: dict[tuple[str, tuple[Turn, ...]], dict[str, float]] = defaultdict(dict)
    unknown_names = []
    for question, history, grades in _parse_records(file):
        for name, grade in grades.items():
            if resolved_path := resolve_document(name):
                grades_by_question[question, history][resolved_path] = grade
            else:
                unknown_names.append(name)
    notices: list[str] = []
    if unknown_names:
        notices.append(
            Message("learning.unknown_documents", count=len(set(unknown_names)), name=unknown_names[0])
        )
    return [
        LabeledQuestion(question, grades, list(history))
        for (question, history), grades in grades_by_question.items()
    ], notices


def _parse_records(file: Path) -> Iterator[tuple[str, tuple[Turn, ...], dict[str, float]]]:
    if not file.is_file():
        raise LeafmarkError(Message("learning.file_not_found", path=file))
    if file.stat().st_size > MAX_FILE_BYTES:
        raise LeafmarkError(Message("learning.file_too_large", path=file))
    for line_number, record in (
        _read_json_lines(file) if file.suffix.lower() in (".jsonl", ".ndjson") else _read_table_rows(file)
    ):
        try:
            fields = {key.strip().casefold(): value for key, value in record.items()}
            question = next(fields[key] for key in QUESTION_KEYS if key in fields).strip()
            documents = next(fields[key] for key in DOCUMENT_KEYS if key in fields) or []
            if not isinstance(documents, dict):
                documents = dict.fromkeys(documents if isinstance(documents, list) else [documents], 1)
            grades = {str(name).strip(): float(grade) for name, grade in documents.items() if grade > 0}
            history = tuple(
                Turn(turn["question"].strip(), turn.get("answer", "").strip())
                for turn in fields.get("history") or ()
            )
        except AttributeError, KeyError, StopIteration, TypeError:
            raise LeafmarkError(
                Message("learning.line_missing_fields", line=line_number, path=file)
            ) from None
        if question:
            yield question, history, grades


def _read_json_lines(file: Path) -> Iterator[tuple[int, Any]]:
    from desktop_app.readers.decoding import decode_text

    for line_number, line in enumerate(decode_text(file.read_bytes()).split("\n"), 1):
        if line.strip():
            try:
                yield line_number, json.loads(line)
            except ValueError, RecursionError:
                raise LeafmarkError(Message("learning.line_not_json", line=line_number, path=file)) from None


def _read_table_rows(file: Path) -> Iterator[tuple[int, Any]]:
    """Yield each row's number and its cells by header. The readers detect the encoding and the header row."""
    from desktop_app.readers import read_file

    try:
        part = read_file(str(file))[0]
    except LeafmarkError as error:
        raise LeafmarkError(Message("learning.unreadable_file", path=file, reason=error.message)) from None
    rows = [block for block in part.blocks if block.headers]
    if not rows:
        raise LeafmarkError(Message("learning.unsupported_file", path=file))
    for row in rows:
        values = split_cells(part.text[row.start : row.end], len(row.headers))
        yield row.row or 0, dict(zip_longest(row.headers, values, fillvalue=""))
