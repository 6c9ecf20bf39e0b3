"""Saved conversations."""

import builtins
import os
import re
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import fuzz

from desktop_app.answer.serialization import deserialize_answer, serialize_answer
from desktop_app.citations import format_position
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.paths import is_within_directory
from desktop_app.results import Answer, Citation, Sentence
from desktop_app.store.access_policy import AccessPolicy
from desktop_app.store.conversations import Conversation, ConversationStore, TurnRow
from desktop_app.store.data_directory import DataDirectory
from desktop_app.store.document_queries import get_document_text
from desktop_app.store.rules import PathRules
from desktop_app.text.normalization import normalize_text
from desktop_app.text.scripts import detect_language

# Markdown syntax characters, and the prefixes that renderers autolink: "http:", "www.", "a@b".
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&!$@=+]|:(?=\S)|(?<=www)\.|^-", re.MULTILINE | re.IGNORECASE)
_MAX_ALIGNED_LENGTH = 64  # characters, up to which alignment takes linear time


class SavedTurn(NamedTuple):
    question: str
    answer: Answer
    asked: float


class ConversationService:
    """An answer that the access policy forbids stays stored, and is returned as a remark meanwhile."""

    def __init__(self, data_directory: DataDirectory) -> None:
        self._data_directory, self._store = data_directory, ConversationStore(data_directory.user)
        self._policy: AccessPolicy | None = None

    def start(self, title: str, collection: str | None = None) -> int:
        return self._store.create_conversation(_replace_surrogates(" ".join(title.split())), collection)

    def add(self, conversation_id: int, question: str, answer: Answer) -> None:
        if not self._store.add_turn(conversation_id, _replace_surrogates(question), serialize_answer(answer)):
            raise LeafmarkError(Message("answer.conversation_deleted"))

    def list(self, matching: str = "") -> builtins.list[Conversation]:
        """Return the conversations that contain every word of `matching`, most recently updated first."""
        policy = self._get_policy()
        conversations = [
            conversation._replace(title=_withhold_text(policy, conversation.title))
            for conversation in self._store.list_conversations()
        ]
        if not (words := normalize_text(matching).split()):
            return conversations
        texts = {conversation.id: [conversation.title] for conversation in conversations}
        for row in self._store.list_all_turns():
            turn = self._load_turn(policy, row)
            texts.get(row.conversation_id, []).extend([turn.question, turn.answer.text])
        normalized_texts = {
            conversation_id: normalize_text(_replace_surrogates("\n".join(parts)))
            for conversation_id, parts in texts.items()
        }
        return [
            conversation
            for conversation in conversations
            if all(word in normalized_texts[conversation.id] for word in words)
        ]

    def list_turns(self, conversation_id: int) -> builtins.list[SavedTurn]:
        """Return the turns in order, with `Citation.changed` set where the cited file has changed."""
        policy = self._get_policy()
        turns = [self._load_turn(policy, row) for row in self._store.list_turns(conversation_id)]
        for turn in turns:
            turn.answer.citations = [self._update_citation(citation) for citation in turn.answer.citations]
        return turns

    def delete(self, conversation_id: int) -> None:
        self._store.delete_conversations([conversation_id])

    def count_citing(self, directory: str | os.PathLike[str]) -> int:
        return len(self._find_citing_conversations(directory))

    def delete_citing(self, directory: str | os.PathLike[str]) -> None:
        self._store.delete_conversations(self._find_citing_conversations(directory))

    def export_markdown(self, conversation_id: int) -> str:
        """Return the conversation and its sources as Markdown, with links, images and tags escaped."""
        blocks = [f"# {_escape_line(self._get_title(conversation_id))}"]
        for question, answer, _ in self.list_turns(conversation_id):
            question_language = detect_language(question)
            blocks += [f"## {_escape_line(question)}", _escape_markdown(answer.text).replace("\n", "  \n")]
            for citation in answer.citations:
                location = [
                    citation.path,
                    citation.member,
                    format_position(citation, question_language),
                    citation.changed and Message("answer.changed_since").localize(question_language),
                ]
                quote = "\n".join(filter(None, ["\t".join(citation.headers), citation.quote]))
                blocks.append(_escape_line(f"[{citation.n}] " + ", ".join(part for part in location if part)))
                blocks.append("  \n".join(f"> {line}" for line in _escape_markdown(quote).splitlines()))
        return _replace_surrogates("\n\n".join(blocks)) + "\n"

    def _get_title(self, conversation_id: int) -> str:
        title = self._store.get_title(conversation_id)
        if title is None:
            raise LeafmarkError(Message("answer.conversation_deleted"))
        return _withhold_text(self._get_policy(), title)

    def _get_policy(self) -> AccessPolicy:
        policy = AccessPolicy(
            PathRules(self._data_directory), self._data_directory.user.get_settings().sensitive_terms
        )
        if not self._policy or policy.key != self._policy.key:  # an equal one keeps its cache
            self._policy = policy
        return self._policy

    def _load_turn(self, policy: AccessPolicy, row: TurnRow) -> SavedTurn:
        answer = deserialize_answer(row.answer_json)
        texts = row.question, answer.text, answer.missing, *answer.unsupported, *answer.notices
        if policy.has_sensitive_term(*texts) or any(
            policy.is_citation_withheld(self._data_directory.index, citation) for citation in answer.citations
        ):
            text = Message("store.answer_withheld").localize(detect_language(row.question))
            answer = Answer(
                False, None, text, sentences=[Sentence(text, state="remark")], source="none", kind="none"
            )
        if not answer.citations:
            answer.choices = []  # they hold cell values, and no citation says which file to check
        return SavedTurn(_withhold_text(policy, row.question), answer, row.asked)

    def _update_citation(self, citation: Citation) -> Citation:
        """Return `citation` with `changed` set, or with its offset in a newer extraction of the same file."""
        index = self._data_directory.index
        document = index.find_document(citation.path, citation.member)
        if document and index.is_digest_superseded(citation.digest, document.digest):
            start = _locate_quote(get_document_text(index, document.id), citation)
            return replace(citation, digest=document.digest, start=start)
        return replace(citation, changed=document is None or document.digest != citation.digest)

    def _find_citing_conversations(self, directory: str | os.PathLike[str]) -> set[int]:
        roots = {os.path.abspath(directory), os.path.realpath(directory)}
        return {
            turn.conversation_id
            for turn in self._store.list_all_turns()
            if any(
                is_within_directory(citation.path, root)
                for citation in deserialize_answer(turn.answer_json).citations
                for root in roots
            )
        }


def _withhold_text(policy: AccessPolicy, text: str) -> str:
    if policy.has_sensitive_term(text):
        return Message("store.text_withheld").localize(detect_language(text))
    return text


def _locate_quote(text: str, citation: Citation) -> int:
    """Return the offset in `text` of the quote nearest to its old offset, or of the most similar span."""
    if offsets := [match.start() for match in re.finditer(re.escape(citation.quote), text)]:
        return min(offsets, key=lambda offset: abs(offset - citation.start))
    alignment = fuzz.partial_ratio_alignment(citation.quote[:_MAX_ALIGNED_LENGTH], text)
    return alignment.dest_start if alignment else 0


def _replace_surrogates(text: str) -> str:
    return text.encode(errors="replace").decode()


def _escape_markdown(text: str) -> str:
    # An indented line would render as a code block, where escapes are visible.
    text = "\n".join(line.strip() for line in text.splitlines())
    return _MARKUP.sub(lambda match: "\\" + match[0], text)


def _escape_line(text: str) -> str:
    return _escape_markdown(" ".join(text.split()))
