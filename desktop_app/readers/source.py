"""The input of a reader, and the errors that readers raise."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from desktop_app.errors import LeafmarkError
from desktop_app.file_access import open_shared
from desktop_app.messages import Message
from desktop_app.readers import limits


@dataclass
class ReadContext:
    """The options and resource counters that a file shares with its members."""

    ocr: bool
    on_progress: Callable[[], None]
    size: int  # of the file on disk
    member_count: int = 0
    expanded_bytes: int = 0
    character_count: int = 0
    ocr_page_count: int = 0

    def reserve_expansion(self, size: int) -> None:
        """Count `size` bytes that are about to be decompressed. Raises `LeafmarkError` above the limit."""
        limit = min(
            limits.MAX_EXPANDED_BYTES,
            max(limits.MIN_EXPANSION_LIMIT_BYTES, self.size * limits.MAX_EXPANSION_RATIO),
        )
        if self.expanded_bytes + size > limit:
            raise LeafmarkError(Message("readers.expansion_limit", size=limit // limits.MB))
        self.expanded_bytes += size


@dataclass
class SourceFile:
    """A file on disk, or a member of one."""

    name: str
    file: IO[bytes]
    size: int
    context: ReadContext
    depth: int = 0

    def check_size(self, limit: int) -> None:
        if self.size > limit:
            raise make_size_error(limit)

    def read_bytes(self, limit: int = limits.MAX_FILE_BYTES) -> bytes:
        self.check_size(limit)
        self.file.seek(0)
        return self.file.read()

    def read_head(self, byte_count: int) -> bytes:
        self.file.seek(0)
        head = self.file.read(byte_count)
        self.file.seek(0)
        return head


@contextlib.contextmanager
def open_source(
    path: str, ocr: bool = False, on_progress: Callable[[], None] = lambda: None
) -> Iterator[SourceFile]:
    with open_shared(path) as file:
        size = os.fstat(file.fileno()).st_size
        yield SourceFile(os.path.basename(path), file, size, ReadContext(ocr, on_progress, size))


def make_password_error() -> LeafmarkError:
    return LeafmarkError(Message("readers.password_protected"))


def make_damaged_error() -> LeafmarkError:
    return LeafmarkError(Message("readers.damaged"))


def make_size_error(limit: int) -> LeafmarkError:
    return LeafmarkError(Message("readers.file_too_large", size=limit // limits.MB))


def make_memory_error() -> LeafmarkError:
    return LeafmarkError(Message("readers.out_of_memory"))


def make_unsupported_error() -> LeafmarkError:
    return LeafmarkError(Message("readers.unsupported_type"))


@contextlib.contextmanager
def convert_parser_errors() -> Iterator[None]:
    """Convert any parser exception to a `LeafmarkError`, without its text, which may quote the document."""
    try:
        yield
    except LeafmarkError, KeyboardInterrupt, SystemExit:
        raise
    except MemoryError as error:
        raise make_memory_error() from error
    except ImportError as error:
        reason = Message("readers.import_failed", name=error.name)
        raise LeafmarkError(reason) from error
    except BaseException as error:  # a panic in a Rust library does not derive from Exception
        if isinstance(error, OSError) and error.filename and error.strerror:
            raise LeafmarkError(Message("readers.open_failed", cause=error.strerror)) from error
        raise make_damaged_error() from error
