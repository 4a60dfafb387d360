"""Ways to learn of everything that has changed up to now, and the choice among them."""

from ...config import IndexConfig
from ...system import LINUX, vnodes
from .source import ChangeSource


def open_change_source(root: str, config: IndexConfig) -> ChangeSource:
    """Where there is no kqueue, "kqueue" means "auto", so that machines can share settings."""
    try:
        if config.freshness == "kqueue" and (queue := vnodes.open_queue()):
            from .kqueue import KqueueSource

            return KqueueSource(root, config.max_watches, queue)
        if config.freshness != "sweep" and LINUX:
            from .inotify import InotifySource

            return InotifySource(root, config.max_watches)
    except OSError as error:
        kind = "inotify" if LINUX else "kqueue"
        return ChangeSource(f"{kind} is not available: {error.strerror}")
    return ChangeSource()
