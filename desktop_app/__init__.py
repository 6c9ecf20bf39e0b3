"""Leafmark: search your folders and get answers with checked citations. Start from `Library`."""

import os
from typing import TYPE_CHECKING, Any

# These libraries send telemetry unless it is disabled before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from desktop_app.errors import LeafmarkError

if TYPE_CHECKING:
    from desktop_app.library import Library

__version__ = "0.1.0"
__all__ = ["LeafmarkError", "Library"]


def __getattr__(name: str) -> Any:
    # Imported lazily: child processes and `--help` import this package but do not need `Library`.
    if name == "Library":
        from desktop_app.library import Library

        return Library
    raise AttributeError(name)
