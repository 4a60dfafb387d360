"""Reads a file as grep does, and parses as little of it as a question needs."""

import codecs
import os
import re
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from ..cancel import Budget
from .entries import Entry, NoOutlineError, in_file_order
from .excerpts import excerpt
from .marking import language_of

if TYPE_CHECKING:
    from .syntax import Syntax

MAX_FILE_BYTES = 2 * 1024 * 1024
_SMALL_FILE_BYTES = 4096

_OUTSIDE_SCRIPTS = re.compile(
    rb'(?:\A|</script>).*?(?:<script\b(?:[^<>"]|"[^"]*")*>|\Z)', re.DOTALL
)

# Each module and name in `syntaxes`, with the file suffixes and whole names that it is for.
_SYNTAXES = {
    "c.C": ".c .h",
    "c.CPP": ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .cu .cuh",
    "javascript.JAVASCRIPT": ".js .jsx .mjs .cjs",
    "javascript.TYPESCRIPT": ".ts .mts .cts .vue .svelte",
    "javascript.TSX": ".tsx",
    "managed.C_SHARP": ".cs .csx",
    "managed.JAVA": ".java",
    "managed.KOTLIN": ".kt .kts",
    "managed.SWIFT": ".swift",
    "scripts.PHP": ".php .phtml",
    "scripts.RUBY": ".rb .rake .gemspec Rakefile Gemfile",
    "scripts.SHELL": ".sh .bash .zsh .ksh .bats .bashrc .zshrc .profile .bash_profile",
    "systems.GO": ".go",
    "systems.RUST": ".rs",
    "python.PYTHON": ".py .pyi .pyw SConstruct SConscript",
}
_BY_NAME = {name: syntax for syntax, names in _SYNTAXES.items() for name in names.split()}


def syntax_name(path: str) -> str | None:
    return _BY_NAME.get(path[path.rfind(".") :]) or _BY_NAME.get(os.path.basename(path))


def as_searched(data: bytes) -> bytes:
    """The bytes that ripgrep searches, and in which it counts lines."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def parse(path: str, text: bytes, budget: Budget) -> list[Entry]:
    """Every entry of a file, in order."""
    from . import sections

    name = syntax_name(path) or ""
    if sections.is_c(path, text):
        return sections.c_entries(text, 1, budget)
    if name.startswith("c."):
        return sections.cpp_entries(text, budget)
    module, _, attribute = name.partition(".")
    syntax: Syntax = getattr(import_module(f"{__package__}.syntaxes.{module}"), attribute)
    if path.endswith((".vue", ".svelte")):
        text = _OUTSIDE_SCRIPTS.sub(lambda found: b"\n" * found[0].count(b"\n"), text)
    line_rules = language_of(path)
    assert line_rules
    return in_file_order(syntax.entries(text, 1, line_rules, budget))


def around(path: str, text: bytes, line_starts: Sequence[int]) -> bytes:
    """As much of the text as gives the entries around those lines. It may be the text itself."""
    name, language = syntax_name(path) or "", language_of(path)
    # Ruby and shell have no brackets by which to check a cut, and PHP and Vue hold HTML.
    has_cuts = not (name.startswith("scripts.") or path.endswith((".vue", ".svelte")))
    if len(text) < _SMALL_FILE_BYTES or not (language and has_cuts):
        return text
    return excerpt(text, line_starts, language, is_python=name == "python.PYTHON")


def require_parser() -> None:
    try:
        import_module("tree_sitter")
    except ImportError as error:
        raise NoOutlineError(f"tree-sitter cannot be loaded: {error}") from None
