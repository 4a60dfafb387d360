"""The commit that a name such as `main~2` stands for. See https://git-scm.com/docs/gitrevisions."""

import os
import re

from ..errors import UsageError
from .config import read_config
from .files import read_optional
from .history import History
from .layout import Layout
from .objects import MissingObjectError
from .refs import follow

_STEP = r"\^\{(?:commit)?\}|[~^][0-9]{0,9}"
_REVISION = re.compile(
    r"(?P<name>(?:(?!@\{|\.\.)[^\0- \x7f~^:?*\[\\])*)"
    rf"(?P<upstream>@\{{(?i:u|upstream)\}})?(?P<steps>(?:{_STEP})*)"
)
_PLACES = ("refs/%s", "refs/tags/%s", "refs/heads/%s", "refs/remotes/%s", "refs/remotes/%s/HEAD")
_HASH = re.compile(r"(?:.+-g)?([0-9a-fA-F]{4,64})")  # alone, or as `git describe` ends in it
_FORMS = "a branch, tag or hash, which @{upstream}, ~N or ^N may follow"


def resolve(revision: str, layout: Layout, history: History) -> bytes:
    parts = _REVISION.fullmatch(revision)
    if parts is None or not (parts["name"] or parts["upstream"]):
        raise UsageError(f"{revision!r} is not {_FORMS}")
    name = "HEAD" if parts["name"] in ("", "@") else parts["name"]
    if parts["upstream"]:
        name = _upstream(name, layout)
    commit = history.peel(_named(name, layout, history))
    if commit is None:
        raise UsageError(f"{name!r} is not a commit")
    for step in re.findall(_STEP, parts["steps"]):
        number = 0 if step.endswith("}") else int(step[1:] or 1)
        generations, parent = (number, 1) if step[0] == "~" else (min(number, 1), number)
        for _ in range(generations):
            parents = history.parents(commit)
            if len(parents) < parent:
                lacks = f"{commit.hex()[:10]} has no parent" + (f" {parent}" if parent > 1 else "")
                raise UsageError(f"{revision!r} does not exist: {lacks}{shallow_advice(history)}")
            commit = parents[parent - 1]
    return commit


def shallow_advice(history: History) -> str:
    return "; the clone is shallow, so try `git fetch --unshallow`" if history.is_shallow else ""


def _named(name: str, layout: Layout, history: History) -> bytes:
    size = 2 * history.objects.oid_size
    digits = found[1].lower() if (found := _HASH.fullmatch(name)) else ""
    if not len(digits) == len(name) == size:  # a full hash comes before a ref of that name
        is_full_name = re.fullmatch(r"refs/.+|[A-Z_]*HEAD", name)
        for place in ("%s", *_PLACES) if is_full_name else _PLACES:
            if oid := follow(layout, os.fsencode(place % name), read_optional)[1]:
                return oid
    fitting = history.objects.starting_with(digits) if 0 < len(digits) <= size else set()
    if len(fitting) > 1:
        fitting = {oid for oid in fitting if _is_commit(oid, history)} or fitting
    if len(fitting) > 1:
        raise UsageError(f"the short hash {name!r} fits {len(fitting)} objects; give more of it")
    if not fitting:
        raise UsageError(f"there is no branch, tag or commit {name!r} in {layout.top}")
    return fitting.pop()


def _is_commit(oid: bytes, history: History) -> bool:
    try:
        return history.peel(oid) is not None
    except MissingObjectError:
        return False


def _upstream(branch: str, layout: Layout) -> str:
    """The full name of the ref that tracks what a branch pulls from."""
    if branch == "HEAD":
        current = os.fsdecode(follow(layout, b"HEAD", read_optional)[0])
        if current == "HEAD":
            raise UsageError("HEAD is on no branch, so it has no upstream")
        branch = current.removeprefix("refs/heads/")
    config = read_config(layout, read_optional)
    remotes, merges = (config.get(f"branch.{branch}.{key}") for key in ("remote", "merge"))
    if not remotes or not merges:
        raise UsageError(f"the branch {branch!r} has no upstream")
    if remotes[-1] == ".":
        return merges[0]
    for refspec in config.get(f"remote.{remotes[-1]}.fetch", ()):
        source, _, target = refspec.removeprefix("+").partition(":")
        found = re.fullmatch(re.escape(source).replace(r"\*", "(.*)"), merges[0])
        if found and target:
            return target.replace("*", "".join(found.groups()))
    raise UsageError(f"the upstream of {branch!r}, {merges[0]}, is not fetched from {remotes[-1]}")
