"""Reads documents that are zip files of XML: Office Open XML, OpenDocument, EPUB and OFD."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from desktop_app.readers import limits
from desktop_app.readers.decoding import decode_with_charset
from desktop_app.readers.source import SourceFile, make_password_error, make_size_error

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}encoding\s*=\s*["'](?!utf-?8)([\w-]+)""", re.IGNORECASE)


class ZipPackage:
    def __init__(self, source: SourceFile) -> None:
        source.check_size(limits.MAX_CONTAINER_BYTES)
        self._context = source.context
        self._zip = zipfile.ZipFile(source.file)
        self.entries = {
            entry.filename.replace("\\", "/").lstrip("/"): entry
            for entry in self._zip.infolist()
            if not entry.is_dir()
        }
        self._entries_by_lowercase_name = {name.lower(): entry for name, entry in self.entries.items()}
        self._checked_names: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries_by_lowercase_name

    def check_entry(self, name: str) -> None:
        """Raise `LeafmarkError` if the entry `name` is encrypted or would exceed the expansion limit."""
        entry = self._entries_by_lowercase_name[name.lower()]
        if entry.flag_bits & 1:
            raise make_password_error()
        if entry.filename not in self._checked_names:
            self._context.reserve_expansion(entry.file_size)
            self._checked_names.add(entry.filename)

    def read_entry(self, name: str) -> bytes:
        self.check_entry(name)
        entry = self._entries_by_lowercase_name[name.lower()]
        if entry.file_size > limits.MAX_FILE_BYTES:
            raise make_size_error(limits.MAX_FILE_BYTES)
        with self._zip.open(entry) as file:
            return file.read(entry.file_size)

    def read_xml(self, name: str) -> Element:
        return parse_xml(self.read_entry(name))

    def get_relationships(self, name: str) -> dict[str, tuple[str, str]]:
        """Return the (type, part name) of each relationship of the Office Open XML part `name`, by id."""
        relationships_name = posixpath.join(
            posixpath.dirname(name), "_rels", posixpath.basename(name) + ".rels"
        )
        links = self.read_xml(relationships_name) if relationships_name in self else ()
        targets = ((link, resolve_reference(name, link.get("Target", ""))) for link in links)
        return {
            link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], target)
            for link, target in targets
            if target in self
        }


def resolve_reference(base: str, reference: str) -> str:
    """Return the entry name that `reference` resolves to, relative to the entry `base`."""
    joined = posixpath.join("/", posixpath.dirname(base), unquote(reference.strip().replace("\\", "/")))
    return posixpath.normpath(joined).lstrip("/")


def parse_xml(data: bytes | str) -> Element:
    """Return the root of `data` without namespaces, which differ between versions of a format.

    Relationship attributes keep their prefix, as in "r:id".
    """
    if isinstance(data, bytes) and (declaration := _DECLARED_ENCODING.match(data)):
        data = decode_with_charset(data, declaration[1].decode())  # expat has no multibyte encodings
    root = ElementTree.fromstring(data)
    for element in root.iter():
        element.tag = _strip_namespace(element.tag)
        if element.keys():
            element.attrib = {_strip_namespace(name): value for name, value in element.items()}
    return root


@lru_cache(maxsize=4096)
def _strip_namespace(name: str) -> str:
    namespace, _, local_name = name.rpartition("}")
    return (
        f"r:{local_name}"
        if namespace.endswith("/relationships") and "/package/" not in namespace
        else local_name
    )


def iter_texts(root: Element, *tags: str) -> Iterator[str]:
    """Yield the full text of each element under `root` that has one of `tags`."""
    return ("".join(element.itertext()) for element in root.iter() if element.tag in tags)
