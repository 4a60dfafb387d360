"""Adding the plugin's row to a profile's patch, and taking it out, with no other byte changed.

The YAML is parsed only to find positions. It is never written back from its values, which would
lose comments, quoting and `!!js` tags.
"""

import re
from collections.abc import Iterator

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..errors import ConfigError

ROW_ID = "surefind"
FOLDER = "surefind-plugin"
ENTRY_POINT = f"./{FOLDER}/index.js"

_BOM = "\ufeff"
_NOTE = "# Added by `surefind install dsh`; `surefind uninstall dsh` removes it."
_BLOCK = [_NOTE, "- insert:", f"    - id: {ROW_ID}", f"      name: {ENTRY_POINT}"]
_FLOW = f'{{"insert": [{{"id": "{ROW_ID}", "name": "{ENTRY_POINT}"}}]}}'


def has_row(text: str) -> bool:
    return any(_inserted(_entries(text)))


def has_users_row(text: str) -> bool:
    """Whether the user has inserted a row with our id that loads the plugin from elsewhere."""
    return any(not _is_installed(row) for *_, row in _inserted(_entries(text)))


def add_row(text: str) -> str:
    """The row goes first, since an entry that configures it only works after it."""
    if has_row(text):
        return text
    entries = _entries(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    if entries is None:
        gap = newline if text.removeprefix(_BOM) and not text.endswith("\n") else ""
        return text + gap + newline.join(_BLOCK) + newline
    start = entries.start_mark.index
    line = _line_start(text, start)
    if not entries.flow_style:
        dash = _dash(text, entries.value[0])
        line = _line_start(text, dash)
        indent = text[line:dash]
        # Comments just above the first entry stay with it.
        while (above := _line_start(text, line - 1)) < line and _is_comment(text[above:line]):
            line = above
        return text[:line] + "".join(indent + row + newline for row in _BLOCK) + text[line:]
    if start == line and text.startswith("[]", start):
        return text[:start] + newline.join(_BLOCK) + text[start + 2 :]
    inside = text.index("[", start) + 1
    return text[:inside] + _FLOW + ("," if entries.value else "") + text[inside:]


def remove_row(text: str) -> str:
    """Other rows stay, even those that were put in the same `insert`."""
    while (entries := _entries(text)) and (
        found := [place for place in _inserted(entries) if _is_installed(place[2])]
    ):
        entry, rows, row = found[0]
        text = _without(text, rows, row) if len(rows.value) > 1 else _without(text, entries, entry)
    strings = [
        range(token.start_mark.index, token.end_mark.index)
        for token in yaml.scan(text, yaml.SafeLoader)
        if isinstance(token, yaml.ScalarToken)
    ]
    return re.sub(
        rf"(?m)(?:^|(?<={_BOM})) *({re.escape(_NOTE)})\r?\n",
        lambda note: note[0] if any(note.start(1) in string for string in strings) else "",
        text,
    )


def row_fields(text: str) -> dict[str, Node]:
    """The row's fields, as the patch's later entries leave them."""
    entries = _entries(text)
    merged: dict[str, Node] = {}
    for entry in entries.value if entries else []:
        rows = fields(entry).get("insert")
        for row in rows.value if isinstance(rows, SequenceNode) else [entry]:
            if _has_our_id(row):
                merged |= fields(row)
    return merged


def _entries(text: str) -> SequenceNode | None:
    if re.search(r"\r(?!\n)", text):
        raise ConfigError("a line ends in CR alone; save it with LF or CRLF line endings")
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        where = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise ConfigError(f"not valid YAML: {where}{error.problem}") from None
    except yaml.YAMLError as error:
        raise ConfigError(f"not valid YAML: {error}") from None
    if root is None or isinstance(root, SequenceNode):
        return root
    raise ConfigError("not a list of patch entries")


def _inserted(entries: SequenceNode | None) -> Iterator[tuple[Node, SequenceNode, Node]]:
    for entry in entries.value if entries else []:
        if isinstance(rows := fields(entry).get("insert"), SequenceNode):
            yield from ((entry, rows, row) for row in rows.value if _has_our_id(row))


def _has_our_id(row: Node) -> bool:
    return "id" in (own := fields(row)) and own["id"].value == ROW_ID


def _is_installed(row: Node) -> bool:
    return "name" in (own := fields(row)) and own["name"].value == ENTRY_POINT


def fields(node: Node) -> dict[str, Node]:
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
    parts = [part for pair in node.value for part in pair] if fields(node) else node.value
    return max(map(_end, parts))


def _dash(text: str, item: Node) -> int:
    """The position of the `-` that opens an item of a block list."""
    dashes = re.finditer(rf"(?m)^{_BOM}? *(-)(?!\S)", text[: item.start_mark.index])
    return [*dashes][-1].start(1)


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, max(position, 0)) + 1 or int(text.startswith(_BOM))


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
