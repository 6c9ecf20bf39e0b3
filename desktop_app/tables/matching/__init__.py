"""Finds the mentions of a table's headers, cells and names in a question."""
