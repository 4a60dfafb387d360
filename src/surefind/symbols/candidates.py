"""The lines that may define a name, among those that hold it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from ..annotator import PageFile
from .entries import Entry
from .languages import language_of
from .line_rules import HEAD_CHARS
from .marking import mark_definitions
from .recovery import name_and_kind

_KEYWORDS = (
    "def|fn|fun|func|function|class|interface|trait|type|typealias|module|mod|namespace|object"
    "|protocol|actor|record|macro|macro_rules!|define|using|concept"
)
_NAME_CHAR = "[A-Za-z0-9_]"
_TYPE = r"[A-Za-z0-9_<>\[\],.?*&:@~]+"
_GO_TYPE = r"\s+(?:func\(|[A-Za-z\[*][^;,()]*(?:$|//))"
# Each is what stands before a name and what after, where it may be defined in some language.
_SHAPES = (
    (rf"(?:{_KEYWORDS})[ \t*&('\"]+(?:\([^()]*\) *|<[^(]*> *)?(?:[^(=]*[.:])?", "(?:$|[^ ]| [^*])"),
    (r"(?:const|let|var|val|static|mut|case) +", rf"(?:\s*(?:[=:;,(]|$)|{_GO_TYPE})"),
    (r"(?:const|let|var) +[{\[][^;]*|^\s*case [^:;]*, *", r"\s*(?:[,}\]=(]|$)"),
    (r"(?:struct|union|enum|class) (?:[^;=*,]* )?", r"\s*(?:$|[{:<(/;]|(?:ext|fin|imp|whe))"),
    (r"^\s*typedef .*|^\s*\}[^(=]*|enum [^{]*\{.*", r"\s*(?:[,;()\[=}_]|$)"),
    (r"^(?:[A-Za-z_*:](?:[^(=]|\([^()]*\))*)?", r"\s*(?:[(\[=;,:<]|$|__)"),
    (r"^(?:[a-z_]+ )*[A-Z][0-9A-Z_]*\((?:[^(,]*, *)?", r"\s*[,)]"),  # by a macro
    (rf"^\s+(?:{_TYPE}\s+)+[*&]*(?:[^ (]*\.)?", r"\s*(?:[(<={]|$)"),  # a member after its type
    (r"^\s+[*'\"]?", rf"['\"]?(?:\s*(?:[=,:<{{/]|$|\((?:.*[^;])?$|\(.*\):)|{_GO_TYPE})"),
    (r"^\s+(?:[a-z]+ )*static [^=(]*", ";"),
    (r"(?:\.|[{,] ?)", r"\s*[=:]\s*(?:async|function|class|\(|\S+ =>)"),
)
_BALANCED = r"(?:[^;()]|\((?:[^;()]|\([^;()]*\))*\))*"
# In C the margin tells more, so fewer shapes are needed. `_c_shapes` adds the enumerators.
_C_SHAPES = (
    (r"#\s*define\s+", ""),
    (r"(?:struct|union|enum) (?:[^;=*,]* )?", r"\s*(?:$|[{/])"),
    (r"^\s*typedef .*|^\s*\}[^(=]*|enum [^{]*\{.*", r"\s*(?:[,;()\[=}_]|$)"),
    (r"^(?:[A-Za-z_*](?:[^(=]|\([^()]*\))*)?", r"\s*(?:[(\[=;,]|$|__)"),
    (r"^(?:[a-z_]+ )*[A-Z][0-9A-Z_]*\((?:[^(,]*, *)?", r"\s*[,)]"),
)
# An alternative that no line has. It hides the keywords from ripgrep's choice of a literal to
# look for first, so that it takes the name, which is many times quicker.
_NEVER = "[\U000f0000-\U000f00ff]"
_C_USE = re.compile(r"(?:struct|union|enum|class) \w+;|EXPORT_|\s+(?:return |\*)")
# In C, an indented line defines nothing but an enumerator, a type or a macro.
_C_STATEMENT = re.compile(r"\s++(?!#|typedef|struct \w+ \{|enum )[^=;(]*+(?:[;(]|=.*;)")
# What stands before a word in a comment. `* name` alone may be a generator or a pointer.
_IN_COMMENT = re.compile(r"\s*+(?:/\*(?!.*\*/)|//|\* (?!.*\*/)(?!$)|# (?!\s*define))")
_AFTER_KEYWORD = re.compile(
    r"\b(?:if|elif|else|while|return|throw|raise|assert|await|yield|not|and|or|in) [\w.]*\Z"
)
_PYTHON_BEFORE = re.compile(
    r"\s*(?:(?:async +def|def|class|type) +|(?:[(\[*]*[\w.]+[)\]]* *[=,] *)*[(\[*]*())"
)
_PYTHON_ASSIGNED = re.compile(r" *(?::|(?:[,)\]][\w ,*()\[\]]*)?=(?!=))")


def candidate_pattern(name: str, *, is_c: bool = False) -> str:
    """A regex for ripgrep that matches the lines that may define a name, in `.c` files or any."""
    start, end = (r"(?-u:\b)" * bool(re.match(_NAME_CHAR, edge)) for edge in (name, name[-1]))
    word = start + re.escape(name).replace("\\ ", " ") + end
    shapes = _c_shapes(name) if is_c else _SHAPES
    return "|".join(f"(?:{before}|{_NEVER}){word}{after}" for before, after in shapes)


def _c_shapes(name: str) -> tuple[tuple[str, str], ...]:
    # `ret = call(first,` is far likelier to be a statement than an enumerator.
    value = _BALANCED if name.islower() else "[^;]*"
    return *_C_SHAPES, (r"^\s+", rf"\s*(?:$|/[/*]|,{_BALANCED}$|={value}(?:$|/[/*]))")


def candidates(name: str, file: PageFile) -> PageFile:
    """The file with only the lines that may define a name, so that few files are parsed."""
    word = _word(name)
    is_c = file.absolute.endswith(".c")
    is_like_c = is_c or file.absolute.endswith(".h")
    has_shape = _has_python_shape if file.absolute.endswith((".py", ".pyi")) else _has_shape
    matches, offsets = [], []
    for match, offset in zip(file.matches, file.offsets, strict=True):
        line = match.line[:HEAD_CHARS]
        if (is_c and _C_STATEMENT.match(line)) or (is_like_c and _C_USE.match(line)):
            continue
        if any(has_shape(line, *found.span()) for found in word.finditer(line)):
            matches.append(match)
            offsets.append(offset)
    return PageFile(file.absolute, matches, offsets)


def _has_shape(line: str, start: int, end: int) -> bool:
    if _IN_COMMENT.match(line, 0, start) or _AFTER_KEYWORD.search(line, max(0, start - 80), start):
        return False
    return any(
        after.match(line, end) and before.search(line, 0, start) for before, after in _shapes()
    )


def _has_python_shape(line: str, start: int, end: int) -> bool:
    before = _PYTHON_BEFORE.fullmatch(line, 0, start)
    return bool(before and (not before.lastindex or _PYTHON_ASSIGNED.match(line, end)))


@cache
def _shapes() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    return [(re.compile(rf"(?:{before})\Z"), re.compile(after)) for before, after in _SHAPES]


@lru_cache(maxsize=8)
def _word(name: str) -> re.Pattern[str]:
    literal = re.escape(name)
    return re.compile(rf"{literal}(?<!\w{literal})(?!\w)")


def by_line_rules(file: PageFile) -> Iterator[Entry]:
    """Where there is no parse. Each entry has only its first line."""
    language = language_of(file.absolute)
    mark_definitions(file.absolute, file.matches, file.offsets)
    for match in file.matches:
        head = (
            match.is_definition
            and language
            and language.line_rules.heads.match(match.line, 0, HEAD_CHARS)
        )
        if head and (found := name_and_kind(match.line[:HEAD_CHARS], head[0])):
            line = match.line_number
            yield Entry(found[0].rpartition("::")[2], found[0], found[1], line, line, line)
