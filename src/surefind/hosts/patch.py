"""Adding the plugin's row to a dsh profile's patch, or taking it out, with no other byte changed.

The YAML is parsed only to find positions. It is never written back from its values, which would
lose comments, quoting and `!!js` tags.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..errors import ConfigError
from .document import Document
from .entries import FOREIGN, Entry

FOLDER = "surefind-plugin"
SCRIPT = "!!js"  # stands for an expression, whose value only dsh knows

_ROW_ID = "surefind"
_ENTRY_POINT = f"./{FOLDER}/index.js"
_NOTE = "# Added by `surefind install dsh`; `surefind uninstall dsh` removes it."
_BLOCK = f"{_NOTE}\n- insert:\n    - id: {_ROW_ID}\n      name: {_ENTRY_POINT}"
_FLOW = f'{{"insert": [{{"id": "{_ROW_ID}", "name": "{_ENTRY_POINT}"}}]}}'


class Row(Entry):
    """Ours is the one that loads our copy of the plugin, so only others have a signature."""

    kind = "row"

    def signatures(self, document: Document) -> set[str]:
        names = {_text_at(row, "name") for *_, row in _inserted(document.text)}
        return {FOREIGN} if names - {_ENTRY_POINT} else set()

    def add(self, document: Document, ours: set[str]) -> None:
        document.text = add_row(document.text)

    def remove(self, document: Document, ours: set[str]) -> None:
        document.text = remove_row(document.text)


class _Values(yaml.SafeLoader):
    """In dsh's YAML 1.2, unlike PyYAML's, `no` and `off` are strings."""


_Values.add_multi_constructor("", lambda *_: SCRIPT)
_Values.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value),
)


def add_row(text: str) -> str:
    """The row goes first, since an entry that configures it only works after it."""
    if any(_inserted(text)):
        return text
    entries = _entries(text)
    if entries is None:
        gap = "\n" if text and not text.endswith("\n") else ""
        return f"{text}{gap}{_BLOCK}\n"
    start = entries.start_mark.index
    line = _line_start(text, start)
    if not entries.flow_style:
        dash = _dash(text, entries.value[0])
        line = _line_start(text, dash)
        indent = text[line:dash]
        # Comments just above the first entry stay with it.
        while (above := _line_start(text, line - 1)) < line and _is_comment(text[above:line]):
            line = above
        return text[:line] + textwrap.indent(f"{_BLOCK}\n", indent) + text[line:]
    if start == line and text.startswith("[]", start):
        return text[:start] + _BLOCK + text[start + 2 :]
    inside = text.index("[", start) + 1
    return text[:inside] + _FLOW + ("," if entries.value else "") + text[inside:]


def remove_row(text: str) -> str:
    """Other rows stay, even those that were put in the same `insert`."""
    while found := [it for it in _inserted(text) if _text_at(it[3], "name") == _ENTRY_POINT]:
        entries, entry, rows, row = found[0]
        text = _without(text, rows, row) if len(rows.value) > 1 else _without(text, entries, entry)
    strings = [
        range(token.start_mark.index, token.end_mark.index)
        for token in yaml.scan(text, yaml.SafeLoader)
        if isinstance(token, yaml.ScalarToken)
    ]
    return re.sub(
        rf"(?m)^ *({re.escape(_NOTE)})\r?\n",
        lambda note: note[0] if any(note.start(1) in string for string in strings) else "",
        text,
    )


def row_fields(text: str) -> dict[str, Any]:
    """The row's fields, as the patch's later entries leave them."""
    entries = _entries(text)
    rows = [row for *_, row in _inserted(text)] + (entries.value if entries else [])
    ours = (_Values("").construct_document(row) for row in rows if _text_at(row, "id") == _ROW_ID)
    return {key: value for row in ours for key, value in row.items()}


def _entries(text: str) -> SequenceNode | None:
    if re.search(r"\r(?!\n)", text):
        raise ConfigError("a line ends in CR alone; save it with LF or CRLF line endings")
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        where = f"line {mark.line + 1}: " if (mark := getattr(error, "problem_mark", None)) else ""
        raise ConfigError(f"not valid YAML: {where}{getattr(error, 'problem', error)}") from None
    if root is None or isinstance(root, SequenceNode):
        return root
    raise ConfigError("not a list of patch entries")


def _inserted(text: str) -> Iterator[tuple[SequenceNode, Node, SequenceNode, Node]]:
    """Each row with our id, after the list, the entry and the `insert` that hold it."""
    if entries := _entries(text):
        for entry in entries.value:
            if isinstance(rows := _fields(entry).get("insert"), SequenceNode):
                ours = (row for row in rows.value if _text_at(row, "id") == _ROW_ID)
                yield from ((entries, entry, rows, row) for row in ours)


def _text_at(node: Node, key: str) -> str:
    return str(getattr(_fields(node).get(key), "value", ""))


def _fields(node: Node) -> dict[str, Node]:
    pairs = node.value if isinstance(node, MappingNode) else []
    return {key.value: value for key, value in pairs if isinstance(key, ScalarNode)}


def _without(text: str, items: SequenceNode, item: Node) -> str:
    end = _end(item)
    if items.flow_style:
        comma = re.match(r"(?:\s|#.*)*,", text[end:])
        return text[: item.start_mark.index] + text[end + (comma.end() if comma else 0) :]
    dash = _dash(text, item)
    if len(items.value) == 1:
        return text[:dash] + "[]" + text[end:]
    return text[: _line_start(text, dash)] + text[text.find("\n", end - 1) + 1 or len(text) :]


def _end(node: Node) -> int:
    """Where a node's own text ends. A block's end mark is past the comments that follow it."""
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
        return int(node.end_mark.index)
    parts = [part for pair in node.value for part in pair] if _fields(node) else node.value
    return max(map(_end, parts))


def _dash(text: str, item: Node) -> int:
    """The position of the `-` that opens an item of a block list."""
    dashes = re.finditer(r"(?m)^ *(-)(?!\S)", text[: item.start_mark.index])
    return [*dashes][-1].start(1)


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, max(position, 0)) + 1


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
