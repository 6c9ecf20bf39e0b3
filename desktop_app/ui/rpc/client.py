"""Sends calls to the RPC server, and runs their callbacks on the GUI thread."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, assert_never

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from desktop_app.child_process import ChannelClosedError, ChildProcess
from desktop_app.errors import LeafmarkError, UserDataError
from desktop_app.messages import Message
from desktop_app.results import Progress, Status
from desktop_app.settings import Settings
from desktop_app.ui.rpc.protocol import (
    MAIN_QUEUE,
    RpcCancel,
    RpcClientMessage,
    RpcFailure,
    RpcProgress,
    RpcReply,
    RpcRequest,
    RpcResult,
    RpcServerMessage,
    RpcShutdown,
    RpcState,
    RpcStateFailure,
    RpcStreamItem,
    RpcVisibility,
)
from desktop_app.ui.rpc.stubs import get_method_path

MAX_RESTARTS = 3
SHUTDOWN_TIMEOUT_SECONDS = 5


class RpcCall[R]:
    """A pending request whose method returns `R`. A callback runs only while its `owner` exists."""

    def __init__(self, request: RpcRequest) -> None:
        self.request = request
        self.discarded = False
        self._callbacks: dict[type[RpcReply], list[tuple[QObject, Callable[[Any], object]]]] = defaultdict(
            list
        )

    def add_callbacks(
        self,
        owner: QObject,
        on_result: Callable[[R], object] | None = None,
        on_error: Callable[[str], object] | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> Self:
        if on_result:
            self._callbacks[RpcResult].append((owner, on_result))
        if on_error:
            self._callbacks[RpcFailure].append((owner, on_error))
        if on_progress:
            self._callbacks[RpcProgress].append((owner, on_progress))
        return self

    def add_item_callback[T](
        self: RpcCall[Iterator[T]], owner: QObject, on_item: Callable[[T], object]
    ) -> None:
        """Call `on_item` with each value that the method yields."""
        self._callbacks[RpcStreamItem].append((owner, on_item))

    def run_callbacks(self, reply_type: type[RpcReply], value: object) -> bool:
        """Pass `value` to the callbacks for `reply_type`, and return whether there were any."""
        callbacks = [callback for owner, callback in self._callbacks[reply_type] if isValid(owner)]
        for callback in callbacks:
            callback(value)
        return bool(callbacks)


class RpcClient(QObject):
    """Each `method` parameter takes an attribute of `remote_library` or `remote_procedures`."""

    state_changed = Signal(object, object)  # Status, Settings
    failed = Signal(object)  # an unhandled error; Signal(str) would convert a Message to a plain string
    restarted = Signal()
    _message_received = Signal()

    def __init__(self, data_directory: Path) -> None:
        super().__init__()
        self.data_directory = data_directory
        self._request_ids = itertools.count(1)
        self._pending_calls: dict[int, RpcCall[Any]] = {}
        self._latest_calls: dict[str, RpcCall[Any]] = {}  # by queue name; sent once that queue is idle
        self._sender = ThreadPoolExecutor(1)  # a write blocks while the pipe is full
        self._restart_count = 0
        self._is_open = False
        self._message_received.connect(self._process_messages, Qt.ConnectionType.QueuedConnection)
        self._server = self._start_server()

    def wait_until_open(self) -> tuple[Status, Settings]:
        """Block until the first state arrives. Raises `LeafmarkError` if the library cannot be opened."""
        try:
            state: RpcState | RpcStateFailure = self._server.receive_message()
        except ChannelClosedError:
            state = RpcStateFailure(Message("ui.server_stopped"))
        if isinstance(state, RpcStateFailure):
            raise (UserDataError if state.is_user_data_error else LeafmarkError)(state.error)
        self._is_open = True
        self._message_received.emit()
        return state.status, state.settings

    def reopen_library(self) -> None:
        """Start a new server after `wait_until_open` has raised."""
        self._server.kill()
        self._server = self._start_server()

    @property
    def pid(self) -> int:
        return self._server.pid

    def call[**P, R](self, method: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> RpcCall[R]:
        """Run `method` in the main queue. Use `call_in_queue` for a slow method."""
        return self.call_in_queue(MAIN_QUEUE, method, *args, **kwargs)

    def call_in_queue[**P, R](
        self, queue_name: str, method: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> RpcCall[R]:
        """Run `method` after the earlier calls in `queue_name`."""
        path = get_method_path(method)
        call = RpcCall[R](
            RpcRequest(next(self._request_ids), queue_name, path, args, kwargs, may_change_state=True)
        )
        self._send_call(call)
        return call

    def call_latest[**P, R](
        self, queue_name: str, method: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> RpcCall[R]:
        """Run the read-only `method`, and discard the previous `call_latest` call in `queue_name`."""
        self.discard_latest(queue_name)
        path = get_method_path(method)
        call = RpcCall[R](
            RpcRequest(next(self._request_ids), queue_name, path, args, kwargs, may_change_state=False)
        )
        self._latest_calls[queue_name] = call
        if not any(other.request.queue_name == queue_name for other in self._pending_calls.values()):
            self._send_call(call)
        return call

    def discard_latest(self, queue_name: str) -> None:
        if call := self._latest_calls.pop(queue_name, None):
            call.discarded = True

    def cancel_call(self, call: RpcCall[Any]) -> None:
        """Set the event that the method of `call` received for `CANCEL_EVENT`."""
        self._send_message(RpcCancel(call.request.request_id))

    def set_window_visible(self, visible: bool) -> None:
        self._send_message(RpcVisibility(visible))

    def stop_server(self) -> None:
        """Request a shutdown, and kill the server if it sends nothing for `SHUTDOWN_TIMEOUT_SECONDS`."""
        self._is_open = False
        self._send_message(RpcShutdown())
        with contextlib.suppress(ChannelClosedError, TimeoutError):
            while True:
                self._server.receive_message(timeout=SHUTDOWN_TIMEOUT_SECONDS)
        self._server.kill()

    def _start_server(self) -> ChildProcess:
        return ChildProcess(
            "desktop_app.ui.rpc.server:run_server", str(self.data_directory), on_event=self._notify_gui_thread
        )

    def _notify_gui_thread(self) -> None:
        if self._is_open:
            self._message_received.emit()

    def _send_message(self, outgoing: RpcClientMessage) -> None:
        self._sender.submit(self._server.send_message, outgoing)  # `_process_messages` detects a dead server

    def _send_call(self, call: RpcCall[Any]) -> None:
        self._pending_calls[call.request.request_id] = call
        self._send_message(call.request)
        if not self._server.is_alive:
            self._notify_gui_thread()

    def _process_messages(self) -> None:
        while self._is_open and self._server.has_message():
            try:
                received = self._server.receive_message()
            except ChannelClosedError:
                self._restart_server()
                return
            self._handle_message(received)

    def _handle_message(self, received: RpcServerMessage) -> None:
        match received:
            case RpcState(status, settings):
                self.state_changed.emit(status, settings)
            case RpcStateFailure(error):
                self.failed.emit(error)
            case RpcStreamItem(request_id, value) | RpcProgress(request_id, value):
                if not (call := self._pending_calls[request_id]).discarded:
                    call.run_callbacks(type(received), value)
            case RpcResult(request_id, value):
                if not (call := self._complete_call(request_id)).discarded:
                    call.run_callbacks(RpcResult, value)
            case RpcFailure(request_id, error):
                call = self._complete_call(request_id)
                if not call.discarded and not call.run_callbacks(RpcFailure, error):
                    self.failed.emit(error)
            case _:
                assert_never(received)

    def _complete_call(self, request_id: int) -> RpcCall[Any]:
        """Remove and return the pending call `request_id`, and send the call that waits for its queue."""
        call = self._pending_calls.pop(request_id)
        next_call = self._latest_calls.pop(call.request.queue_name, call)
        if next_call is not call:
            self._latest_calls[call.request.queue_name] = next_call
            self._send_call(next_call)
        return call

    def _restart_server(self) -> None:
        """Fail every unfinished call, and start a new server unless `MAX_RESTARTS` is reached."""
        calls = (*self._pending_calls.values(), *self._latest_calls.values())
        self._pending_calls, self._latest_calls = {call.request.request_id: call for call in calls}, {}
        if can_restart := self._restart_count < MAX_RESTARTS:
            self._restart_count += 1
            self._server = self._start_server()
        for request_id in list(self._pending_calls):
            self._handle_message(RpcFailure(request_id, Message("ui.server_stopped")))
        if can_restart:
            self.restarted.emit()
