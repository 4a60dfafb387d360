"""Markdown. A heading's section goes on until the next heading of its level or a higher one."""

import re

from ..entries import Entry, Role
from ..language import Language
from ..nodes import (
    Declaration,
    Node,
    text_of,
)
from ..worker.reading import Reading

_CLOSING_MARKS = r"(?:^| )#+$"
_LONGEST_NAME = 200


def _heading(node: Node, _: str) -> Declaration:
    content = node.child_by_field_name("heading_content")
    title = " ".join(text_of(content).split())
    if node.type == "atx_heading":
        title = re.sub(_CLOSING_MARKS, "", title)
    return Declaration(content, "heading", Role.LABEL, text=title)


def _read(text: bytes) -> Reading:
    from ..worker.syntax import Tree

    lines = text.split(b"\n")
    entries = []
    sections: list[tuple[str, Entry]] = []  # the open ones, each with its level

    def close(level: str, next_row: int) -> None:
        while sections and sections[-1][0] >= level:
            while not lines[next_row - 1].strip():
                next_row -= 1
            sections.pop()[1].end_line = next_row

    # The grammar needs a last line break.
    for node in sorted(Tree(LANGUAGE, text + b"\n").nodes, key=lambda node: node.start_byte):
        # Of a node such as `atx_h2_marker` or `setext_h2_underline`.
        level = next(child.type.split("_")[1] for child in node.children if "_h" in child.type)
        row = node.start_point[0]
        close(level, row)
        if name := _heading(node, "").text[:_LONGEST_NAME]:
            qualified = f"{sections[-1][1].qualified_name} > {name}" if sections else name
            entries.append(Entry(name, qualified, "heading", row + 1, row + 1, row + 1, Role.LABEL))
            sections.append((level, entries[-1]))
    close("h1", len(lines))
    return Reading(entries)


LANGUAGE = Language(
    "Markdown",
    ".md .markdown .mdx",
    grammar="tree_sitter_markdown",
    node_rules={"atx_heading": _heading, "setext_heading": _heading},
    read=_read,
)
