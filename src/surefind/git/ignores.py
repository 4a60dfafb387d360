"""What a repository's ignore files say about a path.

Paths are bytes, relative to the top of the working tree. A directory is empty or ends in a slash.
"""

import re
from functools import cached_property

from .rulefiles import RuleFiles
from .wildmatch import rule, subject

_IGNORE_LINE = re.compile(rb"^(?!#)(!?)((?: *+(?:\\.?|[^ \n]))+)", re.MULTILINE)


class _IgnoreFile:
    def __init__(self, text: bytes, flags: int) -> None:
        lines = _IGNORE_LINE.findall(text)[::-1]  # the last rule that matches decides
        self._ignores = [not negation for negation, _ in lines]
        self._regex = re.compile(b"|".join(rule(line) + b"()" for _, line in lines), flags)

    def is_ignored(self, path: bytes, is_dir: bool) -> bool | None:
        found = self._regex.match(subject(path, is_dir=is_dir))
        return self._ignores[found.lastindex - 1] if found and found.lastindex else None


_Chain = list[tuple[int, _IgnoreFile]]  # strongest first, each with the length of its directory


class Ignores:
    """Serves one search: it looks at each rule file once."""

    def __init__(self, files: RuleFiles) -> None:
        self._files = files
        self._chains: dict[bytes, _Chain | None] = {}

    def ignores(self, path: bytes, is_dir: bool = False) -> bool:
        chain = self._chain(path[: path.rfind(b"/") + 1])
        if chain is None:
            return True
        for skip, file in chain:
            if (is_ignored := file.is_ignored(path[skip:], is_dir)) is not None:
                return is_ignored
        return False

    @cached_property
    def _outer_chain(self) -> _Chain:
        files = self._files
        locations = (f"{files.layout.common_dir}/info/exclude", files.settings.excludes_file)
        return [(0, file) for place in locations if (file := files.outer(_IgnoreFile, place))]

    def _chain(self, directory: bytes) -> _Chain | None:
        """None if the directory is ignored, in which case no rule can bring a file back."""
        missing = []
        while directory not in self._chains:
            missing.append(directory)
            if not directory:
                break
            directory = directory[: directory.rfind(b"/", 0, -1) + 1]
        chain = self._chains.get(directory, self._outer_chain)
        for directory in reversed(missing):
            if chain is None or (directory and self.ignores(directory[:-1], is_dir=True)):
                chain = None
            elif file := self._files.inner(_IgnoreFile, directory + b".gitignore"):
                chain = [(len(directory), file), *chain]
            self._chains[directory] = chain
        return chain
