"""Typed references to the server's methods, as in `client.call(remote_library.models.list)`.

mypy checks the method, arguments and result against the real classes. At run time a stub only records
its attribute path, so the window's process does not import the engine.
"""

import threading
from typing import TYPE_CHECKING, cast

from desktop_app.results import OnProgress
from desktop_app.ui.rpc.protocol import RpcPlaceholder

if TYPE_CHECKING:
    from desktop_app.library import Library
    from desktop_app.ui.rpc.procedures import Procedures


class _AttributeStub:
    def __init__(self, *names: str) -> None:
        self._names = names

    def __getattr__(self, name: str) -> _AttributeStub:
        if name.startswith("_"):
            raise AttributeError(name)
        return _AttributeStub(*self._names, name)


def get_method_path(method: object) -> str:
    """Return the dotted path of `method`, an attribute of `remote_library` or `remote_procedures`."""
    if not isinstance(method, _AttributeStub):
        raise TypeError(f"method must be an attribute of remote_library or remote_procedures, not {method!r}")
    return ".".join(method._names)


remote_procedures = cast("Procedures", _AttributeStub())
remote_library: Library = remote_procedures.library
PROGRESS_CALLBACK = cast(OnProgress, RpcPlaceholder.PROGRESS_CALLBACK)
CANCEL_EVENT = cast(threading.Event, RpcPlaceholder.CANCEL_EVENT)
