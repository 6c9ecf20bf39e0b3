"""Retrieves and ranks passages for a question, several from one document if need be."""
