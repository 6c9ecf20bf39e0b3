"""Extracts located text from files. `file_types.py` maps each extension to a module of `formats/`."""

from collections.abc import Callable

from desktop_app.readers import registry
from desktop_app.readers.source import convert_parser_errors, open_source
from desktop_app.text.blocks import Part


def read_file(path: str, ocr: bool = False, on_progress: Callable[[], None] = lambda: None) -> list[Part]:
    """Return the `Part` of the file at `path`, followed by one for each member.

    Raises `LeafmarkError` if nothing can be read. `on_progress` is called before each page and member. The
    parsers run in the calling process; `ReaderPool` runs them in child processes that can be killed.
    """
    from desktop_app.text.analysis import analyze_part  # imports numpy, which the pool does not need

    with convert_parser_errors(), open_source(path, ocr, on_progress) as source:
        parts = registry.read_source(source)
    for part in parts:
        on_progress()
        analyze_part(part, part.member or path)
    return parts
