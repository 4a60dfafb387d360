"""Hints for a search by words."""

from ..engine.base import TermCounts
from ..options import CodeOptions, GrepOptions
from ..output.escaping import code, some_of
from ..results import CodeResult, Hint
from ..search.context import SearchContext
from ..search.file_kinds import is_test
from ..search.relevance.terms import joined
from ..search.selection import escaped
from .checks import ENCODINGS, run
from .left_out import submodule_hints
from .probe import Probe

_NAMED_MISSING = 8
_LAST_LATIN = "\u024f"


def code_hints(
    context: SearchContext, options: CodeOptions, counts: TermCounts, result: CodeResult
) -> list[Hint]:
    is_poor, is_on = result.is_weak or not result.hits, context.defaults.hints
    absent = submodule_hints(context) if is_poor and is_on else []
    if not counts.text_files and result.coverage.complete:
        return [
            Hint("no-files", "No text file was searched. Check the path and the globs."),
            *absent,
        ]
    hints, missing = [], result.missing
    if is_on and (sought := [word for word in missing if is_poor or not word.isascii()]):
        files = {name: getattr(options, name) for name in ("path", "include", "exclude")}
        pattern = f"(?i){'|'.join(map(escaped, sought))}"
        grep = GrepOptions(pattern=(pattern,), deep_hints=True, **files)
        hints = run(Probe(context.aside(), grep, is_other_tool=True), ENCODINGS)
        missing = [] if any(hint.path for hint in hints) else missing
    if named := some_of(joined(missing), code, _NAMED_MISSING):
        is_narrowed = options.path or options.include or options.exclude
        where = "in the files searched" if is_narrowed else "in the tree"
        message = f"Nowhere {where}: {named}. Ignored and hidden files are left out."
        hints.insert(0, Hint("missing", message))
    if is_poor and any(word[0] > _LAST_LATIN for word in missing):
        hints.append(Hint("language", "Words are not translated. Try the code's English words."))
    elif result.is_weak:
        hints.append(Hint("weak", "No file has most of these words. Try the code's own words."))
    if options.skip_tests and not result.hits and any(is_test(it.path) for it in counts.files):
        hints.append(Hint("filtered", "Only tests have these words, and tests were skipped."))
    return hints + absent
