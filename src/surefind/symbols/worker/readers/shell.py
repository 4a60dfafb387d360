"""The shell."""

import re

from ...languages import Language
from ..reading import Reading
from ..syntax import Tree

_BATS_TEST = rb"""(?m)^@test[ \t]+(["'])(.{1,200})\1[ \t]*\{"""


def read(language: Language, text: bytes, _: str) -> Reading:
    """Bats's `@test "name" {` is not shell, so it is parsed as a function."""
    reading = Tree(language, re.sub(_BATS_TEST, b"bats_test() {", text)).reading()
    lines = text.split(b"\n")
    for entry in reading.entries:
        entry.qualified_name = entry.qualified_name.removeprefix("bats_test.")
        if entry.name == "bats_test" and (test := re.match(_BATS_TEST, lines[entry.name_line - 1])):
            entry.label_as_test(test[2])
    return reading
