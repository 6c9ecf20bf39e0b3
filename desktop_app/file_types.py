"""The file types that Leafmark reads: the reader of each extension, and the groups of the `type:` filter."""

# A module of `readers/formats/`, and the extensions (single or double) or whole file names that it reads.
_READER_EXTENSIONS = {
    "plain": """
        txt text log rst adoc asciidoc org tex bib srt vtt ass lrc ini cfg conf toml yaml yml properties py
        pyi js mjs cjs jsx ts tsx vue svelte java kt kts scala groovy gradle c h cc cpp cxx hpp cs go rs
        swift m mm rb php pl pm lua r jl dart hs ml ex exs erl clj lisp el vb vbs bas pas f90 asm sas do sql
        sh bash zsh fish bat cmd ps1 css scss less proto graphql tf cmake diff patch po ris enw nfo wiki
        textile readme license licence copying notice changelog changes authors todo makefile dockerfile""",
    "markdown": "md markdown mdown mkd mdx rmd qmd",
    "pdf": "pdf",
    "word": "doc docx docm dot dotx dotm wps wpt",
    "slides": "ppt pptx pptm pps ppsx ppsm pot potx potm dps dpt",
    "sheets": "xls xlsx xlsm xlsb xlt xltx xltm et ett",
    "delimited": "csv tsv tab",
    "opendocument": "odt ott ods ots odp otp odg fodt fods fodp",
    "rtf": "rtf",
    "epub": "epub",
    "ofd": "ofd",
    "web": "html htm xhtml shtml",
    "markup": "xml opml fb2",
    "data": "json jsonl ndjson geojson",
    "notebook": "ipynb",
    "mail": "eml emlx mht mhtml",
    "mbox": "mbox mbx",
    "outlook": "msg oft",
    "tnef": "tnef winmail.dat",
    "archive": "zip",
    "tar": "tar tgz tbz tbz2 txz tzst tar.gz tar.bz2 tar.xz tar.zst",
    "seven_zip": "7z",
    "image": "png jpg jpeg jfif tif tiff bmp gif webp avif heic heif",
}
_READER_BY_EXTENSION = {
    extension: reader for reader, extensions in _READER_EXTENSIONS.items() for extension in extensions.split()
}
# Readers whose input is plain text, so the content is never checked for another format.
TEXT_READERS = ("plain", "markdown")


def _build_group(*readers: str, extra: str = "") -> tuple[str, ...]:
    """Return the extensions of `readers`, followed by the space-separated extensions in `extra`."""
    return tuple(" ".join([*(_READER_EXTENSIONS[reader] for reader in readers), extra]).split())


_TYPE_GROUPS = {
    ("word",): _build_group("word", "rtf", extra="odt ott fodt"),
    ("sheet", "excel", "spreadsheet"): _build_group("sheets", "delimited", extra="ods ots fods"),
    ("slides", "powerpoint"): _build_group("slides", extra="odp otp fodp"),
    ("mail", "email"): _build_group("mbox", "outlook", extra="eml emlx"),
    ("image", "picture"): _build_group("image"),
    ("text",): _build_group("markdown", extra="txt text log rst adoc asciidoc org nfo wiki textile"),
    ("markdown",): _build_group("markdown"),
    ("web",): _build_group("web", extra="mht mhtml"),
    ("jpg", "jpeg"): ("jpg", "jpeg", "jfif"),
}
_EXTENSIONS_BY_TYPE = {name: extensions for names, extensions in _TYPE_GROUPS.items() for name in names}


def get_reader_name(file_name: str) -> str | None:
    """Return the name of the reader module for the extension of `file_name`, or None if it is unsupported."""
    *_, stem, extension = f".{file_name.lower()}".rsplit(".", 2)
    return _READER_BY_EXTENSION.get(extension) or _READER_BY_EXTENSION.get(f"{stem}.{extension}")


def get_type_extensions(type_name: str) -> tuple[str, ...]:
    """Return the extensions that `type:` matches for the lowercase `type_name`, a group or an extension."""
    return _EXTENSIONS_BY_TYPE.get(type_name, (type_name,))
