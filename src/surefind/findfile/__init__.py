"""Search by name under a wide root, past unreadable directories, saying what was covered."""

from .filesystem import FileSystem
from .search import find_file
from .text import render_find
from .walk import FindProgress, FindResult

__all__ = ["FileSystem", "FindProgress", "FindResult", "find_file", "render_find"]
