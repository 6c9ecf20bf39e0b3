"""The models that Leafmark offers, from resources/models.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import get_args

from desktop_app.paths import get_resource_path
from desktop_app.results import Role

ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True)
class CatalogEntry:
    """Catalog metadata of a model. A field that is None is read from the model's own files."""

    role: str
    name: str
    default: bool = False
    languages: tuple[str, ...] = ()
    size: int = 0
    licence: str = ""
    tested: bool = False
    window: int | None = None
    query_prefix: str | None = None
    passage_prefix: str | None = None
    weight: float = 1.0
    file: str | None = None
    revision: str | None = None
    sha256: str | None = None


@cache
def load_catalog_entries() -> tuple[CatalogEntry, ...]:
    models = tomllib.loads(get_resource_path("models.toml").read_text(encoding="utf-8"))["model"]
    return tuple(CatalogEntry(**{**model, "languages": tuple(model["languages"])}) for model in models)


def get_catalog_entry(role: str, name: str) -> CatalogEntry:
    """Return the catalog entry of `name`, or an entry with default values if it is not listed."""
    return next(
        (
            candidate
            for candidate in load_catalog_entries()
            if (candidate.role, candidate.name) == (role, name)
        ),
        CatalogEntry(role, name),
    )


def resolve_model_name(role: str, name: str | None) -> str:
    """Return `name`, or the name of the default model of `role` if `name` is None."""
    return name or next(
        candidate.name for candidate in load_catalog_entries() if candidate.role == role and candidate.default
    )
