"""Dispatches a file to its reader module, which is imported on first use."""

import importlib

from desktop_app.file_types import TEXT_READERS, get_reader_name
from desktop_app.readers.format_detection import detect_reader_name
from desktop_app.readers.source import SourceFile, make_unsupported_error
from desktop_app.text.blocks import Part


def read_source(source: SourceFile) -> list[Part]:
    """Return the parts of `source`, read by the module that matches its extension and content."""
    reader_name = get_reader_name(source.name)
    if reader_name is None:
        raise make_unsupported_error()
    if not source.size:
        return [Part()]
    module = reader_name if reader_name in TEXT_READERS else detect_reader_name(source, reader_name)
    parts: list[Part] = importlib.import_module(f"{__package__}.formats.{module}").read_parts(source)
    return parts
