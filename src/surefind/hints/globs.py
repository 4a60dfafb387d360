"""Other readings of a glob that fits no file."""

import os
import re
import unicodedata
from collections.abc import Iterator

from ..options import GlobOptions, GrepOptions
from ..results import Hint
from ..system.paths import from_directory, relative_to, with_slashes
from .left_out import UNLISTED, places
from .probe import Probe, Retry

_ANCHORED = "A glob with `/` is anchored at the working directory"


def other_globs(probe: Probe[GlobOptions]) -> Iterator[Retry]:
    yield from _readings(probe.options.pattern, probe.context.cwd, probe.options.deep_hints)


def other_includes(probe: Probe[GrepOptions]) -> Iterator[Retry]:
    glob, *more = probe.options.include or ["!"]
    for each in () if more else _readings(glob, probe.context.cwd, probe.options.deep_hints):
        changes = dict(each.changes)
        other = changes.pop("pattern")
        # As an include, `*` would let ignored files in.
        changes["include"] = () if other == "*" else (other,)
        yield each._replace(changes=changes, attempt=_included)


def _included(probe: Probe[GrepOptions], retry: Retry) -> Iterator[Hint]:
    if not (files := probe.files(retry.changes)):
        return
    if lines := probe.search(retry.changes):
        yield probe.hint(
            retry._replace(finding=retry.finding.replace("it fits", "it finds")), lines
        )
    else:
        yield probe.hint(retry, files, None if probe.timed_out else "No line matches there either.")
        if probe.options.deep_hints:
            yield from places(probe, retry._replace(changes={**retry.changes, **UNLISTED}))


def with_literal_brackets(glob: str) -> str:
    return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", glob)


def _readings(glob: str, cwd: str, is_deep: bool) -> Iterator[Retry]:
    def reading(kind: str, finding: str, other: str, *path: str) -> Retry:
        changes = {"pattern": other, "path": path} if path else {"pattern": other}
        return Retry(kind, f"{finding} it fits", changes)

    if glob.startswith("!"):
        return
    if "\\" in glob:
        glob = glob.replace("\\", "/")
        yield reading("backslash", "In a glob a backslash is an escape. With slashes,", glob)
    else:
        finding = "Brackets and braces are wildcards. With them escaped,"
        for other in (with_literal_brackets(glob), re.sub(r"[\[\]{}]", r"\\\g<0>", glob)):
            yield from [reading("literal", finding, other)] * (other != glob)
    yield from (reading(*each) for each in _anchorings(glob, cwd))
    if "," in glob and "{" not in glob:
        listed = ",".join(filter(None, map(str.strip, glob.split(","))))
        yield reading("glob-list", "A comma is literal outside braces. As a list,", f"{{{listed}}}")
    if "|" in glob:
        listed = re.sub(r"@?\((.*?)\)", r"{\1}", glob) if "(" in glob else f"{{{glob}}}"
        yield reading("glob-list", "Choices go in braces. So written,", listed.replace("|", ","))
    for other in {unicodedata.normalize(form, glob) for form in ("NFC", "NFD")} - {glob}:
        yield reading("normal-form", "With its accents in the other Unicode form,", other)
    # The last two take several times as long as the search did.
    if is_deep and not glob.endswith("*"):
        inside = f"{'**/' * ('/' not in glob.rstrip('/'))}{glob.rstrip('/')}/**"
        yield reading("folder", "That fits a folder, not a file. For the files in it,", inside)
    if is_deep and "[" not in glob:
        folded = re.sub("[A-Za-z]", lambda it: f"[{it[0].lower()}{it[0].upper()}]", glob)
        yield reading("case", "Ignoring case,", folded)


def _anchorings(glob: str, cwd: str) -> Iterator[tuple[str, ...]]:
    """For a glob that starts, or ends, as a path does: a kind, a finding, a glob and any path."""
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
        yield "literal", "Unanchored, and with its brackets escaped,", with_literal_brackets(loose)
