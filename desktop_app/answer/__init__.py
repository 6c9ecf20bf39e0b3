"""Answer construction: evidence selection, quoting, generation and claim verification."""
