"""Kotlin."""

import re

from ...languages import Language
from ..reading import Reading
from ..syntax import Tree


def read(language: Language, text: bytes, _: str) -> Reading:
    tree = Tree(language, text)
    if tree.root.has_error:
        # The grammar wants a semicolon after a member, if the class ends on the same line.
        ended = Tree(language, re.sub(rb"(?<=[^\s{;]) \}", b"; }", text))
        tree = min(tree, ended, key=lambda each: each.error_bytes)
    return tree.repaired().reading()
