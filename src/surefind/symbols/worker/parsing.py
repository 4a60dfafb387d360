"""From a file's text to its outline."""

from importlib import import_module

from ..languages import language_of
from ..outline import NoOutlineError, Outline
from .reading import Reading
from .syntax import Tree


def parse(path: str, text: bytes, lines_above: int = 0) -> Outline:
    """A grammar can hang or crash on the text."""
    language = language_of(path, text)
    if not language:
        raise NoOutlineError("there is no grammar for this kind of file")
    if b"\n" not in text.rstrip() and b"\r" in text.strip():
        raise NoOutlineError("its lines end in CR alone, so a search takes it for one line")
    source = text.decode(errors="replace")
    text = source.encode()  # a query's predicates need valid UTF-8
    if language.reader:
        reader = import_module(f"{__package__}.readers.{language.reader}")
        reading: Reading = reader.read(language, text, path)
    else:
        reading = Tree(language, text).repaired().reading()
    return reading.outline(source, lines_above)
