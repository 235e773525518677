"""Files in, reports out."""

from lagwise._app.reading import read, read_panel

__all__ = ["read", "read_panel"]
