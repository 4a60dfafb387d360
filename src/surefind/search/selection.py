"""What a search's options ask for: which files, and which regexes."""

import re
from collections.abc import Iterable, Iterator

from ..engine.request import Scope, Selection
from ..options import FileChoiceOptions, GlobOptions, GrepOptions, Texts
from ..options.globs import each_alone

METACHARACTER = re.compile(r"[\\.+*?()|\[\]{}^$]")
_EMPTY_CHOICE = re.compile(r"(?<!\\)\{(?:,[^{}]*|[^{}]*,,[^{}]*|[^{}]*,)\}")


def selection_of(
    options: GrepOptions | GlobOptions, cwd: str, scopes: tuple[Scope, ...]
) -> Selection:
    if isinstance(options, GlobOptions):  # as dsh's own glob runs ripgrep
        globs = (options.pattern,)
        return Selection(
            cwd=cwd, scopes=scopes, globs=globs, hidden=True, no_ignore=True, skip_vcs=True
        )
    return Selection(
        cwd=cwd,
        scopes=scopes,
        globs=globs_of(options),
        types=options.types,
        hidden=options.hidden,
        no_ignore=options.no_ignore,
        follow=options.follow,
    )


def glob_warnings(globs: Iterable[str]) -> Iterator[str]:
    for glob in globs:
        if _EMPTY_CHOICE.search(glob):
            yield (
                f"ripgrep ignores an empty choice in braces, as in {glob}; "
                "write each choice out whole, such as {a,a-b} for a{,-b}"
            )


def globs_of(options: GrepOptions | FileChoiceOptions) -> tuple[str, ...]:
    """As ripgrep takes them. A later glob wins, so those to exclude come last."""
    excluded = each_alone([glob.removeprefix("!") for glob in options.exclude])
    return (*options.include, *(f"!{glob.removeprefix('!')}" for glob in excluded))


def as_regexes(options: GrepOptions) -> Texts:
    return tuple(map(escaped, options.pattern)) if options.fixed_string else options.pattern


def escaped(text: str) -> str:
    """As a regex of ripgrep's, with no more backslashes than it needs."""
    return METACHARACTER.sub(r"\\\g<0>", text)
