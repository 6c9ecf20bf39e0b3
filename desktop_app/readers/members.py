"""Reads the members of a container: archive entries and mail attachments."""

import dataclasses
import io
from collections import Counter
from collections.abc import Callable

from desktop_app.errors import LeafmarkError
from desktop_app.file_types import get_reader_name
from desktop_app.messages import Message
from desktop_app.readers import limits, registry
from desktop_app.readers.part_writer import make_single_line
from desktop_app.readers.source import (
    SourceFile,
    convert_parser_errors,
    make_size_error,
    make_unsupported_error,
)
from desktop_app.text.blocks import Part
from desktop_app.text.excluded_names import is_excluded_by_default


class MemberReader:
    """Collects the parts of one container's members. A member that fails keeps its name and a reason."""

    def __init__(self, container: SourceFile) -> None:
        self._container = container
        self._context = container.context
        self._path_counts: Counter[str] = Counter()
        self._parts: list[Part] = []
        self._problem: str | None = None

    @property
    def is_full(self) -> bool:
        """Whether a limit was reached, so that further members are ignored."""
        return self._problem is not None

    def add_member(
        self,
        name: str,
        size: int,
        load_bytes: Callable[[], bytes],
        date: float | None = None,
        *,
        is_reserved: bool = False,
    ) -> None:
        """Read the member `name`. `load_bytes` is called only for a supported type and `size`.

        `is_reserved` means that the caller has already counted `size` toward the expansion limit.
        """

        def read_member(member: SourceFile) -> list[Part]:
            if get_reader_name(member.name) is None:
                raise make_unsupported_error()
            if size > limits.MAX_FILE_BYTES:
                raise make_size_error(limits.MAX_FILE_BYTES)
            if not is_reserved:
                self._context.reserve_expansion(size)
            data = load_bytes()
            return registry.read_source(dataclasses.replace(member, file=io.BytesIO(data), size=len(data)))

        self.add_parsed_member(name, read_member, date)

    def add_parsed_member(
        self, name: str, read_member: Callable[[SourceFile], list[Part]], date: float | None
    ) -> None:
        """Add a member that its container parses. `read_member` receives a `SourceFile` without content."""
        components = [
            component
            for component in make_single_line(name).replace("\\", "/").split("/")
            if component.strip(".")
        ]
        if not components or any(map(is_excluded_by_default, components)) or self.is_full:
            return
        self._context.member_count += 1
        if (
            self._context.member_count > limits.MAX_MEMBERS
            or self._context.character_count > limits.MAX_CHARACTERS
        ):
            self._problem = Message("readers.member_limit")
            return
        self._context.on_progress()
        try:
            with convert_parser_errors():
                parts = read_member(self._create_source(components[-1]))
        except LeafmarkError as error:
            parts = [Part(problem=error.message)]
        self._context.character_count += len(parts[0].text)
        path = self._make_unique_path("/".join(components))
        for part in parts:
            part.member = f"{path}/{part.member}" if part.member else path
            part.date = part.date or date
        self._parts += parts

    def add_bytes(self, name: str, data: bytes, date: float | None = None) -> None:
        self.add_member(name, len(data), lambda: data, date)

    def build_parts(self, container_part: Part) -> list[Part]:
        """Return `container_part`, followed by the parts of the members."""
        container_part.problem = container_part.problem or self._problem
        return [container_part, *self._parts]

    def _create_source(self, name: str) -> SourceFile:
        if self._container.depth >= limits.MAX_NESTING_DEPTH:
            raise LeafmarkError(Message("readers.nesting_limit", depth=limits.MAX_NESTING_DEPTH))
        return SourceFile(name, io.BytesIO(), 0, self._context, self._container.depth + 1)

    def _make_unique_path(self, path: str) -> str:
        self._path_counts[path] += 1
        if self._path_counts[path] == 1:
            return path
        stem, dot, extension = path.rpartition(".")
        count = self._path_counts[path]
        return self._make_unique_path(f"{stem} ({count}).{extension}" if dot else f"{path} ({count})")


def make_mail_file_name(subject: str, extension: str) -> str:
    """Return a member name for a mail with `subject`, which has no file name."""
    stem = make_single_line(subject.replace("/", " ").replace("\\", " ")).lstrip(".~#")[:80].strip()
    return f"{stem or 'message'}.{extension}"
