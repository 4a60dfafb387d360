"""Where a name is defined, and what a file defines."""

from .answers import find_definitions, hints_outside_path, outline_of
from .glance import DefinedAt, defined_at

__all__ = ["DefinedAt", "defined_at", "find_definitions", "hints_outside_path", "outline_of"]
