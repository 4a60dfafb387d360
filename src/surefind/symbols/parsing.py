"""From a file's text to its entries."""

import codecs
from importlib import import_module

from .comments import attach_comments
from .entries import Entry, NoOutlineError, in_file_order
from .languages import language_of

MAX_FILE_BYTES = 2 * 1024 * 1024


def as_searched(data: bytes) -> bytes:
    """The bytes that ripgrep searches, and in which it counts lines."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def parse(path: str, text: bytes) -> list[Entry]:
    """Every entry of a file, in order. A grammar can hang or crash on it."""
    from .syntax import Tree

    language = language_of(path, text)
    if not language:
        raise NoOutlineError("there is no grammar for this kind of file")
    entries = language.read(text) if language.read else Tree(language, text).repaired().entries()
    entries = in_file_order(entries)
    attach_comments(entries, text, language.comments)
    return entries


def require_parser() -> None:
    try:
        import_module("tree_sitter")
    except ImportError as error:
        raise NoOutlineError(f"tree-sitter cannot be loaded: {error}") from None
