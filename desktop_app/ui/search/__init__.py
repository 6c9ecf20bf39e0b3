"""The search page and the quick-search popup."""
