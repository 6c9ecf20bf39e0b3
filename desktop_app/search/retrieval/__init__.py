"""Document filtering, and keyword and vector retrieval."""
