"""The Library page: watched folders, indexing progress and skipped files."""
