"""Tar archives, uncompressed or compressed with gzip, bzip2, xz or Zstandard."""

import functools
import tarfile

from desktop_app.errors import LeafmarkError
from desktop_app.readers import limits
from desktop_app.readers.formats.archive import decode_member_name
from desktop_app.readers.members import MemberReader
from desktop_app.readers.source import SourceFile, convert_parser_errors
from desktop_app.text.blocks import Part


def read_parts(source: SourceFile) -> list[Part]:
    source.check_size(limits.MAX_CONTAINER_BYTES)
    members = MemberReader(source)
    source.file.seek(0)
    with tarfile.open(fileobj=source.file, encoding="utf-8", errors="surrogateescape") as archive:
        try:
            with convert_parser_errors():
                _add_members(source, archive, members)
        except LeafmarkError as error:  # the members before the error are kept
            return members.build_parts(Part(problem=error.message))
    return members.build_parts(Part())


def _add_members(source: SourceFile, archive: tarfile.TarFile, members: MemberReader) -> None:
    for entry in archive:
        # A skipped entry is decompressed too, so every entry counts toward the limit.
        source.context.reserve_expansion(entry.size + tarfile.BLOCKSIZE)
        if entry.isfile():  # links and devices are never followed
            members.add_member(
                decode_member_name(entry.name.encode("utf-8", "surrogateescape")),
                entry.size,
                functools.partial(_extract_entry, archive, entry),
                entry.mtime if 0 < entry.mtime < limits.MAX_TIMESTAMP else None,
                is_reserved=True,
            )
        if members.is_full:
            return


def _extract_entry(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(entry)
    assert file is not None
    return file.read()
