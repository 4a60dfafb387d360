"""All that the installers know of what earlier releases wrote.

- a8efc89 and 9fadcef kept no record, so their entries are known by their form.
- 9fadcef overwrote a server, hook or script of the user's, after a backup.
- Up to c471277, dsh's plugin had no record. Today's has a file of each name that it had.

Anything else that an entry lacks, such as a new flag, is added by the next install.
"""

import re
from collections.abc import Iterable

from .document import Document
from .entries import Entry, Hook, Server

SCRIPT_HEADING = b"Written by `surefind install`, which overwrites changes."
# An absolute path: bare, in a POSIX shell's quotes, or in PowerShell's.
_PATH = r"(?=(& )?'?(\w:)?[/\\])" + r"""([\w@%+=:,./-]+|'[^']*'("'"'[^']*')*|& ('[^']*')+)"""
_FORM = re.compile(
    rf"(?=.*[/\\ ]surefind(\.exe)?'? (mcp|record --hook)$){_PATH}( -P -m surefind)? [a-z -]+"
    rf'|cat (?=.*/surefind/path\.sh){_PATH} >> "\${{CLAUDE_ENV_FILE:-/dev/null}}"'
    r"|sha256:\w+"
)
_OVERWRITTEN = r"""(& )?('.*|"[^"]*|[^\s;&|]*)( -P -m )?surefind(\.exe)?['"]? record --hook"""


def in_installers_form(signatures: Iterable[str]) -> set[str]:
    return set(filter(_FORM.fullmatch, signatures))


def ours_without_record(signatures: Iterable[str]) -> set[str]:
    """A server or hook alone may be the user's, but the installer always wrote both."""
    found = in_installers_form(signatures)
    servers = {signature for signature in found if signature.endswith(" mcp")}
    scripts = {signature for signature in found if signature.startswith("sha256:")}
    return found if servers and found - servers else scripts


def give_back(entry: Entry, document: Document, original: Document, ours: set[str]) -> None:
    """Put the user's server or hook, from the file as it first was, in the place of ours."""
    if isinstance(entry, Server) and entry.signatures(document) & ours:
        if (fields := original.get(entry.keys)) is not None:
            for key, value in (fields | dict.fromkeys(document.get(entry.keys)) | fields).items():
                document.put((*entry.keys, key), value)
    elif isinstance(entry, Hook):
        for lost in entry.signatures(original) - entry.signatures(document) - ours:
            if re.fullmatch(_OVERWRITTEN, lost) and (keys := entry.find(document, ours)):
                document.put((*keys, "command"), lost)
