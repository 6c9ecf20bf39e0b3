"""The SQLite databases, which are the source of truth, and the indexes derived from them."""
