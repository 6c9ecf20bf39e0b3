"""The command queue: rows in the user database, which the process that writes the indexes polls."""

import json
from dataclasses import dataclass
from typing import Any, Literal, assert_never

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message, decode_message, encode_message
from desktop_app.store.user import UserStore

_UNATTENDED = "unattended"


@dataclass(frozen=True)
class UpdateCommand:
    """Scan all folders and index the changes, with embeddings if `vectors`."""

    vectors: bool


@dataclass(frozen=True)
class PruneCommand:
    """Remove the files that the current folders and exclusions no longer include."""


@dataclass(frozen=True)
class RelocateCommand:
    old_path: str
    new_path: str


@dataclass(frozen=True)
class RetryCommand:
    """Queue the files under `paths`, or all failed files if it is empty, for extraction."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class RefreshCommand:
    """Scan the files at `paths` and extract those that changed, ahead of any others."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class CompactCommand:
    """Erase deleted text from all index files."""


@dataclass(frozen=True)
class RepairCommand:
    """Verify the indexes and rebuild corrupt ones. If `unattended`, no process reads the result."""

    unattended: bool = False


type WriterCommand = (
    UpdateCommand
    | PruneCommand
    | RelocateCommand
    | RetryCommand
    | RefreshCommand
    | CompactCommand
    | RepairCommand
)


@dataclass(frozen=True)
class CommandResult:
    read_count: int = 0  # files
    embedded_count: int = 0  # passages
    notices: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()


def _encode_command(command: WriterCommand) -> str:
    match command:
        case UpdateCommand(vectors):
            return json.dumps(["update", vectors])
        case PruneCommand():
            return json.dumps(["prune", None])
        case RelocateCommand(old_path, new_path):
            return json.dumps(["relocate", [old_path, new_path]])
        case RetryCommand(paths):
            return json.dumps(["retry", paths])
        case RefreshCommand(paths):
            return json.dumps(["refresh", paths])
        case CompactCommand():
            return json.dumps(["compact", None])
        case RepairCommand(unattended):
            return json.dumps(["repair", _UNATTENDED if unattended else None])
        case _:
            assert_never(command)


def decode_command(body: str) -> WriterCommand:
    """Return the command stored as `body`. Raise `LeafmarkError` if this version does not know it."""
    match json.loads(body):
        case ["update", vectors]:
            return UpdateCommand(vectors)
        case ["prune", _]:
            return PruneCommand()
        case ["relocate", [old_path, new_path]]:
            return RelocateCommand(old_path, new_path)
        case ["retry", paths]:
            return RetryCommand(tuple(paths))
        case ["refresh", paths]:
            return RefreshCommand(tuple(paths))
        case ["compact", _]:
            return CompactCommand()
        case ["repair", argument]:
            return RepairCommand(argument == _UNATTENDED)
    raise LeafmarkError(Message("store.unknown_command", command=body))


def post_request(user: UserStore, command: WriterCommand) -> int:
    """Queue `command`, and return the id of the request."""
    return user.execute_write("INSERT INTO requests (body) VALUES (?)", _encode_command(command))


def post_unattended_request(user: UserStore, kind: Literal["repair"]) -> None:
    """Queue an unattended repair, replacing any earlier one."""
    command = RepairCommand(unattended=True)
    with user.transaction():
        user.execute_write("DELETE FROM requests WHERE body = ?", _encode_command(command))
        post_request(user, command)


def list_pending_requests(user: UserStore) -> list[tuple[int, str]]:
    """Return the id and body of each request that has no reply, the oldest first."""
    return user.fetch_rows("SELECT id, body FROM requests WHERE reply IS NULL ORDER BY id")


def save_reply(user: UserStore, request_id: int, reply: CommandResult | LeafmarkError) -> None:
    body: dict[str, Any]
    if isinstance(reply, LeafmarkError):
        body = {"error": encode_message(reply.message)}
    else:
        body = {
            "read": reply.read_count,
            "embedded": reply.embedded_count,
            "notices": encode_message(reply.notices),
            "repairs": encode_message(reply.repairs),
        }
    user.execute_write("UPDATE requests SET reply = ? WHERE id = ?", json.dumps(body), request_id)


def get_reply(user: UserStore, request_id: int) -> CommandResult | LeafmarkError | None:
    """Return the result of a request, the error that it failed with, or None while it is pending."""
    if not (stored := user.fetch_value("SELECT reply FROM requests WHERE id = ?", request_id)):
        return None
    body = json.loads(stored)
    if "error" in body:
        return LeafmarkError(decode_message(body["error"]))
    return CommandResult(
        body["read"], body["embedded"], decode_message(body["notices"]), decode_message(body["repairs"])
    )


def delete_request(user: UserStore, request_id: int) -> None:
    user.execute_write("DELETE FROM requests WHERE id = ?", request_id)
