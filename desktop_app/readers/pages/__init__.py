"""Page layout, OCR, and page images for the preview."""
