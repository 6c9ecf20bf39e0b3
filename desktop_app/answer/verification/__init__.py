"""Verification of generated claims against their sources."""
