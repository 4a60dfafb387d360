"""What git does to a file's bytes before it stores them. See gitattributes(5)."""

import codecs
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from .config import Settings
from .lookup import UndecidedError
from .rules import States

_IDENT = re.compile(rb"\$Id:[^$\n]*\$")
_UNICODE = re.compile(r"UTF-?(16|32)(BE|LE)?(-BOM)?")
_PRINTABLE = bytes([*b"\b\t\x1b\f\r\n", *range(32, 127), *range(128, 256)])


class Conversion(NamedTuple):
    # Whose CRLF becomes LF: every file's, or that of text which the index does not hold with CRLF.
    to_lf: Literal["never", "always", "auto"] = "never"
    ident: bool = False
    encoding: str = ""
    filter: str = ""  # a program, which is never run here
    uncertainty: str = ""  # why content that seems to differ may not

    def rewrite(self, data: bytes) -> bytes:
        """The steps that need the whole file."""
        if self.encoding and data:
            data = _to_utf8(data, self.encoding)
        return _IDENT.sub(b"$Id$", data) if self.ident else data


def conversion_for(states: States, settings: Settings) -> Conversion:
    if not states:
        return Conversion("auto" if settings.auto_crlf else "never")
    driver, encoding = states.get("filter"), states.get("working-tree-encoding")
    encoding = encoding.upper() if isinstance(encoding, str) else ""
    if encoding in ("UTF-8", "UTF8"):
        encoding = ""
    uncertainty = ""
    if driver == "lfs":  # installers define it in a system file whose place only git knows
        uncertainty = needs_filter("lfs")
    elif encoding and not _UNICODE.fullmatch(encoding):
        uncertainty = f"git may convert {encoding} differently"
    return Conversion(
        to_lf=_to_lf(states, settings),
        ident=states.get("ident") is True,
        encoding=encoding,
        filter=str(driver) if driver in settings.filters else "",
        uncertainty=uncertainty,
    )


def needs_filter(name: str) -> str:
    return f"only git's {name!r} filter can tell"


def is_binary(chunks: Iterable[bytes]) -> bool:
    """By the rule of `text=auto`. No chunk may end between a CR and its LF."""
    printable = unprintable = 0
    chunk = b""
    for chunk in chunks:
        returns = chunk.count(b"\r")
        if b"\0" in chunk or returns != chunk.count(b"\r\n"):
            return True
        controls = len(chunk.translate(None, _PRINTABLE))
        unprintable += controls
        printable += len(chunk) - controls - returns - chunk.count(b"\n")
    return printable >> 7 < unprintable - chunk.endswith(b"\x1a")  # DOS's end-of-file mark


def _to_lf(states: States, settings: Settings) -> Literal["never", "always", "auto"]:
    for name in ("text", "crlf"):
        state = states.get(name)
        if state is False:
            return "never"
        if state == "auto":
            return "auto"
        if state in (True, "input"):
            return "always"
    if states.get("eol") in ("lf", "crlf"):
        return "always"
    return "auto" if settings.auto_crlf else "never"


def _to_utf8(data: bytes, encoding: str) -> bytes:
    codec = encoding
    try:
        if unicode := _UNICODE.fullmatch(encoding):
            bits, order, with_mark = unicode.groups()
            marks = tuple("\ufeff".encode(f"utf-{bits}-{end}") for end in ("le", "be"))
            codec = f"utf-{bits}" if with_mark or not order else f"utf-{bits}-{order}"
            if data.startswith(marks) != bool(with_mark or not order):
                raise UnicodeError("git insists on a byte-order mark, or on none")
        return data.decode(codecs.lookup(codec).name).encode()
    except (LookupError, UnicodeError):
        raise UndecidedError(f"it cannot be read as {encoding}") from None
