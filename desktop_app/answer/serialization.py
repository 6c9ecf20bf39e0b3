"""JSON serialization of answers. Saved turns must stay readable, so add keys and never rename one."""

import json
from dataclasses import asdict
from typing import Any

from desktop_app.messages import Message, decode_message, encode_message
from desktop_app.results import (
    Answer,
    AnswerKind,
    AnswerTable,
    Change,
    Chip,
    Citation,
    ReadingChoice,
    ReadingOption,
    Sentence,
)

FORMAT_VERSION = 1
_ANSWER_KEYS = ("found", "quote", "text", "unsupported", "timings_ms", "notices", "missing", "source")
_KINDS_BY_SOURCE: dict[str, AnswerKind] = {
    "quote": "quote",
    "model": "written",
    "cache": "written",
    "none": "none",
}
_CITATION_KEYS = (
    *("n", "path", "page", "quote", "start", "member", "heading"),
    *("line", "sheet", "row", "modified", "digest"),
)


def serialize_answer(answer: Answer) -> str:
    """Return `answer` as JSON. `Answer.nearest` is not stored."""
    # `messages` maps the English text of each notice and label to its code and parameters.
    texts = [*answer.notices, *(sentence.label for sentence in answer.sentences)]
    messages = {text: encode_message(text) for text in texts if isinstance(text, Message)}
    # ASCII escapes preserve file names that are not valid Unicode.
    return json.dumps(
        {
            "format": FORMAT_VERSION,
            **{key: getattr(answer, key) for key in _ANSWER_KEYS},
            "tokens": answer.tokens,
            "citations": [
                {
                    **{key: getattr(citation, key) for key in _CITATION_KEYS},
                    "headers": citation.headers,
                    "title": citation.title,
                    "column": citation.column,
                }
                for citation in answer.citations
            ],
            "sentences": [
                {
                    "text": sentence.text,
                    "citations": sentence.citations,
                    "state": sentence.state,
                    "label": sentence.label,
                }
                for sentence in answer.sentences
            ],
            "kind": answer.kind,
            "values": answer.values,
            "table": answer.table and asdict(answer.table),
            "changes": [asdict(change) for change in answer.changes],
            "chips": answer.chips,
            "choices": [asdict(choice) for choice in answer.choices],
            **({"messages": messages} if messages else {}),
        }
    )


def deserialize_answer(answer_json: str) -> Answer:
    data = json.loads(answer_json)
    messages = data.get("messages", {})
    data["notices"] = [_restore_message(text, messages) for text in data["notices"]]
    return Answer(
        **{key: data[key] for key in _ANSWER_KEYS},
        tokens=tuple(data["tokens"]),
        kind=data.get("kind") or _KINDS_BY_SOURCE[data["source"]],
        values=data.get("values"),
        table=AnswerTable(**data["table"]) if data.get("table") else None,
        changes=[
            Change(**change | {key: list(map(tuple, change[key])) for key in ("deletions", "insertions")})
            for change in data.get("changes", ())
        ],
        chips=[Chip(*chip) for chip in data.get("chips", ())],
        choices=[
            ReadingChoice(
                choice["label"], choice["current"], [ReadingOption(**item) for item in choice["options"]]
            )
            for choice in data.get("choices", ())
        ],
        citations=[
            Citation(
                **{key: citation[key] for key in _CITATION_KEYS},
                headers=tuple(citation["headers"]),
                title=citation.get("title", ""),
                column=citation.get("column"),
            )
            for citation in data["citations"]
        ],
        sentences=[
            Sentence(
                sentence["text"],
                tuple(sentence["citations"]),
                sentence["state"],
                _restore_message(sentence["label"], messages),
            )
            for sentence in data["sentences"]
        ],
    )


def _restore_message(text: str, messages: dict[str, Any]) -> str:
    """Return the `Message` stored for `text`, or `text` if it has no code in the current catalogs."""
    try:
        return decode_message(messages[text])
    except KeyError, FileNotFoundError:
        return text
