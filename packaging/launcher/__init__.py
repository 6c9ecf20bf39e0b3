"""The installation steps that bootstrap.py runs."""
