"""The child process that runs parsers for `ReaderPool`."""

import sys
import time

from desktop_app.child_process import Channel
from desktop_app.errors import LeafmarkError
from desktop_app.readers import read_file
from desktop_app.readers.protocol import ReadProgress, ReadReply, ReadRequest, ReadResult
from desktop_app.readers.source import convert_parser_errors
from desktop_app.text.blocks import Part
from desktop_app.text.passages import Passage, split_passages

# Each thread of these pools reserves memory, which counts against the memory limit.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def set_memory_limit(limit: int) -> None:
    """On Linux, make allocations above `limit` bytes fail. The pool also monitors resident memory."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > limit:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would contain document text


def serve_read_requests(channel: Channel[ReadReply, ReadRequest], memory_limit: int) -> None:
    """Answer each `ReadRequest` on `channel` with a `ReadResult`. `memory_limit` is in bytes."""
    set_memory_limit(memory_limit)
    last_report_time = 0.0

    def report_progress() -> None:
        nonlocal last_report_time
        if time.monotonic() - last_report_time > 0.5:
            last_report_time = time.monotonic()
            channel.send_message(ReadProgress())

    while True:
        request = channel.receive_message()
        path, ocr = request.path, request.ocr
        try:
            with convert_parser_errors():
                channel.send_message(
                    ReadResult(
                        path, ocr, [_split_part(part) for part in read_file(path, ocr, report_progress)]
                    )
                )
        except LeafmarkError as error:
            channel.send_message(ReadResult(path, ocr, [], error.message))


def _split_part(part: Part) -> tuple[Part, list[Passage]]:
    passages = split_passages(part)
    part.text, part.blocks = "", []
    return part, passages
