"""Query parsing, analysis and planning."""
