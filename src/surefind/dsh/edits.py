"""Whether an edit keeps to lines that answers showed, so that dsh need not ask for a read."""

import os
import re
from pathlib import Path

import msgspec

from ..output.escaping import quoted, safe_path
from ..system.paths import openable
from ..system.stamps import stamp_at
from ..tools.tool import Json

_ROW = re.compile(r"^(?:Line (?=\d))?(\d+)(?: \[[a-z ]+\])*[:-] ?(.*)$", re.MULTILINE)
_UNSEEN = "\0"  # stands for a line; dsh edits no file that has one


class Edit(msgspec.Struct, rename="camel"):
    paths: list[str]  # the file as it really is, and as the edit names it
    old: str
    new: str
    replace_all: bool
    cwd: str
    instructions: list[str]  # the names of a folder's files of instructions
    sightings: list[tuple[str, str, str]]  # a path as an answer wrote it, its stamp, and the text
    known: list[int]  # lines that were shown before the agent's own last edit, as they now lie


def stamps_of(value: Json, cwd: str) -> dict[str, str]:
    """The present version of each file that an answer names."""
    records = [each for field in value.values() if type(field) is list for each in field]
    paths = {record["path"] for record in records if type(record) is dict and record.get("path")}
    return {path: str(stamp_at(os.path.join(cwd, path))) for path in paths}


def judge(edit: Edit) -> list[int] | None:
    """The lines that are `known` once the edit is made, or None if it needs a read."""
    started = Path(edit.cwd).resolve()
    for folder in {folder.resolve() for path in edit.paths for folder in Path(path).parents}:
        has_rules = any((folder / name).is_file() for name in edit.instructions)
        if has_rules and not started.is_relative_to(folder):
            return None  # only a read brings a folder's own instructions
    content = Path(openable(edit.paths[0])).read_bytes().decode("utf-8-sig", "replace")
    content, stamp = content.replace("\r\n", "\n"), str(stamp_at(edit.paths[0]))
    # A row counts only if it is the file's whole line, which a clipped one is not.
    rows = {
        row for path, seen, text in edit.sightings if seen == stamp for row in _rows(path, text)
    }
    known = set(edit.known)
    lines = enumerate(content.split("\n"), 1)
    shown = "\n".join(it if n in known or (str(n), it) in rows else _UNSEEN for n, it in lines)
    old, new = edit.old.replace("\r\n", "\n"), edit.new.replace("\r\n", "\n")
    count = shown.count(old) if old.strip("\n") else 0
    # Without `replace_all`, dsh itself refuses a text that occurs twice.
    if not count or (edit.replace_all and count < content.count(old)):
        return None
    lines = enumerate(shown.replace(old, new).split("\n"), 1)
    return [number for number, line in lines if _UNSEEN not in line]


def _rows(path: str, text: str) -> list[tuple[str, str]]:
    """The number and text of the rows under each of a file's headings, up to a blank line."""
    name = f"{re.escape(safe_path(path))}|{re.escape(quoted(path))}"
    parts = re.findall(rf"^(?:{name})(?:[: ].*)?((?:\n.+)+)", text, re.MULTILINE)
    return _ROW.findall("".join(parts))
