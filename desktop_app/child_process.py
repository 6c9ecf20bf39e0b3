"""Child processes that can be killed, and that never outlive their parent.

`multiprocessing` would import the caller's main script again, which breaks any program that uses
`Library` without a `__main__` guard. These children start from this module instead.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any, Self, overload

FROZEN_FLAG = "--leafmark-child"
_PR_SET_PDEATHSIG = 1
_LOW_PRIORITY_NICENESS = 10
_GC_ALLOCATION_THRESHOLD = 50_000
_CLOSED = object()


class ChannelClosedError(Exception):
    """The process at the other end of the channel has exited or closed it."""


class Channel[Sent = Any, Received = Any]:
    """Sends pickled `Sent` messages to another process and receives `Received` ones. Thread-safe."""

    def __init__(self, outgoing: IO[bytes]) -> None:
        self._outgoing = outgoing
        self._send_lock = threading.Lock()
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def send_message(self, item: Sent) -> None:
        self._write_item(item)

    def _write_item(self, item: object) -> None:
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        try:
            with self._send_lock:
                self._outgoing.write(data)
                self._outgoing.flush()
        except (OSError, ValueError) as error:
            raise ChannelClosedError from error

    def receive_message(self, timeout: float | None = None) -> Received:
        """Return the next message.

        Raises `TimeoutError` after `timeout` seconds, or `ChannelClosedError` if the channel is closed and
        no message remains.
        """
        try:
            item = self._inbox.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError from None
        if item is _CLOSED:
            self._inbox.put(_CLOSED)
            raise ChannelClosedError
        return item

    def has_message(self) -> bool:
        return not self._inbox.empty()

    def _read_messages(self, incoming: IO[bytes], on_event: Callable[[], None]) -> None:
        try:
            with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self._inbox.put(pickle.load(incoming))
                    on_event()
        finally:
            self._inbox.put(_CLOSED)
            on_event()


class ChildProcess[Sent = Any, Received = Any](Channel[Sent, Received]):
    """Runs `target(channel, *args)` in a new process, and is the parent's end of that channel.

    `target` is a top-level function, or "module:function" if the parent must not import the module.
    `on_event` is called on the listener thread when a message arrives or the process exits.
    """

    @overload
    def __init__[*Args](
        self,
        target: Callable[[Channel[Received, Sent], *Args], object],
        *args: *Args,
        env: Mapping[str, str] | None = ...,
        low_priority: bool = ...,
        on_event: Callable[[], None] = ...,
    ) -> None: ...

    @overload
    def __init__(
        self,
        target: str,
        *args: object,
        env: Mapping[str, str] | None = ...,
        low_priority: bool = ...,
        on_event: Callable[[], None] = ...,
    ) -> None: ...

    def __init__(  # type: ignore[misc]  # mypy cannot match `*Args` to this signature
        self,
        target: Callable[..., object] | str,
        *args: Any,
        env: Mapping[str, str] | None = None,
        low_priority: bool = False,
        on_event: Callable[[], None] = lambda: None,
    ) -> None:
        # Sent by name, so that the child lowers its priority before it imports the module.
        target_name = target if isinstance(target, str) else f"{target.__module__}:{target.__name__}"
        start_result: queue.SimpleQueue[OSError | None] = queue.SimpleQueue()
        initialized = threading.Event()

        # PR_SET_PDEATHSIG fires when the starting *thread* exits, so the listener starts the process.
        def run_listener() -> None:
            try:
                self._process = _start_process(env or {})
            except OSError as error:
                start_result.put(error)
                return
            start_result.put(None)
            initialized.wait()
            assert self._process.stdout
            with self._process.stdout:
                self._read_messages(self._process.stdout, on_event)
            self.kill()

        threading.Thread(target=run_listener, name=target_name, daemon=True).start()
        if error := start_result.get():
            raise error
        assert self._process.stdin
        super().__init__(self._process.stdin)
        initialized.set()
        self._write_item((target_name, args, low_priority))

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            self._outgoing.close()

    def shut_down(self, timeout: float) -> None:
        """Send None, which asks the target to return, and kill the process after `timeout` seconds."""
        with contextlib.suppress(ChannelClosedError, subprocess.TimeoutExpired):
            self._write_item(None)
            self._process.wait(timeout)
        self.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def _start_process(env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    frozen = getattr(sys, "frozen", False)
    return subprocess.Popen(
        [sys.executable, FROZEN_FLAG] if frozen else [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Libraries can print document text to stderr.
        stderr=None if os.environ.get("LEAFMARK_DEBUG") else subprocess.DEVNULL,
        # Python and llama.cpp load code from the working directory, so it must not be the user's.
        cwd=Path(sys.executable).parent if frozen else Path(__file__).parent.parent,
        env={**os.environ, **env},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def raise_gc_threshold() -> None:
    """Raise the garbage collection threshold. With the default, collections take a fifth of start-up.

    The threshold is global, so call this only in Leafmark's own processes.
    """
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)


def lower_priority() -> None:
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.setpriority(os.PRIO_PROCESS, 0, max(_LOW_PRIORITY_NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))


def run_child_process() -> None:
    """Run the target that the parent sends on standard input, then exit. The child's entry point."""
    raise_gc_threshold()
    if sys.platform == "linux":
        # Works even while native code holds the GIL, which the listener below cannot.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries print to stdout, so the channel uses duplicated file descriptors.
    incoming = os.fdopen(os.dup(0), "rb")
    channel: Channel = Channel(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    target, args, low_priority = pickle.load(incoming)
    if low_priority:
        lower_priority()

    def listen_until_closed() -> None:
        channel._read_messages(incoming, lambda: None)
        os._exit(0)

    threading.Thread(target=listen_until_closed, daemon=True).start()
    module, function = target.split(":")
    with contextlib.suppress(ChannelClosedError):
        getattr(importlib.import_module(module), function)(channel, *args)
    os._exit(0)


if __name__ == "__main__":
    # Import this module by name, so that targets catch the exception class that the channel raises.
    from desktop_app import child_process

    child_process.run_child_process()
