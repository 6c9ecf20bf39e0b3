"""Resolves the words of a question that name documents."""
