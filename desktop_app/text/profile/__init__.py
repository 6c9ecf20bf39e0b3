"""Derives what a person would call a document by, from its opening text and its file name."""
