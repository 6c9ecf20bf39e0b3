"""The parts of the per-document, list and summary operations."""
