"""7z archives. Members are decompressed in one pass, because a solid archive has no random access."""

import io

import py7zr
from py7zr.io import Py7zIO, WriterFactory

from desktop_app.errors import LeafmarkError
from desktop_app.file_types import get_reader_name
from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.members import MemberReader
from desktop_app.readers.source import SourceFile, convert_parser_errors, make_password_error
from desktop_app.text.blocks import Part


class _MemberBuffer(Py7zIO):
    """Buffers one member and passes it to `factory` on close. Unreadable content is discarded."""

    def __init__(self, factory: _MemberFactory, name: str) -> None:
        self._factory, self._name = factory, name
        self._buffer, self._size = io.BytesIO(), 0
        self._is_supported = get_reader_name(name.rpartition("/")[2]) is not None

    def write(self, s: bytes | bytearray) -> int:
        self._factory.context.reserve_expansion(len(s))
        self._size += len(s)
        if self._is_supported and self._size <= limits.MAX_FILE_BYTES:
            self._buffer.write(s)
        return len(s)

    def close(self) -> None:
        if not self._buffer.closed:
            data = self._buffer.getvalue()
            self._buffer.close()
            self._factory.add_member(self._name, self._size, data)

    def read(self, size: int | None = None) -> bytes:
        return self._buffer.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._buffer.seek(offset, whence)

    def flush(self) -> None:
        self._buffer.flush()

    def size(self) -> int:
        return self._size


class _MemberFactory(WriterFactory):
    def __init__(self, source: SourceFile, archive: py7zr.SevenZipFile, members: MemberReader) -> None:
        self.context, self._members = source.context, members
        self._entries = {entry.filename: entry for entry in archive.list()}

    def create(self, filename: str) -> Py7zIO:
        return _MemberBuffer(self, filename)

    def add_member(self, name: str, size: int, data: bytes) -> None:
        entry = self._entries.get(name)
        if entry is None:
            self._members.add_member(name, size, lambda: data, is_reserved=True)
        elif size == entry.uncompressed:  # otherwise decompression failed, and its error follows
            date = entry.creationtime.timestamp() if entry.creationtime else None
            self._members.add_member(name, size, lambda: data, date, is_reserved=True)


def read_parts(source: SourceFile) -> list[Part]:
    source.check_size(limits.MAX_CONTAINER_BYTES)
    source.file.seek(0)
    members = MemberReader(source)
    try:
        archive = py7zr.SevenZipFile(source.file)
    except py7zr.PasswordRequired as error:
        raise make_password_error() from error
    with archive:
        if archive.needs_password():
            raise make_password_error()
        try:
            with convert_parser_errors():
                _extract_members(archive, _MemberFactory(source, archive, members))
        except LeafmarkError as error:  # the members before the error are kept
            return members.build_parts(Part(problem=error.message))
    return members.build_parts(Part())


def _extract_members(archive: py7zr.SevenZipFile, factory: _MemberFactory) -> None:
    try:
        archive.extract(
            targets={entry.filename for entry in archive.list() if not entry.is_symlink}, factory=factory
        )
    except py7zr.UnsupportedCompressionMethodError as error:
        raise LeafmarkError(Message("readers.unsupported_compression")) from error
