"""From a file's text to its outline."""

from ..entries import NoOutlineError
from ..languages import language_of
from ..outline import Outline
from .sections import mark_private
from .syntax import Tree


def parse(path: str, text: bytes, lines_above: int = 0) -> Outline:
    """A grammar can hang or crash on the text."""
    language = language_of(path, text)
    if not language:
        raise NoOutlineError("there is no grammar for this kind of file")
    reading = language.read(text) if language.read else Tree(language, text).repaired().reading()
    if path.lower().endswith((".c", ".cc", ".cpp", ".cxx")):
        mark_private(reading.entries, text)
    return reading.outline(text, lines_above)
