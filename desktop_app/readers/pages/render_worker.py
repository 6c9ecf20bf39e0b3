"""The child process that renders pages for `PageRenderer`."""

from desktop_app.child_process import Channel
from desktop_app.errors import LeafmarkError
from desktop_app.readers import limits
from desktop_app.readers.pages.protocol import RenderFailure, RenderReply, RenderRequest
from desktop_app.readers.source import convert_parser_errors
from desktop_app.readers.worker import set_memory_limit


def serve_render_requests(channel: Channel[RenderReply, RenderRequest]) -> None:
    """Answer each `RenderRequest` on `channel` with a `PageImage` or a `RenderFailure`."""
    # Imported here, so that the parent can import this module without loading PDFium and Pillow.
    from desktop_app.readers.pages.rasterizer import rasterize_page

    set_memory_limit(limits.MAX_WORKER_BYTES)
    while True:
        request = channel.receive_message()
        try:
            with convert_parser_errors():
                channel.send_message(rasterize_page(request))
        except LeafmarkError as error:
            channel.send_message(RenderFailure(error.message))
