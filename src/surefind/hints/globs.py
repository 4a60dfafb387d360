"""Other readings of a glob that fits no file."""

import os
import re
import unicodedata
from collections.abc import Iterator

from ..options import GlobOptions, GrepOptions, Texts
from ..system.paths import from_directory, relative_to, with_slashes
from .left_out import UNLISTED, places
from .probe import Probe, Retries

_ANCHORED = "A glob with `/` is anchored at the working directory"


def other_globs(probe: Probe[GlobOptions]) -> Retries:
    readings = _readings(probe.options.pattern, probe.context.cwd, probe.options.deep_hints)
    for kind, finding, glob, *path in readings:
        changes = {"pattern": glob, **({"path": tuple(path)} if path else {})}
        yield probe.retry(kind, f"{finding} it fits", changes)


def other_includes(probe: Probe[GrepOptions]) -> Retries:
    include, is_deep = probe.options.include, probe.options.deep_hints
    readings = _readings(include[0], probe.context.cwd, is_deep) if len(include) == 1 else ()
    for kind, finding, glob, *path in readings:
        # As an include, `*` would let ignored files in.
        changes: dict[str, Texts] = {"include": () if glob == "*" else (glob,)}
        changes |= {"path": tuple(path)} if path else {}
        files = probe.files(changes)
        hints = probe.retry(kind, f"{finding} it finds", changes) if files else []
        if files and not hints:
            advice = None if probe.timed_out else "No line matches there either."
            hints = probe.hints(kind, f"{finding} it fits", changes, files, advice)
            hints += places(probe, UNLISTED, changes) if is_deep else []
        yield hints


def with_literal_brackets(glob: str) -> str:
    return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", glob)


def _readings(glob: str, cwd: str, is_deep: bool) -> Iterator[tuple[str, ...]]:
    """Each is a kind of hint, the start of its sentence, another glob, and perhaps a path."""
    if glob.startswith("!"):
        return
    if "\\" in glob:
        glob = glob.replace("\\", "/")
        yield "backslash", "In a glob a backslash is an escape. With slashes,", glob
    else:
        finding = "Brackets and braces are wildcards. With them escaped,"
        if (literal := with_literal_brackets(glob)) != glob:
            yield "literal", finding, literal
        if "{" in glob or "}" in glob:
            yield "literal", finding, re.sub(r"[\[\]{}]", r"\\\g<0>", glob)
    yield from _anchorings(glob, cwd)
    if "," in glob and "{" not in glob:
        listed = ",".join(filter(None, map(str.strip, glob.split(","))))
        yield "glob-list", "A comma is literal outside braces. As a list,", f"{{{listed}}}"
    if "|" in glob:
        listed = re.sub(r"@?\((.*?)\)", r"{\1}", glob) if "(" in glob else f"{{{glob}}}"
        yield "glob-list", "Choices go in braces. So written,", listed.replace("|", ",")
    for other in {unicodedata.normalize(form, glob) for form in ("NFC", "NFD")} - {glob}:
        yield "normal-form", "With its accents in the other Unicode form,", other
    # The last two take several times as long as the search did.
    if is_deep and not glob.endswith("*"):
        inside = f"{'**/' * ('/' not in glob.rstrip('/'))}{glob.rstrip('/')}/**"
        yield "folder", "That fits a folder, not a file. For the files in it,", inside
    if is_deep and "[" not in glob:
        folded = re.sub("[A-Za-z]", lambda it: f"[{it[0].lower()}{it[0].upper()}]", glob)
        yield "case", "Ignoring case,", folded


def _anchorings(glob: str, cwd: str) -> Iterator[tuple[str, ...]]:
    """For a glob that starts, or ends, as a path does."""
    if inside := relative_to(cwd, glob) or (glob.startswith("./") and glob[2:]):
        glob = inside if "/" in inside else f"/{inside}"
        yield "anchored-glob", f"{_ANCHORED}. Made relative,", glob
    for slash in re.finditer("/", glob):
        if with_slashes(cwd).endswith(f"/{glob[: slash.start()]}"):
            rest = glob[slash.start() :]
            finding = f"{_ANCHORED}, which its start repeats. Without that,"
            yield "anchored-glob", finding, rest[1:] if "/" in rest[1:] else rest
    typed = os.path.expanduser(glob)
    folder = re.split(r"[*?\[{]", typed)[0].rpartition("/")[0]
    if typed.strip("/") and os.path.isdir(from_directory(cwd, typed)):  # but not the whole disk
        yield "folder", "That is a folder, not a file. With it as the path,", "*", typed
    elif folder.strip("/") and (os.path.isabs(typed) or typed.startswith("../")):
        rest = typed[len(folder) + 1 :]
        rest = f"**/{rest}" if "/" in rest and not rest.startswith("**/") else rest
        finding = "A glob cannot start outside the working directory. With its start as the path,"
        yield "outside", finding, rest, with_slashes(folder)
    if "/" in glob and not glob.startswith("**/"):
        loose = "**/" + glob.lstrip("/") + "**" * glob.endswith("/")
        yield "anchored-glob", f"{_ANCHORED}, not at the path. Unanchored,", loose
        if (literal := with_literal_brackets(loose)) != loose:
            yield "literal", "Unanchored, and with its brackets escaped,", literal
