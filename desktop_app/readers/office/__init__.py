"""Shared parsers for word processor, spreadsheet and presentation formats."""
