"""Which files a search's options choose."""

from ..engine.request import Scope, Selection
from ..options import FileChoiceOptions, GlobOptions, GrepOptions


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


def globs_of(options: GrepOptions | FileChoiceOptions) -> tuple[str, ...]:
    """As ripgrep takes them. A later glob wins, so those to exclude come last."""
    return (*options.include, *(f"!{glob.removeprefix('!')}" for glob in options.exclude))
