"""Queries on the `conversations` and `turns` tables of the user database."""

import json
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from desktop_app.messages import Message
from desktop_app.paths import translate_path
from desktop_app.store.user import UserStore
from desktop_app.text.scripts import detect_language

_SELECT_TURNS = "SELECT conversation, question, answer, asked FROM turns"

type StoredAnswer = dict[str, Any]  # with the keys of `answer/serialization.py`


class Conversation(NamedTuple):
    id: int
    title: str
    collection: str | None
    updated: float


class TurnRow(NamedTuple):
    conversation_id: int
    question: str
    answer_json: str
    asked: float


class ConversationStore:
    def __init__(self, database: UserStore) -> None:
        self._database = database

    def create_conversation(self, title: str, collection: str | None) -> int:
        """Insert a conversation and return its id."""
        return self._database.execute_write(
            "INSERT INTO conversations (title, collection, updated) VALUES (?, ?, ?)",
            title,
            collection,
            time.time(),
        )

    def add_turn(self, conversation_id: int, question: str, answer_json: str) -> bool:
        """Append a turn. Return False if `conversation_id` does not exist."""
        now = time.time()
        with self._database.transaction() as connection:
            if self.get_title(conversation_id) is None:
                return False
            connection.execute("UPDATE conversations SET updated = ? WHERE id = ?", [now, conversation_id])
            connection.execute(
                "INSERT INTO turns (conversation, asked, question, answer) VALUES (?, ?, ?, ?)",
                [conversation_id, now, question, answer_json],
            )
        return True

    def get_title(self, conversation_id: int) -> str | None:
        return self._database.fetch_value("SELECT title FROM conversations WHERE id = ?", conversation_id)

    def list_conversations(self) -> list[Conversation]:
        """Return all conversations, most recently updated first."""
        rows = self._database.fetch_rows(
            "SELECT id, title, collection, updated FROM conversations ORDER BY updated DESC, id DESC"
        )
        return [Conversation(*row) for row in rows]

    def list_turns(self, conversation_id: int) -> list[TurnRow]:
        rows = self._database.fetch_rows(
            f"{_SELECT_TURNS} WHERE conversation = ? ORDER BY id", conversation_id
        )
        return [TurnRow(*row) for row in rows]

    def list_all_turns(self) -> list[TurnRow]:
        return [TurnRow(*row) for row in self._database.fetch_rows(_SELECT_TURNS)]

    def delete_conversations(self, conversation_ids: Iterable[int]) -> None:
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM conversations WHERE id = ?", zip(conversation_ids))

    def relocate_citations(self, old_directory: str, new_directory: str) -> None:
        def relocate(_question: str, answer: StoredAnswer) -> StoredAnswer:
            citations = [
                citation | {"path": translate_path(citation["path"], old_directory, new_directory)}
                for citation in answer["citations"]
            ]
            return answer | {"citations": citations}

        self._rewrite_answers(relocate)

    def erase_answers(self, is_secret: Callable[[dict[str, Any]], bool]) -> None:
        """Replace with a remark each answer that has a stored citation for which `is_secret` is true."""

        def erase(question: str, answer: StoredAnswer) -> StoredAnswer:
            if not any(map(is_secret, answer["citations"])):
                return answer
            text = Message("store.answer_erased").localize(detect_language(question))
            return {key: answer[key] for key in ("format", "timings_ms", "tokens")} | {
                **{"found": False, "quote": None, "text": text, "missing": None, "source": "none"},
                **{"citations": [], "unsupported": [], "notices": []},
                "sentences": [{"text": text, "citations": [], "state": "remark", "label": ""}],
            }

        self._rewrite_answers(erase)

    def _rewrite_answers(self, rewrite: Callable[[str, StoredAnswer], StoredAnswer]) -> None:
        with self._database.transaction() as connection:
            for turn_id, question, stored in self._database.fetch_rows(
                "SELECT id, question, answer FROM turns"
            ):
                if (rewritten := rewrite(question, answer := json.loads(stored))) != answer:
                    connection.execute(
                        "UPDATE turns SET answer = ? WHERE id = ?", [json.dumps(rewritten), turn_id]
                    )
