"""Where a name is defined."""

from .answers import DefinedAt, defined_at, find_definitions
from .only import only_definitions

__all__ = ["DefinedAt", "defined_at", "find_definitions", "only_definitions"]
