"""The parser worker: the only process that loads a grammar, since a grammar can hang or crash.

It opens no source file. It reads batches of texts from standard input and answers each text as
soon as it is parsed, so the first one without an answer is the one that ended it.
"""

import gc
import marshal
import sys
from typing import IO, Any, NamedTuple

import msgspec

from ...system.processes import limit_memory, limit_time
from ..outline import NoOutlineError

_MAX_MEMORY_BYTES = 512 << 20
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # a parse makes many objects, and next to no cycles


class Source(NamedTuple):
    """A file's text, or a part of it that can be parsed alone. Its hash is its key in the store."""

    name: bytes  # the file's name, which chooses the language
    text: bytes
    lines_above: int = 0
    for_facts: bool = False  # its `Facts` are wanted, and not its `Outline`

    @property
    def cpu_seconds(self) -> float:
        """About ten times what the slowest grammar needs."""
        return 1 + 5 * len(self.text) / 1e6


# An encoded `Outline` or `Facts`, which is how it is stored, or else the reason that there is none.
Reply = bytes | str


def send(pipe: IO[bytes], message: Any) -> None:
    marshal.dump(message, pipe)
    pipe.flush()


def main() -> None:
    """Runs until standard input is closed, which the parent's end does too."""
    limit_memory(_MAX_MEMORY_BYTES)
    from .naming import read_facts
    from .syntax import parse

    def reply_to(source: Source, is_ahead: bool) -> Reply:
        try:
            name, text = source.name.decode(errors="replace"), source.text
            if source.for_facts:
                return msgspec.msgpack.encode(read_facts(name, text))
            outline = parse(name, text, source.lines_above)
            if is_ahead:  # a search that waits would sooner judge only the lines it shows
                from ...access.secrets import secret_lines

                outline.may_hold_secrets = bool(secret_lines(name, text.decode(errors="replace")))
        except NoOutlineError as error:
            return str(error)
        except Exception as error:
            return f"the parser failed ({type(error).__name__})"
        return msgspec.msgpack.encode(outline)

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    send(sys.stdout.buffer, "ready")
    while True:
        try:
            # Whether the batch is parsed ahead of any search, and its sources.
            is_ahead, batch = marshal.load(sys.stdin.buffer)
        except EOFError:
            return
        for source in map(Source._make, batch):
            limit_time(source.cpu_seconds)
            send(sys.stdout.buffer, reply_to(source, is_ahead))
        limit_time(0)
