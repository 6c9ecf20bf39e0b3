"""Typed calls from the window to the `Library`, which runs in a child process."""
