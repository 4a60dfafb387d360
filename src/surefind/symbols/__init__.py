"""What is defined where: by a parser in a worker process, and by line rules for a cheap mark."""

from .entries import CALLABLE_KINDS, OUT_OF_TIME, Entry, NoOutlineError, Role
from .guessing import entries_by_line_rules, looks_defined
from .loading import NO_GRAMMAR, Allowance
from .marking import DefinitionMarks, in_comment_or_string, language_at, mark_definitions
from .needs import MAX_FILE_BYTES, written_forms
from .outlines import SYMBOLS, Symbols, listed, set_is_definition
from .source import as_searched, read_lines

__all__ = [
    "CALLABLE_KINDS",
    "MAX_FILE_BYTES",
    "NO_GRAMMAR",
    "OUT_OF_TIME",
    "SYMBOLS",
    "Allowance",
    "DefinitionMarks",
    "Entry",
    "NoOutlineError",
    "Role",
    "Symbols",
    "as_searched",
    "entries_by_line_rules",
    "in_comment_or_string",
    "language_at",
    "listed",
    "looks_defined",
    "mark_definitions",
    "read_lines",
    "set_is_definition",
    "written_forms",
]
