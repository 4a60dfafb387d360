"""What is defined where: by a parser for outlines, and by line rules for a cheap mark."""

from .entries import Entry, NoOutlineError, Role
from .marking import DefinitionMarks, can_tell_definitions
from .outlines import SYMBOLS, Symbols

__all__ = [
    "SYMBOLS",
    "DefinitionMarks",
    "Entry",
    "NoOutlineError",
    "Role",
    "Symbols",
    "can_tell_definitions",
]
