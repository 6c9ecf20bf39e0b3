"""Serves the library to other assistants, over the Model Context Protocol."""

from desktop_app.mcp.server import build_server, serve_stdio

__all__ = ["build_server", "serve_stdio"]
