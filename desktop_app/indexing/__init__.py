"""The indexing pipeline: watching, scanning, extraction, embedding and maintenance."""
