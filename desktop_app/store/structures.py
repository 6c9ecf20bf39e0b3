"""The stored JSON of a document's structure and profile. Add keys with defaults, and never rename one."""

import json
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from desktop_app.text.structure import Profile, Section, Structure, Table


def encode_record(record: Structure | Profile) -> str:
    return json.dumps(record, default=_encode_fields, ensure_ascii=False, separators=(",", ":"))


def decode_profile(encoded: str | None) -> Profile:
    return Profile(**_decode_fields(json.loads(encoded or "{}")))


def decode_structure(encoded: str | None) -> Structure:
    data = json.loads(encoded or "{}")
    return Structure(
        tuple(Section(**section) for section in data.get("sections", ())),
        tuple(Table(**_decode_fields(table)) for table in data.get("tables", ())),
        tuple(map(tuple, data.get("definitions", ()))),
    )


def _encode_fields(record: Any) -> dict[str, Any]:
    assert is_dataclass(record)
    values = ((field, getattr(record, field.name)) for field in fields(record))
    return {
        field.name: value for field, value in values if field.default is MISSING or value != field.default
    }


def _decode_fields(data: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
