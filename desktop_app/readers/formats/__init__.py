"""One module for each format, with `read_parts(source) -> list[Part]`."""
