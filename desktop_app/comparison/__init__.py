"""Recognizes, orders and compares the versions of a document."""
