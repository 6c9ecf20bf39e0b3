"""Query planning (`query/`), retrieval (`retrieval/`), and fusion and reranking (`ranking/`)."""
