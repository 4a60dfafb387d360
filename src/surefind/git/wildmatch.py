"""Git's wildcard patterns, as `.gitignore`, `.gitattributes` and `includeIf` use them."""

import re
import string

_TOKEN = re.compile(rb"\*+|\\.|\[[!^]?+\]?+(?>(?:\[:\w+:\]|\\.|[^]])*)\]|.", re.DOTALL)
_MEMBER = re.compile(rb"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    b"alnum": rb"a-zA-Z0-9",
    b"alpha": rb"a-zA-Z",
    b"blank": rb" \t",
    b"cntrl": rb"\x00-\x1f\x7f",
    b"digit": rb"0-9",
    b"graph": rb"!-\~",
    b"lower": rb"a-z",
    b"print": rb" -\~",
    b"punct": re.escape(string.punctuation.encode()),
    b"space": rb" \t\n\r",
    b"upper": rb"A-Z",
    b"xdigit": rb"0-9a-fA-F",
}
_CHARACTER = rb"[^/\0]"
_NOTHING = rb"(?!)"


def translate(pattern: bytes) -> bytes:
    """A regex with no groups. Only `**` crosses a slash, and nothing crosses a NUL."""
    segments: list[list[bytes]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token in (b"/", b"\\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    parts: list[bytes] = []
    for tokens in segments:
        is_last = tokens is segments[-1]
        if len(tokens) != 1 or not tokens[0].startswith(b"**"):
            parts.append(_segment(tokens) + (b"" if is_last else b"/"))
        elif is_last:
            parts.append(rb"[^\0]+")
        elif parts[-1:] != [any_depth := rb"(?:[^/\0]*+/)*"]:
            parts.append(any_depth)
    return b"".join(parts)


def subject(path: bytes, *, is_dir: bool) -> bytes:
    """What a `rule` is matched against. The name comes first, since most rules need no more."""
    return b"%s\0%s\0%s" % (path.rpartition(b"/")[2], path, b"d" if is_dir else b"f")


def rule(pattern: bytes) -> bytes:
    """The regex for a line of an ignore or attributes file, on paths relative to that file."""
    kind = b"d" if pattern.endswith(b"/") else b""
    pattern = pattern.removesuffix(b"/")
    if b"/" in pattern:
        return rb"[^\0]*+\0%s\0%s" % (translate(pattern.removeprefix(b"/")), kind)
    return rb"%s\0[^\0]*+\0%s" % (translate(pattern), kind)


def _segment(tokens: list[bytes]) -> bytes:
    runs = [b""]  # what lies between the stars
    for token in tokens:
        if token.startswith(b"*"):
            runs.append(b"")
        else:
            runs[-1] += _one_character(token)
    if len(runs) == 1:
        return runs[0]
    # The earliest place for a middle run is always the best, so never try another.
    middle = b"".join(b"(?>%s*?%s)" % (_CHARACTER, run) for run in runs[1:-1])
    return b"%s%s%s*%s" % (runs[0], middle, _CHARACTER, runs[-1])


def _one_character(token: bytes) -> bytes:
    if token == b"?":
        return _CHARACTER
    if token in (b"[", b"\\"):  # left open
        return _NOTHING
    if not token.startswith(b"["):
        return re.escape(token[-1:])
    negated = token[1] in b"!^"
    members = b""
    for name, first, last in _MEMBER.findall(token[1 + negated : -1]):
        if name and name not in _CLASSES:
            return _NOTHING
        members += _CLASSES[name] if name else rb"\x%02x-\x%02x" % (first[0], max(first, last)[0])
    return rb"(?![/\0])[%s%s]" % (b"^" if negated else b"", members)
