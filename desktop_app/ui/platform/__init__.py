"""Integration with the operating system: opening files, autostart and the global hotkey."""
