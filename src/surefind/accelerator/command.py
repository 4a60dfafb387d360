"""Reading ripgrep's arguments and its config file, as ripgrep 15 does.

Its flags are grouped by what they mean for a search of fewer files. One that is not here makes the
run pass, as `--invert-match`, `--pre` and `--stats` must.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..errors import UsageError
from ..options.arguments import read_arguments
from ..system.reading import open_regular

UNSUPPORTED = "an unsupported flag"

_MAX_CONFIG_BYTES = 1 << 16
# For each setting that takes any text: the values that ripgrep is sure to accept.
_PLAINLY_VALID = {"color": "never|auto|always|ansi", "path_separator": r"[/\\]?"}
_PLAINLY_VALID |= dict.fromkeys(("threads", "max_count"), "[0-9]{1,9}")


class Flag(NamedTuple):
    setting: str  # the field of `Command` that it sets; "" if it only shapes the output
    value: object = None  # what it sets that to; None if it takes a value


def _each(names: str, flag: Flag) -> dict[str, Flag]:
    return dict.fromkeys(names.split(), flag)


def _switch(setting: str, on: str, off: str) -> dict[str, Flag]:
    return _each(on, Flag(setting, True)) | _each(off, Flag(setting, False))


# ripgrep applies these to each file alike, and prints nothing for a file without a match.
_OUTPUT_SWITCHES = """
    -b --byte-offset --no-byte-offset --column --no-column --heading --no-heading
    -n --line-number -N --no-line-number -o --only-matching --trim --no-trim --vimgrep
    --block-buffered --no-block-buffered --line-buffered --no-line-buffered
    --max-columns-preview --no-max-columns-preview --no-context-separator
    --messages --no-messages --ignore-messages --no-ignore-messages --no-mmap
"""
_OUTPUT_VALUES = """
    -A --after-context -B --before-context -C --context -M --max-columns -r --replace
    --colors --context-separator --field-context-separator --field-match-separator
    --hyperlink-format --hostname-bin --dfa-size-limit --regex-size-limit
"""

FLAGS = {
    **_each(_OUTPUT_SWITCHES, Flag("", True)),
    **_each(_OUTPUT_VALUES, Flag("")),
    # Which lines match
    **_each("-e --regexp", Flag("patterns")),
    **_each("-s --case-sensitive", Flag("case", "sensitive")),
    **_each("-i --ignore-case", Flag("case", "ignore")),
    **_each("-S --smart-case", Flag("case", "smart")),
    **_each("-w --word-regexp", Flag("boundary", "word")),
    **_each("-x --line-regexp", Flag("boundary", "line")),
    **_switch("fixed_strings", "-F --fixed-strings", "--no-fixed-strings"),
    **_switch("multiline", "-U --multiline", "--no-multiline"),
    **_each("-m --max-count", Flag("max_count")),
    # Which files are searched
    **_each("-g --glob", Flag("globs")),
    **_each("-t --type", Flag("types")),
    **_switch("hidden", "-. --hidden", "--no-hidden"),
    **_switch("no_ignore", "--no-ignore", "--ignore"),
    **_each("-u --unrestricted", Flag("unrestricted", True)),
    # What is printed, and in which order
    **_each("-c --count --count-matches -l --files-with-matches", Flag("mode", "summary")),
    "--json": Flag("mode", "json"),
    "--files": Flag("mode", "files"),
    **_each("-q --quiet", Flag("quiet", True)),
    **_switch("with_filename", "-H --with-filename", "-I --no-filename"),
    **_each("-0 --null", Flag("null", True)),
    "--path-separator": Flag("path_separator"),
    "--color": Flag("color"),
    **_each("-p --pretty", Flag("color", "always")),
    "--sort": Flag("sort"),
    "--sortr": Flag("reverse_sort"),
    "--sort-files": Flag("sort", "path"),
    "--no-sort-files": Flag("sort", "none"),
    **_each("-j --threads", Flag("threads")),
    "--no-config": Flag("no_config", True),
}


class PassThrough(Exception):
    """ripgrep must run unchanged. `reason` is one of a few phrases, so that it can be counted."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)


@dataclass(slots=True)
class Command:
    flags: list[str] = field(default_factory=list)  # those to hand on, as typed, with values
    names: set[str] = field(default_factory=set)  # of all flags, the config file's included
    operands: list[str] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)
    globs: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    mode: Literal["lines", "summary", "json", "files"] = "lines"
    case: Literal["sensitive", "ignore", "smart"] = "sensitive"
    boundary: Literal["", "word", "line"] = ""
    fixed_strings: bool = False
    multiline: bool = False
    max_count: str = ""
    hidden: bool = False
    no_ignore: bool = False
    unrestricted: int = 0
    quiet: bool = False
    with_filename: bool | None = None
    null: bool = False
    path_separator: str = ""
    color: str = "auto"
    sort: str = "none"
    sort_is_reversed: bool = False
    threads: str = "0"
    no_config: bool = False
    has_doubled_equals: bool = False  # as in `--regexp==x`
    needs_config: bool = False  # without the config file, it has no pattern
    has_unchecked_value: bool = False  # one that ripgrep may refuse, and so must get to see

    @property
    def pattern_operands(self) -> list[str]:
        return [] if self.patterns or self.mode == "files" else self.operands[:1]

    @property
    def paths(self) -> list[str]:
        return self.operands[len(self.pattern_operands) :]

    @property
    def has_one_thread(self) -> bool:
        return self.sort != "none" or self.threads.lstrip("+0") == "1"

    def read(self, words: Sequence[str]) -> None:
        try:
            arguments = list(read_arguments(words, lambda name: _look_up(name).value is None))
        except UsageError as error:
            raise PassThrough("arguments that ripgrep refuses", str(error)) from None
        for name, value, typed in arguments:
            if not name:
                self.operands.append(value)
                continue
            flag = FLAGS[name]
            self._set(name, flag, value if flag.value is None else flag.value)
            self.names.add(name)
            self.has_doubled_equals |= f"{name.lstrip('-')}==" in "".join(typed[:1])
            # ripgrep would compile these, and then not apply them to a named file.
            if flag.setting not in ("globs", "types") or not typed[0].startswith(name):
                self.flags += typed

    def _set(self, name: str, flag: Flag, value: object) -> None:
        match flag.setting:
            case "":
                self.has_unchecked_value |= flag.value is None
            case "patterns" | "globs" | "types":
                getattr(self, flag.setting).append(value)
            case "mode" if self.mode == "files" and value != "files":
                raise PassThrough(UNSUPPORTED, f"{name} after --files")
            case "sort" | "reverse_sort" if value in ("none", "path", "modified"):
                self.sort, self.sort_is_reversed = str(value), flag.setting == "reverse_sort"
            case "sort" | "reverse_sort":
                raise PassThrough(UNSUPPORTED, f"{name}={value}")
            case "unrestricted":
                self.unrestricted += 1
                if self.unrestricted > 2:
                    raise PassThrough(UNSUPPORTED, "-uuu")
                setattr(self, "no_ignore" if self.unrestricted == 1 else "hidden", True)
            case setting:
                is_valid = re.fullmatch(_PLAINLY_VALID.get(setting, ".*"), str(value))
                self.has_unchecked_value |= not is_valid
                setattr(self, setting, value)


def parse(arguments: Sequence[str], config_path: str | None) -> Command:
    command = Command()
    command.read(arguments)
    if command.no_config or config_path is None:
        return command
    configured, lines = Command(), _config_arguments(config_path)
    configured.read(lines)
    if configured.operands or "--" in lines:
        raise PassThrough("the config file", "it holds more than flags")
    configured.flags.clear()  # ripgrep reads them again itself
    configured.read(arguments)
    configured.needs_config = not (command.operands or command.patterns or command.mode == "files")
    return configured


def is_callers_own(path: str) -> bool:
    """Whether an absolute path can name one thing to the caller and another to the service."""
    return os.path.normpath(path).lstrip("/").startswith(("proc/", "dev/fd/", "dev/std"))


def _look_up(name: str) -> Flag:
    if name not in FLAGS:
        raise PassThrough(UNSUPPORTED, name)
    return FLAGS[name]


def _config_arguments(path: str) -> list[str]:
    """One argument to a line. ripgrep trims each, and takes a byte order mark for text."""
    try:
        if is_callers_own(path) or not os.path.isfile(path):
            raise PassThrough("the config file", "it is not a regular file")
        with open_regular(path) as file:
            text = file.read(_MAX_CONFIG_BYTES).decode()
            if file.read(1):
                raise PassThrough("the config file", "it is too long")
    except (OSError, ValueError) as error:
        raise PassThrough("the config file", str(error)) from None
    lines = (line.strip(_WHITE_SPACE) for line in text.split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


# Unicode's, which lacks four control characters that Python's has.
_WHITE_SPACE = "".join(
    c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f"
)
