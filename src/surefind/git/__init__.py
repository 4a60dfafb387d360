"""Git status, read straight from a repository's files. Nothing here writes or runs a program."""

from .lookup import StatusLookup
from .statuses import GitStatuses

__all__ = ["GitStatuses", "StatusLookup"]
