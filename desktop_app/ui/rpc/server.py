"""The child process that owns the window's `Library`.

Loading a tokenizer, a model or LanceDB holds the GIL for up to a second, so a thread would block the GUI.
"""

import inspect
import operator
import sys
import threading
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, assert_never

from desktop_app.child_process import Channel
from desktop_app.errors import LeafmarkError, UserDataError
from desktop_app.messages import Message
from desktop_app.results import Progress
from desktop_app.ui.rpc.procedures import Procedures
from desktop_app.ui.rpc.protocol import (
    MAIN_QUEUE,
    RpcCancel,
    RpcClientMessage,
    RpcFailure,
    RpcPlaceholder,
    RpcProgress,
    RpcRequest,
    RpcResult,
    RpcServerMessage,
    RpcShutdown,
    RpcState,
    RpcStateFailure,
    RpcStreamItem,
    RpcVisibility,
)

if TYPE_CHECKING:
    from desktop_app.library import Library

BUSY_POLL_SECONDS, IDLE_POLL_SECONDS, HIDDEN_POLL_SECONDS = 0.5, 1.5, 15.0


def run_server(channel: Channel, data_directory: str) -> None:
    from desktop_app.library import Library

    sys.setswitchinterval(0.001)  # incremental search shares the GIL with previews and status polling
    try:
        library = Library(data_directory)
        channel.send_message(RpcState(library.status(), library.settings))
    except Exception as error:
        channel.send_message(RpcStateFailure(_describe_error(error), isinstance(error, UserDataError)))
        return
    with library:
        _RpcServer(channel, library).serve_requests()


def _describe_error(error: Exception) -> str:
    if isinstance(error, LeafmarkError):
        return error.message
    traceback.print_exception(error)
    return Message("ui.unexpected_error", cause=str(error) or type(error).__name__)


class _RpcServer:
    def __init__(self, channel: Channel, library: Library) -> None:
        self._channel, self._library = channel, library
        self._procedures = Procedures(library)
        self._executors: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._cancel_events: dict[int, threading.Event] = {}
        self._poll_requested = threading.Event()
        self._is_window_visible = True
        self._is_closing = False

    def serve_requests(self) -> None:
        threading.Thread(target=self._poll_state, daemon=True).start()
        while not self._is_closing:
            self._handle_message(self._channel.receive_message())
        for cancel_event in list(self._cancel_events.values()):
            cancel_event.set()
        self._executors[MAIN_QUEUE].shutdown()  # waits for pending writes of conversations and settings

    def _handle_message(self, received: RpcClientMessage) -> None:
        match received:
            case RpcRequest():
                self._cancel_events[received.request_id] = threading.Event()
                self._executors[received.queue_name].submit(self._execute_request, received)
            case RpcCancel(request_id):
                if cancel_event := self._cancel_events.get(request_id):
                    cancel_event.set()
            case RpcVisibility(is_window_visible):
                self._is_window_visible = is_window_visible
                self._poll_requested.set()
            case RpcShutdown():
                self._is_closing = True
            case _:
                assert_never(received)

    def _send_message(self, outgoing: RpcServerMessage) -> None:
        self._channel.send_message(outgoing)

    def _execute_request(self, request: RpcRequest) -> None:
        def send_progress(progress: Progress) -> None:
            self._send_message(RpcProgress(request.request_id, progress))

        substitutes = {
            RpcPlaceholder.PROGRESS_CALLBACK: send_progress,
            RpcPlaceholder.CANCEL_EVENT: self._cancel_events[request.request_id],
        }
        kwargs = {
            name: substitutes[value] if isinstance(value, RpcPlaceholder) else value
            for name, value in request.kwargs.items()
        }
        try:
            result = operator.attrgetter(request.method_path)(self._procedures)(*request.args, **kwargs)
            if inspect.isgenerator(result):
                for value in result:
                    self._send_message(RpcStreamItem(request.request_id, value))
                result = None
            self._send_message(RpcResult(request.request_id, result))
        except Exception as error:
            self._send_message(RpcFailure(request.request_id, _describe_error(error)))
        del self._cancel_events[request.request_id]
        if request.may_change_state:
            self._poll_requested.set()

    def _poll_state(self) -> None:
        """Send the status and settings only when they change, so that an idle window receives no events."""
        last_sent: RpcServerMessage | None = None
        interval = BUSY_POLL_SECONDS
        while True:
            self._poll_requested.wait(interval if self._is_window_visible else HIDDEN_POLL_SECONDS)
            self._poll_requested.clear()
            if self._is_closing:
                return
            try:
                status = self._library.status()
                update: RpcServerMessage = RpcState(status, self._library.settings)
                interval = BUSY_POLL_SECONDS if status.activity else IDLE_POLL_SECONDS
            except Exception as error:
                update = RpcStateFailure(_describe_error(error))
            if update != last_sent:
                self._send_message(update)
                last_sent = update
