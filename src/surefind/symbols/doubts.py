"""The lines that the line rules do not mark, but a parser might. These regexes err towards yes."""

import re
from collections.abc import Callable
from functools import cache

from .languages import language_of
from .languages.javascript import _WRAPPERS
from .line_rules import HEAD_CHARS

_CONTROL = r"(?:if|else|for|foreach|while|switch|case|return|throw|catch|new|await|do|goto)\b"
_NOT_ENDED = r"(?!.*(?<!\});\s*$)"
_COMMENT = r"\s*(?://|\*(?: |$)(?!.*(?:\*/|\{$))|/\*(?!.*\*/))"
# A name and its parameters, or words whose parameters may open on the next line.
_METHOD = rf"^\s*+(?!{_CONTROL}){_NOT_ENDED}(?:[^=(]*+(?<![.\s])\s*\(|[^=(]*\s\(|[^=(]*[\w>]\s*$)"
_C = (
    r"\btypedef\b|#\s*define\b|\b(?:struct|union|enum|class)\s[^;=,*]*(?:\{|(?<!\))$|/[/*])"
    rf"|^(?=[\w*]){_NOT_ENDED}[^=(]*(?:\(|\w\s*$)|^\s+\*+\w+\({_NOT_ENDED}"
    # The end of a `typedef`.
    r"|\}\s*(?!else|while)[\w*]|^\s*\**\w+;|^(?:\w[\w *]*|\s*)\([\w *]+\)\s*(?:\(|$)"
)
_JAVA = rf"\b(?:class|interface|enum|record|struct|delegate|operator)\s|{_METHOD}|\{{.*\)\s*\{{"
_JAVASCRIPT = (
    rf"=>|\b(?:function|class)\b|\b(?:interface|type|enum|namespace|module)\s|{_WRAPPERS}[(<]"
    rf"|[=:]\s*(?:async\s*)?(?:[(<]|$)|{_METHOD}|[{{,].*\)(?::.*)?\s*\{{"
)
_DOUBTS = {
    "C": _C,
    "C++": rf"{_C}|\b(?:operator|using|concept|typename)\b|\bstruct \w+<|{_METHOD}|\{{.*\)\s*\{{",
    "C#": rf"{_JAVA}|\)\s*=>",
    "Go": r"\b(?:func|type)\b|^\t+(?!(?:if|for|return|case|switch|go|defer|var)\b)\w+"
    r"(?:\[.*\])?\s+(?:=\s*)?[\w*\[(<]",
    "Java": _JAVA,
    "JavaScript": _JAVASCRIPT,
    "Kotlin": r"\b(?:fun|class|interface|object|typealias|constructor)\b",
    "PHP": r"\b(?:function|class|interface|trait|enum)\s",
    "Python": r"\b(?:def|class|type)\s|=\s*lambda\b",
    "Ruby": r"\b(?:def|class|module)\s",
    "Rust": r"\b(?:fn|struct|enum|union|trait|type|mod|macro)\s|macro_rules!",
    "Shell": r"\bfunction\s|\(\s*\)",
    "Swift": r"\b(?:func|init|deinit|subscript|class|struct|enum|protocol|actor|typealias|macro)\b",
    "TypeScript": _JAVASCRIPT,
}


def doubt_test(path: str) -> Callable[[str], bool]:
    """For the lines of a file in a language with rules."""
    language = language_of(path)
    assert language
    return _test_for(_DOUBTS.get(language.name, "."))


@cache
def _test_for(pattern: str) -> Callable[[str], bool]:
    doubt, comment = re.compile(pattern), re.compile(_COMMENT)
    return lambda line: (
        not comment.match(line) and (len(line) > HEAD_CHARS or bool(doubt.search(line)))
    )
