"""Converts the English `files.reason` text of index format 1 to coded messages.

The templates are frozen: they are what format 1 stored, whatever the message catalogs say now.
"""

import re
from typing import Any

_TEMPLATES = {
    "readers.crashed": "Its reader crashed. The file may be damaged or too large.",
    "readers.damaged": "Damaged or incomplete. Open it in its own program and save it again.",
    "readers.drm_protected": "Locked by its publisher (DRM), so its text cannot be read.",
    "readers.encrypted_mail": "Encrypted or sealed: only its subject and addresses were read.",
    "readers.expansion_limit": "Too large: it unpacks to more than {size} MB.",
    "readers.file_too_large": "Too large: over the limit of {size} MB. Split it to search its text.",
    "readers.import_failed": "Its reader could not be loaded ({name}). Reinstall Leafmark.",
    "readers.member_limit": "Too large: only its first members were read. Unpack it to search them all.",
    "readers.nesting_limit": "Nested more than {depth} deep. Unpack it to search it.",
    "readers.ocr_page_limit": "Only its first {pages} scanned pages were read.",
    "readers.open_failed": "Could not be opened: {cause}.",
    "readers.out_of_memory": "Too large: reading it took too much memory. Split it to search its text.",
    "readers.page_limit": "Too large: over the limit of {pages} pages. Split it to search its text.",
    "readers.password_protected": "Protected by a password. Save a copy without one to search its text.",
    "readers.pixel_limit": "Too large: over the limit of {count} million pixels.",
    "readers.timeout": "Reading it was stopped after {seconds} seconds. The file may be damaged.",
    "readers.unknown_encoding": "Not text in a known encoding. Save it as UTF-8 to search it.",
    "readers.unreadable_pages": "Damaged: {unread} of {pages} pages could not be read.",
    "readers.unsupported_compression": "Packed by a method that Leafmark lacks. Unpack it to search it.",
    "readers.unsupported_type": "Leafmark does not read this type of file. It is found by its name.",
    "indexing.cloud_placeholder": "It is kept in the cloud, and opening it would download it.",
    "indexing.external_link": (
        "It is a link to a place outside the library. Add the folder that it points to."
    ),
    "indexing.path_inaccessible": "It cannot be opened: {cause}.",
    "indexing.special_file": "It is a device, pipe or socket, not a file.",
}
_NUMERIC_FIELDS = {"count", "depth", "pages", "seconds", "size", "unread"}


def _compile_template(template: str) -> re.Pattern[str]:
    def build_group(field: re.Match[str]) -> str:
        return f"(?P<{field[1]}>{'[0-9.,]+' if field[1] in _NUMERIC_FIELDS else '.*'})"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", build_group, re.escape(template)), re.DOTALL)


_PATTERNS = {code: _compile_template(template) for code, template in _TEMPLATES.items()}
_SEVERAL_PARTS = re.compile(r"([0-9]+) parts could not be read\. (.*)", re.DOTALL)


def parse_reason(text: str) -> dict[str, Any]:
    """Return the `encode_message` form of `text`. Text that matches no template is kept verbatim."""
    if match := _SEVERAL_PARTS.fullmatch(text):
        return _build_encoded_message(
            "indexing.parts_unreadable", count=int(match[1]), first=parse_reason(match[2])
        )
    if reason := _match_template(text):
        return reason
    # A member's name may itself contain the separator.
    for separator in re.finditer(": ", text):
        if reason := _match_template(text[separator.end() :]):
            return _build_encoded_message(
                "indexing.member_problem", member=text[: separator.start()], problem=reason
            )
    return _build_encoded_message("store.uncoded_reason", text=text)


def _match_template(text: str) -> dict[str, Any] | None:
    for code, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(text):
            parameters = {
                name: int(value) if name in _NUMERIC_FIELDS and value.isdigit() else value
                for name, value in match.groupdict().items()
            }
            return _build_encoded_message(code, **parameters)
    return None


def _build_encoded_message(code: str, /, **parameters: object) -> dict[str, Any]:
    return {"code": code, "parameters": parameters}
