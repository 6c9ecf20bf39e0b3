"""Downloading, converting and running models."""
