"""Adding the likely fix to the error for a bad pattern."""

import re

from ..errors import PatternError
from ..output.escaping import code
from .regexes import with_literal_brackets

# The first entry whose words are in ripgrep's message gives the fix.
_FIXES = (
    ("error parsing glob", "Close each [ and {, or escape it with a backslash."),
    ("unrecognized file type", "Use one of ripgrep's type names, such as py, js, rust or c."),
    (
        "unknown encoding",
        "Name one such as gbk or windows-1252. Unlike in GNU grep, a regex needs no -E.",
    ),
    ("look-around", "Match the surrounding text too, or search in two steps."),
    ("backreferences", "Write the repeated text out."),
    ('literal "\\n"', "A match lies within one line, unless the search is multiline."),
    ("\\0", "Binary files are not searched, so a NUL cannot match."),
    ("size limit", "Use smaller repetition counts, or ASCII classes such as [a-z]."),
    ("", "To match ( ) [ { + * ? as text, put a backslash before it."),
)
_BAD_RANGE = re.compile("error parsing glob '(.*)': invalid range")
_BAD_TYPE = re.compile("unrecognized file type: (.*)")
# Suffixes and names that people take for types, by the type that holds their files.
_TYPES = {
    mistake: name
    for name, mistakes in {
        "ts": "tsx mts cts",
        "js": "jsx mjs cjs javascript",
        "py": "pyi",
        "rust": "rs",
        "ruby": "rb",
        "kotlin": "kt kts",
        "cpp": "cc cxx hpp",
        "sh": "bash shell",
        "yaml": "yml",
        "go": "golang",
        "css": "scss",
    }.items()
    for mistake in mistakes.split()
}


def with_fix(error: PatternError) -> PatternError:
    fix = next(fix for words, fix in _FIXES if words in str(error))
    if found := _BAD_RANGE.search(str(error)):  # as in the routes of web frameworks
        literal = with_literal_brackets(found[1])
        fix = f"If the brackets are part of a name, write the glob as {code(literal)}."
    if (found := _BAD_TYPE.search(str(error))) and (
        name := _TYPES.get(found[1].lower().lstrip("*."))
    ):
        fix = f"Use the type {name}, which has those files."
    elif found and found[1].isalnum():
        fix += f" For files that end in .{found[1]}, give the glob `*.{found[1]}`."
    return PatternError(f"{error}\n{fix}")
