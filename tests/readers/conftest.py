import pytest

from desktop_app.readers import read_file
from desktop_app.text.passages import split_passages


@pytest.fixture
def parts(write_document):
    """Writes a file and reads it, checking what every reader promises."""

    def parts(name, content, ocr=False):
        result = read_file(str(write_document(name, content)), ocr)
        for part in result:
            edges = [edge for block in part.blocks for edge in block[:2]]
            assert edges == sorted(edges) and all(0 <= edge <= len(part.text) for edge in edges)
            assert b"\0" not in part.text.encode()
            assert "".join(passage.text for passage in split_passages(part)).strip() == part.text.strip()
        return result

    return parts


@pytest.fixture
def text(parts):
    return lambda name, content, ocr=False: parts(name, content, ocr)[0].text


@pytest.fixture
def passages(parts):
    return lambda name, content, ocr=False: split_passages(parts(name, content, ocr)[0])


@pytest.fixture
def rows(passages):
    """A function that returns each table row of a file, labelled with its headers."""
    return lambda name, content: [passage.shown for passage in passages(name, content) if passage.headers]
