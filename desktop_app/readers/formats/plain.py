"""Plain text and source code."""

from desktop_app.readers.decoding import read_text
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Block, Part
from desktop_app.text.structure_lexicon import get_words


def read_parts(source: SourceFile) -> list[Part]:
    text = read_text(source)
    _, dot, extension = source.name.lower().rpartition(".")
    is_prose = not dot or extension in get_words("prose_extensions")
    return [Part(text, [Block(0, len(text))], verbatim=True, is_prose=is_prose)]
