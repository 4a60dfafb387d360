"""Other readings of a glob that fits no file."""

import os
import re
import unicodedata
from collections.abc import Iterator

from ..options import GrepOptions
from ..results import Hint
from ..system.paths import from_directory, relative_to, with_slashes
from .left_out import place_hints
from .probe import HintProbe, Options
from .regexes import with_literal_brackets
from .wording import Changes

Rewrite = tuple[str, str, str, str | None]  # a kind of hint, its finding, a glob, and a path

_ANCHORED = "A glob with `/` is anchored at the working directory"
_WILDCARD = re.compile(r"[*?\[{]")
_BRACKET = re.compile(r"[\[\]{}]")


def glob_rewrite_hints(probe: HintProbe[Options], glob: str) -> Iterator[Hint]:
    for kind, finding, other, path in _rewrites(glob, probe.context.cwd):
        if (kind == "case" or (kind == "folder" and not path)) and not probe.options.deep_hints:
            continue  # it takes several times as long as the search did
        is_grep = isinstance(probe.options, GrepOptions)
        changes: Changes = {"include": (other,)} if is_grep else {"pattern": other}
        if is_grep and path and other == "*":  # which would let ignored files in
            changes = {"include": ()}
        if path:
            changes = {**changes, "path": (path,)}
        if (other != glob or path) and (files := probe.files(changes)):
            hint = probe.hint(kind, f"{finding} it fits {{}}.", files, changes)
            if is_grep and (lines := probe.search(changes)):
                hint.path = probe.format_path(lines.best)
                hint.message = probe.hint(kind, f"{finding} it finds {{}}.", lines, changes).message
            elif is_grep and not probe.timed_out:
                call, _ = probe.call(changes)
                hint.message = hint.message.replace(call, "No line matches there either.")
                yield hint
                with probe.given(changes):
                    switches = ("hidden", "no_ignore") if probe.options.deep_hints else ()
                    left_out = list(place_hints(probe, *switches))
                yield from left_out
                return
            yield hint
            return


def _rewrites(glob: str, cwd: str) -> Iterator[Rewrite]:
    if glob.startswith("!"):
        return
    if _BRACKET.search(glob) and "\\" not in glob:
        finding = "Brackets and braces are wildcards. With them escaped,"
        yield "literal", finding, with_literal_brackets(glob), None
        yield "literal", finding, _BRACKET.sub(r"\\\g<0>", glob), None
    if "\\" in glob:
        glob = glob.replace("\\", "/")
        yield "backslash", "In a glob a backslash is an escape. With slashes,", glob, None
    yield from _anchorings(glob, cwd)
    if "," in glob and "{" not in glob:
        listed = ",".join(filter(None, map(str.strip, glob.split(","))))
        yield "glob-list", "A comma is literal outside braces. As a list,", f"{{{listed}}}", None
    if "|" in glob:
        listed = re.sub(r"@?\((.*?)\)", r"{\1}", glob) if "(" in glob else f"{{{glob}}}"
        yield (
            "glob-list",
            "A glob lists choices in braces. So written,",
            listed.replace("|", ","),
            None,
        )
    yield "normal-form", "With its accents composed,", unicodedata.normalize("NFC", glob), None
    yield "normal-form", "With its accents decomposed,", unicodedata.normalize("NFD", glob), None
    if not glob.endswith("*"):
        inside = f"{'**/' * ('/' not in glob.rstrip('/'))}{glob.rstrip('/')}/**"
        yield "folder", "That fits a folder, and a glob fits files. For those in it,", inside, None
    if "[" not in glob:
        folded = re.sub(
            "[A-Za-z]", lambda letter: f"[{letter[0].lower()}{letter[0].upper()}]", glob
        )
        yield "case", "Ignoring case,", folded, None


def _anchorings(glob: str, cwd: str) -> Iterator[Rewrite]:
    """The readings of a glob that starts, or ends, as a path does."""
    if inside := relative_to(cwd, glob) or (glob.startswith("./") and glob[2:]):
        glob = inside if "/" in inside else f"/{inside}"
        yield "anchored-glob", f"{_ANCHORED}. Made relative,", glob, None
    for slash in re.finditer("/", glob):
        if with_slashes(cwd).endswith(f"/{glob[: slash.start()]}"):
            rest = glob[slash.start() :]
            finding = f"{_ANCHORED}, which its start repeats. Without that,"
            yield "anchored-glob", finding, rest[1:] if "/" in rest[1:] else rest, None
    typed = os.path.expanduser(glob)
    fixed = typed[: wildcard.start()] if (wildcard := _WILDCARD.search(typed)) else typed
    if os.path.isdir(from_directory(cwd, typed)):
        yield "folder", "That is a folder, and a glob fits files. With it as the path,", "*", typed
    elif (os.path.isabs(typed) or typed.startswith("../")) and "/" in fixed:
        folder = fixed[: fixed.rindex("/")] or "/"
        rest = typed[fixed.rindex("/") + 1 :]
        rest = f"**/{rest}" if "/" in rest and not rest.startswith("**/") else rest
        if folder != "/":
            finding = (
                "A glob cannot start outside the working directory. With its start as the path,"
            )
            yield "outside", finding, rest, with_slashes(folder)
    if "/" in glob and not glob.startswith("**/"):
        loose = "**/" + glob.lstrip("/") + "**" * glob.endswith("/")
        yield "anchored-glob", f"{_ANCHORED}, not at the path. Unanchored,", loose, None
        if "[" in glob:
            escaped = with_literal_brackets(loose)
            yield "literal", "Unanchored, and with its brackets escaped,", escaped, None
