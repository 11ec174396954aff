"""What is stored: the database, copies of enrolled scans, models, runs and the cache.

Each module holds the functions for one kind of thing, and they take the `Workspace` first.
"""

from face3d_gui.workspace.workspace import Workspace

__all__ = ["Workspace"]
