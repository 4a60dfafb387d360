"""Looking for a pattern's bytes in legacy encodings. No file's encoding is guessed."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from ..engine.base import LineRange
from ..engine.request import Scope, Selection
from ..options import GrepOptions
from ..results import Hint
from .probe import HintProbe
from .probe_result import ProbeResult
from .regexes import rewritten, split_class
from .wording import Changes

# Each of ripgrep's labels, and Python's codec for it.
_CODECS = {
    "windows-1252": "cp1252",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc-jp": "euc_jp",
    "euc-kr": "cp949",
    "windows-1251": "cp1251",
    "koi8-r": "koi8_r",
    "windows-1250": "cp1250",
    "iso-8859-2": "iso8859_2",
    "windows-1253": "cp1253",
    "windows-1254": "cp1254",
    "windows-1255": "cp1255",
    "windows-1256": "cp1256",
    "windows-874": "cp874",
}
_FILES_TO_CHECK = 20
_MAX_BINARY_FILES = 5000
_WIDE_CODECS = ("gb18030", "cp950", "cp932", "euc_jp", "cp949")
_WIDE_CHARACTER = r"(?:[\x81-\xFE].|[[:ascii:]])"
_NEEDLESS = re.compile(rf"\(\?:((?:\\x..)+)\)(?![*+?{{])|{re.escape(_WIDE_CHARACTER)}(?=[*+])")


def encoding_hints(probe: HintProbe[GrepOptions]) -> Iterator[Hint]:
    options = probe.options
    if options.encoding or all(map(str.isascii, options.pattern)):
        return
    tried: list[Changes] = []
    for label, codec in _CODECS.items():
        try:
            as_bytes = _as_bytes(options, codec)
        except UnicodeEncodeError:
            continue
        if not as_bytes or as_bytes in tried:
            continue
        tried.append(as_bytes)
        if _is_not_utf8(found := probe.search(as_bytes, keep=_FILES_TO_CHECK)):
            by_label = {"encoding": label}
            changes = by_label if probe.offers(by_label) else as_bytes
            yield probe.hint(
                "encoding", f"In the encoding {label} it matches {{}}.", found, changes
            )


def wide_text_hints(probe: HintProbe[GrepOptions]) -> Iterator[Hint]:
    """UTF-16 with no byte-order mark. It has NULs, so only binary files need be read."""
    context, options = probe.context, probe.options
    if options.encoding or probe.timed_out:
        return
    files = context.engine.candidates(
        replace(options, text=True), probe.selection({}), probe.budget
    )
    binary = [
        path
        for path, has_nul in zip(files.paths, files.binary, strict=True)
        if has_nul is not False
    ]
    probe.timed_out |= files.timed_out or len(binary) > _MAX_BINARY_FILES
    scopes = tuple(
        Scope(context.absolute(path), path, path, False) for path in binary[:_MAX_BINARY_FILES]
    )
    for label in ("utf-16le", "utf-16be") if scopes else ():
        changes: Changes = {"encoding": label}
        if found := probe.search(changes, within=Selection(cwd=context.cwd, scopes=scopes)):
            probe.shows_absence = False
            if not probe.offers(changes):
                spaced = rewritten(
                    options,
                    lambda token: f"{token}.?" if token.isalnum() or token in "_ " else token,
                )
                changes = {**spaced, "path": (probe.format_path(found.best),)}
                found = probe.search(changes)
            if found:
                yield probe.hint(
                    "encoding", f"In the encoding {label} it matches {{}}.", found, changes
                )
            return


def _as_bytes(options: GrepOptions, codec: str) -> Changes:
    """Without Unicode, so that `.` matches the bytes of such text too."""
    text = "".join(options.pattern)
    ignores_case = options.ignore_case or "(?i)" in text or (options.smart_case and text.islower())
    changes = rewritten(options, partial(_encoded, codec, ignores_case))
    regexes = (
        _NEEDLESS.sub(lambda it: it[1] or ".", regex) for regex in changes.get("pattern", ())
    )
    return changes and {**changes, "pattern": tuple(f"(?-u){regex}" for regex in regexes)}


def _encoded(codec: str, ignores_case: bool, token: str) -> str:
    if token == "." and codec in _WIDE_CODECS:
        return _WIDE_CHARACTER
    if token == r"\w":
        return r"[\w\x80-\xFF]"
    plain, members = "", [token]
    if parts := split_class(token):
        plain, members = parts[0], [each for each in parts[1] if each.encode(codec, "ignore")]
    elif token.isascii() or token[0] in "[\\":
        return token
    forms = [each.encode(codec) for each in members or [token]]
    if ignores_case:
        others = [each.swapcase() for each in members if len(each.swapcase()) == len(each)]
        forms += filter(None, (each.encode(codec, "ignore") for each in others))
    choices = ("".join(f"\\x{byte:02X}" for byte in each) for each in dict.fromkeys(forms))
    return f"(?:{'|'.join(filter(None, (plain, *choices)))})"


def _is_not_utf8(found: ProbeResult) -> bool:
    """The same bytes can be part of other characters in UTF-8."""
    if not found.hits:
        return False
    ranges = [LineRange(file, 0, 1) for file in range(min(len(found.paths), _FILES_TO_CHECK))]
    return any(m.raw_line for lines in found.hits.read_lines(ranges) for m in lines.matches)
