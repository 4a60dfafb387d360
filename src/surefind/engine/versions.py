"""The releases of ripgrep whose differences from the kernel `surefind-rg` knows."""

import re

Version = tuple[int, int]

ACCELERATED = "13.0, 14.1, 15.0 to 15.2 and 16.0"
_KNOWN = {(13, 0), (14, 1), (15, 0), (15, 1), (15, 2), (16, 0)}


def known_version(text: str) -> Version | None:
    """`text` is what `rg --version` prints."""
    found = re.match(r"ripgrep (\d+)\.(\d+)\.\d+(?!\S)", text)
    version = (int(found[1]), int(found[2])) if found else None
    return version if version in _KNOWN else None
