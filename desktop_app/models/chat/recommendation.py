"""Recommends the catalog's chat model that fits the machine's memory."""

import psutil

from desktop_app.models.catalog import CatalogEntry, load_catalog_entries

# The KV cache, llama.cpp's buffers, the embedder, the reranker and the window. This is an estimate.
_OVERHEAD_BYTES = 1_500_000_000
_MAX_MEMORY_SHARE = 0.6  # the remainder is for the operating system and other programs


def recommend_chat_model(total_memory_bytes: int | None = None) -> CatalogEntry | None:
    """Return the default chat model if it fits in memory, else the largest one that fits, else None.

    A model larger than the default is not recommended, because memory does not show that the CPU is fast
    enough for it. `total_memory_bytes` defaults to this machine's physical memory.
    """
    if total_memory_bytes is None:
        total_memory_bytes = psutil.virtual_memory().total
    max_size = total_memory_bytes * _MAX_MEMORY_SHARE - _OVERHEAD_BYTES
    fitting = [entry for entry in load_catalog_entries() if entry.role == "chat" and entry.size <= max_size]
    return max(fitting, key=lambda entry: (entry.default, entry.size), default=None)
