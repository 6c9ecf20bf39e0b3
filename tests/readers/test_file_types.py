import pytest

from desktop_app.file_types import get_reader_name, get_type_extensions


@pytest.mark.parametrize(
    ("type_name", "extension"),
    [
        ("word", "dotm"),
        ("excel", "ett"),
        ("slides", "potx"),
        ("mail", "emlx"),
        ("image", "avif"),
        ("pdf", "pdf"),
    ],
)
def test_type_group_contains_only_readable_extensions(type_name, extension):
    extensions = get_type_extensions(type_name)
    assert extension in extensions
    assert all(get_reader_name(f"a.{name}") for name in extensions)
