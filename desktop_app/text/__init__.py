"""Pure text functions and the document model: normalization, terms, sentences and passages."""
