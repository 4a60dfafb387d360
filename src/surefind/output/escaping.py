"""Names and text from the tree, made safe to stand in a line that a model reads."""

import json
import re
from collections.abc import Callable, Sequence

# What ends a line for some reader, or moves a terminal's cursor.
BREAKS = re.compile("[\b\n\v\f\r\x1b-\x1e\x85\u2028\u2029\ud800-\udfff]")
_NAMED_PATHS = 5
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
# What takes no room, or looks like a space and is none. Some scripts need these inside a word.
_INVISIBLE = (
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060-\u2065\u206a-\u206f"
    "\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U000e0000-\U000e0fff]"
)
_MISLEADING_PATH = re.compile(
    rf"""{_UNPRINTABLE} | \s$ | \s\[[a-z ]+\]$ | :(?:\s|$) | \)\s+\(
    | ^(?: ["\s] | \(.*\s | Line\s\d | Found\s\d | No\s\w+\s(?:found|of|in) | In\s.*\d$
         | Defined\sat\s | Unfinished\ssearch | \d+-(?:\s|$) | …\s | Skipped\s\d | \d+\sof\sthose\s
         | By\sfolder: | Also\s(?:in|possible)\b | Uses\sof\s )""",
    re.VERBOSE,
)


def safe_path(path: str) -> str:
    """The path itself, or a JSON string of it if it could be misread as anything else."""
    is_plain = path.isprintable() and " " not in path and path[:1] != '"' and path[-1:] != "-"
    if is_plain and path.isascii():
        return path
    visible = re.sub(_INVISIBLE, "", path)
    if visible[:1] == path[:1] and not _MISLEADING_PATH.search(visible):
        return path
    return re.sub(f"{_UNPRINTABLE}|{_INVISIBLE}", _escape, json.dumps(path, ensure_ascii=False))


def is_note(line: str) -> bool:
    """Whether a line of an answer is a closing note. `safe_path` lets no path's row be one."""
    return line[:1] == "(" and line[-1] == ")" and " " in line


def clip_line(line: str, spans: Sequence[tuple[int, int]], max_bytes: int) -> str:
    """At most `max_bytes` of the line: its start if the first match is there, else a window."""
    if len(line) * 4 <= max_bytes or (len(line) <= max_bytes and byte_size(line) <= max_bytes):
        return line
    first = head(line, max_bytes)
    start, end = spans[0] if spans else (0, 0)
    # A sixteenth in characters is at most a quarter in bytes, so the match always shows.
    lead = max_bytes // 16
    if end <= len(first) or start <= lead:
        return f"{first} (line truncated)"
    return f"…{head(line[start - lead :], max_bytes)} (line truncated)"


def quoted(path: str) -> str:
    """A path inside a sentence, where any space could start words of its own."""
    shown = safe_path(path or ".")
    return json.dumps(path, ensure_ascii=False) if shown == path and " " in path else shown


def code(text: str) -> str:
    """Text to be copied as it stands, or a JSON string where that would be unclear."""
    is_plain = text.isprintable() and "`" not in text
    return f"`{text}`" if is_plain else json.dumps(text)


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some_of(
    items: Sequence[str], shown: Callable[[str], str] = quoted, most: int = _NAMED_PATHS
) -> str:
    """The first few, and how many more there are."""
    named, more = ", ".join(map(shown, items[:most])), len(items) - most
    return f"{named} and {more:,} more" if more > 0 else named


def one_line(text: str) -> str:
    return text if text.isprintable() else BREAKS.sub(_escape, text)


def _escape(found: re.Match[str]) -> str:
    return json.dumps(found[0])[1:-1] if found[0] > "\uffff" else f"\\u{ord(found[0]):04x}"


def head(text: str, max_bytes: int) -> str:
    return text[:max_bytes].encode(errors="replace")[:max_bytes].decode(errors="ignore")


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
