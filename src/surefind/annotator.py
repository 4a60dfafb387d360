"""What marks a page of results."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from .cancel import Budget
from .results import GitStatus, Match
from .system.stamps import Stamp


class PageFile(msgspec.Struct):
    """One file of a page, with those of its matches that are on the page."""

    absolute: str
    matches: Sequence[Match] = ()
    offsets: Sequence[int] = ()  # where each match's line starts, in bytes of the decoded text
    git_status: GitStatus | None = None
    stamp: Stamp | None = None  # when its matches were read, which spares a cache its own stat


class Annotator(Protocol):
    def annotate(self, page: Sequence[PageFile], budget: Budget) -> list[str]:
        """Mark the files and matches in place. Returns a warning for what could not be told."""
