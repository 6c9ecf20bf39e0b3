"""Shared parts of the Office Open XML formats: drawings, charts and embedded files."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from desktop_app.file_types import get_reader_name
from desktop_app.readers.equations import format_omml
from desktop_app.readers.inline_marks import Run, decode_symbols, join_runs
from desktop_app.readers.members import MemberReader
from desktop_app.readers.office.zip_package import ZipPackage, iter_texts
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part

DRAWING_TYPES = ("drawing", "chart", "chartEx", "diagramData", "chartUserShapes")
_MIN_SCAN_BYTES = 20_000
_MAX_SCANNED_DOCUMENT_CHARACTERS = 100


def find_main_part(package: ZipPackage, default_name: str) -> str:
    return next(
        (name for kind, name in package.get_relationships("").values() if kind == "officeDocument"),
        default_name,
    )


def get_paragraph_text(paragraph: Element) -> str:
    """Return the text of a DrawingML `paragraph`, without slide number fields."""
    return join_runs(_iter_runs(paragraph))


def _iter_runs(parent: Element) -> Iterator[Run]:
    for run in parent:
        if run.tag == "br":
            yield "\n", ""
        elif run.tag in ("oMath", "oMathPara"):
            yield format_omml(run), "math"
        elif run.tag not in ("r", "fld"):
            if run.tag not in ("pPr", "endParaRPr", "Fallback"):
                yield from _iter_runs(run)
        elif run.get("type") != "slidenum":
            text, properties = run.findtext("t", ""), run.find("rPr")
            if properties is None:
                yield text, ""
            elif properties.get("strike", "noStrike") == "noStrike":
                for font in properties.iterfind("latin"):
                    text = decode_symbols(text, font.get("typeface"))
                for font in properties.iterfind("sym"):  # applies only to private use characters
                    text = "".join(
                        decode_symbols(character, font.get("typeface"))
                        if character >= "\uf000"
                        else character
                        for character in text
                    )
                baseline = float(properties.get("baseline", "0").rstrip("%"))
                yield text, "super" if baseline > 0 else "sub" if baseline < 0 else ""


def iter_drawing_text(package: ZipPackage, name: str, depth: int = 0) -> Iterator[str]:
    """Yield the paragraphs and series labels of the drawing, SmartArt diagram or chart part `name`."""
    root = package.read_xml(name)
    yield from map(get_paragraph_text, root.iter("p"))
    labels = (
        label for element in root.iter() if element.tag in ("tx", "cat") for label in iter_texts(element, "v")
    )
    yield ", ".join(dict.fromkeys(labels))
    for kind, target in dict.fromkeys(package.get_relationships(name).values()):
        if kind in DRAWING_TYPES and depth < 2:
            yield from iter_drawing_text(package, target, depth + 1)


def add_embedded_parts(source: SourceFile, package: ZipPackage, document_part: Part) -> list[Part]:
    """Return `document_part` and its embedded documents, plus its images if it has almost no text."""
    members = MemberReader(source)
    charts = [name for name in package.entries if "/charts/" in name]
    chart_data = {target for chart in charts for _, target in package.get_relationships(chart).values()}
    for name, entry in package.entries.items():
        is_embedded = "/embeddings/" in name and name not in chart_data
        is_scan = (
            len(document_part.text) < _MAX_SCANNED_DOCUMENT_CHARACTERS
            and "/media/" in name
            and entry.file_size > _MIN_SCAN_BYTES
        )
        if (is_embedded or is_scan) and get_reader_name(name):
            members.add_bytes(name.rpartition("/")[2], package.read_entry(name))
    return members.build_parts(document_part)
