"""Markdown. A heading's section goes on until the next heading of its level or a higher one."""

import re

from ...languages import Language
from ...outline import Entry, Role
from ..query import LONGEST_NAME, text_of
from ..reading import Reading
from ..syntax import Tree


def read(language: Language, text: bytes, _: str) -> Reading:
    lines, entries = text.split(b"\n"), []
    sections: list[tuple[str, Entry]] = []  # the open ones, each with its level

    def close(level: str, next_row: int) -> None:
        while sections and sections[-1][0] >= level:
            while not lines[next_row - 1].strip():
                next_row -= 1
            sections.pop()[1].end_line = next_row

    captures = Tree(language, text + b"\n").captures("markdown")  # it needs a last line break
    for node in sorted(captures.get("heading", ()), key=lambda node: node.start_byte):
        # Of a node such as `atx_h2_marker` or `setext_h2_underline`.
        level = next(child.type.split("_")[1] for child in node.children if "_h" in child.type)
        close(level, row := node.start_point[0])
        title = " ".join(text_of(node.child_by_field_name("heading_content")).split())
        title = re.sub(r"(?:^| )#+$", "", title) if node.type == "atx_heading" else title
        if name := title[:LONGEST_NAME]:
            qualified = f"{sections[-1][1].qualified_name} > {name}" if sections else name
            entries.append(Entry(name, qualified, "heading", row + 1, row + 1, row + 1, Role.LABEL))
            sections.append((level, entries[-1]))
    close("h1", len(lines))
    return Reading(entries)
