"""The rules that compose a query from a sequence of mentions."""
