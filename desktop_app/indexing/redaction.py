"""Removes secrets from a document before it is stored, and from documents that an earlier release stored."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Sequence
from typing import Any

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.store.answer_cache import AnswerCacheStore
from desktop_app.store.backups import list_undo_copies
from desktop_app.store.conversations import ConversationStore
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.index_writer import IndexWriter
from desktop_app.store.rules import PathRules
from desktop_app.store.user import UserStore
from desktop_app.text.blocks import Part
from desktop_app.text.passages import Passage
from desktop_app.text.secret_detection import find_secrets, is_secret_quote
from desktop_app.text.secret_detection.findings import SecretKind

_MIN_SECRET_WORD_LENGTH = 6
_WORD = re.compile(r"\S+")


def redact_part(name: str, part: Part, passages: list[Passage]) -> tuple[Part, list[Passage]]:
    """Return `part` and `passages` without secrets and with a `problem`, or unchanged if they have none.

    A secret is masked character by character, so that all offsets stay valid.
    """
    if not (secrets := find_secrets(name, passages)):
        return part, passages
    kind = _describe_kind(secrets.kind)
    if secrets.is_whole_document:
        return Part(
            member=part.member, date=part.date, problem=Message("indexing.secret_file", kind=kind)
        ), []
    text = "".join(passage.text for passage in passages)
    secret_words = {word for start, end in secrets.spans for word in text[start:end].split()}
    masked_text = _mask_spans(text, secrets.spans)

    def mask_words(label: str) -> str:
        return _WORD.sub(
            lambda word: (
                "•" if len(word[0]) >= _MIN_SECRET_WORD_LENGTH and word[0] in secret_words else word[0]
            ),
            label,
        )

    redacted = []
    for passage in passages:
        masked = masked_text[passage.start : passage.start + len(passage.text)]
        values = passage.values if masked == passage.text else ()
        heading, headers = mask_words(passage.heading), tuple(map(mask_words, passage.headers))
        redacted.append(passage._replace(text=masked, heading=heading, headers=headers, values=values))
    return dataclasses.replace(
        part,
        title=mask_words(part.title),
        profile=_map_strings(part.profile, mask_words),
        structure=_map_strings(part.structure, mask_words),
        problem=Message("indexing.secret_masked", kind=kind),
    ), redacted


def _describe_kind(kind: SecretKind) -> Message:
    return {
        "passwords": Message("indexing.secret_passwords"),
        "private_key": Message("indexing.secret_private_key"),
        "access_token": Message("indexing.secret_access_token"),
        "recovery_codes": Message("indexing.secret_recovery_codes"),
    }[kind]


def _mask_spans(text: str, spans: Sequence[tuple[int, int]]) -> str:
    chunks: list[str] = []
    offset = 0
    for start, end in spans:
        if end > (start := max(start, offset)):
            chunks += text[offset:start], re.sub(r"\S", "•", text[start:end])
            offset = end
    return "".join(chunks) + text[offset:]


def _map_strings[T](value: T, convert: Callable[[str], str]) -> T:
    """Return `value` with `convert` applied to every string in its nested dataclasses and tuples."""
    result: object = value
    if isinstance(value, str):
        result = convert(value)
    elif isinstance(value, tuple):
        result = tuple(_map_strings(item, convert) for item in value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = dataclasses.fields(value)
        result = dataclasses.replace(
            value, **{field.name: _map_strings(getattr(value, field.name), convert) for field in fields}
        )
    return result  # type: ignore[return-value]


def redact_stored_documents(data_directory: DataDirectory, index: IndexWriter, rules: PathRules) -> None:
    """Remove secrets from the stored text, chats and answer cache. The files can be offline."""
    redactions = []
    for document in index.get_documents(index.list_document_ids()).values():
        if document.path not in rules.included_files:
            original = Part(title=document.title)
            part, passages = redact_part(document.name, original, index.get_passages(document.id))
            if part is not original:
                redactions.append((document, part, passages))
    remaining_texts = {
        document.digest: "".join(passage.text for passage in passages) for document, _, passages in redactions
    }

    def is_secret(citation: dict[str, Any]) -> bool:
        if citation["digest"] in remaining_texts:
            return citation["quote"] not in remaining_texts[citation["digest"]]
        is_included = citation["path"] in rules.included_files
        return not is_included and is_secret_quote(citation["quote"], citation["headers"])

    # The index is changed last, so that these steps are repeated after a crash.
    ConversationStore(data_directory.user).erase_answers(is_secret)
    for path in list_undo_copies(data_directory.path):
        with contextlib.suppress(LeafmarkError), contextlib.closing(UserStore(path)) as copy:
            ConversationStore(copy).erase_answers(is_secret)
    AnswerCacheStore(data_directory.answer_cache_path).delete_all_entries()
    for document, part, passages in redactions:
        index.replace_passages(
            document, part.title, passages, describe_problem(document.member, part.problem)
        )


def describe_problem(member: str | None, problem: str | None) -> str | None:
    return Message("indexing.member_problem", member=member, problem=problem) if member else problem
