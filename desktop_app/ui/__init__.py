"""The Qt interface. The `Library` runs in a child process (see `rpc`), which does not load Qt."""


def run(show_popup: bool = False, hidden: bool = False) -> int:
    """Open the window, or raise the one that is already open, and return the exit status."""
    from desktop_app.ui.launch import launch_window

    return launch_window(show_popup, hidden)
