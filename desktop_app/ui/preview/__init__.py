"""Shows a document around a hit or a citation."""
