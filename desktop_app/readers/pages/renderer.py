"""Renders page images for the preview in a child process."""

import threading
from collections.abc import Sequence

from desktop_app.child_process import ChannelClosedError, ChildProcess
from desktop_app.errors import LeafmarkError
from desktop_app.file_types import get_reader_name
from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.pages.protocol import PageImage, RenderFailure, RenderReply, RenderRequest
from desktop_app.text.blocks import Box
from desktop_app.text.passages import Passage


def is_renderable(kind: str) -> bool:
    """Return whether pages can be rendered for files with the extension `kind`."""
    return get_reader_name(f".{kind}") in ("pdf", "image")


class PageRenderer:
    def __init__(self, timeout_seconds: float = limits.RENDER_TIMEOUT_SECONDS) -> None:
        self._timeout_seconds = timeout_seconds
        self._child: ChildProcess[RenderRequest, RenderReply] | None = None
        self._lock = threading.Lock()

    def render_page(
        self,
        path: str,
        page: int | None,
        passages: Sequence[Passage] = (),
        boxes: Sequence[Box] = (),
        marks: Sequence[tuple[int, int]] = (),
        width: int = 1000,
    ) -> PageImage:
        """Return `page` of the file at `path`, `width` pixels wide, with the rectangles of `marks`.

        `marks` are character spans of the document's text, which `passages` must cover.
        """
        with self._lock:
            if self._child is None or not self._child.is_alive:
                self._child = ChildProcess("desktop_app.readers.pages.render_worker:serve_render_requests")
            child = self._child
            try:
                child.send_message(
                    RenderRequest(path, page or 1, list(passages), list(boxes), list(marks), width)
                )
                reply = child.receive_message(self._timeout_seconds)
            except (TimeoutError, ChannelClosedError) as error:
                self.close()
                raise LeafmarkError(Message("readers.render_failed")) from error
        if isinstance(reply, RenderFailure):
            raise LeafmarkError(reply.reason)
        return reply

    def close(self) -> None:
        """Kill the child process, even during a request. The next request starts a new one."""
        child, self._child = self._child, None
        if child:
            child.kill()
