"""Derives a document's section tree from its headings, numbering and layout, in any format."""
