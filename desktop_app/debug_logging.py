"""Debug output, enabled by the environment variable `LEAFMARK_DEBUG`."""

import logging
import os


def configure_logging() -> None:
    """Send the `desktop_app` logger's records and tracebacks to stderr if `LEAFMARK_DEBUG` is set."""
    logger = logging.getLogger("desktop_app")
    if os.environ.get("LEAFMARK_DEBUG") and not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(name)s: %(message)s"))
        logger.addHandler(handler)
        logger.setLevel(logging.DEBUG)
