"""The messages that the RPC client and server exchange. Each `error` field holds a `Message`."""

import enum
from dataclasses import dataclass
from typing import Any

from desktop_app.results import Progress, Status
from desktop_app.settings import Settings

MAIN_QUEUE = "main"


class RpcPlaceholder(enum.Enum):
    """A keyword argument that cannot be pickled. The server substitutes the real object."""

    PROGRESS_CALLBACK = enum.auto()
    CANCEL_EVENT = enum.auto()


@dataclass(frozen=True)
class RpcRequest:
    request_id: int
    queue_name: str  # each queue has one thread, which runs its requests in order
    method_path: str  # a dotted attribute path from `Procedures`
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    may_change_state: bool  # the server polls the status immediately after the request


@dataclass(frozen=True)
class RpcCancel:
    request_id: int


@dataclass(frozen=True)
class RpcVisibility:
    is_window_visible: bool


@dataclass(frozen=True)
class RpcShutdown:
    pass


@dataclass(frozen=True)
class RpcResult:
    request_id: int
    value: Any


@dataclass(frozen=True)
class RpcFailure:
    request_id: int
    error: str


@dataclass(frozen=True)
class RpcStreamItem:
    """One value of a method that returns a generator."""

    request_id: int
    value: Any


@dataclass(frozen=True)
class RpcProgress:
    request_id: int
    progress: Progress


@dataclass(frozen=True)
class RpcState:
    status: Status
    settings: Settings


@dataclass(frozen=True)
class RpcStateFailure:
    """The server could not open the library or read its status."""

    error: str
    is_user_data_error: bool = False  # restoring a backup repairs it


type RpcClientMessage = RpcRequest | RpcCancel | RpcVisibility | RpcShutdown
type RpcReply = RpcResult | RpcFailure | RpcStreamItem | RpcProgress
type RpcServerMessage = RpcReply | RpcState | RpcStateFailure
